"""The workspaces as one replica knows them."""

from __future__ import annotations

import asyncio
import threading
import time
from dataclasses import dataclass, replace
from typing import Any

from confiqure.host.remote import RemoteHost
from confiqure.records.versions import catalog_in_use
from confiqure.records.workspace import Workspace
from confiqure.server import workspaces
from confiqure.server.settings import Settings
from confiqure.server.telemetry import Telemetry, WatchedHost
from confiqure.store.database import Row, Tx
from confiqure.store.store import Store

FRESH_SECONDS = 0.5
"""A replica trusts what it has read of a workspace for this long."""


@dataclass(frozen=True)
class Known:
    workspace: Workspace
    settings: dict[str, Any]
    read_at: float


class Registry:
    def __init__(self, store: Store, settings: Settings, telemetry: Telemetry) -> None:
        self._store, self._settings, self._telemetry = store, settings, telemetry
        self._known: dict[str, Known] = {}
        self._compiling = threading.Lock()

    async def known(self, key: str) -> Known:
        known = self._known.get(key)
        if known is None or time.monotonic() - known.read_at >= FRESH_SECONDS:
            known = await self._store.read(lambda tx: self._read(tx, key))
        return known

    async def workspace(self, key: str) -> Workspace:
        return (await self.known(key)).workspace

    def _read(self, tx: Tx, key: str) -> Known:
        read_at, row = time.monotonic(), workspaces.named(tx, key)

        def unchanged() -> Known | None:
            known = self._known.get(key)
            same = known and (known.workspace.version, known.settings) == (row.version, row.settings)
            return replace(known, read_at=read_at) if known and same else None

        if (known := unchanged()) is None:
            with self._compiling:
                known = self._known[key] = unchanged() or Known(self._build(tx, row), row.settings, read_at)
        self._known[key] = known
        return known

    def _build(self, tx: Tx, row: Row) -> Workspace:
        catalog = catalog_in_use(tx, row)
        host = RemoteHost(
            catalog.manifest,
            row.settings.get("host_url"),
            workspaces.signing_secret(tx, self._store.vault, row.key),
            allow_private=self._settings.allow_private_hosts,
            reply_base_url=self._settings.public_url,
        )
        origins = tuple(row.settings.get("origins", ()))
        return Workspace(row.key, row.version, catalog, WatchedHost(host, self._telemetry), origins)


async def until_all_know() -> None:
    """Wait after a change, so that whoever made it finds it on every replica."""
    await asyncio.sleep(FRESH_SECONDS)
