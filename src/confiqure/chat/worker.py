"""The work that no request waits on: tool calls, events for the hook, stranded turns, and tidying up."""

from __future__ import annotations

import asyncio
import logging
import time
import traceback
from collections.abc import Coroutine
from contextlib import suppress
from functools import partial
from typing import Any

import sqlalchemy as sa

from confiqure.chat import turn
from confiqure.chat.engine import Engine
from confiqure.declare.context import Event
from confiqure.errors import HostUnreachable
from confiqure.records import outbox, privacy
from confiqure.records.workspace import Actor
from confiqure.store import conversations, tables
from confiqure.store.bus import WORK
from confiqure.store.conversations import LEASE_SECONDS
from confiqure.store.database import Row, Tx
from confiqure.tools import calls, dispatch

log = logging.getLogger("confiqure")

POLL_SECONDS, HOOK_SECONDS, GRACE_SECONDS = 0.5, 30, 5


class Worker:
    """Any number may share a database. Each piece of work is claimed under a lease that its worker renews."""

    def __init__(self, engine: Engine) -> None:
        self.engine, self.store = engine, engine.store
        self._loops: list[asyncio.Task[None]] = []
        self._busy: set[tuple[str, Any]] = set()

    def start(self) -> None:
        """Does nothing while it is running."""
        if not self._loops or self._loops[0].done() or self._loops[0].get_loop().is_closed():
            self._busy.clear()
            loops = (self._find_work(), self._renew(), self._tidy(), self.store.bus.relay())
            self._loops = [asyncio.create_task(loop) for loop in loops]

    async def stop(self) -> None:
        """Let what is under way finish for a few seconds, and hand the rest back."""
        loop = asyncio.get_running_loop()
        with suppress(TimeoutError):
            async with asyncio.timeout(GRACE_SECONDS):
                while await self._look() or any(task.get_loop() is loop for task in self.engine.tasks):
                    await asyncio.sleep(0.01)
        leases, busy = dict(self.engine.leases), set(self._busy)
        tasks = [task for task in (*self._loops, *self.engine.tasks) if not task.get_loop().is_closed()]
        for task in tasks:
            task.get_loop().call_soon_threadsafe(task.cancel)
        await asyncio.gather(*(task for task in tasks if task.get_loop() is loop), return_exceptions=True)
        self._loops = []
        if leases or busy:
            await self.store.write(lambda tx: _extend(tx, leases, busy, time.time()))

    async def _find_work(self) -> None:
        with self.store.bus.listen(WORK) as listener:
            while True:
                await _surviving(self._look())
                await listener.wait(POLL_SECONDS)

    async def _look(self) -> bool:
        """Start on whatever is due. Gives whether there was anything."""

        def due(tx: Tx) -> list[list[Row]]:
            def rows(query: sa.Select[Any]) -> list[Row]:
                return list(tx.execute(query, {"now": time.time()}))

            events = rows(outbox.DUE) if self.engine.takes_events else []
            return [rows(calls.DUE), rows(conversations.STRANDED), events]

        due_calls, stranded, events = await self.store.read(due)
        for call in due_calls:
            self._run("call", call.id, self._call(call))
        for row in stranded:
            self._run("turn", row.conversation, turn.take_up(self.engine, row.conversation))
        for event in events:
            self._run("event", (event.seq, event.id), self._deliver(event))
        return bool(due_calls or stranded or events)

    def _run(self, kind: str, name: Any, work: Coroutine[Any, Any, None]) -> None:
        if (kind, name) in self._busy:
            return work.close()

        def done(task: asyncio.Task[None]) -> None:
            self._busy.discard((kind, name))
            if not task.cancelled() and not task.exception():
                self.store.bus.wake(WORK)

        self._busy.add((kind, name))
        self.engine.spawn(work).add_done_callback(done)

    async def _call(self, call: Row) -> None:
        await dispatch.attend(self.store, await self.engine.workspace(call.workspace), call)

    async def _deliver(self, row: Row) -> None:
        if not await self.store.write(lambda tx: outbox.claim(tx, [row], time.time() + LEASE_SECONDS)):
            return
        error = None
        try:
            async with asyncio.timeout(HOOK_SECONDS):
                await (await self.engine.workspace(row.workspace)).host.deliver(Event(**row.body))
        except Exception as failure:
            # The hook may have read secrets, so what it said is neither logged nor stored.
            error = str(failure) if isinstance(failure, HostUnreachable) else type(failure).__name__
            where = "".join(traceback.format_tb(failure.__traceback__)[-3:])
            log.warning("The hook failed on %s: %s\n%s", row.id, error, where, extra={"event": "hook_failed"})
        await self.store.write(lambda tx: outbox.settle(tx, row, error))

    async def _renew(self) -> None:
        while True:
            await asyncio.sleep(LEASE_SECONDS / 4)
            if self.engine.leases or self._busy:
                renewing = partial(
                    _extend,
                    leases=dict(self.engine.leases),
                    busy=set(self._busy),
                    until=time.time() + LEASE_SECONDS,
                )
                await _surviving(self.store.write(renewing))

    async def _tidy(self) -> None:
        while True:
            await _surviving(self.tidy())
            await asyncio.sleep(
                min(30, self.engine.idle_timeout / 2, (self.engine.transcript_retention or 60) / 2)
            )

    async def tidy(self) -> None:
        """Time idle chats out, and remove transcripts that are past their retention."""
        now, table = time.time(), tables.conversations
        idle = table.select().where(
            table.c.status == "open", table.c.updated < now - self.engine.idle_timeout
        )
        idle = idle.where(
            ~sa.exists().where(tables.calls.c.conversation == table.c.id, tables.calls.c.status != "ended")
        )
        for row in await self.store.read(lambda tx: tx.execute(idle.limit(500)).all()):
            await self._time_out(row)
        if (retention := self.engine.transcript_retention) is not None:
            while await self.store.write(lambda tx: privacy.sweep(tx, now - retention)):
                await asyncio.to_thread(self.store.database.forget_deleted)

    async def _time_out(self, idle: Row) -> None:
        workspace = await self.engine.workspace(idle.workspace)

        def close(tx: Tx) -> None:
            row = conversations.lock(tx, idle.id)
            if row is None or row.seq != idle.seq:
                return
            event = {"type": "closed", "reason": "timed_out"}
            conversations.append(tx, self.store.bus, row, [event], status="timed_out")
            if playbook := workspace.catalog.playbooks.get(row.end):
                actor = Actor(row.user, row.org, conversation=row.id)
                outbox.publish(
                    tx, self.store, workspace, actor, playbook, "chat.timed_out", row.state.get("saved", [])
                )

        await self.store.write(close)


def _extend(tx: Tx, leases: dict[str, str], busy: set[tuple[str, Any]], until: float) -> None:
    for conversation, lease in sorted(leases.items()):
        tx.update(tables.conversations, {"id": conversation, "lease": lease}, lease_until=until)
    for kind, name in sorted(busy):
        if kind == "call":
            tx.update(tables.calls, {"id": name, "status": "running"}, due=until)
        elif kind == "event":
            tx.update(tables.outbox, {"seq": name[0], "id": name[1]}, due=until)


async def _surviving(work: Coroutine[Any, Any, Any]) -> None:
    """A database that is down for a while must not end the worker."""
    try:
        await work
    except Exception as error:
        log.warning("The worker will try again after %s: %s", type(error).__name__, str(error)[:200])
