"""An object of the host as plain JSON, by field name."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, RootModel, SecretStr
from pydantic_core import to_jsonable_python

PLAIN = frozenset({type(None), str, bool, int, float})


def dump(value: Any, *, reveal: bool = True) -> Any:
    """Unlike `model_dump`, this skips serializers, exclusions and computed fields, so it loads back."""
    cls: type = type(value)
    if cls in PLAIN:
        return value
    if (names := _field_names(cls)) is not None:
        return {n: v if type(v := getattr(value, n)) in PLAIN else dump(v, reveal=reveal) for n in names}
    if isinstance(value, SecretStr):
        return value.get_secret_value() if reveal else None
    if isinstance(value, RootModel):
        return dump(value.root, reveal=reveal)
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value) if field.init}
    if isinstance(value, Mapping):
        return {str(dump(key)): dump(item, reveal=reveal) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        return sorted((dump(item, reveal=reveal) for item in value), key=repr)
    if isinstance(value, list | tuple):
        return [dump(item, reveal=reveal) for item in value]
    return to_jsonable_python(value, fallback=str)


@functools.lru_cache(maxsize=1024)
def _field_names(cls: type) -> tuple[str, ...] | None:
    return tuple(cls.model_fields) if issubclass(cls, BaseModel) and not issubclass(cls, RootModel) else None
