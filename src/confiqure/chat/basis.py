"""What a card or the form was showing, so that a late tap cannot erase a colleague's change."""

from __future__ import annotations

import functools
import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from typing import Any

from confiqure.chat.other_items import label
from confiqure.chat.state import OpenCard
from confiqure.chat.step import Step
from confiqure.errors import Rejected, Rejection
from confiqure.phrases import say
from confiqure.playbook.values import Place, effective, inside, value_at
from confiqure.records.attempt import conflict_at


def of(step: Step, paths: Iterable[str]) -> dict[str, Any]:
    """To keep on the card."""
    return {"basis": {path: _stored_at(step, path) for path in paths}}


def check(step: Step, card: OpenCard) -> None:
    moved = [path for path, digest in card.kept.get("basis", {}).items() if digest != _stored_at(step, path)]
    if places := [place for path in moved if (place := step.place(path))]:
        raise Rejected(rejections=[conflict_at(place, step.record.values) for place in places])


def of_item(step: Step, path: str | None, values: Any) -> str:
    place = step.place(path) if path else None
    return _digest(value_at(values, place.item)) if place and place.item else ""


def item_has_moved(step: Step, card: OpenCard) -> bool:
    here = (card.end, card.key) == (step.state.end, step.state.key)
    return bool(card.item) and here and card.item != of_item(step, card.path, step.values)


def follow_items(step: Step, was: Any) -> None:
    """The user's own change to an item leaves its open cards good."""
    for card in step.cards_here():
        if card.item and card.item == of_item(step, card.path, was):
            card.item = of_item(step, card.path, step.values)


class ShownForm:
    """What an edit in the form relies on: which items it is inside, and any collection that it replaces."""

    def __init__(self, full: Any) -> None:
        self._full = full
        self._names, self._identity = functools.cache(self._names_in), functools.cache(self._identity_of)

    def seen(self, place: Place) -> str:
        whole = place.field.item is not None and not place.field.holds_objects
        parts = [_digest(value_at(self._full, place.steps))] if whole else []
        while place.field.parent:
            parts += [self._identity(place)] if isinstance(place.steps[-1], int) else []
            place = place.outer
        return _digest(parts) if parts else ""

    def _identity_of(self, item: Place) -> str:
        """Its name, so that edits to its other fields do not clash. Without one of its own, all of it."""
        name = label(item, held := value_at(self._full, item.steps))
        return _digest(name if name and self._names(item.outer)[name] == 1 else held)

    def _names_in(self, holder: Place) -> Counter[str]:
        return Counter(label(*item) for item in inside(holder, value_at(self._full, holder.steps)))


def check_form(step: Step, path: str, seen: str) -> None:
    place = step.place(path) if seen else None
    if place and seen != ShownForm(effective(step.playbook.root, step.values)).seen(place):
        raise Rejected(rejections=[changed_elsewhere(place.path)])


def changed_elsewhere(path: str) -> Rejection:
    return Rejection(path, say("This was changed elsewhere, so I did not save that."), "conflict")


def _stored_at(step: Step, path: str) -> str:
    place = step.place(path)
    return _digest(value_at(step.record.values, place.steps if place else path))


def _digest(held: Any) -> str:
    return hashlib.sha256(json.dumps(held, sort_keys=True, default=repr).encode()).hexdigest()[:32]
