"""The database with its vault and its signals, opened on first use."""

from __future__ import annotations

import os
import threading
import time

import sqlalchemy as sa

from confiqure.declare.manifest import Manifest
from confiqure.store import tables
from confiqure.store.bus import Bus
from confiqure.store.database import Database, Row, Tx
from confiqure.store.vault import Vault, open_vault


class Store:
    def __init__(self, database: str | None = None, secret_key: str | None = None) -> None:
        self.database = Database(database or os.environ.get("CONFIQURE_DATABASE"))
        self.read, self.write = self.database.read, self.database.write
        self.bus = Bus(self.database)
        self._secret_key = secret_key or os.environ.get("CONFIQURE_SECRET_KEY")
        self._vault: Vault | None = None
        self._opening = threading.Lock()

    def open(self) -> Vault:
        """Migrate, and check the key. It blocks the first time only."""
        with self._opening:
            if self._vault is None:
                self.database.migrate()
                self._vault = open_vault(self.database, self._secret_key)
            return self._vault

    @property
    def vault(self) -> Vault:
        return self._vault or self.open()


def lock_workspace(tx: Tx, workspace: str) -> Row | None:
    """Every write to a workspace's row starts here, whether or not it has one yet."""
    if tx.postgres:
        tx.execute(sa.text("SELECT pg_advisory_xact_lock(hashtext(:key))"), {"key": workspace})
    return tx.one(tables.workspaces, key=workspace)


def use_manifest(tx: Tx, workspace: str, manifest: Manifest) -> int:
    """Make this the workspace's manifest. It gets the next number, unless it is the one in use."""
    row, now = lock_workspace(tx, workspace), time.time()
    if row is None:
        tx.insert(tables.workspaces, key=workspace, version=0, settings={}, created=now)
    elif tx.one(tables.manifests, workspace=workspace, number=row.version, digest=manifest.digest):
        return int(row.version)
    latest = sa.select(sa.func.max(tables.manifests.c.number)).where(
        tables.manifests.c.workspace == workspace
    )
    number: int = (tx.execute(latest).scalar() or 0) + 1
    body = manifest.model_dump(mode="json")
    tx.insert(
        tables.manifests, workspace=workspace, number=number, digest=manifest.digest, body=body, created=now
    )
    tx.update(tables.workspaces, {"key": workspace}, version=number)
    return number
