"""Loads the model-labelled turns in `corpus/`. `python -m training.corpus` checks them.

A file is one invented class. Columns are split by `|`:

    class NAME | DESCRIPTION
    field PATH | TYPE [MIN..MAX] [= DEFAULT or ? or !] | DESCRIPTION
    turn KIND | STATE | ASKED | ASSISTANT | USER | WRITES [| EXTRA]

`?` is nullable and `!` required. STATE and WRITES are JSON keyed by dotted path, and EXTRA may hold
`also`, `optional` and `locale`, as in the cases of `confiqure eval`.
"""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from confiqure.playbook.fields import Field, Json, fields_of
from confiqure.playbook.values import locate, with_value

FOLDER = Path(__file__).parent / "corpus"
TYPES: dict[str, Json] = {
    "bool": {"type": "boolean"},
    "int": {"type": "integer"},
    "number": {"type": "number"},
    "decimal": {"type": "number", "format": "decimal"},
    "text": {"type": "string"},
    "url": {"type": "string", "format": "uri"},
} | {
    name: {"type": "string", "format": name}
    for name in ("email", "phone", "date", "time", "timezone", "country", "currency")
}
FIELD_TYPE = re.compile(
    r"(?P<list>list )?(?:enum (?P<members>\S+)|(?P<type>\w+))"
    r"(?: (?P<min>-?[\d.]+?)\.\.(?P<max>-?[\d.]+))?(?: ?(?P<mark>[?!])| ?= ?(?P<default>.*))?"
)
PYTHON_TYPES = {"bool": bool, "int": int, "text": str, "list": list}


@dataclass
class Sample:
    """One class with its labelled turns."""

    name: str
    root: Field
    cases: list[Json] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def load_all(folder: Path = FOLDER) -> list[Sample]:
    return [load(path) for path in sorted(folder.glob("*.txt"))]


def load(path: Path) -> Sample:
    """Lines that are wrong are left out, and named in `errors`."""
    schema: Json = {"type": "object", "title": path.stem, "properties": {}}
    errors: list[str] = []
    for number, columns in _lines(path, "field"):
        try:
            _add_field(schema, *columns)
        except (ValueError, TypeError, KeyError) as error:
            errors.append(f"{path.name}:{number}: {error}")
    sample = Sample(path.stem, fields_of(schema), errors=errors)
    for number, columns in _lines(path, "turn"):
        try:
            case = _case(sample.root, *columns)
            sample.cases.append({"id": f"{path.stem}-{number}", "schema": path.stem, **case})
        except (ValueError, TypeError) as error:
            errors.append(f"{path.name}:{number}: {error}")
    return sample


def _lines(path: Path, keyword: str) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if line.startswith(keyword + " "):
            yield number, [column.strip() for column in line.removeprefix(keyword).split("|")]


def _add_field(schema: Json, path: str, declared: str, description: str = "") -> None:
    found = FIELD_TYPE.fullmatch(declared)
    if found is None:
        raise ValueError(f"cannot read the type {declared!r}")
    members = found["members"]
    made = {"type": "string", "enum": members.split(",")} if members else dict(TYPES[found["type"]])
    if found["min"]:
        made |= {"minimum": json.loads(found["min"]), "maximum": json.loads(found["max"])}
    if found["list"]:
        made = {"type": "array", "items": made, "default": []}
    if found["default"]:
        made["default"] = _default(found["default"], made)
    if found["mark"] == "?":
        made = {"anyOf": [made, {"type": "null"}], "default": None}
    *sections, name = path.split(".")
    for section in sections:
        schema = schema["properties"].setdefault(section, {"type": "object", "properties": {}})
    schema["properties"][name] = made | ({"description": description} if description else {})
    if found["mark"] == "!":
        schema.setdefault("required", []).append(name)


def _default(text: str, schema: Json) -> Any:
    if schema["type"] == "array" and not text.startswith("["):
        return [_default(part, schema["items"]) for part in text.split(",")]
    return text.strip('"') if schema["type"] == "string" else json.loads(text)


def _case(
    root: Field, kind: str, state: str, asked: str, assistant: str, user: str, writes: str, extra: str = ""
) -> Json:
    before, label = json.loads(state), json.loads(writes)
    paths = [path.strip() for path in asked.split(",") if path.strip()]
    nested: Json = {}
    for path, value in before.items():
        nested = with_value(nested, locate(root, path).steps, value)
    for path in paths:
        locate(root, path)
    for path, value in label.items():
        _check(locate(root, path).field, value, user)
    case = {"kind": kind, "state": nested, "asked": paths, "assistant": assistant, "user": user}
    more = json.loads(extra or "{}")
    if not all(isinstance(more.get(name, {}), dict) for name in ("also", "optional")):
        raise ValueError("`also` and `optional` are objects, keyed by path")
    return {**case, "writes": label, **more}


def _check(target: Field, value: Any, user: str) -> None:
    if value is None:
        if not target.nullable:
            raise ValueError(f"{target.path} cannot be cleared")
    elif target.kind == "choice":
        if value not in target.choices:
            raise ValueError(f"{value!r} is not a member of {target.path}")
    elif not isinstance(value, PYTHON_TYPES.get(target.kind, int | float)):
        raise ValueError(f"{value!r} is not a {target.kind}, as {target.path} is")
    elif target.item is not None:
        for item in value:
            _check(target.item, item, user)
    elif "minimum" in target.schema and not target.schema["minimum"] <= value <= target.schema["maximum"]:
        raise ValueError(f"{value} is outside the bounds of {target.path}")


def main() -> None:
    samples = load_all()
    errors = [error for sample in samples for error in sample.errors]
    turns = sum(len(sample.cases) for sample in samples)
    print(*errors, f"{len(samples)} classes, {turns} turns, {len(errors)} errors", sep="\n")
    sys.exit(bool(errors))


if __name__ == "__main__":
    main()
