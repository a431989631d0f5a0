"""Turns a case's writes into what the network learns: an action, spans of the message, and options."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

from confiqure.reader.answers import tidy
from confiqure.reader.candidates import candidates_for
from confiqure.reader.finders import is_free_text, items_in
from confiqure.reader.reading import Json, Situation
from confiqure.reader.scoring import comparable
from confiqure.reader.targets import Target


@dataclass
class Label:
    actions: list[str]
    """Any one of these is right."""
    spans: list[tuple[int, int]] = field(default_factory=list)
    members: list[Any] = field(default_factory=list)


def label(case: Json, target: Target, situation: Situation) -> Label:
    """The labels give only values, so the action and the span are those of the candidates that match."""
    if target.path not in case["writes"]:
        return Label(["none"])
    text, value = tidy(case["user"]), case["writes"][target.path]
    if target.field.kind == "list":
        return _list_label(text, value or [], target, situation)
    if is_free_text(target.field) and value is not None:
        return Label(["set"], _places_of(value, text))
    right = [
        c for c in candidates_for(target, text, situation, None) if comparable(c.value) == comparable(value)
    ]
    if case["kind"] != "relative":
        right = [candidate for candidate in right if candidate.action == "set"] or right
    spans = [(found.start, found.end) for candidate in right for found in candidate.finds]
    members = [value] if target.field.kind == "choice" and value is not None else []
    return Label([candidate.action for candidate in right] or ["set"], spans, members)


def _places_of(value: Any, text: str) -> list[tuple[int, int]]:
    return [m.span() for m in re.finditer(rf"(?<!\w){re.escape(tidy(str(value)))}(?!\w)", text, re.I)][-1:]


def _list_label(text: str, value: list[Any], target: Target, situation: Situation) -> Label:
    held, item = target.held, target.field.item or target.field
    finds = items_in(target.field, text, situation, [*held, *value], target.asked)
    named = [reading for found in finds for reading in found.readings]
    added, removed = [v for v in value if v not in held], [v for v in held if v not in value]
    if not value and not any(v in named for v in removed):
        return Label(["clear"])
    if item.choices and added and {*named, *value} == set(item.choices) and not set(named) & set(value):
        action, meant = "all_but", named
    elif not held or (value and all(v in named for v in value)):
        action, meant = "set", value
    elif added and removed:
        action, meant = "swap" if any(v in named for v in removed) else "set", added + removed
    else:
        action, meant = "add" if added else "remove", added + removed
    spans = [(found.start, found.end) for found in finds if any(v in meant for v in found.readings)]
    return Label([action], spans, value if item.choices else [])
