"""One replica, as an ASGI app."""

from __future__ import annotations

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI
from starlette.middleware import Middleware

from confiqure.chat.worker import Worker
from confiqure.server import routes
from confiqure.server.engine import ServerEngine
from confiqure.server.middleware import Observed, RateLimited
from confiqure.server.settings import Settings
from confiqure.server.telemetry import Telemetry, flush_spans
from confiqure.store.store import Store
from confiqure.web.api import build_api

log = logging.getLogger("confiqure")


def create_server(store: Store, settings: Settings, telemetry: Telemetry | None = None) -> FastAPI:
    telemetry = telemetry or Telemetry()
    engine = ServerEngine(store, settings, telemetry)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        worker = Worker(engine)
        worker.start()
        log.info("Serving at %s", settings.public_url, extra={"event": "started"})
        yield
        await worker.stop()
        store.database.engine.dispose()
        flush_spans()
        log.info("Stopped", extra={"event": "stopped"})

    return build_api(
        engine,
        [routes.versions, routes.probes],
        lifespan=lifespan,
        middleware=[
            Middleware(Observed, telemetry),
            Middleware(RateLimited, settings, store.vault, telemetry),
        ],
    )
