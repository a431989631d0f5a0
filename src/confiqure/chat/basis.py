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
    return {"basis": {path: _digest(step, path) for path in paths}}


def check(step: Step, card: OpenCard) -> None:
    moved = [path for path, digest in card.kept.get("basis", {}).items() if digest != _digest(step, path)]
    if places := [place for path in moved if (place := step.place(path))]:
        raise Rejected(rejections=[conflict_at(place, step.record.values) for place in places])


def _digest(step: Step, path: str) -> str:
    place = step.place(path)
    held = value_at(step.record.values, place.steps if place else path)
    return hashlib.sha256(json.dumps(held, sort_keys=True, default=repr).encode()).hexdigest()[:32]
