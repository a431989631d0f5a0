"""Reading records."""

from __future__ import annotations

import json
from collections.abc import Collection
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

import sqlalchemy as sa
from rapidfuzz import fuzz, process

from confiqure.declare.context import Context
from confiqure.playbook.display import SECRET_REF, is_ref
from confiqure.playbook.fields import Field
from confiqure.playbook.playbook import Playbook, wording_hash
from confiqure.playbook.renames import migrated
from confiqure.playbook.values import UNSET, map_secrets, places, value_at, with_value
from confiqure.records.workspace import Actor, Owner, Workspace
from confiqure.rules.masking import Scrubber
from confiqure.rules.shapes import declared_only
from confiqure.store import tables
from confiqure.store.database import Row, Tx, new_id
from confiqure.store.vault import Holder, Opened, Vault

Json = dict[str, Any]
records = tables.records


@dataclass(frozen=True)
class Stored:
    playbook: Playbook = field(repr=False)
    owner: Owner
    key: str
    state: str = "new"
    """`new` has no row yet. The others are `draft`, `live` and `deleted`."""
    values: Json = field(default_factory=dict)
    wordings: dict[str, str] = field(default_factory=dict)
    revision: int = 0
    version: int = 0
    """The manifest that it was last valid under, or 0."""
    label: str = ""
    updated: float = 0
    secrets: dict[str, Opened] = field(default_factory=dict, repr=False)
    labels: dict[str, dict[str, str]] = field(default_factory=dict)
    loose: frozenset[str] = frozenset()
    """References to text that was stored before its field became a secret. A commit moves it to the vault."""

    @property
    def holder(self) -> Holder:
        return Holder(self.owner.workspace, self.owner.org, self.owner.user, self.key)

    @property
    def is_named(self) -> bool:
        """Whether it is one of many, with a label of its own."""
        return self.playbook.multi and self.state != "new" and self.label != self.playbook.title

    @cached_property
    def scrub(self) -> Scrubber:
        return Scrubber(secret.text for secret in self.secrets.values())

    @property
    def reworded(self) -> list[str]:
        """The consents that were accepted in other words than today's."""
        consents = self.playbook.consents
        return [p for p, old in self.wordings.items() if p in consents and old != wording_hash(consents[p])]

    def plain(self, field_path: str, ref: Any) -> str | None:
        """A reference opens only in the record and the field that it was made for."""
        secret = self.secrets.get(str(ref))
        return secret.text if secret and secret.field == field_path else None

    def for_host(self, values: Json | None = None) -> Json:
        """What the host's class validates: today's fields, with secrets in plain text."""
        root = self.playbook.root
        held = declared_only(root, self.values if values is None else values)
        opened: Json = map_secrets(root, held, lambda secret, ref: self.plain(secret.path, ref))
        for place, value in places(root, held) if self.secrets else ():
            if is_ref(value) and not place.field.secret:  # it was one in another version of the class
                opened = with_value(opened, place.steps, self.plain(place.field.path, value))
        return opened

    def context(self, workspace: Workspace, actor: Actor) -> Context:
        key = None if self.state == "new" else self.key
        values = declared_only(self.playbook.root, self.values)
        return replace(actor.context(workspace, self.playbook.end), key=key, values=values)


def blank(playbook: Playbook, owner: Owner, key: str | None = None) -> Stored:
    return Stored(playbook, owner, key or new_id("cq"))


def load(tx: Tx, vault: Vault, playbook: Playbook, owner: Owner, key: str | None) -> Stored | None:
    """An owner's record by key, deleted or not; with no key, their single one."""
    if key is not None and not (isinstance(key, str) and key.isprintable()):
        return None
    which = {"slot": ""} if key is None else {"key": key}
    row = tx.one(records, **vars(owner), end=playbook.end, **which)
    return row and from_row(tx, vault, playbook, row)


def from_row(tx: Tx, vault: Vault, playbook: Playbook, row: Row) -> Stored:
    """The row as today's class reads it."""
    values = migrated(playbook.root, row.data) if playbook.renamed else row.data
    wordings, labels = ({playbook.path_now(p): v for p, v in by.items()} for by in (row.wordings, row.labels))
    for path, consent in playbook.consents.items():
        if value_at(values, path) is True and wordings.get(path) != wording_hash(consent):
            values = with_value(values, tuple(path.split(".")), False if consent.required else UNSET)
    owner = Owner(row.workspace, row.org, row.user)
    has_secrets = playbook.root.holds_secrets or SECRET_REF in str(values)
    held = vault.held_by(tx, Holder(**vars(owner), holder=row.key)) if has_secrets else {}
    secrets = {ref: Opened(playbook.path_now(secret.field), secret.text) for ref, secret in held.items()}

    def referred(secret: Field, value: Any) -> Any:
        if not is_ref(value):
            opened = Opened(secret.path, value if isinstance(value, str) else json.dumps(value))
            secrets[value := vault.ref_for(row.key, opened)] = opened
        return value

    values = map_secrets(playbook.root, values, referred)
    return Stored(
        playbook, owner, row.key, row.state, values, wordings, row.revision, row.version, row.label,
        row.updated, secrets, labels, frozenset(secrets.keys() - held.keys()),
    )  # fmt: skip


def owned(playbook: Playbook, owner: Owner) -> list[Any]:
    return [
        records.c.end == playbook.end,
        *(records.c[name] == value for name, value in asdict(owner).items()),
    ]


def starting_with(tx: Tx, playbook: Playbook, owner: Owner, words: Collection[str]) -> list[Row]:
    """The key and label of those whose label starts with one of these casefolded words."""
    starts = [records.c.search.startswith(word, autoescape=True) for word in words]
    where = [*owned(playbook, owner), records.c.state.in_(["live", "draft"]), sa.or_(sa.false(), *starts)]
    return list(tx.execute(sa.select(records.c.key, records.c.label).where(*where)))


@dataclass
class Page:
    total: int
    rows: list[Row]


def find(
    tx: Tx,
    playbook: Playbook,
    owner: Owner,
    query: str = "",
    offset: int = 0,
    limit: int = 20,
    but: Collection[str] = (),
) -> Page:
    """Live records and drafts that hold every word of the query; else those with a like label."""
    mine = [*owned(playbook, owner), records.c.state.in_(["live", "draft"]), records.c.key.not_in(but)]
    wanted = " ".join(query.replace("\x00", " ").casefold().split())[:200]
    matching = [*mine, *(records.c.search.contains(word, autoescape=True) for word in wanted.split()[:8])]
    total = tx.execute(sa.select(sa.func.count()).select_from(records).where(*matching)).scalar_one()
    if total or not wanted:
        # `search` starts with the label, so an exact label comes first.
        exact = [records.c.search.startswith(wanted + "\n", autoescape=True).desc()] if wanted else []
        page = records.select().where(*matching).order_by(*exact, records.c.key).offset(offset).limit(limit)
        return Page(total, list(tx.execute(page)))
    labels = {
        row.key: row.label.casefold()
        for row in tx.execute(sa.select(records.c.key, records.c.label).where(*mine))
    }
    near = [key for _, _, key in process.extract(wanted, labels, scorer=fuzz.ratio, score_cutoff=75, limit=5)]
    rows = [row for key in near if (row := tx.one(records, key=key))]
    return Page(len(rows), rows[offset : offset + limit])
