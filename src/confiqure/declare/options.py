"""The named options of classes, markers and tools. Each also takes its plain string."""

from __future__ import annotations

from collections.abc import Iterable
from enum import StrEnum

from confiqure.errors import DefinitionError


class Type(StrEnum):
    SINGLE = "single"
    MULTI = "multi"


class Scope(StrEnum):
    LIMITED = "limited"
    UNLIMITED = "unlimited"


class DataScope(StrEnum):
    ORG = "org"
    USER = "user"


class SecretKind(StrEnum):
    PASSWORD = "password"
    TOKEN = "token"
    TOTP = "totp"
    OTHER = "other"


class Defer(StrEnum):
    AUTO = "auto"
    NEVER = "never"


def one_of(options: type[StrEnum], value: object, where: str) -> str:
    try:
        return options(str(value).lower()).value
    except ValueError:
        allowed = ", ".join(repr(member.value) for member in options)
        raise DefinitionError(f"{where} is {value!r}. Use one of {allowed}.") from None


def name_list(names: Iterable[str] | None, where: str) -> list[str]:
    listed = None if isinstance(names, str) else list(names or ())
    if listed is None or not all(isinstance(name, str) for name in listed):
        raise DefinitionError(f"{where} is {names!r}. Give a list of names, such as ['name'].")
    return listed
