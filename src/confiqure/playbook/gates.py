"""Compiling gates: their paths and values are checked, and each must be able to open."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

from confiqure.errors import DefinitionError
from confiqure.playbook import predicates
from confiqure.playbook.fields import Field, Gate, lower_first
from confiqure.playbook.predicates import Compare, Path, as_number, comparisons, equal, paths_in
from confiqure.playbook.values import UnknownPath, locate, lookup

MAX_TRIALS = 20_000
"""A gate over more combinations than this is taken to be able to open."""


def compile_gate(root: Field, where: str, requires: str, message: str = "", required: bool = False) -> Gate:
    try:
        predicate = predicates.parse(str(requires), lambda path: locate(root, path).path)
        for comparison in comparisons(predicate):
            _check_comparison(root, comparison)
    except ValueError as error:
        raise DefinitionError(f"{where}: in the gate {requires!r}: {error}") from None
    words = predicates.in_words(predicate, lambda path: lower_first(locate(root, path).title))
    return Gate(requires, predicate, message or f"This is available only when {words}.", required)


def _check_comparison(root: Field, comparison: Compare) -> None:
    for side, other in ((comparison.left, comparison.right), (comparison.right, comparison.left)):
        if not isinstance(side, Path) or other is None:
            continue
        field = locate(root, side.name).field
        if field.secret or field.below():
            what = "a secret" if field.secret else "not a single value"
            raise UnknownPath(f"{side.name} is {what}. Compare it with null only.")
        members = field.choices if field.kind == "choice" else [True, False] if field.kind == "bool" else []
        is_literal = not isinstance(other, Path) and comparison.sign in ("==", "!=")
        if members and is_literal and not any(equal(member, other) for member in members):
            listed = ", ".join(str(m).lower() if isinstance(m, bool) else repr(m) for m in members)
            raise UnknownPath(f"{side.name} is never {str(other)!r}. Compare it with one of {listed}.")


def gate_order(root: Field, label: str) -> dict[Field, int]:
    """How many gates stand before each field. Raises if one can never open."""
    at_first = lookup(root, {})
    closed = [f for f in root.walk() if f.gates and not f.system_only]
    while closed:
        stuck = {f.path: at_first(f.path) for f in closed}
        still = [f for f in closed if not can_open(root, f.gates, stuck)]
        if len(still) == len(closed):
            raise DefinitionError(_why_closed(root, still, label))
        closed = still

    depths: dict[Field, int] = {}

    def depth(field: Field) -> int:
        if field not in depths:
            depths[field] = 0  # gates that exclude each other form a harmless cycle
            before = [locate(root, path).field for gate in field.gates for path in paths_in(gate.predicate)]
            depths[field] = max((depth(other) + 1 for other in before), default=0)
        return depths[field]

    return {field: depth(field) for field in root.walk()}


def _why_closed(root: Field, closed: list[Field], label: str) -> str:
    impossible = next((f for f in closed if not can_open(root, f.gates, {})), None)
    field = impossible or closed[0]
    requires = " && ".join(gate.requires for gate in field.gates)
    start = f"{label}.{field.path}: the gate {requires!r} can never open"
    if impossible:
        return f"{start}: no allowed values make it true. Change the gate, or the fields' bounds."
    waits = sorted({p for g in field.gates for p in paths_in(g.predicate)} & {f.path for f in closed})
    return f"{start}: it waits in a cycle on {', '.join(waits)}. Take the gate off one of these fields."


def can_open(root: Field, gates: Sequence[Gate], stuck: dict[str, Any]) -> bool:
    """Try a few telling values of each field. Those in `stuck` cannot be changed yet."""
    tests = [comparison for gate in gates for comparison in comparisons(gate.predicate)]
    paths = list(dict.fromkeys(path for gate in gates for path in paths_in(gate.predicate)))
    options = []
    for path in paths:
        literals = [t.right for t in tests if t.left == Path(path) and not isinstance(t.right, Path)]
        if any(Path(path) in (t.left, t.right) and isinstance(t.right, Path) for t in tests):
            literals += [t.right for t in tests if not isinstance(t.right, Path)]
        options.append([stuck[path]] if path in stuck else _trials(locate(root, path).field, literals))
    if math.prod(map(len, options)) > MAX_TRIALS:
        return True
    records = (dict(zip(paths, values, strict=True)) for values in itertools.product(*options))
    return any(all(gate.predicate.holds(record.get) for gate in gates) for record in records)


def _trials(field: Field, literals: Iterable[Any]) -> list[Any]:
    if field.kind in ("bool", "choice"):
        return [None, *(field.choices or [True, False])]
    if field.kind not in ("int", "number", "decimal"):
        numbers = [n + step for n in map(as_number, literals) if n is not None for step in (-1, 1)]
        texts = [value for value in literals if field.kind == "any" or not isinstance(value, bool)]
        return [None, "some text", "0", "1", *texts, *numbers]
    limits = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
    low, high, above, below = bounds = [as_number(field.schema.get(name)) for name in limits]
    anchors = sorted({n for n in [*map(as_number, literals), *bounds, Decimal(0)] if n is not None})
    trials = {n + step for n in anchors for step in (-1, 0, 1)}
    trials |= {(a + b) / 2 for a, b in itertools.pairwise(anchors)}
    if field.kind == "int":
        trials = {n.to_integral_value() for n in trials}
    trials = {n for n in trials if (low is None or n >= low) and (high is None or n <= high)}
    return [None, *(n for n in trials if (above is None or n > above) and (below is None or n < below))]
