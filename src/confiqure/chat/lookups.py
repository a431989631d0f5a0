"""What a front end reads beside the conversation: records, history and choices."""

from __future__ import annotations

from typing import Any

from confiqure.chat import browsing, interview
from confiqure.chat.step import Step
from confiqure.chat.views import changes_view
from confiqure.errors import BadInput, Rejected
from confiqure.playbook.playbook import Playbook
from confiqure.playbook.values import UNSET
from confiqure.records.privacy import revision_entry
from confiqure.records.workspace import Workspace
from confiqure.rules.changes import Change
from confiqure.rules.scalars import Invalid
from confiqure.store import conversations, tables
from confiqure.store.database import Tx
from confiqure.tools.choices import ChoiceSource

Json = dict[str, Any]

MAX_REVISIONS, MAX_CHOICES, QUERIES_KEPT = 50, 50, 4


def browser_tools(workspace: Workspace, home: Playbook) -> list[str]:
    catalog = workspace.catalog
    reachable = catalog.playbooks.values() if home.spec.scope == "unlimited" else [home]
    return list(
        dict.fromkeys(t.name for p in reachable for t in catalog.tools_of(p) if not t.spec.server_side)
    )


async def records(step: Step, query: str, offset: int) -> Json:
    if not step.playbook.multi:
        return {"total": 0, "records": []}
    browsing.check_gate(step, "find_records")
    page = await interview.search(step, query, offset)
    return {"total": page.total, "records": [browsing.listed(step.playbook, row) for row in page.rows]}


async def history(step: Step) -> list[Json]:
    revisions = tables.revisions
    newest = (
        revisions.select().where(revisions.c.record == step.record.key).order_by(revisions.c.number.desc())
    )

    def changes(stored: list[Json]) -> list[Json]:
        placed = [(step.place(change["path"]), change) for change in stored]
        return changes_view(
            step, [Change(p, c.get("old", UNSET), c.get("new", UNSET)) for p, c in placed if p]
        )

    rows = await step.store.read(lambda tx: tx.execute(newest.limit(MAX_REVISIONS)).all())
    return [revision_entry(row) | {"changes": changes(row.changes)} for row in rows]


async def choices(step: Step, path: str, query: str) -> list[Json]:
    place = step.place(path)
    if place is None or not place.field.choices_tool or not step.may_write:
        raise BadInput("That field has no choices to search.")
    try:
        found = await ChoiceSource(step.workspace, step.actor, step.record).options(place.field, query)
    except Invalid as error:
        raise Rejected(str(error), path=place.path) from None

    def remember(tx: Tx) -> None:
        """A pick is checked against the tool again, which may find it only by the search that showed it."""
        conversations.lock(tx, step.row.id)
        where = {"conversation": step.row.id, "id": "choices"}
        earlier = [
            q
            for row in tx.all(tables.inputs, **where)
            for q in row.body["queries"]
            if not query.startswith(q)
        ]
        tx.delete(tables.inputs, **where)
        tx.insert(tables.inputs, **where, seq=None, body={"queries": [query[:200], *earlier][:QUERIES_KEPT]})

    if query and found:
        await step.store.write(remember)
    return found[:MAX_CHOICES]
