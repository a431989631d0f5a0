"""How an async tool answers: from any thread or process, before or after a restart."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any, ClassVar, Generic, Protocol, TypeVar

from confiqure.declare.dump import dump

T = TypeVar("T")
Json = dict[str, Any]


class Replies(Protocol):
    """The way back to the engine. Both raise `NotFound` for a forged token, `Conflict` for a spent one."""

    def send(self, token: str, body: Json) -> None: ...

    def input(self, token: str) -> Json: ...


class Sent:
    """Already done. It can be awaited all the same, so that async code reads as it should."""

    def __await__(self) -> Generator[None, None, None]:
        yield from ()


class Callback(Generic[T]):
    """Put `token` in a job queue; `app.callback(token)` or `client.callback(token)` rebuilds this from it."""

    injected_as: ClassVar[str] = "callback"

    def __init__(self, token: str, replies: Replies) -> None:
        self.token, self._replies = token, replies

    def reply(self, result: T) -> Sent:
        return self._send(result=dump(result))

    def fail(self, message: str) -> Sent:
        """The conversation sees `message`."""
        return self._send(error=message.strip() or "It failed.")

    def open_url(self, url: str, label: str) -> Sent:
        """Show a link card, as for OAuth. The call stays open for its reply."""
        return self._send(url=str(url), label=label)

    def input(self) -> Json:
        """The call's arguments, declared secrets included, so that none has to sit in a broker."""
        return self._replies.input(self.token)

    def _send(self, **body: Any) -> Sent:
        self._replies.send(self.token, body)
        return Sent()
