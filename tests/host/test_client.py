"""`App`, `Client` and `AsyncClient` give the same answers and raise the same errors."""

import asyncio
import inspect
import time
from contextlib import AsyncExitStack
from datetime import UTC, date, datetime
from typing import Annotated, Literal

import jwt
import pytest
from fastapi import FastAPI
from pydantic import BaseModel, SecretStr, field_validator

import confiqure as cq
from confiqure.host import calls
from confiqure.host.client import ServerCalls
from confiqure.records import outbox
from tests.support import card_of, eventually, serving

WHO = {"user": "u1", "org": "acme"}


@cq.config(type="multi")
class Supplier(BaseModel):
    name: Annotated[str, cq.Identity()]
    plan: Literal["basic", "pro"] = "basic"
    since: date | None = None
    password: SecretStr | None = None


@cq.config(data_scope="user")
class Profile(BaseModel):
    city: str = "Lyon"
    terms: Annotated[bool | None, cq.Consent(id="terms", text="=I agree.")] = None


@cq.tool("Send a test email.")
def send_test() -> None: ...


class Awaited:
    """A blocking client, made to read like the others."""

    def __init__(self, client):
        self.client = client

    def __getattr__(self, name):
        return lambda *args, **options: asyncio.to_thread(getattr(self.client, name), *args, **options)

    async def scan(self, *args):
        found = self.client.scan(*args)
        while record := await asyncio.to_thread(next, found, None):
            yield record


@pytest.fixture(params=["App", "Client", "AsyncClient"])
async def connect(request, make_app):
    """Gives an app, and the host's way to it."""
    async with AsyncExitStack() as stack:

        async def connect(*configs, **options):
            app = await make_app(configs or [Supplier, Profile], [send_test], **options)
            if request.param == "App":
                return app, app
            site = FastAPI()
            site.mount("/confiqure", app)
            where = stack.enter_context(serving(site)) + "/confiqure/", f"{await app.create_api_key()}\n"
            if request.param == "Client":
                return app, Awaited(stack.enter_context(cq.Client(*where)))
            return app, await stack.enter_async_context(cq.AsyncClient(*where))

        yield connect


async def test_a_record_from_creation_to_restoring(connect):
    _, host = await connect()
    draft = await host.update(Supplier, {"plan": "pro"}, **WHO)
    mine = WHO | {"key": draft.key}
    assert (draft.value, await host.get(Supplier, **mine)) == (None, None)
    values = {"name": "Açme & Co", "since": date(2020, 1, 2), "password": SecretStr("hunter-22")}
    made = await host.update(Supplier, values, **mine, if_revision=1)
    assert (made.value, made.revision, made.user, made.org) == (
        Supplier(plan="pro", **values),
        2,
        None,
        "acme",
    )
    assert (await host.get(Supplier, **mine), await host.list(Supplier, org="acme")) == (made.value, [made])
    await host.delete(Supplier, **mine)
    assert (await host.get(Supplier, **mine), await host.list(Supplier, **WHO)) == (None, [])
    assert [record.key for record in await host.list(Supplier, **WHO, deleted=True)] == [made.key]
    assert (await host.restore(Supplier, **mine)).value == made.value
    history = await host.history(Supplier, **mine)
    assert [revision["state"] for revision in history] == ["draft", "live", "deleted", "live"]
    assert "hunter-22" not in str(history)


async def test_a_single_record_needs_no_key_and_an_id_may_be_a_number(connect):
    _, host = await connect()
    assert await host.get(Profile, user=0) is None
    await host.update(Profile, {"city": "Nice"}, user=0)
    await host.update(Profile, {"city": "Metz"}, user="0")
    assert (await host.get(Profile, user=0), len(await host.history(Profile, user=0))) == (
        Profile(city="Metz"),
        2,
    )


async def test_the_errors(connect):
    _, host = await connect()
    key = (await host.update(Supplier, {"name": "Acme"}, **WHO)).key
    with pytest.raises(cq.Rejected) as refused:
        await host.update(Supplier, {"plan": "gold", "name": "Other"}, **WHO, key=key)
    assert [rejection.path for rejection in refused.value.rejections] == ["plan"]
    for error, work in [
        (cq.Conflict, host.update(Supplier, {"plan": "pro"}, **WHO, key=key, if_revision=7)),
        (cq.Rejected, host.update(Profile, {"terms": True}, **WHO)),
        (cq.NotFound, host.update(Supplier, {"plan": "pro"}, org="rival", key=key)),
        (cq.NotFound, host.get("/nowhere", **WHO)),
        (cq.BadInput, host.get(Supplier, **WHO)),
        (cq.BadInput, host.get(Supplier, key=key)),
        (cq.BadInput, host.list(Supplier)),
        (cq.BadInput, host.list(Supplier, user=True)),
        (cq.BadInput, host.update(Supplier, ["name"], **WHO)),
        (cq.BadInput, host.erase()),
        (cq.DefinitionError, host.get(BaseModel, **WHO)),
    ]:
        with pytest.raises(error):
            await work
    for odd in ("", "single", "..", f"{key}/history", f"{key}?raw=false", "\x00"):
        assert await host.get(Supplier, **WHO, key=odd) is None
    assert await host.get(Supplier, **WHO, key=key) == Supplier(name="Acme")


async def test_lists_and_scans_go_through_every_page(connect, monkeypatch):
    monkeypatch.setattr(calls, "PAGE", 2)
    app, host = await connect()
    made = [await app.update(Supplier, {"name": f"S{n}"}, org=f"org{n % 2}") for n in range(7)]
    middle = (made[3].updated + made[4].updated) / 2
    assert [record.value.name for record in await host.list(Supplier, org="org0")] == ["S0", "S2", "S4", "S6"]
    assert [record.value.name async for record in host.scan(Supplier)] == [f"S{n}" for n in range(7)]
    recent = host.scan(Supplier, datetime.fromtimestamp(middle, UTC))
    assert [record async for record in recent] == made[4:]


async def test_history_consents_and_failed_events_go_through_every_page(connect, monkeypatch):
    monkeypatch.setattr(calls, "PAGE", 2)
    monkeypatch.setattr(outbox, "ATTEMPTS", 1)
    app, host = await connect(hook=lambda event: event.origin == "host" and 1 / 0)
    for number in range(5):
        await app.update(Profile, {"city": f"City {number}"}, user="mover")
        chat = await app.chat(Profile, user=f"u{number}")
        await chat.answer(card_of(await chat.act("ask", path="terms"), "consent").id, True)
    assert [entry["number"] for entry in await host.history(Profile, user="mover")] == [1, 2, 3, 4, 5]
    assert [decision["user"] for decision in await host.consents()] == [f"u{n}" for n in range(5)]

    async def all_failed():
        return [entry["event"]["revision"] for entry in await host.failed_events()] == [1, 2, 3, 4, 5]

    await eventually(all_failed)


async def test_a_record_that_no_longer_fits_needs_repair(connect, make_app):
    @cq.config(end="/supplier", type="multi")
    class Stricter(Supplier):
        @field_validator("password")
        @classmethod
        def long_enough(cls, password):
            raise ValueError(f"{password.get_secret_value()} is short")

    old = await make_app([Supplier])
    key = (await old.update(Supplier, {"name": "Old", "password": "hunter-22"}, **WHO)).key
    await old.update(Supplier, {"name": "Fine"}, **WHO)
    _, host = await connect(Stricter)
    with pytest.raises(cq.NeedsRepair, match=r"\[hidden\] is short") as broken:
        await host.get(Stricter, **WHO, key=key)
    assert "hunter-22" not in str(broken.value.values)
    listed = await host.list(Stricter, **WHO)
    assert ([r.value.name for r in listed], [e.key for e in listed.needs_repair]) == (["Fine"], [key])


async def test_consents_export_and_erasure(connect):
    app, host = await connect()
    for user in ("u1", "u2"):
        chat = await app.chat(Profile, user=user)
        await chat.answer(card_of(await chat.act("ask", path="terms"), "consent").id, True)
    assert [decision["user"] for decision in await host.consents()] == ["u1", "u2"]
    for format in ("csv", "JSON"):
        assert await host.export_consents(format, user="u1") == await app.export_consents(format, user="u1")
    assert len((await host.export(user="u1"))["records"]) == 1
    assert await host.erase(user="u1") == {"records": 1, "conversations": 1}
    assert [record.user async for record in host.scan(Profile)] == ["u2"]


async def test_failed_events_are_listed_and_replayed(connect, monkeypatch):
    monkeypatch.setattr(outbox, "ATTEMPTS", 1)
    tries = []
    _, host = await connect(hook=lambda event: tries.append(event.id) or 1 / (len(tries) - 1))
    await host.update(Profile, {"city": "Nice"}, user="u1")
    (failed,) = await eventually(host.failed_events)
    assert (await host.replay_events("evt_other"), await host.replay_events(failed["event"]["id"])) == (0, 1)
    await eventually(lambda: tries == [failed["event"]["id"]] * 2)


@pytest.mark.parametrize("connect", ["Client", "AsyncClient"], indirect=True)
async def test_tokens_and_tool_search(connect):
    _, host = await connect()
    token = await host.token(user=7, end=Supplier, roles={"admin"}, locale="fr_FR", ttl=60)
    claims = jwt.decode(token, options={"verify_signature": False})
    assert 0 < claims.pop("exp") - time.time() <= 60
    named = {"workspaceKey": "default", "configEnd": "/supplier", "roles": ["admin"], "locale": "fr-FR"}
    assert claims == {"sub": "7", **named}
    with pytest.raises(cq.BadInput, match="roles"):
        await host.token(user="u1", end=Supplier, roles="admin")
    assert await host.search_tools("test email") == ["send_test"]


def test_a_wrong_url_is_never_read_as_no_record(monkeypatch):
    monkeypatch.delenv("CONFIQURE_URL", raising=False)
    with serving(FastAPI()) as url, cq.Client(url, "cqk_default_00") as client:
        with pytest.raises(cq.ConfiqureError, match="Check the server's URL"):
            client.get(Profile, user="u1")
        with pytest.raises(cq.Unauthorized):
            cq.Client(url, "not a key").get(Profile, user="u1")
    with pytest.raises(cq.DefinitionError, match="CONFIQURE_URL"):
        cq.Client().get(Profile, user="u1")


def test_the_blocking_client_has_every_call():
    for name, method in inspect.getmembers(ServerCalls, inspect.isfunction):
        if not name.startswith("_"):
            assert (
                inspect.signature(getattr(cq.Client, name)).parameters == inspect.signature(method).parameters
            )
