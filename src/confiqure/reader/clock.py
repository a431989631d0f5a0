"""Times of day."""

from __future__ import annotations

import functools
import re

from confiqure.reader.found import Found, locale_of, longest, one_of
from confiqure.reader.numbers import LONG_UNIT, SMALL, UNDER_100, spelled

HOUR_WORD = rf"{one_of(list(SMALL)[1:13])}\b"
PART_OF_DAY = r"morning|afternoon|evening|night"
TIME = re.compile(
    rf"""(?<![\w:.$€£/])(?:(?P<early>{PART_OF_DAY})\ (?:at\ )?)?
    (?:(?:a\ )?(?P<offset>half|quarter|[0-9]{{1,2}}(?=\ (?:past|min))|five|ten|twenty(?:[\ -]five)?)
       (?:\ min(?:ute)?s?)?\ (?P<way>past|after|to|till|before)\ |(?P<british>half\ ))?
    (?: (?P<named>noon|midday|midnight)
      | (?P<hour>[0-9]{{1,2}})(?:(?P<mark>[:.h]|\ (?=[0-9]{{2}}\ ?[ap]\.?m)|)(?P<minute>[0-5][0-9])
        (?::(?P<second>[0-5][0-9]))?)?(?![0-9%]|[:.,/][0-9])
      | (?P<hour_word>{HOUR_WORD})(?:[\ -](?:oh?\ )?(?P<minute_word>(?-x:{UNDER_100})))? )
    (?P<oclock>\ ?o['"\ ]?clock|\ ?(?:h|hrs|uhr)\b|(?<=[0-9]{{4}})\ hours)?
    (?:\ ?(?P<half>[ap])\.?\ ?m\b\.?|(?<=[0-9])(?P<letter>[ap])\b)?
    (?:\ (?:in\ the\ |at\ |this\ |to)?(?P<late>{PART_OF_DAY}|noon|midnight)\b)?(?:\ sharp|\ ?ish)?(?!\w)""",
    re.I | re.X | re.A,
)
COUNTS_SOMETHING = re.compile(rf" ?{LONG_UNIT}", re.I)


@functools.lru_cache(maxsize=64)
def times_in(text: str, locale: str | None) -> list[Found]:
    """As HH:MM:SS. With no am or pm, an hour up to twelve has two readings, the one as written first."""
    return longest(filter(None, (_time(match, locale) for match in TIME.finditer(text))))


def _time(match: re.Match[str], locale: str | None) -> Found | None:
    part = {name: (text or "").lower() for name, text in match.groupdict().items()}
    hour = int(part["hour"] or SMALL.get(part["hour_word"], 0 if part["named"] == "midnight" else 12))
    minute = int(part["minute"] or spelled(part["minute_word"]))
    half = part["half"] or part["letter"] or _half_of_day(part["early"] or part["late"], hour)
    marked = half or part["named"] or part["oclock"] or part["mark"] or part["way"]
    if hour > 24 or minute > 59 or (hour == 24 and minute) or (hour > 12 and part["half"] == "a"):
        return None
    if not marked and COUNTS_SOMETHING.match(match.string, match.end()):
        return None
    if half and hour <= 12:
        hours = [hour % 12 + (12 if half == "p" else 0)]
    elif part["named"] or hour > 12 or part["hour"].startswith("0") or part["second"]:
        hours = [hour]
    else:
        hours = [hour] if part["minute"] and _uses_24_hours(locale) else [hour, (hour + 12) % 24]
    offset = part["offset"] or part["british"].strip()
    shift = {"half": 30, "quarter": 15}.get(offset) or int(offset if offset.isdigit() else spelled(offset))
    minute += -shift if part["way"] in ("to", "till", "before") else shift
    readings = tuple(clock_text((h * 60 + minute) * 60 + int(part["second"] or 0)) for h in hours)
    doubt = 0 if marked or part["hour"].startswith("0") else 0.2
    return Found(*match.span(), readings, doubt, unit=":" if part["minute"] else "")


def _half_of_day(part_of_day: str, hour: int) -> str:
    if part_of_day == "night":
        return "a" if hour % 12 < 5 else "p"
    return part_of_day and ("a" if part_of_day in ("morning", "midnight") else "p")


def _uses_24_hours(tag: str | None) -> bool:
    locale = locale_of(tag)
    return locale is not None and "H" in locale.time_formats["short"].pattern


def clock_text(seconds: int) -> str:
    return f"{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def clock_seconds(value: object) -> int | None:
    match = re.match(r"(\d\d):(\d\d)", str(value))
    return int(match[1]) * 3600 + int(match[2]) * 60 if match else None
