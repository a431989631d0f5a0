"""The host port over HTTP: signed POSTs to the host's `Receiver`, or to a tool's or hook's own URL."""

from __future__ import annotations

import json
import secrets
from contextlib import suppress
from dataclasses import asdict
from typing import Any

import httpx
from pydantic import TypeAdapter
from pydantic_core import from_json

from confiqure.declare.context import Context, Event, PermissionRequest
from confiqure.declare.manifest import Manifest
from confiqure.errors import HostUnreachable, ToolError
from confiqure.host.callback import Callback
from confiqure.host.outbound import Answer, Outbound
from confiqure.host.port import OutcomeUnknown, Verdict
from confiqure.host.signing import CHECK, PERMISSION, TOOL, Signer

Json = dict[str, Any]

MAX_ANSWER = 2_000_000
"""Bytes, on top of the size of what was sent, since a check gives the record back."""
MAX_INLINE_RECORD = 2000
"""Web servers allow about 8 KB of headers, so a larger record is fetched by the tool that wants it."""
HINTS = {
    401: "Its signing secret may differ from the workspace's, or its clock may be off.",
    404: "Check the host URL, and that the host runs the code that was pushed.",
    500: "The host's log has the cause.",
}
_VERDICT = TypeAdapter(Verdict)


class RemoteHost:
    def __init__(
        self,
        manifest: Manifest,
        host_url: str | None,
        signing_secret: str,
        *,
        allow_private: bool,
        reply_base_url: str,
    ) -> None:
        """`reply_base_url` is the engine's address as hosts reach it, without `/api`."""
        self._signer, self.outbound = Signer(signing_secret), Outbound(allow_private)
        self._host_url, self._server = (host_url or "").strip(), reply_base_url.strip().rstrip("/")
        self._tools = {tool.name: tool for tool in manifest.tools}
        self._checked = {endpoint.end for endpoint in manifest.endpoints if endpoint.host_check}
        self._hook_url, self._knows_a_policy = manifest.hook_url, manifest.policy

    async def check(self, new: Json, old: Json | None, context: Context) -> Verdict:
        if context.end not in self._checked:
            return Verdict()
        body = {"new": new, "old": old, "context": asdict(context)}
        found = _json(await self._post(self._url(None, "check"), body, {"event": CHECK}))
        if isinstance(found, dict) and found.keys() >= {"values", "problems", "vetoes"}:
            with suppress(ValueError):
                return _VERDICT.validate_python(found)
        raise HostUnreachable("The answer to a check is not a Receiver's. Check the host URL.")

    async def call(self, name: str, arguments: Json, context: Context, reply: Callback[Any] | None) -> Any:
        tool, headers = self._tools[name], {}
        who = {field: value for field, value in vars(context).items() if field not in ("record", "values")}
        claims: Json = {"event": TOOL, "tool": name, "context": who, "server": self._server}
        if not (self._knows_a_policy or tool.skip_permission):
            claims["unpoliced"] = True
        if tool.takes_context:
            small = len(json.dumps(context.values)) <= MAX_INLINE_RECORD
            claims |= {"values": context.values} if small else {"fetch": True}
        if reply:
            claims["reply"] = reply.token
            headers["x-confiqure-tool-call-id"] = str(context.call_id)
            headers["x-confiqure-reply-url"] = f"{self._server}/api/{context.workspace}/replies/{reply.token}"
        url, body = self._url(tool.url, f"tools/{name}"), arguments | {"confiqureKey": context.key}
        answer = await self._post(url, body, claims, context.call_id, headers)
        return None if reply else _result(answer, tool.returns or {})

    async def permit(self, request: PermissionRequest) -> str:
        url = self._url(None, "permission")
        return str(_json(await self._post(url, asdict(request), {"event": PERMISSION})))

    async def deliver(self, event: Event) -> None:
        try:
            url = self._url(self._hook_url, "events")
            await self._post(url, asdict(event), {"event": event.type}, event.id)
        except OutcomeUnknown as lost:
            raise HostUnreachable(str(lost)) from None

    def claims(self, signed: str) -> Json:
        return self._signer.claims(signed)

    def _url(self, own: str | None, on_receiver: str) -> httpx.URL:
        try:
            base = httpx.URL(self._host_url)
            url = base.copy_with(path=base.path.rstrip("/") + "/").join(own or f"./{on_receiver}")
        except httpx.InvalidURL as error:
            raise HostUnreachable(f"The host's URL is not valid: {error}") from None
        if url.scheme not in ("http", "https") or not url.host:
            raise HostUnreachable("There is no http or https URL for the host. Push with --host-url.")
        return url

    async def _post(
        self, url: httpx.URL, content: Json, claims: Json, id: str | None = None, more: Json | None = None
    ) -> Answer:
        """A 2xx answer. Errors never quote the body, which may echo a secret."""
        body = json.dumps(content, separators=(",", ":")).encode()
        headers = self._signer.headers(id or f"msg_{secrets.token_hex(12)}", body, claims)
        headers |= {"content-type": "application/json", "user-agent": "Confiqure", **(more or {})}
        answer = await self.outbound.post(url, headers, body, MAX_ANSWER + len(body))
        if httpx.codes.is_success(answer.status):
            return answer
        if answer.status == 422 and claims["event"] == TOOL and (message := _detail(answer)):
            raise ToolError(message)
        said = f"{url.netloc.decode()} answered {answer.status} to {claims['event']}."
        if answer.status in (502, 504):  # a gateway passed the call on, and lost the answer
            raise OutcomeUnknown(said)
        hint = "Redirects are not followed." if answer.status // 100 == 3 else HINTS.get(answer.status, "")
        raise HostUnreachable(f"{said} {hint}".strip())


def _json(answer: Answer) -> Any:
    with suppress(ValueError):
        return from_json(answer.body, allow_inf_nan=False)
    raise HostUnreachable("The host's answer is not JSON.")


def _detail(answer: Answer) -> str | None:
    with suppress(HostUnreachable):
        found = _json(answer)
        if isinstance(found, dict) and isinstance(found.get("detail"), str):
            return str(found["detail"]).strip()[:2000]
    return None


def _result(answer: Answer, returns: Json) -> Any:
    """Web frameworks send a returned string as plain text, and nothing at all for no result."""
    if answer.media_type == "text/plain" and returns.get("type") == "string":
        return answer.body.decode(errors="replace")
    return _json(answer) if answer.body.strip() else None
