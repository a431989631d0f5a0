"""What the operator decides."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from confiqure.errors import DefinitionError

if TYPE_CHECKING:
    from confiqure.store.store import Store

SHORTEST_KEY = 32


@dataclass(frozen=True)
class Settings:
    public_url: str
    """The server's address as hosts reach it. Async tools reply there."""
    model: Any = None
    allow_private_hosts: bool = False
    user_rate: int = 600
    """Requests a minute from one chat user to one replica. Here and below, 0 is no limit."""
    address_rate: int = 6000
    """All other API requests, from one client address."""
    tenant_budget: int = 1_000_000
    """Model tokens a day for one organization, or for one user who has none."""
    workspace_budget: int = 0
    idle_timeout: float = 1800
    transcript_retention: float | None = None
    metrics_token: str | None = field(default=None, repr=False)


def default_database() -> Path:
    """Not a mounted app's file: each would take the other's tool calls and events."""
    return Path.cwd() / ".confiqure" / "server.db"


def open_store(database: str | None, secret_key: str | None = None) -> Store:
    from confiqure.store.store import Store  # here, since every command loads the defaults above

    secret_key = secret_key or os.environ.get("CONFIQURE_SECRET_KEY")
    if secret_key and len(secret_key) < SHORTEST_KEY:
        raise DefinitionError(
            f"CONFIQURE_SECRET_KEY needs at least {SHORTEST_KEY} characters. Make one with "
            "`openssl rand -hex 32`. If this database already uses the short one, see `confiqure rotate-key`."
        )
    store = Store(database or f"sqlite:///{default_database()}", secret_key)
    store.open()
    return store
