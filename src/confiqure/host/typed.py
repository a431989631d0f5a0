"""Stored values as the host's own classes."""

from __future__ import annotations

import functools
import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter, ValidationError

from confiqure.errors import NeedsRepair, Rejection
from confiqure.playbook.display import without_refs
from confiqure.rules.masking import Scrubber

T = TypeVar("T")
Json = dict[str, Any]


@dataclass(frozen=True)
class Record(Generic[T]):
    key: str
    value: T
    """None only in what `update` gives back for a draft."""
    revision: int
    user: str | None
    """The owner. None for a record that an organization shares."""
    org: str | None
    updated: float


class Records(list[Record[T]]):
    """The live records that fit their class. The others are in `needs_repair`."""

    def __init__(self, found: Iterable[Record[T] | NeedsRepair] = ()) -> None:
        found = list(found)
        super().__init__(item for item in found if isinstance(item, Record))
        self.needs_repair = [item for item in found if isinstance(item, NeedsRepair)]


@functools.cache
def _adapter(cls: type) -> TypeAdapter[Any]:
    return TypeAdapter(cls)


def validated(cls: type[T], values: Json) -> T | list[Rejection]:
    """The object, or what is wrong. Pydantic's own error holds its input, so it goes no further."""
    try:
        made: T = _adapter(cls).validate_json(json.dumps(values), by_name=True, by_alias=False)  # type: ignore[arg-type]
    except ValidationError as error:
        return problems_in(error)
    return made


def record_of(cls: type[T] | None, entry: Json) -> Record[Any] | NeedsRepair:
    """From the engine's JSON. With no class, the value stays a dict."""
    key, value = entry["confiqureKey"], entry["data"]
    if cls and value is not None and isinstance(value := validated(cls, value), list):
        scrub = Scrubber(_opened(entry["stored"], entry["data"]))
        return NeedsRepair(key, [replace(p, reason=scrub(p.reason)) for p in value], entry["stored"])
    owner = entry["endUserHandle"], entry["organizationId"]
    return Record(key, value, entry["revision"], *owner, entry["updated"])


def _opened(stored: Any, plain: Any) -> list[str]:
    """The text of each secret, which is where the stored values have a reference."""
    if isinstance(stored, dict) and isinstance(plain, dict):
        return [text for name, value in plain.items() for text in _opened(stored.get(name), value)]
    if isinstance(stored, list) and isinstance(plain, list):
        return [text for pair in zip(stored, plain, strict=False) for text in _opened(*pair)]
    return [plain] if isinstance(plain, str) and plain != stored else []


def problems_in(error: ValidationError) -> list[Rejection]:
    found = []
    for item in error.errors(include_input=False, include_url=False):
        reason = item["msg"].removeprefix("Value error, ").removeprefix("Assertion failed, ")
        rule = "missing" if item["type"] in ("missing", "union_tag_not_found") else "invalid"
        found.append(Rejection(".".join(map(str, item["loc"])), reason, rule))
    return found


def without_secrets(cls: type[T], values: Json) -> T | None:
    """For a tool's context: a secret reads as its reference, or as None where the class refuses that."""
    for attempt in (values, without_refs(values)):
        if not isinstance(made := validated(cls, attempt), list):
            return made
    return None
