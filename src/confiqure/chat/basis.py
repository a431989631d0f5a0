"""What a card's values were worked out from, so that a late tap cannot erase a colleague's change."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable
from typing import Any

from confiqure.chat.state import OpenCard
from confiqure.chat.step import Step
from confiqure.errors import Rejected
from confiqure.playbook.values import value_at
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


def _stored_at(step: Step, path: str) -> str:
    place = step.place(path)
    return _digest(value_at(step.record.values, place.steps if place else path))


def _digest(held: Any) -> str:
    return hashlib.sha256(json.dumps(held, sort_keys=True, default=repr).encode()).hexdigest()[:32]
