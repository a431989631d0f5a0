"""The front door: an engine that runs inside the host's own process."""

from __future__ import annotations

import asyncio
import builtins
import os
import threading
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, Self, TypeVar

from starlette.types import Receive, Scope, Send

from confiqure.chat.conversation import Conversation
from confiqure.chat.engine import Engine
from confiqure.chat.model import LanguageModel
from confiqure.chat.session import Chat
from confiqure.chat.tool_search import index_of
from confiqure.chat.worker import Worker
from confiqure.declare.declarations import Declarations
from confiqure.declare.dump import dump
from confiqure.declare.options import name_list
from confiqure.errors import BadInput, DefinitionError, NeedsRepair, NotFound
from confiqure.host.callback import Callback
from confiqure.host.local import LocalHost
from confiqure.host.typed import Record, Records, validated
from confiqure.phrases import Translations
from confiqure.playbook.catalog import Catalog
from confiqure.playbook.playbook import Playbook
from confiqure.records import consents, outbox, privacy
from confiqure.records.data import Data
from confiqure.records.stored import Stored
from confiqure.records.workspace import Workspace, actor_of, handle
from confiqure.store.store import Store, use_manifest
from confiqure.tools.replies import LocalReplies
from confiqure.web import tokens
from confiqure.web.api import build_api

T = TypeVar("T")
Json = dict[str, Any]

WORKSPACE = "default"
SCAN_PAGE = 500


class App:
    """An ASGI app to mount, and the host's way to its records. It starts on first use."""

    def __init__(
        self,
        configs: Iterable[type] = (),
        tools: Iterable[Any] = (),
        hook: Callable[..., Any] | None = None,
        on_permission: Callable[..., Any] | None = None,
        model: Any = None,
        database: str | None = None,
        secret_key: str | None = None,
        *,
        allowed_origins: Iterable[str] = (),
        translations: Translations | None = None,
        idle_timeout: timedelta | float = 1800,
        transcript_retention: timedelta | float | None = None,
        model_timeout: timedelta | float = 15,
    ) -> None:
        self.declarations = Declarations(configs, tools, hook, on_permission)
        self._catalog = Catalog(self.declarations.manifest)
        self._origins = tuple(name_list(allowed_origins, "allowed_origins"))
        self._store = Store(database, secret_key)
        model = model or os.environ.get("CONFIQURE_MODEL")
        self._engine = Engine(
            self._store,
            self._workspace_named,
            LanguageModel(model, _seconds(model_timeout)) if model else None,
            translations or {},
            _seconds(idle_timeout),
            None if transcript_retention is None else _seconds(transcript_retention),
        )
        self._worker = Worker(self._engine)
        self._api = build_api(self._engine, lifespan=self._lifespan)
        self._workspace: Workspace | None = None
        self._opening = threading.Lock()

    # Life cycle

    async def __aenter__(self) -> Self:
        await self._start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._worker.stop()
        self._store.database.engine.dispose()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            await self._start()
        await self._api(scope, receive, send)

    @asynccontextmanager
    async def _lifespan(self, _: object) -> AsyncIterator[None]:
        async with self:
            yield

    def _open(self) -> Workspace:
        with self._opening:
            if self._workspace is None:
                self._store.open()
                manifest = self.declarations.manifest
                version = self._store.database.write_now(lambda tx: use_manifest(tx, WORKSPACE, manifest))
                self._workspace = Workspace(
                    WORKSPACE, version, self._catalog, LocalHost(self.declarations), self._origins
                )
            return self._workspace

    async def _start(self) -> Workspace:
        workspace = self._workspace or await asyncio.to_thread(self._open)
        self._worker.start()
        return workspace

    async def _workspace_named(self, key: str) -> Workspace:
        if key != WORKSPACE:
            raise NotFound("There is no such workspace.")
        return self._workspace or await self._start()

    # Conversations

    def token(
        self,
        *,
        user: object,
        org: object = None,
        end: type | str,
        roles: Iterable[str] = (),
        locale: str | None = None,
        timezone: str | None = None,
        ttl: timedelta | float = 3600,
    ) -> str:
        """An embed token, for the host to hand to its signed-in user's page."""
        actor, end = actor_of(user, org, roles), self._playbook(end).end
        return tokens.mint(self._store.vault, self._open(), actor, end, locale, timezone, _seconds(ttl))

    async def chat(
        self,
        config: type | str,
        *,
        user: object,
        org: object = None,
        roles: Iterable[str] = (),
        locale: str | None = None,
        timezone: str | None = None,
        id: str | None = None,
    ) -> Chat:
        """A new conversation, or with `id` an earlier one, whose `opening` is then all of it so far."""
        workspace, actor, end = await self._start(), actor_of(user, org, roles), self._playbook(config).end
        if not actor.user:
            raise BadInput("A chat needs a user.")
        if id is None:
            where = tokens.checked_locale(locale), tokens.checked_zone(timezone)
            conversation, _ = await Conversation.open(self._engine, workspace, actor, end, "", *where)
        else:
            conversation = Conversation(self._engine, workspace, actor, end, id)
            await conversation.look()
        return await Chat(conversation, self._worker.start).start()

    def callback(self, token: str) -> Callback[Any]:
        """An async tool's `Callback`, from its token. Any process with the same database can make it."""
        return Callback(token, LocalReplies(self._store, self._open()))

    def search_tools(self, query: str, limit: int = 5) -> builtins.list[str]:
        return index_of(tuple(self._catalog.tools.values())).search(query, limit)

    # Records

    async def get(
        self, config: type[T], *, user: object = None, org: object = None, key: str | None = None
    ) -> T | None:
        """A live record as its class, or None. Raises `NeedsRepair` if it no longer fits."""
        found = await (await self._data(config, user, org)).find(key)
        record = self._typed(found) if found and found.state == "live" else None
        if isinstance(record, NeedsRepair):
            raise record
        return None if record is None else record.value

    async def list(
        self, config: type[T], *, user: object = None, org: object = None, deleted: bool = False
    ) -> Records[T]:
        """One owner's live records, oldest first; or their deleted ones."""
        data = await self._data(config, user, org)
        data.actor.owner(data.workspace, data.playbook)
        return Records(map(self._typed, await data.page(state="deleted" if deleted else "live")))

    async def update(
        self,
        config: type[T],
        values: Mapping[str, Any],
        *,
        user: object = None,
        org: object = None,
        key: str | None = None,
        if_revision: int | None = None,
    ) -> Record[T]:
        """Write values by path, all or nothing. Raises `Rejected`. Makes the record if there is none."""
        return self._record(
            await (await self._data(config, user, org)).update(dump(values), key, if_revision)
        )

    async def scan(self, config: type[T], since: datetime | float | None = None) -> AsyncIterator[Record[T]]:
        """Every owner's live records. If some no longer fit their class, it raises after all the others."""
        data, after, broken = await self._data(config, None, None), "", None
        since = since.timestamp() if isinstance(since, datetime) else since
        while page := await data.page(after, SCAN_PAGE, since=since):
            after = page[-1].key
            for record in map(self._typed, page):
                if isinstance(record, Record):
                    yield record
                else:
                    broken = broken or record
        if broken:
            raise broken

    async def delete(
        self, config: type, *, user: object = None, org: object = None, key: str | None = None
    ) -> None:
        await (await self._data(config, user, org)).delete(key)

    async def restore(
        self, config: type[T], *, user: object = None, org: object = None, key: str
    ) -> Record[T]:
        return self._record(await (await self._data(config, user, org)).restore(key))

    async def history(
        self, config: type, *, user: object = None, org: object = None, key: str | None = None
    ) -> builtins.list[Json]:
        """Each revision's `number`, `at`, `user`, `route`, `state` and `changes`, oldest first."""
        return await (await self._data(config, user, org)).history(key)

    # Audit and privacy

    async def consents(self, *, user: object = None, org: object = None) -> builtins.list[Json]:
        """Consent decisions, oldest first: everyone's, or one user's or organization's."""
        await self._start()
        who = _subject(user, org) if user or org else {}
        return await self._store.read(lambda tx: consents.decisions(tx, WORKSPACE, **who))

    async def export_consents(self, format: str = "csv", *, user: object = None, org: object = None) -> str:
        return consents.exported(await self.consents(user=user, org=org), format)

    async def export(self, *, user: object = None, org: object = None) -> Json:
        """All that is held about a user or an organization, without secrets."""
        await self._start()
        return await self._store.read(lambda tx: privacy.export(tx, WORKSPACE, _subject(user, org)))

    async def erase(self, *, user: object = None, org: object = None) -> dict[str, int]:
        """Erase the same for good. Gives how many records and conversations went."""
        await self._start()
        counts = await self._store.write(lambda tx: privacy.erase(tx, WORKSPACE, _subject(user, org)))
        await asyncio.to_thread(self._store.database.forget_deleted)
        return counts

    async def failed_events(self) -> builtins.list[Json]:
        """The events that the hook never took, each with its `event`, `error` and `attempts`."""
        await self._start()
        return await self._store.read(lambda tx: outbox.failed(tx, WORKSPACE))

    async def replay_events(self, id: str | None = None) -> int:
        await self._start()
        return await self._store.write(lambda tx: outbox.replay(tx, self._store, WORKSPACE, id))

    def _playbook(self, config: type | str) -> Playbook:
        if isinstance(config, str):
            return self._catalog.playbook(config)
        for end, cls in self.declarations.classes.items():
            if cls is config:
                return self._catalog.playbooks[end]
        raise DefinitionError(
            f"{getattr(config, '__name__', config)} is not one of this app's configs=[...]."
        )

    async def _data(self, config: type | str, user: object, org: object) -> Data:
        return Data(self._store, await self._start(), self._playbook(config), actor_of(user, org))

    def _typed(self, stored: Stored) -> Record[Any] | NeedsRepair:
        value: Any = None
        if stored.state in ("live", "deleted"):
            value = validated(self.declarations.classes[stored.playbook.end], stored.for_host())
        if isinstance(value, builtins.list):
            problems = [replace(problem, reason=stored.scrub(problem.reason)) for problem in value]
            return NeedsRepair(stored.key, problems, stored.values)
        owner = stored.owner
        return Record(
            stored.key, value, stored.revision, owner.user or None, owner.org or None, stored.updated
        )

    def _record(self, stored: Stored) -> Record[Any]:
        if isinstance(record := self._typed(stored), NeedsRepair):
            raise record
        return record


def _seconds(span: timedelta | float) -> float:
    return span.total_seconds() if isinstance(span, timedelta) else span


def _subject(user: object, org: object) -> dict[str, str]:
    return privacy.subject(handle(user, "user"), handle(org, "org"))
