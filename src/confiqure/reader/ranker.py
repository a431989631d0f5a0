"""Runs the boosted trees that turn evidence into a calibrated chance."""

from __future__ import annotations

import functools
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from confiqure.reader.hearing import sigmoid
from confiqure.reader.tokens import WEIGHTS

Features = dict[str, float]


class Forest:
    """All trees' nodes in flat arrays, each after its children.

    `back` is how far before a node its low child is; the high one is right before it. For a leaf it is
    zero, and its `cut` is its value.
    """

    def __init__(self, saved: Mapping[str, Any]) -> None:
        self.names, self.depth = saved["names"], saved["depth"]
        self.roots, self.feature, self.cut = (np.array(saved[key]) for key in ("roots", "feature", "cut"))
        back, places = np.array(saved["back"]), np.arange(len(self.cut))
        self.next = np.stack([places - back, places - (back > 0)], axis=1).ravel()

    def chances(self, rows: Sequence[Mapping[str, float]]) -> list[float]:
        if not rows:
            return []
        table = np.array([[row.get(name, 0) for name in self.names] for row in rows], np.float64)
        nodes, starts = self.roots[None], np.arange(0, table.size, len(self.names))[:, None]
        for _ in range(self.depth):
            above = table.take(starts + self.feature.take(nodes)) > self.cut.take(nodes)
            nodes = self.next.take(2 * nodes + above)
        return list(sigmoid(self.cut[nodes].sum(axis=1)).tolist())


@dataclass(frozen=True)
class Ranker:
    fields: Forest
    """The chance that the message changes a field, before the network has read it."""
    candidates: Forest
    """The chance that a candidate is right."""
    turns: Forest
    """The chance that the sure writes are all that the message holds."""
    write: float
    suggest: float
    settle: float


@functools.cache
def bundled_ranker() -> Ranker:
    saved = json.loads((WEIGHTS / "ranker.json").read_text(encoding="utf-8"))
    return Ranker(
        Forest(saved["fields"]), Forest(saved["candidates"]), Forest(saved["turns"]), **saved["thresholds"]
    )
