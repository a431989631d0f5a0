"""kill -9 of either side, in the middle of a call."""

import threading
from contextlib import contextmanager

import pytest

import confiqure as cq
from tests.host.shop import Product, Rating, Site


@contextmanager
def down(process):
    process.kill()
    try:
        yield
    finally:
        process.start().wait()


def test_when_the_host_dies_the_outcome_is_unknown_and_nothing_is_lost(rig):
    chat = rig.visitor()
    chat.act("run_tool", name="hang")
    rig.seen("hang", chat.user)
    with down(rig.host):
        assert chat.outcome()[0] == "unknown"
        assert chat.run("rate") == ("failed", "It failed.")  # never sent, so not unknown
        chat.act("edit", path="notes", value="while down")
        assert chat.next(lambda event: event["type"] == "receipt")["status"] == "pending"
        with pytest.raises(cq.HostUnreachable):
            rig.client.update(Site, {"notes": "unchecked"}, **chat.who)
        key = rig.client.update(Product, {"name": "Needs no check"}, user=f"{chat.user}-2").key
    assert rig.client.get(Site, **chat.who).notes == ""
    chat.act("retry")
    assert rig.client.get(Site, **chat.who).notes == "while down"
    assert rig.seen("event", f"{chat.user}-2")["keys"] == [key]
    assert len(rig.entries("hang", chat.user)) == 1


def test_when_the_server_dies_only_an_idempotent_call_is_sent_again_and_a_reply_waits(rig):
    chats = once, again, later = [rig.visitor() for _ in range(3)]
    for chat, tool in zip(chats, ("hang", "hang_safely", "rate_later"), strict=True):
        chat.act("run_tool", name=tool)
    rig.seen("hang", once.user)
    first = rig.seen("hang", again.user)
    reply = rig.client.callback(rig.seen("rate_later", later.user)["token"])
    worker = threading.Thread(target=reply.reply, args=[Rating(stars=3)])
    with down(rig.server):
        with pytest.raises(cq.ServerUnreachable):
            rig.client.get(Site, **once.who)
        worker.start()
        for chat in chats:
            (rig.folder / f"release-{chat.user}").touch()
    assert (once.outcome()[0], len(rig.entries("hang", once.user))) == ("unknown", 1)
    assert (again.outcome(), rig.entries("hang", again.user)) == (("done", "released"), [first, first])
    worker.join()
    assert (later.outcome()[0], rig.client.get(Site, **later.who).rating.stars) == ("done", 3)
