"""What every route shares: bounded JSON bodies, and errors as RFC 9457 problem details."""

from __future__ import annotations

import logging
from collections.abc import Callable, Coroutine
from http import HTTPStatus
from typing import Any

import sqlalchemy as sa
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute
from pydantic_core import from_json
from starlette.exceptions import HTTPException

from confiqure.errors import BadInput, ConfiqureError, TooLarge

log = logging.getLogger("confiqure")

MAX_BODY, MAX_BULK_BODY, MAX_DEPTH = 1_100_000, 10 * 2**20 + 100_000, 32
BULK = {"x-bulk": True}
"""Give it as a route's `openapi_extra` to allow the larger body."""


class BoundedRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler = super().get_route_handler()
        limit = MAX_BULK_BODY if (self.openapi_extra or {}).get("x-bulk") else MAX_BODY

        async def bounded(request: Request) -> Response:
            if request.method != "GET":
                await _read_body(request, limit, (self.openapi_extra or {}).get("x-depth", MAX_DEPTH))
            response = await handler(request)
            response.headers.setdefault("cache-control", "no-store")
            return response

        return bounded


async def _read_body(request: Request, limit: int, depth: int) -> None:
    """Leaves the body, and its JSON, where Starlette caches them."""
    too_large, body = TooLarge(f"The body may be {limit // 10**6} MB at most."), bytearray()
    if int(request.headers.get("content-length") or 0) > limit:
        raise too_large
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise too_large
    request._body = bytes(body)
    try:
        request._json = from_json(body, allow_inf_nan=False) if body else None
    except ValueError as error:
        raise BadInput(f"The body is not valid JSON: {error}.") from None
    level = [request._json]
    for _ in range(depth + 1):
        level = [
            v
            for node in level
            if isinstance(node, dict | list)
            for v in (node.values() if isinstance(node, dict) else node)
        ]
    if level:
        raise BadInput(f"The body may be nested {depth} deep at most.")


def problem(status: int, detail: str, headers: Any = None, **more: Any) -> JSONResponse:
    body = {
        "type": "about:blank",
        "title": HTTPStatus(status).phrase,
        "status": status,
        "detail": detail,
        **more,
    }
    headers = {"www-authenticate": "Bearer"} if status == 401 else headers
    return JSONResponse(body, status, headers, "application/problem+json")


def answer_errors(api: FastAPI) -> None:
    @api.exception_handler(ConfiqureError)
    async def ours(_: Request, error: ConfiqureError) -> Response:
        return problem(error.status, str(error), code=type(error).__name__, **error.details())

    @api.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> Response:
        if isinstance(error.body, bytes) and error.body:
            return problem(422, "Send the header Content-Type: application/json.", code="BadInput")
        # Never with the input, which may be a secret.
        faults = [f"{'.'.join(map(str, e['loc'][1:] or e['loc']))}: {e['msg']}" for e in error.errors()[:5]]
        return problem(422, "; ".join(faults), code="BadInput")

    @api.exception_handler(HTTPException)
    async def routing(_: Request, error: HTTPException) -> Response:
        return problem(error.status_code, error.detail, error.headers)

    @api.exception_handler(sa.exc.OperationalError)
    @api.exception_handler(sa.exc.InternalError)  # as when PostgreSQL cannot write its log
    async def database(_: Request, error: sa.exc.DBAPIError) -> Response:
        log.error("The database refused a request: %s", error.orig, extra={"event": "database_failed"})
        return problem(503, "The database is not available. Try again.", {"retry-after": "1"})
