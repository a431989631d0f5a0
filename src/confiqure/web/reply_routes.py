"""Where async tools reply. The URL is the credential: it is unguessable, and good for one reply."""

from __future__ import annotations

import asyncio
from typing import Any

from fastapi import APIRouter, Request

from confiqure.errors import BadInput
from confiqure.tools.replies import LocalReplies
from confiqure.web.chat_routes import engine_of
from confiqure.web.requests import BoundedRoute

router = APIRouter(prefix="/api/{ws}/replies/{token}", route_class=BoundedRoute, tags=["tools"])


async def _replies(request: Request, ws: str) -> LocalReplies:
    engine = engine_of(request)
    return LocalReplies(engine.store, await engine.workspace(ws))


@router.post("")
async def reply(request: Request, ws: str, token: str) -> dict[str, bool]:
    """The body is `{"result", "error"}`, where a non-blank error wins, or a link's `{"url", "label"}`."""
    body = await request.json()
    if not isinstance(body, dict) or not body.keys() & {"result", "error", "url"}:
        raise BadInput('Send {"result": ...} or {"error": "..."}.')
    await asyncio.to_thread((await _replies(request, ws)).send, token, body)
    return {"ok": True}


@router.get("/input")
async def call_input(request: Request, ws: str, token: str) -> dict[str, Any]:
    """The arguments of a call that is still open."""
    return await asyncio.to_thread((await _replies(request, ws)).input, token)
