"""Nobody reaches another tenant's conversation, record, card or call, and nothing crosses between them."""

import asyncio
import json
import re

import pytest
from pydantic_ai.models.function import DeltaToolCall, FunctionModel

import confiqure as cq
from confiqure.store import tables
from confiqure.web import chat_routes
from tests.guarantees.helpers import ACME, FOR_MODEL, browser, logged_in_chat, rows, sql, supplier_chat
from tests.guarantees.shop import Profile, Supplier
from tests.support import both_databases, card_of, eventually

pytestmark = both_databases

BODIES = {
    "messages": {"id": "m1", "text": "undo"},
    "actions": {"id": "a1", "action": "edit", "path": "memo", "value": "theirs"},
    "submit": {"data": {"memo": "theirs"}},
    "{card}": {"value": True},
}
STRANGERS = [{"org": "zenith"}, {"org": None}, {"user": "bob"}, {"end": "/contracts"}]


async def settled_rows(app):
    await eventually(lambda: not sql(app, tables.outbox.select()))
    return rows(app)


def same_404(theirs, unknown):
    return (theirs.status_code, theirs.text) == (404, unknown.text)


async def test_every_chat_route_takes_anothers_conversation_for_an_unknown_one(app):
    chat, _ = await supplier_chat(app)
    card = card_of(await chat.act("ask", path="terms"), "consent")
    routes = [route for route in chat_routes.router.routes if "{id}" in route.path]
    assert len(routes) >= 10
    before = await settled_rows(app)
    for stranger in STRANGERS:
        async with browser(app, **stranger) as page:
            for route in routes:
                (method,), path = route.methods, route.path.removeprefix("/api/{ws}")
                body = BODIES.get(path.rsplit("/")[-1], {}) if method == "POST" else None
                answers = [
                    await page.request(
                        method, path.format(id=id, card=card.id), json=body, params={"path": "memo"}
                    )
                    for id in (chat.id, "chat_unknown")
                ]
                assert same_404(*answers), (stranger, path)
    assert await settled_rows(app) == before


async def test_anothers_record_card_or_call_is_unknown_in_ones_own_conversation(app, shop):
    chat, key = await logged_in_chat(app)
    cards = [(await chat.act("run_tool", name=name)).cards[-1].id for name in ("rate_site", "pick_site")]
    await chat.act("run_tool", name="connect")
    call, ref = shop.callbacks[0][0].call_id, sql(app, tables.secrets.select())[0].ref
    own, _ = await supplier_chat(app, org="zenith")
    before = await settled_rows(app)

    def attempts(id):
        for action in ("open_record", "delete_records", "undo"):
            yield "actions", {"id": "a1", "action": action, "key": id, "keys": [id], "revision": 1}
        yield "submit", {"referentKeys": [id], "data": {"memo": "theirs"}}
        yield f"cards/{id}", {"value": True}
        yield f"../../replies/{id}", {"error": "forged"}

    async with browser(app, org="zenith") as page:
        for id in (key, *cards, call, ref):
            for pair in zip(attempts(id), attempts("cq_unknown"), strict=True):
                answers = [
                    await page.post(f"/conversations/{own.id}/{path}", json=body) for path, body in pair
                ]
                assert same_404(*answers), pair[0]
        assert (await page.get(f"/replies/{call}/input")).status_code == 404
        assert (await page.get("/chat/profile/frontend-tools")).status_code == 404
        assert (await page.get(f"/conversations/{own.id}/records")).json()["total"] == 1
    assert await settled_rows(app) == before


async def test_a_tab_resumes_only_its_own_users_conversation(app):
    ids = set()
    for who in [{}, {}, *STRANGERS]:
        async with browser(app, **who) as page:
            ids.add((await page.post("/conversations", json={"tab": "same"})).json()["id"])
    assert len(ids) == 1 + len(STRANGERS)


async def test_the_hosts_calls_keep_to_the_owner_that_they_name(app):
    _, key = await supplier_chat(app)
    await app.update(Profile, {"name": "Ann"}, **ACME)
    for who in ({"user": "ann", "org": "zenith"}, {"user": "ann"}, {"user": "acme"}):
        assert await app.get(Supplier, key=key, **who) is None
        assert await app.get(Profile, **who) is None
        assert await app.list(Supplier, **who) == []
        for call in (app.delete, app.history, app.restore):
            with pytest.raises(cq.NotFound):
                await call(Supplier, key=key, **who)
        with pytest.raises(cq.NotFound):
            await app.update(Supplier, {"memo": "theirs"}, key=key, **who)


async def test_fifty_interleaved_conversations_share_nothing(make_app, shop):
    requests, everyone_waits = [], asyncio.Barrier(50)

    def marks(value):
        return set(re.findall(r"tenant-\d+-", repr(value)))

    async def model(messages, info):
        requests.append(messages)
        (mark,) = marks(messages[-1].parts[-1])
        if messages[-1].parts[-1].part_kind == "tool-return":
            yield f"Done for {mark}"
            return
        await everyone_waits.wait()
        writes = [{"path": "memo", "value": f"{mark}memo"}]
        yield {
            0: DeltaToolCall("update_config", json.dumps({"writes": writes})),
            1: DeltaToolCall("echo", "{}"),
        }

    @cq.tool("Say whose record this is", skip_permission=True)
    def echo(context: cq.Context) -> str:
        shop.runs.append(context)
        return context.record.memo

    @cq.config(tools=["echo"])
    class Notes(Profile):
        pass

    app = await make_app(
        configs=[Notes], tools=[echo], model=FunctionModel(stream_function=model), model_timeout=80
    )

    async def converse(mark):
        await app.update(Notes, {"name": f"{mark}name"}, org=mark)
        chat = await app.chat(Notes, user="ann", org=mark)
        turn = await chat.say(f"{FOR_MODEL}, {mark}")
        assert f"Done for {mark}" in turn.text and marks([chat.opening.events, turn.events]) == {mark}
        assert marks(await app.get(Notes, org=mark)) == {mark}

    await asyncio.gather(*(converse(f"tenant-{n}-") for n in range(50)))
    assert [len(marks(seen)) for seen in (*requests, *shop.runs)] == [1] * 150
