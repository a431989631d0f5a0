"""Declaring tools: the `tool` decorator, and `Tool` for those made without one."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterable
from datetime import timedelta
from typing import Any, TypedDict, TypeVar, Unpack, overload

from confiqure.declare.copilot_tools import is_sdk_tool, sdk_tool_arguments
from confiqure.declare.options import Defer, name_list, one_of
from confiqure.errors import DefinitionError

F = TypeVar("F", bound=Callable[..., Any])


class ToolOptions(TypedDict, total=False):
    server_side: bool
    async_reply: bool
    skip_permission: bool
    overrides_built_in_tool: bool
    defer: Defer | str | None
    metadata: Any
    writes: str | None
    idempotent: bool
    timeout: float | timedelta | None
    roles: Iterable[str] | None
    url: str | None


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


class Tool:
    """A tool of the host.

    With `parameters` (a JSON Schema) the handler gets the arguments as one dict, or as keywords if it
    names them. Without, the handler's signature gives the parameters.
    """

    def __init__(
        self,
        name: str,
        description: str,
        parameters: dict[str, Any] | None = None,
        handler: Callable[..., Any] | None = None,
        **options: Unpack[ToolOptions],
    ) -> None:
        if unknown := options.keys() - ToolOptions.__optional_keys__:
            known = ", ".join(sorted(ToolOptions.__optional_keys__))
            raise DefinitionError(f"Tool {name}: there is no option {unknown.pop()!r}. Use one of {known}.")
        if not (description or "").strip():
            raise DefinitionError(f"Tool {name} has no description. Pass one, or write a docstring.")
        self.name, self.description = name, description.strip()
        self.parameters, self.handler = parameters, handler
        self.options: dict[str, Any] = {**options, "roles": name_list(options.get("roles"), f"{name}: roles")}
        if (defer := options.get("defer")) is not None:
            self.options["defer"] = one_of(Defer, defer, f"Tool {name}: defer")
        if isinstance(timeout := options.get("timeout"), timedelta):
            self.options["timeout"] = timeout.total_seconds()


@overload
def tool(description: F, /) -> F: ...
@overload
def tool(
    description: str | None = None, *, name: str | None = None, **options: Unpack[ToolOptions]
) -> Callable[[F], F]: ...
def tool(description: Any = None, *, name: str | None = None, **options: Unpack[ToolOptions]) -> Any:
    """Mark a function or method as a tool that a conversation may call."""
    if callable(description):
        return tool()(description)

    def mark(function: F) -> F:
        text = inspect.getdoc(function) if description is None else description
        made = Tool(name or snake_case(function.__name__), text or "", **options)
        getattr(function, "__func__", function).__cq_tool__ = made  # type: ignore[union-attr]
        return function

    return mark


def as_tool(source: Any) -> Tool:
    """The `Tool` for a marked function, or for a tool of the Copilot SDK. A bound method keeps its object."""
    if isinstance(source, Tool):
        return source
    if is_sdk_tool(source):
        return Tool(**sdk_tool_arguments(source))
    made: Tool | None = getattr(source, "__cq_tool__", None)
    if made is None:
        label = getattr(source, "__name__", repr(source))
        raise DefinitionError(f"{label} is not a tool. Mark it with @cq.tool, or wrap it in cq.Tool(...).")
    return Tool(made.name, made.description, None, source, **made.options)


def tool_name(source: Any) -> str:
    return source if isinstance(source, str) else as_tool(source).name
