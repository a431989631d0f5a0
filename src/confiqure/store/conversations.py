"""A conversation's rows: its events, its queue of inputs, and the lease of the turn that is running."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from confiqure.store import tables
from confiqure.store.bus import Bus
from confiqure.store.database import Row, Tx

Json = dict[str, Any]
conversations, inputs, events, calls = tables.conversations, tables.inputs, tables.events, tables.calls

LEASE_SECONDS = 8.0
"""Work whose lease is not renewed for this long is taken up by another worker."""

EVENTS_PAGE = 500

_ID = sa.bindparam("conversation_id", type_=sa.Text)
_LOCK = conversations.select().where(conversations.c.id == _ID).with_for_update()
_WAITING = inputs.select().where(inputs.c.conversation == _ID, inputs.c.seq > 0).order_by(inputs.c.seq)
_AFTER = (
    sa.select(events.c.seq, events.c.data)
    .where(events.c.conversation == _ID, events.c.seq > sa.bindparam("after"))
    .order_by(events.c.seq)
    .limit(sa.bindparam("most"))
)
_BUSY = sa.select(
    sa.exists().where(inputs.c.conversation == _ID, inputs.c.seq > 0)
    | sa.exists().where(calls.c.conversation == _ID, calls.c.status.in_(["queued", "running"]))
)
STRANDED = (
    sa.select(inputs.c.conversation)
    .distinct()
    .join(conversations, conversations.c.id == inputs.c.conversation)
    .where(inputs.c.seq > 0, conversations.c.lease_until < sa.bindparam("now"))
    .limit(100)
)
"""Conversations with inputs that nobody is working on."""


def lock(tx: Tx, conversation: str) -> Row | None:
    """Every write to a conversation starts here, so that they happen one at a time."""
    return tx.execute(_LOCK, {"conversation_id": conversation}).first()


def append(tx: Tx, bus: Bus, row: Row, new: Sequence[Json], **changes: Any) -> int:
    """Add events to a locked conversation, and change its row. Gives the last event's number."""
    now, seq = time.time(), row.seq + len(new)
    tx.update(conversations, {"id": row.id}, seq=seq, **{"updated": now, **changes})
    if new:
        numbered = list(enumerate(new, row.seq + 1))
        tx.insert(
            events, *({"conversation": row.id, "seq": n, "data": data, "at": now} for n, data in numbered)
        )
        bus.announce(tx, row.id, numbered)
    return int(seq)


def enqueue(tx: Tx, conversation: str, input_id: str, body: Json) -> None:
    last = max((row.seq for row in waiting(tx, conversation)), default=0)
    tx.insert(inputs, conversation=conversation, id=input_id, seq=last + 1, body=body)


def waiting(tx: Tx, conversation: str) -> list[Row]:
    return list(tx.execute(_WAITING, {"conversation_id": conversation}))


def events_after(tx: Tx, conversation: str, after: int, most: int = EVENTS_PAGE) -> list[Row]:
    return list(tx.execute(_AFTER, {"conversation_id": conversation, "after": after, "most": most}))


def busy(tx: Tx, conversation: str) -> bool:
    """Whether more is about to happen without the user: a queued input, or a call in flight."""
    return bool(tx.execute(_BUSY, {"conversation_id": conversation}).scalar())
