"""Markers for `Annotated[...]`. Each one lands under `x-cq` in its node of the JSON Schema."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from confiqure.declare.options import SecretKind, one_of
from confiqure.declare.tools import tool_name

Json = dict[str, Any]

MARKS = "x-cq"

placed: ContextVar[list[Marker] | None] = ContextVar("placed", default=None)
"""Collects markers while we generate a schema. At other times they stay out of the host's own schemas."""


class Marker:
    def marks(self) -> Json:
        raise NotImplementedError

    def __get_pydantic_json_schema__(self, core_schema: Any, handler: Callable[[Any], Json]) -> Json:
        schema, seen = handler(core_schema), placed.get()
        if seen is None:
            return schema
        seen.append(self)
        return with_marks(schema, self.marks())


def with_marks(schema: Json, marks: Json) -> Json:
    """A copy of `schema` with more marks. Lists, such as gates, add up."""
    merged = dict(schema.get(MARKS, {}))
    for name, value in marks.items():
        merged[name] = [*merged.get(name, []), *value] if isinstance(value, list) else value
    return {**schema, MARKS: merged} if merged else schema


@dataclass(frozen=True, eq=False)
class Gate(Marker):
    """The conversation may write the field only while `requires` holds on the root record."""

    requires: str
    message: str = ""
    required: bool = False

    def marks(self) -> Json:
        return {"gates": [{"requires": self.requires, "message": self.message, "required": self.required}]}


@dataclass(frozen=True, eq=False)
class SectionGate(Marker):
    """A gate on every write at or under the field."""

    requires: str
    message: str = ""

    def marks(self) -> Json:
        return Gate(self.requires, self.message).marks()


@dataclass(frozen=True, eq=False)
class SystemOnly(Marker):
    """Only the host or a tool's result fills the field, or anything under it."""

    def marks(self) -> Json:
        return {"system_only": True}


@dataclass(frozen=True, eq=False)
class Consent(Marker):
    """A boolean set only by the user's click on a card that shows `text` word for word."""

    id: str
    text: str

    def marks(self) -> Json:
        return {"consent": {"id": self.id, "text": self.text}}


@dataclass(frozen=True, eq=False)
class Secret(Marker):
    """Entered in a masked input, encrypted at rest, and never shown to a model or a browser."""

    kind: SecretKind | str = "password"

    def marks(self) -> Json:
        return {"secret": one_of(SecretKind, self.kind, "The kind of a Secret")}


@dataclass(frozen=True, eq=False)
class Choices(Marker):
    """The field's options come from a host tool, which takes `query` and gives values with labels."""

    tool: str | Callable[..., Any]

    def marks(self) -> Json:
        return {"choices_tool": tool_name(self.tool)}


@dataclass(frozen=True, eq=False)
class Identity(Marker):
    """No two live records of one owner share this field's value, whatever its case or spacing."""

    def marks(self) -> Json:
        return {"identity": True}


class Renamed(Marker):
    """The field's earlier names, and its members': `members={"pro": "premium"}`. Stored values follow."""

    def __init__(self, *names: str, members: Mapping[Any, Any] | None = None) -> None:
        self.names = list(names)
        self.members = [
            [getattr(member, "value", member), old]
            for member, olds in (members or {}).items()
            for old in (olds if isinstance(olds, list | tuple) else [olds])
        ]

    def marks(self) -> Json:
        return {"renamed": self.names, "renamed_members": self.members}


class Aliases(Marker):
    """Other words that users have for the field, and for its members: `members={"sms": ["text"]}`."""

    def __init__(self, *words: str, members: Mapping[Any, Sequence[str] | str] | None = None) -> None:
        self.words = list(words)
        self.members = {
            str(getattr(member, "value", member)): [others] if isinstance(others, str) else list(others)
            for member, others in (members or {}).items()
        }

    def marks(self) -> Json:
        return {"aliases": self.words, "member_aliases": self.members}
