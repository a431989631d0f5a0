"""Conversations: how each ended, and its transcript."""

from __future__ import annotations

import time
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

import sqlalchemy as sa
from pydantic import Field

from confiqure.errors import NotFound
from confiqure.records.workspace import Workspace
from confiqure.store.conversations import EVENTS_PAGE, conversations, events
from confiqure.store.database import Row, Tx
from confiqure.web.console.paging import Paged, Text, containing, equal, fields, page

Json = dict[str, Any]
Outcome = Literal["finished", "saved", "dropped", "open", "unused"]
Days = Annotated[int, Field(ge=1, le=366)]

DAY = 86_400
ABOUT = "id end org user created updated model_calls input_tokens output_tokens asking outcome"
_c = conversations.c

OUTCOME = sa.case(
    (_c.reached == "finished", "finished"),
    (_c.reached == "opened", "unused"),
    (_c.status != "timed_out", "open"),
    (_c.reached == "saved", "saved"),
    else_="dropped",
).label("outcome")
LEFT = ("saved", "dropped")
"""The outcomes of a user who took part, and went away without finishing."""

_LISTED: sa.Select[Any] = sa.select(*(_c[name] for name in ABOUT.split() if name != "outcome"), OUTCOME)


class ConversationFilter(Paged):
    end: Text = ""
    user: Text = ""
    org: Text = ""
    outcome: Outcome | Literal[""] = ""
    left: Text = ""
    """Those that were left at a field, given as in "/suppliers name"."""
    days: Days | None = None
    q: Text = ""
    """Part of an id, a user or an organization."""


def first_midnight(days: int) -> int:
    """When the last so many days began, today included, in UTC."""
    return (int(time.time() // DAY) - days + 1) * DAY


def listing(tx: Tx, workspace: Workspace, wanted: ConversationFilter) -> Json:
    where = equal(conversations, workspace=workspace.key, end=wanted.end, user=wanted.user, org=wanted.org)
    where.append(containing(wanted.q, _c.id, _c.user, _c.org))
    if wanted.outcome:
        where.append(OUTCOME == wanted.outcome)  # noqa: SIM300
    if wanted.days:
        where.append(_c.created >= first_midnight(wanted.days))
    if wanted.left:
        end, _, path = wanted.left.partition(" ")
        former = workspace.catalog.playbook(end).former_paths
        paths = [path, *(old for old, now in former.items() if now == path)]
        where += [OUTCOME.in_(LEFT), _c.asking.in_([f"{end} {p}" for p in paths])]
    return page(tx, _LISTED.where(*where), [_c.created, _c.id], wanted.after, lambda row: fields(row, ABOUT))


def transcript(tx: Tx, workspace: str, conversation: str, after: int) -> Json:
    """What the user's own page was sent, oldest first."""
    row = tx.execute(_LISTED.where(_c.workspace == workspace, _c.id == conversation)).first()
    if row is None:
        raise NotFound("There is no such conversation. It may have been erased, or be past its retention.")
    query = events.select().where(events.c.conversation == conversation, events.c.seq > after)
    found = tx.execute(query.order_by(events.c.seq).limit(EVENTS_PAGE)).all()
    following = str(found[-1].seq) if len(found) == EVENTS_PAGE else None
    return {"about": fields(row, ABOUT), "items": [_event(event) for event in found], "next": following}


def _event(row: Row) -> Json:
    event: Json = row.data | {"at": row.at}
    if event["type"] == "card" and event["card"]["kind"] == "link":
        # A sign-in link is for its user alone.
        event["card"] = event["card"] | {"url": urlsplit(event["card"]["url"]).hostname}
    return event
