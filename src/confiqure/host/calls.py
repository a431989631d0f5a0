"""The calls that `App`, `AsyncClient` and `Client` share. Each has its own way to ask the engine."""

from __future__ import annotations

import builtins
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Mapping
from datetime import datetime, timedelta
from typing import Any, TypeVar

from confiqure.declare.dump import dump
from confiqure.errors import BadInput, NeedsRepair, NoSuchRecord
from confiqure.host.typed import Record, Records, record_of

T = TypeVar("T")
Json = dict[str, Any]

PAGE, MAX_HANDLE = 500, 256


def handle(value: object, name: str) -> str:
    """A user's or organization's id as text. Hosts often have numbers or UUIDs."""
    text = "" if value is None else str(value)
    if len(text) > MAX_HANDLE or not text.isprintable() or isinstance(value, bool | list | dict):
        raise BadInput(f"{name} must be printable text of at most {MAX_HANDLE} characters.")
    return text


def seconds(span: timedelta | float) -> float:
    return span.total_seconds() if isinstance(span, timedelta) else span


class HostCalls(ABC):
    @abstractmethod
    async def _ask(self, operation: str, whose: Json, **arguments: Any) -> Any:
        """Run a method of `records.service.Service`, made with the fields in `whose`."""

    @abstractmethod
    def _endpoint(self, config: type | str) -> tuple[str, type | None]:
        """Its address, and its class if the host has one."""

    # Records

    async def get(
        self, config: type[T] | str, *, user: object = None, org: object = None, key: str | None = None
    ) -> T | None:
        """A live record as its class, or None. Raises `NeedsRepair` if it no longer fits."""
        try:
            entry = await self._ask("read", self._whose(config, user, org), key=key)
        except NoSuchRecord:
            return None
        return self._record(config, entry).value

    async def list(
        self, config: type[T] | str, *, user: object = None, org: object = None, deleted: bool = False
    ) -> Records[T]:
        """One owner's live records, oldest first; or their deleted ones."""
        return Records([found async for found in self._paged(config, user, org, deleted=deleted)])

    async def scan(
        self, config: type[T] | str, since: datetime | float | None = None
    ) -> AsyncIterator[Record[T]]:
        """Every owner's live records. If some no longer fit their class, it raises after all the others."""
        since, broken = since.timestamp() if isinstance(since, datetime) else since, None
        async for found in self._paged(config, None, None, everyone=True, since=since):
            if isinstance(found, Record):
                yield found
            else:
                broken = broken or found
        if broken:
            raise broken

    async def update(
        self,
        config: type[T] | str,
        values: Mapping[str, Any],
        *,
        user: object = None,
        org: object = None,
        key: str | None = None,
        if_revision: int | None = None,
    ) -> Record[T]:
        """Write values by path, all or nothing. Raises `Rejected`. Makes the record if there is none."""
        whose, change = self._whose(config, user, org), {"values": dump(values), "if_revision": if_revision}
        asked = self._ask("update", whose, key=key, **change) if key else self._ask("create", whose, **change)
        return self._record(config, await asked)

    async def delete(
        self, config: type | str, *, user: object = None, org: object = None, key: str | None = None
    ) -> None:
        await self._ask("delete", self._whose(config, user, org), key=key)

    async def restore(
        self, config: type[T] | str, *, user: object = None, org: object = None, key: str
    ) -> Record[T]:
        return self._record(config, await self._ask("restore", self._whose(config, user, org), key=key))

    async def history(
        self, config: type | str, *, user: object = None, org: object = None, key: str | None = None
    ) -> builtins.list[Json]:
        """Each revision's `number`, `at`, `user`, `route`, `state` and `changes`, oldest first."""
        return await self._whole("history", self._whose(config, user, org), key=key)

    # Audit and privacy

    async def consents(self, *, user: object = None, org: object = None) -> builtins.list[Json]:
        """Consent decisions, oldest first: everyone's, or one user's or organization's."""
        return await self._whole("consents", _who(user, org))

    async def export_consents(self, format: str = "csv", *, user: object = None, org: object = None) -> str:
        return str(await self._ask("export_consents", _who(user, org), format=format))

    async def export(self, *, user: object = None, org: object = None) -> Json:
        """All that is held about a user or an organization, without secrets."""
        return dict(await self._ask("export", _who(user, org)))

    async def erase(self, *, user: object = None, org: object = None) -> dict[str, int]:
        """Erase the same for good. Gives how many records and conversations went."""
        return dict(await self._ask("erase", _who(user, org)))

    async def failed_events(self) -> builtins.list[Json]:
        """The events that the hook never took, each with its `event`, `error` and `attempts`."""
        return await self._whole("failed_events", {})

    async def replay_events(self, id: str | None = None) -> int:
        """Queue one failed event again, or all of them. Gives how many."""
        return int((await self._ask("replay_events", {}, id=id))["count"])

    def _whose(self, config: type | str, user: object, org: object) -> Json:
        end, cls = self._endpoint(config)
        return {"end": end, "raw": cls is not None, **_who(user, org)}

    def _record(self, config: type[T] | str, entry: Json) -> Record[T]:
        if isinstance(record := record_of(self._endpoint(config)[1], entry), NeedsRepair):
            raise record
        return record

    async def _pages(self, operation: str, whose: Json, **arguments: Any) -> AsyncIterator[Json]:
        yield (page := await self._ask(operation, whose, limit=PAGE, **arguments))
        while page["next"] is not None:
            yield (page := await self._ask(operation, whose, limit=PAGE, after=page["next"], **arguments))

    async def _whole(self, operation: str, whose: Json, **arguments: Any) -> builtins.list[Json]:
        return [item async for page in self._pages(operation, whose, **arguments) for item in page["items"]]

    async def _paged(
        self, config: type | str, user: object, org: object, **which: Any
    ) -> AsyncIterator[Record[Any] | NeedsRepair]:
        cls = self._endpoint(config)[1]
        async for page in self._pages("page", self._whose(config, user, org), **which):
            for entry in page["items"]:
                yield record_of(cls, entry)
            for details in page["needsRepair"]:
                yield NeedsRepair.from_details("", details)


def _who(user: object, org: object) -> Json:
    return {name: handle(value, name) for name, value in (("user", user), ("org", org)) if value is not None}
