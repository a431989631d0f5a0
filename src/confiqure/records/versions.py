"""Putting a version of the classes in use, with what that means for the records already stored."""

from __future__ import annotations

import json
from contextlib import suppress

import sqlalchemy as sa

from confiqure.declare.manifest import Manifest
from confiqure.errors import DefinitionError
from confiqure.playbook.catalog import Catalog
from confiqure.playbook.playbook import Playbook
from confiqure.playbook.renames import migrated
from confiqure.playbook.values import UnknownPath, locate
from confiqure.records import rewriting
from confiqure.store import tables
from confiqure.store.database import Row, Tx
from confiqure.store.store import Store, lock_workspace, use_manifest


def stored_manifest(tx: Tx, workspace: str, number: int) -> Manifest:
    """Version 0, from before the first push, is empty."""
    row = tx.one(tables.manifests, workspace=workspace, number=number)
    return Manifest.model_validate(row.body) if row else Manifest()


def catalog_in_use(tx: Tx, workspace: Row) -> Catalog:
    catalog = Catalog(stored_manifest(tx, workspace.key, workspace.version))
    catalog.remember(workspace.settings.get("renames", {}))
    return catalog


def outgoing_catalog(tx: Tx, workspace: Row) -> Catalog:
    """An older Confiqure may have taken what this one refuses. That must not block its replacement."""
    with suppress(DefinitionError):
        return catalog_in_use(tx, workspace)
    return Catalog(Manifest())


def adopt(tx: Tx, store: Store, key: str, catalog: Catalog, number: int | None = None) -> int:
    """Make the catalog the workspace's, as its next version or as the earlier version `number`."""
    before = lock_workspace(tx, key)
    renames = before.settings.get("renames", {}) if before else {}
    renames = renames | catalog.remember(renames)
    digests = sa.select(tables.manifests.c.number).filter_by(workspace=key, digest=catalog.manifest.digest)
    seen_before = tx.execute(digests).first() is not None
    if number is None:
        number = use_manifest(tx, key, catalog.manifest)
    if before and before.version == number:
        return number
    settings = {**(before.settings if before else {}), "renames": renames}
    tx.update(tables.workspaces, {"key": key}, version=number, settings=settings)
    outgoing = outgoing_catalog(tx, before).playbooks if before else {}
    for end, new in catalog.playbooks.items():
        _hand_over(tx, store, key, outgoing.get(end), new, seen_before)
    return number


def _hand_over(tx: Tx, store: Store, key: str, old: Playbook | None, new: Playbook, returning: bool) -> None:
    """Records are migrated as they are read. These few things cannot wait for that."""
    if old and not returning and _reuses_a_name(old, new):
        rewriting.settle_names(tx, store, key, old)
    was_secret = {new.path_now(f.path): bool(f.secret) for f in old.fields} if old else {}
    fresh = [field.path for field in new.fields if field.secret and not was_secret.get(field.path)]
    if fresh:
        rewriting.seal_secrets(tx, store, key, new, was_plain=any(path in was_secret for path in fresh))
    if old is None or _slot_rule(old, new) != _slot_rule(new, new):
        rewriting.reassign_slots(tx, key, new)


def _reuses_a_name(old: Playbook, new: Playbook) -> bool:
    """Whether two names that meant one thing no longer do, so that a stored one could be misread."""
    if any(new.path_now(former) != new.path_now(path) for former, path in old.former_paths.items()):
        return True
    for field in (field for field in old.fields if field.former_members):
        with suppress(UnknownPath):
            now = locate(new.root, field.path.replace("*", "0")).field
            pairs = field.former_members.items()
            if any(migrated(now, json.loads(former)) != migrated(now, member) for former, member in pairs):
                return True
    return False


def _slot_rule(playbook: Playbook, today: Playbook) -> tuple[bool, str | None]:
    return playbook.multi, today.path_now(playbook.identity.path) if playbook.identity else None
