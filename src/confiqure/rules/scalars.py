"""One value checked against one field, and put in the form that is stored."""

from __future__ import annotations

import functools
import json
import operator
import re
import zoneinfo
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network
from typing import Annotated, Any
from uuid import UUID

import jsonschema_rs
import phonenumbers
import pydantic
from babel import Locale
from pydantic import TypeAdapter

from confiqure.phrases import say
from confiqure.playbook.display import clipped
from confiqure.playbook.fields import Field

MAX_TEXT = 100_000
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
FORMAT_TYPES: dict[str, Any] = {
    "email": pydantic.EmailStr,
    "uri": pydantic.AnyUrl,
    "date": date,
    "time": time,
    "date-time": datetime,
    "duration": timedelta,
    "uuid": UUID,
    "uuid4": pydantic.UUID4,
    "ipv4": IPv4Address,
    "ipv6": IPv6Address,
    "ipv4network": IPv4Network,
    "ipv6network": IPv6Network,
    "ipvanyaddress": pydantic.IPvAnyAddress,
    "ipvanynetwork": pydantic.IPvAnyNetwork,
}
KIND_TYPES: dict[str, Any] = {"bool": bool, "int": int, "number": pydantic.FiniteFloat, "decimal": Decimal}
INTEGER_WIDTHS = {"int32": 2**31, "int64": 2**63}
BOUNDS = {
    "minimum": operator.ge,
    "maximum": operator.le,
    "exclusiveMinimum": operator.gt,
    "exclusiveMaximum": operator.lt,
}


class Invalid(ValueError):
    """The value is wrong in itself. The message says what is wanted, and never repeats the value."""


def scalar(field: Field, value: Any) -> Any:
    try:
        stored = _converted(field, value)
    except (ValueError, TypeError, LookupError, ArithmeticError, phonenumbers.NumberParseException):
        raise Invalid(say("That should be {wanted}.", wanted=wanted(field))) from None
    if field.kind in ("int", "number", "decimal"):
        _check_number(field, Decimal(str(stored)))
    elif field.kind == "text":
        check_size(field, len(stored), "Length")
        if field.required and not stored.strip():
            raise Invalid(say("That cannot be empty."))
    if field.kind in ("text", "any", "bool") and not _validator(field)(stored):
        if field.takes_offset is not None:
            needs = say("That needs a time zone, as in 2030-01-31 22:30 UTC.")
            raise Invalid(
                needs if field.takes_offset else say("That should be a local time, with no time zone.")
            )
        pattern = field.schema.get("pattern")
        shape = say("text that matches {pattern}", pattern=pattern) if pattern else wanted(field)
        raise Invalid(say("That should be {wanted}.", wanted=shape))
    return stored


def _converted(field: Field, value: Any) -> Any:
    if field.kind == "any":
        return json.loads(json.dumps(value, allow_nan=False, ensure_ascii=False).encode())
    if isinstance(value, list | dict) or (isinstance(value, bool) and field.kind not in ("bool", "choice")):
        raise TypeError
    if field.kind == "choice":
        return _member(field, value)
    if field.kind in KIND_TYPES:
        if field.kind == "bool" and not isinstance(value, bool | str):
            raise TypeError
        converted = _adapter(KIND_TYPES[field.kind]).validate_python(value)
        if field.kind != "bool" and not abs(Decimal(converted).adjusted()) < 40:
            raise OverflowError
        return format(converted, "f") if field.kind == "decimal" else converted
    if not isinstance(value, str) and field.format not in ("", "duration"):
        raise TypeError
    if UNSTORABLE.search(str(value)):
        raise ValueError
    if field.format in FORMAT_TYPES:
        adapter = _adapter(FORMAT_TYPES[field.format])
        if field.format in ("date", "date-time") and str(value).strip().isdigit():
            raise ValueError  # Pydantic would read it as seconds since 1970
        clean = value.strip() if isinstance(value, str) else value
        return adapter.dump_python(adapter.validate_python(clean), mode="json")
    if field.format == "phone":
        number = phonenumbers.parse(value)
        if not phonenumbers.is_possible_number(number):
            raise ValueError
        return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
    if field.format in ("timezone", "country", "currency"):
        return _codes(field.format)[value.strip().casefold()]
    return str(value)


def _member(field: Field, value: Any) -> Any:
    def loose(text: Any) -> str:
        return re.sub(r"[\s_-]+", " ", str(text)).strip().casefold()

    exact = [m for m in field.choices if m == value and isinstance(m, bool) == isinstance(value, bool)]
    if not exact and json.dumps(value) in field.former_members:
        return field.former_members[json.dumps(value)]
    words = {m: [m, field.label(m), *field.member_aliases(m)] for m in field.choices if not exact}
    (member,) = exact or [m for m, spellings in words.items() if loose(value) in map(loose, spellings)]
    return member


def _check_number(field: Field, number: Decimal) -> None:
    schema = field.schema
    if not all(holds(number, Decimal(str(schema[name]))) for name, holds in BOUNDS.items() if name in schema):
        raise Invalid(say("That should be {wanted}.", wanted=wanted(field)))
    if (limit := INTEGER_WIDTHS.get(field.format)) and not -limit <= number < limit:
        raise Invalid(say("That can be {count} at most.", count=format(limit - 1, ",")))
    if "multipleOf" in schema and (number / Decimal(str(schema["multipleOf"]))) % 1:
        raise Invalid(say("That should be a multiple of {step}.", step=schema["multipleOf"]))
    if digits := {
        name: field.marks[name] for name in ("decimal_places", "max_digits") if name in field.marks
    }:
        try:
            _decimal_adapter(**digits).validate_python(number)
        except pydantic.ValidationError as error:
            raise Invalid(error.errors()[0]["msg"].replace("Decimal input", "That") + ".") from None


def check_size(field: Field, size: int, keyword: str) -> None:
    low = field.schema.get(f"min{keyword}", 0)
    high = field.schema.get(f"max{keyword}", MAX_TEXT)
    unit = say("characters") if keyword == "Length" else say("items")
    if size < low:
        raise Invalid(say("That needs at least {count} {unit}.", count=low, unit=unit))
    if size > high:
        raise Invalid(say("That can have at most {count} {unit}.", count=high, unit=unit))


def wanted(field: Field) -> str:
    """What a field takes, as in "a whole number from 1 to 10"."""
    if field.kind == "choice" or (field.kind == "bool" and field.choices):
        listed = ", ".join(say(field.label(member)) for member in field.choices)
        return say("one of: {choices}", choices=clipped(listed, 400))
    if field.kind == "any" and field.alternatives:
        return say(", or ").join(map(wanted, field.alternatives))
    if field.positions:
        return say(", then ").join(map(wanted, field.positions))
    nouns = {
        "bool": say("yes or no"),
        "int": say("a whole number"),
        "number": say("a number"),
        "decimal": say("a number"),
        "text": say("text"),
        "list": say("a list"),
        "dict": say("a set of names with values"),
        "object": say("a set of fields"),
        "email": say("an email address, such as name@example.com"),
        "uri": say("a web address, such as https://example.com"),
        "date": say("a date, such as 2030-01-31"),
        "time": say("a time of day, such as 22:30"),
        "date-time": say("a date and a time, such as 2030-01-31 22:30"),
        "duration": say("a length of time, such as 90 minutes"),
        "phone": say("a phone number with its country code, such as +1 212 555 0100"),
        "timezone": say("a time zone, such as Europe/Paris"),
        "country": say("a country"),
        "currency": say("a currency, such as EUR"),
    }
    named = field.format if field.format in FORMAT_TYPES else nouns.get(field.kind, say("a valid value"))
    return " ".join(filter(None, [nouns.get(field.format, named), bounds_in_words(field)]))


def bounds_in_words(field: Field) -> str:
    low, high, above, below = (
        str(field.schema[name]).removesuffix(".0") if name in field.schema else None for name in BOUNDS
    )
    if low and high:
        return say("from {low} to {high}", low=low, high=high)
    parts = [
        low and say("of at least {low}", low=low),
        above and say("above {low}", low=above),
        high and say("of at most {high}", high=high),
        below and say("below {high}", high=below),
    ]
    return say(" and ").join(filter(None, parts))


@functools.cache
def _adapter(annotation: Any) -> TypeAdapter[Any]:
    return TypeAdapter(annotation)


@functools.cache
def _decimal_adapter(**digits: Any) -> TypeAdapter[Decimal]:
    return TypeAdapter(Annotated[Decimal, pydantic.Field(**digits)])


@functools.lru_cache(maxsize=4096)
def _validator(field: Field) -> Callable[[Any], bool]:
    """For what is left: patterns, and schemas of no plain kind. It fetches nothing, and cannot run away."""
    limited = jsonschema_rs.FancyRegexOptions(backtrack_limit=100_000)
    made = jsonschema_rs.Draft202012Validator(field.schema, pattern_options=limited, offline=True)
    return made.is_valid


@functools.cache
def _codes(kind: str) -> dict[str, str]:
    english = Locale("en")
    if kind == "timezone":
        codes = sorted(zoneinfo.available_timezones() - {"localtime"})
    elif kind == "country":
        groupings = {"EU", "EZ", "QO", "UN", "XA", "XB", "ZZ"}
        codes = [code for code in map(str, english.territories) if code.isalpha() and code not in groupings]
    else:
        codes = list(english.currencies)
    return {code.casefold(): code for code in codes}
