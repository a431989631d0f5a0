"""A conversation's events, as server-sent events.

Streams are many and mostly idle. Whatever one holds while it waits grows old, and so brings the next full
garbage collection nearer, which stops the whole process. Here it holds only bytes.
"""

from __future__ import annotations

import json
import time
from collections.abc import AsyncIterator
from typing import Any

from sse_starlette import EventSourceResponse

from confiqure.store import conversations
from confiqure.store.bus import Listener
from confiqure.store.store import Store

HEARTBEAT_SECONDS = 15


def event_stream(store: Store, conversation: str, after: int, until: float) -> EventSourceResponse:
    """Stored events with their numbers, and passing ones with none, until the given time."""

    async def stored(listener: Listener) -> bytes:
        nonlocal after
        rows, listener.committed, listener.stored = listener.committed, (), False
        if not rows or rows[0][0] != after + 1:
            found = await store.read(lambda tx: conversations.events_after(tx, conversation, after))
            rows = [(row.seq, row.data) for row in found]
        after = rows[-1][0] if rows else after
        listener.stored |= len(rows) == conversations.EVENTS_PAGE
        return b"".join(b"id: %d\n" % seq + _frame(event) for seq, event in rows)

    async def frames() -> AsyncIterator[bytes]:
        with store.bus.listen(conversation) as listener:
            yield b": open\n\n"
            listener.stored, beats = True, 0
            while time.time() < until:
                passing, listener.passing = listener.passing and _frame(listener.passing), None
                while listener.stored:
                    if sent := await stored(listener):
                        yield sent
                if passing:
                    yield passing
                if not await listener.wait(min(HEARTBEAT_SECONDS, until - time.time())):
                    yield b": ping\n\n"
                    beats += 1
                    listener.stored |= beats % 2 == 0  # in case a signal was lost

    return EventSourceResponse(frames(), ping=0, send_timeout=60)


def _frame(event: dict[str, Any]) -> bytes:
    return f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode()
