"""The engine's HTTP face."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from fastapi import APIRouter, FastAPI
from fastapi.middleware.cors import CORSMiddleware

from confiqure.chat.engine import Engine
from confiqure.web import chat_routes, host_routes, pages, reply_routes
from confiqure.web.console import page as console_page
from confiqure.web.console import routes as console_routes
from confiqure.web.requests import answer_errors


def build_api(engine: Engine, routers: Iterable[APIRouter] = (), **options: Any) -> FastAPI:
    # FastAPI's own docs pages load scripts from a third party.
    # Its own spans and logs hold paths, queries and inputs, and so tokens and secrets.
    untraced: Any = {"telemetry": {"exclude": lambda _: True}}
    api = FastAPI(title="Confiqure", docs_url=None, redoc_url=None, **untraced, **options)
    api.state.engine = engine
    answer_errors(api)
    # No cookie is ever read, so a page on any origin can do only what its token allows.
    api.add_middleware(
        CORSMiddleware, allow_origins=["*"], allow_methods=["GET", "POST"], allow_headers=["*"]
    )
    console = (console_routes.router, console_page.router)
    for router in (
        chat_routes.router,
        reply_routes.router,
        host_routes.router,
        *console,
        *routers,
        pages.router,
    ):
        api.include_router(router)
    return api
