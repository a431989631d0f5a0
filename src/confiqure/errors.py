"""Errors, sorted by who can act on them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self


class ConfiqureError(Exception):
    """The base of every error that Confiqure raises. `status` is its HTTP status."""

    status = 500

    def details(self) -> dict[str, Any]:
        """What it holds besides its message, as JSON, so that a client can raise the same error."""
        return {}

    @classmethod
    def from_details(cls, message: str, details: dict[str, Any]) -> Self:
        return cls(message)


class DefinitionError(ConfiqureError):
    """A class, tool or setting is declared wrongly. The message names the remedy."""

    status = 422


class BadInput(ConfiqureError, ValueError):
    """A request is malformed."""

    status = 400


class Unauthorized(ConfiqureError):
    """A token or API key is missing, forged or expired."""

    status = 401


class NotFound(ConfiqureError, LookupError):
    """There is no such thing, or it is someone else's."""

    status = 404


class NoSuchRecord(NotFound):
    """It is the record that is missing, and not its workspace or endpoint."""

    def __init__(self, message: str = "There is no such record.") -> None:
        super().__init__(message)


class TooLarge(BadInput):
    """A request is past a stated limit."""

    status = 413


class TooMany(ConfiqureError):
    """Requests are coming faster than a stated limit allows."""

    status = 429


class HostUnreachable(ConfiqureError):
    """The host application did not give a usable answer."""

    status = 502


class ServerUnreachable(ConfiqureError):
    """The Confiqure server did not give a usable answer. A write may or may not have been made."""

    status = 503


@dataclass(frozen=True)
class Rejection:
    """One refused write. `reason` is fit to show to the user; `rule` says which rule refused it."""

    path: str
    reason: str
    rule: str = "invalid"


class Rejected(ConfiqureError):
    """A change was refused. Raise it from a class's `check` to veto one."""

    status = 422

    def __init__(
        self, reason: str = "", *, path: str = "", rejections: Sequence[Rejection] | None = None
    ) -> None:
        self.rejections = list(rejections or [Rejection(path, reason or "That is not allowed.", "check")])
        super().__init__(" ".join(f"{r.path}: {r.reason}" if r.path else r.reason for r in self.rejections))

    def details(self) -> dict[str, Any]:
        return {"rejections": [vars(rejection) for rejection in self.rejections]}

    @classmethod
    def from_details(cls, message: str, details: dict[str, Any]) -> Self:
        return cls(message, rejections=[Rejection(**rejection) for rejection in details["rejections"]])


class Conflict(Rejected):
    """It has moved on since it was read: a record has a newer revision, or a card was answered."""

    status = 409


class NeedsRepair(ConfiqureError):
    """A stored record no longer fits its class. Its values are kept, and the next chat repairs it."""

    status = 409

    def __init__(self, key: str, problems: Sequence[Rejection], values: dict[str, Any]) -> None:
        self.key, self.problems, self.values = key, list(problems), values
        listed = "; ".join(f"{p.path or 'record'}: {p.reason}" for p in problems)
        super().__init__(f"Record {key} needs repair ({listed})")

    def details(self) -> dict[str, Any]:
        return {"confiqureKey": self.key, "problems": [vars(p) for p in self.problems], "stored": self.values}

    @classmethod
    def from_details(cls, message: str, details: dict[str, Any]) -> Self:
        return cls(details["confiqureKey"], [Rejection(**p) for p in details["problems"]], details["stored"])


class ToolError(ConfiqureError):
    """Raise it from a tool to fail with a message that the conversation may see."""
