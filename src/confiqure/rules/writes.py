"""A write, and what it does to a record's values. Whether it may is for `decide`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from confiqure.phrases import say
from confiqure.playbook.fields import Field
from confiqure.playbook.values import UNSET, Place, effective, value_at, with_value
from confiqure.rules.changes import same
from confiqure.rules.scalars import Invalid
from confiqure.rules.shapes import Seal, shaped

Json = dict[str, Any]
Op = Literal["set", "replace", "add", "remove", "clear"]


@dataclass(frozen=True)
class Write:
    """`set` merges into an object, where `replace` does not. `add` and `remove` take a list's items."""

    path: str
    value: Any = None
    op: Op = "set"


def written(at: Place, held: Any, steps: Sequence[str | int], write: Write, seal: Seal) -> Any:
    """What `at` holds once the write is made `steps` below it."""
    field = at.field
    if not steps:
        return _new_value(field, held, write, seal)
    step, rest = steps[0], steps[1:]
    gone = write.op == "clear" or write.value is UNSET
    if gone and not effective(field, held):
        return held
    if field.item is not None:
        stored = held
        held = (
            held if isinstance(held, list | dict) else field.default or ([] if field.kind == "list" else {})
        )
        if isinstance(step, int) and step > len(held):
            raise Invalid(say("There is no item {number}.", number=step + 1))
        was = value_at(held, (step,))
        item = UNSET if gone and not rest else written(at.child(step, field.item), was, rest, write, seal)
        return shaped(field, with_value(held, (step,), item), seal, stored)
    held = held if isinstance(held, dict) else _opened(field)
    if field.tag and step not in field.members(held):
        held = _with_variant(field, held, str(step))
    child = field.members(held)[str(step)]
    value = written(at.child(step, child), held.get(step, UNSET), rest, write, seal)
    if child is field.tag and value != held.get(step):
        # What the two variants have in common is kept, but a secret never follows to another variant.
        before, after = field.members(held), field.members({step: value})
        shared = [
            n for n, f in after.items() if n in before and f.schema == before[n].schema and not f.secret
        ]
        held = {name: kept for name, kept in held.items() if name in shared}
    return with_value(held, (step,), value)


def _opened(section: Field) -> Json:
    """A section's first stored value: what its own default says over its fields' defaults."""
    default = section.default if isinstance(section.default, dict) else {}
    members = section.members(default)
    given = {name: value for name, value in default.items() if name in members and not members[name].secret}
    return {n: v for n, v in given.items() if members[n].required or v != effective(members[n], UNSET)}


def _with_variant(union: Field, held: Json, name: str) -> Json:
    """A field that only one variant has picks that variant, if none is picked yet."""
    tag = union.tag
    tags = [value for value, members in union.variants.items() if name in members]
    if tag is None or tag.name in held or len(tags) != 1:
        needed = ", ".join(map(str, tags))
        raise Invalid(say("That applies only when {title} is: {choices}.", title=union.title, choices=needed))
    return {**held, tag.name: tags[0]}


def _new_value(field: Field, held: Any, write: Write, seal: Seal) -> Any:
    if write.op == "clear" or (write.value is None and not field.nullable and field.item):
        if field.nullable or field.item:
            return shaped(field, None if field.nullable else [] if field.kind == "list" else {}, seal)
        if field.required:
            raise Invalid(say("That cannot be empty."))
        return UNSET
    if write.op in ("set", "replace"):
        keeps = write.op == "set" and write.value == {} and field.kind == "object"
        return (held or _opened(field)) if keeps else shaped(field, write.value, seal, held)
    current = field.default if held is UNSET else held
    given = write.value if isinstance(write.value, list) else [write.value]
    if field.kind == "dict":
        if write.op == "add":
            return shaped(field, {**(current or {}), **(shaped(field, write.value, seal) or {})}, seal, held)
        return shaped(field, {k: v for k, v in (current or {}).items() if k not in given}, seal, held)
    if field.item is None:
        raise Invalid(say("That is not a list."))
    item, current = field.item, current or []
    given = [shaped(item, value, seal) for value in given]
    if write.op == "add":
        known = set() if field.holds_objects else set(map(repr, current))
        fresh = [value for value in given if repr(value) not in known]
        return shaped(field, [*current, *fresh], seal, held)
    kept = [v for v in current if not any(_matches(item, v, unwanted) for unwanted in given)]
    if len(kept) == len(current):
        raise Invalid(say("That is not in the list."))
    return shaped(field, kept, seal, held)


def _matches(item: Field, held: Any, unwanted: Any) -> bool:
    if isinstance(held, dict) and isinstance(unwanted, dict):
        return bool(unwanted) and all(held.get(name) == value for name, value in unwanted.items())
    return same(item, held, unwanted) or str(held).casefold() == str(unwanted).casefold()
