"""What a conversation remembers between turns. It is stored as JSON, so new parts need defaults."""

from __future__ import annotations

from typing import Any, Literal

from pydantic import BaseModel

from confiqure.errors import Rejection
from confiqure.rules.writes import Write

Json = dict[str, Any]
CardKind = Literal[
    "question", "suggestion", "consent", "secret", "permission", "delete", "link", "browser_tool"
]


class OpenCard(BaseModel):
    id: str
    kind: CardKind
    text: str
    path: str | None = None
    options: list[Json] = []
    shown: Json = {}
    """What else the user is shown."""
    kept: Json = {}
    """What the engine needs to act on the answer. It never leaves the server."""
    end: str
    key: str | None
    item: str = ""
    """If its path is inside a list's item, a digest of that item. An index alone may come to mean another."""

    def public(self) -> Json:
        return {**self.shown, **self.model_dump(include={"id", "kind", "text", "path", "options"})}


class Work(BaseModel):
    """What is under way on one record."""

    pending: list[Json] = []
    problems: list[Rejection] = []
    blocked: list[Write] = []
    """Writes that a gate refused, to offer again once it opens."""
    to_ask: list[str] = []
    """Optional fields to ask about, in order."""
    handed: list[str] = []
    """Paths that the page filled. The model is told only how many items they hold."""


class Form(BaseModel):
    """A tool whose arguments are being asked for."""

    tool: str
    arguments: Json


class State(BaseModel):
    format: Literal[1] = 1
    version: int = 0
    """The version of the classes that its last turn ran under."""
    end: str
    key: str | None = None
    """The open record of a multi class. It has no row until its first write."""
    browsing: bool = False
    """Whether the user has yet to pick a record, or to ask for a new one."""
    locale: str | None = None
    timezone: str | None = None
    work: dict[str, Work] = {}
    cards: dict[str, OpenCard] = {}
    closed: list[str] = []
    current: str | None = None
    """The card that was shown last."""
    asked: list[str] = []
    assistant: str = ""
    model_asked: bool = False
    """The model ended on a question of its own, so the next message answers that."""
    form: Form | None = None
    history: list[Json] = []
    grants: list[str] = []
    awaiting: list[str] = []
    """The calls whose outcomes the model waits for."""
    found_tools: list[str] = []
    undoable: list[tuple[str, str, int]] = []
    last_done: Literal["", "undoable", "irreversible"] = ""
    """What undo would meet. Empty if the last change is still pending, or was itself an undo."""
    saved: list[str] = []

    handed_off: Json = {}
    """The last hand-off's `digest`, `id` and record `key`, so that a reload does not apply it again."""

    # The turn in progress, which may take several commits.
    input: str = ""
    steps: int = 0
    lead: str | None = None
    """The field to ask about next, ahead of the playbook's own order."""
    half_added: list[tuple[int, str, list[str]]] = []
    """The records that the model added with a write refused: at which step, the key, and those paths."""
    waits_on_card: bool = False
    summarise: bool = False
