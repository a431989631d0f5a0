"""Changing the open record from a conversation, and saying what came of it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from confiqure.chat import basis
from confiqure.chat.state import OpenCard
from confiqure.chat.step import MAX_REMEMBERED, Step, option
from confiqure.chat.views import changes_view
from confiqure.errors import Rejection
from confiqure.phrases import say
from confiqure.playbook.fields import Field
from confiqure.playbook.playbook import closed_gate
from confiqure.playbook.values import UNSET, Place, places, within
from confiqure.records.attempt import Proposal, Sealer
from confiqure.records.change import Outcome, prepare
from confiqure.records.commit import announce, commit
from confiqure.rules.changes import Change, changes_between
from confiqure.rules.decide import BY_HOST, Decision, Route, decide
from confiqure.rules.writes import Write
from confiqure.store import tables
from confiqure.tools.choices import ChoiceSource
from confiqure.tools.permission import gate_message

Json = dict[str, Any]

PROPOSED: tuple[Route, ...] = ("model", "reader", "tap", "undo")
MAX_BLOCKED = 20


async def change(step: Step, writes: Sequence[Write], route: Route) -> Outcome:
    """Propose writes. With none, check the record again and save it if it is now valid."""
    outcome = await weigh(step, writes, route)
    settle(step, outcome, route)
    if route in ("model", "reader") and (
        sealed := [r.path for r in outcome.rejections if r.rule == "secret"]
    ):
        refused = [write for write in writes if any(_bears_on(step, write, path) for path in sealed)]
        if suggest(step, refused, say("This removes a stored secret. Shall I?"), "tap", judged_as="tap"):
            step.state.lead = None
    return outcome


def _bears_on(step: Step, write: Write, path: str) -> bool:
    """A union's tag bears on the whole union."""
    place = step.place(write.path)
    is_tag = place is not None and place.field.parent is not None and place.field.parent.tag is place.field
    return place is not None and within(path, place.path.rpartition(".")[0] if is_tag else place.path)


async def weigh(step: Step, writes: Sequence[Write], route: Route) -> Outcome:
    record, work = step.record, step.work
    if writes and route in (*PROPOSED, "browser_tool") and (message := gate_message("update_config", record)):
        refused = [Rejection(write.path[:200], message, "tool_gate") for write in writes]
        return Outcome(record, record, step.values, work.pending, rejections=refused)

    async def member(field: Field, value: Any) -> Json:
        searched = await step.store.read(
            lambda tx: tx.one(tables.inputs, conversation=step.row.id, id="choices")
        )
        source = ChoiceSource(step.workspace, step.actor, record)
        return await source.member(field, value, searched.body["queries"] if searched else ())

    # A tool's result does not rest on what this turn read, and the tool will not be run for it again.
    is_result = route in ("tool", "override", "browser_tool")
    seen = None if is_result else step.seen.get(step.state.key or step.state.end)
    proposal = Proposal(writes, route, work.pending, seen, None if route in ("tool", "override") else member)
    return await prepare(step.store, step.workspace, step.actor, record, proposal)


def settle(step: Step, outcome: Outcome, route: Route) -> None:
    """Stage the commit, show the receipt, and note what to ask next."""
    before, after, state, work = outcome.before, outcome.after, step.state, step.work
    was = step.values
    step.use(after, outcome.values)
    work.pending = outcome.pending
    if outcome.problems is not None:
        work.problems = [problem for problem in outcome.problems if problem.rule != "missing"]
    step.effects.append(lambda tx: commit(tx, step.store, step.actor, before, after, route, outcome.made))
    if after.revision != before.revision:
        step.seen[state.key or state.end] = after.values
        state.browsing = False
        state.summarise |= after.state == "live" and before.state == "draft"
        if after.state == "live":
            step.effects.append(
                lambda tx: announce(tx, step.store, step.workspace, step.actor, [after], route)
            )
            state.saved = list(dict.fromkeys([*state.saved, after.key]))[-1000:]
    chosen = [c for c in outcome.changes if not any(within(c.place.path, path) for path in outcome.made)]
    undoable = route != "undo" and route in PROPOSED and any(reversible(c.place.field) for c in chosen)
    undoable = undoable and not any(
        ref in str(c.old) and ref not in str(c.new) for c in chosen for ref in before.secrets
    )
    if chosen and route not in ("undo", *BY_HOST):
        state.last_done = "undoable" if undoable else "irreversible"
    elif outcome.waiting:
        state.last_done = ""
    if undoable:
        state.undoable = [*state.undoable, (state.end, after.key, after.revision)][-MAX_REMEMBERED:]
    _receipt(step, chosen, "saved" if after.state == "live" else "draft", undoable)
    _receipt(step, outcome.waiting, "pending", False)
    step.reject([*outcome.lost, *outcome.rejections])

    changed = [leaf.place.path for c in (*outcome.changes, *outcome.waiting) for leaf in c.leaves()]
    for card in step.cards_here():
        paths = (
            [card.path]
            if card.path and "tool" not in card.kept
            else [w["path"] for w in card.kept.get("writes", ())]
        )
        if any(within(path, outer) for path in paths for outer in changed):
            step.close(card.id, answered=True)
    basis.follow_items(step, was)
    shifted = [c.place.path for c in (*outcome.changes, *outcome.waiting) if _moves_items(c)]
    work.to_ask = [path for path in work.to_ask if not any(within(path, outer) for outer in shifted)]
    again = {write.path for write in outcome.blocked} | set(changed)
    offers = (
        [w for w in outcome.blocked if _holds_no_secret(step, w)]
        if route in ("model", "reader", "tap")
        else []
    )
    work.blocked = ([write for write in work.blocked if write.path not in again] + offers)[-MAX_BLOCKED:]
    work.to_ask = [
        path for path in dict.fromkeys([*_just_opened(step, was), *work.to_ask]) if path not in changed
    ]
    refused = [*outcome.rejections, *outcome.lost]
    leads = [r for r in refused if r.rule in ("gate", "consent", "secret", "invalid", "choices")]
    if leads and route in (*PROPOSED, "secret"):
        state.lead = leads[0].path


def _moves_items(change: Change) -> bool:
    """Whether indexes into this list may now mean other items."""
    old, new = change.old, change.new if isinstance(change.new, list) else []
    return isinstance(old, list) and new[: len(old)] != old


def _receipt(step: Step, changes: Sequence[Change], status: str, undoable: bool) -> None:
    if changes:
        record = step.record
        where = {"key": record.key, "end": record.playbook.end, "revision": record.revision}
        step.emit("receipt", **where, status=status, undo=undoable, changes=changes_view(step, changes))


def reversible(field: Field) -> bool:
    return not (field.secret or field.consent or field.system_only)


def _holds_no_secret(step: Step, write: Write) -> bool:
    place = step.place(write.path)
    return place is not None and not place.field.holds_secrets and not place.field.consent


def _just_opened(step: Step, was: Json) -> list[str]:
    playbook = step.playbook
    if was == step.values or not any(field.gates for field in playbook.fields):
        return []
    then, now = playbook.lookup(was), playbook.lookup(step.values)
    return [
        p.path
        for p in unanswered(step)
        if closed_gate(p.field.gates, then) and not closed_gate(p.field.gates, now)
    ]


def unanswered(step: Step) -> Iterator[Place]:
    """The fields that the user could be asked for, and has not given."""
    return (
        place
        for place, value in places(step.playbook.root, step.values)
        if value in (UNSET, None) and place.field.kind != "object" and not place.field.system_only
    )


def foreseen(step: Step, writes: Sequence[Write], route: Route) -> Decision:
    """What the rules would make of these writes. Nothing changes, and the host is not asked."""
    return decide(step.playbook, step.values, writes, route, Sealer(step.record))


def suggest(
    step: Step, writes: Sequence[Write], question: str = "", route: Route = "tap", judged_as: Route = "reader"
) -> bool:
    """Offer writes for one tap. False if they would change nothing."""
    judge = judged_as if route == "tap" else route
    decision = foreseen(step, writes, judge)
    changes = changes_view(step, changes_between(Place((), step.playbook.root), step.values, decision.values))
    if not changes or not step.may_write:
        return False
    listed = "; ".join(f"{change['title']}: {change['newText']}" for change in changes)
    kept = {"writes": [vars(write) for write in decision.accepted], "route": route, "judged_as": judge}
    kept |= basis.of(step, [write.path for write in decision.accepted] if route == "tap" else [])
    buttons = [option(say("Yes"), True), option(say("No"), False)]
    step.show(
        "suggestion", f"{question or say('Did you mean this?')} {listed}", buttons, kept=kept, changes=changes
    )
    return True


async def give_up_on_item(step: Step, card: OpenCard) -> None:
    """Someone else has changed the list, so the card's index may mean another item now."""
    place = step.place(card.path or "")
    holder = ".".join(map(str, place.item[:-1])) if place else ""
    step.close(card.id)
    step.work.to_ask = [path for path in step.work.to_ask if not within(path, holder)]
    step.state.asked = []
    step.reject([basis.changed_elsewhere(holder)])
    step.work.pending = [change for change in step.work.pending if not within(change["path"], holder)]
