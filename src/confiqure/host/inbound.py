"""What `Receiver` and `Signed` share: checking a message, and building what a tool is handed."""

from __future__ import annotations

import logging
import os
from typing import Any

from confiqure.declare.context import Context
from confiqure.errors import DefinitionError
from confiqure.host.callback import Callback
from confiqure.host.server_calls import HttpReplies, ask_server, server_url
from confiqure.host.signing import CONTEXT_HEADER, Signer
from confiqure.playbook.fields import fields_of
from confiqure.playbook.values import map_secrets
from confiqure.rules.masking import Scrubber

log = logging.getLogger("confiqure")
Json = dict[str, Any]


class Inbound:
    """It can be made with no secret, as when `confiqure push` imports the host. It then refuses all."""

    def __init__(self, secret: str | None, server: str | None) -> None:
        secret = secret or os.environ.get("CONFIQURE_SIGNING_SECRET")
        server = server or os.environ.get("CONFIQURE_URL")
        self._signer, self._server = Signer(secret) if secret else None, server and server_url(server)

    def verify(self, headers: dict[str, str], body: bytes) -> Json:
        """Raises `Unauthorized`."""
        if self._signer is None:
            raise DefinitionError(
                "There is no signing secret. Pass secret=, or set CONFIQURE_SIGNING_SECRET."
            )
        return self._signer.verify(headers, body) | {"signed": headers[CONTEXT_HEADER]}

    def context(self, claims: Json) -> Context:
        """It blocks if the claims say to `fetch` the record."""
        values = claims.get("values", {})
        if claims.get("fetch"):
            values = ask_server("GET", f"{self._api(claims)}/tool-context/record", claims["signed"])
        return context_of(claims["context"] | {"values": values})

    def callback(self, claims: Json) -> Callback[Any] | None:
        return Callback(claims["reply"], HttpReplies(self._api(claims))) if "reply" in claims else None

    def _api(self, claims: Json) -> str:
        """Never from the reply URL's header, which is not signed."""
        return f"{self._server or claims['server']}/api/{claims['context']['workspace']}"


def context_of(sent: Json) -> Context:
    return known(Context, sent | {"roles": tuple(sent["roles"])})  # type: ignore[no-any-return]


def known(cls: Any, sent: Json) -> Any:
    """A dataclass from the fields that it has, since a newer server may send more."""
    return cls(**{name: value for name, value in sent.items() if name in cls.__dataclass_fields__})


def drop_undeclared_key(arguments: Json, parameters: Json) -> None:
    """Every body has `confiqureKey`, which a strict model or a handler's keywords would refuse."""
    if "confiqureKey" not in parameters.get("properties", {}) or arguments.get("confiqureKey") is None:
        arguments.pop("confiqureKey", None)


def scrubber(schema: Json, *values: Any) -> Scrubber:
    """For the secrets that these values hold."""
    found: list[str] = []
    for value in values:
        map_secrets(fields_of(schema, "The host"), value, lambda _, text: found.append(str(text)))
    return Scrubber(found)


def log_tool_failure(claims: Json, parameters: Json, arguments: Any, error: Exception) -> None:
    trace = Scrubber([claims.get("reply", "")])(scrubber(parameters, arguments).trace(error))
    log.error("Tool %s failed:\n%s", claims["tool"], trace, extra={"event": "tool_failed"})
