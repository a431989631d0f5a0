"""The settings classes that the benchmarks use: those of a set of cases, and made-up ones of any size."""

import json
from datetime import date, time
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, EmailStr, Field, HttpUrl, create_model

from confiqure.declare.schema import inline_refs

TYPES = {"string": str, "integer": int, "number": float, "boolean": bool}
FORMATS = {"email": EmailStr, "uri": HttpUrl, "date": date, "time": time}
LIMITS = {"minimum": "ge", "maximum": "le", "minLength": "min_length", "maxLength": "max_length"}


def classes_in(cases: Path, patch: bool = False) -> dict[str, type[BaseModel]]:
    """Every contender validates with these. In a `patch` class every field may be left out."""
    return {
        path.stem: class_of(inline_refs(json.loads(path.read_text()), path.name), patch)
        for path in sorted((cases / "schemas").glob("*.json"))
    }


def class_of(schema: dict, patch: bool = False) -> type[BaseModel]:
    fields = {
        name: _field(part, name in schema.get("required", ()), patch)
        for name, part in schema["properties"].items()
    }
    return create_model(schema.get("title", "Section"), __doc__=schema.get("description"), **fields)


def _field(schema: dict, required: bool, patch: bool) -> tuple:
    nullable = "anyOf" in schema
    schema = {**schema["anyOf"][0], **schema} if nullable else schema
    kind, options = _type(schema, patch), {"description": schema.get("description")}
    if schema.get("format") not in FORMATS:
        options |= {ours: schema[theirs] for theirs, ours in LIMITS.items() if theirs in schema}
        options["json_schema_extra"] = {"format": schema["format"]} if "format" in schema else None
    if patch:
        options["default"] = None
    elif not required:
        options |= {"default": schema.get("default", {} if "properties" in schema else None)}
        options["validate_default"] = True
    return kind | None if nullable else kind, Field(**options)


def _type(schema: dict, patch: bool):
    if "enum" in schema:
        return Literal[tuple(schema["enum"])]
    if "properties" in schema:
        return class_of(schema, patch)
    if "items" in schema:
        return list[_type(schema["items"], patch)]
    return FORMATS.get(schema.get("format")) or TYPES[schema["type"]]


TOPICS = (
    "order refund invoice shipment review stock login export backup payout return coupon ticket report "
    "webhook contract booking payroll audit campaign"
)
KINDS = {
    "limit": {"type": "integer", "minimum": 0, "maximum": 100_000, "default": 20},
    "alerts": {"type": "boolean", "default": False},
    "digest": {"enum": ["daily", "weekly", "monthly", "never"], "default": "weekly"},
    "email": {"anyOf": [{"type": "string", "format": "email"}, {"type": "null"}]},
}
ABOUT = {
    "limit": "Most {} messages in a day",
    "alerts": "Warn at once about each {}",
    "digest": "How often the {} summary is sent",
    "email": "Where {} mail goes",
}


def wide_class(size: int) -> type[BaseModel]:
    """A flat class with this many described fields: `order_limit`, `order_alerts`, and so on."""
    teams = ["", *(f"team{number}_" for number in range(1, 100))]
    properties = [
        (f"{team}{topic}_{name}", {**kind, "description": ABOUT[name].format(f"{team}{topic}")})
        for team in teams
        for topic in TOPICS.split()
        for name, kind in KINDS.items()
    ]
    about = "How the shop tells its staff what happens."
    return class_of({"title": f"Alerts{size}", "description": about, "properties": dict(properties[:size])})
