"""Plain commands, such as "undo", "add a supplier" or "delete Acme". They cost no model call."""

from __future__ import annotations

import re

from confiqure.chat import phrasebook
from confiqure.chat.actions import Action
from confiqure.chat.browsing import MAX_DELETED
from confiqure.chat.interview import search
from confiqure.chat.phrasebook import fixed_command, said, trimmed
from confiqure.chat.step import Step
from confiqure.chat.views import usable_tools
from confiqure.reader.reading import Reading
from confiqure.reader.speech import is_question


async def command(step: Step, text: str) -> Action | None:
    """The action that the message asks for. A new record's `value` is what was said of it, for the reader."""
    plain = trimmed(text)
    if not plain:
        return None
    if name := fixed_command(text):
        return Action.model_validate({"action": "skip" if name == "discard" and step.state.form else name})
    for playbook in step.reachable:
        if playbook is not step.playbook and said(phrasebook.GO_TO, plain, playbook) is not None:
            return Action(action="open_endpoint", end=playbook.end)
    if (consents := list(step.playbook.consents)) and said(phrasebook.CONSENT, plain) is not None:
        return Action(action="ask", path=consents[0]) if len(consents) == 1 else Action(action="pick")
    spoken = _bare(plain)
    spellings = (spoken, re.sub(r"^(?:run|use|call|start) | tool$", "", spoken))
    tool = next((tool for tool in usable_tools(step) if _bare(tool.title) in spellings), None)
    if tool and not is_question(text):
        return Action(action="run_tool", name=tool.name)
    return await _about_records(step, plain) if step.playbook.multi else None


def _bare(text: str) -> str:
    words = re.findall(r"[^\W_]+", text.lower())
    return " ".join(
        word for word in words if word not in ("the", "my", "our", "their", "its", "this", "a", "an")
    )


async def _about_records(step: Step, plain: str) -> Action | None:
    def heard(forms: list[str]) -> str | None:
        return said(forms, plain, step.playbook)

    if (rest := heard(phrasebook.ADD)) is not None:
        return Action(action="new_record", value=rest)
    if (name := heard(phrasebook.ADD_BY_NAME)) and _can_only_be_a_record(step, name):
        return Action(action="new_record", value=name)
    if heard(phrasebook.LIST) is not None:
        return Action(action="find_records")
    if heard(phrasebook.DELETE_OPEN) is not None and step.record.state != "new":
        return Action(action="delete_records", keys=[step.record.key])
    if heard(phrasebook.DELETE_ALL) is not None:
        keys = [row.key for row in (await search(step, limit=MAX_DELETED + 1)).rows]
        return Action(action="delete_records", keys=keys) if keys else None
    if names := heard(phrasebook.DELETE):
        keys = await _keys(step, [names]) or await _keys(step, re.split(r",? and |, ?", names))
        return Action(action="delete_records", keys=keys) if keys else None
    sought = heard(phrasebook.FIND)
    name = sought or heard(phrasebook.OPEN)
    if (name or step.state.browsing) and (keys := await _keys(step, [name or plain], whole=not name)):
        return Action(action="open_record", key=keys[0])
    # "Open at 9" is no search, so one that finds nothing must have been asked for in so many words.
    outright = plain.lower().startswith(("find", "search"))
    if sought and (outright or (await search(step, sought, limit=1)).total):
        return Action(action="find_records", query=sought)
    return None


def sought_in_vain(step: Step, text: str, reading: Reading) -> str | None:
    """The name in a command such as "edit Initech" that found no record, and was read as a value."""
    plain = trimmed(text)
    if not (step.playbook.multi and step.record.state == "new"):
        return None
    picking = [*phrasebook.OPEN, *phrasebook.FIND] if step.state.browsing else []
    name = said([*phrasebook.NO_NAME_STARTS_SO, *picking], plain, step.playbook)
    whole = any(trimmed(str(value)) == plain for value in (reading.suggested | reading.writes).values())
    return name if whole or name in reading.suggested.values() else None


def _can_only_be_a_record(step: Step, name: str) -> bool:
    """As in "add Bolt Ltd": a proper name, with no list to add it to and no word of a field in it."""
    fields = step.playbook.fields
    about = {word for field in fields for word in _bare(field.title).split()}
    proper = name[:1].isupper() and not about & set(_bare(name).split())
    return proper and step.playbook.identity is not None and not any(field.item for field in fields)


async def _keys(step: Step, names: list[str], whole: bool = False) -> list[str]:
    """The one record that each name means by its label, or nothing if any is unclear."""
    keys = []
    for name in (name.strip("\"'“” ").casefold() for name in names):
        rows = (await search(step, name, limit=20)).rows if name else []
        exact = [row for row in rows if row.label.casefold() == name]
        partly = [row for row in rows if not whole and set(name.split()) <= set(row.label.casefold().split())]
        if len(found := exact or partly) != 1:
            return []
        keys.append(found[0].key)
    return keys
