"""The conversation with no LLM."""

from datetime import date, time
from decimal import Decimal
from typing import Annotated, Literal

import pytest
from pydantic import AwareDatetime, BaseModel, EmailStr, NaiveDatetime

import confiqure as cq
from confiqure.reader.reading import Reading
from tests.engine.shop import ALERTS, WHO, Alerts, Prices, alerts_chat, edit
from tests.support import both_databases, card_of, press

pytestmark = both_databases


async def test_a_whole_setup_by_typing(make_app):
    app = await make_app([Alerts])
    chat = await app.chat(Alerts, **WHO, locale="en-US")
    # One value for two empty fields of its type fills only the one that was asked for.
    assert (await chat.say("  a@example.com ")).changes == {"email": "a@example.com"}
    asked = [(await chat.say(text)).cards[0].path for text in ("b@example.com", "the second one", "nah", "0")]
    assert asked == ["digest", "sms", "retries", None]  # False and 0 are answers
    assert (await chat.say("that's all")).completed
    assert await app.get(Alerts, **WHO) == Alerts(**ALERTS | {"digest": "weekly", "retries": 0})


@pytest.mark.parametrize(
    ("path", "typed", "value"),
    [
        ("budget", "1,200.50", Decimal("1200.50")),
        ("quiet_from", "10pm", time(22)),
        ("renews_on", "3 April 2031", date(2031, 4, 3)),
        ("topics", "orders and reviews", ["orders", "reviews"]),
        ("retries", "Five", 5),
    ],
)
async def test_answers_as_people_type_them(make_app, path, typed, value):
    app = await make_app([Alerts])
    chat = await alerts_chat(app)
    await chat.act("ask", path=path)
    await chat.say(typed)
    assert getattr(await app.get(Alerts, **WHO), path) == value


async def test_a_typed_time_gets_the_users_zone_only_where_the_field_takes_one(make_app):
    @cq.config
    class Launch(BaseModel):
        local: NaiveDatetime
        exact: AwareDatetime

    chat = await (await make_app([Launch])).chat(Launch, **WHO, timezone="Europe/Paris")
    assert (await chat.say("2031-01-05 10:00")).changes == {"local": "2031-01-05T10:00:00"}
    assert (await chat.say("2031-01-05 10:00")).changes == {"exact": "2031-01-05T10:00:00+01:00"}


async def test_an_ambiguous_date_is_asked_about(make_app):
    app = await make_app([Alerts])
    await app.update(Alerts, ALERTS, **WHO)
    chat = await app.chat(Alerts, **WHO)
    await chat.act("ask", path="renews_on")
    turn = await chat.say("03/04/2031")
    assert (turn.changes, {o["value"] for o in turn.cards[0].options}) == ({}, {"2031-03-04", "2031-04-03"})


async def test_a_malformed_answer_overwrites_nothing_and_is_called_invalid(make_app):
    app = await make_app([Alerts])
    chat = await alerts_chat(app, budget=2000)
    for path, typed, told in [
        ("backup_email", "not-an-address", "email address"),
        ("digest", "hourly", "Daily, Weekly, Never"),
        ("budget", "4000", "from 0 to 3000"),
    ]:
        await chat.act("ask", path=path)
        turn = await chat.say(typed)
        assert (turn.changes, told in turn.text) == ({}, True), turn.text
    assert await app.get(Alerts, **WHO) == Alerts(**ALERTS, budget=2000)


async def test_commands_from_the_summary_keep_the_rest(make_app):
    app = await make_app([Alerts])
    chat = await alerts_chat(app, sms=True, mobile="+12125550147", topics=["orders", "returns"])
    assert (await chat.say("turn sms off")).changes == {"sms": False}
    assert (await chat.say("add reviews to topics")).changes == {"topics": ["orders", "returns", "reviews"]}
    assert "Backup email: b@example.com" in (await chat.say("Show my settings.")).text
    assert (await chat.say("undo")).changes == {"topics": ["orders", "returns"]}
    assert await app.get(Alerts, **WHO) == Alerts(
        **ALERTS, mobile="+12125550147", topics=["orders", "returns"]
    )


class Restock(BaseModel):
    below: int
    quantity: int


@cq.config
class Plan(BaseModel):
    tier: Literal["basic", "pro"]
    coupon: Annotated[str | None, cq.Gate("tier == 'pro'")]
    restock: Annotated[Restock | None, cq.SectionGate("tier == 'pro'")] = None


async def test_declining_a_branch_never_blocks_finishing(make_app):
    app = await make_app([Plan])
    chat = await app.chat(Plan, **WHO)
    await edit(chat, "tier", "pro")
    await edit(chat, "restock.below", 3)
    await edit(chat, "tier", "basic")
    assert (await chat.act("finish")).completed
    assert await app.get(Plan, **WHO) == Plan(tier="basic", coupon=None)


async def test_a_blocked_write_leads_to_its_prerequisite_and_is_offered_again(make_app):
    app = await make_app([Plan])
    await app.update(Plan, {"tier": "basic"}, **WHO)
    chat = await app.chat(Plan, **WHO)
    turn = await edit(chat, "coupon", "SPRING")
    assert turn.rejections == [cq.Rejection("coupon", "This is available only when tier is pro.", "gate")]
    turn = await press(chat, turn, "Pro")
    turn = await chat.answer(card_of(turn, "suggestion").id, True)
    assert (turn.changes, turn.cards[0].path) == ({"coupon": "SPRING"}, "restock.below")
    assert (await chat.say("skip")).cards[0].path is None  # the whole section is skipped


async def test_a_class_of_defaults_is_saved_by_finishing(make_app):
    app = await make_app([Prices])
    chat = await app.chat(Prices, **WHO)
    turn = await press(chat, chat.opening, "Guide me through it")
    asked = []
    while path := turn.cards[0].path:
        asked.append(path)
        turn = await press(chat, turn, "Keep it")
    assert (asked, await app.get(Prices, **WHO)) == (["low", "high", "note", "code"], None)
    await press(chat, turn, "Finish")
    assert await app.get(Prices, **WHO) == Prices()


async def test_a_card_outlives_a_question_and_a_restart_and_is_answered_once(make_app):
    chat = await (await make_app([Alerts])).chat(Alerts, **WHO)
    card = chat.opening.cards[0]
    turn = await chat.say("what is the digest?")
    assert ("Daily, Weekly, Never" in turn.text, turn.cards[0].id) == (True, card.id)
    chat = await (await make_app([Alerts])).chat(Alerts, **WHO, id=chat.id)
    assert (await chat.answer(card.id, "a@example.com")).changes == {"email": "a@example.com"}
    with pytest.raises(cq.Conflict):
        await chat.answer(card.id, "z@example.com")


@cq.config(end="/suppliers", type="multi")
class Supplier(BaseModel):
    name: Annotated[str, cq.Identity()]
    orders_email: EmailStr
    """Where purchase orders go."""


async def test_many_records_by_plain_commands(make_app):
    app = await make_app([Supplier])
    chat = await app.chat(Supplier, **WHO)
    turn = await chat.say("it's Acme Tools, orders go to po@example.com")
    assert turn.changes == {"name": "Acme Tools", "orders_email": "po@example.com"}
    await chat.say("Add another supplier")
    assert "already exists" in (await chat.say("ACME  tools")).text
    await chat.say("Bolt")
    await chat.say("bolt@example.com")
    assert (await chat.say("add Cog Works")).changes == {"name": "Cog Works"}  # a draft, and no renaming
    await chat.say("edit acme")
    await chat.say("set orders email to new@example.com")
    card = card_of(await chat.say("delete Bolt"), "delete")
    await chat.say("yes")  # typing is no click
    assert len(await app.list(Supplier, **WHO)) == 2
    await chat.answer(card.id, True)
    assert [r.value for r in await app.list(Supplier, **WHO)] == [
        Supplier(name="Acme Tools", orders_email="new@example.com")
    ]


async def test_phrases_are_translated(make_app):
    german = {"What is the {title}?": "Wie lautet die {title}?", "Email": "E-Mail"}
    app = await make_app([Alerts], translations={"de": german})
    assert (await app.chat(Alerts, **WHO, locale="de-AT")).opening.cards[0].text == "Wie lautet die E-Mail?"
    assert (await app.chat(Alerts, **WHO)).opening.cards[0].text == "What is the email?"


async def test_a_sure_write_waits_in_the_suggestion_that_opens_its_gate(make_app, monkeypatch):
    @cq.config
    class Quiet(BaseModel):
        enabled: bool = False
        hours: Annotated[int, cq.Gate("enabled")] = 1

    monkeypatch.setattr("confiqure.chat.typed.read", lambda *_: Reading({"hours": 7}, {"enabled": True}))
    chat = await (await make_app([Quiet])).chat(Quiet, **WHO)
    turn = await chat.say("hush for 7 hours")
    assert turn.rejections == []
    assert (await chat.answer(turn.cards[0].id, True)).changes == {"enabled": True, "hours": 7}
