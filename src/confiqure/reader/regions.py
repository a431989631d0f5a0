"""Countries, currencies, languages and time zones, by code or by name. The names are CLDR's, via Babel."""

from __future__ import annotations

import functools
import re
import zoneinfo
from collections.abc import Iterator

from babel import Locale
from babel.core import get_global
from babel.numbers import get_territory_currencies
from rapidfuzz import process
from rapidfuzz.distance import OSA

from confiqure.reader.found import Found, locale_of, longest, phrases_in, region_of
from confiqure.reader.words import STOP_WORDS, vocabulary, words

Names = dict[str, tuple[str, ...]]

NOT_COUNTRIES = vocabulary("EU EZ UN QO XA XB ZZ AC CP CQ DG EA IC TA")
OTHER_COUNTRY_NAMES = {
    "US": "usa, u s, u s a, america, the us, the states, united states of america",
    "GB": "uk, u k, britain, great britain, england, scotland, wales, northern ireland",
    "NL": "holland",
    "AE": "uae, emirates",
    "KR": "korea",
    "CZ": "czech republic",
    "TR": "turkey",
    "HK": "hong kong",
    "MO": "macau, macao",
    "MM": "myanmar, burma",
    "CI": "ivory coast",
    "DE": "deutschland",
    "NZ": "nz",
    "PS": "palestine",
}
OTHER_CURRENCY_NAMES = {
    "GBP": "pound, pounds, sterling, pound sterling, pounds sterling, quid",
    "AUD": "aussie dollars",
    "NZD": "kiwi dollars",
    "CNY": "rmb, renminbi",
    "USD": "american dollars, u s dollars",
}
USUAL_CURRENCY = {"dollar": "USD", "buck": "USD", "rupee": "INR", "franc": "CHF", "won": "KRW"}
SYMBOLS = {"€": "EUR", "£": "GBP", "¥": "JPY", "₹": "INR"}
OTHER_ZONE_NAMES = {
    "UTC": "utc, gmt, zulu, universal",
    "America/New_York": "eastern, est, edt, et, east coast, nyc, boston, miami, atlanta, philadelphia",
    "America/Chicago": "central, cst, cdt, ct, dallas, houston, austin, texas, minneapolis",
    "America/Denver": "mountain, mst, mdt, mt, colorado, salt lake city",
    "America/Los_Angeles": "pacific, pst, pdt, pt, west coast, la, california, san francisco, seattle",
    "America/Phoenix": "arizona",
    "America/Anchorage": "alaska",
    "Pacific/Honolulu": "hawaii, hst",
    "Europe/London": "bst, british, manchester, edinburgh",
    "Europe/Berlin": "cet, cest, central european, germany, german, munich, frankfurt, hamburg",
    "Europe/Madrid": "spain, barcelona",
    "Europe/Lisbon": "portugal",
    "Europe/Rome": "milan",
    "Asia/Kolkata": "ist, india, indian, mumbai, delhi, new delhi, bangalore, bengaluru, chennai",
    "Asia/Shanghai": "china, beijing",
    "Asia/Tokyo": "jst",
    "Asia/Singapore": "sgt",
    "Australia/Sydney": "aest, aedt",
    "Pacific/Auckland": "nzst, nzdt, new zealand, nz, wellington",
}
CODES_THAT_ARE_WORDS = STOP_WORDS | vocabulary(
    "no pm ad id ok hi go tv ai all top try cup pen mad sos bob gel"
)
ZONE_TAIL = re.compile(r"( (standard|daylight|summer))?( time ?zone| time| tz)?\b", re.I)
CONTINENTS = vocabulary("Africa America Asia Atlantic Australia Europe Indian Pacific")


def _listed(table: dict[str, str]) -> Names:
    return {name: (code,) for code, names in table.items() for name in names.split(", ")}


def _key(name: str) -> str:
    return " ".join(words(name.replace("&", "and")))


def _locales(tag: str | None) -> list[Locale]:
    return [locale for locale in (locale_of(tag), locale_of("en")) if locale]


@functools.lru_cache(maxsize=32)
def country_names(tag: str | None) -> Names:
    return _listed(OTHER_COUNTRY_NAMES) | {
        spelling: (code,)
        for locale in _locales(tag)
        for code, name in locale.territories.items()
        if code.isalpha() and code not in NOT_COUNTRIES
        for spelling in (_key(name), " ".join(words(name)))
    }


@functools.lru_cache(maxsize=32)
def currency_names(tag: str | None) -> Names:
    """A short name such as "pesos" is the user's own currency if it fits, and else any that it fits."""
    used = {code for (country,) in country_names(None).values() for code in get_territory_currencies(country)}
    own = get_territory_currencies(region_of(tag) or "ZZ")
    names: Names = {}
    for locale in _locales(tag):
        for code in sorted(used):
            plurals = locale._data["currency_names_plural"].get(code, {}).values()
            for name in {_key(name) for name in (locale.currencies.get(code, code), *plurals)}:
                for key in {name, name.rpartition(" ")[2]}:
                    names[key] = tuple(dict.fromkeys((*names.get(key, ()), code)))
    for key, codes in names.items():
        usual = USUAL_CURRENCY.get(key.removesuffix("s"))
        names[key] = tuple(code for code in codes if code in own) or ((usual,) if usual else codes[:8])
    return names | _listed(OTHER_CURRENCY_NAMES)


@functools.lru_cache(maxsize=32)
def zone_names(tag: str | None) -> Names:
    every = sorted(zoneinfo.available_timezones() - {"localtime", "Factory"})
    by_country = get_global("territory_zones")
    names: Names = {
        name: tuple(by_country[code])
        for name, (code,) in country_names(tag).items()
        if len(by_country.get(code, ())) == 1
    }
    names |= {_key(z.rpartition("/")[2]): (z,) for z in every if z.partition("/")[0] in CONTINENTS}
    modern = {z: get_global("zone_aliases").get(z, z) for z in every if z.partition("/")[0] not in CONTINENTS}
    names |= {_key(z): (modern.get(z, z),) for z in every if "/" in z and "GMT" not in z}
    return names | _listed(OTHER_ZONE_NAMES)


def _named(text: str, names: Names) -> Iterator[Found]:
    """A slip of one letter is forgiven where the name is all that was typed."""
    for start, end, codes in phrases_in(text, names, 7):
        yield Found(start, end, codes)
    if 5 < len(text) < 30 and (
        near := process.extractOne(_key(text), list(names), scorer=OSA.distance, score_cutoff=1)
    ):
        yield Found(0, len(text), names[near[0]], 0.1 * near[1])


def _codes(text: str, names: Names, size: int) -> Iterator[Found]:
    known = {code for codes in names.values() for code in codes}
    for match in re.finditer(rf"(?<![\w'@./-])[A-Za-z]{{{size}}}(?![\w'@])", text):
        shouted = match[0].isupper() and (not text.isupper() or len(text) == size)
        wordlike = match[0].lower() in CODES_THAT_ARE_WORDS
        if match[0].upper() in known and (shouted or not wordlike or text.lower() == "us"):
            yield Found(*match.span(), (match[0].upper(),), 0 if shouted or size == 3 else 0.2)


@functools.lru_cache(maxsize=64)
def countries_in(text: str, locale: str | None) -> list[Found]:
    return longest([*_named(text, country_names(locale)), *_codes(text, country_names(locale), 2)])


@functools.lru_cache(maxsize=64)
def currencies_in(text: str, locale: str | None) -> list[Found]:
    names = currency_names(locale)
    signs = [
        Found(*match.span(), names["dollar"] if match[0] == "$" else (SYMBOLS[match[0]],))
        for match in re.finditer("[$€£¥₹]", text)
    ]
    return longest([*_codes(text, names, 3), *_named(text, names), *signs])


@functools.lru_cache(maxsize=64)
def zones_in(text: str, locale: str | None) -> list[Found]:
    finds = []
    for found in _named(text, zone_names(locale)):
        tail = ZONE_TAIL.match(text, found.end)
        finds.append(Found(found.start, tail.end() if tail else found.end, found.readings, found.doubt))
    for match in re.finditer(
        r"\b(etc/)?(?:utc|gmt) ?([+-]) ?(0?[1-9]|1[0-2])(?::?00)?(?![0-9:.])", text, re.I
    ):
        sign = match[2] if match[1] else "-" if match[2] == "+" else "+"  # the Etc zones count westwards
        finds.append(Found(*match.span(), (f"Etc/GMT{sign}{int(match[3])}",)))
    return [f for f in longest(finds) if not re.match(r" ?[+-] ?[0-9]", text[f.end :])]


def names_of_codes(codes: list[str]) -> dict[str, list[str]]:
    """English names for an enum whose members are all codes of languages, of countries or of currencies."""
    english = Locale("en")
    for table in (english.currencies, english.languages, english.territories):
        cased = [c.split("-")[0].split("_")[0] if table is english.languages else c.upper() for c in codes]
        if all(code in table and len(code) == (3 if table is english.currencies else 2) for code in cased):
            if table is english.languages:
                return {code: [table[key]] for code, key in zip(codes, cased, strict=True)}
            names = currency_names(None) if table is english.currencies else country_names(None)
            return {code: [name for name, of in names.items() if code.upper() in of] for code in codes}
    return {}
