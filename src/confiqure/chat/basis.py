"""What a card or the form was showing, so that a late tap cannot erase a colleague's change."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable
from typing import Any

from confiqure.chat.state import OpenCard
from confiqure.chat.step import Step
from confiqure.errors import Rejected, Rejection
from confiqure.phrases import say
from confiqure.playbook.values import Place, Steps, value_at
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


def shown_with(place: Place) -> Steps:
    """What an edit in the form relies on: the item that it is in, or the collection that it replaces."""
    if place.steps and isinstance(place.steps[-1], int):
        return place.steps
    return place.item or (place.steps if place.field.item and not place.field.holds_objects else ())


def of_form(step: Step, steps: Steps) -> str:
    return _digest(value_at(step.values, steps)) if steps else ""


def check_form(step: Step, path: str, seen: str) -> None:
    if seen and (place := step.place(path)) and seen != of_form(step, shown_with(place)):
        reason = say("This was changed elsewhere, so I did not save that.")
        raise Rejected(rejections=[Rejection(place.path, reason, "conflict")])


def _stored_at(step: Step, path: str) -> str:
    place = step.place(path)
    return _digest(value_at(step.record.values, place.steps if place else path))


def _digest(held: Any) -> str:
    return hashlib.sha256(json.dumps(held, sort_keys=True, default=repr).encode()).hexdigest()[:32]
