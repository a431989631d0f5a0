"""One atomic piece of a turn. It gathers events and effects in memory, which commit all or nothing."""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from confiqure.chat.engine import Engine
from confiqure.chat.state import CardKind, OpenCard, State, Work
from confiqure.errors import NotFound, Rejection
from confiqure.phrases import say
from confiqure.playbook.catalog import HostTool
from confiqure.playbook.display import clipped
from confiqure.playbook.fields import Field
from confiqure.playbook.playbook import Playbook
from confiqure.playbook.values import Place, UnknownPath, locate
from confiqure.reader.reading import Situation
from confiqure.records.change import with_pending
from confiqure.records.stored import Stored, blank, load
from confiqure.records.workspace import Actor, Workspace
from confiqure.rules.masking import Scrubber
from confiqure.store.database import Row, Tx, new_id

Json = dict[str, Any]

MAX_OPEN_QUESTIONS, MAX_HISTORY, MAX_REMEMBERED = 6, 24, 50


def option(label: str, value: Any) -> Json:
    return {"label": label, "value": value}


def button(label: str, action: str, **arguments: Any) -> Json:
    return option(label, {"$action": action, **arguments})


class Step:
    def __init__(self, tx: Tx, engine: Engine, workspace: Workspace, row: Row, roles: Sequence[str]) -> None:
        self.engine, self.store, self.workspace, self.row = engine, engine.store, workspace, row
        self.actor = Actor(row.user, row.org, tuple(roles), row.id)
        self.state = State.model_validate(row.state)
        self.home = workspace.catalog.playbook(row.end)
        if self.state.end not in (playbook.end for playbook in self.reachable):
            self.state.end, self.state.key = row.end, None
        self.events: list[Json] = []
        self.effects: list[Callable[[Tx], Any]] = []
        self.status = "open"
        self.cause = ""
        """The input that the user is waiting on. A tool's outcome has the cause of its call."""
        self.consult_model = self.started_call = False
        self.seen: dict[str, Json] = {}
        """Records' values when the turn read them."""
        self.removed: set[str] = set()
        """The records that this step deletes."""
        self._loaded: dict[tuple[str, str | None], Stored] = {}
        playbook = workspace.catalog.playbook(self.state.end)
        found = self._load(tx, playbook, self.state.key) if self.state.key or not playbook.multi else None
        if found and found.state == "deleted":
            self.state.key, self.state.browsing, found = None, True, None
        self.use(found or self.blank(playbook, self.state.key))
        if playbook.renamed and self.state.version != workspace.version:
            self._follow_renames()

    def _follow_renames(self) -> None:
        def now(path: str) -> str:
            return place.path if (place := self.place(path)) else path

        self.work.to_ask = list(map(now, self.work.to_ask))
        self.state.asked = self.state.asked if self.state.form else list(map(now, self.state.asked))
        for card in self.state.cards.values():
            if card.path and card.end == self.state.end and "tool" not in card.kept:
                card.path = now(card.path)

    # The open record

    @property
    def playbook(self) -> Playbook:
        return self.record.playbook

    @property
    def reachable(self) -> list[Playbook]:
        unlimited = self.home.spec.scope == "unlimited"
        return list(self.workspace.catalog.playbooks.values()) if unlimited else [self.home]

    @property
    def tools(self) -> list[HostTool]:
        return self.workspace.catalog.tools_of(self.playbook)

    @property
    def may_write(self) -> bool:
        return self.playbook.permits(self.actor.roles)

    @property
    def scrub(self) -> Scrubber:
        """For words that the user can steer. Hiding confirms a guess, so not for those who may only look."""
        return self.record.scrub if self.may_write else Scrubber([])

    @property
    def work(self) -> Work:
        works, name = self.state.work, self.state.key or self.state.end
        return works.get(name) or works.setdefault(name, Work())

    def use(self, record: Stored, values: Json | None = None) -> None:
        """Make this the open record."""
        self.record = record
        self.state.end, self.state.key = record.playbook.end, record.key if record.playbook.multi else None
        self._loaded[self.state.end, self.state.key] = record
        self.seen.setdefault(self.state.key or self.state.end, record.values)
        self.values: Json = record.values if values is None else values
        """With this conversation's pending changes."""
        if values is None and self.work.pending:
            self.values, _ = with_pending(record, self.work.pending)

    def blank(self, playbook: Playbook, key: str | None = None) -> Stored:
        return blank(playbook, self.actor.owner(self.workspace, playbook), key)

    def _load(self, tx: Tx, playbook: Playbook, key: str | None) -> Stored | None:
        owner = self.actor.owner(self.workspace, playbook)
        return load(tx, self.store.vault, playbook, owner, key if playbook.multi else None)

    async def fetch(self, end: str, key: str | None, or_blank: bool = False) -> Stored:
        """A record that this user may reach. Raises `NotFound`."""
        playbook = self.workspace.catalog.playbook(end)
        key = key if playbook.multi else None
        found = None
        if playbook in self.reachable and (key or not playbook.multi):
            found = self._loaded.get((playbook.end, key))
            found = found or await self.store.read(lambda tx: self._load(tx, playbook, key))
            if found is None and (or_blank or not playbook.multi):
                found = self.blank(playbook, key)
        if found is None or found.state == "deleted" or found.key in self.removed:
            raise NotFound(say("There is no such record."))
        return found

    @asynccontextmanager
    async def visiting(self, end: str, key: str | None) -> AsyncIterator[None]:
        """Work on another record without leaving the open one."""
        back = self.state.end, self.state.key
        self.use(await self.fetch(end, key, or_blank=True))
        try:
            yield
        finally:
            self.use(self._loaded[back])

    def place(self, path: str) -> Place | None:
        with suppress(UnknownPath):
            return locate(self.playbook.root, path, self.values)
        return None

    def situation(
        self, root: Field | None = None, values: Json | None = None, asking: bool = True
    ) -> Situation:
        state = self.state
        today = datetime.now(ZoneInfo(state.timezone or "UTC")).date()
        root, values = root or self.playbook.root, self.values if values is None else values
        # A card that only a click or the masked box answers is no question for typed words.
        by_card = self.current is not None and self.current.kind in ("consent", "secret")
        asked, assistant = ([], "") if by_card or not asking else (state.asked, state.assistant)
        return Situation(root, values, today, asked, assistant, state.locale, state.timezone)

    # What the user sees

    def emit(self, kind: str, /, **data: Any) -> None:
        self.events.append({"type": kind, **data, "cause": self.cause})

    def tell(self, text: str, markdown: bool = False) -> None:
        self.emit("message", text=text, markdown=markdown)
        self.note("assistant", text)

    def reject(self, rejections: Sequence[Rejection]) -> None:
        def row(rejection: Rejection) -> Json:
            place = self.place(rejection.path) if rejection.path else None
            return {**vars(rejection), "title": say(place.title) if place else ""}

        if rejections:
            self.emit("rejected", rejections=[row(r) for r in list(dict.fromkeys(rejections))[:50]])

    def note(self, role: str, text: str = "", **call: Any) -> None:
        """Add to the history that a model is given."""
        history = self.state.history
        if role == "assistant" and history and history[-1]["role"] == role:
            text = history.pop()["text"] + "\n" + text
        history.append({"role": role, "text": text if role != "assistant" else clipped(text, 1000), **call})
        del history[:-MAX_HISTORY]
        for old in history[:-1] if role == "user" else ():
            old["text"] = clipped(old["text"], 1000)

    def show(
        self,
        kind: CardKind,
        text: str,
        options: Sequence[Json] = (),
        path: str | None = None,
        kept: Json | None = None,
        **shown: Any,
    ) -> OpenCard:
        """Show a card. If the same thing is already being asked, that card keeps its id."""
        state = self.state
        card = OpenCard(
            id=new_id("card"), kind=kind, text=text, path=path, options=list(options), shown=shown,
            kept=kept or {}, end=state.end, key=state.key,
        )  # fmt: skip
        for other in list(state.cards.values()):
            if (other.kind, other.end, other.key, other.path, other.kept) == (
                kind,
                card.end,
                card.key,
                path,
                card.kept,
            ):
                if other.text == text:
                    card.id = other.id
                else:
                    self.close(other.id)
        return self.present(card)

    def present(self, card: OpenCard) -> OpenCard:
        state = self.state
        state.cards.pop(card.id, None)
        state.cards[card.id] = card
        self.emit("card", card=card.public())
        if card.kind not in ("link", "browser_tool"):
            state.current, state.waits_on_card = card.id, True
            # Words typed past a suggestion still answer the question that it came from.
            changes = [c for event in self.events if event["type"] == "receipt" for c in event["changes"]]
            if card.kind != "suggestion" or changes:
                # The reader needs the receipt, to place a correction such as "sorry, I meant 45".
                saved = [f"{c['title']} is now {clipped(c['newText'], 60)}." for c in changes[-3:]]
                state.asked, state.assistant = [card.path] if card.path else [], " ".join([*saved, card.text])
            self.note("assistant", card.text)
        passing = [c for c in state.cards.values() if c.kind in ("question", "suggestion", "delete")]
        for stale in passing[:-MAX_OPEN_QUESTIONS]:
            self.close(stale.id)
        return card

    def stay(self) -> None:
        """Nothing has moved on, so show the last card again."""
        if self.current and not self.state.waits_on_card:
            self.present(self.current)

    def close(self, card_id: str, answered: bool = False) -> None:
        if self.state.cards.pop(card_id, None):
            self.state.closed = [*self.state.closed, card_id][-MAX_REMEMBERED:]
            self.emit("card_closed", id=card_id, answered=answered)

    def cards_here(self) -> list[OpenCard]:
        return [c for c in self.state.cards.values() if (c.end, c.key) == (self.state.end, self.state.key)]

    @property
    def current(self) -> OpenCard | None:
        return self.state.cards.get(self.state.current or "")

    def stored_state(self) -> Json:
        self.state.work = {key: work for key, work in self.state.work.items() if work != _NO_WORK}
        return self.state.model_dump(mode="json", exclude_defaults=True) | {"format": self.state.format}


_NO_WORK = Work()
