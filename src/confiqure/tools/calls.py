"""A call's row, from the commit that records it to the input that carries its outcome.

queued -> running -> ended, for a sync tool; queued -> running -> waiting -> ended, for one that replies
later; waiting -> ended, in a browser. A call ends once, and only `end` ends it.
"""

from __future__ import annotations

import json
import time
from dataclasses import replace
from typing import Any, Literal

import sqlalchemy as sa

from confiqure.playbook.catalog import HostTool
from confiqure.playbook.display import SECRET_REF
from confiqure.records.stored import Stored, blank, load
from confiqure.records.workspace import Actor, Workspace
from confiqure.store import conversations, tables
from confiqure.store.bus import WORK
from confiqure.store.database import Moved, Row, Tx
from confiqure.store.store import Store
from confiqure.store.vault import Holder, Opened, new_ref
from confiqure.tools.arguments import secret_refs

Json = dict[str, Any]
Status = Literal["done", "failed", "denied", "unknown"]
calls = tables.calls

DUE = (
    calls.select().where(calls.c.status.in_(tables.OPEN_CALLS), calls.c.due <= sa.bindparam("now")).limit(50)
)
BROWSER_SLACK = 5
"""The page times a call out itself. This is for a page that is gone."""


def record_call(
    tx: Tx, store: Store, call_id: str, tool: HostTool, record: Stored, actor: Actor, body: Json
) -> None:
    """`body` has the `arguments`, and whatever the conversation wants back with the outcome.

    Raises `Moved` if the record on which its gates were judged has changed, as while a policy was deciding.
    """
    guarded = tool.secrets or tool.name in record.playbook.tool_gates
    if guarded and record.revision and not tx.one(tables.records, key=record.key, revision=record.revision):
        raise Moved
    # The record may lose a secret while the call is out, and the reply may still echo it.
    own = Holder(record.owner.workspace, actor.org, actor.user, call_id)
    for ref, secret in record.secrets.items():
        store.vault.put(tx, own, new_ref(), Opened(f"{ref} {secret.field}", secret.text))
    now, in_browser = time.time(), not tool.spec.server_side
    who = {"user": actor.user, "org": actor.org, "roles": actor.roles, "end": record.playbook.end}
    due = now + tool.spec.seconds + BROWSER_SLACK if in_browser else 0
    tx.insert(
        calls,
        id=call_id,
        workspace=record.owner.workspace,
        conversation=actor.conversation,
        record=record.key,
        tool=tool.name,
        status="waiting" if in_browser else "queued",
        body=body | who | {"refs": secret_refs(tool, record)},
        attempts=0,
        due=due,
        deadline=due,
        created=now,
    )
    store.bus.announce(tx, WORK)


def caller(call: Row) -> Actor:
    return Actor(call.body["user"], call.body["org"], tuple(call.body["roles"]), call.conversation)


def holder(call: Row) -> Holder:
    return Holder(call.workspace, call.body["org"], call.body["user"], call.id)


def record_of(tx: Tx, store: Store, workspace: Workspace, call: Row) -> Stored:
    """The record that was open at dispatch. It also knows the secrets that it held then."""
    playbook = workspace.catalog.playbook(call.body["end"])
    owner = caller(call).owner(workspace, playbook)
    key = call.record if playbook.multi else None
    record = load(tx, store.vault, playbook, owner, key) or blank(playbook, owner, call.record)
    copies = [(*s.field.partition(" "), s.text) for s in store.vault.held_by(tx, holder(call)).values()]
    then = {ref: Opened(field, text) for ref, _, field, text in copies if ref.startswith(SECRET_REF)}
    return replace(record, secrets=then | record.secrets)


def forget(tx: Tx, call_id: str) -> None:
    """Once the outcome is taken in. The token stays, to tell a late reply from a forged one."""
    tx.execute(tables.secrets.delete().filter_by(holder=call_id).where(tables.secrets.c.field != "token"))


def end(tx: Tx, store: Store, call: Row, status: Status, result: Any = None) -> bool:
    """Queue the outcome for the conversation. It may hold secrets, so it waits in the vault."""
    if conversations.lock(tx, call.conversation) is None:
        return False
    if not tx.execute(
        calls.update().where(calls.c.id == call.id, calls.c.status != "ended").values(status="ended")
    ).rowcount:
        return False
    store.vault.put(tx, holder(call), new_ref(), Opened("result", json.dumps(result)))
    tell(tx, store, call, call.id, {"kind": "outcome", "status": status})
    return True


def tell(tx: Tx, store: Store, call: Row, input_id: str, body: Json) -> None:
    origin = {"call": call.id, "roles": call.body["roles"], "cause": call.body["cause"]}
    conversations.enqueue(tx, call.conversation, f"call:{input_id}", body | origin)
    store.bus.announce(tx, WORK)


def held(tx: Tx, store: Store, call: Row, name: str) -> str | None:
    """The call's `result`, or its `token`."""
    return next((s.text for s in store.vault.held_by(tx, holder(call)).values() if s.field == name), None)
