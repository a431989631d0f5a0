"""Runs the network, and gives what it heard for each field."""

from __future__ import annotations

import functools
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from confiqure.reader.encoder import Encoded, Floats, run
from confiqure.reader.layout import ACTIONS, encode_question, lay_out, show
from confiqure.reader.targets import Target

MAX_SPAN = 40
JOINED_WORD = re.compile(r"[^\W_]+(?:[.@_][^\W_]+)*")
"""A host name or an identifier is not cut in the middle."""
shown = functools.lru_cache(maxsize=4096)(show)


@dataclass
class Heard:
    message: Encoded
    actions: dict[str, float]
    starts: Floats
    ends: Floats
    inside: Floats
    """For each token, the chance that the value starts there, ends there, and includes it."""
    options: dict[Any, float]
    """For a choice, the chance of each member. For a list, the chance that each is in it afterwards."""

    def spans(self, count: int) -> list[tuple[int, int]]:
        """The likeliest stretches of whole words."""
        text, offsets = self.message.text, self.message.offsets
        chances = np.tril(np.triu(np.outer(self.starts, self.ends)), MAX_SPAN)[1:-1, 1:-1]
        best = np.argsort(-chances, axis=None)[: count * 2]
        pairs = zip(*np.unravel_index(best, chances.shape), strict=True) if best.size else ()
        found = [
            _whole_words(text, offsets[i + 1][0], offsets[j + 1][1]) for i, j in pairs if chances[i, j] > 0.01
        ]
        return list(dict.fromkeys(found))[:count]

    def runs(self) -> list[tuple[int, int]]:
        """The stretches marked as inside a value: a list's items."""
        found: list[tuple[int, int]] = []
        for token in np.flatnonzero(self.inside[1:-1] > 0.4) + 1:
            start, end = _whole_words(self.message.text, *self.message.offsets[token])
            if found and not self.message.text[found[-1][1] : start].strip():
                start = found.pop()[0]
            found.append((start, end))
        return found


def _whole_words(text: str, start: int, end: int) -> tuple[int, int]:
    for word in JOINED_WORD.finditer(text):
        if word.start() < end and word.end() > start:
            start, end = min(start, word.start()), max(end, word.end())
    return start, end


def listen(message: Encoded, assistant: str, targets: list[Target]) -> list[Heard]:
    rows = [(shown(target.field), target.asked, target.value) for target in targets]
    layout = lay_out(message, encode_question(assistant), rows, any(target.asked for target in targets))
    actions, tags, options = (
        out[0] for out in run("network", **{k: v[None] for k, v in layout.inputs.items()})
    )
    heard = []
    for index, (target, (field, _, _)) in enumerate(zip(targets, rows, strict=True)):
        logits = np.array([options[layout.starts[index] :][tokens].mean() for _, tokens in field.options])
        chances = sigmoid(logits) if target.field.item or not field.options else softmax(logits)
        heard.append(
            Heard(
                message,
                dict(zip(ACTIONS, softmax(actions[index]).tolist(), strict=True)),
                softmax(tags[index, :, 0]),
                softmax(tags[index, :, 1]),
                sigmoid(tags[index, :, 2]),
                {member: float(chance) for (member, _), chance in zip(field.options, chances, strict=True)},
            )
        )
    return heard


def softmax(logits: Floats) -> Floats:
    powers = np.exp(logits - logits.max())
    return np.asarray(powers / powers.sum())


def sigmoid(logits: Any) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))
