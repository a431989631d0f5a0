"""Dates, and dates with a time."""

from __future__ import annotations

import calendar
import functools
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from confiqure.reader.clock import times_in
from confiqure.reader.found import Found, locale_of, longest, one_of
from confiqure.reader.numbers import ORDINALS, amounts_in, ordinal
from confiqure.reader.regions import zones_in
from confiqure.reader.units import UNITS

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
WEEKDAY = {name[:size]: number for number, name in enumerate(WEEKDAYS) for size in (3, 4, 5, 9)}
NEAR = {"today": 0, "tonight": 0, "now": 0, "right now": 0, "immediately": 0, "right away": 0}
NEAR |= {"tomorrow": 1, "tmrw": 1, "tmr": 1, "yesterday": -1, "day after tomorrow": 2}
FEASTS = {"christmas": (12, 25), "christmas day": (12, 25), "christmas eve": (12, 24), "xmas": (12, 25)}
FEASTS |= {"new year's day": (1, 1), "new years day": (1, 1), "halloween": (10, 31)}
FEASTS |= {"new year's eve": (12, 31), "new years eve": (12, 31)}
DAY = rf"(?P<day>[0-9]{{1,2}}(?![0-9:])(?:st|nd|rd|th|\.(?= ))?|(?:twenty|thirty)?[ -]?{one_of(ORDINALS)})"
YEAR = (
    r"(?:,? (?:of )?(?P<year>(?:19|2[01])[0-9]{2}|'[0-9]{2}|(?:next|this|last) year)"
    r"|(?<=[a-z])-(?P<yy>[0-9]{2,4})|-(?P<yyyy>20[0-9]{2}))?"
)
ON_WEEKDAY = rf"(?:(?P<on>{one_of(WEEKDAY)}),? )?(?:the )?"
UNTIL = r" ?(?:-|–|to|until|till|through|thru) ?"
RECENT = timedelta(days=45)
"""A date with no year that passed this recently may be meant as well as the next one."""

Part = dict[str, str]


class Calendar:
    """Reads dates as seen from one day, in one locale."""

    def __init__(self, today: date, tag: str | None) -> None:
        self.today, self.locale = today, locale_of(tag)
        self.months = {"sept": 9} | {
            name.lower().rstrip("."): number
            for locale in filter(None, (self.locale, locale_of("en")))
            for width in ("wide", "abbreviated")
            for number, name in locale.months["format"][width].items()
        }
        month = rf"(?P<month>{one_of(self.months)})\.?"
        period = rf"(?:the )?(?:(?P<which>this|next) )?(?:(?P<period>month|year|quarter)|{month}{YEAR})"
        forms: dict[str, Callable[[Part], list[date]]] = {
            r"(?P<year>[0-9]{4})[-/. ]?(?P<month>[01]?[0-9])[-/. ](?P<day>[0-9]{1,2})": self._spelled_out,
            r"(?P<year>20[0-9]{2})(?P<month>[01][0-9])(?P<day>[0-3][0-9])": self._spelled_out,
            r"(?P<a>[0-9]{1,2})(?P<s>[-/.])(?P<b>[0-9]{1,2})"
            r"(?:(?P=s)(?P<year>[0-9]{4}|[0-9]{2}))?": self._digits,
            rf"{ON_WEEKDAY}{DAY}[ -]?(?:of |de )?{month}{YEAR}": self._spelled_out,
            rf"{ON_WEEKDAY}{month}[ -]?(?:the )?{DAY}{YEAR}": self._spelled_out,
            rf"{ON_WEEKDAY}(?=\w+(?:st|nd|rd|th)\b){DAY}(?: of (?P<which>this|next|the) month)?": self._nth,
            rf"(?:the )?(?P<edge>end|last day|start|beginning|first day) of {period}": self._edge,
            rf"(?:(?P<which>this coming|this|next|coming|last) )?(?P<weekday>{one_of(WEEKDAY)})"
            r"(?: (?:of )?(?P<week>this|next) week)?": self._weekday,
            rf"(?:the )?(?P<near>{one_of(NEAR)})": lambda p: [today + timedelta(NEAR[p["near"]])],
            rf"(?P<feast>{one_of(FEASTS)})": lambda p: self._coming(*FEASTS[p["feast"]]),
        }
        self.forms = [(re.compile(rf"(?<![\w/])(?:{p})(?![\w/])", re.I), read) for p, read in forms.items()]

    def find(self, text: str) -> Iterator[Found]:
        for pattern, read in self.forms:
            for match in pattern.finditer(text):
                part = {name: (found or "").lower() for name, found in match.groupdict().items()}
                with suppress(ValueError, OverflowError, KeyError):
                    days = read(part)
                    clash = part.get("on") and WEEKDAY[part["on"]] != days[0].weekday()
                    loose = read == self._nth and not part["which"]
                    yield Found(
                        *match.span(), tuple(dict.fromkeys(days)), 0.5 if clash else 0.3 if loose else 0
                    )

    def _year(self, text: str) -> int:
        if text.endswith("year"):
            return self.today.year + {"next": 1, "this": 0, "last": -1}[text.split()[0]]
        year = int(text.lstrip("'"))
        return year if year > 99 else year + (2000 if year <= self.today.year % 100 + 30 else 1900)

    def _coming(self, month: int, day: int, year: str = "") -> list[date]:
        if year:
            return [date(self._year(year), month, day)]
        this = date(self.today.year, month, day)
        if this >= self.today:
            return [this]
        return [this.replace(year=this.year + 1), *([this] if self.today - this <= RECENT else [])]

    def _spelled_out(self, part: Part) -> list[date]:
        month = self.months.get(part["month"]) or int(part["month"])
        return self._coming(
            month, ordinal(part["day"]), part["year"] or part.get("yy") or part.get("yyyy", "")
        )

    def _digits(self, part: Part) -> list[date]:
        """The locale's order, or the other if only that gives a date. With no locale, both."""
        first, second = int(part["a"]), int(part["b"])
        orders = [(m, d) for m, d in ((first, second), (second, first)) if 1 <= m <= 12]
        if self.locale and len(orders) == 2:
            pattern = self.locale.date_formats["short"].pattern
            orders = [orders[pattern.index("d") < pattern.index("M")]]
        return [day for order in orders for day in self._coming(*order, part["year"])]

    def _nth(self, part: Part) -> list[date]:
        day = ordinal(part["day"])
        ahead = part["which"] == "next" or (part["which"] != "this" and day < self.today.day)
        return [add_months(self.today.replace(day=1), ahead).replace(day=day)]

    def _edge(self, part: Part) -> list[date]:
        size = {"year": 12, "quarter": 3}.get(part["period"], 1)
        first = self.today.replace(month=(self.today.month - 1) // size * size + 1, day=1)
        if part["month"]:
            first = self._coming(self.months[part["month"]], 28, part["year"])[0].replace(day=1)
        elif part["which"] == "next":
            first = add_months(first, size)
        return [add_months(first, size) - timedelta(1) if part["edge"] in ("end", "last day") else first]

    def _weekday(self, part: Part) -> list[date]:
        this_week = self.today + timedelta(WEEKDAY[part["weekday"]] - self.today.weekday())
        next_week = this_week + timedelta(7)
        coming = this_week if this_week > self.today else next_week
        if part["week"]:
            return [next_week if part["week"] == "next" else this_week]
        if part["which"] == "last":
            return [this_week if this_week < self.today else this_week - timedelta(7)]
        return [coming, next_week] if part["which"] == "next" else [coming]


calendar_for = functools.lru_cache(maxsize=32)(Calendar)


def add_months(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def moved(day: date, span: Found, sign: int) -> date | None:
    """The day that lies an amount such as "two weeks" later or earlier."""
    unit = UNITS.get(span.unit)
    if unit is None or unit.family != "time" or unit.size < UNITS["day"].size:
        return None
    months = {"month": 1, "quarter": 3, "year": 12}.get(unit.name, 0) * span.readings[0]
    try:
        if months and months == int(months):
            return add_months(day, sign * int(months))
        return day + timedelta(sign * int(span.readings[0] * unit.size / 86400))
    except (ValueError, OverflowError):
        return None


@functools.lru_cache(maxsize=64)
def dates_in(text: str, today: date, locale: str | None) -> list[Found]:
    finds = longest(found for found in calendar_for(today, locale).find(text) if found.readings)
    finds = longest([*_ranges(text, finds), *finds, *_counted(text, today, locale, finds)])
    return [Found(f.start, f.end, tuple(day.isoformat() for day in f.readings), f.doubt) for f in finds]


def _ranges(text: str, anchors: list[Found]) -> Iterator[Found]:
    """The end with no month in "2-16 August" and "Aug 1 to 15"."""
    for anchor in anchors:
        day, typed = anchor.readings[0], text[anchor.start : anchor.end]
        before = re.search(
            rf"\b(?:the )?(([0-9]{{1,2}})(?:st|nd|rd|th)?){UNTIL}$", text[: anchor.start], re.I
        )
        after = re.match(
            rf"{UNTIL}((?:the )?([0-9]{{1,2}})(?:st|nd|rd|th)?)(?![\w:/])", text[anchor.end :], re.I
        )
        with suppress(ValueError):
            if before and int(before[2]) < day.day and not typed[:3].isalpha():
                yield Found(before.start(), before.end(1), (day.replace(day=int(before[2])),), 0.1)
            if after and int(after[2]) > day.day and typed[:3].isalpha():
                start, end = (anchor.end + at for at in after.span(1))
                yield Found(start, end, (day.replace(day=int(after[2])),), 0.1)


def _counted(text: str, today: date, locale: str | None, anchors: list[Found]) -> Iterator[Found]:
    """Such as "in 3 days", "a week ago" and "two weeks from Friday"."""
    for span in amounts_in(text, locale):
        lead = re.search(r"\bin $", text[: span.start], re.I)
        tail = re.match(r" (ago|from |after |before |time\b)?", text[span.end :], re.I)
        word, end = ((tail[1] or "").strip().lower(), span.end + tail.end()) if tail else ("", span.end)
        linked = word in ("from", "after", "before") or (not word and span.unit == "week")
        anchor = next(
            (a for a in anchors if a.start == end and linked and text[span.start : span.end][-2:] != "ly"),
            None,
        )
        if not (anchor or lead or word == "ago"):
            continue
        end = anchor.end if anchor else end if word in ("ago", "time") else span.end
        if day := moved(
            anchor.readings[0] if anchor else today, span, -1 if word in ("ago", "before") else 1
        ):
            doubt = 0.5 if re.search("business|working", text[span.start : span.end], re.I) else 0
            yield Found(lead.start() if lead else span.start, end, (day,), doubt)


def moments_in(text: str, today: date, locale: str | None, timezone: str | None) -> list[Found]:
    """A date beside a time, in the zone named after them or else the user's. With neither, it has no zone."""
    finds = []
    for match in re.finditer(
        r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?(?! ?[ap]m)", text
    ):
        with suppress(ValueError):
            finds.append(Found(*match.span(), (_zoned(datetime.fromisoformat(match[0]), timezone),)))
    for day in dates_in(text, today, locale):
        rest = text[: day.start] + "\0" * (day.end - day.start) + text[day.end :]
        for time in times_in(rest, locale):
            first, second = sorted((day, time), key=lambda found: found.start)
            if not re.fullmatch(r",? ?(at|on|@|by)? ?", text[first.end : second.start], re.I):
                continue
            named = next((z for z in zones_in(text, locale) if z.start == second.end + 1), None)
            zone = named.readings[0] if named else timezone
            hours = time.readings[:1] if time.unit and time.readings[0] >= "07" else time.readings
            moments = [_zoned(datetime.fromisoformat(f"{d}T{t}"), zone) for d in day.readings for t in hours]
            finds.append(Found(first.start, (named or second).end, tuple(moments), day.doubt))
    return longest(finds)


def _zoned(moment: datetime, zone: str | None) -> str:
    with suppress(ZoneInfoNotFoundError, ValueError):
        if zone and moment.tzinfo is None:
            moment = moment.replace(tzinfo=ZoneInfo(zone))
    return moment.isoformat()
