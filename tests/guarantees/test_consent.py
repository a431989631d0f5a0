"""Only a click gives consent, and each decision leaves evidence."""

import csv
import hashlib
import io
import json
from typing import Annotated

import pytest
from pydantic import BaseModel, model_validator

import confiqure as cq
from confiqure.testing import says, updates
from tests.guarantees.helpers import (
    ACME,
    FOR_MODEL,
    chat_on,
    decide,
    logged_in_chat,
    rules_of,
    supplier_chat,
)
from tests.guarantees.shop import TERMS, Supplier
from tests.support import both_databases, card_of, eventually


def access_worded(text):
    @cq.config(end="/access")
    class Access(BaseModel):
        name: str = ""
        terms: Annotated[bool | None, cq.Consent(id="site-access", text=text)] = None
        site: Annotated[str | None, cq.Gate("terms")] = None

    return Access


async def trail(app):
    return [row["decision"] for row in await app.consents()]


@both_databases
async def test_a_click_on_the_exact_wording_is_recorded_and_announced(app, shop):
    chat, key = await supplier_chat(app)
    card = card_of(await chat.act("ask", path="terms"), "consent")
    assert card.text == TERMS
    assert (await chat.answer(card.id, True)).changes == {"terms": True}
    (row,) = await app.consents(**ACME)
    assert row == {
        **ACME, "at": row["at"], "consent": "site-access", "decision": "accepted", "text": TERMS,
        "end": "/suppliers", "hash": hashlib.sha256(TERMS.encode()).hexdigest(), "record": key,
        "path": "terms", "conversation": chat.id,
    }  # fmt: skip
    decided = await eventually(lambda: [event for event in shop.events if event.type == "consent.decided"])
    assert decided[0].keys == [key]


async def test_nothing_but_the_click_gives_it(model_app, model):
    chat, key = await supplier_chat(model_app)
    model.then(updates({"terms": True}), says("Please use the card."))
    turn = await chat.say(FOR_MODEL)
    assert rules_of(turn) == ["consent"]
    card = card_of(turn, "consent")
    assert "buttons" in (await chat.say("yes")).text
    assert rules_of(await chat.act("edit", path="terms", value=True)) == ["consent"]
    for value in ("true", 1, {"terms": True}):
        with pytest.raises(cq.BadInput):
            await chat.answer(card.id, value)
    with pytest.raises(cq.Rejected):
        await model_app.update(Supplier, {"terms": True}, key=key, **ACME)
    assert (await model_app.get(Supplier, key=key, **ACME)).terms is None
    assert await trail(model_app) == []


async def test_a_blocked_write_leads_to_the_card_and_is_offered_again(app):
    chat, _ = await supplier_chat(app)
    turn = await chat.act("edit", path="site_url", value="bolt.test")
    assert rules_of(turn) == ["gate"]
    turn = await chat.answer(card_of(turn, "consent").id, True)
    assert (await chat.answer(card_of(turn, "suggestion").id, True)).changes == {"site_url": "bolt.test"}


async def test_declining_keeps_the_gate_shut_and_lets_the_user_finish(app):
    chat, key = await supplier_chat(app)
    turn = await chat.act("edit", path="site_url", value="bolt.test")
    turn = await chat.answer(card_of(turn, "consent").id, False)
    assert [card.kind for card in turn.cards] == ["question"]
    assert (await chat.act("finish")).completed
    assert await app.get(Supplier, key=key, **ACME) == Supplier(name="Bolt", terms=False)
    assert await trail(app) == ["declined"]


async def test_a_consent_belongs_to_the_record_whose_card_it_was(app):
    chat, _ = await supplier_chat(app)
    card = card_of(await chat.act("ask", path="terms"), "consent")
    await chat.act("open_record", key=(await app.update(Supplier, {"name": "Nut"}, **ACME)).key)
    await chat.answer(card.id, True)
    assert [(r.value.name, r.value.terms) for r in await app.list(Supplier, **ACME)] == [
        ("Bolt", True),
        ("Nut", None),
    ]


@pytest.mark.parametrize("clears", [True, False])
@both_databases
async def test_withdrawing_erases_nothing_but_offers_to(app, clears):
    chat, key = await logged_in_chat(app, {"site_url": "bolt.test", "memo": "kept"})
    offer = card_of(await decide(chat, False), "suggestion")
    assert [change["path"] for change in offer.details["changes"]] == ["site_url", "password"]
    assert (await app.get(Supplier, key=key, **ACME)).site_url == "bolt.test"
    await chat.answer(offer.id, clears)
    now = await app.get(Supplier, key=key, **ACME)
    assert (now.terms, now.memo, now.site_url is None, now.password is None) == (
        False,
        "kept",
        clears,
        clears,
    )
    assert (await chat.act("run_tool", name="rate_site")).rejections
    assert await trail(app) == ["accepted", "withdrawn"]


async def test_undo_neither_gives_nor_takes_back_a_consent(app):
    chat, key = await supplier_chat(app)
    await decide(chat, True)
    await decide(chat, False)
    for revision in (None, 2, 3):
        assert not (await chat.act("undo", revision=revision)).changes
    assert (await app.get(Supplier, key=key, **ACME)).terms is False


async def test_withdrawing_commits_though_the_class_and_the_check_object(make_app):
    def veto(new, old, context):
        if not new.terms:
            raise cq.Rejected("You cannot leave.")

    @cq.config(check=veto)
    class Strict(access_worded(TERMS)):
        @model_validator(mode="after")
        def _needs_terms(self):
            assert self.terms, "The terms are needed."
            return self

    app = await make_app(configs=[Strict])
    chat = await app.chat(Strict, **ACME)
    await decide(chat, True)
    await decide(chat, False)
    with pytest.raises(cq.NeedsRepair) as raised:
        await app.get(Strict, **ACME)
    assert raised.value.values["terms"] is False
    assert await trail(app) == ["accepted", "withdrawn"]


@both_databases
async def test_new_wording_shuts_the_gate_and_is_asked_again(make_app):
    Old, New = access_worded("Old words."), access_worded("New words.")
    chat = await (await make_app(configs=[Old])).chat(Old, **ACME)
    await decide(chat, True)
    await chat.act("edit", path="site", value="kept.test")
    app = await make_app(configs=[New])
    assert await app.get(New, **ACME) == New(site="kept.test")
    chat = await app.chat(New, **ACME)
    assert card_of(chat.opening, "consent").text == "New words."
    assert rules_of(await chat.act("edit", path="site", value="other.test")) == ["gate"]
    await chat.act("edit", path="name", value="A later revision does not revive it")
    assert not (await app.get(New, **ACME)).terms
    await decide(chat, True)
    assert (await app.get(New, **ACME)).terms is True
    assert [row["text"] for row in await app.consents()] == ["Old words.", "New words."]


async def test_a_card_with_the_old_wording_accepts_nothing(make_app):
    Old, New = access_worded("Old words."), access_worded("New words.")
    chat = await (await make_app(configs=[Old])).chat(Old, **ACME)
    card = card_of(await chat.act("ask", path="terms"), "consent")
    app = await make_app(configs=[New])
    turn = await (await app.chat(New, id=chat.id, **ACME)).answer(card.id, True)
    assert card_of(turn, "consent").text == "New words."
    assert await trail(app) == []


@both_databases
async def test_the_export_is_inert_as_csv_and_exact_as_json(app):
    users = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", 'Zoë, "Z"']
    _, key = await supplier_chat(app)
    for user in users:
        await decide(await chat_on(app, key, user=user), True)
    sheet = list(csv.DictReader(io.StringIO(await app.export_consents("csv"))))
    assert [row["user"] for row in sheet] == [f"'{user}" for user in users[:5]] + users[5:]
    assert {row["text"] for row in sheet} == {TERMS}
    assert [row["user"] for row in json.loads(await app.export_consents("json"))] == users
    assert json.loads(await app.export_consents("json", org="zenith")) == []
    with pytest.raises(cq.BadInput, match="'csv' or 'json'"):
        await app.export_consents("xlsx")


@both_databases
async def test_with_a_card_open_a_question_is_answered_and_the_card_still_works_once(model_app, model):
    chat, _ = await supplier_chat(model_app)
    card = card_of(await chat.act("ask", path="terms"), "consent")
    model.then(says("It lets the shop log in for you."))
    assert (
        "log in for you"
        in (await chat.say("before I click, how do other shops tend to feel about all this?")).text
    )
    assert (await chat.answer(card.id, True)).changes == {"terms": True}
    with pytest.raises(cq.Conflict):
        await chat.answer(card.id, False)
    assert await trail(model_app) == ["accepted"]


async def test_the_same_with_no_model(app):
    chat, _ = await supplier_chat(app)
    card = card_of(await chat.act("ask", path="terms"), "consent")
    turn = await chat.say("what is the plan?")
    assert "Plan: Basic" in turn.text and card_of(turn, "consent").id == card.id
    assert (await chat.answer(card.id, True)).changes == {"terms": True}
