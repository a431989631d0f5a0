"""Events for the host's hook: written with the change, and delivered at least once, in order per owner."""

from __future__ import annotations

import hashlib
import json
import time
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from confiqure.declare.context import Event
from confiqure.playbook.playbook import Playbook
from confiqure.records.workspace import Actor, Workspace
from confiqure.store import tables
from confiqure.store.bus import WORK
from confiqure.store.database import Row, Tx, new_id
from confiqure.store.store import Store

outbox = tables.outbox

ATTEMPTS = 20
"""The waits double from half a second up to an hour, so an event is tried for about seven hours."""


def iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")


def publish(
    tx: Tx,
    store: Store,
    workspace: Workspace,
    actor: Actor,
    playbook: Playbook,
    kind: str,
    keys: Sequence[str] = (),
    revision: int | None = None,
    origin: str = "chat",
) -> None:
    if not workspace.catalog.manifest.hook:
        return
    event = Event(
        new_id("evt"), kind, playbook.end, actor.user, actor.org or None, list(keys), revision, origin,
        actor.conversation or None, workspace.key, iso(time.time()),
    )  # fmt: skip
    lane = json.dumps([*vars(actor.owner(workspace, playbook)).values(), playbook.end])
    who = {"workspace": workspace.key, "org": actor.org, "user": actor.user}
    fresh = {"status": "queued", "error": "", "attempts": 0, "due": 0}
    tx.insert(
        outbox,
        id=event.id,
        lane=hashlib.sha256(lane.encode()).hexdigest(),
        body=asdict(event),
        **who,
        **fresh,
    )
    store.bus.announce(tx, WORK)


_earlier = outbox.alias()
DUE = (
    outbox.select()
    .where(outbox.c.status == "queued", outbox.c.due <= sa.bindparam("now"))
    .where(
        ~sa.exists().where(
            _earlier.c.lane == outbox.c.lane, _earlier.c.status == "queued", _earlier.c.seq < outbox.c.seq
        )
    )
    .order_by(outbox.c.seq)
    .limit(50)
)
"""The first event of each lane, if its time has come."""


def _same(row: Row) -> dict[str, Any]:
    """SQLite gives a delivered event's number to the next one, so the number alone does not name it."""
    return {"seq": row.seq, "id": row.id}


def claim(tx: Tx, rows: Sequence[Row], until: float) -> list[Row]:
    """Those that no other worker took first."""
    return [row for row in rows if tx.update(outbox, _same(row) | {"due": row.due}, due=until)]


def settle(tx: Tx, row: Row, error: str | None) -> None:
    if error is None:
        tx.delete(outbox, **_same(row))
        return
    status = "queued" if row.attempts + 1 < ATTEMPTS else "failed"
    due = time.time() + min(0.5 * 2**row.attempts, 3600)
    tx.update(outbox, _same(row), attempts=row.attempts + 1, status=status, due=due, error=error[:500])


def failed_entry(row: Row) -> dict[str, Any]:
    return {"event": row.body, "error": row.error, "attempts": row.attempts}


def replay(tx: Tx, store: Store, workspace: str, event_id: str | None = None) -> int:
    """Queue one failed event again, or all of them."""
    which = {"workspace": workspace, "status": "failed"} | ({"id": event_id} if event_id else {})
    store.bus.announce(tx, WORK)
    return tx.update(outbox, which, status="queued", attempts=0, due=0)
