"""All that a host can ask about a workspace's data, as JSON. `App` and the host routes both call this."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from confiqure.errors import BadInput, NeedsRepair, NoSuchRecord, NotFound, Rejection
from confiqure.host.calls import PAGE, handle
from confiqure.playbook.values import effective
from confiqure.records import consents, outbox, privacy
from confiqure.records.data import Data
from confiqure.records.stored import Stored, records
from confiqure.records.workspace import Workspace, actor_of
from confiqure.rules.gaps import misfits, missing
from confiqure.store import tables
from confiqure.store.database import Row
from confiqure.store.store import Store

Json = dict[str, Any]


@dataclass(frozen=True)
class Service:
    """`end`, `user` and `org` say whose records are meant. With no `end`, a key alone names a record."""

    store: Store
    workspace: Workspace
    end: str | None = None
    user: object = None
    org: object = None
    raw: bool = False
    """Give values as they are stored, to a host whose own class will fill in defaults and judge them."""

    async def read(self, key: str | None) -> Json:
        record = await (await self._data(key)).find(key)
        if record is None or record.state != "live":
            raise NoSuchRecord
        return self._entry(record)

    async def page(
        self,
        after: str = "",
        limit: int = PAGE,
        deleted: bool = False,
        everyone: bool = False,
        since: float | None = None,
    ) -> Json:
        """Oldest first. `next` is the following page's `after`, or None."""
        data = await self._data(None)
        if not everyone:
            data.actor.owner(self.workspace, data.playbook)  # refuses a call that names no owner
        elif data.actor.user or data.actor.org:
            raise BadInput("Ask for one owner's records or for all owners', not both.")
        found = await data.page(handle(after, "after"), limit + 1, "deleted" if deleted else "live", since)
        items, broken = [], []
        for record in found[:limit]:
            try:
                items.append(self._entry(record))
            except NeedsRepair as error:
                broken.append(error.details())
        following = found[limit - 1].key if len(found) > limit else None
        return {"items": items, "needsRepair": broken, "next": following}

    async def create(self, values: Mapping[str, Any], if_revision: int | None = None) -> Json:
        """Of a single class, it changes the owner's record if there is one."""
        return await self.update(None, values, if_revision)

    async def update(
        self, key: str | None, values: Mapping[str, Any], if_revision: int | None = None
    ) -> Json:
        return self._entry(await (await self._data(key)).update(values, key, if_revision))

    async def delete(self, key: str | None) -> None:
        await (await self._data(key)).delete(key)

    async def restore(self, key: str) -> Json:
        return self._entry(await (await self._data(key)).restore(key))

    async def history(self, key: str | None, after: int = 0, limit: int = PAGE) -> Json:
        record = await (await self._data(key)).find(key)
        if record is None:
            raise NotFound("There is no such record.")
        number = tables.revisions.c.number
        return await self._log(number, privacy.revision_entry, after, limit, record=record.key)

    async def consents(self, after: int = 0, limit: int = PAGE) -> Json:
        return await self._log(tables.consents.c.seq, consents.decision_entry, after, limit, **self._whose())

    async def export_consents(self, format: str) -> str:
        rows = await self.store.read(lambda tx: consents.decisions(tx, **self._whose()))
        return await asyncio.to_thread(consents.exported, rows, format)

    async def export(self) -> Json:
        return await self.store.read(lambda tx: privacy.export(tx, self.workspace.key, self._subject()))

    async def erase(self) -> dict[str, int]:
        counts = await self.store.write(lambda tx: privacy.erase(tx, self.workspace.key, self._subject()))
        await asyncio.to_thread(self.store.database.forget_deleted)
        return counts

    async def failed_events(self, after: int = 0, limit: int = PAGE) -> Json:
        which = {"workspace": self.workspace.key, "status": "failed"}
        return await self._log(tables.outbox.c.seq, outbox.failed_entry, after, limit, **which)

    async def replay_events(self, id: str | None = None) -> Json:
        wanted = handle(id, "id")
        count = await self.store.write(lambda tx: outbox.replay(tx, self.store, self.workspace.key, wanted))
        return {"count": count}

    async def _log(
        self, number: sa.Column[int], entry: Callable[[Row], Json], after: int, limit: int, **which: str
    ) -> Json:
        """A page of numbered rows, oldest first."""
        query = sa.select(number.table).filter_by(**which).where(number > sa.literal(after, sa.BigInteger))
        rows = await self.store.read(lambda tx: tx.execute(query.order_by(number).limit(limit + 1)).all())
        following = rows[limit - 1]._mapping[number] if len(rows) > limit else None
        return {"items": [entry(row) for row in rows[:limit]], "next": following}

    def _whose(self) -> dict[str, str]:
        everyone = self.user is None and self.org is None
        return {"workspace": self.workspace.key, **({} if everyone else self._subject())}

    def _subject(self) -> dict[str, str]:
        return privacy.subject(handle(self.user, "user"), handle(self.org, "org"))

    async def _data(self, key: str | None) -> Data:
        end, actor = self.end, actor_of(self.user, self.org)
        if end is None:
            if key is None:
                raise BadInput("Name the endpoint with configEnd.")
            where = {"workspace": self.workspace.key, "key": key}
            row = await self.store.read(lambda tx: tx.one(records, **where)) if key.isprintable() else None
            if row is None:
                raise NoSuchRecord
            end = row.end
            if self.user is None and self.org is None:
                actor = actor_of(row.user, row.org)
        return Data(self.store, self.workspace, self.workspace.catalog.playbook(end), actor)

    def _entry(self, record: Stored) -> Json:
        """Raises `NeedsRepair` rather than give a record that does not fit its schema."""
        root = record.playbook.root
        entry = {
            "confiqureKey": record.key,
            "configEnd": record.playbook.end,
            "endUserHandle": record.owner.user or None,
            "organizationId": record.owner.org or None,
            "state": record.state,
            "revision": record.revision,
            "updated": record.updated,
        }
        if record.state not in ("live", "deleted"):
            return entry | {"data": None}
        if self.raw:
            return entry | {"data": record.for_host(), "stored": record.values}
        if record.version != self.workspace.version:
            gaps = [Rejection(p.path, "This is needed.", "missing") for p in missing(root, record.values)]
            if problems := gaps + misfits(root, record.values):
                raise NeedsRepair(record.key, problems, record.values)
        return entry | {"data": effective(root, record.for_host())}
