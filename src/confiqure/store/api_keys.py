"""The keys that open a workspace's host routes. Only their hashes are stored."""

from __future__ import annotations

import hashlib
import secrets
import time
from typing import Any

from confiqure.errors import BadInput
from confiqure.store import tables
from confiqure.store.database import Tx

ID_LENGTH = 8


def create(tx: Tx, workspace: str, name: str) -> str:
    """A new key, which cannot be shown again. It names its workspace, so a client needs nothing else."""
    if len(name) > 100 or not name.isprintable():
        raise BadInput("A key's name is printable text of at most 100 characters.")
    random = secrets.token_hex(28)
    key = f"cqk_{workspace}_{random}"
    named = {"id": random[:ID_LENGTH], "workspace": workspace, "name": name.strip()}
    tx.insert(tables.api_keys, **named, digest=_digest(key), created=time.time(), revoked=None)
    return key


def revoke(tx: Tx, workspace: str, key_id: str) -> bool:
    """By the `id` that `listed` gives, or by the key itself. Gives whether there is such a key."""
    key_id = key_id.strip().rpartition("_")[2][:ID_LENGTH]
    row = tx.one(tables.api_keys, workspace=workspace, id=key_id) if key_id.isprintable() else None
    if row and not row.revoked:
        tx.update(tables.api_keys, {"digest": row.digest}, revoked=time.time())
    return row is not None


def listed(tx: Tx, workspace: str) -> list[dict[str, Any]]:
    """Each key's `id`, `name`, and the times when it was `created` and `revoked` (or None), oldest first."""
    rows = sorted(tx.all(tables.api_keys, workspace=workspace), key=lambda row: row.created)
    return [{name: getattr(row, name) for name in ("id", "name", "created", "revoked")} for row in rows]


def workspace_of(tx: Tx, key: str) -> str | None:
    """None if the key is unknown or revoked."""
    row = tx.one(tables.api_keys, digest=_digest(key.strip()))
    return row.workspace if row and not row.revoked else None


def _digest(key: str) -> str:
    """A key is long and random, so a slow hash would add nothing."""
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()
