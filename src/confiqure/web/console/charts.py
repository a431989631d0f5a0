"""The overview's figures. A conversation counts on the UTC day that it began."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import Any, get_args

import sqlalchemy as sa

from confiqure.records.workspace import Workspace
from confiqure.store.conversations import conversations
from confiqure.store.database import Tx
from confiqure.web.console.conversations import DAY, LEFT, OUTCOME, Outcome, first_midnight
from confiqure.web.console.paging import equal

Json = dict[str, Any]

USAGE = ("model_calls", "input_tokens", "output_tokens")
FIGURES = (*get_args(Outcome), *USAGE)


def figures(tx: Tx, workspace: Workspace, days: int, end: str) -> Json:
    """One pass over the `cq_conversations_recent` index."""
    start, c = first_midnight(days), conversations.c
    elapsed = (c.created - start) / DAY
    # SQLite's cast cuts the fraction off; PostgreSQL's rounds.
    day = sa.cast(sa.func.floor(elapsed) if tx.postgres else elapsed, sa.Integer).label("day")
    sums = [sa.func.sum(c[name]).label(name) for name in USAGE]
    query = (
        sa.select(day, OUTCOME, c.asking, sa.func.count().label("many"), *sums)
        .where(*equal(conversations, workspace=workspace.key, end=end))
        .where(c.created >= start, c.created < start + days * DAY)
        .group_by("day", "outcome", c.asking)
    )
    by_day = [Counter[str]() for _ in range(days)]
    left: dict[str, Counter[str]] = defaultdict(Counter)
    for row in tx.execute(query):
        by_day[row.day].update({row.outcome: row.many, **{name: getattr(row, name) for name in USAGE}})
        if row.outcome in LEFT:
            left[_as_named_today(workspace, row.asking)][row.outcome] += row.many
    elsewhere = left.pop("", Counter())
    worst_first = sorted(left.items(), key=lambda item: (-item[1].total(), item[0]))
    return {
        "totals": {name: sum(counts[name] for counts in by_day) for name in FIGURES},
        "days": [
            {"start": start + index * DAY} | {name: counts[name] for name in FIGURES}
            for index, counts in enumerate(by_day)
        ],
        "left": [{"asking": asking} | {name: n[name] for name in LEFT} for asking, n in worst_first],
        "left_elsewhere": elsewhere.total(),
    }


def _as_named_today(workspace: Workspace, asking: str) -> str:
    end, _, path = asking.partition(" ")
    playbook = workspace.catalog.playbooks.get(end)
    return f"{end} {playbook.path_now(path)}" if playbook else asking
