"""Export, erasure and retention."""

import json
import time
from datetime import timedelta

import pytest

import confiqure as cq
from confiqure.store import tables
from tests.guarantees.helpers import (
    ACME,
    chat_on,
    decide,
    enter_secret,
    logged_in_chat,
    sql,
    stored,
    supplier_chat,
)
from tests.guarantees.shop import CANARY, PASSWORD, Profile, Supplier
from tests.support import both_databases, eventually

pytestmark = both_databases
LEAVER = {"user": "leaver-4711", "org": "acme"}
DAY = 24 * 3600


@pytest.fixture
async def key(app):
    """Of a shared supplier. The leaver has worked on it, and on a profile of their own, as has Ann."""
    shared, key = await logged_in_chat(app, user=LEAVER["user"])
    await shared.act("edit", path="memo", value="for everyone")
    for who, name in ((LEAVER, "Private Person"), (ACME, "Ann Stays")):
        chat = await app.chat(Profile, **who)
        await chat.act("edit", path="name", value=name)
        await decide(chat, True)
        await enter_secret(chat)
        await chat.act("run_tool", name="connect")
    await supplier_chat(app, name="Elsewhere", org="zenith")
    await eventually(lambda: not sql(app, tables.outbox.select()))
    return key


async def test_a_users_export_has_all_of_theirs_and_no_secret(app, key):
    held = await app.export(**LEAVER)
    assert [record["data"] for record in held["records"]] == [
        {"name": "Private Person", "terms": True, "password": "secret"}
    ]
    assert [change["key"] for change in held["changes_to_shared_records"]] == [key] * 4
    assert [row["end"] for row in held["consents"]] == ["/suppliers", "/profile"]
    assert sorted(len(chat["calls"]) for chat in held["conversations"]) == [0, 1]
    assert not any(word in json.dumps(held) for word in (CANARY, "secret_ref", "Ann Stays", "Elsewhere"))


async def test_an_organizations_export_has_its_members_too(app, key):
    held = await app.export(org="acme")
    assert sorted(record["data"]["name"] for record in held["records"]) == [
        "Ann Stays",
        "Bolt",
        "Private Person",
    ]
    assert "zenith" not in json.dumps(held)


async def test_erasing_a_user_leaves_shared_records_without_their_name(app, shop, key):
    assert "Private Person" in stored(app)
    assert await app.erase(**LEAVER) == {"records": 1, "conversations": 2}
    assert LEAVER["user"] not in stored(app) and "Private Person" not in stored(app)
    assert not any((await app.export(**LEAVER)).values())
    shared = await app.get(Supplier, key=key, **ACME)
    assert (shared.memo, shared.terms, shared.password.get_secret_value()) == ("for everyone", True, PASSWORD)
    assert [(row["user"], row["end"]) for row in await app.consents()] == [
        ("(erased)", "/suppliers"),
        ("ann", "/profile"),
    ]
    assert (await app.get(Profile, **ACME)).name == "Ann Stays"
    with pytest.raises(cq.NotFound):
        shop.callbacks[0][1].reply({"seller": "Late", "access_token": "too late"})


async def test_erasing_an_organization_leaves_nothing_of_it_and_all_of_the_others(app, key):
    await app.delete(Supplier, key=key, **ACME)
    await app.erase(org="acme")
    assert not any(word in stored(app) for word in ("acme", "Bolt", "Ann Stays", key))
    assert sql(app, tables.secrets.select()) == []
    assert [record.value.name for record in await app.list(Supplier, org="zenith")] == ["Elsewhere"]


async def test_naming_nobody_erases_nothing(app):
    await supplier_chat(app)
    for who in ({}, {"user": ""}, {"user": None, "org": ""}):
        with pytest.raises(cq.BadInput):
            await app.erase(**who)
    assert len(await app.list(Supplier, **ACME)) == 1


async def test_retention_removes_old_transcripts_and_keeps_records_evidence_and_open_calls(
    app, make_app, shop
):
    old, key = await logged_in_chat(app)
    await old.say("what is an aardvark?")
    waiting = await chat_on(app, key)
    await waiting.act("run_tool", name="connect")
    sql(app, tables.conversations.update().values(updated=time.time() - 31 * DAY, status="completed"))
    recent = await chat_on(app, key)
    assert "aardvark" in stored(app)

    await make_app(**shop.options(), transcript_retention=timedelta(days=30))
    await eventually(lambda: "aardvark" not in stored(app))
    assert {row.id for row in sql(app, tables.conversations.select())} == {waiting.id, recent.id}
    assert [row["conversation"] for row in await app.consents()] == [old.id]
    shop.callbacks[0][1].reply({"seller": "Bolt Ltd", "access_token": "tok-12345"})
    await waiting.wait(10)
    now = await app.get(Supplier, key=key, **ACME)
    assert (now.link.seller, now.password.get_secret_value()) == ("Bolt Ltd", PASSWORD)
