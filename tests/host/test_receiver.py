"""The server and a Receiver, in separate processes."""

import pytest

import confiqure as cq
from tests.host.shop import Product, Rating, Site

pytestmark = pytest.mark.parametrize("rig", ["asgi", "wsgi"], indirect=True)


@pytest.mark.parametrize("notes", ["short", "très long " * 5000], ids=["small record", "large record"])
def test_a_tool_gets_its_secret_and_context_and_its_result_is_stored(rig, notes):
    chat = rig.visitor(notes=notes.strip())
    assert chat.run("rate") == ("done", "")
    seen = rig.seen("rate", chat.user)
    assert (seen["password"], seen["notes"], seen["roles"]) == ("hunter-22", notes.strip(), ["admin"])
    assert (seen["org"], seen["key"], seen["held"][:11]) == (chat.who["org"], chat.key, "secret_ref:")
    assert seen["thread"].startswith("confiqure-host") == ("uvicorn" in rig.host.command)
    assert rig.client.get(Site, **chat.who).rating == Rating(stars=4)


def test_the_hosts_validators_and_veto_decide(rig):
    chat = rig.visitor(url="A.Example.COM")
    assert rig.client.get("/site", **chat.who)["url"] == "a.example.com"
    refused = chat.act("edit", path="url", value="veto")["rejections"]
    assert [r["reason"] for r in refused] == [f"Not after a.example.com, {chat.user}."]
    with pytest.raises(cq.HostUnreachable):
        rig.client.update(Site, {"url": "crash"}, **chat.who)
    assert rig.client.get(Site, **chat.who).url == "a.example.com"
    assert "No luck with [hidden]" in rig.host.log.read_text()


def test_choices_come_from_the_host(rig):
    chat = rig.visitor()
    assert "general, orders" in chat.act("edit", path="channel", value="random")["rejections"][0]["reason"]
    assert chat.act("edit", path="channel", value="#Orders")["rejections"] == []
    assert rig.client.get(Site, **chat.who).channel == "orders"


def test_the_hosts_policy_allows_or_asks(rig):
    allowed, asked = rig.visitor(), rig.visitor(url="ask")
    assert allowed.run("guarded") == ("done", "ran")
    assert rig.seen("policy", allowed.user)["metadata"] == {"cost": 3}
    asked.act("run_tool", name="guarded")
    assert (asked.card("permission")["tool"], rig.entries("guarded", asked.user)) == ("guarded", [])


@pytest.mark.parametrize("how", ["deny", "raise"])
def test_a_policy_that_denies_or_raises_runs_nothing(rig, how):
    chat = rig.visitor(url=how)
    assert chat.act("run_tool", name="guarded")["rejections"][0]["reason"] == "That is not allowed."
    assert rig.entries("guarded", chat.user) == []


def test_an_event_that_the_hook_refused_comes_again(rig):
    user = f"flaky{rig.host.port}"
    key = rig.client.update(Product, {"name": "Nails"}, user=user).key
    rig.seen("event", user, 2)
    first, second = rig.entries("event", user)
    assert (first, first["type"], first["keys"]) == (second, "config.saved", [key])


def test_a_task_that_an_async_handler_starts_outlives_its_request(rig):
    chat = rig.visitor()
    assert chat.run("rate_soon") == ("done", "")
    assert rig.client.get(Site, **chat.who).rating.stars == 2


def test_a_worker_replies_once_with_only_the_token(rig):
    chat = rig.visitor()
    chat.act("run_tool", name="rate_later")
    token = rig.seen("rate_later", chat.user)["token"]
    for forged in (token[:-1], token.partition(".")[0], "", "é\n", "https://example.com/" + token):
        with pytest.raises(cq.NotFound):
            rig.client.callback(forged).reply(Rating(stars=5))
    reply = rig.client.callback(token)
    assert reply.input() == {"url": "a.example.com", "password": "hunter-22"}
    reply.open_url("https://example.com/connect", "Connect")
    assert chat.card("link")["url"] == "https://example.com/connect"
    reply.reply(Rating(stars=1))
    for again in (lambda: reply.reply(Rating(stars=5)), lambda: reply.fail("No."), reply.input):
        with pytest.raises(cq.Conflict):
            again()
    assert chat.outcome() == ("done", "")
    assert rig.client.get(Site, **chat.who).rating.stars == 1
    assert token.partition(".")[2] not in rig.logs()


def test_a_late_reply_is_refused(rig):
    chat = rig.visitor()
    assert chat.run("dawdle") == ("failed", "It did not answer in time.")
    with pytest.raises(cq.Conflict):
        rig.client.callback(rig.seen("dawdle", chat.user)["token"]).reply("Here.")


@pytest.mark.parametrize(
    ("how", "outcome"),
    [
        ("echo", ("done", "Bad login [hidden]")),
        ("refuse", ("failed", "Bad login [hidden]")),
        ("raise", ("failed", "It failed.")),
    ],
)
def test_a_secret_that_a_tool_echoes_or_raises_goes_nowhere(rig, how, outcome):
    chat = rig.visitor(url=how)
    assert chat.run("leak") == outcome
    assert "hunter-22" not in rig.logs() + str(chat.events)


def test_a_secret_that_fails_validation_goes_nowhere(rig):
    chat = rig.visitor()
    with pytest.raises(cq.Rejected, match=r"password: \[hidden\] is too weak"):
        rig.client.update(Site, {"password": "weak-one-1"}, **chat.who)
    chat.act("ask", path="password")
    refused = chat.post(f"cards/{chat.card('secret')['id']}", value="weak-one-2")
    assert "too weak" in refused["rejections"][0]["reason"]
    assert "weak-one" not in rig.logs() + str(refused)
