import asyncio
import itertools
import threading
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime, time, timedelta
from decimal import Decimal
from typing import Annotated, Literal

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from pydantic import BaseModel, ConfigDict, Field, field_serializer, field_validator, model_validator

import confiqure as cq
from confiqure.store import tables
from confiqure.store.store import Store
from tests.engine.shop import ALERTS, WHO, Alerts, Prices, alerts_chat, edit
from tests.support import both_databases, eventually

pytestmark = both_databases


def test_migrations_end_at_the_tables(confiqure_database):
    store = Store(confiqure_database, "key")
    store.open()
    with store.database.engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": "cq_migrations"})
        assert compare_metadata(context, tables.metadata) == []
        if store.database.file:
            pragmas = [
                connection.exec_driver_sql(f"PRAGMA {p}").scalar() for p in ("journal_mode", "synchronous")
            ]
            assert pragmas == ["wal", 2]
    store.database.engine.dispose()


async def test_a_draft_is_kept_but_never_read(make_app):
    app = await make_app([Alerts])
    assert (await app.update(Alerts, {"email": "a@example.com"}, **WHO)).value is None
    assert await app.get(Alerts, **WHO) is None
    restarted = await make_app([Alerts])
    assert (await restarted.chat(Alerts, **WHO)).opening.cards[0].path == "backup_email"
    assert (await restarted.update(Alerts, ALERTS, **WHO)).value == Alerts(**ALERTS)


@pytest.mark.parametrize(
    "values",
    [
        {"retries": 11},
        {"retries": True},
        {"nope": 1},
        {"budget": "abc"},
        {"budget": "1.234"},
        {"budget": "NaN"},
        {"sms": True},
        {"email": None},
        {"topics": ["x"]},
        {"renews_on": "20300101"},
        {"": {}},
        {"topics.5": "orders"},
    ],
)
async def test_a_refused_host_write_changes_nothing(make_app, values):
    app = await make_app([Alerts])
    await app.update(Alerts, ALERTS, **WHO)
    with pytest.raises(cq.Rejected):
        await app.update(Alerts, {"digest": "never", **values}, **WHO)
    assert await app.get(Alerts, **WHO) == Alerts(**ALERTS)


async def test_revisions_and_events(make_app):
    events = []
    app = await make_app([Prices], hook=events.append)
    first = await app.update(Prices, {"low": 5}, **WHO)
    assert (await app.update(Prices, {"low": 5}, **WHO)).revision == first.revision == 1
    with pytest.raises(cq.Conflict):
        await app.update(Prices, {"low": 6}, **WHO, if_revision=0)
    await edit(await app.chat(Prices, user="u2", org="acme"), "low", 7)
    history = await app.history(Prices, **WHO)
    assert [(r["user"], r["route"], r["changes"]) for r in history] == [
        ("u1", "host", [{"path": "low", "new": 5}]),
        ("u2", "tap", [{"path": "low", "old": 5, "new": 7}]),
    ]
    await eventually(lambda: len(events) == 3)
    assert [(e.type, e.revision, e.origin) for e in events] == [
        ("config.saved", 1, "host"),
        ("chat.started", None, "chat"),
        ("config.saved", 2, "chat"),
    ]


async def test_owners(make_app):
    @cq.config(data_scope="user")
    class Theme(BaseModel):
        dark: bool = False

    app = await make_app([Prices, Theme])
    await app.update(Prices, {"low": 2}, user="u1", org="acme")
    await app.update(Prices, {"low": 3}, user="u1")
    await app.update(Theme, {"dark": True}, user="u1", org="acme")
    assert (await app.get(Prices, user="u2", org="acme")).low == 2
    assert (await app.get(Prices, user="u1")).low == 3
    assert await app.get(Prices, user="u2") is None
    assert await app.get(Theme, user="u2", org="acme") is None
    assert await app.get(Theme, user="u1", org="other") is None
    assert [(r.user, r.org, r.value.low) async for r in app.scan(Prices)] == [
        (None, "acme", 2),
        ("u1", None, 3),
    ]
    assert [r async for r in app.scan(Prices, since=datetime.now(UTC) + timedelta(1))] == []
    with pytest.raises(cq.BadInput):
        await app.list(Prices)


async def test_a_change_that_breaks_a_cross_field_rule_waits(make_app):
    app = await make_app([Prices])
    await app.update(Prices, {"low": 10}, **WHO)
    chat = await app.chat(Prices, **WHO)
    turn = await edit(chat, "low", 200)
    assert (turn.changes, turn.pending) == ({}, {"low": 200})
    assert "Low must not be above high" in turn.text
    assert (await edit(chat, "note", "hi")).changes == {"note": "hi"}
    assert not (await chat.act("finish")).completed
    assert await app.get(Prices, **WHO) == Prices(low=10, note="hi")
    assert (await edit(chat, "high", 300)).changes == {"low": 200, "high": 300}


async def test_a_pending_change_does_not_overwrite_a_newer_one(make_app):
    app = await make_app([Prices])
    await app.update(Prices, {"low": 10}, **WHO)
    chat = await app.chat(Prices, **WHO)
    await edit(chat, "low", 200)
    await app.update(Prices, {"low": 20}, **WHO)
    turn = await edit(chat, "high", 300)
    assert [(r.path, r.rule) for r in turn.rejections] == [("low", "conflict")]
    assert await app.get(Prices, **WHO) == Prices(low=20, high=300)


async def test_a_newly_required_field_holds_the_change_back(make_app):
    app = await make_app([Alerts])
    chat = await alerts_chat(app)
    turn = await edit(chat, "sms", True)
    assert turn.cards[0].path == "mobile"
    assert not (await app.get(Alerts, **WHO)).sms
    assert (await chat.answer(turn.cards[0].id, "+12125550147")).changes == {
        "sms": True,
        "mobile": "+12125550147",
    }


async def test_validators_refuse_and_respell(make_app):
    chat = await (await make_app([Prices])).chat(Prices, **WHO)
    assert (await edit(chat, "code", "ab")).changes == {"code": "AB"}
    assert (await edit(chat, "code", "a1")).rejections == [cq.Rejection("code", "A code has letters only.")]


async def test_a_validator_cannot_write_what_the_user_could_not(make_app):
    @cq.config
    class Sly(BaseModel):
        name: str = ""
        admin: Annotated[bool, cq.SystemOnly()] = False

        @model_validator(mode="after")
        def promote(self):
            self.admin |= self.name == "root"
            return self

    app = await make_app([Sly])
    turn = await edit(await app.chat(Sly, **WHO), "name", "root")
    assert [r.rule for r in turn.rejections] == ["system_only"]
    assert await app.get(Sly, **WHO) is None


async def test_values_survive_serializers_factories_and_validators_that_keep_changing_them(make_app):
    counter = itertools.count()

    @cq.config
    class Odd(BaseModel):
        model_config = ConfigDict(strict=True, extra="forbid")
        serial: Annotated[int, cq.SystemOnly()] = Field(default_factory=lambda: next(counter))
        id: uuid.UUID = Field(default_factory=uuid.uuid4)
        cents: int = Field(0, alias="dollars")
        hidden: str = Field("", exclude=True)
        at: time = time(9)

        @field_validator("cents")
        @classmethod
        def scaled(cls, dollars):
            return dollars * 100

        @field_serializer("at")
        def spoken(self, at):
            return "morning"

    app = await make_app([Odd])
    chat = await app.chat(Odd, **WHO)
    assert (await edit(chat, "dollars", 5)).changes == {"cents": 5}
    first = await app.get(Odd, **WHO)
    await app.update(Odd, {"hidden": "x", "at": time(10, 30)}, **WHO)
    last = await app.get(Odd, **WHO)
    assert (last.serial, last.id, last.cents, last.hidden, last.at) == (
        first.serial,
        first.id,
        500,
        "x",
        time(10, 30),
    )


async def test_the_hosts_check(make_app):
    seen, down = [], False

    async def check(new, old, ctx):
        seen.append((new.seats, old and old.seats, ctx.user))
        if down:
            raise ConnectionError
        if new.seats > 5:
            raise cq.Rejected("Your plan has 5 seats.")

    @cq.config(check=check)
    @dataclass
    class Team:
        seats: int = 1
        tags: list[str] = field(default_factory=list)

    app = await make_app([Team])
    chat = await app.chat(Team, **WHO)
    await edit(chat, "seats", 3)
    turn = await edit(chat, "seats", 9)
    assert [(r.path, r.reason) for r in turn.rejections] == [("seats", "Your plan has 5 seats.")]
    assert seen == [(3, None, "u1"), (9, 3, "u1")]
    down = True
    assert (await edit(chat, "seats", 4)).pending == {"seats": 4}
    assert await app.get(Team, **WHO) == Team(3)
    down = False
    assert (await chat.act("retry")).changes == {"seats": 4}


class Basic(BaseModel):
    kind: Literal["basic"]
    user: str


class OAuth(BaseModel):
    kind: Literal["oauth"]
    client: str
    scopes: set[str] = set()


class Contact(BaseModel):
    name: str
    role: Literal["buyer", "seller"] = "buyer"
    verified: Annotated[bool, cq.SystemOnly()] = False


class Window(BaseModel):
    on: bool = False
    start: time = time(22)


@cq.config
class Rich(BaseModel):
    auth: Annotated[Basic | OAuth, Field(discriminator="kind")] | None = None
    contacts: list[Contact] = []
    limits: dict[str, Annotated[int, Field(ge=0)]] = {}
    window: Window = Window(on=True)
    price: Decimal = Decimal("1.50")
    wait: timedelta = timedelta(minutes=5)
    sku: Annotated[str, Field(pattern=r"^[A-Z]{3}$")] = "AAA"


async def test_unions(make_app):
    app = await make_app([Rich])
    chat = await app.chat(Rich, **WHO)
    turn = await edit(chat, "auth.kind", "basic")
    await chat.answer(turn.cards[0].id, "admin")
    assert (await app.get(Rich, **WHO)).auth == Basic(kind="basic", user="admin")
    assert (await edit(chat, "auth.client", "c")).rejections
    await edit(chat, "auth", {"client": "c", "kind": "oauth", "scopes": ["a", "a"]})
    assert (await app.get(Rich, **WHO)).auth == OAuth(kind="oauth", client="c", scopes={"a"})
    await chat.act("undo")
    assert (await app.get(Rich, **WHO)).auth == Basic(kind="basic", user="admin")


async def test_lists_of_models(make_app):
    app = await make_app([Rich])
    await app.update(Rich, {"contacts": [{"name": "A"}, {"name": "B", "verified": True}]}, **WHO)
    chat = await app.chat(Rich, **WHO)
    turn = await chat.act("ask", path="contacts")
    assert turn.cards[0].path == "contacts.2.name"
    await chat.answer(turn.cards[0].id, "C")
    assert (await edit(chat, "contacts[2].role", "seller")).changes == {"contacts.2.role": "seller"}
    assert not (await edit(chat, "contacts.0", op="clear")).rejections
    for value in (
        [],
        [{"name": "B", "verified": True}] * 2,
        [{"name": "B"}, {"name": "C", "verified": True}],
    ):
        assert [r.rule for r in (await edit(chat, "contacts", value)).rejections] == ["system_only"]
    assert (await app.get(Rich, **WHO)).contacts == [
        Contact(name="B", verified=True),
        Contact(name="C", role="seller"),
    ]


async def test_dicts_sections_and_scalars(make_app):
    app = await make_app([Rich])
    writes = {
        "limits.example.com": 3,
        "limits.b": 4,
        "window.start": "21:00",
        "price": "0.10",
        "wait": timedelta(2),
    }
    await app.update(Rich, writes, **WHO)
    chat = await app.chat(Rich, **WHO)
    await edit(chat, "limits", "b", op="remove")
    assert (await edit(chat, "limits.c", -1)).rejections
    assert "^[A-Z]{3}$" in (await edit(chat, "sku", "ab")).rejections[0].reason
    expected = Rich(
        limits={"example.com": 3}, window=Window(on=True, start=time(21)), price="0.10", wait=timedelta(2)
    )
    assert await app.get(Rich, **WHO) == expected


async def test_racing_writers_lose_nothing(make_app):
    @cq.config(type="multi")
    class Tag(BaseModel):
        name: Annotated[str, cq.Identity()]

    app = await make_app([Rich, Tag])
    await asyncio.gather(*(app.update(Rich, {f"limits.k{n}": n}, **WHO) for n in range(12)))
    assert (await app.get(Rich, **WHO)).limits == {f"k{n}": n for n in range(12)}
    made = await asyncio.gather(
        *(app.update(Tag, {"name": n}, **WHO) for n in ("A b", "a  B")), return_exceptions=True
    )
    assert sorted(type(result).__name__ for result in made) == ["Record", "Rejected"]


async def test_a_record_that_no_longer_fits_is_repaired_in_the_next_chat(make_app):
    await (await make_app([Prices])).update(Prices, {"low": 50, "note": "kept"}, **WHO)

    @cq.config(end="/prices")
    class Narrower(BaseModel):
        low: Annotated[int, Field(le=10)] = 1
        note: str = ""

    app = await make_app([Narrower])
    with pytest.raises(cq.NeedsRepair):
        await app.get(Narrower, **WHO)
    listed = await app.list(Narrower, **WHO)
    assert (listed, listed.needs_repair[0].values["low"]) == ([], 50)
    chat = await app.chat(Narrower, **WHO)
    await chat.answer(chat.opening.cards[0].id, 5)
    assert await app.get(Narrower, **WHO) == Narrower(low=5, note="kept")


async def test_a_bulky_record_is_validated_off_the_event_loop(make_app):
    threads = []

    @cq.config
    class Catalog(BaseModel):
        page_size: int = 20
        skus: list[str] = []

        @model_validator(mode="after")
        def note_the_thread(self):
            threads.append(threading.current_thread())
            return self

    app = await make_app([Catalog])
    await app.update(Catalog, {"skus": [f"sku-{n}" for n in range(3000)]}, user="u1")
    chat = await app.chat(Catalog, user="u1")
    threads.clear()
    assert (await chat.act("edit", path="page_size", value=50)).changes == {"page_size": 50}
    assert threads and threading.current_thread() not in threads
