"""Sending recorded calls to the host, and taking up those that a crash or a timeout left behind."""

from __future__ import annotations

import asyncio
import logging
import secrets
import time
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from confiqure.errors import ToolError
from confiqure.host.callback import Callback
from confiqure.host.port import OutcomeUnknown
from confiqure.records.stored import Stored
from confiqure.records.workspace import Workspace
from confiqure.rules.masking import Scrubber
from confiqure.store import conversations, tables
from confiqure.store.conversations import LEASE_SECONDS
from confiqure.store.database import Row, Tx
from confiqure.store.store import Store
from confiqure.store.vault import Opened, new_ref
from confiqure.tools import calls
from confiqure.tools.arguments import final_arguments
from confiqure.tools.replies import LocalReplies

log = logging.getLogger("confiqure")

ATTEMPTS = 3
"""How often an idempotent call is sent in all."""
ACKNOWLEDGE_SECONDS, RETRY_SECONDS = 300, 0.25
TIMED_OUT = "It did not answer in time."


async def attend(store: Store, workspace: Workspace, call: Row) -> None:
    """Do whatever a call whose time has come needs."""
    started = await store.write(lambda tx: _start(tx, store, workspace, call))
    if started is None:
        return
    record, token = started
    tool = workspace.catalog.tools[call.tool]
    arguments = final_arguments(tool, call.body["arguments"], call.body["refs"], record)
    context = replace(record.context(workspace, calls.caller(call)), call_id=call.id)
    reply = Callback[Any](token, LocalReplies(store, workspace)) if token else None
    status: calls.Status = "done"
    result: Any = None
    limit = asyncio.timeout(min(tool.spec.seconds, ACKNOWLEDGE_SECONDS) if reply else tool.spec.seconds)
    try:
        async with limit:
            result = await workspace.host.call(tool.name, arguments, context, reply)
    except ToolError as error:
        status, result = "failed", str(error)
    except OutcomeUnknown:
        status = "unknown"
    except Exception as error:
        status, result = "failed", TIMED_OUT if limit.expired() else None
        trace = Scrubber([token or ""])(record.scrub.trace(error))
        log.error("Tool %s failed:\n%s", tool.name, trace, extra={"event": "tool_failed", "call": call.id})

    def finish(tx: Tx) -> None:
        running = {"id": call.id, "status": "running", "attempts": call.attempts + 1}
        if status == "unknown":  # as after a crash
            tx.update(tables.calls, running, due=time.time() + call.attempts + 1)
        elif reply and status == "done":
            tx.update(tables.calls, running, status="waiting", due=time.time() + tool.spec.seconds)
            tx.after_commit.append(lambda: store.bus.wake(call.conversation))
        else:
            calls.end(tx, store, call, status, result)

    while True:  # only this process knows the outcome, so it outwaits a database that is down
        try:
            return await store.write(finish)
        except sa.exc.OperationalError:
            await asyncio.sleep(RETRY_SECONDS)


def _start(tx: Tx, store: Store, workspace: Workspace, call: Row) -> tuple[Stored, str | None] | None:
    """Claim the call if it is to be sent. Gives its record, and its reply token if it has one."""
    conversations.lock(tx, call.conversation)
    unchanged = {"id": call.id, "status": call.status, "due": call.due, "attempts": call.attempts}
    if tx.one(tables.calls, **unchanged) is None:
        return None
    tool, now = workspace.catalog.tools.get(call.tool), time.time()
    if tool is None or call.body["end"] not in workspace.catalog.playbooks:
        calls.end(tx, store, call, "failed")
    elif call.status == "waiting" and call.deadline <= now:
        calls.end(tx, store, call, "failed", TIMED_OUT)
    elif call.status == "queued" or (
        call.status == "running" and tool.spec.idempotent and call.attempts < ATTEMPTS
    ):
        times = {"due": now + LEASE_SECONDS, "deadline": max(call.deadline, now + tool.spec.seconds)}
        tx.update(tables.calls, unchanged, status="running", attempts=call.attempts + 1, **times)
        return calls.record_of(tx, store, workspace, call), _token(
            tx, store, call
        ) if tool.spec.replies_later else None
    elif tool.spec.replies_later:  # it may have reached the host, whose reply is then still welcome
        tx.update(tables.calls, unchanged, status="waiting", due=call.deadline)
    else:
        calls.end(tx, store, call, "unknown")
    return None


def _token(tx: Tx, store: Store, call: Row) -> str:
    token = calls.held(tx, store, call, "token")
    if token is None:
        token = f"{call.id}.{secrets.token_urlsafe(24)}"
        store.vault.put(tx, calls.holder(call), new_ref(), Opened("token", token))
    return token
