"""Bean Validation's constraints, and Hibernate's, as JSON Schema keywords."""

from __future__ import annotations

import re
from decimal import Decimal
from typing import Any

from confiqure.declare.java.annotations import Annotation
from confiqure.declare.java.patterns import json_pattern

Json = dict[str, Any]

NOT_NULL = ("NotNull", "NonNull", "Nonnull", "NotBlank", "NotEmpty")
NOT_BLANK = r"^\s*\S"
"""Anchored, so that it can be joined with another pattern."""
SIGNS = {
    "Positive": "exclusiveMinimum",
    "PositiveOrZero": "minimum",
    "Negative": "exclusiveMaximum",
    "NegativeOrZero": "maximum",
}
SIZES = {"string": "Length", "array": "Items", "object": "Properties"}
FORMATS = {"Email": "email", "URL": "uri", "UUID": "uuid"}
UNENFORCED = ("Past", "PastOrPresent", "Future", "FutureOrPresent", "DurationMin", "DurationMax", "Null")
LARGEST_INT, LARGEST_LONG = 2**31 - 1, 2**63 - 1


def always_applied(annotations: list[Annotation]) -> list[Annotation]:
    """Without those that hold only for some validation groups."""
    return [a for a in annotations if "Default" in (a.words("groups") or ["Default"])]


def constrained(schema: Json, annotations: list[Annotation]) -> Json:
    """A copy with every constraint in it. Of two bounds, the tighter one stays."""
    result = dict(schema)
    for annotation in annotations:
        keywords = _keywords(annotation, schema)
        if keywords is None:
            (annotation.via or annotation).warn(
                "is not enforced in the chat. Check it when you read the record."
            )
        for name, value in (keywords or {}).items():
            if name in result and re.match("min|max|exclusive", name):
                value = (max if "min" in name.lower() else min)(value, result[name])
            elif name == "pattern" and name in result:
                value = f"^(?=(?:{result[name]}))(?:{value})"
            elif name == "x-cq":
                value = {**result.get(name, {}), **value}
            result[name] = value
    if result.get("type") == "integer" and result.keys() >= {"minimum", "maximum"}:
        result.pop("format", None)  # its own bounds say more than its width
    return result


def _keywords(annotation: Annotation, schema: Json) -> Json | None:
    """None for a constraint that the schema cannot hold."""
    name, kind = annotation.name, schema.get("type")
    if (bounds := _bounds(annotation)) is not None:
        return bounds if kind in ("integer", "number") else None
    if name in ("Size", "Length", "NotBlank", "NotEmpty"):
        low, high = annotation.get("min", int(name.startswith("Not"))), annotation.get("max", LARGEST_INT)
        unit = SIZES.get(str(kind))
        sizes = {f"min{unit}": low, f"max{unit}": high}
        limits: Json = {k: size for k, size in sizes.items() if size not in (0, LARGEST_INT)}
        return limits | ({"pattern": NOT_BLANK} if name == "NotBlank" else {}) if unit else None
    if name in FORMATS or name == "Pattern":
        form = {"format": FORMATS[name]} if name in FORMATS else {}
        return form | _pattern(annotation) if kind == "string" else None
    if name in ("AssertTrue", "AssertFalse"):
        return {"const": name == "AssertTrue"}
    if name == "UniqueElements":
        return {"uniqueItems": True}
    if name == "Digits":
        whole, places = annotation.need("integer", int), annotation.need("fraction", int)
        digits = {"decimal_places": places} | ({"max_digits": whole + places} if whole < LARGEST_INT else {})
        return {"x-cq": digits} if kind in ("integer", "number") else None
    return None if name in UNENFORCED or (name == "Constraint" and annotation.words("validatedBy")) else {}


def _bounds(annotation: Annotation) -> Json | None:
    name = annotation.name
    if name in SIGNS:
        return {SIGNS[name]: 0}
    if name in ("Min", "Max"):
        return {f"{name.lower()}imum": annotation.need("value", int)}
    if name == "Range":
        high = annotation.get("max", LARGEST_LONG)
        return {"minimum": annotation.get("min", 0)} | ({"maximum": high} if high < LARGEST_LONG else {})
    if name not in ("DecimalMin", "DecimalMax"):
        return None
    keyword = f"{name[-3:].lower()}imum" if annotation.get("inclusive", True) else f"exclusive{name[-3:]}imum"
    try:
        number = Decimal(annotation.need("value", str))
        return {keyword: int(number) if number == int(number) else float(number)}
    except (ArithmeticError, ValueError):
        raise annotation.error('needs a number, as in "0.01".') from None


def _pattern(annotation: Annotation) -> Json:
    written = annotation.get("regexp", ".*")
    try:
        return {} if written == ".*" else {"pattern": json_pattern(written, annotation.words("flags"))}
    except (KeyError, ValueError):
        raise annotation.error(
            f"has a pattern or flag that cannot be used here: {written}. Simplify it."
        ) from None
