"""Tells a short free-text value, such as a name, from a sentence that only stands where one was expected."""

from __future__ import annotations

import re

from confiqure.reader.answers import QUOTED, tidy, unquoted
from confiqure.reader.clock import times_in
from confiqure.reader.contacts import emails_in, urls_in
from confiqure.reader.dates import dates_in
from confiqure.reader.finders import values_in
from confiqure.reader.reading import Situation
from confiqure.reader.speech import NEGATIONS, RETRACTIONS, is_question, is_thanks, is_unsure, yes_or_no
from confiqure.reader.targets import Target
from confiqure.reader.words import STOP_WORDS, stems, vocabulary, words

MAX_WORDS = 7
LEAD_IN = re.compile(
    r"^(?:(?:ok|okay|oh|um|sure|yes|yeah|well)[,.]? )*"
    r"(?:(?:it|that|they|we|he|she)(?:'?s|'re| is| are)(?: called| named)?|i'?m called|my name is"
    r"|(?:let'?s |just )?(?:call|name) (?:it|them|us|me)|(?:let'?s )?go with"
    r"|make it|(?:set|change) it to):? ",
    re.I,
)
SIGN_OFF = re.compile(r"(?:[,.]? (?:please|pls|thanks|thank you|thx))*[.!]*$", re.I)
ABBREVIATION = re.compile(r"\b(?:inc|ltd|co|corp|jr|sr|bros|\w\.\w)\.$", re.I)
INSIDE_NAMES = vocabulary("of and the a")
NOT_IN_NAMES = (
    (STOP_WORDS - INSIDE_NAMES)
    | NEGATIONS
    | RETRACTIONS
    | vocabulary(
        """set change update turn switch enable disable add remove delete clear make use put want need like
        prefer keep try find search look get give send show say call go lets off yes yeah yep ok okay
        sure thanks also too only maybe probably perhaps about around near something anything somewhere
        some any works fine sounds wrong again more less other another same different either still
        quit exit continue already one mostly mainly until check called named"""
    )
)


def text_answer(text: str, target: Target, targets: list[Target], situation: Situation) -> str | None:
    lead = LEAD_IN.match(tidy(text[:100]))
    value = text[lead.end() if lead else 0 :].strip()
    if QUOTED.fullmatch(value.removesuffix(".")) and len(QUOTED.findall(value)) == 1:
        return unquoted(value)
    if len(value) > 200:
        return None
    value = " ".join((value if ABBREVIATION.search(value) else SIGN_OFF.sub("", value)).split())
    return value if is_plain_text(value, target, targets, situation) else None


def looks_like_a_name(text: str) -> bool:
    """One word, or several that are each capitalised. Anything else needs the network to agree."""
    parts = text.split()
    if not parts or (text.isalpha() and text.lower() == text.upper()):
        return False  # a script with no capitals, where one word may be a whole sentence
    if len(parts) > 1 and (text.isupper() or re.match(r"(The|A|An) [0-9]", text)):
        return False
    named = [part[0].isupper() or part[0].isdigit() for part in parts]
    linked = all(
        is_named or part in INSIDE_NAMES or part == "&" for is_named, part in zip(named, parts, strict=True)
    )
    return len(parts) == 1 or (
        named[0] and named[-1] and linked and not re.search(r",(?! (Inc|LLC|Ltd))", text)
    )


def is_plain_text(text: str, target: Target, targets: list[Target], situation: Situation) -> bool:
    """A few words with no grammar in them, and with nothing that belongs to another field."""
    text = tidy(text)
    if not 0 < len(text.split()) <= MAX_WORDS or len(text) > 200 or not any(c.isalnum() for c in text):
        return False
    if (
        QUOTED.search(text)
        or is_question(text)
        or is_unsure(text)
        or is_thanks(text)
        or re.search(r"[:;=!] |\w{4}\. ", text)
    ):
        return False
    if yes_or_no(text) is not None and not text.isdigit() and not (target.field.item and len(text) == 1):
        return False
    if " " not in text and not text.replace("'", "").isalpha():
        return not _is_for_another(text, target, targets, situation)  # a code, a path or a handle
    for index, token in enumerate(text.split()):
        titled = index > 0 and token.istitle() and token != "I" and not text.islower()
        if not titled and NOT_IN_NAMES.intersection(words(token)[:1]):
            return False
    return not _is_for_another(text, target, targets, situation)


def _is_for_another(text: str, target: Target, targets: list[Target], situation: Situation) -> bool:
    said, several = set(stems(text)), " " in text
    moments = [*dates_in(text, situation.today, situation.locale), *times_in(text, situation.locale)]
    if any(not f.doubt and f.end - f.start < len(text) for f in moments if several):
        return True
    if several and (emails_in(text) or urls_in(text) or (said & target.naming.title and not text.istitle())):
        return True
    for other in targets:
        if other is target:
            continue
        named = said & other.naming.title
        if named and any(name <= said for name in other.naming.names) and not text.istitle():
            return True
        kind = other.field.item or other.field
        if kind.kind == "choice" or kind.format in ("email", "phone") or named:
            finds = [f for f in values_in(kind, text, situation) if f.doubt <= 0.1]
            if finds and (
                named or not text.istitle() or "," in text or finds[0].end - finds[0].start == len(text)
            ):
                return True
    return False
