"""BERT's WordPiece tokens, with the characters that each covers.

The `tokenizers` library gives no such positions from version 1 on, and the reader points with them.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from pathlib import Path

from confiqure.reader.words import fold

WEIGHTS = Path(__file__).parent / "weights"
PIECE = re.compile(r"[^\W_](?:[^\W_]|[\u0300-\u036f])*|[^\s\x00-\x1f\u200b-\u200f\ufe0f]")
MAX_WORD = 100
Token = tuple[int, int, int]
"""Its id, start and end."""


@functools.cache
def _ids() -> dict[str, int]:
    listed = (WEIGHTS / "vocabulary.txt").read_text(encoding="utf-8").splitlines()
    return {token: index for index, token in enumerate(listed)}


def tokenize(text: str, limit: int) -> list[Token]:
    """At most `limit`, of which the first and last are markers that cover no characters."""
    tokens = [(_ids()["[CLS]"], 0, 0)]
    for match in PIECE.finditer(text):
        if len(tokens) >= limit:
            break
        tokens += [
            (number, match.start() + start, match.start() + end) for number, start, end in _pieces(match[0])
        ]
    return [*tokens[: limit - 1], (_ids()["[SEP]"], 0, 0)]


def _pieces(word: str) -> Iterator[Token]:
    """Takes the longest known piece, again and again. A word that cannot be spelt so is one unknown token."""
    ids, plain = _ids(), fold(word) or word
    found: list[Token] = []
    start = 0
    while start < len(plain):
        prefix = "##" if start else ""
        end = next(
            (e for e in range(min(len(plain), start + 20), start, -1) if prefix + plain[start:e] in ids), 0
        )
        if not end or len(plain) > MAX_WORD:
            found = [(ids["[UNK]"], 0, len(plain))]
            break
        found.append((ids[prefix + plain[start:end]], start, end))
        start = end
    for number, start, end in found:  # folding may have changed the length
        yield number, min(start, len(word) - 1), len(word) if end == len(plain) else min(end, len(word))
