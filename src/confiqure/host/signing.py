"""Signing what the engine sends to a remote host, and checking it there.

Standard Webhooks signs the body. A tool's body is only its input, so all else (who is acting, which
tool, where to reply) travels in one more header: a JWT under the same secret, bound to that body.
"""

from __future__ import annotations

import base64
import hashlib
import secrets
import threading
import time
from collections import OrderedDict
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import jwt
from standardwebhooks import Webhook, WebhookVerificationError

from confiqure.errors import DefinitionError, Unauthorized

Json = dict[str, Any]

CONTEXT_HEADER = "x-confiqure-context"
TOLERANCE = 300
"""Seconds that a message stays good for, which is what Standard Webhooks allows."""

TOOL, CHECK, PERMISSION = "tool.dispatch", "record.check", "permission.ask"
"""What `X-Confiqure-Event` says. Any other value is the type of an event for the hook."""


def new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


class Signer:
    def __init__(self, secret: str) -> None:
        secret = secret.strip()
        try:
            encoded = secret.startswith("whsec_")
            self._key = base64.b64decode(secret[6:] + "==") if encoded else secret.encode()
        except ValueError:
            self._key = b""
        if not self._key:
            raise DefinitionError("The signing secret is empty or cut short. Copy all of it, from whsec_ on.")
        self._webhook = Webhook(self._key)
        self._seen: OrderedDict[str, float] = OrderedDict()
        self._lock = threading.Lock()

    def headers(self, message_id: str, body: bytes, claims: Json) -> dict[str, str]:
        """`message_id` stays the same when a message is sent again; the JWT's `jti` never does."""
        now = int(time.time())
        bound = {"jti": secrets.token_urlsafe(16), "exp": now + TOLERANCE, "sha256": _digest(body)}
        signature = self._webhook.sign(message_id, datetime.fromtimestamp(now, UTC), body.decode())
        return {
            "webhook-id": message_id,
            "webhook-timestamp": str(now),
            "webhook-signature": signature,
            "x-confiqure-event": claims["event"],
            CONTEXT_HEADER: jwt.encode(claims | bound, self._key, "HS256"),
        }

    def verify(self, headers: Mapping[str, str], body: bytes) -> Json:
        """The claims of a message that is genuine, fresh and not seen before. Header names are lower case."""
        try:
            self._webhook.verify(body, dict(headers))
        except (WebhookVerificationError, ValueError) as error:
            raise Unauthorized(f"The signature was refused: {error}.") from None
        claims = self.claims(headers.get(CONTEXT_HEADER, ""))
        if claims["sha256"] != _digest(body):
            raise Unauthorized("The context was signed for another body.")
        with self._lock:
            while self._seen and next(iter(self._seen.values())) < time.time():
                self._seen.popitem(last=False)
            if claims["jti"] in self._seen:
                raise Unauthorized("This message was already received.")
            self._seen[claims["jti"]] = claims["exp"]
        return claims

    def claims(self, token: str) -> Json:
        try:
            return jwt.decode(token, self._key, ["HS256"], options={"require": ["exp", "jti", "sha256"]})
        except jwt.InvalidTokenError:
            raise Unauthorized("The context is missing, forged or expired.") from None


def _digest(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()
