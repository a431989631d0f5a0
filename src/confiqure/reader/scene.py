"""One message against its shortlisted fields, and how much the network believes each candidate."""

from __future__ import annotations

import functools
import math
from collections import defaultdict
from dataclasses import dataclass

from confiqure.reader.candidates import Candidate
from confiqure.reader.finders import is_free_text
from confiqure.reader.hearing import Heard
from confiqure.reader.message import Clause, Message
from confiqure.reader.reading import Situation
from confiqure.reader.relevance import Relevance
from confiqure.reader.scoring import comparable
from confiqure.reader.shortlisting import Pool
from confiqure.reader.targets import Target


@dataclass
class Scene:
    message: Message
    situation: Situation
    every_target: list[Target]
    pool: Pool
    priors: dict[Target, float]
    heard: dict[Target, Heard]
    """For the shortlist."""

    @functools.cached_property
    def targets(self) -> list[Target]:
        """Those of the pool."""
        return list(self.priors)

    def relevance(self, clause: Clause) -> dict[Target, Relevance]:
        return self.pool.relevance[clause]

    def clause_of(self, candidate: Candidate) -> Clause:
        if candidate.finds:
            return self.message.clause_at(candidate.finds[-1].start)
        return self.homes[candidate.target]

    @functools.cached_property
    def homes(self) -> dict[Target, Clause]:
        """For each field, the clause that is most about it."""
        clauses = self.message.clauses
        return {t: max(clauses, key=lambda clause: self.relevance(clause)[t].score) for t in self.heard}


def value_chance(candidate: Candidate, heard: Heard) -> float:
    """The network's belief in this value, given the action."""
    kind = candidate.target.field.kind
    if heard.options and kind == "choice" and candidate.value is not None:
        return heard.options[candidate.value]
    tokens = [token for found in candidate.finds for token in heard.message.tokens_in(found.start, found.end)]
    if not tokens:
        return membership(candidate, heard) if kind == "list" and candidate.value else 1.0
    if is_free_text(candidate.target.field):
        return float(heard.starts[tokens[0]] * heard.ends[tokens[-1]])
    return float(heard.starts[tokens].sum() + heard.ends[tokens].sum()) / 2


def membership(candidate: Candidate, heard: Heard) -> float:
    held = candidate.value if isinstance(candidate.value, list) else []
    return math.prod(chance if member in held else 1 - chance for member, chance in heard.options.items())


def believed(candidates: list[Candidate], scene: Scene) -> list[tuple[Candidate, float]]:
    """One candidate for each value, with the network's belief in all the ways to reach it."""
    routes: defaultdict[tuple[Target, str], list[tuple[Candidate, float]]] = defaultdict(list)
    for candidate in candidates:
        heard = scene.heard[candidate.target]
        chance = heard.actions[candidate.action] * value_chance(candidate, heard)
        routes[candidate.target, comparable(candidate.value)].append((candidate, chance))
    merged = []
    for ways in routes.values():
        best = max(ways, key=lambda way: (way[1] * (1.0 if way[0].finds else 0.01), -doubt_of(way[0])))[0]
        by_action = {
            action: max(c for way, c in ways if way.action == action)
            for action in {w.action for w, _ in ways}
        }
        merged.append((best, sum(by_action.values())))
    return merged


def logit(chance: float) -> float:
    chance = min(max(chance, 1e-5), 1 - 1e-5)
    return math.log(chance / (1 - chance))


def doubt_of(candidate: Candidate) -> float:
    return max((found.doubt for found in candidate.finds), default=-1)
