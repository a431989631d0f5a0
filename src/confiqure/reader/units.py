"""Units as people write them, the unit that a field is in, and conversion between the two."""

from __future__ import annotations

import functools
import re
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from confiqure.playbook.fields import Field
from confiqure.reader.words import name_words, words


class Unit(NamedTuple):
    family: str
    size: Decimal
    name: str


TABLE = {
    "time": {
        "millisecond ms msec milli": "0.001",
        "second sec s": "1",
        "minute min mn": "60",
        "hour hr h": "3600",
        "day d night": "86400",
        "week wk w": "604800",
        "fortnight": "1209600",
        "month mo mth": "2592000",
        "quarter": "7776000",
        "year yr y": "31536000",
        "decade": "315360000",
    },
    "data": {
        "byte": "1",
        "kb kilobyte kib": "1e3",
        "mb megabyte meg mib": "1e6",
        "gb gigabyte gig gib": "1e9",
        "tb terabyte tib": "1e12",
    },
    "rate": {"kbps kbit": "1e3", "mbps mbit megabit": "1e6", "gbps gbit gigabit": "1e9"},
    "length": {
        "mm millimeter millimetre": "0.001",
        "cm centimeter centimetre": "0.01",
        "meter metre": "1",
        "km kilometer kilometre": "1000",
        "inch inches": "0.0254",
        "foot feet ft": "0.3048",
        "yard yd": "0.9144",
        "mile mi": "1609.344",
    },
    "weight": {
        "gram g": "1",
        "kg kilo kilogram": "1000",
        "tonne ton": "1e6",
        "oz ounce": "28.349523125",
        "lb": "453.59237",
    },
    "volume": {"ml milliliter millilitre": "0.001", "liter litre l": "1", "gallon gal": "3.785411784"},
    "speed": {"kph kmh km/h": "1", "mph": "1.609344"},
    "celsius": {"celsius centigrade °c": "1"},
    "fahrenheit": {"fahrenheit °f": "1"},
    "percent": {"percent % pct pc percentage": "1", "bp": "0.01"},
    "money": {
        "dollar $ usd buck": "1",
        "euro € eur": "1",
        "pound £ gbp quid": "1",
        "yen ¥ jpy": "1",
        "rupee ₹ inr": "1",
        "cent ¢ pence p": "0.01",
    },
    "power": {"watt": "1", "kw kilowatt": "1e3", "mw megawatt": "1e6"},
    "times": {"x × times": "1"},
}
UNITS = {
    spelling: Unit(family, Decimal(size), names.split()[0])
    for family, sizes in TABLE.items()
    for names, size in sizes.items()
    for name in names.split()
    for spelling in ([name, name + "s"] if len(name) > 1 else [name])
} | {"ms": Unit("time", Decimal("0.001"), "millisecond"), "per cent": Unit("percent", Decimal(1), "percent")}
SHORT_FORMS = {
    "m": {"time": "minute", "length": "meter", "data": "mb"},
    "c": {"celsius": "celsius", "money": "cent", "": "cent"},
    "f": {"fahrenheit": "fahrenheit"},
    "g": {"data": "gb"},
    "meg": {"rate": "mbps"},
    "gig": {"rate": "gbps"},
    "pound": {"weight": "lb"},
    "pounds": {"weight": "lb"},
}
"""Spellings whose meaning depends on the field's family."""
NOT_A_FIELDS_UNIT = frozenset(
    {"min", "second", "night", "quarter", "quarters", "x", "times", "mo", "pc", "gig", "gigs"}
)
SUMS = frozenset({"price", "cost", "amount", "limit", "budget", "total"})
RATE_WORDS = frozenset({"a", "an", "each", "every", "one"})


@functools.lru_cache(maxsize=8192)
def unit_of(field: Field) -> Unit | None:
    """From the name, else from the description. In `max_per_day`, a day is not the unit."""
    if field.name == "*" and field.parent:
        return unit_of(field.parent)
    name = name_words(field.name)
    if len(name) > 1 and name[-1] in ("s", "m", "c", "f", "g", "h", "min"):
        return UNITS.get({"m": "meter", "c": "celsius", "f": "fahrenheit"}.get(name[-1], name[-1]))
    about = words(field.description.replace("%", " percent "))
    stated = [word for before, word in pairwise(about) if before in ("in", "many")]
    for group in (name, stated, about):
        for before, word in zip(["", *group], group, strict=False):
            unit = UNITS.get(word)
            rate = before == "per" or (before in RATE_WORDS and not word.endswith("s"))
            if unit is None or len(word) < 2 or word in NOT_A_FIELDS_UNIT or rate:
                continue
            if unit.family != "time" or word.endswith("s") or word in ("sec", "hr"):
                return unit
    return None


def convert(amount: Decimal, spelling: str, field: Field) -> tuple[Decimal, float] | None:
    """The amount in the field's unit, with the doubt about it. None if the units cannot be matched."""
    wanted = unit_of(field)
    given = UNITS.get(SHORT_FORMS.get(spelling, {}).get(wanted.family if wanted else "", spelling))
    if given is None:
        if spelling == "m" and (wanted is None or wanted.family == "money"):
            return amount * 1_000_000, 0.3
        return amount, 0.5 if spelling else 0
    if given.family == "percent" and field.schema.get("maximum", field.schema.get("exclusiveMaximum")) == 1:
        return amount * given.size / 100, 0
    if wanted is None:
        if given.family in ("money", "percent", "times"):
            a_sum = given.family == "percent" and SUMS.intersection(name_words(field.name))
            return amount * given.size, 0.5 if a_sum else 0
        named = given.name in words(f"{field.title} {field.description}")
        return amount, 0.2 if named else 0.5
    if (given.family, wanted.family) == ("times", "percent") and amount < 1:
        return amount * 100, 0
    if (given.family, wanted.family) == ("fahrenheit", "celsius"):
        return round((amount - 32) / Decimal("1.8"), 1), 0
    if (given.family, wanted.family) == ("celsius", "fahrenheit"):
        return round(amount * Decimal("1.8") + 32, 1), 0
    if given.family != wanted.family:
        return (amount, 0.5) if given.family == "times" else None
    if given.family == "money" and given.size == wanted.size and given.name != wanted.name:
        return amount, 0.6
    return _scaled(amount, given, wanted, field), 0


def _scaled(amount: Decimal, given: Unit, wanted: Unit, field: Field) -> Decimal:
    if given.name in ("year", "decade") and wanted.name in ("month", "week"):
        return amount * given.size / UNITS["year"].size * (12 if wanted.name == "month" else 52)
    if (given.name, wanted.name) == ("month", "year"):
        return amount / 12
    if given.family == "data" and _counts_in_powers_of_two(field):
        return (
            amount
            * Decimal("1.024") ** ((given.size / wanted.size).adjusted() // 3)
            * given.size
            / wanted.size
        )
    return amount * given.size / wanted.size


def _counts_in_powers_of_two(field: Field) -> bool:
    marks = [field.schema.get(key) for key in ("default", "maximum")]
    binary = re.search(r"\b([kmgt]ib|memory|ram)\b", f"{field.title} {field.description}".lower())
    return bool(binary) or any(isinstance(n, int) and n > 0 and n % 128 == 0 and n % 100 for n in marks)


def iso_duration(seconds: Decimal) -> str:
    days, rest = divmod(seconds, 86400)
    hours, rest = divmod(rest, 3600)
    parts = zip((hours, *divmod(rest, 60)), "HMS", strict=True)
    clock = "".join(f"{amount.normalize():f}{letter}" for amount, letter in parts if amount)
    return "P" + (f"{int(days)}D" if days else "") + (f"T{clock or '0S'}" if clock or not days else "")
