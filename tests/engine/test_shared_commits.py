"""On SQLite, writes that queue up share one commit. Each must still stand or fall alone."""

import asyncio
import threading

import pytest
import sqlalchemy as sa

from confiqure.store import tables
from confiqure.store.database import Database, Moved


@pytest.fixture
def database(tmp_path):
    database = Database(f"sqlite:///{tmp_path}/shared.db")
    database.migrate()
    yield database
    database.engine.dispose()


async def queued_together(database, *errors):
    """One write for each, which ends in that error. Gives the results, the rows, and who announced what."""
    announced, started, free = [], threading.Event(), threading.Event()

    def write(number, error):
        def work(tx):
            tx.insert(tables.meta, name=f"write {number}", value="test")
            tx.after_commit.append(lambda: announced.append(number))
            if error:
                raise error
            return number

        return database.write(work)

    holding = asyncio.create_task(database.write(lambda _: (started.set(), free.wait(10))))
    await asyncio.to_thread(started.wait, 10)
    writes = asyncio.gather(*(write(*pair) for pair in enumerate(errors)), return_exceptions=True)
    await asyncio.sleep(0)
    free.set()
    results, _ = await writes, await holding
    rows = await database.read(lambda tx: tx.all(tables.meta, value="test"))
    return results, sorted(row.name for row in rows), announced


async def test_a_write_that_fails_is_undone_alone(database):
    commits, moved = [], Moved()
    sa.event.listen(database.engine, "commit", commits.append)
    results, stored, announced = await queued_together(database, None, moved, moved, None)
    assert (results, stored, announced) == ([0, moved, moved, 3], ["write 0", "write 3"], [0, 3])
    assert len(commits) == 2


async def test_a_fault_of_the_database_acknowledges_none_of_them(database):
    full = sa.exc.OperationalError("INSERT", None, Exception("database or disk is full"))
    assert await queued_together(database, None, full, None) == ([full] * 3, [], [])
