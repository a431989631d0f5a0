"""Wakes whoever waits on a conversation, in any process. A signal is a hint; rows are the truth."""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import sqlalchemy as sa

from confiqure.store import tables
from confiqure.store.database import Database, Tx

log = logging.getLogger("confiqure")

WORK = "work"
"""The topic on which the worker hears of new jobs. Every other topic is a conversation's id."""

POLL_SECONDS, CLOCK_SLACK = 0.25, 5.0
_NOTIFY = sa.text("SELECT pg_notify('confiqure', :topic)")
_MOVED = sa.select(tables.conversations.c.id, tables.conversations.c.seq).where(
    sa.or_(*(tables.conversations.c.status == status for status in ("open", "completed", "timed_out"))),
    tables.conversations.c.updated > sa.bindparam("since"),
)
Numbered = Sequence[tuple[int, dict[str, Any]]]


class Listener:
    def __init__(self) -> None:
        self._loop, self._woken = asyncio.get_running_loop(), False
        self._waiting: asyncio.Future[None] | None = None
        self.stored = False
        """Whether there may be new rows."""
        self.committed: Numbered = ()
        """The new rows, if they are those of one commit in this process. That saves reading them back."""
        self.passing: Any = None
        """The latest news that is not stored, such as a reply as it streams."""

    def wake(self, passing: Any = None, committed: Numbered = ()) -> None:
        def note() -> None:
            self.committed = () if self.stored else committed
            self.stored, self.passing = self.stored or passing is None, passing
            self._woken = True
            self._release()

        with suppress(RuntimeError):  # its loop has closed
            self._loop.call_soon_threadsafe(note)

    async def wait(self, seconds: float) -> bool:
        """Whether it was woken. An event under `asyncio.timeout` would hold twice the objects meanwhile."""
        if not self._woken:
            self._waiting, timer = self._loop.create_future(), self._loop.call_later(seconds, self._release)
            try:
                await self._waiting
            finally:
                timer.cancel()
        woken, self._woken = self._woken, False
        return woken

    def _release(self) -> None:
        if self._waiting and not self._waiting.done():
            self._waiting.set_result(None)


class Bus:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._listeners: dict[str, list[Listener]] = {}
        self._announced: dict[str, int] = {}

    @contextmanager
    def listen(self, topic: str) -> Iterator[Listener]:
        listener = Listener()
        self._listeners.setdefault(topic, []).append(listener)
        try:
            yield listener
        finally:
            self._listeners[topic].remove(listener)
            if not self._listeners[topic]:
                del self._listeners[topic]
                self._announced.pop(topic, None)

    def wake(self, topic: str, passing: Any = None, committed: Numbered = ()) -> None:
        for listener in list(self._listeners.get(topic, ())):
            listener.wake(passing, committed)

    def announce(self, tx: Tx, topic: str, events: Numbered = ()) -> None:
        """Signal `topic` once the transaction commits."""
        seq = events[-1][0] if events else 0
        if tx.postgres and topic != WORK:
            tx.execute(_NOTIFY, {"topic": f"{topic} {seq}"})
        tx.after_commit.append(lambda: self._heard(topic, seq, events) if seq else self.wake(topic))

    def _heard(self, topic: str, seq: int, events: Numbered = ()) -> None:
        if topic in self._listeners and self._announced.get(topic, 0) < seq:
            self._announced[topic] = seq
            self.wake(topic, committed=events)

    async def relay(self) -> None:
        """Pass on what other processes announce, for as long as it runs."""
        while True:
            try:
                await (self._poll() if self._database.file else self._listen())
            except Exception as error:
                log.warning("Lost the database's signals: %s", type(error).__name__)
                await asyncio.sleep(1)

    async def _poll(self) -> None:
        while True:
            since = time.time() - CLOCK_SLACK
            await asyncio.sleep(POLL_SECONDS)
            if self._listeners.keys() - {WORK}:
                for topic, seq in await self._database.read(partial(_moved, since=since)):
                    self._heard(topic, seq)

    async def _listen(self) -> None:
        import psycopg

        url = self._database.url.set(drivername="postgresql").render_as_string(hide_password=False)
        async with await psycopg.AsyncConnection.connect(url, autocommit=True) as connection:
            await connection.execute("LISTEN confiqure")
            for topic in list(self._listeners):  # for what was missed while not listening
                self.wake(topic)
            async for notice in connection.notifies():
                topic, seq = notice.payload.split()
                self._heard(topic, int(seq))


def _moved(tx: Tx, since: float) -> list[tuple[str, int]]:
    return [(row.id, row.seq) for row in tx.execute(_MOVED, {"since": since})]
