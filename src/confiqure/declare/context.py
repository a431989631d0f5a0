"""What the engine hands to the host's checks, tools, policy and hook."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, ClassVar


@dataclass(frozen=True)
class Context:
    """Who is acting, and on what. A tool gets it by annotating a parameter with this class."""

    injected_as: ClassVar[str] = "context"

    user: str
    org: str | None = None
    roles: tuple[str, ...] = ()
    end: str = ""
    key: str | None = None
    record: Any = None
    """The open record as its class, or None until it is live. Secrets read as their `secret_ref:...`."""
    values: dict[str, Any] = field(default_factory=dict)
    """The same as plain JSON, a draft's too."""
    call_id: str | None = None
    conversation: str | None = None
    workspace: str = "default"


@dataclass(frozen=True)
class PermissionRequest:
    """What `on_permission` decides on. Secret arguments are left out."""

    tool: str
    arguments: dict[str, Any]
    context: Context
    metadata: Any = None


@dataclass(frozen=True)
class Event:
    """Something that happened. It may arrive twice, with the same `id`, and never carries values."""

    id: str
    type: str
    end: str
    user: str
    org: str | None
    keys: list[str] = field(default_factory=list)
    revision: int | None = None
    origin: str = "chat"
    conversation: str | None = None
    workspace: str = "default"
    at: str = ""
