"""A host's classes, tools, hook and policy, and the manifest that they make."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable
from typing import Any

from pydantic import BaseModel, TypeAdapter

from confiqure.declare.decorators import declared
from confiqure.declare.manifest import EndpointSpec, Manifest
from confiqure.declare.schema import schema_of
from confiqure.declare.signature import Signature
from confiqure.declare.tools import as_tool
from confiqure.errors import DefinitionError


class Declarations:
    def __init__(
        self,
        configs: Iterable[type] = (),
        tools: Iterable[Any] = (),
        hook: Callable[..., Any] | None = None,
        on_permission: Callable[..., Any] | None = None,
    ) -> None:
        if isinstance(configs, type) or callable(tools):
            raise DefinitionError("configs and tools are lists, as in configs=[Alerts], tools=[send_test].")
        classes = list(dict.fromkeys(configs))
        signatures = [Signature(as_tool(tool)) for tool in tools]
        endpoints = [endpoint_of(cls) for cls in classes]
        self.manifest = Manifest(
            endpoints=endpoints,
            tools=[signature.spec for signature in signatures],
            hook=hook is not None,
            policy=on_permission is not None,
        )
        self.classes = {endpoint.end: cls for endpoint, cls in zip(endpoints, classes, strict=True)}
        self.tools = {signature.spec.name: signature for signature in signatures}
        self.hook, self.on_permission = hook, on_permission


def endpoint_of(cls: type) -> EndpointSpec:
    name, marked = getattr(cls, "__name__", repr(cls)), declared(cls)
    if marked is None:
        raise DefinitionError(f"{name} is not marked. Put @cq.config on the class.")
    if not (issubclass(cls, BaseModel) or dataclasses.is_dataclass(cls)):
        raise DefinitionError(f"{name} has no typed fields. Make it a Pydantic model or a dataclass.")
    return EndpointSpec.of(
        name,
        **marked.options,
        schema=schema_of(cls, name),
        protect=getattr(cls, "__cq_protect__", False),
        tool_gates=list(getattr(cls, "__cq_tool_gates__", ())),
        host_check=marked.check is not None or _runs_code(TypeAdapter(cls).core_schema),
    )


def _runs_code(node: Any) -> bool:
    """Whether validating takes more than the JSON Schema says: a validator, a factory, a date's bounds."""
    if isinstance(node, list | tuple):
        return any(_runs_code(item) for item in node)
    if not isinstance(node, dict):
        return False
    kind = str(node.get("type"))
    if kind.startswith("function-"):
        module = getattr(node["function"]["function"], "__module__", None) or ""
        if module not in ("pydantic.networks", "pydantic.types"):
            return True
    if kind in ("date", "time", "datetime", "timedelta") and node.keys() & LIMITS_OUTSIDE_SCHEMA:
        return True
    if node.get("post_init") or node.get("default_factory") not in (None, list, dict, set):
        return True
    return any(_runs_code(v) for k, v in node.items() if k not in ("metadata", "serialization", "default"))


LIMITS_OUTSIDE_SCHEMA = {"ge", "le", "gt", "lt", "now_op", "tz_constraint"}
