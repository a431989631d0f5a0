"""A field's initialiser as the JSON value that stands in while the field is unset."""

from __future__ import annotations

import re
from decimal import Decimal
from typing import Any

from confiqure.declare.dump import dump
from confiqure.declare.java.classes import JavaClass
from confiqure.declare.java.constants import Computed, Made
from confiqure.declare.java.enums import json_values
from confiqure.declare.java.factories import Member

Json = dict[str, Any]

MADE_AFRESH = re.compile(
    r"[\w.]*\b(now|randomUUID|systemDefault|getDefault|currentTimeMillis)\(.*|new [\w.]*Date\(\)", re.DOTALL
)
"""Initialisers that have no one value, however well they are understood."""


def as_json(value: Any, schema: Json) -> Any:
    """Raises `Computed` for an object that only its constructor could make."""
    if "anyOf" in schema:
        schema = schema["anyOf"][0]
    if isinstance(value, Member):
        return json_values(value.enum)[value.name] if isinstance(value.enum, JavaClass) else value.name
    if isinstance(value, Made):
        return _made(value, schema)
    if isinstance(value, list):
        return [as_json(item, schema.get("items", {})) for item in value]
    if isinstance(value, dict):
        items = schema.get("additionalProperties", {})
        return {str(as_json(key, {})): as_json(item, items) for key, item in value.items()}
    if isinstance(value, Decimal):
        return format(value, "f")
    return "UTC" if value == "Z" and schema.get("format") == "timezone" else dump(value)


def _made(made: Made, schema: Json) -> Json:
    """`new Section()` has its fields' defaults. A record takes its components in order."""
    fields = schema.get("properties")
    if fields is None or made.cls.declared("compact_constructor_declaration"):
        raise Computed
    if made.cls.kind == "record":
        if len(made.arguments) != len(fields):
            raise Computed
        return {
            name: as_json(given, fields[name]) for name, given in zip(fields, made.arguments, strict=True)
        }
    if made.arguments:
        raise Computed
    return {name: field["default"] for name, field in fields.items() if "default" in field}


def zero_of(schema: Json) -> Any:
    """What Java gives a primitive with no initialiser. None if its own constraints refuse that."""
    if schema["type"] == "boolean":
        return None if schema.get("const") else False
    closed = schema.get("minimum", 0) <= 0 <= schema.get("maximum", 0)
    opened = schema.get("exclusiveMinimum", -1) < 0 < schema.get("exclusiveMaximum", 1)
    return 0 if schema["type"] != "string" and closed and opened else None
