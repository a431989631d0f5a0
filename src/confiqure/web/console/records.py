"""Records as the console shows them. The host routes give secrets in plain text; these never do."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any, Literal

import sqlalchemy as sa

from confiqure.chat.browsing import listed
from confiqure.errors import NotFound
from confiqure.playbook.display import clipped, in_words, without_refs
from confiqure.playbook.fields import Field
from confiqure.playbook.renames import migrated_change
from confiqure.playbook.values import UNSET, Place, UnknownPath, effective, inside, locate, value_at
from confiqure.records.stored import Stored, from_row, records
from confiqure.records.workspace import Workspace
from confiqure.rules.changes import Change
from confiqure.rules.gaps import misfits, missing
from confiqure.store import tables
from confiqure.store.database import Row, Tx
from confiqure.store.vault import Vault
from confiqure.web.console.paging import Paged, Text, containing, equal, fields, page

Json = dict[str, Any]

MAX_TEXT, MAX_ROWS, MAX_WORDS = 2000, 1000, 8
ABOUT = "key end org user state label revision created updated"


class RecordFilter(Paged):
    end: Text
    state: Literal["", "live", "draft", "deleted"] = ""
    q: Text = ""
    """Part of a key, a user or an organization; or words from the values of a multi class."""


def listing(tx: Tx, workspace: Workspace, wanted: RecordFilter) -> Json:
    playbook = workspace.catalog.playbook(wanted.end)
    query = records.select().where(
        *equal(records, workspace=workspace.key, end=playbook.end, state=wanted.state)
    )
    if words := wanted.q.casefold().split()[:MAX_WORDS]:
        in_values = sa.and_(*(records.c.search.contains(word, autoescape=True) for word in words))
        query = query.where(in_values | containing(wanted.q, records.c.key, records.c.user, records.c.org))

    def entry(row: Row) -> Json:
        return fields(row, ABOUT) | {"summary": listed(playbook, row)["summary"]}

    return page(tx, query, [records.c.key], wanted.after, entry)


def one(tx: Tx, vault: Vault, workspace: Workspace, key: str) -> Json:
    row, record = _load(tx, vault, workspace, key)
    root, values = record.playbook.root, record.values
    rows = [
        {"path": place.path, "text": _words(record, place.field, value)}
        | {"given": value_at(values, place.steps) not in (UNSET, None)}
        for place, value in _ends(Place((), root), effective(root, values))
    ]
    problems = [{"path": place.path, "reason": "This is needed."} for place in missing(root, values)]
    problems += [{"path": p.path, "reason": record.scrub(p.reason)} for p in misfits(root, values)]
    return fields(row, ABOUT) | {"fields": rows[:MAX_ROWS], "total": len(rows), "problems": problems[:50]}


def _ends(place: Place, value: Any) -> Iterator[tuple[Place, Any]]:
    """Sections are opened up, unless they are not set: the host does not read the defaults in those."""
    for child, held in inside(place, value):
        nested = child.field.kind == "object" or child.field.holds_objects
        yield from (
            _ends(child, held) if nested and held and isinstance(held, dict | list) else [(child, held)]
        )


def history(tx: Tx, vault: Vault, workspace: Workspace, key: str, after: str) -> Json:
    _, record = _load(tx, vault, workspace, key)

    def entry(row: Row) -> Json:
        changes = [leaf for change in row.changes for leaf in _leaves(record, change)]
        return fields(row, "number user route state at") | {"changes": changes[:MAX_ROWS]}

    revisions = tables.revisions
    return page(tx, revisions.select().filter_by(record=key), [revisions.c.number], after, entry)


def _load(tx: Tx, vault: Vault, workspace: Workspace, key: str) -> tuple[Row, Stored]:
    row = tx.one(records, workspace=workspace.key, key=key)
    if row is None:
        raise NotFound("There is no such record.")
    return row, from_row(tx, vault, workspace.catalog.playbook(row.end), row)


def _leaves(record: Stored, stored: Json) -> list[Json]:
    change = migrated_change(record.playbook.root, stored, record.values)
    old, new = change.get("old", UNSET), change.get("new", UNSET)
    try:
        place = locate(record.playbook.root, change["path"], record.values)
    except UnknownPath:  # the class no longer has this field
        parts: list[tuple[str, Field | None, Any, Any]] = [(change["path"], None, old, new)]
    else:
        parts = [(c.place.path, c.place.field, c.old, c.new) for c in Change(place, old, new).leaves()]
    return [
        {"path": path, "old": "" if a is UNSET else _words(record, field, a), "new": _words(record, field, b)}
        for path, field, a, b in parts
    ]


def _words(record: Stored, field: Field | None, value: Any) -> str:
    if field is None:
        text = json.dumps(without_refs(value), ensure_ascii=False)
    else:
        text = in_words(field, field.default if value is UNSET else value)
    return clipped(record.scrub(text), MAX_TEXT)
