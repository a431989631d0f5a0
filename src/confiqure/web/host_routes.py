"""The routes for a host's own servers. Each takes an API key, so they are closed until one exists."""

from __future__ import annotations

from typing import Annotated

from fastapi import APIRouter, Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from confiqure.errors import NotFound, Unauthorized
from confiqure.records.workspace import Workspace
from confiqure.store import api_keys
from confiqure.web.chat_routes import engine_of
from confiqure.web.requests import BoundedRoute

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
