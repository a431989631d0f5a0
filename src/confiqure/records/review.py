"""The host's word on a proposed record, and what its validators change."""

from __future__ import annotations

import asyncio
import logging
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from confiqure.declare.context import Context
from confiqure.errors import Rejection
from confiqure.host.bulk import aside_if_bulky
from confiqure.phrases import say
from confiqure.playbook.display import clipped, is_ref
from confiqure.playbook.fields import Field
from confiqure.playbook.values import (
    UNSET,
    Place,
    UnknownPath,
    around,
    effective,
    locate,
    map_secrets,
    places,
    value_at,
    with_value,
)
from confiqure.records.stored import Stored
from confiqure.records.workspace import Actor, Workspace
from confiqure.rules.changes import Change, changes_between, touched
from confiqure.rules.decide import BY_HOST, Route, refusal_of
from confiqure.rules.gaps import misfits, missing

log = logging.getLogger("confiqure")
Json = dict[str, Any]

CHECK_SECONDS = 20


@dataclass
class Review:
    values: Json
    problems: list[Rejection] = field(default_factory=list)
    """Why the record is not valid yet. The rule is `missing`, `invalid` or `unchecked`."""
    vetoes: list[Rejection] = field(default_factory=list)
    made: list[str] = field(default_factory=list)
    """The paths that default factories filled."""


async def review(workspace: Workspace, actor: Actor, record: Stored, values: Json, route: Route) -> Review:
    root = record.playbook.root

    def prepared() -> tuple[list[Rejection], Json, Json | None, Context]:
        gaps = [Rejection(place.path, say("This is needed."), "missing") for place in missing(root, values)]
        gaps += misfits(root, values) if record.version != workspace.version and record.state != "new" else []
        old = record.for_host() if record.state == "live" else None
        return gaps, record.for_host(values), old, record.context(workspace, actor)

    gaps, new, old, context = await aside_if_bulky([values, record.values], prepared)
    try:
        async with asyncio.timeout(CHECK_SECONDS):
            verdict = await workspace.host.check(new, old, context)
    except Exception as error:
        log.error("The host could not check a %s:\n%s", record.playbook.name, record.scrub.trace(error))
        return Review(values, [*gaps, Rejection("", say("This could not be checked just now."), "unchecked")])

    def placed(found: Rejection) -> Rejection:
        reason = clipped(record.scrub(say(found.reason)), 500)
        return Rejection(_path_of(root, found.path, values), reason, found.rule)

    # Pydantic calls a whole section missing where we name its fields.
    named = {gap.path for gap in gaps}
    sections = {outer for path in named for outer in around(path)}
    problems = [
        p for p in map(placed, verdict.problems) if p.path not in (sections if p.rule == "missing" else named)
    ]
    if gaps or problems:
        return Review(values, gaps + problems)
    if verdict.vetoes or verdict.values is None:
        return Review(values, vetoes=[placed(veto) for veto in verdict.vetoes])
    judging = partial(_as_validated, record, values, verdict.values, route if route in BY_HOST else "model")
    return await aside_if_bulky(values, judging)


def _path_of(root: Field, loc: str, values: Json) -> str:
    """Pydantic's locations also hold the names of union variants and validators."""
    path = ""
    for step in filter(None, loc.split(".")):
        with suppress(UnknownPath):
            path = locate(root, f"{path}.{step}" if path else step, values).path
    return path


def _as_validated(record: Stored, sent: Json, returned: Json, route: Route) -> Review:
    """Store what factories made. What a validator changed must pass the rules like any other write."""
    playbook, root = record.playbook, Place((), record.playbook.root)
    refs = {(secret.field, secret.text): ref for ref, secret in record.secrets.items()}
    returned = map_secrets(root.field, returned, lambda secret, text: refs.get((secret.path, str(text))))
    result, as_sent = Review(sent), effective(root.field, sent)
    if returned == as_sent and not any(field.marks.get("factory") for field in playbook.fields):
        return result
    for place, value in list(places(root, returned)):
        held = value_at(sent, place.steps)
        if is_ref(held) and not (place.field.secret and value):  # a validator does not rewrite the vault
            returned = with_value(returned, place.steps, held)
        elif value is UNSET and held is not UNSET and isinstance(value_at(returned, place.steps[:-1]), dict):
            returned = with_value(returned, place.steps, held)  # the host runs a class without this field
        elif place.field.marks.get("factory") and held is UNSET:
            result.made.append(place.path)
            if value and place.field.item and "*" not in place.field.path:
                result.values = _stored_in(root, result.values, place, value)
    filled = set(result.made)
    for change in changes_between(root, as_sent, effective(root.field, returned)):
        if record.scrub(change.new) != change.new and not change.place.field.holds_secrets:
            continue
        for part in touched(change.place, change.old, change.new):
            made = not filled.isdisjoint(around(part.place.path))
            if _judged(part) and (not made or (part.place.field.consent and part.new is True)):
                # A validator may tidy up behind a gate that this very change closes.
                refusals = [refusal_of(playbook, state, part, route) for state in (record.values, sent)]
                if refusals[0] and refusals[1]:
                    return Review(sent, vetoes=[refusals[1]])
        result.values = _stored_in(root, result.values, change.place, change.new)
    return result


def _judged(change: Change) -> bool:
    """A container that was there and still is answers through its parts."""
    field = change.place.field
    both = isinstance(change.old, dict | list) and isinstance(change.new, dict | list)
    return not (both and (field.kind == "object" or field.holds_objects))


def _stored_in(root: Place, values: Json, place: Place, value: Any) -> Json:
    """Set a value, first spelling out any default list or section on the way to it."""
    for depth in range(1, len(place.steps)):
        outer = locate(root.field, ".".join(map(str, place.steps[:depth])), values)
        if value_at(values, outer.steps) is UNSET and outer.field.default:
            values = with_value(values, outer.steps, outer.field.default)
    stored: Json = with_value(values, place.steps, value)
    return stored
