"""The places in a record that a message could be about, and the words that name them."""

from __future__ import annotations

import functools
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from confiqure.playbook.fields import Field
from confiqure.playbook.values import UNSET, Place, UnknownPath, effective, locate, places, value_at, within
from confiqure.reader.reading import Situation
from confiqure.reader.speech import TURNING_OFF
from confiqure.reader.units import UNITS
from confiqure.reader.words import STOP_WORDS, name_words, stem, stems, vocabulary, words

SWITCH_WORDS = vocabulary("enabled enable active on is has use allow allowed")
ABOUT_A_FIELD = vocabulary(
    "change set update edit fix want need like whats mean means setting show about now"
)
ARTICLES = vocabulary("the my our their its a an of for")


@dataclass(frozen=True)
class Naming:
    names: tuple[frozenset[str], ...]
    """The stems of each full way to name the field: its title, with and without its section, and aliases."""
    title: frozenset[str]
    """The stems of all of those."""
    about: frozenset[str]
    """The stems of the description."""
    negative: frozenset[str]
    """Stems in its own name that turn its sense around, as in `skip_review`."""


@dataclass(frozen=True, eq=False)
class Target:
    path: str
    field: Field
    stored: Any
    asked: bool

    @functools.cached_property
    def value(self) -> Any:
        return effective(self.field, self.stored)

    @property
    def held(self) -> list[Any]:
        return self.value if isinstance(self.value, list) else []

    @property
    def naming(self) -> Naming:
        return naming(self.field)


@functools.lru_cache(maxsize=8192)
def naming(field: Field) -> Naming:
    spellings = [
        name_words(n) for n in (field.title, field.full_title, field.name, field.path, *field.aliases)
    ]
    optional = SWITCH_WORDS if field.kind == "bool" else {unit for unit in UNITS if unit.endswith("s")}
    names = [
        frozenset(stem(word) for word in spelling if word not in STOP_WORDS and word not in dropped)
        for spelling in spellings
        for dropped in ((), optional)
    ]
    negative = frozenset(stem(word) for word in spellings[0] if word in TURNING_OFF)
    about = frozenset(stems(field.description))
    return Naming(tuple(dict.fromkeys(filter(None, names))), frozenset().union(*names), about, negative)


def targets_of(situation: Situation) -> list[Target]:
    """Those asked for come first. Of a list's objects, only the one asked about, or the only one, counts."""
    root, values = situation.root, situation.values
    asked: dict[str, Place] = {}
    for path in situation.asked:
        with suppress(UnknownPath):
            place = locate(root, path, values)
            place = place.child(place.field.tag.name, place.field.tag) if place.field.tag else place
            asked[place.path] = place
    others = {
        place.path: place
        for place, _ in places(root, values)
        if "*" not in place.field.path or _in_reach(place, values, list(asked))
    }
    return [
        Target(path, place.field, value_at(values, place.steps), path in asked)
        for path, place in (asked | others).items()
        if place.field.kind != "object" and not place.field.holds_objects
    ]


def _in_reach(place: Place, values: Any, asked: list[str]) -> bool:
    def reached(depth: int) -> bool:
        item = ".".join(map(str, place.steps[: depth + 1]))
        siblings = value_at(values, place.steps[:depth])
        return any(within(path, item) for path in asked) or (siblings is not UNSET and len(siblings) == 1)

    return all(reached(depth) for depth, name in enumerate(place.field.path.split(".")) if name == "*")


def in_bounds(field: Field, value: Any) -> bool:
    if field.kind not in ("int", "number", "decimal") or value is None:
        return True
    number, schema = float(value), field.schema
    inclusive = schema.get("minimum", number) <= number <= schema.get("maximum", number)
    exclusive = (
        schema.get("exclusiveMinimum", float("-inf")) < number < schema.get("exclusiveMaximum", float("inf"))
    )
    return bool(inclusive and exclusive) and (field.kind != "int" or number.is_integer())


def named_by(text: str, targets: list[Target], *, whole: bool = False) -> list[Target]:
    """Those that the text names in full; failing that, those whose names hold every word of it."""
    said = [word for word in name_words(text[:200]) if word not in ARTICLES]
    meant = frozenset(stem(word) for word in said if word not in STOP_WORDS)
    linking = STOP_WORDS.intersection(said)
    fitting = [
        target
        for target in targets
        if meant
        and target.naming.negative <= meant <= target.naming.title
        and linking <= set(name_words(target.field.full_title))
    ]
    full = [target for target in fitting if meant in target.naming.names]
    return full if full or whole else fitting


def mentioned_in(text: str, targets: list[Target]) -> list[Target]:
    """Those named in full anywhere in the text; else those that a short question or request names in part."""
    said = set(stems(text[:2000]))
    full = {t: max(names, key=len) for t in targets if (names := [n for n in t.naming.names if n <= said])}
    if full:
        return [target for target, name in full.items() if not any(name < other for other in full.values())]
    rest = [word for word in words(text[:200]) if word not in STOP_WORDS and word not in ABOUT_A_FIELD]
    return named_by(" ".join(rest), targets)[:3]
