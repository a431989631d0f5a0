"""The manifest: all that the engine knows of a host's classes and tools, as plain JSON."""

from __future__ import annotations

import hashlib
from functools import cached_property
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, JsonValue, PositiveFloat, ValidationError

from confiqure.errors import DefinitionError

Json = dict[str, Any]
P = TypeVar("P", bound="Part")


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, validate_by_name=True, serialize_by_alias=True)

    @classmethod
    def of(cls: type[P], where: str, /, **values: Any) -> P:
        try:
            return cls(**values)
        except ValidationError as error:
            first = error.errors()[0]
            raise DefinitionError(f"{where}: {first['loc'][0]}: {first['msg']}.") from None


class ToolGateSpec(Part):
    tool: str
    requires: str
    message: str = ""


class EndpointSpec(Part):
    name: str
    end: str
    type: Literal["single", "multi"] = "single"
    scope: Literal["limited", "unlimited"] = "limited"
    data_scope: Literal["org", "user"] = "org"
    tools: list[str] = []
    roles: list[str] = []
    protect: bool = False
    tool_gates: list[ToolGateSpec] = []
    host_check: bool = False
    """Whether the host has validators or a `check` that the schema cannot express."""
    json_schema: Json = Field(alias="schema")
    """With no `$ref`, and with our markers under `x-cq`."""


class ToolSpec(Part):
    name: str
    description: str
    parameters: Json
    returns: Json | None = None
    server_side: bool = True
    async_reply: bool = False
    skip_permission: bool = False
    overrides_built_in_tool: bool = False
    defer: Literal["auto", "never"] | None = None
    metadata: JsonValue = None
    writes: str | None = None
    idempotent: bool = False
    timeout: PositiveFloat | None = None
    roles: list[str] = []
    url: str | None = None
    """Where a remote host serves the tool, if not through its `Receiver`: whole, or a path on the host."""
    takes_context: bool = False
    """Whether its handler wants the open record. A remote tool is sent the record only then."""

    @property
    def replies_later(self) -> bool:
        return self.async_reply and self.server_side

    @property
    def seconds(self) -> float:
        return self.timeout or (24 * 3600 if self.replies_later else 300)


class Manifest(Part):
    format: Literal[1] = 1
    endpoints: list[EndpointSpec] = []
    tools: list[ToolSpec] = []
    hook: bool = False
    hook_url: str | None = None
    """Where a remote host takes events, if not through its `Receiver`."""
    policy: bool = False
    """Whether the host has an `on_permission`."""

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()
