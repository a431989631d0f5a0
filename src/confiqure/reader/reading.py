"""What the reader is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from confiqure.playbook.fields import Field

Json = dict[str, Any]


@dataclass(frozen=True)
class Situation:
    """Where a message was typed."""

    root: Field
    values: Json
    """The record as stored: nested, without defaults."""
    today: date
    asked: Sequence[str] = ()
    """The paths last asked for. One may be inside a list or dict, as in `contacts.0.email`."""
    assistant: str = ""
    locale: str | None = None
    timezone: str | None = None


@dataclass
class Reading:
    writes: Json = field(default_factory=dict)
    """What it is sure of, by path. A list or dict is given whole, and None clears."""
    suggested: Json = field(default_factory=dict)
    """What it would offer for one tap."""
    settled: bool = False
    """It is sure of the whole message, so no LLM is needed."""
    ambiguous: dict[str, list[Any]] = field(default_factory=dict)
    """Values that read more than one way, such as 03/04, by path. The chat asks which."""
    invalid: dict[str, str] = field(default_factory=dict)
    """Text that was plainly meant for a field but is no value of its type. The rules say why."""
    mentioned: list[str] = field(default_factory=list)
    """Fields that the message is plainly about, without giving a value: "change my email", "what is X?"."""
