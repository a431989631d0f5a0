"""Taking changes back: the pending ones, or a revision."""

from __future__ import annotations

from confiqure.chat.browsing import aside
from confiqure.chat.editing import PROPOSED, change, reversible
from confiqure.chat.step import Step, button
from confiqure.errors import NotFound, Rejected
from confiqure.phrases import say
from confiqure.playbook.renames import migrated_change
from confiqure.playbook.values import UNSET, value_at
from confiqure.rules.writes import Write
from confiqure.store import tables
from confiqure.store.database import Row, Tx
from confiqure.tools.permission import gate_message


def discard(step: Step) -> None:
    work, record = step.work, step.record
    unused = [ref for ref in record.secrets if ref in str(work.pending) and ref not in str(record.values)]
    step.effects += [lambda tx, ref=ref: tx.delete(tables.secrets, ref=ref) for ref in unused]
    work.pending, work.problems, work.to_ask = [], [], []
    step.use(record)
    step.tell(say("I dropped the changes that were waiting."))


async def undo(step: Step, key: str | None = None, revision: int | None = None) -> None:
    """A new proposal under the same rules: the reverse of one revision, by default the user's last."""
    state = step.state
    if revision is None and step.work.pending and state.last_done != "undoable":
        return discard(step)
    last, state.last_done = state.last_done, ""
    if last == "irreversible" and key is None and revision is None:
        step.tell(say("That cannot be undone from the chat."))
        if state.undoable:
            buttons = [button(say("Yes"), "undo"), button(say("No"), "resume")]
            step.show("question", say("Undo the change before it?"), buttons, kept={"yes_or_no": True})
        return
    known = next(
        (e for e in reversed(state.undoable) if key in (None, e[1]) and revision in (None, e[2])), None
    )
    end, key, revision = known or (state.end, key or step.record.key, revision)
    async with aside(step, end, key):
        if step.record.key != key:
            raise NotFound(say("There is no such record."))
        if message := gate_message("undo", step.record):
            raise Rejected(message)
        state.undoable = [entry for entry in state.undoable if entry != known]
        await _reverse(step, key, revision)


async def _reverse(step: Step, key: str, revision: int | None) -> None:
    row = await step.store.read(lambda tx: _revision(tx, key, revision, step.actor.user))
    writes = []
    for entry in reversed(row.changes if row else []):
        entry = migrated_change(step.playbook.root, entry, step.values)
        place = step.place(entry["path"])
        if entry.get("made") or place is None or not reversible(place.field):
            continue
        if value_at(step.record.values, place.steps) != entry.get("new", UNSET):
            raise Rejected(say("That has been changed again since, so I left it."), path=place.path)
        writes.append(Write(place.path, entry.get("old", UNSET), "replace"))
    if not writes:
        return step.tell(say("There is nothing to undo."))
    await change(step, writes, "undo")


def _revision(tx: Tx, key: str, number: int | None, user: str) -> Row | None:
    revisions = tables.revisions
    if number is not None:
        return tx.one(revisions, record=key, number=number)
    mine = [revisions.c.record == key, revisions.c.user == user, revisions.c.route.in_(PROPOSED)]
    last = tx.execute(revisions.select().where(*mine).order_by(revisions.c.number.desc()).limit(1)).first()
    return last if last and last.route != "undo" else None
