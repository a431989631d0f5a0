"""How much a message seems to be about each field, before any value is read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from confiqure.playbook.fields import Field
from confiqure.reader.contacts import emails_in, phones_in, urls_in
from confiqure.reader.found import Found
from confiqure.reader.hearing import shown
from confiqure.reader.layout import sort_of
from confiqure.reader.message import Clause, Message
from confiqure.reader.targets import naming


class Relevance(NamedTuple):
    meaning: float
    """The cosine between the field and the text."""
    title: float
    """Words shared with the title. One that several fields share counts for that much less."""
    about: float
    """The same for the description and the options."""
    named: bool
    score: float


Table = dict[Clause, list[Relevance]]
BY_SHAPE: dict[str, Callable[[str], list[Found]]] = {
    "email": emails_in,
    "uri": urls_in,
    "phone": lambda text: phones_in(text, None),
}


def relevances(message: Message, fields: Sequence[Field]) -> Table:
    """For the whole message, and for each of its clauses."""
    clauses = list(dict.fromkeys([message.whole, *message.clauses]))
    meanings = (
        np.array([c.embedding for c in clauses]) @ np.array([shown(f).encoded.embedding for f in fields]).T
    )
    return {c: list(_of_clause(c, fields, row)) for c, row in zip(clauses, meanings.tolist(), strict=True)}


def _of_clause(clause: Clause, fields: Sequence[Field], meanings: list[float]) -> Iterator[Relevance]:
    said = clause.stems
    titles = [said & naming(field).title for field in fields]
    others = [said & naming(field).about | said & shown(field).parts[2] for field in fields]
    in_titles = Counter(word for hits in titles for word in hits)
    anywhere = Counter(word for title, other in zip(titles, others, strict=True) for word in title | other)
    for field, meaning, title, other in zip(fields, meanings, titles, others, strict=True):
        if not (title or other):
            yield Relevance(meaning, 0, 0, False, meaning)
            continue
        shared = sum(1 / in_titles[word] for word in title)
        about = sum(1 / anywhere[word] for word in other - title)
        named = any(name <= title for name in naming(field).names)
        score = meaning + 0.25 * min(shared, 1.5) + 0.12 * min(about, 2) + 0.1 * named
        yield Relevance(meaning, shared, about, named, score)


def likeliest(message: Message, fields: Sequence[Field], table: Table) -> list[int]:
    """The fields' positions, the likeliest first. Each clause gets its own best fields near the top."""
    sorts = [sort_of(field) for field in fields]
    shaped = {sort for sort, find in BY_SHAPE.items() if sort in sorts and find(message.text)}
    scores = np.array([[row.score for row in rows] for rows in table.values()])
    best = (scores - scores.max(axis=1, keepdims=True) / 2).max(axis=0) + [0.3 * (s in shaped) for s in sorts]
    return list(np.argsort(-best, kind="stable").tolist())
