"""A message taken apart once, for all the fields that are weighed against it."""

from __future__ import annotations

import functools
import re
from dataclasses import dataclass
from itertools import pairwise

from confiqure.reader.encoder import Floats, encode
from confiqure.reader.words import STOP_WORDS, WORD, fold, stem

MAX_CLAUSES = 5
BREAK = re.compile(r"[,;.!?](?=\s)|\n| [-+] |\s(?=(?:and|but|plus|also)\s)", re.I)


@dataclass(frozen=True)
class Word:
    start: int
    end: int
    text: str
    stem: str
    """Empty for a stop word."""


@dataclass(frozen=True, eq=False)
class Clause:
    start: int
    end: int
    words: list[Word]
    embedding: Floats

    @functools.cached_property
    def stems(self) -> frozenset[str]:
        return frozenset(word.stem for word in self.words) - {""}


class Message:
    def __init__(self, text: str) -> None:
        self.text, self.encoded = text, encode(text)
        self.words = [
            Word(*match.span(), word, "" if word in STOP_WORDS else stem(word))
            for match in WORD.finditer(text)
            for word in [fold(match[0])]
        ]
        self.whole = Clause(0, len(text), self.words, self.encoded.embedding)

    @functools.cached_property
    def clauses(self) -> list[Clause]:
        cuts = [0, *[match.end() for match in BREAK.finditer(self.text)][: MAX_CLAUSES - 1], len(self.text)]
        found = [
            Clause(start, end, inside, encode(self.text[start:end]).embedding)
            for start, end in pairwise(cuts)
            if len(cuts) > 2 and (inside := [word for word in self.words if start <= word.start < end])
        ]
        return found or [self.whole]

    def clause_at(self, position: int) -> Clause:
        return next((clause for clause in self.clauses if position < clause.end), self.clauses[-1])

    def before(self, position: int, count: int) -> list[str]:
        return [word.text for word in self.words if word.end <= position][-count:]

    def after(self, position: int, count: int) -> list[str]:
        return [word.text for word in self.words if word.start >= position][:count]
