"""Paths into a record's values, and the defaults that stand in for unset ones."""

from __future__ import annotations

import difflib
import re
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import Any, NamedTuple

from confiqure.playbook.fields import Field

Json = dict[str, Any]
Steps = tuple[str | int, ...]

UNSET: Any = type("Unset", (), {"__repr__": lambda _: "UNSET", "__bool__": lambda _: False})()
"""Stands for a value that was never given, as against a stored null."""


class UnknownPath(ValueError):
    pass


class Place(NamedTuple):
    """One spot in one record: `contacts.0.email`, where its field is `contacts.*.email`."""

    steps: Steps
    field: Field

    @property
    def path(self) -> str:
        return ".".join(map(str, self.steps))

    @property
    def title(self) -> str:
        """The field's title, with the item that it is in: "Contacts: email (2)"."""
        pattern = zip(self.field.path.split("."), self.steps, strict=False)
        items = [str(step + 1 if isinstance(step, int) else step) for name, step in pattern if name == "*"]
        return f"{self.field.full_title} ({', '.join(items)})" if items else self.field.full_title

    @property
    def item(self) -> Steps:
        """The way to the innermost item of a list that this is inside. Empty if there is none."""
        return self.steps[
            : max((n for n, s in enumerate(self.steps[:-1], 1) if isinstance(s, int)), default=0)
        ]

    @property
    def outer(self) -> Place:
        """The section, list or dict that holds it. The root is its own."""
        return Place(self.steps[:-1], self.field.parent or self.field)

    def child(self, step: str | int, field: Field) -> Place:
        return Place((*self.steps, step), field)


def named(fields: dict[str, Field], name: str) -> Field | None:
    others = (f for f in fields.values() if name in f.marks.get("names", ()) or name in f.former)
    return fields.get(name) or next(others, None)


def locate(root: Field, path: str, values: Any = None) -> Place:
    """Resolve a path given by field names or aliases. Raises `UnknownPath`, with the nearest spelling."""
    words = re.sub(r"\[(\d+)\]", r".\1", path.strip()).split(".")
    place = Place((), root)
    while words:
        word, field = words.pop(0), place.field
        if field.item is not None and field.kind == "list" and re.fullmatch(r"[0-9]{1,6}", word):
            place = place.child(int(word), field.item)
        elif field.item is not None and field.kind == "dict" and word:
            key = _key_in([word, *words], field, value_at(values, place.steps))
            place, words = place.child(key, field.item), words[key.count(".") :]
        else:
            groups = [field.members(value_at(values, place.steps)), *field.variants.values()]
            child = next(filter(None, (named(group, word) for group in groups)), None)
            if child is None:
                known = [f.path for f in root.walk() if "*" not in f.path]
                near = difflib.get_close_matches(path.lower()[:200], known, 1)
                hint = f" Did you mean {near[0]!r}?" if near else ""
                raise UnknownPath(f"There is no field {path[:80]!r}.{hint}")
            place = place.child(child.name, child)
    return place


def _key_in(words: list[str], field: Field, held: Any) -> str:
    """A key may hold dots, as in limits.example.com. If fields follow it, only one that is there."""
    inner = field.item.below() if field.item else []
    if not inner:
        return ".".join(words)
    known, names = field.default if held is UNSET else held, {"", *(child.name for child in inner)}
    for key, after in zip(around(".".join(words))[1:], [*words[1:], ""], strict=True):
        if isinstance(known, dict) and key in known and (after in names or "*" in names):
            return key
    return words[0]


def value_at(values: Any, steps: Steps | str) -> Any:
    """What is stored there, or UNSET."""
    for step in steps.split(".") if isinstance(steps, str) else steps:
        if isinstance(values, dict):
            values = values.get(step, UNSET)
        elif isinstance(values, list) and str(step).isdecimal() and int(step) < len(values):
            values = values[int(step)]
        else:
            return UNSET
    return values


def with_value(values: Any, steps: Steps, value: Any) -> Any:
    """A copy with `value` at `steps`; UNSET removes it. Lists on the way must be there."""
    if not steps:
        return value
    step, inner = steps[0], with_value(value_at(values, steps[:1]), steps[1:], value)
    if isinstance(step, int):
        return [*values[:step], *([] if inner is UNSET else [inner]), *values[step + 1 :]]
    held = values if isinstance(values, dict) else {}
    return {k: v for k, v in held.items() if k != step} if inner is UNSET else {**held, step: inner}


def effective(field: Field, value: Any) -> Any:
    """The value as the host will read it: what is unset has its default, or else is null."""
    if field.flat_defaults and field.is_flat(value):
        return field.flat_defaults | value
    if value is UNSET:
        value = field.default
        if value is None and field.kind == "object" and not field.nullable and not field.variants:
            value = {}
    if field.kind == "object" and isinstance(value, dict):
        return {name: effective(f, value.get(name, UNSET)) for name, f in field.members(value).items()}
    if field.item is not None and field.holds_objects:
        if isinstance(value, list):
            return [effective(field.item, item) for item in value]
        if isinstance(value, dict):
            return {key: effective(field.item, item) for key, item in value.items()}
    return value


def lookup(root: Field, values: Any) -> Callable[[str], Any]:
    """Reads paths as gates do."""
    known: Json = {}

    def read(path: str) -> Any:
        name = path.partition(".")[0]
        if name not in known and (field := root.members(values).get(name)):
            known[name] = effective(field, value_at(values, (name,)))
        return None if (value := value_at(known, path)) is UNSET else value

    return read


def inside(place: Place, value: Any) -> Iterator[tuple[Place, Any]]:
    """The places one step below, each with what it holds."""
    steps, field = place
    if field.kind == "object":
        held = value if isinstance(value, dict) else {}
        for name, child in field.members(value).items():
            yield Place((*steps, name), child), held.get(name, UNSET)
    elif field.item is not None and isinstance(value, list | dict):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield place.child(step, field.item), item


def places(root: Field | Place, values: Any) -> Iterator[tuple[Place, Any]]:
    """Every place under `root` with what it holds, sections before their fields.

    It enters objects whether or not they are set, and the items of lists and dicts that hold objects.
    """
    for place, value in inside(root if isinstance(root, Place) else Place((), root), values):
        yield place, value
        if place.field.kind == "object" or place.field.holds_objects:
            yield from places(place, value)


def map_secrets(field: Field, value: Any, change: Callable[[Field, Any], Any]) -> Any:
    """A copy in which each secret that is set has gone through `change`."""
    if value is None or value is UNSET or not field.holds_secrets:
        return value
    if field.secret:
        return change(field, value)
    if isinstance(value, list):
        return [map_secrets(field.item or field, item, change) for item in value]
    if not isinstance(value, dict):
        return value
    below = {key: field.item or named(field.members(value), key) for key in value}
    return {key: map_secrets(f, value[key], change) if f else value[key] for key, f in below.items()}


def around(path: str) -> list[str]:
    """Every path that this one is `within`, from the root's to its own."""
    return ["", *accumulate(path.split("."), "{}.{}".format)]


def within(path: str, outer: str) -> bool:
    return not outer or path == outer or path.startswith(outer + ".")
