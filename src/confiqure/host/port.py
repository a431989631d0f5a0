"""All that the engine asks of a host. `LocalHost` answers in process, and `RemoteHost` over HTTP."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Protocol

from confiqure.declare.context import Context, Event, PermissionRequest
from confiqure.errors import Rejection
from confiqure.host.callback import Callback

Json = dict[str, Any]


@dataclass
class Verdict:
    """The host's word on a whole record."""

    values: Json | None = None
    """If it is valid: every field, as the class's validators left it. None means as it was sent."""
    problems: list[Rejection] = field(default_factory=list)
    """What the class's validators found. A path is Pydantic's `loc`, joined with dots."""
    vetoes: list[Rejection] = field(default_factory=list)
    """What the class's `check` raised."""


class Host(Protocol):
    async def check(self, new: Json, old: Json | None, context: Context) -> Verdict:
        """Validate a record of `context.end`, secrets in plain text. Any exception leaves it pending."""

    async def call(self, name: str, arguments: Json, context: Context, reply: Callback[Any] | None) -> Any:
        """Run a tool, and give its result as JSON. With `reply`, only start it.

        Raises `ToolError` for a failure that the conversation may see.
        """

    async def permit(self, request: PermissionRequest) -> str:
        """Asked only if the manifest has a policy. Anything but "allow" and "ask" denies."""

    async def deliver(self, event: Event) -> None:
        """Raises if it should be tried again."""

    def claims(self, signed: str) -> Json:
        """What a context says that this port signed for a remote tool. Raises `Unauthorized`."""


class OutcomeUnknown(Exception):
    """A call was sent, but its answer was lost, so the tool may or may not have run."""
