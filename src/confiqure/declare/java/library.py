"""The types outside the sources that we know, as Jackson writes them in a Spring application."""

from __future__ import annotations

from typing import Any

from confiqure.declare.schema import WITH_OFFSET, WITHOUT_OFFSET

Json = dict[str, Any]


def _in(package: str, names: str) -> list[str]:
    return [f"{package}.{name}" for name in names.split()]


def _whole(bits: int) -> Json:
    if bits < 32:
        return {"type": "integer", "minimum": -(2 ** (bits - 1)), "maximum": 2 ** (bits - 1) - 1}
    return {"type": "integer", "format": f"int{bits}"}  # bounds would be read out in every question


def _text(form: str, limits: Json | None = None) -> Json:
    return {"type": "string", "format": form, **(limits or {})}


BOXED = {
    "boolean": "java.lang.Boolean",
    "byte": "java.lang.Byte",
    "short": "java.lang.Short",
    "int": "java.lang.Integer",
    "long": "java.lang.Long",
    "float": "java.lang.Float",
    "double": "java.lang.Double",
    "char": "java.lang.Character",
    "void": "java.lang.Void",
}
JACKSON = ("com.fasterxml.jackson.databind", "tools.jackson.databind")
SCALARS: dict[str, Json] = {
    "java.lang.Boolean": {"type": "boolean"},
    "java.lang.Byte": _whole(8),
    "java.lang.Short": _whole(16),
    "java.lang.Integer": _whole(32),
    "java.lang.Long": _whole(64),
    "java.math.BigInteger": {"type": "integer"},
    **{name: {"type": "number"} for name in _in("java.lang", "Float Double Number")},
    "java.math.BigDecimal": {"type": "number", "format": "decimal"},
    "java.lang.Character": {"type": "string", "minLength": 1, "maxLength": 1},
    **{name: {"type": "string"} for name in _in("java.lang", "String CharSequence")},
    "java.util.Locale": {"type": "string", "pattern": "^[A-Za-z]{2,3}([_-][A-Za-z0-9]{2,8})*$"},
    "java.util.UUID": _text("uuid"),
    "java.util.Currency": _text("currency"),
    **{name: _text("uri") for name in _in("java.net", "URI URL")},
    "java.time.LocalDate": _text("date"),
    "java.time.LocalTime": _text("time", WITHOUT_OFFSET),
    "java.time.OffsetTime": _text("time", WITH_OFFSET),
    "java.time.LocalDateTime": _text("date-time", WITHOUT_OFFSET),
    **{
        name: _text("date-time", WITH_OFFSET)
        for name in ("java.util.Date", *_in("java.time", "Instant OffsetDateTime ZonedDateTime"))
    },
    "java.time.Duration": _text("duration", {"not": {"pattern": "Y"}}),  # Java cannot read years
    "java.time.Period": {"type": "string", "pattern": r"^P(?=\d)(\d+Y)?(\d+M)?(\d+W)?(\d+D)?$"},
    "java.time.Year": {"type": "integer", "minimum": 0, "maximum": 9999},
    "java.time.YearMonth": {"type": "string", "pattern": r"^\d{4}-(0[1-9]|1[0-2])$"},
    "java.time.MonthDay": {"type": "string", "pattern": r"^--(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])$"},
    "java.time.ZoneOffset": {"type": "string", "pattern": r"^(Z|[+-](0\d|1[0-7]):[0-5]\d)$"},
    **{name: _text("timezone") for name in ("java.time.ZoneId", "java.util.TimeZone")},
    "java.lang.Object": {},
    **{f"{package}.JsonNode": {} for package in JACKSON},
    **{f"{package}.node.ObjectNode": {"type": "object", "additionalProperties": True} for package in JACKSON},
}
ENUMS = {
    "java.time.DayOfWeek": "MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY SUNDAY",
    "java.time.Month": (
        "JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER"
    ),
    "java.util.concurrent.TimeUnit": "NANOSECONDS MICROSECONDS MILLISECONDS SECONDS MINUTES HOURS DAYS",
}
LISTS = {
    "java.lang.Iterable",
    *_in("java.util", "List ArrayList LinkedList Collection Deque ArrayDeque Queue"),
}
SETS = {*_in("java.util", "Set HashSet LinkedHashSet TreeSet SortedSet NavigableSet EnumSet")}
MAPS = {
    *_in("java.util", "Map HashMap LinkedHashMap TreeMap SortedMap NavigableMap EnumMap"),
    *_in("java.util.concurrent", "ConcurrentMap ConcurrentHashMap"),
}
COLLECTIONS = LISTS | SETS | MAPS
OPTIONALS = {
    "java.util.Optional": "java.lang.Object",
    "java.util.OptionalInt": "java.lang.Integer",
    "java.util.OptionalLong": "java.lang.Long",
    "java.util.OptionalDouble": "java.lang.Double",
}
"""With what each holds when no type argument says."""
WRAPPERS = {
    *_in("org.springframework.http", "ResponseEntity HttpEntity"),
    *_in("java.util.concurrent", "CompletableFuture CompletionStage Future Callable"),
    "org.springframework.web.context.request.async.DeferredResult",
    "reactor.core.publisher.Mono",
}
"""What a controller may put around its result."""

LIBRARY = {
    *SCALARS, *ENUMS, *COLLECTIONS, *OPTIONALS, *WRAPPERS, *BOXED.values(),
    *_in("java.util", "Arrays Collections"),
}  # fmt: skip
"""The names that a wildcard import can be known to bring."""
