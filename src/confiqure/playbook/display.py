"""Values in words."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from datetime import timedelta
from typing import Any

from pydantic import TypeAdapter

from confiqure.phrases import say
from confiqure.playbook.fields import Field, lower_first
from confiqure.playbook.predicates import as_number
from confiqure.playbook.values import UNSET, map_secrets

SECRET_REF = "secret_ref:"
_DURATION = TypeAdapter(timedelta)


def is_ref(value: Any) -> bool:
    return isinstance(value, str) and value.startswith(SECRET_REF)


def in_words(field: Field, value: Any) -> str:
    """Never shows a secret, and copes with stored values that no longer fit the field."""
    if field.consent:
        return say("Accepted") if value is True else say("Not accepted")
    if value is None or value is UNSET:
        return say("Not set")
    if field.secret or is_ref(value):
        return "••••••••"
    if isinstance(value, bool):
        return say("On") if value else say("Off")
    if field.kind == "choice":
        return say(field.label(value))
    if field.kind == "object" and isinstance(value, dict):
        held = [(f, value[n]) for n, f in field.members(value).items() if value.get(n) is not None]
        return ", ".join(f"{lower_first(say(f.title))}: {in_words(f, v)}" for f, v in held) or say("Empty")
    if field.item and isinstance(value, list | dict):
        if isinstance(value, list):
            items = [in_words(field.item, item) for item in value]
        else:
            items = [f"{key}: {in_words(field.item, item)}" for key, item in value.items()]
        return ("; " if field.holds_objects else ", ").join(items) or say("None")
    if isinstance(value, list) and len(value) == len(field.positions) > 0:
        return ", ".join(map(in_words, field.positions, value))
    if "decimal_places" in field.marks and (amount := as_number(value)) is not None and amount % 1:
        return f"{amount:.{field.marks['decimal_places']}f}"
    if field.format == "time":
        return re.sub(r"^(\d\d:\d\d):00$", r"\1", str(value))
    if field.format == "duration" and str(value).startswith("P"):
        with suppress(ValueError):
            return _span_in_words(_DURATION.validate_python(value))
    if isinstance(value, list | dict):
        return json.dumps(without_refs(value), ensure_ascii=False)
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _span_in_words(span: timedelta) -> str:
    """In English, which the reader takes back: "1 day 2 hours"."""
    seconds = span.seconds % 60 + span.microseconds / 1e6
    parts = {
        "day": span.days,
        "hour": span.seconds // 3600,
        "minute": span.seconds // 60 % 60,
        "second": seconds,
    }
    return " ".join(f"{n:g} {unit}{'s' * (n != 1)}" for unit, n in parts.items() if n) or "0 seconds"


def without_refs(value: Any) -> Any:
    """A value fit for a browser: plain JSON, with no secret's reference in it."""
    if isinstance(value, dict):
        return {key: without_refs(item) for key, item in value.items()}
    if isinstance(value, list):
        return [without_refs(item) for item in value]
    return None if value is UNSET or is_ref(value) else value


def public(field: Field, value: Any, secret_as: str | None = None) -> Any:
    """What a browser or a model may see of a field's value."""
    return without_refs(map_secrets(field, value, lambda *_: secret_as))


def clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"
