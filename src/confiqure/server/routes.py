"""The routes behind `confiqure push`, `diff`, `status` and `rollback`, and those that probes call."""

from __future__ import annotations

import hmac
from typing import Annotated, Any

import prometheus_client as prometheus
import sqlalchemy as sa
from fastapi import APIRouter, Depends, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from confiqure.errors import NotFound, Unauthorized
from confiqure.playbook.differences import differences
from confiqure.records.outbox import iso
from confiqure.records.trial import try_version
from confiqure.records.versions import stored_manifest
from confiqure.server import pushing, workspaces
from confiqure.server.engine import ServerEngine, used_today
from confiqure.server.registry import until_all_know
from confiqure.store import api_keys, tables
from confiqure.store.database import Tx
from confiqure.web.host_routes import ApiKey
from confiqure.web.pages import on_loopback
from confiqure.web.requests import BULK, BoundedRoute

Json = dict[str, Any]

versions = APIRouter(prefix="/api/{ws}", route_class=BoundedRoute, tags=["versions"])
probes = APIRouter(route_class=BoundedRoute, tags=["operations"])

SCHEMAS = BULK | {"x-depth": 100}
"""JSON Schema takes several levels for each level of a class."""
VERSIONS_LISTED = 20


async def _engine(request: Request) -> ServerEngine:
    engine: ServerEngine = request.app.state.engine
    return engine


Served = Annotated[ServerEngine, Depends(_engine)]


async def _developer(engine: Served, ws: str, bearer: ApiKey) -> str:
    """A workspace's key also pushes to its sandbox, but never the other way round."""
    owner = await engine.store.read(
        lambda tx: api_keys.workspace_of(tx, bearer.credentials if bearer else "")
    )
    if owner is None:
        raise Unauthorized("The API key is missing, unknown or revoked.")
    if ws not in (owner, owner + workspaces.SANDBOX):
        raise NotFound("There is no such workspace.")
    return ws


Developer = Annotated[str, Depends(_developer)]


class Rollback(BaseModel):
    model_config = ConfigDict(extra="forbid")

    to: int | None = Field(default=None, gt=0, lt=2**31)


@versions.post("/versions", openapi_extra=SCHEMAS)
async def push(engine: Served, key: Developer, body: pushing.Push) -> Json:
    """Make the next version, unless nothing changes. Once it answers, every replica uses that version."""
    allowed = engine.settings.allow_private_hosts
    host_url = None if body.host_url is None else pushing.checked_host_url(body.host_url, allowed)
    plan, number = await pushing.push(engine.store, key, body, host_url)
    await until_all_know()
    return _moved(plan, number, host_url)


@versions.post("/rollback")
async def rollback(engine: Served, key: Developer, body: Rollback | None = None) -> Json:
    to = body.to if body else None
    plan, number = await engine.store.write(lambda tx: pushing.roll_back(tx, engine.store, key, to))
    await until_all_know()
    return _moved(plan, number, None)


def _moved(plan: pushing.Plan, number: int, host_url: str | None) -> Json:
    has_host = host_url or plan.row.settings.get("host_url")
    return {
        "workspace": plan.row.key,
        "previous": plan.row.version,
        "version": number,
        "changes": differences(plan.old, plan.new),
        "warning": "" if has_host else pushing.needing_host(plan.new.manifest),
    }


@versions.post("/diff", openapi_extra=SCHEMAS)
async def diff(engine: Served, key: Developer, body: pushing.Push) -> Json:
    """What this push would change, and which stored records would need repair. It writes nothing."""
    plan = await pushing.planned(engine.store, key, body)
    tried = await engine.store.read(lambda tx: try_version(tx, engine.store.vault, key, plan.old, plan.new))
    changes = differences(plan.old, plan.new)
    return {"workspace": key, "version": plan.row.version, "changes": changes, "records": tried}


@versions.get("/manifest")
async def manifest(engine: Served, key: Developer) -> Json:
    return (await engine.workspace(key)).catalog.manifest.model_dump(mode="json")


@versions.get("/status")
async def status(engine: Served, key: Developer) -> Json:
    return await engine.store.read(lambda tx: _status(tx, key))


def _status(tx: Tx, key: str) -> Json:
    row, records, outbox, made = workspaces.named(tx, key), tables.records, tables.outbox, tables.manifests
    in_use = stored_manifest(tx, key, row.version)
    live = sa.select(records.c.end, sa.func.count()).filter_by(workspace=key, state="live")
    events = sa.select(outbox.c.status, sa.func.count()).filter_by(workspace=key).group_by(outbox.c.status)
    newest = sa.select(made.c.number, made.c.created).filter_by(workspace=key).order_by(made.c.number.desc())
    counts = {row[0]: row[1] for row in tx.execute(live.group_by(records.c.end))}
    return {
        "workspace": key,
        "version": row.version,
        "hostUrl": row.settings.get("host_url"),
        "origins": row.settings.get("origins", []),
        "endpoints": [
            {"end": e.end, "name": e.name, "records": counts.get(e.end, 0)} for e in in_use.endpoints
        ],
        "tools": [tool.name for tool in in_use.tools],
        "versions": [
            {"number": n, "created": iso(at)} for n, at in tx.execute(newest.limit(VERSIONS_LISTED))
        ],
        "events": {"queued": 0, "failed": 0} | {row[0]: row[1] for row in tx.execute(events)},
        "modelTokensToday": used_today(tx, key),
    }


@probes.get("/healthz")
async def alive() -> Json:
    return {"ok": True}


@probes.get("/readyz")
async def ready(engine: Served) -> Json:
    """503 while the database does not answer."""
    await engine.store.read(lambda tx: tx.execute(sa.select(1)).all())
    return {"ok": True}


@probes.get("/metrics", response_class=Response)
async def metrics(request: Request, engine: Served) -> Response:
    """With the metrics token as bearer. Without one set, only for this machine."""
    if token := engine.settings.metrics_token:
        given = request.headers.get("authorization", "").removeprefix("Bearer ")
        allowed = hmac.compare_digest(given.encode(), token.encode())
    else:
        allowed = on_loopback(request) and bool(
            request.client and request.client.host in ("127.0.0.1", "::1")
        )
    if not allowed:
        raise Unauthorized("Metrics need CONFIQURE_METRICS_TOKEN as the bearer.")
    text = prometheus.generate_latest(engine.telemetry.registry)
    return Response(text, media_type=prometheus.CONTENT_TYPE_LATEST)
