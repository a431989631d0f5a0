"""A conversation from Python."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from confiqure.chat.actions import Action
from confiqure.chat.conversation import Conversation
from confiqure.declare.dump import dump
from confiqure.errors import BadInput, Rejection
from confiqure.store import conversations
from confiqure.store.database import Row, Tx, new_id

Json = dict[str, Any]

RECEIPTS = {"saved": "Saved", "draft": "Noted", "pending": "Not saved yet"}


@dataclass(frozen=True)
class Card:
    """Something that needs the person. Answer it with `chat.answer(card.id, value)`."""

    id: str
    kind: str
    text: str
    path: str | None = None
    options: list[Json] = field(default_factory=list)
    """Its buttons, each with a `label` and the `value` to answer with."""
    details: Json = field(default_factory=dict)
    """The rest, by kind: a permission's `arguments`, a link's `url`, a browser tool's `input`."""


@dataclass
class Turn:
    text: str = ""
    """All that the user is shown, as plain text."""
    changes: Json = field(default_factory=dict)
    """What was committed, by path. A secret reads as dots."""
    pending: Json = field(default_factory=dict)
    """What was accepted, but waits until the record is valid again."""
    rejections: list[Rejection] = field(default_factory=list)
    cards: list[Card] = field(default_factory=list)
    """Those that this turn showed, and that are still open."""
    completed: bool = False
    events: list[Json] = field(default_factory=list, repr=False)


def turn_of(events: list[Json]) -> Turn:
    turn, cards = Turn(events=events), {}
    for event in events:
        if event["type"] == "receipt":
            values = {
                c["path"]: c["newText"] if "••" in c["newText"] and c["new"] is None else c["new"]
                for c in event["changes"]
            }
            (turn.pending if event["status"] == "pending" else turn.changes).update(values)
        elif event["type"] == "rejected":
            turn.rejections += [Rejection(r["path"], r["reason"], r["rule"]) for r in event["rejections"]]
        elif event["type"] == "card":
            cards[event["card"]["id"]] = dict(event["card"])
        elif event["type"] == "card_closed":
            cards.pop(event["id"], None)
        turn.completed |= event["type"] == "complete"
    named = ("id", "kind", "text", "path", "options")
    turn.cards = [Card(*[card.pop(name) for name in named], details=card) for card in cards.values()]  # type: ignore[misc]
    asked = [
        " ".join(filter(None, [c.text, c.details.get("field", {}).get("description")])) for c in turn.cards
    ]
    turn.text = "\n".join(filter(None, [*map(event_text, events), *asked]))
    return turn


def event_text(event: Json) -> str:
    """An event in plain text. A card has its own."""
    match event:
        case {"type": "message"}:
            return str(event["text"])
        case {"type": "receipt"}:
            return f"{RECEIPTS[event['status']]}: " + "; ".join(
                f"{c['title']}: {c['newText']}" for c in event["changes"]
            )
        case {"type": "rejected"}:
            return "\n".join(f"{r['title']}: {r['reason']}".removeprefix(": ") for r in event["rejections"])
        case {"type": "summary"}:
            return "\n".join([event["title"], *(f"  {row['title']}: {row['text']}" for row in event["rows"])])
        case {"type": "tool"}:
            return f"{event['title']} ({event['status']}): {event['text']}".removesuffix(": ")
    return ""


class Chat:
    """Each method returns once the chat has nothing more to do without the user, or an async tool's reply."""

    def __init__(self, conversation: Conversation, before_use: Callable[[], None]) -> None:
        self.id, self.opening = conversation.id, Turn()
        self._conversation, self._before_use = conversation, before_use
        self._cursor = 0
        self._unread: list[Json] = []

    async def start(self) -> Chat:
        self.opening = await self._settled(lambda _: True)
        return self

    async def say(self, text: str) -> Turn:
        if not isinstance(text, str):
            raise BadInput("A message is text.")
        self._before_use()
        await self._conversation.post(cause := new_id("message"), text)
        return await self._settled(lambda event: event.get("cause") == cause)

    async def answer(self, card_id: str, value: Any = None, *, error: str | None = None) -> Turn:
        """`value` is True or False, a secret's text, a field's or option's value, or a tool's result."""
        self._before_use()
        cause, _ = await self._conversation.answer(card_id, dump(value), error)
        start = len(self._unread)
        await self._read()
        # A browser tool's outcome carries the cause of its call, so all that follows the answer counts.
        first = next(i for i, event in enumerate(self._unread) if i >= start and event.get("cause") == cause)
        earlier = {id(event) for event in self._unread[:first]}
        return await self._settled(lambda event: id(event) not in earlier)

    async def act(self, action: str, **arguments: Any) -> Turn:
        """What the widget's buttons and form do, as in `act("edit", path="plan", value="pro")`."""
        try:
            checked = Action.model_validate({"action": action, **dump(arguments)})
        except ValidationError as error:
            raise BadInput(f"{error.errors()[0]['loc'][0]}: {error.errors()[0]['msg']}") from None
        self._before_use()
        await self._conversation.act(cause := new_id("action"), checked)
        return await self._settled(lambda event: event.get("cause") == cause)

    async def wait(self, timeout: float | None = None) -> Turn:
        """What happens next without the user, such as an async tool's reply. Raises `TimeoutError`."""
        self._before_use()
        async with asyncio.timeout(timeout):
            with self._conversation.engine.store.bus.listen(self.id) as listener:
                while await self._read() or not self._unread:
                    await listener.wait(0.5)
        return await self._settled(lambda _: True)

    async def _read(self) -> bool:
        """Take in new events. Gives whether the conversation is still busy."""

        def read(tx: Tx) -> tuple[bool, list[Row]]:
            return conversations.busy(tx, self.id), conversations.events_after(
                tx, self.id, self._cursor, 2**30
            )

        busy, rows = await self._conversation.engine.store.read(read)
        self._unread += [row.data for row in rows if row.seq > self._cursor]
        self._cursor = max([self._cursor, *(row.seq for row in rows)])
        return busy

    async def _settled(self, belongs: Callable[[Json], bool]) -> Turn:
        with self._conversation.engine.store.bus.listen(self.id) as listener:
            while await self._read():
                await listener.wait(0.5)
        events = [event for event in self._unread if belongs(event)]
        self._unread = [event for event in self._unread if not belongs(event)]
        return turn_of(events)
