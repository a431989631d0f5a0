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
    Renamed,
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
    HostUnreachable,
    NeedsRepair,
    NotFound,
    Rejected,
    Rejection,
    ServerUnreachable,
    ToolError,
    TooMany,
    Unauthorized,
)

if TYPE_CHECKING:
    from confiqure.app import App
    from confiqure.chat.session import Card, Chat, Turn
    from confiqure.host.callback import Callback
    from confiqure.host.client import AsyncClient, Client
    from confiqure.host.receiver import Receiver
    from confiqure.host.signed import Signed
    from confiqure.host.typed import Record, Records

# Loaded on first use, so that a module that only declares classes imports quickly.
_LAZY = {
    "App": "confiqure.app",
    "AsyncClient": "confiqure.host.client",
    "Callback": "confiqure.host.callback",
    "Card": "confiqure.chat.session",
    "Chat": "confiqure.chat.session",
    "Client": "confiqure.host.client",
    "Receiver": "confiqure.host.receiver",
    "Record": "confiqure.host.typed",
    "Records": "confiqure.host.typed",
    "Signed": "confiqure.host.signed",
    "Turn": "confiqure.chat.session",
}

__all__ = [
    "Aliases",
    "App",
    "AsyncClient",
    "BadInput",
    "Callback",
    "Card",
    "Chat",
    "Choices",
    "Client",
    "ConfiqureError",
    "Conflict",
    "Consent",
    "Context",
    "DataScope",
    "Defer",
    "DefinitionError",
    "Event",
    "Gate",
    "HostUnreachable",
    "Identity",
    "NeedsRepair",
    "NotFound",
    "PermissionRequest",
    "Receiver",
    "Record",
    "Records",
    "Rejected",
    "Rejection",
    "Renamed",
    "Scope",
    "Secret",
    "SecretKind",
    "SectionGate",
    "ServerUnreachable",
    "Signed",
    "SystemOnly",
    "TooMany",
    "Tool",
    "ToolError",
    "Turn",
    "Type",
    "Unauthorized",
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
