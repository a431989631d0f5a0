"""The append-only trail of consent decisions, and its export."""

from __future__ import annotations

import csv
import io
import json
import re
import time
from typing import Any

from confiqure.errors import BadInput
from confiqure.playbook.playbook import wording_hash
from confiqure.records.outbox import iso, publish
from confiqure.records.stored import Stored
from confiqure.records.workspace import Actor, Workspace
from confiqure.store import tables
from confiqure.store.database import Row, Tx
from confiqure.store.store import Store

Json = dict[str, Any]
COLUMNS = (
    "at",
    "user",
    "org",
    "consent",
    "decision",
    "hash",
    "text",
    "end",
    "record",
    "path",
    "conversation",
)


def record_decision(
    tx: Tx, store: Store, workspace: Workspace, actor: Actor, record: Stored, path: str, decision: str
) -> None:
    """`decision` is accepted, declined or withdrawn."""
    playbook = record.playbook
    field = playbook.consents[path]
    who = {
        "workspace": workspace.key,
        "org": actor.org,
        "user": actor.user,
        "conversation": actor.conversation,
    }
    what = {"consent": field.marks["consent"]["id"], "text": field.marks["consent"]["text"]}
    where = {"end": playbook.end, "record": record.key, "path": path}
    tx.insert(
        tables.consents, **who, **what, **where, hash=wording_hash(field), decision=decision, at=time.time()
    )
    publish(tx, store, workspace, actor, playbook, "consent.decided", [record.key], record.revision)


def decisions(tx: Tx, workspace: str, **who: str) -> list[Json]:
    rows = sorted(tx.all(tables.consents, workspace=workspace, **who), key=lambda row: row.seq)
    return list(map(decision_entry, rows))


def decision_entry(row: Row) -> Json:
    return {name: getattr(row, name) for name in COLUMNS} | {"at": iso(row.at)}


def exported(rows: list[Json], format: str) -> str:
    if format.lower() == "json":
        return json.dumps(rows, ensure_ascii=False, indent=2)
    if format.lower() != "csv":
        raise BadInput(f"There is no format {format!r}. Use 'csv' or 'json'.")
    out = io.StringIO()
    writer = csv.writer(out, quoting=csv.QUOTE_ALL)
    writer.writerow(COLUMNS)
    writer.writerows([_inert(row[name]) for name in COLUMNS] for row in rows)
    return out.getvalue()


def _inert(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    return "'" + cell if re.match(r"[\t\r\n]|\s*[=+\-@＝＋－＠]", cell) else cell
