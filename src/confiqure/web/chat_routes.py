"""The routes behind the chat page. Each takes an embed token."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Header, Query, Request
from fastapi.responses import JSONResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel, Field
from sse_starlette import EventSourceResponse

from confiqure import phrases
from confiqure.chat import handoff, lookups, views
from confiqure.chat.actions import Action
from confiqure.chat.conversation import Conversation
from confiqure.chat.engine import Engine
from confiqure.errors import BadInput, NotFound
from confiqure.web import tokens
from confiqure.web.requests import BULK, BoundedRoute
from confiqure.web.stream import event_stream

Json = dict[str, Any]

router = APIRouter(prefix="/api/{ws}", route_class=BoundedRoute, tags=["chat"])
Bearer = Annotated[
    HTTPAuthorizationCredentials | None, Depends(HTTPBearer(scheme_name="EmbedToken", auto_error=False))
]


def engine_of(request: Request) -> Engine:
    engine: Engine = request.app.state.engine
    return engine


async def _grant(request: Request, ws: str, bearer: Bearer) -> tokens.Grant:
    return tokens.verify(engine_of(request).store.vault, bearer.credentials if bearer else "", ws)


Granted = Annotated[tokens.Grant, Depends(_grant)]


async def _conversation(request: Request, id: str, grant: Granted) -> Conversation:
    engine = engine_of(request)
    return Conversation(engine, await engine.workspace(grant.workspace), grant.actor, grant.end, id)


Mine = Annotated[Conversation, Depends(_conversation)]


class Opening(BaseModel):
    tab: str | None = Field(default=None, pattern=r"^[\w.:-]{0,100}$")
    locale: str | None = Field(default=None, max_length=100)
    timezone: str | None = Field(default=None, max_length=100)


class Message(BaseModel):
    id: str
    text: str


class Answer(BaseModel):
    value: Any = None
    error: str | None = None


class NamedAction(Action):
    id: str


@router.post("/conversations")
async def open_conversation(request: Request, grant: Granted, body: Opening | None = None) -> Json:
    engine, body = engine_of(request), body or Opening()
    workspace = await engine.workspace(grant.workspace)
    locale = grant.locale or _if_known(tokens.checked_locale, body.locale)
    timezone = grant.timezone or _if_known(tokens.checked_zone, body.timezone)
    opened, resumed = await Conversation.open(
        engine, workspace, grant.actor, grant.end, body.tab or "", locale, timezone
    )
    translated, home = phrases.for_locale(engine.translations, locale), workspace.catalog.playbook(grant.end)
    return {
        "id": opened.id,
        "title": translated.get(home.title, home.title),
        "resumed": resumed,
        "lastEventId": (await opened.look()).row.seq,
        "user": grant.actor.user,
        "locale": locale,
        "browserTools": lookups.browser_tools(workspace, home),
        "phrases": translated,
    }


def _if_known(check: Callable[[str | None], str | None], value: str | None) -> str | None:
    """A browser's own setting that we do not know is no reason to refuse the chat."""
    with suppress(BadInput):
        return check(value)
    return None


@router.post("/conversations/{id}/messages", status_code=202)
async def post_message(conversation: Mine, body: Message) -> Json:
    await conversation.post(body.id, body.text)
    return {"id": body.id}


@router.post("/conversations/{id}/cards/{card}")
async def answer_card(conversation: Mine, card: str, body: Answer) -> Json:
    return _receipt(*await conversation.answer(card, body.value, body.error))


@router.post("/conversations/{id}/actions")
async def act(conversation: Mine, body: NamedAction) -> Json:
    return _receipt(body.id, await conversation.act(body.id, body))


def _receipt(input_id: str, events: list[Json]) -> Json:
    return {
        "id": input_id,
        "rejections": [r for e in events if e["type"] == "rejected" for r in e["rejections"]],
    }


@router.post("/conversations/{id}/submit", openapi_extra=BULK)
async def submit(conversation: Mine, body: handoff.HandOff) -> Json:
    return await handoff.submit(conversation, body)


@router.post("/conversations/{id}/stop", status_code=204)
async def stop(conversation: Mine) -> None:
    await conversation.stop()


@router.get("/conversations/{id}/events", response_class=EventSourceResponse)
async def events(
    conversation: Mine, grant: Granted, last_event_id: Annotated[int, Header(ge=0, lt=2**31)] = 0
) -> EventSourceResponse:
    await conversation.look()
    return event_stream(conversation.engine.store, conversation.id, last_event_id, grant.expires)


@router.get("/conversations/{id}/view")
async def view(conversation: Mine) -> JSONResponse:
    return JSONResponse(views.view(await conversation.look()))


@router.get("/conversations/{id}/records")
async def records(
    conversation: Mine, query: str = "", offset: Annotated[int, Query(ge=0, lt=2**31)] = 0
) -> Json:
    return await lookups.records(await conversation.look(), query, offset)


@router.get("/conversations/{id}/history")
async def history(conversation: Mine) -> Json:
    return {"revisions": await lookups.history(await conversation.look())}


@router.get("/conversations/{id}/choices")
async def choices(conversation: Mine, path: str, query: str = "") -> Json:
    return {"choices": await lookups.choices(await conversation.look(), path, query)}


@router.get("/chat/{slug}/frontend-tools")
async def frontend_tools(request: Request, ws: str, slug: str, bearer: Bearer, t: str = "") -> list[str]:
    engine = engine_of(request)
    grant = tokens.verify(engine.store.vault, bearer.credentials if bearer else t, ws)
    workspace = await engine.workspace(ws)
    home = workspace.catalog.playbook(grant.end)
    if home.slug != slug:
        raise NotFound("There is no such endpoint.")
    return lookups.browser_tools(workspace, home)
