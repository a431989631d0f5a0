"""The turn with an LLM: by a scripted model, and through the real adapter against a stand-in."""

import asyncio
import json
from typing import Annotated, Literal

import httpx
import pytest
from pydantic import BaseModel, Field, create_model

import confiqure as cq
from confiqure.testing import Script, calls, says, updates
from tests.engine.shop import ALERTS, UNCLEAR, WHO, Alerts, Prices, alerts_chat, edit
from tests.standin import StandIn
from tests.support import card_of, eventually, serving


@pytest.fixture
def provider(monkeypatch):
    standin = StandIn()
    with serving(standin.api) as url:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{url}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "none")
        yield standin


async def test_a_setup_takes_one_call_a_turn_and_none_for_plain_answers(make_app, provider):
    app = await make_app([Alerts], model="openai-chat:stand-in")
    provider.steps += [
        updates({"backup_email": "b@example.com", "digest": "daily"}, "Noted both."),
        updates({"retries": 2}),
    ]
    chat = await app.chat(Alerts, **WHO)
    await chat.say("a@example.com")
    turn = await chat.say(UNCLEAR)
    assert ("Noted both." in turn.text, turn.cards[0].path) == (True, "sms")
    await chat.answer(turn.cards[0].id, False)
    await chat.say(UNCLEAR)
    assert await app.get(Alerts, **WHO) == Alerts(**ALERTS)
    first, second = provider.requests
    assert (first["tools"], first["messages"][0]) == (second["tools"], second["messages"][0])
    assert '"sms":false' in second["messages"][-1]["content"]


@pytest.mark.parametrize("fault", [429, 500, 401, "hang", "drop"])
async def test_the_interview_answers_when_the_provider_fails(make_app, provider, fault):
    app = await make_app([Alerts], model="openai-chat:stand-in", model_timeout=2 if fault == "hang" else 30)
    provider.steps += [fault, updates({"email": "a@example.com"})]
    chat = await app.chat(Alerts, **WHO)
    turn = await chat.say(UNCLEAR)
    assert (turn.changes, turn.cards[0].path, len(provider.requests)) == ({}, "email", 1)
    if fault != "hang":
        assert (await chat.say(UNCLEAR)).changes == {"email": "a@example.com"}


async def test_a_long_history_stays_bounded_paired_and_with_the_record(make_app, provider):
    app = await make_app([Prices], model="openai-chat:stand-in")
    await app.update(Prices, {"note": "the record"}, **WHO)
    chat = await app.chat(Prices, **WHO)
    for number in range(40):  # turns of differing lengths put the cut at every kind of entry
        refusals = [updates({"nope": 1}) + calls("missing")] * (number % 3)
        provider.steps += [*refusals, updates({"low": number + 2})]
        assert (await chat.say(UNCLEAR)).changes == {"low": number + 2}
    sizes = [len(json.dumps(request["messages"])) for request in provider.requests]
    assert max(sizes[-20:]) < 1.2 * max(sizes[:20])
    assert all("the record" in json.dumps(request["messages"]) for request in provider.requests)


async def test_a_reply_streams_only_where_no_write_stands_behind_it(make_app, provider):
    app = await make_app([Prices], model="openai-chat:stand-in")
    provider.pause, wordy = 0.03, "It is all saved. " * 6
    provider.steps += [
        updates({"low": "many"}, wordy),
        updates({}, "That needs a number, such as five or six or seven."),
    ]
    chat = await app.chat(Prices, **WHO)
    with app._store.bus.listen(chat.id) as listener:
        saying, deltas = asyncio.create_task(chat.say(UNCLEAR)), set()
        while not saying.done():
            await listener.wait(0.01)
            deltas |= {listener.passing["text"]} if listener.passing else set()
    assert deltas
    assert all("That needs a number, such as five or six or seven.".startswith(text) for text in deltas)
    assert "all saved" not in saying.result().text


async def test_stop(make_app, provider):
    app = await make_app([Prices], model="openai-chat:stand-in", model_timeout=60)
    provider.steps.append("hang")
    chat = await app.chat(Prices, **WHO)
    saying = asyncio.create_task(chat.say(UNCLEAR))
    await eventually(lambda: provider.requests)
    async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://test") as http:
        bearer = {"authorization": f"Bearer {app.token(**WHO, end='/prices')}"}
        await http.post(f"/api/default/conversations/{chat.id}/stop", headers=bearer)
    assert "Stopped" in (await saying).text


async def test_a_rejected_write_drops_the_reply_and_the_model_is_told_why(make_app):
    model = Script(updates({"budget": 4000, "digest": "never"}, "Both saved!"), says("The most is 3000."))
    app = await make_app([Alerts], model=model)
    turn = await (await alerts_chat(app, budget=2000)).say(UNCLEAR)
    assert (turn.changes, [r.path for r in turn.rejections]) == ({"digest": "never"}, ["budget"])
    assert "Both saved" not in turn.text
    assert "from 0 to 3000" in model.requests[1].text
    assert (await app.get(Alerts, **WHO)).budget == 2000


async def test_writes_apply_in_gate_order(make_app):
    app = await make_app([Alerts], model=Script(updates({"mobile": "+12125550147", "sms": True})))
    assert (await (await alerts_chat(app)).say(UNCLEAR)).changes == {"sms": True, "mobile": "+12125550147"}


async def test_list_operations(make_app):
    def op(name, value):
        return calls("update_config", writes=[{"path": "topics", "op": name, "value": value}])

    app = await make_app(
        [Alerts], model=Script(op("add", "reviews"), op("remove", ["orders"]), op("clear", None))
    )
    chat = await alerts_chat(app, topics=["orders", "returns"])
    held = [(await chat.say(UNCLEAR)).changes["topics"] for _ in range(3)]
    assert held == [["orders", "returns", "reviews"], ["returns", "reviews"], []]


async def test_a_null_clears_nothing(make_app):
    nulls = calls("update_config", writes=None, reply=None, ask=None)
    app = await make_app([Alerts], model=Script(nulls, updates({"quiet_from": None, "retries": 3})))
    chat = await alerts_chat(app, quiet_from="22:00")
    await chat.say(UNCLEAR)
    turn = await chat.say(UNCLEAR)
    assert turn.changes == {"retries": 3}
    assert (await chat.answer(card_of(turn, "suggestion").id, True)).changes == {"quiet_from": None}


async def test_a_model_that_never_stops_is_capped(make_app):
    model = Script(*[updates({"nope": 1})] * 8)
    turn = await (await (await make_app([Prices], model=model)).chat(Prices, **WHO)).say(UNCLEAR)
    assert (len(model.requests), len(turn.cards)) == (8, 1)


async def test_the_answer_to_a_models_question_goes_back_to_it(make_app):
    model = Script(updates({}, "Do you mean the backup address?"), updates({"backup_email": "b@example.com"}))
    chat = await (await make_app([Alerts], model=model)).chat(Alerts, **WHO)
    await chat.say(UNCLEAR)
    assert (await chat.say("b@example.com")).changes == {"backup_email": "b@example.com"}


async def test_a_write_to_a_field_that_changed_during_the_turn_is_refused(make_app):
    class Slow(Script):
        async def _answer(self, messages, info):
            if not self.requests:
                await app.update(Prices, {"low": 7, "note": "theirs"}, **WHO)
            async for part in super()._answer(messages, info):
                yield part

    app = await make_app([Prices], model=Slow(updates({"low": 9, "high": 50}), says("Someone changed it.")))
    chat = await app.chat(Prices, **WHO)
    await edit(chat, "low", 2)
    assert [(r.path, r.rule) for r in (await chat.say(UNCLEAR)).rejections] == [("low", "conflict")]
    assert await app.get(Prices, **WHO) == Prices(low=7, high=50, note="theirs")


async def test_one_sub_model_used_twice(make_app, provider):
    class Address(BaseModel):
        city: str

    @cq.tool("Ship it.")
    def ship(origin: Address, target: Address) -> None: ...

    @cq.config(tools=["ship"])
    class Route(BaseModel):
        origin: Address
        target: Address

    app = await make_app([Route], [ship], model="openai-chat:stand-in")
    provider.steps.append(updates({"origin": {"city": "A"}, "target.city": "B"}))
    await (await app.chat(Route, **WHO)).say("what was that thing we discussed?")
    assert await app.get(Route, **WHO) == Route(origin={"city": "A"}, target={"city": "B"})
    assert "$ref" not in json.dumps(provider.requests)


async def test_a_big_class_is_shown_as_a_shortlist(make_app):
    def wide(count):
        kinds = [Annotated[int, Field(ge=0, le=99, description="How many are allowed")], Literal["on", "off"]]
        declared = {f"option_number_{n}": (kinds[n % 2] | None, None) for n in range(count - 1)}
        return cq.config(end=f"/w{count}")(create_model("Wide", **declared, parrot_limit=(int, 1)))

    model, classes = Script(says("a"), says("b")), [wide(12), wide(200)]
    app = await make_app(classes, model=model)
    for cls in classes:
        await (await app.chat(cls, **WHO)).say("why is there a limit on parrots?")
    small, big = (request.text for request in model.requests)
    assert "parrot_limit: int" in big
    assert len(big) <= 1.5 * len(small)
