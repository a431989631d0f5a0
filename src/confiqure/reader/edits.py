"""Plain edits to a list or dict: "add X", "remove X from tags", "replace X with Y", "only X"."""

from __future__ import annotations

import re
from typing import Any

from confiqure.reader.answers import QUOTED, read_entries, read_items, unquoted
from confiqure.reader.finders import is_free_text
from confiqure.reader.prose import is_plain_text
from confiqure.reader.reading import Situation
from confiqure.reader.targets import Target, named_by

EDIT = re.compile(
    r"(?:(?P<add>add|append)|(?P<remove>remove|delete|drop|take out)|(?P<swap>replace|swap)|(?P<only>only)) "
    r"(?P<rest>.+?)(?: too| as well)?\.?",
    re.I | re.S,
)


def read_edit(text: str, targets: list[Target], situation: Situation) -> dict[str, list[Any]] | None:
    """The list is the one named, else the one asked for, else the only one that can take these items."""
    match = EDIT.fullmatch(text) if len(text) < 2000 else None
    if match is None:
        return None
    verb = next(name for name in ("add", "remove", "swap", "only") if match[name])
    every = [t for t in targets if t.field.item and not t.field.item.secret]
    rest, meant = match["rest"], [target for target in every if target.asked]
    placed = re.fullmatch(r"(.+) (?:to|from|in) (.+?)(?: list)?", rest, re.I | re.S)
    if placed and (named := named_by(placed[2], every)):
        rest, meant = placed[1], named
    elif not meant and verb != "only":
        meant = [t for t in every if verb != "add" or (t.field.item and t.field.item.choices)]
        if named_by(rest, targets):
            return None
    options = [
        {target.path: [edited]}
        for target in meant
        if (edited := _edited(verb, rest, target, targets, situation)) is not None
    ]
    return options[0] if len(options) == 1 else None


def _edited(verb: str, text: str, target: Target, targets: list[Target], situation: Situation) -> Any:
    if target.field.kind == "dict":
        return _edited_dict(verb, text, target, situation)
    if verb == "swap":
        sides = [_items(side, target, targets, situation) for side in re.split(" (?:with|for|by) ", text)]
        if len(sides) != 2 or len(sides[0]) != 1 or not sides[1] or sides[0][0] not in target.held:
            return None
        return list(
            dict.fromkeys(new for old in target.held for new in (sides[1] if old in sides[0] else [old]))
        )
    items = _items(text, target, targets, situation)
    if not items or (verb == "remove" and not all(item in target.held for item in items)):
        return None
    if verb == "remove":
        return [item for item in target.held if item not in items]
    return items if verb == "only" else [*target.held, *(item for item in items if item not in target.held)]


def _items(text: str, target: Target, targets: list[Target], situation: Situation) -> list[Any]:
    """Those already in the list keep their spelling."""
    held = {str(item).casefold(): item for item in target.held}
    if (whole := unquoted(text).casefold()) in held:
        return [held[whole]]
    if (
        is_free_text(target.field.item or target.field)
        and len(QUOTED.findall(text)) == 1
        and unquoted(text) != text
    ):
        return [unquoted(text)]
    items = [held.get(str(item).casefold(), item) for item in read_items(text, target.field, situation) or []]
    new = (
        [item for item in items if item not in target.held]
        if is_free_text(target.field.item or target.field)
        else []
    )
    return items if all(is_plain_text(item, target, targets, situation) for item in new[:50]) else []


def _edited_dict(verb: str, text: str, target: Target, situation: Situation) -> dict[str, Any] | None:
    held: dict[str, Any] = target.value or {}
    if verb == "remove":
        kept = {key: value for key, value in held.items() if key.casefold() != unquoted(text).casefold()}
        return kept if len(kept) < len(held) else None
    entries = read_entries(text, target.field, situation)
    return entries and (entries if verb == "only" else {**held, **entries})
