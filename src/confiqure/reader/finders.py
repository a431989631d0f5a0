"""Picks the parser for a field."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from confiqure.playbook.fields import Field
from confiqure.reader.choices import by_place, day_ranges, members_in
from confiqure.reader.clock import times_in
from confiqure.reader.contacts import emails_in, phones_in, urls_in
from confiqure.reader.dates import dates_in, moments_in
from confiqure.reader.found import Found, longest, region_of
from confiqure.reader.numbers import durations_in, numbers_for
from confiqure.reader.reading import Situation
from confiqure.reader.regions import countries_in, currencies_in, zones_in

NUMERIC = ("int", "number", "decimal")
BY_LOCALE: dict[str, Callable[[str, str | None], list[Found]]] = {
    "time": times_in,
    "duration": durations_in,
    "country": countries_in,
    "currency": currencies_in,
    "timezone": zones_in,
}
FORMATS = frozenset({*BY_LOCALE, "email", "uri", "phone", "date", "date-time"})


def is_free_text(field: Field) -> bool:
    if field.kind == "any" and (field.positions or field.alternatives):
        return any(map(is_free_text, field.alternatives))
    return field.kind in ("text", "any") and field.format not in FORMATS


def values_in(field: Field, text: str, situation: Situation, *, asked: bool = False) -> list[Found]:
    """Every value of this field's type in the text. Booleans and free text have no such shape."""
    locale = situation.locale
    if field.format in ("email", "uri"):
        return emails_in(text) if field.format == "email" else urls_in(text)
    for address in (*emails_in(text), *urls_in(text)) if "." in text else ():
        text = text[: address.start] + "\0" * (address.end - address.start) + text[address.end :]
    if field.kind in NUMERIC:
        return list(numbers_for(field, text, locale))
    if field.kind == "choice":
        placed = by_place(field, text, situation.assistant, locale) if asked else ()
        return longest([*members_in(field, text, locale), *placed])
    if field.format == "phone":
        return phones_in(text, region_of(locale, situation.timezone))
    if field.format == "date":
        return dates_in(text, situation.today, locale)
    if field.format == "date-time":
        return moments_in(
            text, situation.today, locale, None if field.takes_offset is False else situation.timezone
        )
    return BY_LOCALE[field.format](text, locale) if field.format in BY_LOCALE else []


def items_in(field: Field, text: str, situation: Situation, held: list[Any], asked: bool) -> list[Found]:
    """The items of a list that the text names. Each one's `readings` are items, not alternatives."""
    item = field.item or field
    if is_free_text(item):
        return longest(
            Found(*match.span(), (value,))
            for value in held[:200]
            if str(value).strip()
            for match in re.finditer(rf"(?<!\w){re.escape(str(value))}(?!\w)", text, re.I)
        )
    if item.kind in NUMERIC:
        text = re.sub(r",(?![0-9]{3}\b)| (?=[0-9]{3}\b)(?<=[0-9] )", ";", text)
    ranges = [Found(f.start, f.end, f.readings[0]) for f in day_ranges(item, text)] if item.choices else []
    single = [
        Found(f.start, f.end, f.readings[:1], max(f.doubt, 0.5 * (len(f.readings) > 1)), f.unit)
        for f in values_in(item, text, situation, asked=asked)
    ]
    nicknames = [
        Found(*match.span(), (address,), 0.2)
        for address in (held[:200] if item.format == "email" else ())
        for match in re.finditer(
            rf"(?<![\w.@]){re.escape(str(address).partition('@')[0])}\b(?!\.\w)", text, re.I
        )
    ]
    return longest([*ranges, *single, *nicknames])
