"""What keeps a record from being whole: required fields that are missing, and values that no longer fit."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import Any

from confiqure.errors import Rejection
from confiqure.playbook.display import is_ref
from confiqure.playbook.fields import Field
from confiqure.playbook.playbook import closed_gate
from confiqure.playbook.predicates import Lookup
from confiqure.playbook.values import UNSET, Place, inside, lookup, places, value_at
from confiqure.rules.scalars import Invalid
from confiqure.rules.shapes import declared_only, shaped

Json = dict[str, Any]


def missing(root: Field, values: Json) -> list[Place]:
    """In declared order. False and 0 are answers."""
    return list(_missing(Place((), root), values, lookup(root, values)))


def needed_now(field: Field, read: Lookup) -> bool:
    return any(gate.required for gate in field.gates) and not closed_gate(field.gates, read)


def _missing(at: Place, values: Any, read: Lookup) -> Iterator[Place]:
    for place, value in inside(at, values):
        field = place.field
        held = field.default if value is UNSET else value
        absent = (value is UNSET and field.required) or (held in (None, [], "") and needed_now(field, read))
        if field.kind == "object" and absent:
            inner = list(_missing(place, {}, read))
            yield from inner if inner or field.required else [first_leaf(place)]
        elif absent:
            yield place
        elif (field.kind == "object" or field.holds_objects) and not _items_are_whole(field, held):
            always_there = held is None and not field.nullable and not field.marks.get("factory")
            if held is not None or always_there:
                yield from _missing(place, held or {}, read)


def _items_are_whole(field: Field, held: Any) -> bool:
    """A quick look that clears most long lists."""
    item = field.item
    if item is None or item.flat_defaults is None or not isinstance(held, list):
        return False
    needed = {name for name, child in item.children.items() if child.required}
    gated = any(gate.required for part in field.walk() for gate in part.gates)
    return not gated and all(type(value) is dict and value.keys() >= needed for value in held)


def first_leaf(place: Place) -> Place:
    while place.field.kind == "object" and place.field.children:
        child = next(iter(place.field.children.values()))
        place = place.child(child.name, child)
    return place


def tidied(root: Field, values: Json, kept: Json) -> Json:
    """Fill in what nobody could be asked for, so that a declined branch never blocks finishing.

    A required section starts out empty. Behind a closed gate, a nullable field is null, and so is an optional
    section that was never completed. Closing a gate erases nothing else: a section that `kept` has
    goes back to that.
    """
    read = lookup(root, values)

    def tidy(at: Place, held: Any) -> Any:
        changed: dict[str | int, Any] = {}
        for place, value in inside(at, held):
            field, new = place.field, value
            if field.kind == "object" and value is UNSET and field.required and not field.nullable:
                new = UNSET if field.variants else {}
            unaskable = field.nullable and closed_gate(field.gates, read)
            if unaskable and (
                field.required if value is UNSET else value and any(_missing(place, value, read))
            ):
                new = _declined(place, value, value_at(kept, place.steps))
            if isinstance(new, dict | list) and _may_need_tidying(field):
                new = tidy(place, new)
            if new is not value:
                changed[place.steps[-1]] = new
        if isinstance(held, list) and at.field.item:
            return [changed.get(index, item) for index, item in enumerate(held)] if changed else held
        return {**(held if isinstance(held, dict) else {}), **changed} if changed else held

    result: Json = tidy(Place((), root), values)
    return result


@functools.lru_cache(maxsize=4096)
def _may_need_tidying(part: Field) -> bool:
    return (part.kind == "object" or part.holds_objects) and any(
        f.gates or (f.kind == "object" and f.required and f.name != "*") for f in part.walk()
    )


def _declined(section: Place, held: Any, kept: Any) -> Any:
    if kept:
        return held if "*" in section.field.path else kept  # an index may by now mean another item
    guarded = (v for p, v in places(section, held) if p.field.system_only or (p.field.consent and v))
    return held if any(value not in (UNSET, None, {}) for value in guarded) else None


def misfits(root: Field, values: Json) -> list[Rejection]:
    """Stored values that today's class would not take."""
    found = []
    for place, value in places(root, values):
        field = place.field
        descended = isinstance(value, dict if field.kind != "list" else list) and (
            field.kind == "object" or field.holds_objects
        )
        if value is UNSET or descended or is_ref(value):
            continue
        try:
            shaped(field, declared_only(field, value), lambda _, ref: str(ref))
        except Invalid as error:
            found.append(Rejection(place.path, str(error)))
    return found
