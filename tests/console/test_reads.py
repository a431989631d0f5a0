"""What the console's routes give, and to whom."""

from typing import Annotated

import pytest
from pydantic import BaseModel, SecretStr

import confiqure as cq
from confiqure.demo.settings import Notifications, Repricing, Supplier
from confiqure.store import api_keys, tables
from confiqure.web.console import conversations, paging, routes
from tests.console.shop import PASSWORD, Console, answer, console_of, declared, fill, supplier_with_password
from tests.support import both_databases, eventually

pytestmark = both_databases
DOTS = "••••••••"


@pytest.fixture
async def app(make_app):
    return await make_app(**declared())


@pytest.fixture
async def console(app):
    return await console_of(app)


async def test_it_is_closed_until_a_key_exists_and_after_the_last_is_revoked(app):
    visitor = Console(app, "cqk_default_00")
    assert (await visitor.get("/console")).status_code == 404
    console = await console_of(app)
    page = await visitor.get("/console")
    assert page.status_code == 200
    assert "default-src 'none'" in page.headers["content-security-policy"]
    await app.revoke_api_key(console.key)
    assert (await visitor.get("/console")).status_code == 404


async def test_every_route_needs_this_workspaces_key(app, console):
    other = await app._store.write(lambda tx: api_keys.create(tx, "other", ""))
    await app.revoke_api_key(console.key)
    refused = {console.key: 401, app.token(user="ann", end=Supplier): 401, other: 404}
    for route in routes.router.routes:
        for key, status in refused.items():
            response = await Console(app, key).get(route.path.format(ws="default"))
            assert response.status_code == status, route.path


async def test_another_workspaces_rows_are_not_there(app, console):
    chat, key = await supplier_with_password(app)
    with app._store.database.transaction() as tx:
        for table in (tables.records, tables.conversations, tables.consents):
            tx.update(table, {"workspace": "default"}, workspace="other")
    for name in ("record", "history", "transcript"):
        assert (await console.get(f"/api/default/console/{name}", key=key, id=chat.id)).status_code == 404
    for name in ("records", "conversations", "consents"):
        assert await console.every(name, end="/suppliers") == []
    assert not any((await console.read("figures"))["totals"].values())


async def test_no_route_gives_a_secret_or_its_reference(app, console):
    chat, key = await supplier_with_password(app)
    await chat.say(f"my password is {PASSWORD}")
    await app.update(Supplier, {"password": f"{PASSWORD}-new"}, org="acme", key=key)
    for route in routes.router.routes:
        await console.read(route.path.rpartition("/")[2], key=key, id=chat.id, end="/suppliers")
    assert not [text for text in console.answers if PASSWORD in text or "secret_ref" in text]
    assert {"path": "password", "text": DOTS, "given": True} in (await console.read("record", key=key))[
        "fields"
    ]
    assert await console.every("records", end="/suppliers", q=PASSWORD) == []


async def test_secrets_stay_hidden_when_the_class_changes(make_app):
    class Login(BaseModel):
        token: SecretStr

    @cq.config(end="/link")
    class Before(BaseModel):
        made_secret: str
        made_plain: SecretStr
        removed: SecretStr
        logins: list[Login]

    @cq.config(end="/link")
    class After(BaseModel):
        made_secret: SecretStr
        made_plain: str
        logins: list[Login]
        seats: int

    values = {name: f"{PASSWORD}-{name}" for name in ("made_secret", "made_plain", "removed")}
    before = await make_app(configs=[Before])
    key = (await before.update(Before, values | {"logins": [{"token": PASSWORD}]}, user="ann")).key
    console = await console_of(await make_app(configs=[After]))
    record, (revision,) = await console.read("record", key=key), await console.every("history", key=key)
    await console.read("records", end="/link")
    assert not [text for text in console.answers if PASSWORD in text or "secret_ref" in text]
    assert "seats" in [problem["path"] for problem in record["problems"]]
    assert "removed" in [change["path"] for change in revision["changes"]]


async def test_a_sign_in_link_is_shown_only_by_its_host(app, console):
    chat = await app.chat(Repricing, user="ann", roles=["owner"])
    await fill(chat, strategy="match_lowest", min_price="1", max_price="2")
    await chat.act("run_tool", name="connect_marketplace")
    cards = [event["card"] for event in await console.every("transcript", id=chat.id) if "card" in event]
    assert {card["url"] for card in cards if card["kind"] == "link"} == {"shop.example.com"}


async def test_pages_lose_and_repeat_nothing(app, console, monkeypatch):
    monkeypatch.setattr(paging, "PAGE", 2)
    monkeypatch.setattr(conversations, "EVENTS_PAGE", 3)
    made = [await supplier_with_password(app, f"Supplier {n}", f"user-{n}") for n in range(5)][::-1]
    with app._store.database.transaction() as tx:
        tx.update(tables.conversations, {"workspace": "default"}, created=1e9 + 0.1)  # a coarse clock
    chat, key = made[0]
    assert [c["id"] for c in await console.every("conversations")] == [chat.id for chat, _ in made]
    assert [r["key"] for r in await console.every("records", end="/suppliers")] == [key for _, key in made]
    assert [c["record"] for c in await console.every("consents")] == [key for _, key in made]
    assert [r["number"] for r in await console.every("history", key=key)] == [4, 3, 2, 1]
    whole = await app.chat(Supplier, user="user-4", org="acme", id=chat.id)
    shown = await console.every("transcript", id=chat.id)
    assert [event["type"] for event in shown] == [event["type"] for event in whole.opening.events]


async def test_searches_take_text_as_people_type_it(app, console):
    _, key = await supplier_with_password(app, "Émile 100% Tools", "Ann_B")
    chat, _ = await supplier_with_password(app, "Emile 1000 Nails", "annxb")
    await answer(chat, "terms", "consent", False)
    await app.update(Notifications, {"email": "ann@example.com"}, user="Ann_B")
    for q in ("  TOOLS   émile ", "100%", f" {key.upper()}\n"):
        assert [r["key"] for r in await console.every("records", end="/suppliers", q=q)] == [key]
    assert [r["state"] for r in await console.every("records", end="/notifications", q="ann_b")] == ["draft"]
    assert await console.every("records", end="/notifications", state="live") == []
    for name in ("conversations", "consents"):
        assert [item["user"] for item in await console.every(name, q=" ANN_b ")] == ["Ann_B"]
    assert [c["user"] for c in await console.every("consents", decision="withdrawn")] == ["annxb"]


async def test_bad_input_is_refused_by_name(console):
    for name, query, cause in [
        ("conversations", {"after": "3"}, "after"),
        ("conversations", {"after": '[1e999, "x"]'}, "after"),
        ("consents", {"after": f"[{2**70}]"}, "after"),
        ("records", {"end": "/suppliers", "after": '["\\u0000"]'}, "after"),
        ("records", {"end": "/nowhere"}, "/nowhere"),
        ("record", {"key": "a\x00b"}, "key"),
        ("conversations", {"q": "x" * 601}, "600"),
        ("figures", {"days": 400}, "366"),
    ]:
        response = await console.get(f"/api/default/console/{name}", **query)
        assert response.is_client_error and cause in response.json()["detail"], query


async def test_the_graph_has_gates_tools_and_sections(make_app, console):
    def edges(endpoint):
        return {(edge["from"], edge["kind"], edge["to"]) for edge in endpoint["graph"]["edges"]}

    assert edges(await console.read("endpoint", end="/suppliers")) == {
        ("terms", "opens", "site_url"),
        ("terms", "opens", "password"),
        ("plan", "opens", "restock"),
        *((path, "opens", "rate_site()") for path in ("terms", "site_url", "password")),
        ("rate_site()", "fills", "rating"),
    }

    class Sync(BaseModel):
        nightly: bool = False

    @cq.config
    @cq.tool_gate("finish", requires="sync.nightly")
    class Shop(BaseModel):
        name: str
        pro: bool = False
        sync: Annotated[Sync | None, cq.SectionGate("pro")] = None

    other = await console_of(await make_app(configs=[Shop]))
    assert edges(await other.read("endpoint", end="/shop")) == {
        ("pro", "opens", "sync"),
        ("sync", "holds", "sync.nightly"),
        ("sync.nightly", "opens", "finish()"),
    }


async def test_an_event_is_listed_while_it_is_still_being_tried(make_app):
    def hook(event):
        raise ConnectionError(PASSWORD)

    console = await console_of(app := await make_app(**declared(hook=hook)))
    await app.chat(Notifications, user="ann")
    (item,) = await eventually(lambda: console.every("events"))
    assert (item["status"], item["error"]) == ("queued", "ConnectionError")
    assert item["event"]["type"] == "chat.started"
