"""Consent decisions, and the events that the hook has not taken, a page at a time."""

from __future__ import annotations

from typing import Any, Literal

import sqlalchemy as sa

from confiqure.records.consents import COLUMNS
from confiqure.store.database import Row, Tx
from confiqure.store.tables import consents, outbox
from confiqure.web.console.paging import Paged, Text, containing, equal, fields, page

Json = dict[str, Any]


class ConsentFilter(Paged):
    record: Text = ""
    decision: Literal["", "accepted", "declined", "withdrawn"] = ""
    q: Text = ""
    """Part of a user, an organization or a consent's id."""


def decisions(tx: Tx, workspace: str, wanted: ConsentFilter) -> Json:
    query = consents.select().where(
        *equal(consents, workspace=workspace, record=wanted.record, decision=wanted.decision),
        containing(wanted.q, consents.c.user, consents.c.org, consents.c.consent),
    )
    return page(tx, query, [consents.c.seq], wanted.after, lambda row: fields(row, " ".join(COLUMNS)))


def undelivered(tx: Tx, workspace: str, after: str) -> Json:
    """Those that were given up on, and those that are being tried again."""

    def entry(row: Row) -> Json:
        return fields(row, "status error attempts due") | {"event": row.body}

    query = outbox.select().where(outbox.c.workspace == workspace, outbox.c.attempts > 0)
    states = sa.select(outbox.c.status, sa.func.count()).filter_by(workspace=workspace).group_by("status")
    counts = {"failed": 0, "queued": 0} | dict(tx.execute(states).all())
    return page(tx, query, [outbox.c.seq], after, entry) | counts
