"""Plain commands for a list of objects: "add a contact", "remove Bob", "delete the first contact"."""

from __future__ import annotations

import re
from typing import Any

from confiqure.chat import editing
from confiqure.chat.actions import Action, perform
from confiqure.chat.phrasebook import ADD_ITEM, REMOVE_ITEM, said, trimmed
from confiqure.chat.step import Step
from confiqure.playbook.values import Place, effective, locate, value_at
from confiqure.reader.choices import PLACES
from confiqure.rules.writes import Write


async def obey(step: Step, text: str) -> bool:
    """False if the text is no such command, or could mean more than one item."""
    root, plain = step.playbook.root, trimmed(text)
    fields = [f for f in root.leaves() if f.kind == "list" and f.item and f.item.kind == "object"]
    doomed = []
    for field in fields:
        nouns = (field.title, field.item.schema.get("title", field.title) if field.item else "")
        if said(ADD_ITEM, plain, nouns) is not None:
            await perform(step, Action(action="ask", path=field.path))
            return True
        if name := said(REMOVE_ITEM, plain, nouns):
            doomed += _meant(locate(root, field.path, step.values), step.values, name)
    if len(doomed) == 1:
        await editing.change(step, [Write(doomed[0], op="clear")], "reader")
    return len(doomed) == 1


def _meant(place: Place, values: Any, name: str) -> list[str]:
    """By any text that it holds, or else by its place."""
    items, name = effective(place.field, value_at(values, place.steps)) or [], name.casefold()
    found = [
        index
        for index, item in enumerate(items)
        if isinstance(item, dict) and name in (v.casefold() for v in item.values() if isinstance(v, str))
    ]
    digits = re.fullmatch(r"#?([0-9]{1,4})(?:st|nd|rd|th)?", name)
    number = int(digits[1]) if digits else PLACES.get(name.removesuffix(" one"), 0)
    if not found and 0 < abs(number) <= len(items):
        found = [number - 1 if number > 0 else len(items) - 1]
    return [f"{place.path}.{index}" for index in found]
