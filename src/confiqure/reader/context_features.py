"""The evidence from the rest of the class and the rest of the message: what else could be meant."""

from __future__ import annotations

import functools

import numpy as np

from confiqure.playbook.fields import Field
from confiqure.reader.candidates import Candidate
from confiqure.reader.encoder import Floats
from confiqure.reader.finders import NUMERIC
from confiqure.reader.hearing import shown
from confiqure.reader.layout import FLAG, sort_of
from confiqure.reader.message import Clause
from confiqure.reader.ranker import Features
from confiqure.reader.scene import Scene, logit
from confiqure.reader.targets import Target
from confiqure.reader.units import UNITS, unit_of


def of_context(pairs: list[tuple[Candidate, float]], scene: Scene) -> list[Features]:
    clauses = [scene.clause_of(candidate) for candidate, _ in pairs]
    echoes = {clause: {t: _echo(t, clause, scene) for t in scene.heard} for clause in set(clauses)}
    rows = []
    for (candidate, belief), clause in zip(pairs, clauses, strict=True):
        others = [
            (b, c) for (o, b), c in zip(pairs, clauses, strict=True) if o.target is not candidate.target
        ]
        best, mean, about = echoes[clause][candidate.target]
        rest = [echo for target, echo in echoes[clause].items() if target is not candidate.target]
        rows.append({
            "clause_margin": logit(belief) - logit(max((b for b, c in others if c is clause), default=0)),
            "other_clauses": max((b for b, c in others if c is not clause), default=-1),
            "clause_words": len(clause.words),
            "echo": best,
            "echo_mean": mean,
            "echo_about": about,
            "echo_lead": best - max((echo[0] for echo in rest), default=0),
            "echo_mean_lead": mean - max((echo[1] for echo in rest), default=0),
            "alike": _alike(candidate, scene),
        })  # fmt: skip
    return rows


def _echo(target: Target, clause: Clause, scene: Scene) -> tuple[float, float, float]:
    """How near the clause's words come to the field's: the best and the mean for its title, then the rest."""
    message = scene.message.encoded
    said = [token for token in message.tokens_in(clause.start, clause.end) if message.stems[token]]
    if not said:
        return 0, 0, 0
    states, in_title = _telling_words(target.field)
    nearest = (states @ _unit(message.states[said]).T).max(axis=1).tolist()
    title, rest = nearest[:in_title], nearest[in_title:]
    return max([0, *title]), sum(title) / max(len(title), 1), max([0, *rest])


@functools.lru_cache(maxsize=4096)
def _telling_words(field: Field) -> tuple[Floats, int]:
    """The states of its tokens without the stop words, and how many of them are the title's."""
    view = shown(field)
    kept = [token for token, word in enumerate(view.encoded.stems[: len(view.flags)]) if word]
    return _unit(view.encoded.states[kept]), int(view.flags[kept, FLAG["title"]].sum())


def _unit(states: Floats) -> Floats:
    return np.asarray(states / np.sqrt((states * states).sum(axis=1, keepdims=True)))


def _alike(candidate: Candidate, scene: Scene) -> int:
    """How many other fields of the class take this sort of value, in this family of units if it has one."""
    field = candidate.target.field
    given = UNITS.get(candidate.finds[0].unit) if candidate.finds and field.kind in NUMERIC else None
    others = [
        t.field for t in scene.every_target if t.field is not field and sort_of(t.field) == sort_of(field)
    ]
    if given is None:
        return len(others)
    return sum(
        unit.family == given.family if (unit := unit_of(other)) else given.family != "time"
        for other in others
    )
