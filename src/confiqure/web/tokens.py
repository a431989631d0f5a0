"""Embed tokens: who may chat with which endpoint, for how long."""

from __future__ import annotations

import functools
import time
import zoneinfo
from dataclasses import dataclass

import jwt
from babel import Locale, UnknownLocaleError

from confiqure.errors import BadInput, Unauthorized
from confiqure.records.workspace import Actor, Workspace
from confiqure.store.vault import Vault


@dataclass(frozen=True)
class Grant:
    workspace: str
    actor: Actor
    end: str
    locale: str | None
    timezone: str | None
    expires: float


def mint(
    vault: Vault,
    workspace: Workspace,
    actor: Actor,
    end: str,
    locale: str | None = None,
    timezone: str | None = None,
    ttl: float = 3600,
) -> str:
    if not actor.user:
        raise BadInput("A token needs a user.")
    claims = {
        "sub": actor.user,
        "workspaceKey": workspace.key,
        "configEnd": workspace.catalog.playbook(end).end,
        "organizationId": actor.org or None,
        "roles": list(actor.roles),
        "locale": checked_locale(locale),
        "timezone": checked_zone(timezone),
        "exp": int(time.time() + ttl),
    }
    return jwt.encode({name: value for name, value in claims.items() if value}, vault.signing_key, "HS256")


def verify(vault: Vault, token: str, workspace: str) -> Grant:
    grant = _signed_grant(vault.signing_key, token)
    if grant.expires <= time.time():
        raise Unauthorized("The token has expired. Get a new one from the host.")
    if grant.workspace != workspace:
        raise Unauthorized("The token is for another workspace.")
    return grant


@functools.lru_cache(maxsize=4096)
def _signed_grant(key: bytes, token: str) -> Grant:
    """A page sends the same token with each request, so all that cannot change is checked once."""
    try:
        claims = jwt.decode(token, key, ["HS256"], options={"require": ["exp", "sub"], "verify_exp": False})
    except jwt.InvalidTokenError:
        raise Unauthorized("The token is missing or not valid.") from None
    actor = Actor(claims["sub"], claims.get("organizationId", ""), tuple(claims.get("roles", ())))
    where = claims.get("locale"), claims.get("timezone")
    return Grant(claims["workspaceKey"], actor, claims["configEnd"], *where, claims["exp"])


def checked_locale(locale: str | None) -> str | None:
    try:
        return str(Locale.parse(locale.strip().replace("-", "_"))).replace("_", "-") if locale else None
    except (ValueError, UnknownLocaleError):
        raise BadInput(f"{locale!r:.60} is not a locale. Write it like 'en-US'.") from None


def checked_zone(timezone: str | None) -> str | None:
    try:
        return zoneinfo.ZoneInfo(str(timezone).strip()).key if timezone else None
    except (ValueError, OSError, zoneinfo.ZoneInfoNotFoundError):
        raise BadInput(f"{timezone!r:.60} is not a time zone. Write it like 'Europe/Paris'.") from None
