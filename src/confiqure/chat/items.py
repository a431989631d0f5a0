"""Plain commands for a list or dict of objects: "add a contact named Alice", "remove Bob"."""

from __future__ import annotations

import asyncio
import re
from typing import Any

from confiqure.chat import editing, other_records, phrasebook
from confiqure.chat.actions import Action, perform, start_item
from confiqure.chat.new_items import read_entry, read_item
from confiqure.chat.other_items import index_of, name_field
from confiqure.chat.phrasebook import REMOVE_BY_NAME, REMOVE_ITEM, said, trimmed
from confiqure.chat.screening import is_question, may_be_no_answer
from confiqure.chat.step import Step
from confiqure.phrases import say
from confiqure.playbook.fields import Field
from confiqure.playbook.values import Place, effective, value_at, within
from confiqure.reader.reading import Reading
from confiqure.reader.speech import is_thanks, yes_or_no
from confiqure.reader.targets import mentioned_in, named_by, naming, targets_of
from confiqure.reader.words import stems
from confiqure.rules.shapes import listed_keys
from confiqure.rules.writes import Write

NO_DETAILS = re.compile(
    r"to (?:the|my|our) list|as well|too|later|now|again|tomorrow|first|next|here|me", re.I
)


async def obey(step: Step, text: str, with_model: bool) -> bool:
    """False if the text is no such command, or could mean anything but one item."""
    plain, doomed = trimmed(text), []
    for field in step.playbook.root.leaves():
        if not field.item or field.item.kind != "object":
            continue
        nouns = (field.title, field.item.schema.get("title", field.title))
        holder = Place(tuple(field.path.split(".")), field)
        if (details := _details(step, plain, field.item, nouns)) is not None:
            elsewhere = await _is_for_another_record(step, text, field.path, with_model)
            return elsewhere or await _add(step, holder, field.item, details, with_model)
        with_noun = said(REMOVE_ITEM, plain, nouns)
        name = with_noun or said(REMOVE_BY_NAME, plain)
        if not name or text.endswith("?") or (not with_noun and _means_a_field_too(step, name)):
            continue
        items = effective(field, value_at(step.values, field.path)) or []
        if isinstance(items, dict):
            doomed += [f"{field.path}.{key}" for key in items if key.casefold() == name.casefold()]
            continue
        is_a_count = name.isdigit() and not plain.endswith(name)  # as in "remove 2 contacts"
        index = index_of(name, len(items)) if with_noun and not is_a_count else None
        found = _by_name(field.item, items, name) or ([] if index is None else [index])
        doomed += [f"{field.path}.{index}" for index in found]
    if len(doomed) == 1:
        await editing.change(step, [Write(doomed[0], op="clear")], "reader")
    return len(doomed) == 1 or await _names_an_entry(step, text, with_model)


def _details(step: Step, plain: str, item: Field, nouns: tuple[str, ...]) -> str | None:
    """What is said of a new item, which may be nothing. None if the text does not add one."""
    members = [str(m).casefold() for field in item.children.values() for m in field.choices]
    details = said([*phrasebook.ADD_ITEM, *phrasebook.ADD_ITEM_AS], plain, nouns)
    if details is None and (kind := said(phrasebook.ADD_ITEM_OF_A_KIND, plain, nouns)):
        name, _, kind = re.sub(r" as an? ", "\n", kind, count=1).rpartition("\n")
        details = f"{name}, {kind}".removeprefix(", ") if kind.casefold() in members else None
    if not details or NO_DETAILS.fullmatch(details):
        return details and ""
    if item.parent and item.parent.kind == "dict" and plain.removesuffix(details).endswith(" with "):
        return f", {details}"  # values, with no key before them
    introduced = re.search(r"[,:]| (?:named|called|as|to) ", plain) or details in members
    if item.parent and item.parent.kind == "list" and re.fullmatch("[a-z]+", details) and not introduced:
        return None  # "add contact info" names nobody
    # "Add a contact phone" and "add a billing contact" may be about a field that has that name.
    phrase = re.sub(r"^.*?\b(?:add|create) (?:an? )?", "", plain, flags=re.I)
    fields = mentioned_in(phrase, targets_of(step.situation()))
    elsewhere = any("*" not in t.field.path and naming(item).title & t.naming.title for t in fields)
    first = " ".join(phrase.split()[1:2])
    its_own = details.startswith(first) and any(set(stems(first)) & naming(f).title for f in item.below())
    return (
        None if elsewhere or (its_own and not re.search("[,:]|another", plain[: -len(details)])) else details
    )


async def _names_an_entry(step: Step, text: str, with_model: bool) -> bool:
    """An answer to the question of what a dict's new entry is called."""
    card, plain = step.current, trimmed(text)
    holder = step.place(card.path) if card and card.path and "entry" in card.kept else None
    if not (holder and holder.field.item and plain):
        return False
    if yes_or_no(text) is False:
        await perform(step, Action(action="skip"))
        return True
    if said(REMOVE_BY_NAME, plain) or is_question(text) or is_thanks(text) or may_be_no_answer(step, text):
        return False
    if any(not within(t.path, holder.path) for t in mentioned_in(plain, targets_of(step.situation()))):
        return False
    return await _add(step, holder, holder.field.item, plain, with_model)


async def _add(step: Step, holder: Place, field: Field, details: str, with_model: bool) -> bool:
    """What cannot be read is left to the model, or else asked for."""
    held = effective(holder.field, value_at(step.values, holder.steps)) or []
    key: str | int
    if holder.field.kind == "dict":
        key, values, whole = await asyncio.to_thread(read_entry, details, holder, field, step.situation())
        spellings = [*held, *listed_keys(holder.field)]
        key = next((known for known in spellings if known.casefold() == str(key).casefold()), key)
    else:
        key = len(held) - (value_at(step.values, (*holder.steps, len(held) - 1)) == {})
        values, whole = await asyncio.to_thread(read_item, details, holder, field, step.situation())
    item = holder.child(key, field)
    if with_model and not whole:
        step.consult_model = True
        return True
    if not whole:
        step.tell(say("I did not catch all of that."))
    if isinstance(key, str) and key in held:
        step.tell(say("{name} already exists.", name=key))
        editing.suggest(step, [Write(item.path, values)] if values else [], say("Shall I change it?"))
    elif values or (key and isinstance(key, str)):
        await start_item(step, item, values, "reader")
    else:
        await perform(step, Action(action="ask", path=holder.path))
    return True


async def _is_for_another_record(step: Step, text: str, path: str, with_model: bool) -> bool:
    """As in "add a contact for Bolt". Then the model reads it, or the chat asks."""
    others = await other_records.named(step, text, Reading(mentioned=[path]))
    if others and with_model:
        step.consult_model = True
    elif others:
        other_records.ask_which(step, others)
    return bool(others)


def _by_name(item: Field, items: list[Any], name: str) -> list[int]:
    key = field.name if (field := name_field(item)) else ""
    return [n for n, held in enumerate(items) if str(value_at(held, (key,))).casefold() == name.casefold()]


def _means_a_field_too(step: Step, name: str) -> bool:
    """It is a field's name, or an item of a plain list."""
    targets = targets_of(step.situation())
    held = (str(item).casefold() for target in targets for item in target.held)
    return bool(named_by(name, targets)) or name.casefold() in held
