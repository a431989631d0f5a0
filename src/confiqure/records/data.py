"""The host's own reads and writes. They skip gates, but are validated like any other."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from confiqure.errors import BadInput, Conflict, HostUnreachable, NotFound, Rejected
from confiqure.playbook.playbook import Playbook
from confiqure.records import commit as committing
from confiqure.records.attempt import Proposal
from confiqure.records.change import prepare
from confiqure.records.stored import Stored, blank, from_row, load, owned, records
from confiqure.records.workspace import Actor, Workspace
from confiqure.rules.writes import Write
from confiqure.store.database import Tx, retrying
from confiqure.store.store import Store

Json = dict[str, Any]


@dataclass(frozen=True)
class Data:
    """One endpoint's records, as the host sees them when it acts for `actor`."""

    store: Store
    workspace: Workspace
    playbook: Playbook
    actor: Actor

    async def find(self, key: str | None) -> Stored | None:
        """Whatever its state."""
        if key is None and self.playbook.multi:
            raise BadInput(f"{self.playbook.name} has many records. Pass key=, or list them.")
        owner = self.actor.owner(self.workspace, self.playbook)
        return await self.store.read(lambda tx: load(tx, self.store.vault, self.playbook, owner, key))

    async def page(
        self, after: str = "", limit: int | None = None, state: str = "live", since: float | None = None
    ) -> list[Stored]:
        """Oldest first. An actor with neither user nor organization reads every owner's."""
        everyone = [records.c.workspace == self.workspace.key, records.c.end == self.playbook.end]
        scanning = not self.actor.user and not self.actor.org
        whose = (
            everyone if scanning else owned(self.playbook, self.actor.owner(self.workspace, self.playbook))
        )
        query = records.select().where(*whose, records.c.state == state, records.c.key > after)
        query = (
            (query.where(records.c.updated >= since) if since else query).order_by(records.c.key).limit(limit)
        )

        def read(tx: Tx) -> list[Stored]:
            return [from_row(tx, self.store.vault, self.playbook, row) for row in tx.execute(query).all()]

        return await self.store.read(read)

    @retrying
    async def update(
        self, values: Mapping[str, Any], key: str | None, if_revision: int | None = None
    ) -> Stored:
        """All or nothing. A new record that still lacks required fields is kept as a draft."""
        if not isinstance(values, Mapping) or not all(isinstance(path, str) for path in values):
            raise BadInput("Give the changes as a dict of paths and values.")
        record = await (self._existing(key) if key else self._single_or_new())
        if if_revision is not None and if_revision != record.revision:
            raise Conflict(f"The record is at revision {record.revision}, not {if_revision}.")
        proposal = Proposal([Write(path, value) for path, value in values.items()], "host")
        outcome = await prepare(self.store, self.workspace, self.actor, record, proposal)
        faults = [p for p in outcome.problems or () if p.rule != "missing" or record.state == "live"]
        if any(fault.rule == "unchecked" for fault in faults):
            raise HostUnreachable(
                "The host could not check the record, so nothing was changed. The engine's log says why."
            )
        if outcome.rejections or faults:
            raise Rejected(rejections=outcome.rejections or faults)
        if outcome.after.revision != record.revision:
            await self._save(record, outcome.after, outcome.made)
        return outcome.after

    @retrying
    async def delete(self, key: str | None) -> None:
        doomed = [await self._existing(key)]
        await self.store.write(
            lambda tx: committing.delete(tx, self.store, self.workspace, self.actor, doomed, "host")
        )

    @retrying
    async def restore(self, key: str) -> Stored:
        record = await self.find(key)
        if record is None or record.state != "deleted":
            raise NotFound("There is no such deleted record.")
        slot = committing.slot_of(self.playbook, record.values)
        where = {**vars(record.owner), "end": self.playbook.end, "slot": slot}
        if other := await self.store.read(lambda tx: tx.one(records, **where)):
            raise Conflict(
                f"{other.label} ({other.key}) has taken its place. Delete or rename that one first."
            )
        restored = committing.revised(record, record.values, "live", record.version)
        await self._save(record, restored, [])
        return restored

    async def _existing(self, key: str | None) -> Stored:
        record = await self.find(key)
        if record is None or record.state == "deleted":
            raise NotFound("There is no such record.")
        return record

    async def _single_or_new(self) -> Stored:
        found = None if self.playbook.multi else await self.find(None)
        return found or blank(self.playbook, self.actor.owner(self.workspace, self.playbook))

    async def _save(self, before: Stored, after: Stored, made: list[str]) -> None:
        def work(tx: Tx) -> None:
            committing.commit(tx, self.store, self.actor, before, after, "host", made)
            if after.state == "live":
                committing.announce(tx, self.store, self.workspace, self.actor, [after], "host")

        await self.store.write(work)
