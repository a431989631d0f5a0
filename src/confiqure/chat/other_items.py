"""A message that may be about another item of a list or dict than the one that the reader could reach."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Iterator, Set
from dataclasses import replace
from typing import Any

from confiqure.chat import names
from confiqure.chat.step import Step
from confiqure.playbook.fields import Field
from confiqure.playbook.values import Place, inside, value_at, with_value, within
from confiqure.reader.choices import PLACES
from confiqure.reader.finders import values_in
from confiqure.reader.read import read
from confiqure.reader.reading import Reading
from confiqure.reader.targets import naming
from confiqure.reader.words import stems

ADDING = re.compile(r"\b(?:add|create|another|additional|one more|a new)\b", re.I)
BESIDES = re.compile(r"\b(?:as well|too|also)\b", re.I)
CHANGING = re.compile(r"\b(?:set|change|update|make|turn|rename|fix|correct|now|actually|should)\b", re.I)
BY_PLACE = re.compile(
    rf"\b(?:({'|'.join(PLACES)}|\d\d?(?:st|nd|rd|th)) (\w+)|(\w+) #?(\d\d?)(?=['’]s|:| \w))", re.I
)


def name_field(item: Field) -> Field | None:
    """What tells a list's items apart: their first text, or a choice that leads, such as the day."""
    fields = [f for f in item.children.values() if not f.secret]
    texts = [f for f in fields if f.kind == "text" and f.format in ("", "email", "uri", "phone")]
    return next(iter(texts or [f for f in fields[:1] if f.kind == "choice" or f.format == "date"]), None)


def label(item: Place, held: Any) -> str:
    if isinstance(item.steps[-1], str):
        return item.steps[-1]
    field = name_field(item.field)
    return str(value_at(held, (field.name,)) or "") if field else ""


def item_of(step: Step, path: str) -> Place | None:
    """The innermost object in a list or dict that the path lies inside."""
    place = step.place(path)
    while place and place.field.parent:
        place = place.outer
        if place.field.name == "*":
            return place
    return None


def label_at(step: Step, paths: list[str]) -> str:
    """Empty unless they all lie in one item that has a name."""
    item = item_of(step, paths[0]) if paths else None
    one = item and all(within(path, item.path) for path in paths)
    return label(item, value_at(step.values, item.steps)) if item and one else ""


def index_of(word: str, count: int) -> int | None:
    """For "second", "2nd", "#2" or "last"."""
    digits = re.fullmatch(r"#?([0-9]{1,4})(?:st|nd|rd|th)?", word)
    number = int(digits[1]) if digits else PLACES.get(word.casefold(), 0)
    return (number - 1 if number > 0 else count - 1) if 0 < abs(number) <= count else None


async def placed(step: Step, text: str, reading: Reading) -> Reading:
    """The reading for the item that the message names. Where the item is in doubt, nothing in it is sure."""
    if len(text) > names.MAX_TEXT or not any(field.holds_objects for field in step.playbook.fields):
        return reading
    text = " ".join(text.split())
    reached = {item.path: item for path in _paths(reading) if (item := item_of(step, path))}
    named = {item.path: (item, name) for item, name in _named(step, text, reading)}
    if len({name for _, name in named.values()}) == 1:  # of two Bobs, the one being asked about
        named = {path: both for path, both in named.items() if _is_asked(step, both[0])} or named
    if len(named) == 1 and not _adding_words(text):
        ((item, name),) = named.values()
        whole = name in names.forms(label(item, value_at(step.values, item.steps)))[:1]
        if (rest := names.addressed(step, text, name, whole or " " in name)) is not None:
            there = await _read_for(step, rest, item)
            if (paths := [*_paths(there), *there.mentioned]) and all(within(p, item.path) for p in paths):
                return _unsure(there) if _has_a_stranger(step, rest, there, item) else there
            if item.path not in reached:
                return _unsure(reading)
    for item in reached.values():
        if _is_a_new_one(step, text, reading, item):
            return _as_a_new_one(step, text, reading, item)
        rivals = [other for other, _ in named.values() if other.field is item.field and other != item]
        if rivals:
            return _unsure(_moved(reading, item, rivals[0])) if len(named) == 1 else Reading()
        if _has_a_stranger(step, text, reading, item, name=named.get(item.path, (item, ""))[1]):
            return _unsure(reading)
    return reading


def _adding_words(text: str) -> list[str]:
    return ADDING.findall(text) + ([] if CHANGING.search(text) else BESIDES.findall(text))


def _paths(reading: Reading) -> list[str]:
    return [*reading.writes, *reading.suggested, *reading.ambiguous, *reading.invalid]


def _named(step: Step, text: str, reading: Reading) -> Iterator[tuple[Place, str]]:
    """Each item that the message names, with the words for it. Words that are being saved name none."""
    found = []
    for holder, field, held in _holders(Place((), step.playbook.root), step.values):
        for item, values in inside(holder, held):
            forms = names.forms(label(item, values))
            name = names.first_in(forms, text)
            everyday = not stems(name) or (name != forms[0] and " " not in name)
            if name and (not everyday or names.is_used_as_a_name(step, name, text)):
                found.append((item, name))
        for words, place in by_place(naming(field).title, text) if isinstance(held, list) else ():
            if (index := index_of(place, len(held))) is not None:
                yield holder.child(index, field), words.casefold()
    apart = names.standing_apart([name for _, name in found], text)
    for item, name in found:
        owning = re.search(rf"{names.spelt(name)}['’]s|^{names.spelt(name)} \w", text)
        # "Monday opens at 9" reads as a day and a time, but the day only says which item.
        key = name_field(item.field)
        says_which = key is not None and key.kind == "choice" and len(_paths(reading)) > 1
        if name in apart and (
            says_which or (owning and not reading.settled) or _is_free(step, name, text, reading)
        ):
            yield item, name


def _holders(at: Place, values: Any) -> Iterator[tuple[Place, Field, Any]]:
    """The lists and dicts of objects, each with its items' field and what it holds."""
    for place, held in inside(at, values):
        field = place.field.item
        if field and field.kind == "object" and held:
            yield place, field, held
        if held and place.field.below() and (field is None or field.flat_defaults is None):
            yield from _holders(place, held)


def _is_free(step: Step, name: str, text: str, reading: Reading) -> bool:
    return not names.is_accounted_for(step, name, text, Reading(reading.writes))


async def _read_for(step: Step, text: str, item: Place) -> Reading:
    """The reader reaches an item that has no siblings."""
    *holder, index = item.steps
    held = value_at(step.values, item.steps)
    values = with_value(step.values, tuple(holder), [held] if isinstance(index, int) else {index: held})
    reading = await asyncio.to_thread(read, text, step.situation(values=values, asking=False))
    return _moved(reading, Place((*holder, 0), item.field), item) if isinstance(index, int) else reading


def _moved(reading: Reading, old: Place, new: Place) -> Reading:
    def move(path: str) -> str:
        return new.path + path.removeprefix(old.path) if within(path, old.path) else path

    parts = ("writes", "suggested", "ambiguous", "invalid")
    moved: dict[str, Any] = {part: {move(p): v for p, v in getattr(reading, part).items()} for part in parts}
    return replace(reading, mentioned=list(map(move, reading.mentioned)), **moved)


def _unsure(reading: Reading) -> Reading:
    return Reading(suggested=reading.suggested | reading.writes)


def _as_a_new_one(step: Step, text: str, reading: Reading, item: Place) -> Reading:
    holder = item.outer
    if isinstance(item.steps[-1], str):  # a dict's new entry needs a name first
        return Reading(mentioned=[holder.path])
    new = holder.child(len(value_at(step.values, holder.steps) or ()), item.field)
    offer, key = _unsure(_moved(reading, item, new)), name_field(item.field)
    if key and len(members := _members(step, key, text)) == 1:
        offer.suggested = {f"{new.path}.{key.name}": members[0]} | offer.suggested
    return offer


def _members(step: Step, key: Field, text: str) -> list[Any]:
    return [f.readings[0] for f in values_in(key, text, step.situation())] if key.kind == "choice" else []


def _is_asked(step: Step, item: Place) -> bool:
    return any(within(path, item.path) for path in step.state.asked)


def _is_a_new_one(step: Step, text: str, reading: Reading, item: Place) -> bool:
    """The message adds something, or gives another name along with other values."""
    said, held = set(stems(text)), value_at(step.values, item.steps)
    given = [p for path in _paths(reading) if within(path, item.path) and (p := step.place(path))]

    def is_named(field: Field) -> bool:
        return any(name <= said for name in naming(field).names)

    def fills_in(place: Place) -> bool:
        empty = not value_at(step.values, place.steps)
        return bool(place.field.item) or place.path in step.state.asked or (empty and is_named(place.field))

    if any(_is_free(step, word.casefold(), text, reading) for word in _adding_words(text)):
        return not all(map(fills_in, given))
    key = name_field(item.field) if isinstance(item.steps[-1], int) else None
    if key is None or not label(item, held) or all(place.field is key for place in given):
        return False
    if is_named(key) and CHANGING.search(text):
        return False
    read_as = (reading.suggested | reading.writes).get(f"{item.path}.{key.name}", held[key.name])
    others = [read_as, *_members(step, key, text)]
    return any(str(other).casefold() != str(held[key.name]).casefold() for other in others)


def _has_a_stranger(step: Step, text: str, reading: Reading, item: Place, name: str = "") -> bool:
    own, asked = label(item, value_at(step.values, item.steps)), _is_asked(step, item)
    if asked and not own:
        return False
    found = names.subjects(step, text, any_case=not asked) | (set() if asked else names.pointed_at(text))
    if any(words.casefold() != name for words, _ in by_place(naming(item.field).title, text)):
        return True
    return names.any_unexplained(step, found, f"{own} {name} {step.record.label}", text, reading)


def by_place(nouns: Set[str], text: str) -> Iterator[tuple[str, str]]:
    """Such as "second contact" and "contact 2", each with the word for its place."""
    for found in BY_PLACE.finditer(text):
        if not nouns.isdisjoint(stems(found[2] or found[3])):
            yield found[0], found[1] or found[4]
