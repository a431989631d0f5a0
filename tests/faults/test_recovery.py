"""Narrow moments that the run under faults meets by chance, each brought about on purpose."""

import pytest
import sqlalchemy as sa

import confiqure as cq
from confiqure.chat import turn
from confiqure.chat.actions import Action
from confiqure.records import outbox
from confiqure.store import tables
from confiqure.testing import Script, calls, says, updates
from confiqure.tools import calls as call_rows
from tests.engine.shop import UNCLEAR, WHO, Prices, edit
from tests.support import both_databases, eventually

pytestmark = both_databases
FULL = sa.exc.OperationalError("", None, Exception("database or disk is full"))


@cq.tool("Ask the supplier", skip_permission=True, writes="high")
def quote() -> int:
    return 50


@pytest.fixture
def crash(monkeypatch):
    """Sends a message whose turn dies at the nth commit. Its lease lapses, and no worker has noticed yet."""

    async def crash(app, chat, at_commit):
        await app._worker.stop()
        monkeypatch.setattr(app._worker, "start", lambda: None)
        monkeypatch.setattr(chat, "_before_use", lambda: None)
        store, commits = turn.store, []

        def dying(*arguments, **changes):
            commits.append(1)
            if len(commits) == at_commit:
                raise FULL
            store(*arguments, **changes)

        monkeypatch.setattr(turn, "store", dying)
        await chat._conversation.post("m1", UNCLEAR)
        await eventually(lambda: len(commits) == at_commit and not app._engine.tasks)
        await app._store.write(lambda tx: tx.update(tables.conversations, {"id": chat.id}, lease_until=0))

    return crash


async def lows(app):
    return [change["new"] for r in await app.history(Prices, **WHO) for change in r["changes"]]


async def tap_then_recover(app, chat):
    await chat._conversation.act("t1", Action(action="edit", path="low", value=9))
    await app._worker.stop()  # which first takes up all that is due


async def test_a_tap_does_not_overtake_a_message_that_a_crash_left_waiting(make_app, crash):
    app = await make_app([Prices], model=Script(updates({"low": 5}), updates({"low": 5})))
    chat = await app.chat(Prices, **WHO)
    await crash(app, chat, at_commit=1)
    await tap_then_recover(app, chat)
    assert await lows(app) == [5, 9]


async def test_a_tap_does_not_make_a_half_done_turn_start_again(make_app, crash):
    script = Script(updates({"low": 5}) + calls("no_such_tool"), says("Done."), says("Done."))
    app = await make_app([Prices], model=script)
    chat = await app.chat(Prices, **WHO)
    await crash(app, chat, at_commit=2)
    await tap_then_recover(app, chat)
    assert (await lows(app), script.requests[-1].text.count(UNCLEAR)) == ([5, 9], 1)


async def test_a_refused_tap_that_is_sent_again_is_still_refused(make_app):
    chat = await (await make_app([Prices])).chat(Prices, **WHO)
    action = Action(action="edit", path="code", value="12")
    first, again = [await chat._conversation.act("t1", action) for _ in range(2)]
    assert again == [event for event in first if event["type"] == "rejected"] != []


async def test_a_worker_that_wakes_late_leaves_the_next_event_alone(make_app):
    app = await make_app([Prices], hook=lambda event: None)
    await app._worker.stop()
    app._worker.start = lambda: None
    await app.update(Prices, {"low": 2}, **WHO)
    (stale,) = await app._store.read(lambda tx: tx.all(tables.outbox))
    await app._store.write(lambda tx: outbox.settle(tx, stale, None))
    await app.update(Prices, {"low": 3}, **WHO)

    assert await app._store.write(lambda tx: outbox.claim(tx, [stale], 1e12)) == []
    await app._store.write(lambda tx: outbox.settle(tx, stale, None))
    assert [row.body["revision"] for row in await app._store.read(lambda tx: tx.all(tables.outbox))] == [2]


async def test_a_result_outwaits_a_database_that_is_down(make_app, monkeypatch):
    @cq.config(tools=["quote"])
    class Quoted(Prices):
        pass

    end, failures = call_rows.end, [FULL, FULL]

    def failing(*arguments):
        if failures:
            raise failures.pop()
        return end(*arguments)

    monkeypatch.setattr(call_rows, "end", failing)
    chat = await (await make_app([Quoted], tools=[quote])).chat(Quoted, **WHO)
    await edit(chat, "low", 2)
    assert (await chat.act("run_tool", name="quote")).changes == {"high": 50}


async def test_a_result_is_kept_when_another_write_races_it(make_app):
    raced = []

    async def check(new, old, context):
        if new.high == 50 and not raced:
            raced.append(True)
            await app.update(Raced, {"high": 60}, **WHO)

    @cq.config(tools=["quote"], check=check)
    class Raced(Prices):
        pass

    app = await make_app([Raced], tools=[quote])
    await app.update(Raced, {"low": 2}, **WHO)
    chat = await app.chat(Raced, **WHO)
    assert ((await chat.act("run_tool", name="quote")).changes, raced) == ({"high": 50}, [True])
