from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field

import confiqure as cq
from tests.server.classes import RENAMES, WHO, LeanContact, version
from tests.support import both_databases, card_of

V1, V2 = version(), version(**RENAMES)
STORED = {
    "name": "Acme",
    "plan": "premium",
    "password": "hunter2-hunter2",
    "contacts": [{"mail": "a@example.com", "role": "support"}, {"mail": "b@example.com"}],
}


async def first_version(deploy):
    app = await deploy(V1)
    await app.update(V1, STORED, **WHO)
    chat = await app.chat(V1, **WHO)
    await chat.answer(card_of(await chat.act("ask", path="terms"), "consent").id, True)
    return app, chat


@both_databases
async def test_values_secrets_and_consents_follow_a_rename_and_its_rollback(deploy):
    await first_version(deploy)
    app = await deploy(V2)
    shop = await app.get(V2, **WHO)
    assert (shop.title, shop.plan, shop.access) == ("Acme", "pro", True)
    assert shop.passphrase.get_secret_value() == "hunter2-hunter2"
    assert [(p.email, p.role) for p in shop.people] == [("a@example.com", "help"), ("b@example.com", "sales")]
    assert len(await app.history(V2, **WHO)) == 2  # reading wrote nothing

    await app.update(V2, {"title": "Acme Two", "passphrase": "second-secret", "people.1.role": "help"}, **WHO)
    shop = await (await deploy(V1)).get(V1, **WHO)
    assert (shop.name, shop.plan, shop.terms) == ("Acme Two", "premium", True)
    assert shop.password.get_secret_value() == "second-secret"
    assert [(c.mail, c.role) for c in shop.contacts] == [(c["mail"], "support") for c in STORED["contacts"]]


async def test_a_rename_is_remembered_after_its_marker_is_gone_and_through_a_second_one(deploy):
    await first_version(deploy)
    await deploy(V2)
    unmarked = version(name=None, title=(str, ...))
    assert (await (await deploy(unmarked)).get(unmarked, **WHO)).title == "Acme"
    again = version(name=None, label=(Annotated[str, cq.Renamed("title")], ...))
    assert (await (await deploy(again)).get(again, **WHO)).label == "Acme"


async def test_an_old_name_can_be_used_again_for_something_else(deploy):
    await first_version(deploy)
    await deploy(V2)
    plan = (Literal["basic", "pro", "premium"], "basic")
    reused = version(**RENAMES | {"title": (str, ...), "name": (str | None, None), "plan": plan})
    shop = await (await deploy(reused)).get(reused, **WHO)
    assert (shop.title, shop.name, shop.plan, shop.access) == ("Acme", None, "pro", True)
    assert shop.passphrase.get_secret_value() == "hunter2-hunter2"


async def test_two_members_become_one_and_a_rollback_tells_them_apart_again(deploy):
    old = version(tags=(list[Literal["a", "b", "c"]], []))
    await (await deploy(old)).update(old, {"name": "Acme", "tags": ["a", "b", "c"]}, **WHO)
    merged = version(tags=(Annotated[list[Literal["a", "c"]], cq.Renamed(members={"a": "b"})], []))
    assert (await (await deploy(merged)).get(merged, **WHO)).tags == ["a", "c"]
    assert (await (await deploy(old)).get(old, **WHO)).tags == ["a", "b", "c"]


async def test_open_cards_and_undo_follow_a_rename(deploy):
    app = await deploy(V1)
    await app.update(V1, {"name": "Acme"}, **WHO)
    chat = await app.chat(V1, **WHO)
    await chat.act("edit", path="plan", value="premium")
    cards = {path: (await chat.act("ask", path=path)).cards[-1] for path in ("terms", "password", "name")}

    app = await deploy(V2)
    chat = await app.chat(V2, id=chat.id, **WHO)
    assert (await chat.answer(cards["terms"].id, True)).changes == {"access": True}
    assert "cannot be undone" in (await chat.act("undo")).text
    assert (await chat.act("undo")).changes == {"plan": "basic"}
    await chat.answer(cards["password"].id, "hunter2-hunter2")
    assert (await chat.answer(cards["name"].id, "Bolt")).changes == {"title": "Bolt"}
    assert (await app.get(V2, **WHO)).passphrase.get_secret_value() == "hunter2-hunter2"


async def test_a_pending_change_follows_a_rename(deploy):
    def needing_a_seat(plan, tiers, *marks):
        seats = Annotated[int | None, cq.Gate(f"{plan} == '{tiers[1]}'", required=True)]
        field = Annotated[Literal[tiers], Field(), *marks]
        return version(**{"plan": None, plan: (field, "basic"), "seats": (seats, None)})

    old = needing_a_seat("plan", ("basic", "premium"))
    new = needing_a_seat("tier", ("basic", "pro"), cq.Renamed("plan", members={"pro": "premium"}))
    app = await deploy(old)
    await app.update(old, {"name": "Acme", "plan": "basic"}, **WHO)
    chat = await app.chat(old, **WHO)
    turn = await chat.act("edit", path="plan", value="premium")
    assert turn.pending == {"plan": "premium"}

    chat = await (await deploy(new)).chat(new, id=chat.id, **WHO)
    assert (await chat.answer(turn.cards[-1].id, 5)).changes == {"tier": "pro", "seats": 5}


class Card(BaseModel):
    kind: Annotated[Literal["card"], cq.Renamed("type")]


class Cash(BaseModel):
    kind: Literal["cash"]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"title": Annotated[str, cq.Renamed("name")]}, "still in use"),
        ({"title": Annotated[str, cq.Renamed("a.b")]}, "same section"),
        ({"a": Annotated[str, cq.Renamed("x")], "b": Annotated[str, cq.Renamed("x")]}, "so does another"),
        (
            {"plan": Annotated[Literal["a"], cq.Renamed(members={"old": "a"})]},
            "not one of the field's members",
        ),
        ({"contacts": list[Annotated[LeanContact, cq.Renamed("x")]]}, "Put it on the field"),
        ({"pay": Annotated[Card | Cash, Field(discriminator="kind")]}, "whole union"),
    ],
)
def test_a_rename_that_cannot_be_followed_is_refused(fields, message, confiqure_database):
    with pytest.raises(cq.DefinitionError, match=message):
        cq.App([version(**{name: (kind, ...) for name, kind in fields.items()})], database=confiqure_database)
