"""The constants, factories and constructors of the JDK that initialisers are written with."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from pydantic import TypeAdapter

from confiqure.declare.java.classes import JavaClass
from confiqure.declare.java.library import ENUMS, LISTS, MAPS, OPTIONALS, SETS


@dataclass(frozen=True)
class Member:
    """An enum's constant."""

    enum: JavaClass | str
    name: str


def members_of(enum: JavaClass | str) -> list[Member]:
    return [Member(enum, name) for name in (ENUMS[enum].split() if isinstance(enum, str) else enum.constants)]


def _same(value: Any) -> Any:
    return value


def _listed(*items: Any) -> list[Any]:
    return list(items)


def _mapped(*items: Any) -> dict[Any, Any]:
    return dict(zip(items[::2], items[1::2], strict=True))


def _decimal(number: Any) -> Decimal:
    return Decimal(str(number))


def _month(month: Member | int) -> int:
    return members_of("java.time.Month").index(month) + 1 if isinstance(month, Member) else month


def _duration(unit: str, count: int) -> timedelta:
    return timedelta(**{unit: count})


def _copy(kind: type, held: Any = None) -> Any:
    """A collection's constructor takes another collection, or else a capacity or a key's class."""
    return kind(held) if isinstance(held, kind) else kind()


def _range(first: Member, last: Member) -> list[Member]:
    members = members_of(first.enum)
    return members[members.index(first) : members.index(last) + 1]


BITS = {"Byte": 8, "Short": 16, "Integer": 32, "Long": 64}
FIELDS: dict[str, Any] = {
    **{f"java.lang.{name}.MAX_VALUE": 2 ** (bits - 1) - 1 for name, bits in BITS.items()},
    **{f"java.lang.{name}.MIN_VALUE": -(2 ** (bits - 1)) for name, bits in BITS.items()},
    **{f"{enum}.{member.name}": member for enum in ENUMS for member in members_of(enum)},
    **{
        f"java.math.{name}.{word}": kind(number)
        for name, kind in (("BigDecimal", Decimal), ("BigInteger", int))
        for word, number in (("ZERO", 0), ("ONE", 1), ("TWO", 2), ("TEN", 10))
    },
    **{
        f"java.util.Locale.{word}": tag
        for word, tag in {
            "US": "en_US",
            "UK": "en_GB",
            "ENGLISH": "en",
            "FRENCH": "fr",
            "GERMAN": "de",
        }.items()
    },
    "java.lang.Boolean.TRUE": True,
    "java.lang.Boolean.FALSE": False,
    "java.lang.Double.MAX_VALUE": sys.float_info.max,
    "java.time.Duration.ZERO": timedelta(),
    "java.time.LocalTime.MIDNIGHT": time(0),
    "java.time.LocalTime.MIN": time(0),
    "java.time.LocalTime.NOON": time(12),
    "java.time.Instant.EPOCH": "1970-01-01T00:00:00Z",
    "java.time.ZoneOffset.UTC": "Z",
}

UNITS = {
    "Days": "days",
    "Hours": "hours",
    "Minutes": "minutes",
    "Seconds": "seconds",
    "Millis": "milliseconds",
}
FROM_TEXT = (
    "java.time.ZoneId.of",
    "java.time.Year.of",
    "java.time.Instant.parse",
    "java.time.OffsetDateTime.parse",
    "java.time.Period.parse",
    "java.time.YearMonth.parse",
    "java.util.TimeZone.getTimeZone",
    "java.util.Currency.getInstance",
    "java.util.Locale.forLanguageTag",
    "java.util.UUID.fromString",
    "java.net.URI.create",
)
CALLS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(FROM_TEXT, _same),
    **{f"java.lang.{name}.valueOf": int for name in BITS},
    **{f"{name}.of": _same for name in OPTIONALS},
    **{f"{name}.empty": lambda: None for name in OPTIONALS},
    **{f"{name}.new": functools.partial(_copy, list) for name in LISTS | SETS},
    **{f"{name}.new": functools.partial(_copy, dict) for name in MAPS},
    **{f"java.util.{name}.of": _listed for name in ("List", "Set", "EnumSet")},
    **{f"java.util.{name}.copyOf": _same for name in ("List", "Set", "Map", "EnumSet")},
    **{
        f"java.util.Collections.{n}": _listed for n in ("emptyList", "emptySet", "singleton", "singletonList")
    },
    **{f"java.util.Collections.{n}": _mapped for n in ("emptyMap", "singletonMap")},
    **{f"java.util.Collections.unmodifiable{name}": _same for name in ("List", "Set", "Map")},
    **{f"java.time.Duration.of{name}": functools.partial(_duration, unit) for name, unit in UNITS.items()},
    "java.lang.Double.valueOf": float,
    "java.lang.String.join": lambda between, *pieces: between.join(pieces),
    "java.math.BigDecimal.new": _decimal,
    "java.math.BigDecimal.valueOf": lambda number, scale=0: _decimal(number).scaleb(-scale),
    "java.math.BigInteger.new": int,
    "java.math.BigInteger.valueOf": int,
    "java.time.Duration.parse": TypeAdapter(timedelta).validate_strings,
    "java.time.LocalDate.of": lambda year, month, day: date(year, _month(month), day),
    "java.time.LocalDate.parse": date.fromisoformat,
    "java.time.LocalDateTime.of": lambda year, month, *rest: datetime(year, _month(month), *rest[:4]),
    "java.time.LocalDateTime.parse": datetime.fromisoformat,
    "java.time.LocalTime.of": lambda hour, minute, second=0: time(hour, minute, second),
    "java.time.LocalTime.parse": time.fromisoformat,
    "java.time.Period.ofDays": "P{}D".format,
    "java.time.Period.ofWeeks": "P{}W".format,
    "java.time.Period.ofMonths": "P{}M".format,
    "java.time.Period.ofYears": "P{}Y".format,
    "java.util.Arrays.asList": _listed,
    "java.util.EnumSet.allOf": members_of,
    "java.util.EnumSet.noneOf": lambda enum: [],
    "java.util.EnumSet.range": _range,
    "java.util.Map.of": _mapped,
    "java.util.Optional.ofNullable": _same,
}
"""By qualified name. A constructor is called `new`."""
