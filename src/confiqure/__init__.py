"""Turn a typed class into a setup conversation, and read it back typed."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from confiqure.declare.context import Context, Event, PermissionRequest
from confiqure.declare.decorators import callback_hook, config, protect, tool_gate
from confiqure.declare.markers import (
    Aliases,
    Choices,
    Consent,
    Gate,
    Identity,
    Secret,
    SectionGate,
    SystemOnly,
)
from confiqure.declare.options import DataScope, Defer, Scope, SecretKind, Type
from confiqure.declare.tools import Tool, tool
from confiqure.errors import (
    BadInput,
    ConfiqureError,
    Conflict,
    DefinitionError,
    NeedsRepair,
    NotFound,
    Rejected,
    Rejection,
    ToolError,
)

if TYPE_CHECKING:
    from confiqure.app import App
    from confiqure.chat.session import Card, Chat, Turn
    from confiqure.host.callback import Callback
    from confiqure.host.typed import Record, Records

# Loaded on first use, so that a module that only declares classes imports quickly.
_LAZY = {
    "App": "confiqure.app",
    "Callback": "confiqure.host.callback",
    "Card": "confiqure.chat.session",
    "Chat": "confiqure.chat.session",
    "Record": "confiqure.host.typed",
    "Records": "confiqure.host.typed",
    "Turn": "confiqure.chat.session",
}

__all__ = [
    "Aliases",
    "App",
    "BadInput",
    "Callback",
    "Card",
    "Chat",
    "Choices",
    "ConfiqureError",
    "Conflict",
    "Consent",
    "Context",
    "DataScope",
    "Defer",
    "DefinitionError",
    "Event",
    "Gate",
    "Identity",
    "NeedsRepair",
    "NotFound",
    "PermissionRequest",
    "Record",
    "Records",
    "Rejected",
    "Rejection",
    "Scope",
    "Secret",
    "SecretKind",
    "SectionGate",
    "SystemOnly",
    "Tool",
    "ToolError",
    "Turn",
    "Type",
    "callback_hook",
    "config",
    "protect",
    "tool",
    "tool_gate",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'confiqure' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
