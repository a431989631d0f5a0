"""Tools that are ordinary FastAPI routes: finding their URLs, and refusing those that cannot work."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from typing import Any

from pydantic import TypeAdapter

from confiqure.declare.signature import Signature
from confiqure.declare.tools import Tool, as_tool
from confiqure.errors import DefinitionError


def route_signature(endpoint: Callable[..., Any], path: str) -> Signature:
    tool = as_tool(endpoint)
    options: dict[str, Any] = tool.options | {"url": tool.options.get("url") or path}
    return Signature(Tool(tool.name, tool.description, None, endpoint, **options))


def route_tools(value: object) -> list[Tool]:
    """If `value` is a FastAPI app, each of its routes that carries `@cq.tool`, with its path as the URL."""
    if not any(cls.__module__ == "fastapi.applications" for cls in type(value).__mro__):
        return []
    return [_checked(route, prefix + route.path) for prefix, route in _marked_routes(value, "")]


def _marked_routes(app: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    from fastapi import routing

    # Older versions of FastAPI copy an included router's routes into the app's own list.
    for route in getattr(routing, "iter_route_contexts", iter)(app.routes):
        if hasattr(getattr(route, "endpoint", None), "__cq_tool__"):
            yield prefix, route
        elif getattr(route, "routes", None):
            yield from _marked_routes(route, prefix + route.path)


def _checked(route: Any, path: str) -> Tool:
    signature = route_signature(route.endpoint, path)
    where = f"{signature.label} ({path})"
    if "POST" not in route.methods or "{" in str(signature.spec.url):
        raise DefinitionError(f"{where} must be a POST route with no parameters in its path.")
    if not _checks_signature(route.dependant):
        raise DefinitionError(
            f"{where} is open to anyone. Make signed = cq.Signed(), and add dependencies=[Depends(signed)]."
        )
    if any(parameter.name in signature.injected for parameter in route.dependant.body_params):
        raise DefinitionError(
            f"{where}: write its context as Annotated[cq.Context, Depends(signed.context)]."
        )
    if signature.plain and not signature.whole:
        raise DefinitionError(
            f"{where}: FastAPI does not read plain parameters from the body. Take one model."
        )
    sent_by_fastapi = not signature.spec.replies_later
    if sent_by_fastapi and '"writeOnly": true' in json.dumps(TypeAdapter(signature.returns).json_schema()):
        raise DefinitionError(
            f"{where}: FastAPI would send a SecretStr as stars. Return Annotated[str, cq.Secret()] instead."
        )
    return signature.tool


def _checks_signature(dependant: Any) -> bool:
    return any(
        getattr(inner.call, "checks_signature", False) or _checks_signature(inner)
        for inner in dependant.dependencies
    )
