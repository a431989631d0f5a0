import pytest

from confiqure.records import outbox
from tests.engine.shop import WHO, Prices, edit
from tests.support import both_databases, eventually

pytestmark = both_databases


async def test_events_keep_their_order_through_failures_and_a_restart(make_app):
    tried, taken = [], []

    def down(event):
        tried.append(event.id)
        raise ConnectionError

    app = await make_app([Prices], hook=down)
    for low in (2, 3, 4):
        await app.update(Prices, {"low": low}, **WHO)
    await eventually(lambda: len(tried) >= 2)
    await app.__aexit__()
    await app._store.write(lambda tx: tx.update(outbox.outbox, {"status": "queued"}, due=0))
    await (await make_app([Prices])).__aexit__()  # one with no hook, such as a script's, takes none
    await make_app([Prices], hook=taken.append)
    await eventually(lambda: len(taken) == 3)
    assert ([event.revision for event in taken], set(tried)) == ([1, 2, 3], {taken[0].id})


async def test_an_event_that_finally_fails_is_kept_and_can_be_replayed(make_app, monkeypatch):
    monkeypatch.setattr(outbox, "ATTEMPTS", 1)
    taken, down = [], True

    async def hook(event):
        if down:
            raise ConnectionError
        taken.append(event)

    app = await make_app([Prices], hook=hook)
    await app.update(Prices, {"note": "private"}, **WHO)
    (failed,) = await eventually(app.failed_events)
    assert (failed["error"], "private" in str(failed)) == ("ConnectionError", False)
    down = False
    assert await app.replay_events(failed["event"]["id"]) == 1
    await eventually(lambda: taken)
    assert await app.failed_events() == []


@pytest.mark.parametrize(("finish", "last"), [(True, "chat.completed"), (False, "chat.timed_out")])
async def test_a_chat_completes_or_times_out(make_app, finish, last):
    events = []
    app = await make_app([Prices], hook=events.append)
    chat = await app.chat(Prices, **WHO)
    await edit(chat, "low", 5)
    if finish:
        await chat.say("finish")
    app._engine.idle_timeout = 0
    await app._worker.tidy()
    await eventually(lambda: len(events) == 3)
    assert [event.type for event in events] == ["chat.started", "config.saved", last]
    assert events[2].keys == events[1].keys
