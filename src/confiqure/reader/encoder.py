"""The bundled encoder, on ONNX Runtime.

Three graphs share the work. `lower` is the first two layers of all-MiniLM-L6-v2, untouched, and runs on
each text alone, so a field's states are computed once. `sentence` is the other four, also untouched, and
gives embeddings for search. `network` is a tuned copy of those four, which reads fields against a message.
"""

from __future__ import annotations

import functools
import threading
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from confiqure.reader.tokens import WEIGHTS, tokenize
from confiqure.reader.words import STOP_WORDS, WORD, fold, stem

MAX_TOKENS = 128
Floats = NDArray[np.float32]

_loading = threading.Lock()


@dataclass
class Encoded:
    """A text's tokens. The first and last are markers that cover no characters."""

    text: str
    offsets: list[tuple[int, int]]
    states: Floats

    @functools.cached_property
    def stems(self) -> list[str]:
        """For each token, the stem of the word that it is part of; empty for stop words and punctuation."""
        at: dict[int, str] = {}
        for found in WORD.finditer(self.text, 0, max(end for _, end in self.offsets)):
            if (word := fold(found[0])) not in STOP_WORDS:
                at |= dict.fromkeys(range(*found.span()), stem(word))
        return [at.get(start, "") if end > start else "" for start, end in self.offsets]

    @functools.cached_property
    def embedding(self) -> Floats:
        """Of length one, so a dot product is a cosine."""
        return np.asarray(run("sentence", states=self.states[None])[0][0])

    def tokens_in(self, start: int, end: int) -> list[int]:
        return [i for i, (first, last) in enumerate(self.offsets) if first < end and last > start]


def encode(text: str, limit: int = MAX_TOKENS) -> Encoded:
    """Tokens past the limit are dropped."""
    tokens = tokenize(text[: limit * 40], limit)
    ids = np.array([[number for number, _, _ in tokens]], np.int64)
    return Encoded(text, [(start, end) for _, start, end in tokens], run("lower", ids=ids)[0][0])


def run(graph: str, **inputs: Any) -> list[Any]:
    with _loading:
        session = _session(graph)
    return list(session.run(None, inputs))


@functools.cache
def _session(graph: str) -> Any:
    import onnxruntime  # type: ignore[import-untyped]

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # callers bring their own threads
    slower = ["SkipLayerNormFusion"]  # than the two steps that it replaces
    return onnxruntime.InferenceSession(
        WEIGHTS / f"{graph}.onnx", options, ["CPUExecutionProvider"], disabled_optimizers=slower
    )
