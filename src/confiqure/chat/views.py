"""Fields, changes and records as a front end is given them. No secret, nor its reference, passes here."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from confiqure.chat.basis import ShownForm
from confiqure.chat.step import Step
from confiqure.phrases import say
from confiqure.playbook.catalog import HostTool
from confiqure.playbook.display import clipped, in_words, public
from confiqure.playbook.fields import Field
from confiqure.playbook.playbook import closed_gate
from confiqure.playbook.values import UNSET, Place, effective, places, value_at, within
from confiqure.rules.changes import Change
from confiqure.rules.gaps import missing
from confiqure.tools.permission import may_use, obstacle

Json = dict[str, Any]

MAX_VALUE, MAX_TEXT, MAX_ROWS, MAX_TOOLS = 50_000, 300, 1000, 30
"""A longer value is sent only as clipped words."""


def field_view(field: Field, path: str | None = None) -> Json:
    view: Json = {
        "path": path or field.path,
        "title": say(field.title),
        "description": say(field.description),
        "kind": field.kind,
        "format": field.format,
        "nullable": field.nullable,
        "required": field.required,
        "secret": bool(field.secret),
        "consent": bool(field.consent),
        "searchable": bool(field.choices_tool),
    }
    view |= {name: field.schema[name] for name in ("minimum", "maximum", "maxLength") if name in field.schema}
    if field.kind == "choice":
        view["choices"] = [{"value": member, "label": say(field.label(member))} for member in field.choices]
    return view | ({"item": field_view(field.item)} if field.item else {})


def value_view(field: Field, value: Any) -> Any:
    too_long = isinstance(value, list | dict | str) and len(json.dumps(value)) > MAX_VALUE
    return None if too_long else public(field, value)


def words(step: Step, field: Field, value: Any) -> str:
    value = field.default if value is UNSET else value
    if labels := step.record.labels.get(field.path):
        value = (
            [labels.get(str(v), v) for v in value]
            if isinstance(value, list)
            else labels.get(str(value), value)
        )
    if field.format == "date-time" and isinstance(value, str):
        with suppress(ValueError, OverflowError):
            return _moment_in_words(datetime.fromisoformat(value), step.state.timezone)
    if isinstance(value, list) and len(value) > MAX_TEXT:
        return say("{count} items", count=format(len(value), ","))
    return clipped(in_words(field, value), MAX_TEXT)


def _moment_in_words(moment: datetime, zone: str | None) -> str:
    local = moment.astimezone(ZoneInfo(zone)) if moment.tzinfo and zone else moment
    return local.strftime("%Y-%m-%d %H:%M:%S %Z" if local.second else "%Y-%m-%d %H:%M %Z").strip()


def changes_view(step: Step, changes: Iterable[Change]) -> list[Json]:
    return [
        {
            "path": leaf.place.path,
            "title": say(leaf.place.title),
            "old": value_view(field := leaf.place.field, field.default if leaf.old is UNSET else leaf.old),
            "new": value_view(field, field.default if leaf.new is UNSET else leaf.new),
            "oldText": words(step, field, leaf.old),
            "newText": words(step, field, leaf.new),
        }
        for change in changes
        for leaf in change.leaves()
    ]


def summary_rows(step: Step) -> list[Json]:
    """The fields that have a value, set or by default."""
    root = step.playbook.root
    held = [(p, v) for p, v in places(root, effective(root, step.values)) if "*" not in p.field.path]
    return [
        {"path": place.path, "title": say(place.title), "text": words(step, place.field, value)}
        for place, value in held
        if place.field.kind != "object" and value not in (UNSET, None, [], {})
    ]


def usable_tools(step: Step) -> list[HostTool]:
    """Those that a person can start. A `Choices` source is not one of them."""
    sources = {field.choices_tool for field in step.playbook.fields}
    return [t for t in step.tools if t.name not in sources and may_use(t, step.record, step.actor)]


def view(step: Step) -> Json:
    playbook, record = step.playbook, step.record
    tools = [
        {"name": t.name, "title": say(t.title), "description": say(t.spec.description)}
        | {"locked": obstacle(t, record, step.actor)}
        for t in usable_tools(step)[:MAX_TOOLS]
    ]
    return {
        "end": playbook.end,
        "title": say(playbook.title),
        "description": say(playbook.root.description),
        "multi": playbook.multi,
        "readOnly": not step.may_write,
        "canDelete": _may_delete(step),
        "endpoints": [
            {"end": p.end, "title": say(p.title)} for p in step.reachable if len(step.reachable) > 1
        ],
        "tools": tools,
        "record": None if step.state.browsing and record.state == "new" else _record_view(step),
    }


def _may_delete(step: Step) -> bool:
    return step.playbook.multi and step.may_write and not step.playbook.spec.protect


def _record_view(step: Step) -> Json:
    record, work = step.record, step.work
    rows = [row for row, _ in zip(_rows(step), range(MAX_ROWS), strict=False)]
    counted = [row["state"] for row in rows if row["kind"] != "object" and not row["locked"]]
    done = sum(state in ("set", "default", "pending") for state in counted)
    broken = record.state == "live" and work.problems and not work.pending
    return {
        "key": None if record.state == "new" else record.key,
        "label": record.label or say(step.playbook.title),
        "status": "repair" if broken else record.state,
        "revision": record.revision,
        "pending": bool(work.pending),
        "problems": [say(problem.reason) for problem in work.problems],
        "canDelete": _may_delete(step) and record.state != "new",
        "progress": {"done": done, "total": done + counted.count("missing")},
        "fields": rows,
    }


def _rows(step: Step) -> Iterator[Json]:
    root = step.playbook.root
    full, read = effective(root, step.values), step.playbook.lookup(step.values)
    needed = {place.path for place in missing(root, step.values)} | {p.path for p in step.work.problems}

    def state(place: Place, value: Any) -> str:
        empty = value in (UNSET, None)
        waits = (
            place.path == c["path"] if empty else within(place.path, c["path"]) for c in step.work.pending
        )
        if place.field.kind != "object" and any(waits):
            return "pending"
        if place.path in needed:
            return "missing"
        return "unset" if empty else "default" if value_at(step.values, place.steps) is UNSET else "set"

    def lock(field: Field, value: Any) -> str | None:
        if not step.may_write:
            return say("Your role can see these settings but not change them.")
        if field.system_only:
            return say("This is filled in automatically, not from the chat.")
        gate = None if field.consent and value is True else closed_gate(field.gates, read)
        return say(gate.message) if gate else None

    form = ShownForm(full)
    for place, value in places(root, full):
        field, nested = place.field, place.field.kind == "object" or place.field.holds_objects
        item = field.name == "*"
        number = place.steps[-1] + 1 if isinstance(place.steps[-1], int) else place.steps[-1]
        yield field_view(field, place.path) | {
            **({"title": f"{say(field.title)} {number}"} if item else {}),
            "depth": len(place.steps) - 1,
            "value": None if nested else value_view(field, value),
            "text": "" if nested else words(step, field, None if value is UNSET else value),
            "state": state(place, value),
            "locked": lock(field, value),
            "seen": form.seen(place),
            "removable": item or (field.kind == "object" and field.nullable and bool(value)),
        }
