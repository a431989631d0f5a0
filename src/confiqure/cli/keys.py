"""`confiqure rotate-key`: encrypt every stored secret under a new key."""

from __future__ import annotations

import os
import secrets

import typer

from confiqure.cli.targets import DatabaseUrl
from confiqure.errors import DefinitionError


def rotate_key(database: DatabaseUrl = None) -> None:
    """Encrypt every secret anew, under CONFIQURE_NEW_SECRET_KEY or a new key file."""
    from confiqure.server.settings import SHORTEST_KEY, default_database
    from confiqure.store.store import Store
    from confiqure.store.vault import Vault, key_file, write_key

    store, given = Store(database), os.environ.get("CONFIQURE_NEW_SECRET_KEY")
    if given and len(given.strip()) < SHORTEST_KEY:
        raise DefinitionError(f"CONFIQURE_NEW_SECRET_KEY needs at least {SHORTEST_KEY} characters.")
    if (
        not database
        and store.database.file
        and not store.database.file.exists()
        and default_database().exists()
    ):
        store = Store(f"sqlite:///{default_database()}")
    if store.database.file and not store.database.file.exists():
        raise DefinitionError(f"There is no database at {store.database.file}. Pass --database.")
    file = None if os.environ.get("CONFIQURE_SECRET_KEY") else key_file(store.database)
    if not given and not file:
        raise DefinitionError("Put the new key in CONFIQURE_NEW_SECRET_KEY.")
    old, key = store.open(), given or secrets.token_urlsafe(32)
    # The new key is on disk before the commit, so a crash in between loses neither key.
    spare = file and file.with_name(file.name + ".new")
    if spare:
        spare.unlink(missing_ok=True)
        write_key(spare, key)
    count = store.database.write_now(lambda tx: old.rotate(tx, Vault(key)))
    if spare and file:
        spare.replace(file)
    store.database.forget_deleted()
    where = f"The new key is in {file}." if file else "Set CONFIQURE_SECRET_KEY to the new key."
    typer.echo(f"Encrypted {count} secret(s) anew. {where} Restart the engine; users get new tokens.")
