"""Multi classes in chat: adding, finding, editing and deleting."""

import json

import pytest

import confiqure as cq
from confiqure.store import tables
from confiqure.testing import calls, says, updates
from tests.guarantees.helpers import ACME, FOR_MODEL, OWNER, logged_in_chat, rules_of, sql, supplier_chat
from tests.guarantees.shop import PASSWORD, Contract, Profile, Supplier
from tests.support import both_databases, card_of, eventually, press


async def add(app, *names, config=Supplier):
    return [(await app.update(config, {"name": name}, **ACME)).key for name in names]


async def names(app, config=Supplier, **options):
    return [record.value.name for record in await app.list(config, **ACME, **options)]


@both_databases
async def test_add_find_pick_and_edit_with_no_model(app):
    await add(app, "Bolt Works", "Bolt Depot", "Nut House")
    chat = await app.chat(Supplier, **OWNER)
    await chat.say("add a supplier")
    assert rules_of(await chat.act("edit", path="name", value=" nut  HOUSE")) == ["identity"]
    await chat.act("edit", path="name", value="Washer World")
    found = await chat.say("find bolt")
    assert [option["label"] for option in found.cards[-1].options][:3] == [
        "Bolt Works",
        "Bolt Depot",
        "Add one",
    ]
    await press(chat, found, "Bolt Depot")
    await chat.act("edit", path="memo", value="cheap")
    assert [(r.value.name, r.value.memo) for r in await app.list(Supplier, **ACME)] == [
        ("Bolt Works", ""), ("Bolt Depot", "cheap"), ("Nut House", ""), ("Washer World", ""),
    ]  # fmt: skip


@both_databases
async def test_deleting_takes_a_click_on_a_card_that_names_the_records(model_app, model, shop):
    keys = await add(model_app, "Bolt", "Nut", "Washer")
    chat = await model_app.chat(Supplier, **OWNER)
    model.then(calls("delete_records", keys=keys[:2]) + says("They are deleted."))
    turn = await chat.say(FOR_MODEL)
    card = card_of(turn, "delete")
    assert card.text == "Delete Bolt, Nut?" and "They are deleted" not in turn.text
    await chat.say("yes")
    assert await names(model_app) == ["Bolt", "Nut", "Washer"]
    await chat.answer(card.id, True)
    assert (await names(model_app), await names(model_app, deleted=True)) == (["Washer"], ["Bolt", "Nut"])
    assert await model_app.get(Supplier, key=keys[0], **ACME) is None
    (event,) = await eventually(lambda: [event for event in shop.events if "deleted" in event.type])
    assert (event.type, event.keys) == ("config.bulk_deleted", keys[:2])


async def test_keep_deletes_nothing(app):
    await add(app, "Bolt")
    chat = await app.chat(Supplier, **OWNER)
    await press(chat, await chat.say("delete Bolt"), "Keep")
    assert await names(app) == ["Bolt"]


@both_databases
async def test_the_host_restores_a_record_whole_unless_its_name_was_taken(app):
    chat, key = await logged_in_chat(app)
    await press(chat, await chat.say("delete Bolt"), "Delete")
    with pytest.raises(cq.NotFound):
        await chat.act("undo", key=key, revision=4)
    (usurper,) = await add(app, "bolt")
    with pytest.raises(cq.Conflict, match="taken its place"):
        await app.restore(Supplier, key=key, **ACME)
    await app.delete(Supplier, key=usurper, **ACME)
    restored = (await app.restore(Supplier, key=key, **ACME)).value
    assert (restored.terms, restored.password.get_secret_value()) == (True, PASSWORD)


@pytest.mark.parametrize("config", [Contract, Profile])
async def test_protected_and_single_records_cannot_be_deleted_from_chat(model_app, model, config):
    keys = await add(model_app, "Lease", config=config)
    chat = await model_app.chat(config, **OWNER)
    model.then(calls("delete_records", keys=keys), says("I cannot."))
    for turn in (await chat.say(FOR_MODEL), await chat.act("delete_records", keys=keys)):
        assert "cannot be" in turn.rejections[0].reason and "delete" not in [card.kind for card in turn.cards]
    assert "delete_records" not in model.requests[0].tools
    assert await names(model_app, config) == ["Lease"]


async def test_the_rules_are_asked_again_when_the_card_is_clicked(app):
    chat, key = await supplier_chat(app)
    card = card_of(await chat.act("delete_records", keys=[key]), "delete")
    await app.update(Supplier, {"plan": "pro"}, key=key, **ACME)
    assert (await chat.answer(card.id, True)).rejections
    assert await names(app) == ["Bolt"]


@both_databases
async def test_among_ten_thousand_records_the_model_is_sent_a_page(model_app, model):
    await add(model_app, "Vendor 0")
    first = sql(model_app, tables.records.select())[0]._asdict()
    copies = [
        first
        | {
            "key": f"cq_z{n:05}",
            "data": {"name": name},
            "label": name,
            "slot": name,
            "search": f"{name.lower()}\n",
        }
        for n, name in ((n, f"Vendor {n}") for n in range(1, 10_000))
    ]
    await model_app._store.write(lambda tx: tx.insert(tables.records, *copies))
    chat = await model_app.chat(Supplier, **OWNER)
    model.then(calls("find_records", query="vendor"), calls("find_records", query="vendor 7351"))
    model.then(calls("open_record", key="cq_z07351"), updates({"memo": "found"}))
    await chat.say(FOR_MODEL)
    page = json.loads(model.requests[1].messages[-1].parts[-1].content)
    assert (page["total"], len(page["records"])) == (10_000, 10)
    assert "cq_z07351" in model.requests[2].text
    assert max(len(request.text) for request in model.requests) < len(model.requests[0].text) + 2000
    assert (await model_app.get(Supplier, key="cq_z07351", **ACME)).memo == "found"
