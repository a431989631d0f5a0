"""Splitting text into words, and telling when two words are the same one."""

from __future__ import annotations

import functools
import re
import unicodedata

WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?|\d+")
SUFFIXES = ("ations", "ation", "ments", "ment", "ings", "ing", "ions", "ion", "ies", "ied", "ers", "er")
SHORT_SUFFIXES = ("ed", "es", "ly", "al", "s", "y", "e")


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


STOP_WORDS = vocabulary(
    """a an the this that these those it its i im ive id ill me my we our us you your they their them is are
    was be been am do does did have has had will would should can could to of for in on at by with from as
    and or but if so then than there here what which who how when where whether please just"""
)


def fold(text: str) -> str:
    """Lower case, with no accents or apostrophes."""
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return text.casefold().replace("'", "").replace("’", "")


def words(text: str) -> list[str]:
    return [fold(word) for word in WORD.findall(text)]


def name_words(name: str) -> list[str]:
    """The words of an identifier, whether it is in snake_case or camelCase."""
    return words(re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name))


@functools.lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """Crude on purpose: it only has to bring "reminders" and "remind" together."""
    if word in ("note", "notes", "noted"):  # which would otherwise be "not"
        return "note"
    for suffix in (*SUFFIXES, *SHORT_SUFFIXES):
        if word.endswith(suffix) and len(word) - len(suffix) >= 3 and not word.endswith("ss"):
            word = word.removesuffix(suffix)
            break
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] and word.isalpha() else word


def stems(text: str) -> list[str]:
    """The stems of the words that carry meaning."""
    return [stem(word) for word in words(text) if word not in STOP_WORDS]
