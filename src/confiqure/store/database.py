"""Transactions on SQLite or PostgreSQL, each one hop to a worker thread."""

from __future__ import annotations

import asyncio
import functools
import random
import secrets
import tempfile
import threading
import time
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import sqlalchemy as sa

from confiqure.errors import Conflict, DefinitionError
from confiqure.store import DEFAULT_FILE

T = TypeVar("T")
P = ParamSpec("P")
Row = sa.Row[Any]

THREADS, RETRIES, SHARED_COMMIT = 8, 100, 32


class Moved(Exception):
    """Something that a commit relied on has changed since it was read. Read again, and retry."""


def retrying(work: Callable[P, Awaitable[T]]) -> Callable[P, Coroutine[Any, Any, T]]:
    """Run `work` again each time that it raises `Moved`."""

    @functools.wraps(work)
    async def again(*args: P.args, **kwargs: P.kwargs) -> T:
        for attempt in range(RETRIES):
            try:
                return await work(*args, **kwargs)
            except Moved:
                await asyncio.sleep(random.uniform(0, 0.004 * attempt))
        raise Conflict("Too many changes are being made at once. Try again.")

    return again


def new_id(prefix: str) -> str:
    """Unguessable, and sorted by when it was made."""
    return f"{prefix}_{time.time_ns() // 1000:014x}{secrets.token_hex(9)}"


class Tx:
    """A connection, with short forms for the plainest statements. Each is compiled once."""

    def __init__(self, connection: sa.Connection) -> None:
        self.connection, self.execute = connection, connection.execute
        self.postgres = connection.dialect.name == "postgresql"
        self.after_commit: list[Callable[[], None]] = []

    def one(self, table: sa.Table, **where: Any) -> Row | None:
        return self.execute(_statement("select", table, *where), _bound(where)).first()

    def all(self, table: sa.Table, **where: Any) -> list[Row]:
        return list(self.execute(_statement("select", table, *where), _bound(where)))

    def insert(self, table: sa.Table, *rows: dict[str, Any], **row: Any) -> None:
        self.execute(_statement("insert", table), list(rows) or row)

    def update(self, table: sa.Table, where: dict[str, Any], **values: Any) -> int:
        return self.execute(_statement("update", table, *where), {**_bound(where), **values}).rowcount

    def delete(self, table: sa.Table, **where: Any) -> int:
        return self.execute(_statement("delete", table, *where), _bound(where)).rowcount


def _bound(where: dict[str, Any]) -> dict[str, Any]:
    return {f"is_{name}": value for name, value in where.items()}


@functools.cache
def _statement(verb: str, table: sa.Table, *names: str) -> Any:
    statement = getattr(table, verb)()
    return statement.where(*(table.c[n] == sa.bindparam(f"is_{n}") for n in names)) if names else statement


def _apart(shared: Tx, work: Callable[[Tx], Any]) -> tuple[Any, BaseException | None]:
    """Its result, or its error with its changes undone. Only a fault of the database fails the others too."""
    tx, run = Tx(shared.connection), shared.connection.exec_driver_sql
    run("SAVEPOINT work")  # the commit releases it
    try:
        value = work(tx)
    except sa.exc.OperationalError:
        raise  # SQLite may have rolled the whole transaction back
    except Exception as error:
        run("ROLLBACK TO work")
        return None, error
    shared.after_commit += tx.after_commit
    return value, None


class Database:
    def __init__(self, url: str | None) -> None:
        try:
            self.url = sa.make_url(url or f"sqlite:///{DEFAULT_FILE.absolute()}")
        except sa.exc.ArgumentError:
            raise DefinitionError(
                "database is not a URL. Write it like sqlite:///data/confiqure.db."
            ) from None
        backend = self.url.get_backend_name()
        if backend not in ("sqlite", "postgres", "postgresql"):
            raise DefinitionError(f"{backend} is not supported. Use a sqlite or postgresql URL.")
        self.file: Path | None = None
        if backend == "sqlite":
            self.file = self._sqlite_file()
            self.url = self.url.set(drivername="sqlite", database=str(self.file))
        else:
            self.url = self.url.set(drivername="postgresql+psycopg")
        # SQLite has one writer at a time. Queueing here is far quicker than its busy handler, which sleeps.
        self._write_lock = threading.Lock() if self.file else nullcontext()
        self._readers = ThreadPoolExecutor(THREADS, "confiqure-read")
        self._queued: deque[tuple[Callable[[Tx], Any], Future[Any]]] = deque()
        self._writers = ThreadPoolExecutor(1 if self.file else THREADS, "confiqure-write")

    def _sqlite_file(self) -> Path:
        if self.url.database not in (None, "", ":memory:"):
            return Path(str(self.url.database)).resolve()
        self._scratch = tempfile.TemporaryDirectory(prefix="confiqure-")  # threads cannot share :memory:
        return Path(self._scratch.name) / "confiqure.db"

    @functools.cached_property
    def engine(self) -> sa.Engine:
        options: dict[str, Any] = {"hide_parameters": True, "pool_size": 2 * THREADS, "pool_use_lifo": True}
        if self.file is None:
            try:
                return sa.create_engine(self.url, pool_pre_ping=True, **options)
            except ImportError:
                raise DefinitionError("PostgreSQL needs the `postgres` extra of confiqure.") from None
        self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.file.touch(mode=0o600)
        engine = sa.create_engine(self.url, connect_args={"timeout": 30, "isolation_level": None}, **options)
        sa.event.listen(engine, "connect", _prepare_sqlite)
        return engine

    @contextmanager
    def transaction(self) -> Iterator[Tx]:
        with self._write_lock, self.engine.begin() as connection:
            if self.file:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            tx = Tx(connection)
            yield tx
        for action in tx.after_commit:
            action()

    def read_now(self, work: Callable[[Tx], T]) -> T:
        with self.engine.connect() as connection:
            return work(Tx(connection))

    def write_now(self, work: Callable[[Tx], T]) -> T:
        with self.transaction() as tx:
            return work(tx)

    async def read(self, work: Callable[[Tx], T]) -> T:
        return await asyncio.wrap_future(self._readers.submit(self.read_now, work))

    async def write(self, work: Callable[[Tx], T]) -> T:
        if self.file is None:
            return await asyncio.wrap_future(self._writers.submit(self.write_now, work))
        self._queued.append((work, result := Future[T]()))
        self._writers.submit(self._write_queued)
        return await asyncio.wrap_future(result)

    def _write_queued(self) -> None:
        """Writes that queued up during one commit share the next, and so one wait for the disk."""
        taken = [self._queued.popleft() for _ in range(min(len(self._queued), SHARED_COMMIT))]
        batch = [(work, result) for work, result in taken if result.set_running_or_notify_cancel()]
        if not batch:
            return
        try:
            with self.transaction() as tx:
                outcomes = [_apart(tx, work) if len(batch) > 1 else (work(tx), None) for work, _ in batch]
        except BaseException as error:
            outcomes = [(None, error)] * len(batch)
        for (_, result), (value, failure) in zip(batch, outcomes, strict=True):
            result.set_exception(failure) if failure else result.set_result(value)

    def migrate(self) -> None:
        from alembic import command, config, util

        settings = config.Config()
        settings.set_main_option("script_location", "confiqure.store:migrations")
        with _MIGRATING, self.transaction() as tx:
            if tx.postgres:
                tx.execute(sa.text("SELECT pg_advisory_xact_lock(hashtext('confiqure'))"))
            settings.attributes["connection"] = tx.connection
            try:
                command.upgrade(settings, "head")
            except util.CommandError as error:
                raise DefinitionError(f"A newer Confiqure made this database. Upgrade. ({error})") from None

    def forget_deleted(self) -> None:
        """Take deleted rows out of SQLite's write-ahead log too."""
        if self.file:
            with self._write_lock, self.engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")


_MIGRATING = threading.Lock()  # Alembic keeps its context in a global


def _prepare_sqlite(connection: Any, _: Any) -> None:
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")
