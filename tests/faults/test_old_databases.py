"""Each released version's database still opens, and all that was under way in it carries on."""

import json
import shutil
from types import SimpleNamespace

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from confiqure.store import tables
from tests.faults.old_database import FOLDER, PASSWORD, TERMS, WHO, Supplier, app_on
from tests.support import eventually


@pytest.fixture(params=sorted(FOLDER.glob("*.db")), ids=lambda file: file.stem)
async def old(request, tmp_path):
    file, events = shutil.copy(request.param, tmp_path), []
    kept = json.loads(request.param.with_suffix(".json").read_text())
    async with app_on(file, events.append) as app:
        yield SimpleNamespace(app=app, events=events, file=file, **kept)


def test_there_is_one_and_its_secret_is_sealed():
    assert PASSWORD.encode() not in (FOLDER / "0.1.0.db").read_bytes()


async def test_it_is_migrated_to_todays_tables(old):
    with sa.create_engine(f"sqlite:///{old.file}", poolclass=sa.NullPool).connect() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": "cq_migrations"})
        assert compare_metadata(context, tables.metadata) == []


async def test_records(old):
    (live,) = await old.app.list(Supplier, **WHO)
    assert (live.key, live.revision) == (old.live, 4)
    assert live.value == Supplier(name="Acme Tools", city="Zürich", high=50, terms=True, password=PASSWORD)

    assert await old.app.get(Supplier, key=old.draft, **WHO) is None
    finished = await old.app.update(Supplier, {"city": "York"}, key=old.draft, **WHO)
    assert finished.value == Supplier(name="Half Done", city="York")

    assert [record.key for record in await old.app.list(Supplier, deleted=True, **WHO)] == [old.deleted]
    restored = await old.app.restore(Supplier, key=old.deleted, **WHO)
    assert restored.value == Supplier(name="Gone Goods", city="Leeds")


async def test_history_and_consents(old):
    history = await old.app.history(Supplier, key=old.live, **WHO)
    assert [(revision["route"], [c["path"] for c in revision["changes"]]) for revision in history] == [
        ("host", ["name", "city"]),
        ("tap", ["high"]),
        ("consent", ["terms"]),
        ("secret", ["password"]),
    ]
    (consent,) = await old.app.consents(**WHO)
    assert (consent["decision"], consent["text"], consent["conversation"]) == ("accepted", TERMS, old.chat)
    exported = json.dumps(await old.app.export(org="acme"))
    assert all(name in exported for name in (old.live, old.draft, old.deleted, old.chat))


async def test_the_conversation_carries_on(old):
    chat = await old.app.chat(Supplier, id=old.chat, **WHO)
    cards = {card.path or card.kind: card.id for card in chat.opening.cards}
    assert chat.opening.pending == {"low": 70}
    assert (await chat.answer(cards["high"], 90)).changes == {"low": 70, "high": 90}
    assert (await chat.answer(cards["news"], True)).changes == {"news": True}
    assert (await chat.answer(cards["permission"], True)).changes == {"items": 12}
    await chat.answer(cards["pin"], "4821")
    assert (await old.app.get(Supplier, key=old.live, **WHO)).pin.get_secret_value() == "4821"


async def test_the_open_call_takes_its_reply(old):
    callback = old.app.callback(old.token)
    assert callback.input()["password"] == PASSWORD
    callback.reply(4)

    async def stars():
        return (await old.app.get(Supplier, key=old.live, **WHO)).stars

    assert await eventually(stars) == 4


async def test_the_undelivered_event_arrives(old):
    await eventually(lambda: old.events)
    assert [(event.type, event.keys) for event in old.events] == [("config.deleted", [old.deleted])]
