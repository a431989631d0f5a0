"""`confiqure diff` on a mounted app's database, where the classes' own validators can be tried too."""

from __future__ import annotations

from typing import Any

from confiqure.cli.targets import manifest_of
from confiqure.declare.declarations import Declarations
from confiqure.declare.discover import discover
from confiqure.errors import DefinitionError, Rejection
from confiqure.host.typed import validated
from confiqure.playbook.catalog import Catalog
from confiqure.playbook.differences import differences
from confiqure.records.stored import Stored
from confiqure.records.trial import try_version
from confiqure.records.versions import catalog_in_use
from confiqure.store import tables
from confiqure.store.database import Tx
from confiqure.store.store import Store

WORKSPACE = "default"


def local_diff(paths: list[str], database: str | None) -> dict[str, Any]:
    new, store = Catalog(manifest_of(paths)), Store(database)
    classes = Declarations(discover(path for path in paths if not path.endswith(".java")).configs).classes
    if store.database.file and not store.database.file.exists():
        raise DefinitionError(
            f"There is no database at {store.database.file}. Pass --database, or log in to a server."
        )
    vault = store.open()

    def validate(record: Stored) -> list[Rejection]:
        made: Any = validated(classes[record.playbook.end], record.for_host())
        return made if isinstance(made, list) else []

    def report(tx: Tx) -> dict[str, Any]:
        row = tx.one(tables.workspaces, key=WORKSPACE)
        if row is None:
            raise DefinitionError("No app has used this database yet, so there is nothing to compare with.")
        old = catalog_in_use(tx, row)
        new.remember(row.settings.get("renames", {}))
        tried = try_version(tx, vault, WORKSPACE, old, new, validate if classes else None)
        where = str(store.database.file or store.database.url.database)
        return {
            "workspace": where,
            "version": row.version,
            "changes": differences(old, new),
            "records": tried,
        }

    return store.database.read_now(report)
