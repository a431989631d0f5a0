"""The one way to change a record: the rules, then the host's check, then a commit or a wait."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from confiqure.errors import Rejection
from confiqure.phrases import say
from confiqure.playbook.display import is_ref
from confiqure.playbook.playbook import wording_hash
from confiqure.playbook.renames import migrated_change
from confiqure.playbook.values import (
    UNSET,
    Place,
    UnknownPath,
    locate,
    map_secrets,
    value_at,
    with_value,
    within,
)
from confiqure.records.attempt import Attempt, Proposal, Sealer
from confiqure.records.commit import revised
from confiqure.records.stored import Stored
from confiqure.records.workspace import Actor, Workspace
from confiqure.rules.changes import Change, changes_between
from confiqure.rules.decide import BY_HOST, decide
from confiqure.rules.writes import Write
from confiqure.store.store import Store

Json = dict[str, Any]


@dataclass
class Outcome:
    before: Stored
    after: Stored
    """Its revision is higher if there is something to commit. It also holds pending secrets."""
    values: Json
    """The record as its conversation sees it, with the pending changes."""
    pending: list[Json]
    changes: list[Change] = field(default_factory=list)
    waiting: list[Change] = field(default_factory=list)
    """The changes that this proposal added to the pending ones."""
    rejections: list[Rejection] = field(default_factory=list)
    lost: list[Rejection] = field(default_factory=list)
    """Earlier pending changes that no longer apply. They are no fault of this proposal."""
    blocked: list[Write] = field(default_factory=list)
    problems: list[Rejection] | None = None
    """Why `values` is not valid yet. None if nothing was checked."""
    made: list[str] = field(default_factory=list)


def with_pending(record: Stored, pending: Sequence[Json]) -> tuple[Json, list[Rejection]]:
    """The record's values as a conversation sees them, and the pending changes that no longer apply."""
    if not pending:
        return record.values, []
    playbook, writes, lost = record.playbook, [], []
    for change in pending:
        change = migrated_change(playbook.root, change, record.values) if playbook.renamed else change
        path = change["path"]
        consents = {playbook.path_now(p): wording for p, wording in change.get("wordings", {}).items()}
        if _in_the_clear(record, change):
            lost.append(
                Rejection(path, say("This is a secret, so it goes only in the masked box."), "secret")
            )
            continue
        reworded = any(
            p in playbook.consents and wording_hash(playbook.consents[p]) != h for p, h in consents.items()
        )
        held = value_at(record.values, tuple(change["steps"]))
        if not reworded and held == change.get("old", UNSET):
            writes.append(Write(path, change.get("new", UNSET), "replace"))
        elif held != change.get("new", UNSET):
            lost.append(
                Rejection(path, say("This was changed elsewhere while your change waited."), "conflict")
            )
    decision = decide(playbook, record.values, writes, "pending", Sealer(record))
    return decision.values, lost + decision.rejections


def _in_the_clear(record: Stored, change: Json) -> bool:
    """Whether a pending change was made before its field became a secret."""
    held: list[Any] = []
    with suppress(UnknownPath):
        changed = locate(record.playbook.root, change["path"], record.values).field
        map_secrets(changed, change.get("new"), lambda _, value: held.append(value))
    return not all(map(is_ref, held))


async def prepare(
    store: Store, workspace: Workspace, actor: Actor, record: Stored, proposal: Proposal
) -> Outcome:
    """Work out what a proposal comes to. Nothing is written: `commit` does that."""
    base, lost = with_pending(record, proposal.pending)
    outcome = Outcome(record, record, base, _as_pending(record, base), lost=lost)
    if proposal.route not in BY_HOST and not record.playbook.permits(actor.roles):
        reason = say("Your role can see these settings but not change them.")
        outcome.rejections += [
            Rejection(path, reason, "role") for path in [w.path[:200] for w in proposal.writes] or [""]
        ]
        return outcome
    attempt = Attempt(store, workspace, actor, record, proposal, base)
    checked = await attempt.run()
    outcome.rejections += attempt.rejections
    outcome.blocked = attempt.blocked
    if checked is None:
        return outcome
    outcome.values, outcome.problems, outcome.made = checked.values, checked.problems, checked.made
    holding = attempt.record
    if checked.problems and record.state == "live":
        outcome.after, outcome.pending = holding, _as_pending(record, checked.values)
        outcome.waiting = _changes(record, base, checked.values)
        if proposal.pending and not any(
            within(c["path"], w.path) or within(w.path, c["path"])
            for c in proposal.pending
            for w in attempt.writes
        ):
            # What is valid without the pending changes need not wait for them.
            alone = await prepare(
                store, workspace, actor, record, replace(proposal, writes=attempt.writes, pending=())
            )
            if alone.changes and not alone.rejections:
                outcome.after, outcome.changes, outcome.waiting = alone.after, alone.changes, []
                outcome.values, _ = with_pending(alone.after, proposal.pending)
                outcome.pending = _as_pending(alone.after, outcome.values)
        return outcome
    state = "draft" if checked.problems else "live"
    outcome.changes, outcome.pending = _changes(record, record.values, checked.values), []
    if outcome.changes or (state == "live" and record.state != "live"):
        outcome.after = revised(holding, checked.values, state, workspace.version if state == "live" else 0)
    return outcome


def withdrawal(record: Stored, path: str, pending: Sequence[Json]) -> Outcome:
    """Withdrawing a consent always commits, whether or not the record stays valid."""
    values = with_value(record.values, tuple(path.split(".")), False)
    after = revised(record, values, record.state, version=0)
    seen, lost = with_pending(after, [change for change in pending if not within(path, change["path"])])
    changes = _changes(record, record.values, values)
    return Outcome(record, after, seen, _as_pending(after, seen), changes, lost=lost)


def _changes(record: Stored, old: Json, new: Json) -> list[Change]:
    return list(changes_between(Place((), record.playbook.root), old, new))


def _as_pending(record: Stored, values: Json) -> list[Json]:
    consents = record.playbook.consents
    return [
        change.stored()
        | {"steps": list(change.place.steps)}
        | {"wordings": {p: wording_hash(f) for p, f in consents.items() if within(p, change.place.path)}}
        for change in _changes(record, record.values, values)
    ]
