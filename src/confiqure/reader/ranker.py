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


class Forest:
    """All trees' nodes in flat arrays. A leaf points to itself, and its `cut` is its value."""

    def __init__(self, saved: Mapping[str, Any]) -> None:
        self.names, self.depth = saved["names"], saved["depth"]
        self.roots, self.feature, self.cut = (np.array(saved[key]) for key in ("roots", "feature", "cut"))
        self.next = np.array([saved["low"], saved["high"]])

    def chances(self, rows: Sequence[Mapping[str, float]]) -> list[float]:
        if not rows:
            return []
        table = np.array([[row.get(name, 0) for name in self.names] for row in rows], np.float64)
        nodes = np.tile(self.roots, (len(rows), 1))
        for _ in range(self.depth):
            above = np.take_along_axis(table, self.feature[nodes], axis=1) > self.cut[nodes]
            nodes = self.next[above.astype(np.intp), nodes]
        return list(sigmoid(self.cut[nodes].sum(axis=1)).tolist())


@dataclass(frozen=True)
class Ranker:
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
    return Ranker(Forest(saved["candidates"]), Forest(saved["turns"]), **saved["thresholds"])
