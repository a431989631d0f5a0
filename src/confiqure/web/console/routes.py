"""What only the console reads. Tokens, replay and the consent export are the host routes' own."""

from __future__ import annotations

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request

from confiqure.store.store import Store
from confiqure.web.chat_routes import engine_of
from confiqure.web.console import audit, charts, conversations, endpoints, records
from confiqure.web.console.conversations import Days
from confiqure.web.console.paging import Text
from confiqure.web.host_routes import Authorized
from confiqure.web.requests import BoundedRoute

Json = dict[str, Any]

router = APIRouter(prefix="/api/{ws}/console", route_class=BoundedRoute, include_in_schema=False)


async def _store(request: Request) -> Store:
    return engine_of(request).store


Db = Annotated[Store, Depends(_store)]


@router.get("/workspace")
async def workspace(ws: Authorized) -> Json:
    listed = [endpoints.summary(playbook) for playbook in ws.catalog.playbooks.values()]
    in_browser = [tool.name for tool in ws.catalog.tools.values() if not tool.spec.server_side]
    about = {"key": ws.key, "version": ws.version, "hook": ws.catalog.manifest.hook}
    return about | {"endpoints": listed, "browser_tools": in_browser}


@router.get("/endpoint")
async def endpoint(ws: Authorized, db: Db, end: Text) -> Json:
    playbook = ws.catalog.playbook(end)
    counts = await db.read(lambda tx: endpoints.record_counts(tx, ws.key, playbook.end))
    return endpoints.described(ws.catalog, playbook) | {"records": counts}


@router.get("/figures")
async def figures(ws: Authorized, db: Db, days: Days = 30, end: Text = "") -> Json:
    return await db.read(lambda tx: charts.figures(tx, ws, days, end))


@router.get("/records")
async def list_records(ws: Authorized, db: Db, wanted: Annotated[records.RecordFilter, Query()]) -> Json:
    return await db.read(lambda tx: records.listing(tx, ws, wanted))


@router.get("/record")
async def record(ws: Authorized, db: Db, key: Text) -> Json:
    return await db.read(lambda tx: records.one(tx, db.vault, ws, key))


@router.get("/history")
async def history(ws: Authorized, db: Db, key: Text, after: Text = "") -> Json:
    return await db.read(lambda tx: records.history(tx, db.vault, ws, key, after))


@router.get("/conversations")
async def list_conversations(
    ws: Authorized, db: Db, wanted: Annotated[conversations.ConversationFilter, Query()]
) -> Json:
    return await db.read(lambda tx: conversations.listing(tx, ws, wanted))


@router.get("/transcript")
async def transcript(
    ws: Authorized, db: Db, id: Text, after: Annotated[int, Query(ge=0, lt=2**31)] = 0
) -> Json:
    return await db.read(lambda tx: conversations.transcript(tx, ws.key, id, after))


@router.get("/consents")
async def consents(ws: Authorized, db: Db, wanted: Annotated[audit.ConsentFilter, Query()]) -> Json:
    return await db.read(lambda tx: audit.decisions(tx, ws.key, wanted))


@router.get("/events")
async def events(ws: Authorized, db: Db, after: Text = "") -> Json:
    return await db.read(lambda tx: audit.undelivered(tx, ws.key, after))
