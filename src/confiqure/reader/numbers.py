"""Amounts in digits or in words, with their units."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Any

from babel.numbers import get_decimal_symbol

from confiqure.playbook.fields import Field
from confiqure.reader.found import Found, locale_of, longest, one_of
from confiqure.reader.units import UNITS, convert, iso_duration

SMALL = {
    word: number
    for number, word in enumerate(
        """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
        sixteen seventeen eighteen nineteen""".split()  # noqa: SIM905
    )
} | {
    word: 10 * number
    for number, word in enumerate("twenty thirty forty fifty sixty seventy eighty ninety".split(), 2)  # noqa: SIM905
}
ORDINALS = {
    word: number
    for number, word in enumerate(
        """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
        fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""".split(),  # noqa: SIM905
        1,
    )
} | {"thirtieth": 30}
SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "grand": 10**3, "k": 10**3}
SCALES |= {"million": 10**6, "mil": 10**6, "billion": 10**9, "bn": 10**9}
IDIOMS = {"once": "1", "single": "1", "twice": "2", "thrice": "3", "couple": "2", "pair": "2", "nil": "0"}
IDIOMS |= {"three quarters": ".75", "three quarter": ".75"}
IDIOMS |= {"fiver": "5", "tenner": "10", "half": ".5", "quarter": ".25", "double": "2", "triple": "3"}
FACTORS = ("twice", "thrice", "double", "triple", "half", "quarter", "three quarters")
PERIODS = {"hourly": "hour", "daily": "day", "nightly": "day", "weekly": "week", "monthly": "month"}
PERIODS |= {"fortnightly": "fortnight", "quarterly": "quarter", "yearly": "year", "annually": "year"}
FRACTIONS = {"½": Decimal("0.5"), "¼": Decimal("0.25"), "¾": Decimal("0.75")}

DIGIT_WORD = one_of(list(SMALL)[:10])
UNDER_100 = rf"(?:{one_of(list(SMALL)[20:])}[ -]?{DIGIT_WORD}|{one_of(SMALL)})\b"
SCALE = rf"{one_of(SCALES)}\b"
SPELLED = (
    rf"(?:{UNDER_100}|(?:an? )?(?!k\b|mil\b|bn\b){SCALE})(?: {SCALE}(?:,? (?:and )?{UNDER_100})?)*"
    rf"(?:(?<=hundred)(?: and)? {UNDER_100}| point(?: {DIGIT_WORD}\b)+)?"
)
DIGITS = (
    r"[0-9]{1,3}(?:[,.'’ _][0-9]{3}(?![0-9])){1,5}(?:[.,][0-9]{1,9})?|[0-9]{1,2}(?:,[0-9]{2}){1,4},[0-9]{3}"
    r"|[0-9]{1,18}(?:[.,][0-9]{1,12})?|(?<!\w)\.[0-9]{1,12}"
)
UNIT = rf"{one_of([*UNITS, 'm', 'c', 'f'])}(?![a-z'])"
LONG_UNIT = rf"{one_of(name for name in UNITS if len(name) > 2 or name in ('gb', 'tb', 'kg', 'km', 'hr'))}\b"
HALF = r" and (?:a half|a quarter|three quarters?)\b"
AMOUNT = re.compile(
    rf"""(?P<minus>(?<![\w%])(?:[-−]|minus\ |negative\ ))?(?:(?P<symbol>[$€£¥₹]|\b(?:usd|eur|gbp))\ ?)?
    (?: (?:(?P<whole>[0-9]{{1,9}})\ ?)?(?P<fraction>[½¼¾]|(?<![0-9/])[13]/[248](?![0-9/]))
        (?:\ (?:of\ )?an?\b)?
      | (?<![0-9])(?<![0-9][.,])(?P<digits>{DIGITS})(?![0-9]|[.,][0-9])
        (?:(?P<nth>st|nd|rd|th)\b|\ ?(?P<scale>{SCALE}))?
      | \b(?:(?:an?|one|every)\ )?(?P<idiom>{one_of(IDIOMS)})\b
        (?:\ of)?(?:(?<!ce)\ an?\b)?(?:\ point\b)?
      | \b(?P<ordinal>(?:(?:twenty|thirty)[\ -](?!second))?{one_of(ORDINALS)})\b
      | \b(?P<spelled>(?-x:{SPELLED}))
      | \b(?P<article>an\ extra|another|an?|every\ other|every|each|the)
        (?=\ (?:full\ |whole\ |business\ )?(?:{LONG_UNIT}|degree\b))
      | \b(?={LONG_UNIT}(?-x:{HALF}))
      | \b(?P<period>{one_of(PERIODS)})\b )
    (?P<half>(?-x:{HALF}))?(?:\ (?P<late_scale>{SCALE}))?
    (?:(?:\ (?P<more>more|extra|fewer|less)|\ (?:full|whole|business|working|calendar))?[\ -]?(?P<unit>{UNIT})
       (?P<late_half>(?-x:{HALF}))?)?(?P<below>\ below\ zero)?""",
    re.I | re.X | re.A,
)
PRONOUN = re.compile(r"\b(?:the|that|this|which|any|no) one$", re.I)
ISO_DURATION = re.compile(r"\bP(?=T?\d)(\d+Y)?(\d+M)?(\d+W)?(\d+D)?(T(\d+H)?(\d+M)?(\d+(\.\d+)?S)?)?\b", re.I)


@functools.lru_cache(maxsize=64)
def amounts_in(text: str, locale: str | None) -> list[Found]:
    """Each reading is a Decimal, in the unit as typed."""
    joined: list[Found] = []
    for found in (_amount(match, locale) for match in AMOUNT.finditer(text)):
        if joined and (both := _compound(joined[-1], found, text)):
            joined[-1] = both
        else:
            if joined and re.fullmatch(r" ?(-|–|to) ?", text[joined[-1].end : found.start]):
                joined[-1] = _start_of_range(joined[-1], found, text)
            joined.append(found)
    return joined


def _amount(match: re.Match[str], locale: str | None) -> Found:
    part = {name: (text or "").lower() for name, text in match.groupdict().items()}
    doubt, unit = 0.0, part["unit"] or part["symbol"] or PERIODS.get(part["period"], "")
    if part["digits"]:
        readings = _digits(part["digits"], locale)
    elif fraction := part["fraction"]:
        share = FRACTIONS.get(fraction) or Decimal(fraction[0]) / int(fraction[2])
        readings = [int(part["whole"] or 0) + share]
    elif part["spelled"]:
        readings = [spelled(part["spelled"])]
        doubt = 0.6 * bool(not unit and PRONOUN.search(match.string, max(0, match.start() - 6), match.end()))
    elif part["idiom"]:
        readings, doubt = [Decimal(IDIOMS[part["idiom"]])], 0 if unit else 0.2
        unit = unit or ("times" if part["idiom"] in FACTORS else "")
    elif part["ordinal"]:
        readings, doubt = [Decimal(ordinal(part["ordinal"]))], 0.4
    else:
        readings = [Decimal(2 if part["article"] == "every other" else 1)]
        doubt = 0.4 * (part["article"] in ("the", "another", "an extra"))
    extra = Decimal(IDIOMS.get(re.sub("^ and (a )?", "", part["half"] or part["late_half"]), 0))
    factor = SCALES.get(part["scale"] or part["late_scale"], 1) * (
        -1 if part["minus"] or part["below"] else 1
    )
    glued = match.string[match.start() - 1 : match.start()].isalpha()
    doubt = 0.6 if glued else 0.4 if part["more"] else doubt
    return Found(*match.span(), tuple((r + extra) * factor for r in readings), doubt, unit)


def _digits(text: str, tag: str | None) -> list[Decimal]:
    """Only a lone separator before three digits needs the locale."""
    text = re.sub("['’ _]", "", text)
    marks = re.findall("[.,]", text)
    whole = Decimal(re.sub("[.,]", "", text))
    if not marks or (len(marks) > 1 and len(set(marks)) == 1):
        return [whole]
    before, _, after = text.rpartition(marks[-1])
    fractional = Decimal(f"{re.sub('[.,]', '', before)}.{after}")
    if len(marks) > 1 or len(after) != 3 or not 0 < len(before) <= 3 or before.startswith("0"):
        return [fractional]
    if locale := locale_of(tag):
        return [fractional if marks[0] == get_decimal_symbol(locale) else whole]
    return [whole, fractional] if marks[0] == "," else [fractional, whole]


def spelled(text: str) -> Decimal:
    whole, _, decimals = text.lower().partition(" point ")
    total = group = 0
    for word in re.findall(one_of([*SMALL, *SCALES]), whole):
        if word in SMALL:
            group += SMALL[word]
        elif SCALES[word] < 1000:
            group = (group or 1) * SCALES[word]
        else:
            total, group = total + (group or 1) * SCALES[word], 0
    return Decimal(f"{total + group}.{''.join(str(SMALL[word]) for word in decimals.split())}")


def ordinal(text: str) -> int:
    """Of "21st" or "twenty-first"."""
    if digits := re.match(r"[0-9]+", text):
        return int(digits[0])
    tens = {"twenty": 20, "thirty": 30}.get(text.strip()[:6], 0)
    return tens + ORDINALS[text.strip()[6 if tens else 0 :].strip(" -")]


def _compound(first: Found, second: Found, text: str) -> Found | None:
    """Joins "1 hour and 30 minutes", "1h30" and "5 dollars 50 cents"."""
    if _is_spoken_price(first, second, text):
        hundreds = first.readings[0] * 100 + second.readings[0]
        return Found(first.start, second.end, (hundreds / 100, hundreds), 0.4, second.unit)
    between = text[first.end : second.start]
    large = UNITS.get(first.unit if first.unit != "m" else "minute")
    implied = {"hour": "minute", "minute": "second"}.get(large.name, "") if large else ""
    small = UNITS.get(
        "minute" if second.unit == "m" else second.unit or ("" if "and" in between else implied)
    )
    if not large or not small or between.strip() not in ("", "and") or large.family != small.family:
        return None
    if small.size * second.readings[0] >= large.size or small.size >= large.size:
        return None
    total = first.readings[0] * large.size / small.size + second.readings[0]
    return Found(first.start, second.end, (total,), first.doubt, small.name)


def _start_of_range(first: Found, second: Found, text: str) -> Found:
    """In "60-80k" and "2 to 3 weeks", the first amount borrows the second's scale and unit."""
    thousands = re.search(r"[0-9]k\b", text[second.start : second.end], re.I) and first.readings[0] < 1000
    readings = tuple(amount * (1000 if thousands else 1) for amount in first.readings)
    return replace(first, readings=readings, unit=first.unit or second.unit)


def _is_spoken_price(first: Found, second: Found, text: str) -> bool:
    """Such as "six ninety-nine", which is 6.99 or 699."""
    in_words = text[first.start].isalpha() and text[second.start].isalpha() and not first.doubt
    return (
        text[first.end : second.start] == " "
        and in_words
        and not first.unit
        and first.readings[0] < 100
        and 10 <= second.readings[0] < 100
    )


def numbers_for(field: Field, text: str, locale: str | None) -> Iterator[Found]:
    """The amounts that can be put in this field's unit. Bounds are for the rules to judge."""
    for found in amounts_in(text, locale):
        converted = [made for amount in found.readings if (made := convert(amount, found.unit, field))]
        if not converted:
            continue
        amounts, doubt = [amount for amount, _ in converted], max(found.doubt, converted[0][1])
        if field.kind == "int":
            whole = [amount for amount in amounts if amount == amount.to_integral()]
            if not whole and amounts[0] != found.readings[0] and abs(amounts[0]) > 1:
                whole, doubt = [amounts[0].to_integral()], max(doubt, 0.4)
            amounts = whole or amounts[:1]
        yield replace(found, readings=tuple(as_json(amount, field) for amount in amounts), doubt=doubt)


def as_json(amount: Decimal, field: Field) -> Any:
    """A Decimal field takes text, so that no digit is lost."""
    if len(amount.as_tuple().digits) > 24:  # what a division left over
        amount = Decimal(f"{amount:.4f}").normalize()
    if field.kind == "decimal" and (field.schema.get("type") != "number" or _float_rounds(amount)):
        return f"{amount:f}"
    return int(amount) if amount == amount.to_integral() else float(amount)


def _float_rounds(amount: Decimal) -> bool:
    return Decimal(repr(float(amount))) != amount


def seconds_in(text: str, locale: str | None) -> Iterator[Found]:
    for found in amounts_in(text, locale):
        unit = UNITS.get("minute" if found.unit == "m" else found.unit)
        if unit and unit.family == "time" and found.readings[0] >= 0:
            yield replace(found, readings=tuple(amount * unit.size for amount in found.readings))


def durations_in(text: str, locale: str | None) -> list[Found]:
    written = [Found(*match.span(), (match[0].upper(),)) for match in ISO_DURATION.finditer(text)]
    for match in re.finditer(r"\b(\d{1,3}):([0-5]\d)(?::([0-5]\d))?\b", text):
        seconds = Decimal(int(match[1]) * 3600 + int(match[2]) * 60 + int(match[3] or 0))
        readings = [seconds] if match[3] else [seconds, seconds / 60]
        written.append(Found(*match.span(), tuple(map(iso_duration, readings))))
    said = (replace(f, readings=tuple(map(iso_duration, f.readings))) for f in seconds_in(text, locale))
    return longest([*written, *said])
