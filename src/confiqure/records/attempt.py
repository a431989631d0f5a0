"""Narrowing a proposal down to the writes that the rules and the host accept."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from confiqure.errors import Rejection
from confiqure.host.bulk import aside_if_bulky
from confiqure.phrases import say
from confiqure.playbook.display import SECRET_REF, clipped, in_words
from confiqure.playbook.fields import Field
from confiqure.playbook.values import Place, Steps, UnknownPath, locate, value_at, with_value, within
from confiqure.records.commit import slot_of
from confiqure.records.review import Review, review
from confiqure.records.stored import Stored
from confiqure.records.workspace import Actor, Workspace
from confiqure.rules.changes import same, touched
from confiqure.rules.decide import WITH_SECRETS, Route, decide
from confiqure.rules.gaps import tidied
from confiqure.rules.scalars import Invalid, scalar
from confiqure.rules.writes import Write
from confiqure.store import tables
from confiqure.store.store import Store
from confiqure.store.vault import Opened, new_ref

Json = dict[str, Any]
Member = Callable[[Field, Any], Awaitable[Json]]
"""Gives the `value` and `label` of a `Choices` field's option. Raises `Invalid` if there is none such."""


@dataclass(frozen=True)
class Proposal:
    writes: Sequence[Write]
    """With none, the record is checked again as it stands, and saved if it is now valid."""
    route: Route
    pending: Sequence[Json] = ()
    seen: Json | None = None
    """The record's values when the proposer read it, if that may be a while ago."""
    member: Member | None = None


class Sealer:
    """Hands out references for the secrets of one proposal."""

    def __init__(self, record: Stored, route: Route | None = None) -> None:
        self.secrets = dict(record.secrets)
        # On other routes the same text counts as a change, so that a right guess is refused like a wrong one.
        self._known = self.secrets if route in WITH_SECRETS else {}

    def __call__(self, secret: Field, value: Any) -> str:
        if isinstance(value, str) and value.startswith(SECRET_REF):
            if value in self.secrets and self.secrets[value].field == secret.path:
                return value
            raise Invalid(say("A stored secret cannot be copied to another field."))
        if not (text := scalar(secret, value)):
            raise Invalid(say("That cannot be empty."))
        opened = Opened(secret.path, text)
        ref = next((ref for ref, other in self._known.items() if other == opened), None) or new_ref()
        self.secrets[ref] = opened
        return ref


class Attempt:
    """Drops each write that something refuses, and tries again with the rest."""

    def __init__(
        self, store: Store, workspace: Workspace, actor: Actor, record: Stored, proposal: Proposal, base: Json
    ) -> None:
        self.store, self.workspace, self.actor, self.proposal = store, workspace, actor, proposal
        self.record, self.base, self.playbook = record, base, record.playbook
        self.writes = list(proposal.writes)
        self.rejections: list[Rejection] = []
        self.blocked: list[Write] = []

    async def run(self) -> Review | None:
        """None if nothing is left to change."""
        stored, route = self.record, self.proposal.route
        while True:
            seal = Sealer(stored, route)
            deciding = partial(decide, self.playbook, self.base, self.writes, route, seal)
            decision = await aside_if_bulky([write.value for write in self.writes], deciding)
            self.writes = decision.accepted
            self.rejections += decision.rejections
            self.blocked += decision.blocked
            if self.proposal.writes and decision.values == self.base:
                return None
            if route in WITH_SECRETS:
                used = {ref: s for ref, s in seal.secrets.items() if ref in str(decision.values)}
                self.record = replace(stored, secrets=stored.secrets | used)
            kept = decision.values if route == "host" else stored.values if stored.state == "live" else {}
            values, unknown = await self._members(tidied(self.playbook.root, decision.values, kept))
            if self._drop(self._conflicts(values) + unknown):
                continue
            clash = await self._clash(values)
            if self._drop(clash):
                continue
            checked = await review(self.workspace, self.actor, self.record, values, route)
            if checked.values != values and not clash:  # a validator may have respelt the Identity
                checked.vetoes += await self._clash(checked.values)
            checked.problems += clash
            if self._drop([problem for problem in checked.problems if problem.rule == "invalid"], exact=True):
                continue
            if not checked.vetoes:
                return checked
            if not self.writes:
                unchanged = stored.state == "live" and values == stored.values
                return Review(values, [] if unchanged else checked.vetoes)
            if not self._drop(checked.vetoes):
                # A draft meets the host's check only once it is whole, so any of its values may be at fault.
                first, blamed = checked.vetoes[0], "" if stored.state == "draft" else self.writes[0].path
                self.rejections += [replace(first, path=first.path or blamed)]
                return None

    def _drop(self, faults: list[Rejection], exact: bool = False) -> bool:
        """Drop the writes that these faults lie in. `exact` leaves out faults of a section around a write."""

        def blames(fault: Rejection, write: Write) -> bool:
            around = not exact and fault.path and within(write.path, fault.path)
            return bool(within(fault.path, write.path) or around)

        found = [fault for fault in faults if any(blames(fault, write) for write in self.writes)]
        self.writes = [write for write in self.writes if not any(blames(fault, write) for fault in found)]
        self.rejections += found
        return bool(found)

    def _conflicts(self, values: Json) -> list[Rejection]:
        seen, found = self.proposal.seen, []
        if seen is None or seen == self.record.values:
            return []
        for write in (write for write in self.writes if write.op not in ("add", "remove")):
            try:
                place = locate(self.playbook.root, write.path, values)
            except UnknownPath:
                continue
            steps = _compared_at(place, seen, self.record.values)
            then, now, wanted = (value_at(state, steps) for state in (seen, self.record.values, values))
            if not same(place.field, then, now) and not same(place.field, now, wanted):
                found.append(conflict_at(place, self.record.values))
        return found

    async def _members(self, values: Json) -> tuple[Json, list[Rejection]]:
        member, unknown = self.proposal.member, []
        if member is None or not self.playbook.has_choices:
            return values, []

        async def picked(chosen: Field, value: Any) -> Any:
            option, labels = await member(chosen, value), self.record.labels
            known = {**labels.get(chosen.path, {}), str(option["value"]): option["label"]}
            self.record = replace(self.record, labels={**labels, chosen.path: known})
            return option["value"]

        for change in list(touched(Place((), self.playbook.root), self.base, values)):
            chosen, new = change.place.field, change.new
            if not chosen.choices_tool or new is None:
                continue
            try:
                if isinstance(new, list):
                    new = [v if v in (change.old or ()) else await picked(chosen, v) for v in new]
                    new = list(dict.fromkeys(new))
                else:
                    new = await picked(chosen, new)
                values = with_value(values, change.place.steps, new) if new != change.new else values
            except Invalid as error:
                unknown.append(Rejection(change.place.path, str(error), "choices"))
        return values, unknown

    async def _clash(self, values: Json) -> list[Rejection]:
        record, identity = self.record, self.playbook.identity
        slot = slot_of(self.playbook, values)
        settled = record.state == "live" and record.version == self.workspace.version
        if not identity or not slot or (settled and slot == slot_of(self.playbook, record.values)):
            return []
        where = {**vars(record.owner), "end": self.playbook.end, "slot": slot}
        other = await self.store.read(lambda tx: tx.one(tables.records, **where))
        if other is None or other.key == record.key:
            return []
        return [Rejection(identity.path, say("{name} already exists.", name=other.label), "identity")]


def conflict_at(place: Place, values: Json) -> Rejection:
    held = clipped(in_words(place.field, value_at(values, place.steps)), 300)
    reason = say("Someone else has just changed this to {value}, so I left it.", value=held)
    return Rejection(place.path, reason, "conflict")


def _compared_at(place: Place, then: Json, now: Json) -> Steps:
    """An index means another item once its list has grown or shrunk, so then the whole list counts."""
    for depth, step in enumerate(place.steps):
        outer = place.steps[:depth]
        if isinstance(step, int) and len(value_at(then, outer) or ()) != len(value_at(now, outer) or ()):
            return outer
    return place.steps
