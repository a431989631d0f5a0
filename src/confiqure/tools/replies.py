"""The later replies of async tools. Late, duplicate and forged ones are refused."""

from __future__ import annotations

import hmac
import time
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from pydantic import HttpUrl, ValidationError

from confiqure.errors import BadInput, Conflict, NotFound, Rejected
from confiqure.records.workspace import Workspace
from confiqure.rules.scalars import Invalid
from confiqure.store import conversations, tables
from confiqure.store.database import Row, Tx, new_id
from confiqure.store.store import Store
from confiqure.tools import calls
from confiqure.tools.arguments import checked_result, final_arguments

Json = dict[str, Any]

LINK_SECONDS = 24 * 3600
"""Waiting for a person does not count, so a link card keeps its call open at least this long."""


@dataclass(frozen=True)
class LocalReplies:
    """Both methods block, and may be called from any thread."""

    store: Store
    workspace: Workspace

    def send(self, token: str, body: Json) -> None:
        """`body` has a `result`, an `error`, or a link's `url` and `label`."""
        if refused := self.store.database.write_now(lambda tx: self._take(tx, token, body)):
            raise Rejected(f"The result does not fit the tool's type, so the call has failed. {refused}")

    def input(self, token: str) -> Json:
        def read(tx: Tx) -> Json:
            call = self._open_call(tx, token)
            record = calls.record_of(tx, self.store, self.workspace, call)
            tool = self.workspace.catalog.tools[call.tool]
            return final_arguments(tool, call.body["arguments"], call.body["refs"], record)

        return self.store.database.read_now(read)

    def _take(self, tx: Tx, token: str, body: Json) -> str | None:
        call = self._open_call(tx, token)
        status: calls.Status = "done"
        result, refused = body.get("result"), None
        if error := str(body.get("error") or "").strip():
            status, result = "failed", error[:2000]
        elif "url" in body and "result" not in body:
            self._show_link(tx, call, body)
            return None
        else:
            try:
                checked_result(self.workspace.catalog.tools[call.tool], result)
            except Invalid as invalid:
                refused = str(invalid)  # the conversation finds the same, and tells the user
        if not calls.end(tx, self.store, call, status, result):
            raise Conflict("This call has already ended.")
        return refused

    def _show_link(self, tx: Tx, call: Row, body: Json) -> None:
        try:
            url = str(HttpUrl(body["url"]))
        except ValidationError:
            raise BadInput("A link must be an http or https URL.") from None
        scrub = calls.record_of(tx, self.store, self.workspace, call).scrub
        if scrub(rest := url.split("/", 3)[-1]) != rest or scrub(login := urlsplit(url).password) != login:
            raise BadInput("A link goes to the browser, so it cannot hold a stored secret.")
        conversations.lock(tx, call.conversation)
        tx.update(tables.calls, {"id": call.id}, deadline=max(call.deadline, time.time() + LINK_SECONDS))
        link = {"kind": "link", "url": url, "label": scrub(str(body.get("label") or url))[:200]}
        calls.tell(tx, self.store, call, new_id("link"), link)

    def _open_call(self, tx: Tx, token: str) -> Row:
        call_id = token.partition(".")[0] if token.isascii() and token.isprintable() else ""
        call = tx.one(tables.calls, id=call_id, workspace=self.workspace.key)
        expected = call and calls.held(tx, self.store, call, "token")
        if call is None or not expected or not hmac.compare_digest(expected, token):
            raise NotFound("There is no such call.")
        if (
            call.status == "ended"
            or call.deadline < time.time()
            or call.tool not in self.workspace.catalog.tools
        ):
            raise Conflict("This call has already ended.")
        return call
