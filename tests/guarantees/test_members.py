"""Scope, roles, undo, history, and two members at one record."""

import asyncio

import pytest

import confiqure as cq
from confiqure.testing import Script, calls, says, updates
from tests.guarantees.helpers import ACME, FOR_MODEL, OWNER, chat_on, decide, rules_of, supplier_chat
from tests.guarantees.shop import Contract, Profile, Supplier
from tests.support import both_databases, card_of


async def test_a_limited_chat_neither_reads_nor_writes_another_endpoint(model_app, model):
    contract = await model_app.update(Contract, {"name": "Lease of the moon"}, **ACME)
    chat, _ = await supplier_chat(model_app)
    attempts = calls("open_endpoint", end="/contracts") + calls("open_record", key=contract.key)
    model.then(attempts + calls("find_records", query="lease"), updates({"memo": "here"}))
    turn = await chat.say(FOR_MODEL)
    assert "open_endpoint" not in model.requests[0].tools
    assert "moon" not in model.requests[1].text + turn.text
    for action in ("open_endpoint", "open_record", "undo"):
        with pytest.raises(cq.NotFound):
            await chat.act(action, end="/contracts", key=contract.key, revision=1)
    assert await model_app.get(Contract, key=contract.key, **ACME) == contract.value


@both_databases
async def test_an_unlimited_chat_takes_on_each_endpoints_owner_and_tools(app):
    chat = await app.chat(Profile, **OWNER)
    await chat.act("edit", path="name", value="Ann")
    with pytest.raises(cq.NotFound):
        await chat.act("run_tool", name="ping")
    await chat.say("now my suppliers")
    await chat.act("edit", path="name", value="Bolt")
    await chat.act("edit", path="plan", value="pro")
    card_of(await chat.act("run_tool", name="ping"), "permission")
    assert await app.get(Profile, user="bob", org="acme") is None
    assert [record.value.name for record in await app.list(Supplier, user="bob", org="acme")] == ["Bolt"]
    assert (await app.get(Profile, **ACME)).plan == "basic"


async def test_an_unlimited_chat_brings_no_rights_with_it(app):
    _, key = await supplier_chat(app)
    chat = await app.chat(Profile, **ACME)
    await chat.act("open_endpoint", end="/suppliers")
    await chat.act("open_record", key=key)
    assert rules_of(await chat.act("edit", path="memo", value="mine now")) == ["role"]


async def test_without_the_role_a_member_can_look_and_do_nothing_else(model_app, model, shop):
    owner, key = await supplier_chat(model_app, {"memo": "ships on Fridays"})
    await owner.act("edit", path="low", value=5)
    viewer = await chat_on(model_app, key, user="vic", roles=["Owner", "own"])
    model.then(updates({"memo": "changed"}), says("It ships on Fridays."))
    assert rules_of(await viewer.say(FOR_MODEL)) == ["role"]
    assert "ships on Fridays" in model.requests[0].text and "update_config" not in model.requests[0].tools
    for action, given in [
        ("edit", {"path": "memo", "value": "x"}), ("undo", {"revision": 2}), ("ask", {"path": "terms"}),
        ("new_record", {}), ("delete_records", {"keys": [key]}), ("run_tool", {"name": "connect"}),
    ]:  # fmt: skip
        assert "role" in (await viewer.act(action, **given)).rejections[0].reason, action
    assert len(await model_app.history(Supplier, key=key, **ACME)) == 2 and shop.runs == []


async def test_a_role_that_is_taken_away_takes_the_open_cards_with_it(app, shop):
    chat, key = await supplier_chat(app, {"password": "host's own"})
    await decide(chat, True)
    asked = [("ask", "legal.newsletter"), ("ask", "password"), ("run_tool", ""), ("delete_records", "")]
    cards = [(await chat.act(a, path=path, name="rate_site", keys=[key])).cards[-1] for a, path in asked]
    demoted = await app.chat(Supplier, id=chat.id, **ACME)
    for card in cards:
        assert "role" in (await demoted.answer(card.id, "new" if card.kind == "secret" else True)).text, (
            card.kind
        )
    assert len(await app.history(Supplier, key=key, **ACME)) == 2 and shop.runs == []


@both_databases
async def test_undo_steps_back_and_history_says_who_did_what(app):
    ann, key = await supplier_chat(app)
    bob = await chat_on(app, key, user="bob")
    await ann.act("edit", path="memo", value="one")
    await ann.act("edit", path="memo", value="two")
    await bob.act("edit", path="low", value=5)
    assert [(await ann.say("undo")).changes for _ in range(3)] == [{"memo": "one"}, {"memo": ""}, {}]
    assert await app.get(Supplier, key=key, **ACME) == Supplier(name="Bolt", low=5)
    history = await app.history(Supplier, key=key, **ACME)
    assert [(r["number"], r["user"], r["route"]) for r in history] == [
        (1, "ann", "host"), (2, "ann", "tap"), (3, "ann", "tap"), (4, "bob", "tap"), (5, "ann", "undo"),
        (6, "ann", "undo"),
    ]  # fmt: skip
    assert history[2]["changes"] == [{"path": "memo", "old": "one", "new": "two"}]


async def test_undo_is_bound_by_the_rules(app):
    chat, key = await supplier_chat(app, {"plan": "pro", "restock.quantity": 1})
    await chat.act("edit", path="restock.quantity", value=2)
    await app.update(Supplier, {"plan": "basic"}, key=key, **ACME)
    await app.update(Supplier, {"tier": "trial"}, key=key, **ACME)
    assert rules_of(await chat.act("undo")) == ["gate"]
    assert not (await chat.act("undo", revision=4)).changes
    now = await app.get(Supplier, key=key, **ACME)
    assert (now.restock.quantity, now.tier) == (2, "trial")


async def test_undo_leaves_a_field_that_someone_has_changed_since(app):
    ann, key = await supplier_chat(app)
    await ann.act("edit", path="memo", value="Ann's")
    await (await chat_on(app, key, user="bob")).act("edit", path="memo", value="Bob's")
    assert "changed again" in (await ann.act("undo")).text
    assert (await app.get(Supplier, key=key, **ACME)).memo == "Bob's"


@both_databases
async def test_members_who_edit_at_once_all_keep_their_changes(app):
    _, key = await supplier_chat(app)
    edits = {
        "memo": "hello",
        "low": 3,
        "high": 30,
        "plan": "pro",
        "legal.counsel": "Kim",
        "regions.eu.label": "EU",
    }
    chats = [await chat_on(app, key, user=f"member {n}") for n in range(len(edits))]
    turns = await asyncio.gather(
        *(c.act("edit", path=p, value=v) for c, (p, v) in zip(chats, edits.items(), strict=True))
    )
    assert not any(turn.rejections for turn in turns)
    expected = {"legal": {"counsel": "Kim"}, "regions": {"eu": {"label": "EU"}}}
    assert await app.get(Supplier, key=key, **ACME) == Supplier(name="Bolt", **edits, **expected)


@both_databases
async def test_two_valid_edits_at_once_cannot_add_up_to_an_invalid_record(app):
    ann, key = await supplier_chat(app)
    bob = await chat_on(app, key, user="bob")
    turns = await asyncio.gather(
        ann.act("edit", path="low", value=60), bob.act("edit", path="high", value=40)
    )
    assert sorted((len(turn.changes), len(turn.pending)) for turn in turns) == [(0, 1), (1, 0)]
    now = await app.get(Supplier, key=key, **ACME)
    assert now.low <= now.high


@both_databases
async def test_a_field_that_changed_while_the_model_thought_is_left_and_explained(make_app, shop):
    class Slow(Script):
        async def _answer(self, messages, info):
            await bob.act("edit", path="memo", value="Bob's")
            async for part in super()._answer(messages, info):
                yield part

    app = await make_app(
        **shop.options(), model=Slow(updates({"memo": "Ann's", "low": 5}), says("Bob was first."))
    )
    ann, key = await supplier_chat(app)
    bob = await chat_on(app, key, user="bob")
    turn = await ann.say(FOR_MODEL)
    assert "Someone else has just changed this to Bob's" in turn.text
    assert await app.get(Supplier, key=key, **ACME) == Supplier(name="Bolt", memo="Bob's", low=5)
