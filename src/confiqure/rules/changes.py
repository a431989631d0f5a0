"""What differs between two states of a record."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import zip_longest
from typing import Any

from confiqure.playbook.fields import Field
from confiqure.playbook.predicates import as_number
from confiqure.playbook.values import UNSET, Place, effective, inside, value_at

Json = dict[str, Any]


@dataclass(frozen=True)
class Change:
    """Either side may be UNSET. An optional section that comes or goes is one change."""

    place: Place
    old: Any
    new: Any

    def leaves(self) -> Iterator[Change]:
        """As people are shown it: a new section field by field."""
        is_section = self.place.field.kind == "object" and isinstance(self.new, dict)
        parts = [(p, v) for p, v in inside(self.place, self.new) if v is not UNSET] if is_section else []
        for place, value in parts:
            yield from Change(place, value_at(self.old, place.steps[-1:]), value).leaves()
        if not parts:
            yield self

    def stored(self) -> Json:
        sides = {"old": self.old, "new": self.new}
        return {"path": self.place.path, **{side: v for side, v in sides.items() if v is not UNSET}}


def same(field: Field, a: Any, b: Any) -> bool:
    if field.kind == "decimal" and as_number(a) is not None and as_number(b) is not None:
        return Decimal(str(a)) == Decimal(str(b))
    if field.schema.get("uniqueItems") and isinstance(a, list) and isinstance(b, list):
        return sorted(map(repr, a)) == sorted(map(repr, b))
    return bool(a == b) and isinstance(a, bool) == isinstance(b, bool)


def changes_between(place: Place, old: Any, new: Any) -> Iterator[Change]:
    """The smallest places whose stored value differs."""
    field = place.field
    if same(field, old, new):
        return
    if field.kind == "object" and isinstance(new, dict):
        always_there = old is UNSET and not field.nullable and not field.variants
        if always_there or (isinstance(old, dict) and field.members(old) == field.members(new)):
            for child, value in inside(place, new):
                yield from changes_between(child, value_at(old, child.steps[-1:]), value)
            return
    elif field.item and field.holds_objects and (step := _only_edited_item(old, new)) is not None:
        yield from changes_between(place.child(step, field.item), old[step], new[step])
        return
    yield Change(place, old, new)


def _only_edited_item(old: Any, new: Any) -> int | None:
    if not (isinstance(old, list) and isinstance(new, list) and len(old) == len(new)):
        return None
    edited = [index for index, value in enumerate(new) if value != old[index]]
    return edited[0] if len(edited) == 1 else None


def touched(place: Place, old: Any, new: Any) -> Iterator[Change]:
    """Every place, at any depth, whose value as the host reads it differs. The rules judge each of these."""
    field = place.field
    old, new = (field.default if value is UNSET else value for value in (old, new))
    if same(field, old, new):
        return
    below: list[Change] = []
    if field.kind == "object":
        before, after = ({p.field: v for p, v in inside(place, side)} for side in (old, new))
        for child in {**before, **after}:
            pair = before.get(child, UNSET), after.get(child, UNSET)
            below += touched(place.child(child.name, child), *pair)
        # Spelling out a default changes nothing, and neither does a section that is always there.
        if not below and (isinstance(old, dict) == isinstance(new, dict) or not field.nullable):
            return
    elif field.item and field.holds_objects:
        for step, was, now in _aligned(field.item, old, new):
            below += touched(place.child(step, field.item), was, now)
    yield Change(place, old, new)
    yield from below


def _aligned(item: Field, old: Any, new: Any) -> Iterator[tuple[str | int, Any, Any]]:
    """Pairs up the items that differ. One that only moved is not among them."""
    if isinstance(old, dict) or isinstance(new, dict):
        keys = {key: None for side in (old, new) if isinstance(side, dict) for key in side}
        yield from ((key, value_at(old, (key,)), value_at(new, (key,))) for key in keys)
        return
    unmatched: dict[str, list[int]] = {}
    old, new = (side if isinstance(side, list) else [] for side in (old, new))
    for index, value in enumerate(old):
        unmatched.setdefault(repr(effective(item, value)), []).append(index)
    came = []
    for index, value in enumerate(new):
        if twins := unmatched.get(repr(effective(item, value))):
            twins.pop(0)
        else:
            came.append(index)
    went = sorted(index for twins in unmatched.values() for index in twins)
    # Only an item edited where it stands keeps what the conversation could not have written.
    edited = set(came) & set(went) if len(old) == len(new) else set()
    for was, now in zip_longest(went, came):
        if was is not None:
            yield was, old[was], new[was] if was in edited else UNSET
        if now is not None and now not in edited:
            yield now, UNSET, new[now]
