"""How much a message seems to be about each field, before any value is read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from confiqure.playbook.fields import Field
from confiqure.reader.contacts import emails_in, phones_in, urls_in
from confiqure.reader.hearing import shown
from confiqure.reader.layout import sort_of
from confiqure.reader.message import Clause, Message
from confiqure.reader.targets import naming


@dataclass(frozen=True)
class Relevance:
    meaning: float
    """The cosine between the field and the text."""
    title: float
    """Words shared with the title. One that several fields share counts for that much less."""
    about: float
    """The same for the description and the options."""
    named: bool

    @property
    def score(self) -> float:
        return self.meaning + 0.25 * min(self.title, 1.5) + 0.12 * min(self.about, 2) + 0.1 * self.named


def relevance(clause: Clause, fields: Sequence[Field]) -> list[Relevance]:
    titles = [clause.stems & naming(field).title for field in fields]
    others = [clause.stems & (naming(field).about | shown(field).parts[2]) for field in fields]
    in_titles = Counter(word for hits in titles for word in hits)
    anywhere = Counter(word for title, other in zip(titles, others, strict=True) for word in title | other)
    return [
        Relevance(
            float(shown(field).encoded.embedding @ clause.embedding),
            sum(1 / in_titles[word] for word in title),
            sum(1 / anywhere[word] for word in other - title),
            bool(title) and any(name <= title for name in naming(field).names),
        )
        for field, title, other in zip(fields, titles, others, strict=True)
    ]


def likeliest(message: Message, fields: Sequence[Field]) -> list[int]:
    """The fields' positions, the likeliest first. Each clause gets its own best fields near the top."""
    shaped = {
        "email": emails_in(message.text),
        "uri": urls_in(message.text),
        "phone": phones_in(message.text, None),
    }
    scores = [0.3 * bool(shaped.get(sort_of(field))) for field in fields]
    columns = [[r.score for r in relevance(clause, fields)] for clause in {message.whole, *message.clauses}]
    halves = [max(column, default=0) / 2 for column in columns]
    for index in range(len(fields)):
        scores[index] += max(column[index] - half for column, half in zip(columns, halves, strict=True))
    return sorted(range(len(fields)), key=lambda index: -scores[index])
