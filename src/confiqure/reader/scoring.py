"""Judges a reading against a labelled case."""

from __future__ import annotations

import re
from decimal import Decimal
from typing import Any

from confiqure.playbook.values import UNSET, value_at
from confiqure.reader.reading import Json

MEASURES = ("exact", "one_tap", "wrong", "bad_offer", "settled", "settled_badly")


def comparable(value: Any) -> str:
    """Equal for values that differ only as no user would mind: in case, in order, 09:00 and 09:00:00."""
    if isinstance(value, list):
        return repr(sorted(map(comparable, value)))
    if value is None or value is UNSET or isinstance(value, bool):
        return f"<{value}>"
    text = " ".join(str(value).casefold().split()).rstrip("./!")
    if re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?", text):
        return str(Decimal(text).normalize())
    return text[:5] if re.fullmatch(r"\d\d:\d\d:00", text) else text


def is_right(case: Json, path: str, value: Any) -> bool:
    """A field that the turn should not change may be given the value that it has."""
    right = [case["writes"].get(path, value_at(case.get("state"), path)), *case.get("also", {}).get(path, [])]
    right += [case["optional"][path]] if path in case.get("optional", {}) else []
    return comparable(value) in map(comparable, right)


def judge(case: Json, writes: Json, suggested: Json, settled: bool) -> dict[str, bool]:
    def faultless(given: Json) -> bool:
        return all(is_right(case, path, value) for path, value in given.items())

    exact, after_tap = (
        faultless(w) and w.keys() >= case["writes"].keys() for w in (writes, suggested | writes)
    )
    verdicts = (
        exact,
        exact or after_tap,
        not faultless(writes),
        not faultless(suggested),
        settled,
        settled and not exact,
    )
    return dict(zip(MEASURES, verdicts, strict=True))


def shares(verdicts: list[dict[str, bool]]) -> dict[str, float]:
    """In percent of all turns."""
    return {name: round(100 * sum(v[name] for v in verdicts) / len(verdicts), 1) for name in MEASURES}
