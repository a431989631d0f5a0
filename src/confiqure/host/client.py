"""`Client` and `AsyncClient`: a remote host's way to its records and tokens."""

from __future__ import annotations

import asyncio
import functools
import json
import os
import re
from abc import abstractmethod
from collections.abc import Callable, Coroutine, Iterable, Iterator
from datetime import datetime, timedelta
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

import httpx

from confiqure.declare.decorators import declared
from confiqure.errors import DefinitionError, NoSuchRecord, Unauthorized
from confiqure.host.blocking import finish
from confiqure.host.callback import Callback
from confiqure.host.calls import HostCalls, handle, seconds
from confiqure.host.outbound import ssl_context
from confiqure.host.server_calls import TIMEOUT, HttpReplies, checked, reaching, server_url
from confiqure.host.typed import Record

T = TypeVar("T")
P = ParamSpec("P")
Json = dict[str, Any]

ROUTES = {
    "read": "GET /objects/{key}",
    "page": "GET /objects",
    "create": "POST /objects",
    "update": "PATCH /objects/{key}",
    "delete": "DELETE /objects/{key}",
    "restore": "POST /objects/{key}/restore",
    "history": "GET /objects/{key}/history",
    "consents": "GET /consents",
    "export_consents": "GET /consents/export",
    "export": "GET /privacy/export",
    "erase": "POST /privacy/erase",
    "failed_events": "GET /failed-events",
    "replay_events": "POST /failed-events/replay",
    "search_tools": "GET /tools/search",
    "token": "POST /embed-tokens",
}
ON_THE_WIRE = {
    "end": "configEnd",
    "user": "endUserHandle",
    "org": "organizationId",
    "everyone": "allOwners",
    "if_revision": "ifRevision",
}
# Idle connections are dropped before a server would drop them, so that no request meets a closing one.
LIMITS = httpx.Limits(max_connections=100, keepalive_expiry=2)


class ServerCalls(HostCalls):
    """All of a client but how a request is sent."""

    def __init__(self, url: str | None = None, api_key: str | None = None) -> None:
        """They default to CONFIQURE_URL and CONFIQURE_API_KEY. If missing, that is reported on first use."""
        url = url or os.environ.get("CONFIQURE_URL")
        self._url = url and server_url(url)
        self._key = (api_key or os.environ.get("CONFIQURE_API_KEY") or "").strip()

    async def token(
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
        who = {"user": handle(user, "user"), "org": handle(org, "org"), "end": self._endpoint(end)[0]}
        rest = {"roles": roles if isinstance(roles, str) else list(roles), "ttl": seconds(ttl)}
        return str((await self._ask("token", {}, locale=locale, timezone=timezone, **who, **rest))["token"])

    async def search_tools(self, query: str, limit: int = 5) -> list[str]:
        return list((await self._ask("search_tools", {}, query=query, limit=limit))["items"])

    def callback(self, token: str) -> Callback[Any]:
        """An async tool's `Callback`, from its token."""
        return Callback(token, HttpReplies(self._api))

    @property
    def _api(self) -> str:
        if not self._url or not self._key:
            raise DefinitionError(
                "Pass the client a URL and a key, or set CONFIQURE_URL and CONFIQURE_API_KEY."
            )
        if not (named := re.fullmatch(r"cqk_([!-~]+)_[0-9a-f]+", self._key)):
            raise Unauthorized("That is not an API key. One starts with cqk_.")
        return f"{self._url}/api/{named[1]}"

    def _endpoint(self, config: type | str) -> tuple[str, type | None]:
        if isinstance(config, str):
            return config, None
        if not (marked := declared(config)):
            raise DefinitionError(f"{getattr(config, '__name__', config)} is not marked with @cq.config.")
        return marked.options["end"], config

    async def _ask(self, operation: str, whose: Json, **arguments: Any) -> Any:
        method, path = ROUTES[operation].split()
        key = arguments.pop("key", None)
        if key is not None and (key == "single" or not re.fullmatch(r"[\w-]{1,100}", str(key))):
            raise NoSuchRecord  # a key may come from a user, and must not lead to another route
        query, body = _wired(whose), _wired(arguments)
        request = httpx.Request(
            method,
            self._api + path.format(key=key or "single"),
            params=query | body if method == "GET" else query,
            content=None if method == "GET" else json.dumps(body),
            headers={"authorization": f"Bearer {self._key}", "content-type": "application/json"},
            extensions={"timeout": TIMEOUT.as_dict()},
        )
        with reaching(self._api):
            response = checked(await self._send(request))
        return response.text if operation in ("delete", "export_consents") else response.json()

    @abstractmethod
    async def _send(self, request: httpx.Request) -> httpx.Response: ...


class AsyncClient(ServerCalls):
    _pool: tuple[asyncio.AbstractEventLoop, httpx.AsyncClient] | None = None

    async def _send(self, request: httpx.Request) -> httpx.Response:
        # Connections belong to the loop that made them, and a client in a module may outlive that loop.
        pool, loop = self._pool, asyncio.get_running_loop()
        if pool is None or pool[0] is not loop:
            pool = self._pool = loop, httpx.AsyncClient(limits=LIMITS, verify=ssl_context())
        return await pool[1].send(request)

    async def close(self) -> None:
        pool, self._pool = self._pool, None
        if pool and pool[0] is asyncio.get_running_loop():
            await pool[1].aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


class _BlockingCalls(ServerCalls):
    """Its coroutines block instead of waiting, so `finish` can run them with no event loop."""

    @functools.cached_property
    def http(self) -> httpx.Client:
        return httpx.Client(limits=LIMITS, verify=ssl_context())

    async def _send(self, request: httpx.Request) -> httpx.Response:
        return self.http.send(request)


def _blocking(
    method: Callable[Concatenate[ServerCalls, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate[Client, P], T]:
    def call(client: Client, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return finish(method(client._calls, *args, **kwargs))

    return functools.update_wrapper(call, method)


class Client:
    """`AsyncClient`'s calls, without `await`. Threads may share one."""

    def __init__(self, url: str | None = None, api_key: str | None = None) -> None:
        self._calls = _BlockingCalls(url, api_key)

    token = _blocking(ServerCalls.token)
    get = _blocking(ServerCalls.get)
    list = _blocking(ServerCalls.list)
    update = _blocking(ServerCalls.update)
    delete = _blocking(ServerCalls.delete)
    restore = _blocking(ServerCalls.restore)
    history = _blocking(ServerCalls.history)
    consents = _blocking(ServerCalls.consents)
    export_consents = _blocking(ServerCalls.export_consents)
    export = _blocking(ServerCalls.export)
    erase = _blocking(ServerCalls.erase)
    failed_events = _blocking(ServerCalls.failed_events)
    replay_events = _blocking(ServerCalls.replay_events)
    search_tools = _blocking(ServerCalls.search_tools)

    def scan(self, config: type[T] | str, since: datetime | float | None = None) -> Iterator[Record[T]]:
        found = self._calls.scan(config, since)
        while record := finish(anext(found, None)):
            yield record

    def callback(self, token: str) -> Callback[Any]:
        return self._calls.callback(token)

    def close(self) -> None:
        self._calls.http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _wired(named: Json) -> Json:
    return {ON_THE_WIRE.get(name, name): value for name, value in named.items() if value is not None}
