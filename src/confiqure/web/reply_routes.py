"""Where a remote tool comes back to. What the engine gave it with the call is its credential."""

from __future__ import annotations

import asyncio
import logging
import re
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from confiqure.errors import BadInput, NoSuchRecord, Unauthorized
from confiqure.records.data import Data
from confiqure.records.workspace import actor_of
from confiqure.tools.replies import LocalReplies
from confiqure.web.chat_routes import engine_of
from confiqure.web.requests import BoundedRoute

router = APIRouter(prefix="/api/{ws}", route_class=BoundedRoute, tags=["tools"])
_BEARER = HTTPBearer(scheme_name="CallToken", auto_error=False)


async def _given(bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)]) -> str:
    return bearer.credentials if bearer else ""


Given = Annotated[str, Depends(_given)]


async def _replies(request: Request, ws: str) -> LocalReplies:
    engine = engine_of(request)
    return LocalReplies(engine.store, await engine.workspace(ws))


@router.post("/replies/{token}")
async def reply(request: Request, ws: str, token: str) -> dict[str, bool]:
    """The body is `{"result", "error"}`, where a non-blank error wins, or a link's `{"url", "label"}`."""
    body = await request.json()
    if not isinstance(body, dict) or not body.keys() & {"result", "error", "url"}:
        raise BadInput('Send {"result": ...} or {"error": "..."}.')
    await asyncio.to_thread((await _replies(request, ws)).send, token, body)
    return {"ok": True}


@router.post("/replies")
async def reply_by_bearer(request: Request, ws: str, token: Given) -> dict[str, bool]:
    """The same, with the token as bearer, where no proxy logs it."""
    return await reply(request, ws, token)


@router.get("/replies/{token}/input")
async def call_input(request: Request, ws: str, token: str) -> dict[str, Any]:
    """The arguments of a call that is still open."""
    return await asyncio.to_thread((await _replies(request, ws)).input, token)


@router.get("/replies/input")
async def call_input_by_bearer(request: Request, ws: str, token: Given) -> dict[str, Any]:
    return await call_input(request, ws, token)


@router.get("/tool-context/record")
async def context_record(request: Request, ws: str, token: Given) -> dict[str, Any]:
    """The open record of a call whose `X-Confiqure-Context`, given as bearer, was too small to hold it."""
    engine = engine_of(request)
    workspace = await engine.workspace(ws)
    claims = workspace.host.claims(token)
    if not claims.get("fetch") or (context := claims["context"])["workspace"] != ws:
        raise Unauthorized("The context is missing, forged or expired.")
    actor, playbook = actor_of(context["user"], context["org"]), workspace.catalog.playbook(context["end"])
    record = await Data(engine.store, workspace, playbook, actor).find(context["key"])
    if record is None:
        raise NoSuchRecord
    return record.context(workspace, actor).values


def _hide_tokens(record: logging.LogRecord) -> bool:
    """A reply URL is a credential. The call's id, before the dot, is left for tracing."""
    if isinstance(record.args, tuple):
        record.args = tuple(
            re.sub(r"(/api/[^/]+/replies/[^./?]*\.)[^/?]+", r"\1hidden", part)
            if isinstance(part, str)
            else part
            for part in record.args
        )
    return True


logging.getLogger("uvicorn.access").addFilter(_hide_tokens)
