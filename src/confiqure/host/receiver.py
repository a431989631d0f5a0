"""`Receiver`: a remote host's side of the wire, under ASGI, WSGI or Django."""

from __future__ import annotations

import copy
import inspect
import json
import logging
import traceback
from collections.abc import Awaitable, Callable, Iterable, Iterator, MutableMapping
from contextlib import contextmanager
from dataclasses import asdict
from http import HTTPStatus
from typing import Any

from confiqure.declare.context import Context, Event, PermissionRequest
from confiqure.declare.declarations import Declarations
from confiqure.declare.manifest import ToolSpec
from confiqure.errors import DefinitionError, ToolError, Unauthorized
from confiqure.host.blocking import finish, wait_for
from confiqure.host.inbound import Inbound, context_of, drop_undeclared_key, known, log_tool_failure, scrubber
from confiqure.host.local import LocalHost
from confiqure.host.signing import CHECK, PERMISSION, TOOL
from confiqure.playbook.catalog import HostTool

log = logging.getLogger("confiqure")
Json = dict[str, Any]
Message = MutableMapping[str, Any]

MAX_BODY = 32 * 2**20
"""A check holds a record twice, and a record may be 10 MB."""


class Refusal(Exception):
    def __init__(self, status: int, detail: str) -> None:
        self.status, self.detail = status, detail


class _BlockingHost(LocalHost):
    """Runs blocking functions in the request's own thread, where a framework keeps its connections."""

    async def run(self, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        result = function(*args, **kwargs)
        return wait_for(result) if inspect.isawaitable(result) else result


class Receiver:
    """An ASGI app to mount. `wsgi` is the same as a WSGI app, and `urls` is for Django's `path()`."""

    def __init__(
        self,
        configs: Iterable[type] = (),
        tools: Iterable[Any] = (),
        hook: Callable[..., Any] | None = None,
        on_permission: Callable[..., Any] | None = None,
        secret: str | None = None,
        *,
        server: str | None = None,
    ) -> None:
        """`secret` and `server` default to CONFIQURE_SIGNING_SECRET and CONFIQURE_URL."""
        self.declarations = Declarations(configs, tools, hook, on_permission)
        self._inbound = Inbound(secret, server)
        self._host, self._blocking_host = LocalHost(self.declarations), _BlockingHost(self.declarations)

    # The three ways in

    async def __call__(
        self, scope: Message, receive: Callable[[], Awaitable[Message]], send: Callable[[Message], Any]
    ) -> None:
        if scope["type"] != "http":
            return
        body, more = bytearray(), True
        while more and len(body) <= MAX_BODY:
            message = await receive()
            body += message.get("body", b"")
            more = message.get("more_body", False)
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
        status, content = await self._answer(self._host, scope["method"], headers, bytes(body))
        sent = [(name.encode(), value.encode()) for name, value in _headers(status, content)]
        await send({"type": "http.response.start", "status": status, "headers": sent})
        await send({"type": "http.response.body", "body": content})

    def wsgi(self, environ: Json, start_response: Callable[..., Any]) -> list[bytes]:
        status, content = self._answer_blocking(environ, environ["wsgi.input"])
        start_response(f"{status} {HTTPStatus(status).phrase}", _headers(status, content))
        return [content]

    @property
    def urls(self) -> tuple[list[Any], str, str]:
        """As in `path("confiqure/", receiver.urls)`."""
        from django.http import HttpResponse
        from django.urls import re_path

        def view(request: Any) -> Any:
            status, content = self._answer_blocking(request.META, request)
            return HttpResponse(content, status=status, headers=dict(_headers(status, content)))

        # The signature stands in for both.
        vars(view).update(csrf_exempt=True, login_required=False)
        return [re_path("", view)], "confiqure", "confiqure"

    def _answer_blocking(self, environ: Json, stream: Any) -> tuple[int, bytes]:
        headers = {k[5:].lower().replace("_", "-"): v for k, v in environ.items() if k.startswith("HTTP_")}
        length = str(environ.get("CONTENT_LENGTH"))
        body = stream.read(min(int(length), MAX_BODY + 1)) if length.isdecimal() else b""
        return finish(self._answer(self._blocking_host, environ["REQUEST_METHOD"], headers, body))

    # What they share

    async def _answer(self, host: LocalHost, method: str, headers: Json, body: bytes) -> tuple[int, bytes]:
        """What to do comes from the signed claims, never from the path."""
        try:
            claims = self._verified(method, headers, body)
            serve = {TOOL: self._call, CHECK: self._check, PERMISSION: self._permit}
            result = await serve.get(claims["event"], self._deliver)(host, claims, json.loads(body))
            return 202 if "reply" in claims else 200, json.dumps(result).encode()
        except Refusal as refusal:
            problem = {"title": HTTPStatus(refusal.status).phrase, **vars(refusal)}
            return refusal.status, json.dumps(problem).encode()

    def _verified(self, method: str, headers: Json, body: bytes) -> Json:
        if method != "POST":
            raise Refusal(405, "This is a Confiqure Receiver. It takes signed POSTs from its server.")
        if len(body) > MAX_BODY:
            raise Refusal(413, f"The body may be {MAX_BODY // 2**20} MB at most.")
        try:
            return self._inbound.verify(headers, body)
        except (Unauthorized, DefinitionError) as error:
            log.warning("A message was refused. %s", error, extra={"event": "message_refused"})
            raise Refusal(401, str(error)) from None

    async def _call(self, host: LocalHost, claims: Json, arguments: Json) -> Any:
        signature, reply = self.declarations.tools.get(claims["tool"]), self._inbound.callback(claims)
        if not signature or not signature.spec.server_side or signature.spec.replies_later != bool(reply):
            raise _not_here(f"the tool {claims['tool']}")
        drop_undeclared_key(arguments, signature.spec.parameters)
        try:
            fetching = claims.get("fetch")
            context = (
                await host.run(self._inbound.context, claims) if fetching else self._inbound.context(claims)
            )
            if claims.get("unpoliced") and not await self._allows(host, signature.spec, arguments, context):
                raise ToolError("That is not allowed.")
            return await host.call(signature.spec.name, arguments, context, reply)
        except ToolError as error:
            raise Refusal(422, str(error).strip() or "It failed.") from None
        except Exception as error:
            log_tool_failure(claims, signature.spec.parameters, arguments, error)
            raise Refusal(500, "The tool failed.") from None

    async def _allows(self, host: LocalHost, spec: ToolSpec, arguments: Json, context: Context) -> bool:
        """The pushed paths left this Receiver out, so the server knows of no policy. The user has agreed."""
        if self.declarations.on_permission is None:
            return True
        asked = HostTool(spec).asked
        shown = {name: value for name, value in arguments.items() if name in asked}
        request = PermissionRequest(spec.name, shown, context, copy.deepcopy(spec.metadata))
        return await host.permit(request) in ("allow", "ask")

    async def _check(self, host: LocalHost, claims: Json, sent: Json) -> Any:
        context = context_of(sent["context"])
        endpoint = next((e for e in self.declarations.manifest.endpoints if e.end == context.end), None)
        if endpoint is None:
            raise _not_here(f"the class of {context.end}")
        try:
            return asdict(await host.check(sent["new"], sent["old"], context))
        except Exception as error:
            trace = scrubber(endpoint.json_schema, sent["new"], sent["old"]).trace(error)
            log.error("Checking a %s failed:\n%s", endpoint.name, trace, extra={"event": "check_failed"})
            raise Refusal(500, "The check failed.") from None

    async def _permit(self, host: LocalHost, claims: Json, sent: Json) -> Any:
        if self.declarations.on_permission is None:
            raise _not_here("an on_permission")
        with _quietly("The permission policy"):
            return await host.permit(
                known(PermissionRequest, sent | {"context": context_of(sent["context"])})
            )

    async def _deliver(self, host: LocalHost, claims: Json, sent: Json) -> None:
        if self.declarations.hook is None:  # taking the event would lose it
            raise _not_here("a hook")
        with _quietly("The hook"):
            await host.deliver(known(Event, sent))


@contextmanager
def _quietly(what: str) -> Iterator[None]:
    """The host's code may have read secrets that we cannot know, so its error's text is not logged."""
    try:
        yield
    except Exception as error:
        log.error(
            "%s raised %s:\n%s", what, type(error).__name__, "".join(traceback.format_tb(error.__traceback__))
        )
        raise Refusal(500, f"{what} failed.") from None


def _not_here(what: str) -> Refusal:
    log.error("The server asked for %s, which this Receiver was not given. Add it, or push again.", what)
    return Refusal(404, f"This Receiver does not have {what}.")


def _headers(status: int, content: bytes) -> list[tuple[str, str]]:
    media_type = "application/json" if status < 300 else "application/problem+json"
    return [("content-type", media_type), ("content-length", str(len(content)))]
