"""Decorators for classes and the hook. Each returns what it was given, and keeps no registry."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar, overload

from confiqure.declare.options import DataScope, Scope, Type, name_list, one_of
from confiqure.declare.tools import snake_case, tool_name
from confiqure.errors import DefinitionError

C = TypeVar("C", bound=type)
F = TypeVar("F", bound=Callable[..., Any])

Check = Callable[[Any, Any, Any], Any]


@dataclass(frozen=True)
class Declared:
    """What `config` says of a class: the options of its manifest entry, and the host's veto."""

    options: dict[str, Any]
    check: Check | None


@overload
def config(cls: C, /) -> C: ...
@overload
def config(
    *,
    end: str | None = None,
    type: Type | str = "single",
    scope: Scope | str = "limited",
    data_scope: DataScope | str = "org",
    tools: Iterable[Any] | None = None,
    roles: Iterable[str] | None = None,
    check: Check | None = None,
) -> Callable[[C], C]: ...
def config(
    cls: Any = None,
    /,
    *,
    end: str | None = None,
    type: Type | str = "single",
    scope: Scope | str = "limited",
    data_scope: DataScope | str = "org",
    tools: Iterable[Any] | None = None,
    roles: Iterable[str] | None = None,
    check: Check | None = None,
) -> Any:
    """Mark a Pydantic model or a dataclass as something that users set up by chat."""
    if isinstance(cls, str):
        raise DefinitionError(f"Name the option: @cq.config(end={cls!r}).")

    def mark(cls: C) -> C:
        name = cls.__name__
        if check is not None and not callable(check):
            raise DefinitionError(f"{name}: check must be a function of (new, old, ctx).")
        names = tools if isinstance(tools, str) else [tool_name(tool) for tool in tools or ()]
        options = {
            "name": name,
            "end": normal_end(end or snake_case(name), name),
            "type": one_of(Type, type, f"{name}: type"),
            "scope": one_of(Scope, scope, f"{name}: scope"),
            "data_scope": one_of(DataScope, data_scope, f"{name}: data_scope"),
            "tools": name_list(names, f"{name}: tools"),
            "roles": name_list(roles, f"{name}: roles"),
        }
        cls.__cq_config__ = Declared(options, check)  # type: ignore[attr-defined]
        return cls

    return mark if cls is None else mark(cls)


def normal_end(end: str, owner: str) -> str:
    path = "/" + end.strip().strip("/")
    if not re.fullmatch(r"(/\w[\w.-]*)+", path):
        raise DefinitionError(f"{owner}: end {end!r} is not an address. Write it like '/billing/invoices'.")
    return path


def declared(cls: object) -> Declared | None:
    """A subclass is a config only if it is marked itself."""
    return vars(cls).get("__cq_config__") if isinstance(cls, type) else None


def tool_gate(tool: str | Callable[..., Any], requires: str, message: str = "") -> Callable[[C], C]:
    """The tool runs only while `requires` holds on the open record. Repeat it for more gates."""

    def mark(cls: C) -> C:
        gate = {"tool": tool_name(tool), "requires": requires, "message": message}
        cls.__cq_tool_gates__ = (gate, *getattr(cls, "__cq_tool_gates__", ()))  # type: ignore[attr-defined]
        return cls

    return mark


def _flag(target: Any, name: str) -> Any:
    def mark(target: Any) -> Any:
        setattr(target, name, True)
        return target

    return mark if target is None else mark(target)


@overload
def protect(cls: C, /) -> C: ...
@overload
def protect() -> Callable[[C], C]: ...
def protect(cls: Any = None, /) -> Any:
    """Records of this multi class can never be deleted from chat."""
    return _flag(cls, "__cq_protect__")


@overload
def callback_hook(function: F, /) -> F: ...
@overload
def callback_hook() -> Callable[[F], F]: ...
def callback_hook(function: Any = None, /) -> Any:
    """Mark the function that receives each `Event`, so that the `confiqure` command finds it."""
    return _flag(function, "__cq_hook__")
