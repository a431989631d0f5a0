"""A tool's arguments and results, checked against its schemas."""

from __future__ import annotations

import json
from typing import Any

from confiqure.declare.tools import snake_case
from confiqure.phrases import say
from confiqure.playbook.catalog import KEY_PARAMETERS, HostTool, secret_source
from confiqure.playbook.display import clipped, public
from confiqure.playbook.fields import Field
from confiqure.playbook.values import Place, map_secrets, named
from confiqure.records.stored import Stored
from confiqure.rules.gaps import missing
from confiqure.rules.masking import Scrubber
from confiqure.rules.scalars import Invalid, scalar
from confiqure.rules.shapes import shaped

Json = dict[str, Any]

MAX_RESULT = 1_000_000
"""Bytes of JSON that a tool may give back."""
MAX_SHOWN = 4000
"""Characters of a result that a model is shown."""


def checked_arguments(tool: HostTool, given: Json) -> Json:
    """What the conversation gave. Raises `Invalid`."""
    arguments = {}
    for name, value in given.items():
        field = named(tool.input.children, name)
        if field and field.name not in tool.asked:
            continue  # a secret or the record's key: the engine fills those
        if value is None and not (field and field.required and field.nullable):
            continue  # models send null for what they mean to leave out
        if field is None and tool.input.schema.get("additionalProperties"):
            arguments[name] = value
        else:
            arguments |= shaped(tool.input, {name: value}, _no_secret)
    return arguments


def from_the_record(tool: HostTool, record: Stored) -> Json:
    """The required arguments that the record has by name."""
    arguments: Json = {}
    stored = {snake_case(f.name): f for f in record.playbook.root.children.values() if not f.holds_secrets}
    for name, field in tool.asked.items():
        source = stored.get(snake_case(name))
        if field.required and source:
            value = record.playbook.lookup(record.values)(source.path)
            try:
                arguments |= {} if value is None else {name: shaped(field, value, _no_secret)}
            except Invalid:
                continue
    return arguments


def missing_arguments(tool: HostTool, arguments: Json) -> list[Place]:
    return [place for place in missing(tool.input, arguments) if place.steps[0] in tool.asked]


def secret_refs(tool: HostTool, record: Stored) -> dict[str, Any]:
    """Each secret parameter's reference in the record, or None."""
    read = record.playbook.lookup(record.values)
    return {p.name: (source := secret_source(record.playbook, p)) and read(source.path) for p in tool.secrets}


def final_arguments(tool: HostTool, arguments: Json, refs: Json, record: Stored) -> Json:
    """What the handler gets. This is the one place where a secret is released to a tool."""
    filled = dict(arguments)
    for parameter in tool.secrets:
        source = secret_source(record.playbook, parameter)
        if source and (text := record.plain(source.path, refs.get(parameter.name))):
            filled[parameter.name] = text
    key = None if record.state == "new" else record.key
    return filled | {name: key for name in KEY_PARAMETERS if name in tool.input.children and key}


def checked_result(tool: HostTool, result: Any) -> Any:
    """Raises `Invalid`. Extra keys are dropped, as Pydantic would."""
    if len(json.dumps(result)) > MAX_RESULT:
        raise Invalid(say("It is over {count} bytes.", count=format(MAX_RESULT, ",")))
    if tool.spec.returns is None:
        return result
    result = shaped(tool.output, known_parts(tool.output, result), scalar)
    whole = tool.output.kind == "object" or tool.output.holds_objects
    if whole and result is not None and (absent := missing(tool.output, result)):
        raise Invalid(say("It lacks {name}.", name=absent[0].path))
    return result


def shown_result(tool: HostTool, result: Any, scrub: Scrubber, target: Field | None) -> str:
    """For a model or a person: bounded, and without its own secret parts or any that it echoes."""
    parts: list[str] = []
    for shape in filter(None, (tool.output, target)):
        map_secrets(shape, result, lambda _, text: parts.append(str(text)))
    safe = scrub(Scrubber(parts)(public(tool.output, public(target, result) if target else result)))
    return clipped(safe if isinstance(safe, str) else json.dumps(safe, ensure_ascii=False), MAX_SHOWN)


def known_parts(field: Field, value: Any) -> Any:
    """By the schema's own names, whichever spelling came."""
    if field.kind == "object" and isinstance(value, dict):
        found = {key: named(field.members(value), key) for key in value}
        return {f.name: known_parts(f, value[key]) for key, f in found.items() if f}
    if field.item and isinstance(value, list):
        return [known_parts(field.item, item) for item in value]
    if field.item and isinstance(value, dict):
        return {key: known_parts(field.item, item) for key, item in value.items()}
    return value


def _no_secret(field: Field, value: Any) -> str:
    raise Invalid(say("This is a secret, so it goes only in the masked box."))
