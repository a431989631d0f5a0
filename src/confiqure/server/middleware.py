"""What every request passes through: it is measured and logged, and counted against a rate limit."""

from __future__ import annotations

import logging
import math
import time
from collections import Counter
from collections.abc import Hashable
from contextlib import suppress
from http import HTTPMethod

from opentelemetry import propagate, trace
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from confiqure.errors import Unauthorized
from confiqure.server.settings import Settings
from confiqure.server.telemetry import Telemetry
from confiqure.store.vault import Vault
from confiqure.web import tokens
from confiqure.web.requests import problem

log = logging.getLogger("confiqure")

PROBES = ("/healthz", "/readyz", "/metrics")
WINDOW_SECONDS = 60


class Observed:
    """A request is named by its route's pattern. Its own path and query may hold a token."""

    def __init__(self, app: ASGIApp, telemetry: Telemetry) -> None:
        self.app, self.telemetry = app, telemetry

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in PROBES:
            return await self.app(scope, receive, send)
        started, answered = time.perf_counter(), False

        async def sending(message: Message) -> None:
            nonlocal answered
            if message["type"] == "http.response.start":
                answered = True
                self._note(scope, span, message["status"], time.perf_counter() - started)
            await send(message)

        parent = propagate.extract(Headers(scope=scope))
        opened = self.telemetry.span("request", context=parent, kind=trace.SpanKind.SERVER)
        with opened as span, self.telemetry.in_flight.track_inprogress():
            try:
                await self.app(scope, receive, sending)
            except Exception:
                log.exception("A request failed", extra={"event": "request_failed"})
                if not answered:
                    await problem(500, "The server failed. Its log has the cause.")(scope, receive, sending)

    def _note(self, scope: Scope, span: trace.Span, status: int, seconds: float) -> None:
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "OTHER"
        route = getattr(scope.get("route"), "path", "(none)")
        self.telemetry.requests.labels(method, route, status).observe(seconds)
        span.update_name(f"{method} {route}")
        span.set_attributes(
            {"http.request.method": method, "http.route": route, "http.response.status_code": status}
        )
        if status >= 500:
            span.set_status(trace.StatusCode.ERROR)
        known = {"workspace": scope.get("path_params", {}).get("ws")} if status < 300 else {}
        facts = {"event": "request", "status": status, "ms": round(seconds * 1000, 1), **known}
        log.info("%s %s", method, route, extra=facts)


class RateLimited:
    """Counts by the minute, in this replica's memory: a chat user by name, and anyone else by address."""

    def __init__(self, app: ASGIApp, settings: Settings, vault: Vault, telemetry: Telemetry) -> None:
        self.app, self.settings, self.vault, self.telemetry = app, settings, vault, telemetry
        self._counts: Counter[Hashable] = Counter()
        self._until = 0.0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not scope["path"].startswith("/api/"):
            return await self.app(scope, receive, send)
        if (now := time.monotonic()) >= self._until:
            self._counts, self._until = Counter(), now + WINDOW_SECONDS
        who, limit = self._caller(scope)
        self._counts[who] += 1
        if not limit or self._counts[who] <= limit:
            return await self.app(scope, receive, send)
        self.telemetry.limited.labels("rate").inc()
        wait = math.ceil(self._until - now)
        detail = f"Over {limit:,} requests in a minute. Try again in {wait} s."
        await problem(429, detail, {"retry-after": str(wait)})(scope, receive, send)

    def _caller(self, scope: Scope) -> tuple[Hashable, int]:
        bearer = Headers(scope=scope).get("authorization", "").rpartition(" ")[2]
        with suppress(Unauthorized):
            grant = tokens.verify(self.vault, bearer, scope["path"].split("/")[2])
            return (grant.workspace, grant.actor.org, grant.actor.user), self.settings.user_rate
        return (scope.get("client") or ("",))[0], self.settings.address_rate
