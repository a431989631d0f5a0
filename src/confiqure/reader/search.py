"""Finds documents by words and by meaning at once: BM25 fused with the encoder."""

from __future__ import annotations

import functools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from confiqure.reader.encoder import Floats, encode
from confiqure.reader.words import STOP_WORDS, name_words, stem

MAX_QUERY = 2000
UNRELATED = 0.28
"""Below this cosine, a document is given only if words in common with the query make up the gap."""
K1, B = 1.2, 0.75


class Index:
    """Building one costs nothing: documents are read on the first search, or by `prepare`.

    The words of a document's first line count twice.
    """

    def __init__(self, documents: dict[str, str]) -> None:
        self._documents = dict(documents)
        self._names = list(documents)

    def prepare(self) -> None:
        self.search("prepare", 1)

    def search(self, query: str, limit: int) -> list[str]:
        """The names of the best documents, best first. An unrelated query gives none."""
        if not self._names or not query.strip():
            return []
        by_words, by_meaning = self._bm25(query[:MAX_QUERY]), self._embeddings @ _embed(query, 64)
        fused = by_meaning + 0.4 * by_words / max(float(by_words.max()), 8)
        related = by_meaning + np.where(by_words > 0, 0.15 + 0.02 * by_words, 0) >= UNRELATED
        return [self._names[i] for i in np.argsort(-fused, kind="stable") if related[i]][: max(limit, 0)]

    @functools.cached_property
    def _embeddings(self) -> Floats:
        return np.stack([_document_embedding(text) for text in self._documents.values()])

    @functools.cached_property
    def _postings(self) -> dict[str, tuple[list[int], Floats]]:
        counts = [Counter(_terms(text.partition("\n")[0] + " " + text)) for text in self._documents.values()]
        average = sum(count.total() for count in counts) / len(counts) or 1
        weights: defaultdict[str, dict[int, float]] = defaultdict(dict)
        for index, count in enumerate(counts):
            for term, times in count.items():
                weights[term][index] = times * (K1 + 1) / (times + K1 * (1 - B + B * count.total() / average))
        return {
            term: (list(of), np.array(list(of.values()), np.float32) * _rarity(len(of), len(counts)))
            for term, of in weights.items()
        }

    def _bm25(self, query: str) -> Floats:
        scores = np.zeros(len(self._names), np.float32)
        for term in self._postings.keys() & _terms(query):
            documents, weights = self._postings[term]
            scores[documents] += weights
        return scores


def tool_document(name: str, description: str, parameters_schema: dict[str, Any]) -> str:
    """What to index for a tool: its name and description, then its parameters with their options."""
    parameters = " ".join(_parameter_words(parameters_schema, 4))
    return f"{' '.join(name_words(name))}. {' '.join(description.split())}\n{parameters}"


def _parameter_words(schema: Any, depth: int) -> Iterator[str]:
    if not isinstance(schema, dict) or not depth:
        return
    yield from map(str, schema.get("enum", [])[:20])
    for name, inner in schema.get("properties", {}).items():
        about = inner.get("description", "") if isinstance(inner, dict) else ""
        yield f"{' '.join(name_words(name))}: {about}"
        yield from _parameter_words(inner, depth - 1)
    for inner in (schema.get("items"), *schema.get("anyOf", []), *schema.get("$defs", {}).values()):
        yield from _parameter_words(inner, depth - 1)


def _terms(text: str) -> list[str]:
    return [stem(word) for word in name_words(text) if word not in STOP_WORDS and not word.isdigit()]


def _rarity(holding: int, total: int) -> float:
    return math.log(1 + (total - holding + 0.5) / (holding + 0.5))


def _embed(text: str, limit: int) -> Floats:
    return encode(text, limit).embedding


@functools.lru_cache(maxsize=4096)
def _document_embedding(text: str) -> Floats:
    """Cached, since the endpoints of one app index many of the same tools."""
    return _embed(text, 64)
