"""Embed tokens: who may chat with which endpoint, for how long."""

from __future__ import annotations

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
    try:
        claims = jwt.decode(token, vault.signing_key, ["HS256"], options={"require": ["exp", "sub"]})
    except jwt.ExpiredSignatureError:
        raise Unauthorized("The token has expired. Get a new one from the host.") from None
    except jwt.InvalidTokenError:
        raise Unauthorized("The token is missing or not valid.") from None
    if claims["workspaceKey"] != workspace:
        raise Unauthorized("The token is for another workspace.")
    actor = Actor(claims["sub"], claims.get("organizationId", ""), tuple(claims.get("roles", ())))
    return Grant(
        workspace, actor, claims["configEnd"], claims.get("locale"), claims.get("timezone"), claims["exp"]
    )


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
