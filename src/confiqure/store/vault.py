"""Secrets at rest: AES-GCM, each bound to its owner, its holder and its field."""

from __future__ import annotations

import hashlib
import hmac
import json
import os
import secrets
from contextlib import suppress
from dataclasses import asdict, astuple, dataclass
from pathlib import Path

import sqlalchemy as sa
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from confiqure.errors import DefinitionError
from confiqure.playbook.display import SECRET_REF
from confiqure.store import tables
from confiqure.store.database import Database, Row, Tx

WRONG_KEY = "The secret key is not the one that this database uses. Set CONFIQURE_SECRET_KEY to that key."


@dataclass(frozen=True)
class Holder:
    """A record or a call, with its owner."""

    workspace: str
    org: str
    user: str
    holder: str


@dataclass(frozen=True, repr=False)
class Opened:
    field: str
    text: str


def new_ref() -> str:
    return SECRET_REF + secrets.token_hex(16)


class Vault:
    def __init__(self, secret_key: str) -> None:
        # Stretched, since a host may choose the key, and tokens signed with it reach browsers.
        keys = hashlib.scrypt(secret_key.strip().encode(), salt=b"confiqure", n=2**14, r=8, p=1, dklen=96)
        self._cipher, self.signing_key, self.fingerprint = AESGCM(keys[:32]), keys[32:64], keys[64:].hex()

    def put(self, tx: Tx, holder: Holder, ref: str, secret: Opened) -> None:
        self.check_key(tx)  # a process that outlived a rotation must not write with the old key
        sealed = self._seal(secret.text, [*astuple(holder), secret.field, ref])
        tx.insert(tables.secrets, ref=ref, field=secret.field, sealed=sealed, **asdict(holder))

    def ref_for(self, holder: str, secret: Opened) -> str:
        """The same reference on every read, for plain text that is not in the vault yet."""
        named = json.dumps(["ref", holder, secret.field, secret.text]).encode()
        return SECRET_REF + hmac.digest(self.signing_key, named, "sha256")[:16].hex()

    def held_by(self, tx: Tx, holder: Holder) -> dict[str, Opened]:
        return {
            row.ref: Opened(row.field, self._open(row)) for row in tx.all(tables.secrets, **asdict(holder))
        }

    def check_key(self, tx: Tx) -> None:
        stored = tx.execute(_FINGERPRINT.with_for_update(read=True)).scalar()
        if stored != self.fingerprint:
            raise DefinitionError(WRONG_KEY)

    def rotate(self, tx: Tx, to: Vault) -> int:
        """Encrypt every secret anew, all or nothing."""
        self.check_key(tx)
        tx.update(tables.meta, {"name": "key"}, value=to.fingerprint)
        rows = tx.all(tables.secrets)
        for row in rows:
            tx.update(tables.secrets, {"ref": row.ref}, sealed=to._seal(self._open(row), _binding(row)))
        return len(rows)

    def _seal(self, text: str, binding: list[str]) -> bytes:
        nonce = os.urandom(12)
        return nonce + self._cipher.encrypt(nonce, text.encode(), json.dumps(binding).encode())

    def _open(self, row: Row) -> str:
        try:
            return self._cipher.decrypt(
                row.sealed[:12], row.sealed[12:], json.dumps(_binding(row)).encode()
            ).decode()
        except InvalidTag:
            raise DefinitionError(
                "A stored secret does not open. If the key was rotated, restart the engine with the new one."
            ) from None


_FINGERPRINT = sa.select(tables.meta.c.value).where(tables.meta.c.name == "key")


def _binding(row: Row) -> list[str]:
    return [row.workspace, row.org, row.user, row.holder, row.field, row.ref]


def key_file(database: Database) -> Path | None:
    return database.file and database.file.with_name(database.file.name + ".key")


def open_vault(database: Database, secret_key: str | None) -> Vault:
    """Refuses a wrong or missing key. A new SQLite database that is given none makes its own."""
    with database.transaction() as tx:
        if tx.postgres:
            tx.execute(sa.text("SELECT pg_advisory_xact_lock(hashtext('confiqure'))"))
        known = tx.execute(_FINGERPRINT).scalar()
        file = key_file(database)
        if not secret_key and file and not known:
            with suppress(FileExistsError):
                write_key(file, secrets.token_urlsafe(32))
        if not secret_key and file and file.exists():
            secret_key = file.read_text().strip()
        if not secret_key:
            remedy = f"Restore {file}, or set" if file else "Set"
            raise DefinitionError(f"The secret key is missing. {remedy} CONFIQURE_SECRET_KEY.")
        vault = Vault(secret_key)
        if not known:
            tx.insert(tables.meta, name="key", value=vault.fingerprint)
        vault.check_key(tx)
        return vault


def write_key(file: Path, key: str) -> None:
    with open(file, "x", opener=lambda path, flags: os.open(path, flags, 0o600)) as stream:
        stream.write(key + "\n")
        stream.flush()
        os.fsync(stream.fileno())
