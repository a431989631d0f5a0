"""Wakes whoever waits on a conversation, in this process or another. A signal is a hint; rows are the truth."""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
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
    tables.conversations.c.status.in_(["open", "completed", "timed_out"]),
    tables.conversations.c.updated > sa.bindparam("since"),
)


class Listener:
    def __init__(self) -> None:
        self._loop, self._signal = asyncio.get_running_loop(), asyncio.Event()
        self.stored = False
        """Whether there may be new rows."""
        self.passing: Any = None
        """The latest news that is not stored, such as a reply as it streams."""

    def wake(self, passing: Any = None) -> None:
        def note() -> None:
            self.stored, self.passing = self.stored or passing is None, passing
            self._signal.set()

        with suppress(RuntimeError):  # its loop has closed
            self._loop.call_soon_threadsafe(note)

    async def wait(self, seconds: float) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._signal.wait()
        woken = self._signal.is_set()
        self._signal.clear()
        return woken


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

    def wake(self, topic: str, passing: Any = None) -> None:
        for listener in list(self._listeners.get(topic, ())):
            listener.wake(passing)

    def announce(self, tx: Tx, topic: str, seq: int = 0) -> None:
        """Signal `topic` once the transaction commits."""
        if tx.postgres and topic != WORK:
            tx.execute(_NOTIFY, {"topic": f"{topic} {seq}"})
        tx.after_commit.append(lambda: self._heard(topic, seq) if seq else self.wake(topic))

    def _heard(self, topic: str, seq: int) -> None:
        if topic in self._listeners and self._announced.get(topic, 0) < seq:
            self._announced[topic] = seq
            self.wake(topic)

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
                query = _MOVED.params(since=since)
                for row in await self._database.read(lambda tx, query=query: tx.execute(query).all()):  # type: ignore[misc]
                    self._heard(row.id, row.seq)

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
