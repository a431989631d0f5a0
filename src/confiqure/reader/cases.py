"""Loads a set of turns: `schemas/NAME.json`, one class each, and `cases.jsonl`, one turn a line."""

from __future__ import annotations

import functools
import json
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from confiqure.errors import BadInput
from confiqure.playbook.fields import Field, fields_of
from confiqure.playbook.values import Place, UnknownPath, locate
from confiqure.reader.reading import Json, Situation
from confiqure.rules.scalars import Invalid
from confiqure.rules.schemas import check_schema
from confiqure.rules.writes import Write, written


class Line(BaseModel):
    id: str | int
    user: str
    state: Json = {}
    asked: list[str] = []
    assistant: str = ""
    locale: str | None = "en-US"
    timezone: str | None = None
    kind: str = ""
    writes: Json = {}
    also: dict[str, list[Any]] = {}
    optional: Json = {}


@dataclass(frozen=True)
class Case:
    raw: Json
    text: str
    situation: Situation

    def allowed(self, writes: Json) -> Json:
        """Those whose value the rules would take."""
        root, values, kept = self.situation.root, self.situation.values, {}
        for path, value in writes.items():
            with suppress(Invalid, UnknownPath):
                write = Write(path, value, "clear" if value is None else "replace")
                written(Place((), root), values, locate(root, path, values).steps, write, lambda *_: "")
                kept[path] = value
        return kept


def load_cases(folder: Path, today: date) -> list[Case]:
    root_of = functools.cache(lambda name: _root(folder / "schemas" / f"{name}.json"))
    cases = []
    for number, text in enumerate(_text(folder / "cases.jsonl").split("\n"), 1):
        if not text.strip():
            continue
        try:
            line, raw = Line.model_validate_json(text), json.loads(text)
        except ValidationError as error:
            first = error.errors()[0]
            where = "".join(f"{step}: " for step in first["loc"])
            raise BadInput(f"cases.jsonl, line {number}: {where}{first['msg']}.") from None
        if not isinstance(raw.get("schema"), str):
            raise BadInput(f"cases.jsonl, line {number}: schema must name a file in schemas/.")
        root = root_of(raw["schema"])
        try:
            for path in (*line.asked, *line.writes):
                locate(root, path, line.state)
            ZoneInfo(line.timezone or "UTC")
        except (ValueError, OSError, ZoneInfoNotFoundError) as error:
            raise BadInput(f"cases.jsonl, line {number}: {error.args[-1]}") from None
        situation = Situation(root, line.state, today, line.asked, line.assistant, line.locale, line.timezone)
        cases.append(Case(raw, line.user, situation))
    if not cases:
        raise BadInput(f"{folder / 'cases.jsonl'} holds no turns.")
    return cases


def _root(path: Path) -> Field:
    text = _text(path)
    try:
        schema = from_json(text, allow_inf_nan=False)
    except ValueError as error:
        raise BadInput(f"{path} is not JSON: {error}.") from None
    if not isinstance(schema, dict) or "properties" not in schema:
        raise BadInput(f"{path} is not the JSON Schema of a class: it has no properties.")
    check_schema(schema, str(path))
    return fields_of({"type": "object", **schema}, path.name)


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
