"""Plain commands for a list of objects: "add a contact", "remove Bob", "delete the first contact"."""

from __future__ import annotations

import re
from typing import Any

from confiqure.chat import editing
from confiqure.chat.actions import Action, perform
from confiqure.chat.phrasebook import ADD_ITEM, REMOVE_BY_NAME, REMOVE_ITEM, said, trimmed
from confiqure.chat.step import Step
from confiqure.playbook.fields import Field
from confiqure.playbook.values import effective, value_at
from confiqure.reader.choices import PLACES
from confiqure.reader.targets import named_by, targets_of
from confiqure.rules.writes import Write


async def obey(step: Step, text: str) -> bool:
    """False if the text is no such command, or could mean anything but one item."""
    plain, doomed = trimmed(text), []
    for field in step.playbook.root.leaves():
        if field.kind != "list" or not field.item or field.item.kind != "object":
            continue
        nouns = (field.title, field.item.schema.get("title", field.title))
        if said(ADD_ITEM, plain, nouns) is not None:
            await perform(step, Action(action="ask", path=field.path))
            return True
        with_noun = said(REMOVE_ITEM, plain, nouns)
        name = with_noun or said(REMOVE_BY_NAME, plain)
        if not name or (not with_noun and _means_a_field_too(step, name)):
            continue
        items = effective(field, value_at(step.values, field.path)) or []
        found = _by_name(field.item, items, name) or (_by_place(len(items), name) if with_noun else [])
        doomed += [f"{field.path}.{index}" for index in found]
    if len(doomed) == 1:
        await editing.change(step, [Write(doomed[0], op="clear")], "reader")
    return len(doomed) == 1


def _by_name(item: Field, items: list[Any], name: str) -> list[int]:
    """An item's name is its first text field."""
    key = next((f.name for f in item.children.values() if f.kind == "text" and not f.secret), "")
    return [n for n, held in enumerate(items) if str(value_at(held, (key,))).casefold() == name.casefold()]


def _by_place(count: int, name: str) -> list[int]:
    digits = re.fullmatch(r"#?([0-9]{1,4})(?:st|nd|rd|th)?", name)
    number = int(digits[1]) if digits else PLACES.get(name.casefold(), 0)
    return [number - 1 if number > 0 else count - 1] if 0 < abs(number) <= count else []


def _means_a_field_too(step: Step, name: str) -> bool:
    """It is a field's name, or an item of a plain list."""
    targets = targets_of(step.situation())
    held = (str(item).casefold() for target in targets for item in target.held)
    return bool(named_by(name, targets)) or name.casefold() in held
