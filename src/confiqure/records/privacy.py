"""All that is held about one user or organization: its export, its erasure, and transcripts' expiry."""

from __future__ import annotations

import json
import re
from typing import Any

import sqlalchemy as sa

from confiqure.errors import BadInput
from confiqure.records.consents import decisions
from confiqure.records.outbox import iso
from confiqure.store import tables
from confiqure.store.database import Row, Tx

Json = dict[str, Any]
records, revisions, conversations, calls = (
    tables.records,
    tables.revisions,
    tables.conversations,
    tables.calls,
)

ERASED = "(erased)"


def subject(user: str, org: str) -> dict[str, str]:
    """A user in one organization, a user in all of them, or a whole organization."""
    if not user and not org:
        raise BadInput("Name a user, an organization, or both.")
    return {name: value for name, value in (("user", user), ("org", org)) if value}


def revision_entry(row: Row) -> Json:
    named = ("number", "user", "route", "state", "changes")
    return {"at": iso(row.at), **{name: getattr(row, name) for name in named}}


def export(tx: Tx, workspace: str, who: dict[str, str]) -> Json:
    """Secrets appear as the word "secret"."""

    def history(key: str) -> list[Json]:
        return [revision_entry(row) for row in sorted(tx.all(revisions, record=key), key=lambda r: r.number)]

    def conversation(row: Row) -> Json:
        events = sorted(tx.all(tables.events, conversation=row.id), key=lambda event: event.seq)
        made = tx.all(calls, conversation=row.id)
        return {
            **{name: getattr(row, name) for name in ("id", "end", "user", "org", "status")},
            "events": [{"at": iso(event.at), **event.data} for event in events],
            "calls": [{"tool": call.tool, "arguments": call.body["arguments"]} for call in made],
        }

    shared = tx.execute(revisions.select().where(*_edits_to_shared(workspace, who))) if "user" in who else ()
    held = {
        "records": [
            {name: getattr(row, name) for name in ("key", "end", "user", "org", "state", "data")}
            | {"revisions": history(row.key)}
            for row in tx.all(records, workspace=workspace, **who)
        ],
        "changes_to_shared_records": [{"key": row.record, **revision_entry(row)} for row in shared],
        "consents": decisions(tx, workspace, **who),
        "conversations": [conversation(row) for row in tx.all(conversations, workspace=workspace, **who)],
        "undelivered_events": [row.body for row in tx.all(tables.outbox, workspace=workspace, **who)],
    }
    hidden: Json = json.loads(re.sub(r"secret_ref:[0-9a-f]{32}", "secret", json.dumps(held)))
    return hidden


def erase(tx: Tx, workspace: str, who: dict[str, str]) -> dict[str, int]:
    """A user's own records go. Those that their organization shares stay, without their name."""

    def theirs(table: sa.Table) -> list[Any]:
        return [table.c[name] == value for name, value in {"workspace": workspace, **who}.items()]

    own = sa.select(records.c.key).where(*theirs(records))
    chats = _drop_conversations(tx, sa.select(conversations.c.id).where(*theirs(conversations)))
    if "user" in who:
        shared = _shared_records(workspace, who)
        tx.execute(revisions.update().where(*_edits_to_shared(workspace, who)).values(user=ERASED))
        authored = [records.c.key.in_(shared), records.c.author == who["user"]]
        tx.execute(records.update().where(*authored).values(author=ERASED))
        kept = [*theirs(tables.consents), tables.consents.c.record.in_(shared)]
        tx.execute(tables.consents.update().where(*kept).values(user=ERASED, conversation=""))
        for row in tx.all(tables.outbox, workspace=workspace, **who):
            body = row.body | {"user": ERASED, "conversation": None}
            tx.update(tables.outbox, {"seq": row.seq}, user=ERASED, body=body)
    tx.execute(revisions.delete().where(revisions.c.record.in_(own)))
    for table in (tables.secrets, tables.consents, tables.outbox):
        tx.execute(table.delete().where(*theirs(table)))
    return {"records": tx.execute(records.delete().where(*theirs(records))).rowcount, "conversations": chats}


def sweep(tx: Tx, before: float, limit: int = 200) -> int:
    """Remove conversations that were last used before then, unless one still waits for a call."""
    waiting = sa.exists().where(calls.c.conversation == conversations.c.id, calls.c.status != "ended")
    queued = sa.exists().where(tables.inputs.c.conversation == conversations.c.id, tables.inputs.c.seq > 0)
    old = [conversations.c.status.in_(["open", "completed", "timed_out"]), conversations.c.updated < before]
    ids = (
        tx.execute(sa.select(conversations.c.id).where(*old, ~waiting, ~queued).limit(limit)).scalars().all()
    )
    return _drop_conversations(tx, ids) if ids else 0


def _drop_conversations(tx: Tx, ids: Any) -> int:
    made = sa.select(calls.c.id).where(calls.c.conversation.in_(ids))
    tx.execute(tables.secrets.delete().where(tables.secrets.c.holder.in_(made)))
    for table in (calls, tables.inputs, tables.events):
        tx.execute(table.delete().where(table.c.conversation.in_(ids)))
    return tx.execute(conversations.delete().where(conversations.c.id.in_(ids))).rowcount


def _shared_records(workspace: str, who: dict[str, str]) -> sa.Select[Any]:
    shared = sa.select(records.c.key).where(records.c.workspace == workspace, records.c.user == "")
    return shared.where(records.c.org == who["org"]) if "org" in who else shared


def _edits_to_shared(workspace: str, who: dict[str, str]) -> list[Any]:
    return [revisions.c.user == who["user"], revisions.c.record.in_(_shared_records(workspace, who))]
