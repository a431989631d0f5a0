"""A value seen in a message."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from babel import Locale, UnknownLocaleError
from babel.core import get_global

from confiqure.reader.words import WORD, fold


@dataclass(frozen=True)
class Found:
    start: int
    end: int
    readings: tuple[Any, ...]
    """More than one where it is ambiguous, the likeliest first."""
    doubt: float = 0
    """From 0, read as written, to 1, a long shot."""
    unit: str = ""

    def overlaps(self, other: Found) -> bool:
        return self.start < other.end and other.start < self.end


def longest(finds: Iterable[Found]) -> list[Found]:
    """Of those that overlap, the longest stays; among equals, the first given. In the order of the text."""
    kept: list[Found] = []
    for found in sorted(finds, key=lambda f: f.start - f.end):
        if not any(found.overlaps(other) for other in kept):
            kept.append(found)
    return sorted(kept, key=lambda f: f.start)


def phrases_in(text: str, known: Mapping[str, Any], most: int = 5) -> Iterator[tuple[int, int, Any]]:
    """Where the keys of `known`, which are folded words joined by spaces, stand in the text."""
    spans = list(WORD.finditer(text))
    folded = [fold(span[0]) for span in spans]
    for first in range(len(spans)):
        for last in range(first, min(first + most, len(spans))):
            if (key := " ".join(folded[first : last + 1])) in known:
                yield spans[first].start(), spans[last].end(), known[key]


def one_of(names: Iterable[str]) -> str:
    """A pattern for any of these, trying the longest first."""
    return "(?:" + "|".join(map(re.escape, sorted(names, key=len, reverse=True))) + ")"


@functools.lru_cache(maxsize=256)
def locale_of(tag: str | None) -> Locale | None:
    for name in (tag or "", re.split("[-_]", tag or "")[0]):
        try:
            return Locale.parse(name.replace("-", "_"))
        except (ValueError, UnknownLocaleError):
            continue
    return None


def region_of(tag: str | None, timezone: str | None = None) -> str | None:
    """The user's country: the locale's, else the time zone's, else the likeliest for the language."""
    locale = locale_of(tag)
    zoned = get_global("zone_territories").get(timezone or "")
    likely = get_global("likely_subtags").get(locale.language, "") if locale else ""
    return (locale and locale.territory) or (zoned != "001" and zoned) or likely.rpartition("_")[2] or None
