"""Fields and values as a model is shown them: short, and within a bound however large the class."""

from __future__ import annotations

import functools
import json
from collections.abc import Iterable
from typing import Any

from confiqure.playbook.display import clipped, in_words, public
from confiqure.playbook.fields import Field
from confiqure.playbook.values import UNSET, effective, value_at

Json = dict[str, Any]

LISTED_WHOLE, SHORTLIST = 30, 12
"""A class with more fields than the first is shown as an index, and a shortlist for each message."""
MAX_INDEX, MAX_MEMBERS, MAX_VALUE = 340, 40, 400
TYPE_NAMES = {
    "time": "HH:MM",
    "date": "YYYY-MM-DD",
    "duration": "ISO 8601 duration",
    "phone": "E.164 phone",
    "timezone": "IANA zone",
    "country": "ISO country code",
    "currency": "ISO currency code",
}


def is_big(root: Field) -> bool:
    return len(leaves_of(root)) > LISTED_WHOLE


@functools.lru_cache(maxsize=256)
def leaves_of(root: Field) -> list[Field]:
    return list(root.leaves())


def lines(fields: Iterable[Field]) -> str:
    return "\n".join(line for field in fields for line in _lines(field))


def index(root: Field) -> str:
    return clipped(
        ", ".join(name + (".*" if f.kind == "object" else "") for name, f in root.children.items()), MAX_INDEX
    )


def _lines(field: Field) -> list[str]:
    notes = [_type(field) + _default(field)]
    notes += (
        ["required"]
        if field.required and field.name != "*" and field.parent and not field.parent.nullable
        else []
    )
    notes += ["read-only"] if field.system_only else [f"needs {gate.requires}" for gate in field.gates]
    if (union := field.parent) and union.tag and field is not union.tag:
        tags = [str(tag) for tag, members in union.variants.items() if members.get(field.name) is field]
        notes.append(f"if {union.tag.name}={'|'.join(tags)}")
    about = " ".join(filter(None, [field.description, *(f"({word})" for word in field.aliases)]))
    own = f"{_path(field)}: {', '.join(notes)}" + (f" # {clipped(about, 200)}" if about else "")
    inner = field.item.leaves() if field.item and field.item.kind == "object" else ()
    return [own, *(line for child in inner for line in _lines(child))]


def _path(field: Field) -> str:
    """With N for a list's index, and KEY for a dict's key."""
    if field.parent is None:
        return ""
    name = field.name if field.name != "*" else "N" if field.parent.kind == "list" else "KEY"
    return f"{_path(field.parent)}.{name}".removeprefix(".")


def _default(field: Field) -> str:
    if field.default in (None, [], {}):
        return ""
    if field.format == "time":
        return f" = {in_words(field, field.default)}"
    plain = isinstance(field.default, str) and (field.kind == "choice" or field.format)
    return f" = {field.default if plain else compact(field.default)}"


def _type(field: Field) -> str:
    if field.secret or field.consent:
        return "secret" if field.secret else "consent"
    if field.kind == "choice":
        return "|".join(
            str(m)
            if field.label(m).lower().replace(" ", "_") == str(m).lower().replace(" ", "_")
            else f"{m}={field.label(m)}"
            for m in field.choices[:MAX_MEMBERS]
        ) + ("|…" if len(field.choices) > MAX_MEMBERS else "")
    if field.item:
        return f"{'list' if field.kind == 'list' else 'map'} of {_type(field.item)}"
    schema = field.schema
    low, high = (
        schema.get(name.lower(), schema.get(f"exclusive{name}", "")) for name in ("Minimum", "Maximum")
    )
    name = TYPE_NAMES.get(field.format, field.format) or field.kind
    name += f" {low}..{high}" if (low, high) != ("", "") else ""
    return name + (f" /{schema['pattern']}/" if "pattern" in schema and not field.format else "")


def compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("</", "<\\/")


def values_of(root: Field, values: Json, fields: Iterable[Field], handed: Iterable[str] = ()) -> Json:
    """Those that are not at their default. A long list is told by its size, and its first items."""
    shown: Json = {}
    full, counted = effective(root, values), tuple(handed)
    for field in fields:
        value = value_at(full, field.path)
        if value is UNSET or (value == field.default and value_at(values, field.path) is UNSET):
            continue
        size = len(value) if isinstance(value, list | dict) else 1
        if field.secret:
            shown[field.path] = "(set)" if value else None
        elif field.path.split(".")[0] in counted:
            shown[field.path] = f"({size} item(s) from the page)"
        else:
            safe = public(field, value[:200] if isinstance(value, list) else value, "(set)")
            text = compact(safe)
            shown[field.path] = (
                safe if len(text) <= MAX_VALUE else f"({size} item(s), cut short) {text[:MAX_VALUE]}"
            )
    return shown
