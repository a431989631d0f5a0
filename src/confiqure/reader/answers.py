"""Text that is nothing but a value for one field."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from itertools import islice, product
from typing import Any

from confiqure.playbook.fields import Field
from confiqure.reader.clock import clock_seconds
from confiqure.reader.finders import NUMERIC, is_free_text, items_in, values_in
from confiqure.reader.found import Found
from confiqure.reader.reading import Situation
from confiqure.reader.speech import phrase, yes_or_no
from confiqure.reader.targets import naming
from confiqure.reader.words import stem, vocabulary, words

SURE = 0.3
"""The most doubt that a parser may have about a value that stands alone."""
FILLER = vocabulary(
    """please pls plz thanks thank you thx ty cheers ok okay oh um umm uh hmm well just its it is thats
    that the a an make set to use lets go with for say i id we wed ill want like take pick choose prefer
    think guess reckon about around roughly approx approximately ish fine good great works will would do
    be should sounds at on in by via my our yes yeah yep sure then probably usually exactly im were are
    actually"""
)
JOINERS = vocabulary("and n plus also both or")
EVERYTHING = re.compile(r"(?:all|everything|all of (?:them|those|the above)|every one|both)(?: please)?")
ALL_BUT = re.compile(
    r"(?:all|every(?:thing| ?day| ?one)?)(?: of them)? (?:but|except|apart from) (.{1,200})", re.I
)
NOTHING = re.compile(
    r"(?:none|nothing|none of (?:them|those)|neither|nobody|no one|empty)(?: please| thanks)?"
)
QUOTED = re.compile(r"""(?<!\w)(?:"([^"]+)"|“([^”]+)”|'(.+?)'|‘(.+?)’|`([^`]+)`)(?!\w)""", re.S)
SEPARATOR = re.compile(r" ?(?:[,;\n]\s*(?:and\s)?|\sand\s|\s&\s)\s*", re.I)
BETWEEN_PLACES = re.compile(
    r"^(?:from|between) |[,;]\s*|\s(?:to|until|and|by|x|-)\s|(?<=[0-9m])[–x×](?=[0-9])", re.I
)


def tidy(text: str) -> str:
    """Evens out look-alike characters, one for one, so that positions still hold in the original."""
    return text.translate(LOOK_ALIKES)


LOOK_ALIKES = str.maketrans(
    "’\u00a0\u202f\u2009\u200b\t\r\u2011\u2212０１２３４５６７８９", "'      --0123456789"
)


def read_value(text: str, field: Field, situation: Situation) -> list[Any]:
    """The readings of a form input or a card's answer: none, one, or several if it is ambiguous."""
    text = text.strip()
    if not text or field.secret or field.kind == "object" or field.holds_objects:
        return []
    if field.kind == "any" and (field.alternatives or field.positions):
        return _read_parts(text, field, situation)
    if is_free_text(field):
        return [text]
    if field.kind == "bool":
        return [] if (answer := yes_or_no(text)) is None else [answer]
    if field.kind in ("list", "dict"):
        whole = (
            read_items(text, field, situation)
            if field.kind == "list"
            else read_entries(text, field, situation)
        )
        return [] if whole is None else [whole]
    found = lone_value(text, field, situation)
    return list(found.readings) if found else []


def _read_parts(text: str, field: Field, situation: Situation) -> list[Any]:
    """A tuple, place by place; or a union with no tag, as the first of its types that fits, text last."""
    if field.positions:
        pieces = [piece for piece in BETWEEN_PLACES.split(text[:2000].strip("[]() ")) if piece]
        parts = [read_value(unquoted(p), f, situation) for p, f in zip(pieces, field.positions, strict=False)]
        fits = len(pieces) == len(field.positions)
        return [list(values) for values in islice(product(*parts), 4)] if fits else []
    for option in sorted(field.alternatives, key=lambda f: (is_free_text(f), f.kind == "choice")):
        readings = read_value(text, option, situation)
        if readings := [r for r in readings if option.kind != "int" or isinstance(r, int)]:
            return readings
    return []


def lone_value(text: str, field: Field, situation: Situation, current: Any = None) -> Found | None:
    """The one typed value in the text, if every other word is filler or is the field's own."""
    if len(text) > (2100 if field.format == "uri" else 300):
        return None
    text = " ".join(tidy(text).split())
    finds = values_in(field, text, situation, asked=True)
    if not finds and field.kind == "choice" and re.fullmatch("[0-9]{1,2}", text):
        numbered = any(re.search("[0-9]", str(member)) for member in field.choices)
        return None if numbered else lone_value(f"option {text}", field, situation)
    fitting = [f for f in finds if f.doubt <= SURE and only_filler(text, [f], field, situation.assistant)]
    if len(fitting) != 1:
        return None
    found = fitting[0]
    if field.format == "time" and found.unit and _is_as_written(found.readings, current):
        return Found(found.start, found.end, found.readings[:1])
    return found


def _is_as_written(readings: tuple[str, ...], current: Any) -> bool:
    """ "9:30" is in the morning, unless the present value is in the evening. "5:30" could be either."""
    now, gaps = clock_seconds(current), []
    for reading in readings if now is not None else ():
        gap = abs((clock_seconds(reading) or 0) - (now or 0))
        gaps.append(min(gap, 86400 - gap))
    return gaps[0] == min(gaps) if gaps else readings[0] >= "06"


def without(text: str, finds: list[Found]) -> str:
    for found in finds:
        text = text[: found.start] + " " * (found.end - found.start) + text[found.end :]
    return text


def only_filler(text: str, finds: list[Found], field: Field, question: str = "") -> bool:
    rest = without(text, finds)
    own = naming(field).title
    if field.kind in NUMERIC and (counted := re.search(r"how many (\w+)", question, re.I)):
        own |= {stem(counted[1].lower())}
    allowed = FILLER | JOINERS if len(finds) > 1 else FILLER
    stray = re.search(r"[?<>=+*/@^%$]|(?<!\s)-(?!\s)", rest)
    return not stray and all(word in allowed or stem(word) in own for word in words(rest))


def read_items(text: str, field: Field, situation: Situation) -> list[Any] | None:
    item = field.item or field
    if len(text) < 40 and NOTHING.fullmatch(phrase(text)) and "none" not in map(str, item.choices):
        return []
    if is_free_text(item):
        pieces = SEPARATOR.split(text) if not re.search("[,;\n]", text) else re.split(r"[,;\n]", text)
        if len(pieces) > 1 and re.search("[,;]", text):
            pieces[-1:] = re.split(r"(?i)(?:^|\s)and\s", pieces[-1], maxsplit=1)
        return list(dict.fromkeys(unquoted(piece.strip()) for piece in pieces if piece.strip())) or None
    if item.choices and (excepted := ALL_BUT.fullmatch(text)):
        left_out = read_items(excepted[1], field, situation)
        return left_out and [member for member in item.choices if member not in left_out]
    items: list[Any] = []
    for line in tidy(text).splitlines() if len(text) < 2000 else re.split(r"[,;\n]", tidy(text))[:1000]:
        finds = items_in(field, line[:2000], situation, [], True)
        if not finds and item.choices and EVERYTHING.fullmatch(phrase(line)):
            return list(item.choices) if "both" not in line.lower() or len(item.choices) == 2 else None
        if len(line) > 2000 or any(f.doubt > SURE for f in finds) or not only_filler(line, finds, field):
            return None
        items += [value for found in finds for value in found.readings]
    return list(dict.fromkeys(items)) if items and len(re.findall(r"[,;\n]", text)) < 1000 else None


def read_entries(text: str, field: Field, situation: Situation) -> dict[str, Any] | None:
    """Entries as "key: value" or "key = value", split by commas or lines; or a JSON object."""
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(text), dict):
            return parsed
    entries, text = {}, "\n".join(filter(None, map(str.strip, text.splitlines())))
    pieces = re.split(r"(?:[,;\n]|\sand\s)\s*(?=[^,;\n:=]{1,80}(?:=|:(?!//|[0-9]{2}\b)))", text)
    for piece in pieces:
        entry = re.fullmatch(r"\s*([^:=\n]{1,80}?) ?(?:=>?|->|:(?!//))(.+)", piece, re.S)
        if entry is None or field.item is None or len(pieces) > 200:
            return None
        readings = read_value(unquoted(entry[2].strip()), field.item, situation)
        if len(readings) != 1:
            return None
        entries[unquoted(entry[1])] = readings[0]
    return entries


def unquoted(text: str) -> str:
    quoted = QUOTED.fullmatch(text.removesuffix("."))
    return quoted[quoted.lastindex or 0] if quoted else text
