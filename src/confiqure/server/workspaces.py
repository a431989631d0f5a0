"""Making and changing workspaces. Each has a sandbox, which is a workspace too."""

from __future__ import annotations

import re
import time
from dataclasses import dataclass, field
from typing import Any

from confiqure.errors import BadInput, Conflict, NotFound
from confiqure.host.signing import new_secret
from confiqure.store import api_keys, tables
from confiqure.store.database import Row, Tx
from confiqure.store.store import lock_workspace
from confiqure.store.vault import Holder, Opened, Vault, new_ref

SANDBOX = "-sandbox"
NAME = re.compile(r"[a-z0-9][a-z0-9-]{0,47}")
RESERVED = ("api", "assets", "console")


@dataclass(frozen=True)
class Made:
    workspace: str
    api_key: str = field(repr=False)
    signing_secret: str = field(repr=False)


def create(tx: Tx, vault: Vault, name: str) -> list[Made]:
    """The workspace, then its sandbox. One that a mounted app left is taken over, with its records."""
    name = name.strip().lower()
    if not NAME.fullmatch(name + SANDBOX) or name.endswith(SANDBOX) or name in RESERVED:
        raise BadInput(
            "A workspace's name is up to 40 letters, digits and dashes. "
            f"It cannot end in {SANDBOX}, or be one of: {', '.join(RESERVED)}."
        )
    made = []
    for key in (name, name + SANDBOX):
        row = lock_workspace(tx, key)
        if row is None:
            tx.insert(tables.workspaces, key=key, version=0, settings={}, created=time.time())
        elif is_served(row):
            raise Conflict(f"The workspace {key} already exists.")
        made.append(Made(key, api_keys.create(tx, key, "first"), renew_secret(tx, vault, key)))
    return made


def create_first(tx: Tx, vault: Vault) -> list[Made]:
    """On an empty server only. Of replicas that start together, one does it."""
    lock_workspace(tx, "default")
    return [] if listed(tx) else create(tx, vault, "default")


def is_served(row: Row) -> bool:
    return "signing_secret" in row.settings


def listed(tx: Tx) -> list[Row]:
    return sorted(filter(is_served, tx.all(tables.workspaces)), key=lambda row: row.key)


def named(tx: Tx, key: str) -> Row:
    row = tx.one(tables.workspaces, key=key) if NAME.fullmatch(key) else None
    if row is None or not is_served(row):
        raise NotFound("There is no such workspace.")
    return row


def locked(tx: Tx, key: str) -> Row:
    lock_workspace(tx, named(tx, key).key)
    return named(tx, key)


def configure(tx: Tx, key: str, **settings: Any) -> None:
    """Replicas notice a change by the workspace's row, so every change goes through it."""
    if row := lock_workspace(tx, key):
        tx.update(tables.workspaces, {"key": key}, settings=row.settings | settings)


def signing_secret(tx: Tx, vault: Vault, key: str) -> str:
    (secret,) = vault.held_by(tx, _holder(key)).values()
    return secret.text


def renew_secret(tx: Tx, vault: Vault, key: str) -> str:
    ref, secret = new_ref(), new_secret()
    configure(tx, key, signing_secret=ref)
    tx.delete(tables.secrets, **vars(_holder(key)))
    vault.put(tx, _holder(key), ref, Opened("signing_secret", secret))
    return secret


def _holder(key: str) -> Holder:
    return Holder(key, "", "", f"workspace:{key}")
