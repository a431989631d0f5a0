"""The members of an enum, as people name them: in full, in part, misspelt, or by their place."""

from __future__ import annotations

import functools
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from rapidfuzz.distance import OSA

from confiqure.playbook.fields import Field
from confiqure.reader.dates import WEEKDAY
from confiqure.reader.found import Found, longest, one_of
from confiqure.reader.numbers import ORDINALS, SMALL, amounts_in
from confiqure.reader.regions import names_of_codes
from confiqure.reader.words import STOP_WORDS, WORD, fold, name_words, stem, words

PLACES = {**ORDINALS, "former": 1, "top": 1, "last": -1, "latter": -1, "bottom": -1, "final": -1}
BY_PLACE = re.compile(
    rf"\b(?<!\ba )(?:the )?(?:(?P<word>{one_of(PLACES)}|middle)|(?P<nth>[0-9]{{1,2}})(?:st|nd|rd|th))"
    rf"(?: (?:one|option|choice))?\b"
    rf"|(?:\b(?:option|number|choice) |#)(?P<number>[0-9]{{1,2}}|{one_of(SMALL)})\b",
    re.I,
)
DAY_RANGE = re.compile(
    rf"\b({one_of(WEEKDAY)}) ?(?:-|–|to|through|thru|till|until) ?({one_of(WEEKDAY)})\b"
    r"|\b(week ?days?|work ?days|business days|working days)\b"
    r"|\b(weekends?)\b|\b(every ?day|daily|all week)\b",
    re.I,
)
GROUPS_OF_DAYS = {3: (0, 4), 4: (5, 6), 5: (0, 6)}
"""The first and last day that each of those groups stands for."""


@functools.lru_cache(maxsize=8192)
def names_of(field: Field) -> list[tuple[Any, list[list[str]]]]:
    """Each member with its names, and each name as words."""
    coded = names_of_codes([str(member) for member in field.choices])
    return [
        (member, [list(name) for name in dict.fromkeys(tuple(name_words(n)) for n in names) if name])
        for member in field.choices
        for names in [
            [str(member), field.label(member), *field.member_aliases(member), *coded.get(member, [])]
        ]
    ]


@functools.lru_cache(maxsize=8192)
def _owners(field: Field) -> Counter[str]:
    """For each stem, how many members have it in a name."""
    return Counter(s for _, names in names_of(field) for s in {stem(w) for name in names for w in name})


@functools.lru_cache(maxsize=64)
def _parts(text: str, locale: str | None) -> tuple[list[re.Match[str]], list[str], list[tuple[Found, str]]]:
    spans = list(WORD.finditer(text))
    numbers = [(found, f"{found.readings[0].normalize():f}") for found in amounts_in(text, locale)]
    return spans, [fold(span[0]) for span in spans], numbers


def members_in(field: Field, text: str, locale: str | None) -> list[Found]:
    spans, said, numbers = _parts(text, locale)
    initials, owners = {word[:1] for word in said}, _owners(field)
    best: dict[tuple[int, int], tuple[float, list[Any]]] = {}
    for member, names in names_of(field):
        places = [
            (spans[first].start(), spans[last].end(), doubt)
            for name in names
            if not initials.isdisjoint(word[:1] for word in name)
            for first, last, doubt in _places(name, said, owners)
        ]
        if numbers and (figure := ".".join(re.findall("[0-9]+", str(member)))):
            places += [(f.start, f.end, max(f.doubt, 0.2)) for f, number in numbers if number == figure]
        if str(member) in text:
            exact = re.finditer(rf"(?<!\w){re.escape(str(member))}(?![\w+#])", text)
            places += [(*match.span(), -1) for match in exact]
        for start, end, doubt in places:
            least, members = best.get((start, end), (2, []))
            if doubt < least or (doubt == least and member not in members):
                best[start, end] = (doubt, [member] if doubt < least else [*members, member])
    finds = [Found(*span, tuple(members), max(doubt, 0)) for span, (doubt, members) in best.items()]
    return longest(found for found in finds if found.end > found.start)


def _places(name: list[str], said: list[str], owners: Counter[str]) -> Iterator[tuple[int, int, float]]:
    """The first and last word of each place where the name stands, with the doubt about it."""
    whole, stemmed = "".join(name), [stem(word) for word in name]
    telling = {s for word, s in zip(name, stemmed, strict=True) if owners[s] == 1 and word not in STOP_WORDS}
    initials = {word[:1] for word in name}
    for first, word in enumerate(said):
        if word[:1] not in initials:
            continue
        if word[:1] == whole[:1]:
            for last in range(first, min(first + len(name) + 1, len(said))):
                run = said[first : last + 1]
                if (typed := "".join(run)) == whole:
                    yield first, last, 0.4 * (typed in STOP_WORDS and len(said) > 1)
                elif [stem(part) for part in run] == stemmed:
                    yield first, last, 0.1
                elif len(run) == len(name) and _is_slip(typed, whole):
                    yield first, last, 0.2
        if word in WEEKDAY or word.removesuffix("s") in WEEKDAY:
            if WEEKDAY.get(whole) == WEEKDAY.get(word, WEEKDAY.get(word[:-1])):
                yield first, first, 0.1
        elif word in STOP_WORDS or word.isdigit():
            continue
        elif len(name) > 1 and stem(word) in telling:
            yield first, first, 0.3
        elif len(word) > 2 and any(part.startswith(word) for part in name if stem(part) in telling):
            yield first, first, 0.3 if len(name) == 1 else 0.5
        elif any(len(part) > 2 and word.startswith(part) for part in name if stem(part) in telling):
            yield first, first, 0.5


def _is_slip(typed: str, name: str) -> bool:
    """A letter or two wrong. In a short name, only a swap or a dropped letter, as "bad" is not "bat"."""
    if len(name) < 4 or not (typed + name).isalpha():
        return False
    if len(name) < 6 and len(typed) == len(name) and sorted(typed) != sorted(name):
        return False
    return bool(OSA.distance(typed, name, score_cutoff=2) <= (2 if len(name) > 8 else 1))


def by_place(field: Field, text: str, assistant: str, locale: str | None) -> Iterator[Found]:
    """Such as "the second one": in the order of the question where it lists them, else as declared."""
    matches = list(BY_PLACE.finditer(text))
    if not matches:
        return
    listed = list(dict.fromkeys(f.readings[0] for f in members_in(field, assistant[-600:], locale)))
    complete = len(listed) == len(field.choices)
    in_order = listed == [member for member in field.choices if member in listed]
    order, doubt = (listed, 0.0) if complete else (field.choices, 0.0 if in_order else 0.5)
    for match in matches:
        word = words(match["word"] or match["nth"] or match["number"])[0]
        if word == "middle" and len(order) != 3:
            continue
        place = int(word) if word.isdigit() else PLACES.get(word) or SMALL.get(word, 2)
        if place == -1 or 1 <= place <= len(order):
            yield Found(*match.span(), (order[place - (place > 0)],), doubt, unit="place")


def day_ranges(field: Field, text: str) -> Iterator[Found]:
    """Such as "weekdays" or "Mon to Thu", for a list of days. The one reading is a tuple of members."""
    days = {WEEKDAY.get(str(member).lower()): member for member in field.choices}
    if None in days:
        return
    for match in DAY_RANGE.finditer(text):
        ends = GROUPS_OF_DAYS.get(match.lastindex or 0) or [WEEKDAY[fold(day)] for day in match.groups()[:2]]
        numbers = [(ends[0] + step) % 7 for step in range((ends[1] - ends[0]) % 7 + 1)]
        yield Found(*match.span(), (tuple(days[n] for n in numbers if n in days),))
