import asyncio
import json
import threading
from typing import Annotated

import pytest
from pydantic import BaseModel, Field, SecretStr

import confiqure as cq
from confiqure.testing import Script, calls, says
from tests.engine.shop import UNCLEAR, WHO, edit
from tests.support import both_databases, card_of, eventually, press

pytestmark = both_databases


class Rating(BaseModel):
    stars: Annotated[int, Field(ge=1, le=5)]


class Site(BaseModel):
    url: str | None = None
    ready: bool = True
    password: SecretStr | None = None
    rating: Annotated[Rating | None, cq.SystemOnly()] = None


@pytest.fixture
def start(make_app):
    """Gives an app whose one class may use the given tools, and a chat with it."""

    async def start(*tools, gate=None, roles=(), **options):
        cls = cq.config(end="/site", tools=tools)(type("Site", (Site,), {"__module__": __name__}))
        if gate:
            cq.tool_gate(*gate)(cls)
        app = await make_app([cls], tools, **options)
        await app.update("/site", {"url": "a.example.com", "password": "hunter-22"}, **WHO)
        return app, await app.chat(cls, **WHO, roles=roles)

    return start


def recorder(ran, name="ping", result="pong", **options):
    def handler(count: Annotated[int, "How many times."] = 1) -> str:
        ran.append((name, count))
        return result

    return cq.Tool(name, "Pings the site.", handler=handler, **options)


def statuses(turn):
    return [event["status"] for event in turn.events if event["type"] == "tool"]


async def test_with_no_model_arguments_are_asked_for_and_the_engine_fills_its_own(start):
    got = []

    class Host:
        @cq.tool("Check the site.", writes="rating")
        def checkSite(
            self, url: str, depth: int, password: SecretStr, confiqure_key: str, ctx: cq.Context
        ) -> Rating:
            got.extend(
                [url, depth, password.get_secret_value(), confiqure_key == ctx.key, ctx.user, ctx.record.url]
            )
            assert "hunter" not in ctx.record.password.get_secret_value()
            return Rating(stars=4)

    app, chat = await start(Host().checkSite)
    assert (await chat.say("Check site")).cards[0].path == "depth"
    assert (await chat.say("deep")).rejections
    card = card_of(await chat.say("three"), "permission")
    assert card.details["arguments"] == {"url": "a.example.com", "depth": 3}
    assert (await chat.answer(card.id, True)).changes == {"rating.stars": 4}
    assert got == ["a.example.com", 3, "hunter-22", True, "u1", "a.example.com"]
    assert (await app.history("/site", **WHO))[-1]["route"] == "tool"


async def test_the_model_gets_the_result_but_no_metadata_or_secret_parameter(start):
    def login(arguments):
        return {"echo": arguments["password"], "to": arguments["to"], "padding": "x" * 50_000}

    schema = {"properties": {"to": {"type": "string"}, "password": {"type": "string", "format": "password"}}}
    tool = cq.Tool("login", "Log in.", schema, login, skip_permission=True, metadata={"cost": "dear"})
    model = Script(calls("login", to="b", password="made-up"), says("In."))
    _, chat = await start(tool, model=model)
    assert "In." in (await chat.say(UNCLEAR)).text
    told = model.requests[1]
    assert list(told.tools["login"]["properties"]) == ["to"]
    assert '"echo": "[hidden]"' in told.text
    assert ("dear" in told.text, "made-up" in told.text, len(told.text) < 10_000) == (False, False, True)


async def test_blocking_calls_of_one_step_run_side_by_side(start):
    meeting = threading.Barrier(3, timeout=30)

    @cq.tool("Wait for the others.", skip_permission=True)
    def meet() -> int:
        return meeting.wait()

    _, chat = await start(meet, model=Script(calls("meet") + calls("meet") + calls("meet"), says("Met.")))
    assert statuses(await chat.say(UNCLEAR)) == ["running"] * 3 + ["done"] * 3


@pytest.mark.parametrize(
    "raw", ['{"count": 1', "null", "[]", '{"count": "many"}', '{"size": 1}', '{"count": NaN}']
)
async def test_bad_arguments_reach_no_handler_and_no_card(start, raw):
    ran = []
    _, chat = await start(recorder(ran), model=Script(calls("ping", raw), says("Sorry.")))
    turn = await chat.say(UNCLEAR)
    assert (ran, [card.kind for card in turn.cards]) == ([], ["question"])


async def test_a_batch_a_restart_and_two_clicks_run_each_tool_once(start, make_app):
    ran = []
    tools = recorder(ran, "free", skip_permission=True), recorder(ran, "guarded")
    app, chat = await start(*tools, model=Script(calls("free") + calls("guarded")))
    card = card_of(await chat.say(UNCLEAR), "permission")
    await app.__aexit__()
    model = Script(says("Both ran."))
    again = await make_app(app.declarations.classes.values(), tools, model=model)
    tabs = [await again.chat("/site", **WHO, id=chat.id) for _ in range(2)]
    clicks = await asyncio.gather(*(tab.answer(card.id, True) for tab in tabs), return_exceptions=True)
    assert sorted(type(click).__name__ for click in clicks) == ["Conflict", "Turn"]
    assert ran == [("free", 1), ("guarded", 1)]
    assert model.requests[0].text.count("pong") == 2


async def test_pending_calls_answered_in_reverse_each_get_their_own_answer(start):
    ran = []
    batch = calls("ping", count=1) + calls("ping", count=2) + calls("ping", count=3)
    _, chat = await start(recorder(ran), model=Script(batch, says("Done.")))
    cards = (await chat.say(UNCLEAR)).cards
    for card, answer in zip(reversed(cards), (True, False, True), strict=True):
        turn = await chat.answer(card.id, answer)
    assert (ran, "Done." in turn.text) == ([("ping", 3), ("ping", 1)], True)


async def test_a_forged_approval_runs_nothing(start):
    ran = []
    app, chat = await start(recorder(ran))
    card = card_of(await chat.say("ping"), "permission")
    with pytest.raises(cq.NotFound):
        await (await app.chat("/site", user="u2", org="acme")).answer(card.id, True)
    with pytest.raises(cq.BadInput):
        await chat.answer(card.id, {"arguments": {"count": 9}})
    await chat.say("yes")
    await chat.answer(card.id, False)
    with pytest.raises(cq.Conflict):
        await chat.answer(card.id, True)
    assert ran == []


def raising(request):
    raise RuntimeError


@pytest.mark.parametrize("policy", [lambda request: "deny", lambda request: True, raising])
async def test_a_policy_stops_every_kind_of_tool(start, policy):
    ran = []

    @cq.tool("Later.", async_reply=True)
    def later(reply: cq.Callback[int]) -> None:
        ran.append("later")

    tools = [recorder(ran), later, recorder(ran, "page", server_side=False)]
    tools += [recorder(ran, f"deferred_{n}") for n in range(30)]
    batch = calls("ping") + calls("later") + calls("page") + calls("deferred_7")
    _, chat = await start(*tools, on_permission=policy, model=Script(batch, says("No.")))
    turn = await chat.say(UNCLEAR)
    assert (ran, statuses(turn), [card.kind for card in turn.cards]) == ([], [], ["question"])


async def test_the_policy_sees_the_call_and_can_allow_it(start):
    ran, asked = [], []
    _, chat = await start(
        recorder(ran, metadata={"safe": True}), on_permission=lambda r: asked.append(r) or "allow"
    )
    assert "pong" in (await chat.say("run ping")).text
    assert [(r.tool, r.metadata, r.context.user) for r in asked] == [("ping", {"safe": True}, "u1")]


async def test_a_standing_permission_lapses_when_a_secret_would_go_elsewhere(start):
    @cq.tool("Log in.")
    def login(url: str, password: SecretStr) -> None: ...

    _, chat = await start(login)
    await press(chat, await chat.say("login"), "Allow in this conversation")
    assert statuses(await chat.say("login")) == ["running", "done"]
    await edit(chat, "url", "elsewhere.example.com")
    assert card_of(await chat.say("login"), "permission")


async def test_the_gate_is_checked_again_after_the_click(start):
    ran = []
    app, chat = await start(recorder(ran), gate=("ping", "ready", "Not ready."))
    card = card_of(await chat.say("ping"), "permission")
    await app.update("/site", {"ready": False}, **WHO)
    assert "Not ready." in (await chat.answer(card.id, True)).text
    turn = await chat.say("ping")
    assert (ran, turn.cards[0].path) == ([], "ready")


async def test_roles(start):
    ran = []
    model = Script(calls("ping"), says("No."))
    _, chat = await start(recorder(ran, roles=["admin"], skip_permission=True), model=model, roles=["member"])
    await chat.say(UNCLEAR)
    assert (ran, "ping" in model.requests[0].tools) == ([], False)


async def test_waiting_for_a_person_does_not_use_up_the_timeout(start):
    @cq.tool("Dawdle.", timeout=1)
    async def dawdle(seconds: float) -> None:
        await asyncio.sleep(seconds)

    model = Script(calls("dawdle", seconds=0) + calls("dawdle", seconds=60), says("One was slow."))
    _, chat = await start(dawdle, model=model)
    quick, slow = (await chat.say(UNCLEAR)).cards
    await asyncio.sleep(1.1)
    assert statuses(await chat.answer(quick.id, True)) == ["running", "done"]
    assert "did not answer in time" in (await chat.answer(slow.id, True)).text


@pytest.mark.parametrize(
    ("outcome", "told"),
    [
        ({"stars": 9}, "refused"),
        ("five", "refused"),
        ({}, "refused"),
        (cq.ToolError("Site is down."), "Site is down."),
        (RuntimeError("internal hunter-22"), "It failed."),
    ],
)
async def test_a_bad_outcome_leaves_the_record_as_it_was(start, caplog, outcome, told):
    @cq.tool("Rate.", writes="rating", skip_permission=True)
    def rate():
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    app, chat = await start(rate)
    turn = await chat.say("rate")
    assert (statuses(turn)[-1], told in turn.text, "internal" in turn.text) == ("failed", True, False)
    assert "hunter-22" not in caplog.text
    assert (await app.get("/site", **WHO)).rating is None


def async_rater(tokens, **options):
    @cq.tool("Rate.", async_reply=True, writes="rating", skip_permission=True, **options)
    def rate(password: SecretStr, reply: cq.Callback[Rating]) -> None:
        tokens.append(reply.token)

    return rate


async def test_an_async_reply_after_a_restart(start, make_app):
    tokens = []
    app, chat = await start(rate := async_rater(tokens))
    assert statuses(await chat.say("rate")) == ["running"]
    assert (await edit(chat, "ready", False)).changes == {"ready": False}
    await app.__aexit__()
    again = await make_app(app.declarations.classes.values(), [rate])
    chat = await again.chat("/site", **WHO, id=chat.id)
    with pytest.raises(cq.NotFound):
        again.callback(tokens[0][:-2] + "xx").reply(Rating(stars=1))
    callback = again.callback(json.loads(json.dumps(tokens[0])))
    assert callback.input() == {"password": "hunter-22"}
    await asyncio.to_thread(callback.open_url, "https://example.com/oauth", "Sign in")
    assert card_of(await chat.wait(30), "link").details["url"] == "https://example.com/oauth"
    await callback.reply(Rating(stars=5))
    assert (await chat.wait(30)).changes == {"rating.stars": 5}
    for spent in (lambda: callback.reply(Rating(stars=1)), callback.input):
        with pytest.raises(cq.Conflict):
            spent()


async def test_a_late_reply_is_refused(start):
    tokens = []
    app, chat = await start(async_rater(tokens, timeout=1))
    turn = await chat.say("rate")
    assert "did not answer in time" in turn.text or "did not answer in time" in (await chat.wait(30)).text
    with pytest.raises(cq.Conflict):
        app.callback(tokens[0]).reply(Rating(stars=5))


@pytest.mark.parametrize(("idempotent", "runs", "status"), [(False, 1, "unknown"), (True, 2, "done")])
async def test_a_call_cut_off_by_a_shutdown(start, make_app, monkeypatch, idempotent, runs, status):
    monkeypatch.setattr("confiqure.chat.worker.GRACE_SECONDS", 0.05)
    ids = []

    @cq.tool("Work.", skip_permission=True, idempotent=idempotent)
    async def work(ctx: cq.Context) -> None:
        ids.append(ctx.call_id)
        await asyncio.sleep(60 if len(ids) == 1 else 0)

    app, chat = await start(work, model=Script(calls("work")))
    saying = asyncio.create_task(chat.say(UNCLEAR))
    await eventually(lambda: ids)
    saying.cancel()
    await app.__aexit__()
    again = await make_app(app.declarations.classes.values(), [work], model=Script(says("So it went.")))
    whole = (await again.chat("/site", **WHO, id=chat.id)).opening
    assert (len(ids), len(set(ids)), statuses(whole)[-1], "So it went." in whole.text) == (
        runs,
        1,
        status,
        True,
    )


async def test_a_browser_tool_writes_only_as_the_user_could(start):
    pick = recorder([], "pick", server_side=False, writes="url", skip_permission=True)
    _, chat = await start(pick)
    card = card_of(await chat.say("pick"), "browser_tool")
    assert statuses(await chat.answer(card.id, {"rating": {"stars": 5}})) == ["failed"]
    card = card_of(await chat.say("pick"), "browser_tool")
    assert (await chat.answer(card.id, "b.example.com")).changes == {"url": "b.example.com"}


async def test_a_tool_can_replace_a_built_in_one(start):
    ran = []
    own = recorder(ran, "finish", overrides_built_in_tool=True, skip_permission=True)
    model = Script(calls("finish", count=2), says("Ours ran."))
    _, chat = await start(own, model=model)
    assert not (await chat.say("done")).completed
    await chat.say(UNCLEAR)
    assert ran == [("finish", 1), ("finish", 2)]


async def test_a_gate_on_a_built_in_tool(start):
    _, chat = await start(gate=("finish", "!ready", "Still busy."))
    assert "Still busy." in (await chat.say("done")).text
    await edit(chat, "ready", False)
    assert (await chat.say("done")).completed


async def test_choices_are_checked_and_shown_by_label(make_app):
    @cq.tool("List channels.")
    def channels(query: str) -> list[dict]:
        return [
            {"value": k, "label": v} for k, v in {"C1": "#orders", "C2": "#returns"}.items() if query in v
        ]

    @cq.config
    class Team(BaseModel):
        channel: Annotated[str, cq.Choices("channels")]
        others: Annotated[list[str], cq.Choices("channels")] = []

    app = await make_app([Team], [channels])
    chat = await app.chat(Team, **WHO)
    assert "#returns" in (await press(chat, chat.opening, "#returns")).text
    assert "#orders, #returns" in (await edit(chat, "others", ["C1", "C9"])).rejections[0].reason
    await edit(chat, "others", "Orders", op="add")
    assert await app.get(Team, **WHO) == Team(channel="C2", others=["C1"])


async def test_deferred_tools_are_searched_for(start, make_app):
    ran = []

    def many(count):
        return [recorder(ran, f"ping_{n}") for n in range(count)]

    def refund(order: str) -> None:
        ran.append(order)

    wanted = cq.Tool(
        "refund_order", "Give a customer their money back.", handler=refund, skip_permission=True
    )
    few = Script(says("Hi."))
    await (await start(*many(5), model=few))[1].say(UNCLEAR)
    model = Script(
        calls("search_tools", query="money back"), calls("refund_order", order="7"), says("Refunded.")
    )
    app, chat = await start(wanted, *many(498), recorder(ran, "always", defer="never"), model=model)
    await chat.say(UNCLEAR)
    first, second, _ = model.requests
    assert ("always" in first.tools, "refund_order" in first.tools, "refund_order" in second.tools) == (
        True,
        False,
        True,
    )
    assert len(first.text) <= 1.3 * len(few.requests[0].text)
    for _ in range(15):  # the search is long gone from the history
        await chat.say("show my settings")
    model.then(calls("refund_order", order="8"), says("Again."))
    await chat.say(UNCLEAR)
    assert (ran, app.search_tools("refund an order", limit=1)) == (["7", "8"], ["refund_order"])
