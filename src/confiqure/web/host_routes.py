"""The routes for a host's own servers. Each takes an API key, so they are closed until one exists."""

from __future__ import annotations

from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, FiniteFloat, StrictInt

from confiqure.chat.tool_search import search_tools
from confiqure.errors import BadInput, NotFound, Unauthorized
from confiqure.host.calls import PAGE
from confiqure.records.service import Service
from confiqure.records.workspace import Workspace, actor_of
from confiqure.store import api_keys
from confiqure.web import tokens
from confiqure.web.chat_routes import engine_of
from confiqure.web.requests import BULK, BoundedRoute

Json = dict[str, Any]
YEAR = 366 * 24 * 3600

router = APIRouter(prefix="/api/{ws}", route_class=BoundedRoute, tags=["host"])
ApiKey = Annotated[
    HTTPAuthorizationCredentials | None, Depends(HTTPBearer(scheme_name="ApiKey", auto_error=False))
]


async def _workspace_key(request: Request, ws: str, bearer: ApiKey) -> str:
    key = bearer.credentials if bearer else ""
    owner = await engine_of(request).store.read(lambda tx: api_keys.workspace_of(tx, key))
    if owner is None:
        raise Unauthorized("The API key is missing, unknown or revoked.")
    if owner != ws:
        raise NotFound("There is no such workspace.")
    return ws


AuthorizedKey = Annotated[str, Depends(_workspace_key)]
"""The `{ws}` of the path, once the API key is known to open it. It may have no manifest yet."""


async def _workspace(request: Request, key: AuthorizedKey) -> Workspace:
    return await engine_of(request).workspace(key)


Authorized = Annotated[Workspace, Depends(_workspace)]


async def _service(
    request: Request,
    workspace: Authorized,
    end: Annotated[str | None, Query(alias="configEnd")] = None,
    user: Annotated[str | None, Query(alias="endUserHandle")] = None,
    org: Annotated[str | None, Query(alias="organizationId")] = None,
    raw: bool = False,
) -> Service:
    # A misspelt owner would otherwise widen a read, or an erasure.
    if unknown := request.query_params.keys() - QUERY_NAMES:
        raise BadInput(f"There is no parameter {min(unknown)[:60]!r}. Known: {', '.join(QUERY_NAMES)}.")
    return Service(engine_of(request).store, workspace, end, user, org, raw)


QUERY_NAMES = (
    *("configEnd", "endUserHandle", "organizationId", "raw"),
    *("after", "limit", "deleted", "allOwners", "since", "format"),
)
Served = Annotated[Service, Depends(_service)]


async def _record_key(key: str) -> str | None:
    return None if key == "single" else key


Key = Annotated[str | None, Depends(_record_key)]
Limit = Annotated[int, Query(ge=1, le=PAGE)]
After = Annotated[int, Query(ge=0, lt=2**63)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class TokenRequest(Body):
    user: str | StrictInt = Field(alias="endUserHandle")
    org: str | StrictInt | None = Field(default=None, alias="organizationId")
    end: str = Field(alias="configEnd")
    roles: list[Annotated[str, Field(max_length=100)]] | None = Field(default=None, max_length=100)
    locale: str | None = Field(default=None, max_length=100)
    timezone: str | None = Field(default=None, max_length=100)
    ttl: FiniteFloat = Field(default=3600, le=YEAR)


class Change(Body):
    values: Json
    if_revision: StrictInt | None = Field(default=None, alias="ifRevision")


class Replay(Body):
    id: str | None = None


@router.post("/embed-tokens")
async def embed_token(request: Request, workspace: Authorized, body: TokenRequest) -> dict[str, str]:
    actor, vault = actor_of(body.user, body.org, body.roles or ()), engine_of(request).store.vault
    return {"token": tokens.mint(vault, workspace, actor, body.end, body.locale, body.timezone, body.ttl)}


@router.get("/objects")
async def list_objects(
    service: Served,
    after: str = "",
    limit: Limit = 100,
    deleted: bool = False,
    everyone: Annotated[bool, Query(alias="allOwners")] = False,
    since: FiniteFloat | AwareDatetime | None = None,
) -> Json:
    """One owner's records of `configEnd`, or all owners', oldest first."""
    since = since.timestamp() if isinstance(since, datetime) else since
    return await service.page(after, limit, deleted, everyone, since)


@router.post("/objects", openapi_extra=BULK)
async def create_object(service: Served, body: Change) -> Json:
    return await service.create(body.values, body.if_revision)


@router.get("/objects/{key}")
async def read_object(service: Served, key: Key) -> Json:
    """A live record. The key `single`, with `configEnd` and an owner, means that owner's only one."""
    return await service.read(key)


@router.patch("/objects/{key}", openapi_extra=BULK)
async def patch_object(service: Served, key: str, body: Change) -> Json:
    return await service.update(key, body.values, body.if_revision)


@router.delete("/objects/{key}", status_code=204)
async def delete_object(service: Served, key: Key) -> None:
    await service.delete(key)


@router.post("/objects/{key}/restore")
async def restore_object(service: Served, key: str) -> Json:
    return await service.restore(key)


@router.get("/objects/{key}/history")
async def object_history(service: Served, key: Key, after: After = 0, limit: Limit = 100) -> Json:
    return await service.history(key, after, limit)


@router.get("/consents")
async def list_consents(service: Served, after: After = 0, limit: Limit = 100) -> Json:
    return await service.consents(after, limit)


@router.get("/consents/export")
async def export_consents(service: Served, format: str = "csv") -> Response:
    text = await service.export_consents(format)
    return Response(text, media_type="text/csv" if format.lower() == "csv" else "application/json")


@router.get("/privacy/export")
async def export_subject(service: Served) -> Json:
    return await service.export()


@router.post("/privacy/erase")
async def erase_subject(service: Served, body: Body | None = None) -> dict[str, int]:
    return await service.erase()


@router.get("/failed-events")
async def failed_events(service: Served, after: After = 0, limit: Limit = 100) -> Json:
    return await service.failed_events(after, limit)


@router.post("/failed-events/replay")
async def replay_events(service: Served, body: Replay | None = None) -> Json:
    return await service.replay_events(body.id if body else None)


@router.get("/tools/search")
async def find_tools(
    workspace: Authorized, query: str, limit: Annotated[int, Query(ge=0, le=1000)] = 5
) -> Json:
    return {"items": await search_tools(list(workspace.catalog.tools.values()), query[:2000], limit)}
