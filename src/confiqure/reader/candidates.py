"""Every value that a message could give one field. The ranker chooses among them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from confiqure.reader.answers import QUOTED, SEPARATOR
from confiqure.reader.clock import clock_seconds, clock_text
from confiqure.reader.dates import calendar_for, moved
from confiqure.reader.finders import NUMERIC, is_free_text, items_in, values_in
from confiqure.reader.found import Found, longest, one_of
from confiqure.reader.hearing import Heard
from confiqure.reader.numbers import amounts_in, as_json, seconds_in
from confiqure.reader.reading import Situation
from confiqure.reader.targets import Target, in_bounds
from confiqure.reader.units import UNITS
from confiqure.reader.words import STOP_WORDS

MAX_FINDS = 6
FACTORS = {"halve": "0.5", "halved": "0.5", "doubled": "2", "tripled": "3", "quadruple": "4"}
DIRECTIONS = (("more", 1), ("less", -1))


@dataclass
class Candidate:
    target: Target
    value: Any
    action: str
    finds: tuple[Found, ...] = ()
    """Where the message gives it."""
    reading: int = 0
    """Its place among the readings of an ambiguous value."""


def candidates_for(target: Target, text: str, situation: Situation, heard: Heard | None) -> list[Candidate]:
    """`text` is tidied. With nothing heard, as when training labels are made, only the parsers propose."""
    field = target.field
    if field.secret or field.kind == "dict":
        return []
    if field.kind == "list":
        return list(_lists(target, text, situation, heard))
    cleared = [Candidate(target, None, "clear")] if field.nullable else []
    if field.kind == "bool":
        return [Candidate(target, True, "on"), Candidate(target, False, "off")]
    if is_free_text(field):
        return [*_texts(target, text, heard), *cleared]
    finds = values_in(field, text, situation, asked=target.asked)[-MAX_FINDS:]
    made = [
        Candidate(target, value, "set", (found,), reading)
        for found in finds
        for reading, value in enumerate(found.readings)
    ]
    if field.kind == "choice":
        named = [candidate.value for candidate in made]
        likely = sorted(heard.options, key=heard.options.__getitem__)[-2:] if heard else field.choices
        made += [Candidate(target, member, "set") for member in likely if member not in named]
    elif field.kind in NUMERIC:
        made += _from_present_number(target, text, situation, finds)
        made += [Candidate(target, as_json(Decimal(0), field), "clear")] if in_bounds(field, 0) else []
    elif field.format in ("time", "date"):
        made += _from_present_moment(target, text, situation)
    return made + cleared


def _texts(target: Target, text: str, heard: Heard | None) -> Iterator[Candidate]:
    spans = [match.span(match.lastindex or 0) for match in QUOTED.finditer(text)][:MAX_FINDS]
    spans += heard.spans(3) if heard else []
    spans += [(0, len(text.rstrip(".!")))] if target.asked else []
    for start, end in dict.fromkeys(spans):
        if end > start:
            yield Candidate(target, text[start:end], "set", (Found(start, end, (text[start:end],)),))


def _from_present_number(
    target: Target, text: str, situation: Situation, finds: list[Found]
) -> Iterator[Candidate]:
    if not re.fullmatch(r"-?[0-9]{1,18}(\.[0-9]+)?", str(target.value)):
        return
    now = Decimal(str(target.value))
    changes = [(way, now + sign * Decimal(str(f.readings[0])), f) for f in finds for way, sign in DIRECTIONS]
    for found in amounts_in(text, situation.locale)[-MAX_FINDS:]:
        family = UNITS[found.unit].family if found.unit in UNITS else ""
        if family == "times":
            changes.append(("times", now * found.readings[0], found))
        elif family == "percent":
            changes += [(way, now + sign * now * found.readings[0] / 100, found) for way, sign in DIRECTIONS]
    for match in re.finditer(rf"\b({'|'.join(FACTORS)})\b", text, re.I | re.A):
        changes.append(("times", now * Decimal(FACTORS[match[0].lower()]), Found(*match.span(), ())))
    for action, amount, found in changes:
        if in_bounds(target.field, amount):
            yield Candidate(target, as_json(amount, target.field), action, (found,))


def _from_present_moment(target: Target, text: str, situation: Situation) -> Iterator[Candidate]:
    if (now := clock_seconds(target.value)) is not None:
        for found in list(seconds_in(text, situation.locale))[-MAX_FINDS:]:
            for action, sign in DIRECTIONS if found.readings[0] < 43200 else ():
                yield Candidate(target, clock_text(now + sign * int(found.readings[0])), action, (found,))
        for match in re.finditer(r"(?<![0-9] )\b(?:(pm|evening|afternoon|night)|am|morning)\b", text, re.I):
            if bool(match[1]) != (now >= 43200):
                yield Candidate(target, clock_text(now + 43200), "swap", (Found(*match.span(), ()),))
    elif re.fullmatch(r"\d{4}-\d\d-\d\d", str(target.value)):
        for found in amounts_in(text, situation.locale)[-MAX_FINDS:]:
            for action, sign in DIRECTIONS:
                if day := moved(date.fromisoformat(target.value), found, sign):
                    yield Candidate(target, day.isoformat(), action, (found,))
        yield from _with_one_part_changed(target, text, situation)


def _with_one_part_changed(target: Target, text: str, situation: Situation) -> Iterator[Candidate]:
    """Corrections such as "the 21st, sorry" and "July, not June"."""
    months = calendar_for(situation.today, situation.locale).months
    parts = (
        rf"\b(?:(?P<day>[0-9]{{1,2}})(?:st|nd|rd|th)|(?P<year>20[0-9]{{2}})|(?P<month>{one_of(months)}))\b"
    )
    for match in list(re.finditer(parts, text, re.I))[:MAX_FINDS]:
        part = str(match.lastgroup)
        with suppress(ValueError):
            change = {part: months.get(match[part].lower()) or int(match[part])}
            day = date.fromisoformat(target.value).replace(**change)
            yield Candidate(target, day.isoformat(), "swap", (Found(*match.span(), ()),))


def _lists(target: Target, text: str, situation: Situation, heard: Heard | None) -> Iterator[Candidate]:
    item = target.field.item or target.field
    finds = items_in(target.field, text, situation, target.held, target.asked)
    groups = [finds]
    if heard and is_free_text(item):
        groups = [
            longest([*finds, *_pieces(text, spans, target)]) for spans in (heard.runs(), heard.spans(1))
        ]
    elif heard:
        groups.append([f for f in finds if heard.inside[heard.message.tokens_in(f.start, f.end)].sum() > 0.4])
        groups.append([found for found in finds if found.doubt < 0.3])
        groups += [[found] for found in finds] if len(finds) == 2 else []
    for group in dict.fromkeys(tuple(group) for group in groups if group):
        for action, value in list_edits(target.held, [v for f in group for v in f.readings], item.choices):
            yield Candidate(target, value, action, group)
    yield Candidate(target, [], "clear")
    if item.choices:
        yield Candidate(target, list(item.choices), "all_but")
    if heard and heard.options:
        kept = [
            member
            for member in dict.fromkeys([*target.held, *item.choices])
            if heard.options.get(member, 0) > 0.5
        ]
        grown, shrunk = any(m not in target.held for m in kept), any(m not in kept for m in target.held)
        if grown or shrunk:
            yield Candidate(target, kept, "swap" if grown and shrunk else "add" if grown else "remove")


def _pieces(text: str, spans: list[tuple[int, int]], target: Target) -> Iterator[Found]:
    held = {str(item).casefold(): item for item in target.held}
    for start, end in spans:
        for piece in filter(None, SEPARATOR.split(text[start:end])):
            if piece in STOP_WORDS and piece not in held:
                continue
            at = text.index(piece, start)
            yield Found(at, at + len(piece), (held.get(piece.casefold(), piece),))


def list_edits(held: list[Any], named: list[Any], members: list[Any]) -> Iterator[tuple[str, list[Any]]]:
    """What each action would make of a list, given the items that the message names."""
    named = list(dict.fromkeys(named))
    new, kept = [item for item in named if item not in held], [item for item in held if item not in named]
    yield "set", named
    if new and held:
        yield "add", [*held, *new]
    if len(kept) < len(held):
        yield ("swap", [*kept, *new]) if new else ("remove", kept)
    if members:
        yield "all_but", [member for member in members if member not in named]
