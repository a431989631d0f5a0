"""The front door: an engine that runs inside the host's own process."""

from __future__ import annotations

import asyncio
import os
import threading
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import Any, Self

from starlette.types import Receive, Scope, Send

from confiqure.chat.conversation import Conversation
from confiqure.chat.engine import Engine
from confiqure.chat.model import LanguageModel
from confiqure.chat.session import Chat
from confiqure.chat.tool_search import index_of
from confiqure.chat.worker import Worker
from confiqure.declare.declarations import Declarations
from confiqure.declare.options import name_list
from confiqure.errors import BadInput, DefinitionError, NotFound
from confiqure.host.callback import Callback
from confiqure.host.calls import HostCalls, seconds
from confiqure.host.split import SplitHost
from confiqure.phrases import Translations
from confiqure.playbook.catalog import Catalog
from confiqure.playbook.playbook import Playbook
from confiqure.records.service import Service
from confiqure.records.versions import adopt
from confiqure.records.workspace import Workspace, actor_of
from confiqure.store import api_keys
from confiqure.store.store import Store
from confiqure.tools.replies import LocalReplies
from confiqure.web import tokens
from confiqure.web.api import build_api
from confiqure.web.pages import checked_origins

Json = dict[str, Any]

WORKSPACE = "default"


class App(HostCalls):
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
        transcript_retention: timedelta | None = None,
        model_timeout: timedelta | float = 15,
        signing_secret: str | None = None,
        public_url: str | None = None,
    ) -> None:
        if not isinstance(transcript_retention, timedelta | None):
            raise DefinitionError("Give transcript_retention with its unit, as in timedelta(days=30).")
        self.declarations = Declarations(configs, tools, hook, on_permission)
        self._catalog = Catalog(self.declarations.manifest)
        signing_secret = signing_secret or os.environ.get("CONFIQURE_SIGNING_SECRET")
        self._host = SplitHost(self.declarations, signing_secret, public_url)
        self._origins = tuple(checked_origins(name_list(allowed_origins, "allowed_origins")))
        self._store = Store(database, secret_key)
        model = model or os.environ.get("CONFIQURE_MODEL")
        self._engine = Engine(
            self._store,
            self._workspace_named,
            LanguageModel(model, seconds(model_timeout)) if model else None,
            translations or {},
            seconds(idle_timeout),
            None if transcript_retention is None else transcript_retention.total_seconds(),
            takes_events=hook is not None,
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
        # A kept-alive connection holds on to its last scope, and with it all that FastAPI puts there.
        await self._api(dict(scope), receive, send)

    @asynccontextmanager
    async def _lifespan(self, _: object) -> AsyncIterator[None]:
        async with self:
            yield

    def _open(self) -> Workspace:
        with self._opening:
            if self._workspace is None:
                self._store.open()
                store = self._store
                version = store.database.write_now(lambda tx: adopt(tx, store, WORKSPACE, self._catalog))
                self._workspace = Workspace(WORKSPACE, version, self._catalog, self._host, self._origins)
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
        return tokens.mint(self._store.vault, self._open(), actor, end, locale, timezone, seconds(ttl))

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

    def search_tools(self, query: str, limit: int = 5) -> list[str]:
        return index_of(tuple(self._catalog.tools.values())).search(query, limit)

    # API keys, for the host routes

    async def create_api_key(self, name: str = "") -> str:
        """A key for a `Client` or another service. It cannot be shown again."""
        await self._start()
        return await self._store.write(lambda tx: api_keys.create(tx, WORKSPACE, name))

    async def api_keys(self) -> list[Json]:
        await self._start()
        return await self._store.read(lambda tx: api_keys.listed(tx, WORKSPACE))

    async def revoke_api_key(self, id: str) -> None:
        await self._start()
        if not await self._store.write(lambda tx: api_keys.revoke(tx, WORKSPACE, id)):
            raise NotFound("There is no such API key.")

    # What the record, audit and privacy calls of `HostCalls` need

    async def _ask(self, operation: str, whose: Json, **arguments: Any) -> Any:
        return await getattr(Service(self._store, await self._start(), **whose), operation)(**arguments)

    def _endpoint(self, config: type | str) -> tuple[str, type]:
        end = self._playbook(config).end
        return end, self.declarations.classes[end]

    def _playbook(self, config: type | str) -> Playbook:
        if isinstance(config, str):
            return self._catalog.playbook(config)
        for end, cls in self.declarations.classes.items():
            if cls is config:
                return self._catalog.playbooks[end]
        raise DefinitionError(
            f"{getattr(config, '__name__', config)} is not one of this app's configs=[...]."
        )
