"""Reading what is said of a list's or dict's new item, as in "Massage, price 80" and "us with price 9"."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

from confiqure.chat.other_items import name_field
from confiqure.playbook.fields import Field
from confiqure.playbook.values import Place, with_value, within
from confiqure.reader.answers import QUOTED, unquoted
from confiqure.reader.plain import read_plainly
from confiqure.reader.reading import Situation
from confiqure.reader.targets import targets_of
from confiqure.reader.words import stems

Json = dict[str, Any]

BETWEEN = re.compile(r"([,;:] | (?:with|and)(?: the| an?)? )")
NAMING = re.compile(r"(?:(?:the )?(?:name|code|key)(?::| is)|call it|it['’]?s(?: called)?) ", re.I)
MAX_PIECES, MAX_KEY_WORDS = 8, 5


def read_item(text: str, holder: Place, field: Field, now: Situation) -> tuple[Json, bool]:
    """Its values, and whether those are all that was said. None of them is a part of a longer one."""
    in_list = holder.field.kind == "list"
    item = holder.child(0 if in_list else "new", field)
    empty = with_value(now.values, holder.steps, [{}] if in_list else {"new": {}})
    fields = [f"{item.path}.{name}" for name in field.children]
    named = name_field(field) if in_list else None
    needed = [named] if named else [child for child in field.children.values() if child.required]
    first = [f"{item.path}.{needed[0].name}"] if len(needed) == 1 else fields

    def writes_of(piece: str, is_first: bool) -> Json:
        for asked in [fields, first] if is_first else [fields]:  # only the first piece can be a bare name
            situation = replace(now, values=empty, asked=asked, assistant="")
            targets = [target for target in targets_of(situation) if within(target.path, item.path)]
            if (reading := read_plainly(piece, targets, situation)) and reading.settled:
                return {path.removeprefix(f"{item.path}."): value for path, value in reading.writes.items()}
        return {}

    parts = ["", *BETWEEN.split(text)] if text else []
    read: list[tuple[str, Json]] = []
    whole = len(parts) <= 2 * MAX_PIECES
    for between, piece in zip(parts[::2], parts[1::2], strict=True) if whole else ():
        writes = writes_of(piece, not read)
        if writes and not any(writes.keys() & earlier.keys() for _, earlier in read):
            read.append((piece, writes))
            continue
        # It may go on with the piece before it, as in "March 4, 2028". If not, that one is in doubt too.
        before, earlier = read.pop() if read else ("", {})
        joined = writes_of(before + between + piece, not read) if earlier else {}
        if not joined or joined.keys() != earlier.keys():
            read, whole = [(said, other) for said, other in read if not other.keys() & writes.keys()], False
            break
        read.append((before + between + piece, joined))
    values: Json = {}
    for path, value in (write for _, writes in read for write in writes.items()):
        values = with_value(values, tuple(path.split(".")), value)
    return values, whole


def read_entry(text: str, holder: Place, field: Field, now: Situation) -> tuple[str, Json, bool]:
    """The same for a dict, with its key first. That is empty if it is unclear."""
    text = text[naming_it.end() :] if (naming_it := NAMING.match(text)) else text
    if quoted := QUOTED.match(text):
        rest = text[(BETWEEN.match(text, quoted.end()) or quoted).end() :]
        return unquoted(quoted[0]), *read_item(rest.strip(), holder, field, now)
    titles = {word for child in field.below() for word in stems(child.title)}
    before_fields = (m for m in re.finditer(r" (?=(\w+) )", text) if titles.intersection(stems(m[1])))
    breaks = (m for m in BETWEEN.finditer(text) if not m[0].startswith(" and "))  # as in "Turks and Caicos"
    cuts = sorted(match.span() for match in (*breaks, *before_fields))[:MAX_PIECES]
    for start, end in cuts:
        values, whole = read_item(text[end:], holder, field, now)
        if whole and _can_be_a_key(text[:start]):
            return text[:start].removesuffix(" and"), values, True
    is_all_key = not cuts and _can_be_a_key(text)
    return text if is_all_key else "", {}, is_all_key or not text


def _can_be_a_key(text: str) -> bool:
    """ "Site 2" can, but "uk 9" and "UK costs 9" end in a value."""
    size = len(text.split())
    holds_a_value = re.search(r" \d", text) and (size > 2 or text[0].islower())
    return bool(re.fullmatch(r"\w[\w .&/-]*", text)) and size <= MAX_KEY_WORDS and not holds_a_value
