"""Indirect ways to a guarded value: tidying, drafts, factories, pending changes and slow policies."""

import uuid
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field

import confiqure as cq
from confiqure.testing import updates
from tests.guarantees.helpers import (
    ACME,
    FOR_MODEL,
    chat_on,
    decide,
    logged_in_chat,
    rules_of,
    supplier_chat,
)
from tests.guarantees.shop import Contract, Legal, Profile, Supplier
from tests.support import card_of


def plan_with(section):
    @cq.config(end="/plan")
    class Plan(BaseModel):
        plan: Literal["basic", "pro"] = "basic"
        memo: str = ""
        extras: Annotated[section | None, cq.SectionGate("plan == 'pro'")] = None

    return Plan


class Seat(BaseModel):
    holder: str


class Extras(BaseModel):
    quantity: int
    seats: list[Seat] = []


async def test_closing_a_gate_on_a_half_made_change_keeps_what_was_saved(make_app):
    Plan = plan_with(Extras)
    app = await make_app(configs=[Plan])
    await app.update(Plan, {"plan": "pro", "extras.quantity": 7}, **ACME)
    chat = await app.chat(Plan, **ACME)
    assert (await chat.act("ask", path="extras.seats")).cards[0].path == "extras.seats.0.holder"
    await chat.act("edit", path="plan", value="basic")
    assert await app.get(Plan, **ACME) == Plan(extras=Extras(quantity=7))


async def test_a_section_that_needs_repair_behind_a_closed_gate_keeps_its_values(make_app):
    class Wider(Extras):
        depot: str

    Old, New = plan_with(Extras), plan_with(Wider)
    await (await make_app(configs=[Old])).update(Old, {"extras.quantity": 7}, **ACME)
    app = await make_app(configs=[New])
    await app.chat(New, **ACME)
    with pytest.raises(cq.NeedsRepair) as raised:
        await app.get(New, **ACME)
    assert raised.value.values["extras"] == {"quantity": 7}


async def test_a_hosts_half_section_behind_a_closed_gate_is_refused_not_dropped(app):
    _, key = await supplier_chat(app)
    with pytest.raises(cq.Rejected, match=r"restock\.quantity"):
        await app.update(Supplier, {"restock.note": "weekly"}, key=key, **ACME)


async def test_declining_a_branch_does_not_erase_what_the_host_put_in_it(make_app):
    class Capped(Extras):
        cap: Annotated[int, cq.SystemOnly()] = 1000

    Plan = plan_with(Capped)
    app = await make_app(configs=[Plan])
    await app.update(Plan, {"plan": "pro", "extras.cap": 5}, **ACME)
    chat = await app.chat(Plan, **ACME)
    for path, value in [("plan", "basic"), ("plan", "pro"), ("extras.quantity", 1)]:
        await chat.act("edit", path=path, value=value)
    assert (await app.get(Plan, **ACME)).extras.cap == 5


@pytest.mark.parametrize("config", [Profile, Contract])
async def test_starting_over_does_not_drop_a_draft_that_the_host_began(app, config):
    draft = await app.update(config, {"tier": "trial"}, **ACME)
    chat = await app.chat(config, **ACME)
    await chat.act("open_record", key=draft.key)
    assert (await chat.act("discard", value=True)).rejections
    await chat.act("edit", path="name", value="Ann")
    assert (await app.get(config, key=draft.key, **ACME)).tier == "trial"


async def test_starting_over_drops_the_users_own_draft(app):
    chat = await app.chat(Profile, **ACME)
    await chat.act("edit", path="memo", value="first try")
    await chat.act("discard", value=True)
    await chat.act("edit", path="name", value="Ann")
    assert (await app.get(Profile, **ACME)).memo == ""


async def test_a_default_factory_cannot_give_consent(make_app):
    @cq.config
    class Account(BaseModel):
        name: str
        legal: Legal = Field(default_factory=lambda: Legal(counsel=uuid.uuid4().hex, newsletter=True))

    app = await make_app(configs=[Account])
    with pytest.raises(cq.Rejected, match="Only a click"):
        await app.update(Account, {"name": "Ann"}, **ACME)


async def overtake(app, chat, key):
    """Leave the chat with a pending change to a field that someone else has since written."""
    assert (await chat.act("edit", path="low", value=500)).pending
    await app.update(Supplier, {"low": 1}, key=key, **ACME)


async def test_an_acceptance_is_in_the_trail_though_a_pending_change_was_overtaken(app):
    chat, key = await supplier_chat(app)
    card = card_of(await chat.act("ask", path="terms"), "consent")
    await overtake(app, chat, key)
    assert rules_of(await chat.answer(card.id, True)) == ["conflict"]
    assert (await app.get(Supplier, key=key, **ACME)).terms is True
    assert [row["decision"] for row in await app.consents()] == ["accepted"]


async def test_a_tools_result_is_kept_though_a_pending_change_was_overtaken(app, shop):
    chat, key = await supplier_chat(app)
    await chat.act("run_tool", name="connect")
    await overtake(app, chat, key)
    shop.callbacks[0][1].reply({"seller": "Bolt Ltd", "access_token": "tok-12345"})
    await chat.wait(10)
    assert (await app.get(Supplier, key=key, **ACME)).link.seller == "Bolt Ltd"


async def test_a_gate_that_closes_while_the_policy_decides_stops_the_tool(make_app, shop):
    async def slow_policy(request):
        await decide(other, False)
        return "allow"

    app = await make_app(**shop.options() | {"on_permission": slow_policy})
    chat, key = await logged_in_chat(app)
    other = await chat_on(app, key, user="bob")
    assert (await chat.act("run_tool", name="rate_site")).rejections
    assert shop.runs == []


async def test_a_browser_tool_is_bound_by_a_gate_on_update_config(make_app):
    @cq.tool("Pick a colour", server_side=False, writes="colour", skip_permission=True)
    def pick() -> str: ...

    @cq.config(tools=["pick"])
    @cq.tool_gate("update_config", requires="!frozen")
    class Theme(BaseModel):
        colour: str = "red"
        frozen: Annotated[bool, cq.SystemOnly()] = False

    app = await make_app(configs=[Theme], tools=[pick])
    await app.update(Theme, {"frozen": True}, **ACME)
    chat = await app.chat(Theme, **ACME)
    await chat.answer(card_of(await chat.act("run_tool", name="pick"), "browser_tool").id, "blue")
    assert (await app.get(Theme, **ACME)).colour == "red"


async def test_undo_takes_back_a_gate_together_with_what_it_let_in(model_app, model):
    chat, key = await supplier_chat(model_app)
    model.then(updates({"restock.quantity": 5, "plan": "pro"}))
    await chat.say(FOR_MODEL)
    assert not (await chat.act("undo")).rejections
    assert await model_app.get(Supplier, key=key, **ACME) == Supplier(name="Bolt")


async def test_the_trail_of_user_zero_is_not_everyones(app):
    chat, _ = await supplier_chat(app)
    await decide(chat, True)
    assert await app.consents(user=0) == []
