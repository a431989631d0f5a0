"""What differs between two versions of a workspace's classes and tools, in words."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from confiqure.declare.markers import MARKS
from confiqure.playbook.catalog import Catalog
from confiqure.playbook.display import clipped
from confiqure.playbook.fields import Field
from confiqure.playbook.playbook import Playbook

Json = dict[str, Any]

_TOLD_BY_THEIR_PARTS = ("properties", "items", "required", "oneOf", "anyOf", "additionalProperties", "enum")


def differences(old: Catalog, new: Catalog) -> list[str]:
    """One line each, starting with + (added), - (removed) or ~ (changed)."""
    lines = []
    for end in dict.fromkeys([*old.playbooks, *new.playbooks]):
        was, now = old.playbooks.get(end), new.playbooks.get(end)
        if was and now:
            lines += list(_of_class(was, now)) or ([f"~ {end}: schema"] if was.spec != now.spec else [])
        elif now:
            twin = next((p.end for p in new.playbooks.values() if p is not now and p.name == now.name), None)
            lines.append(f"+ {end} ({now.name})" + (f", apart from the {now.name} at {twin}" if twin else ""))
        elif was:
            lines.append(f"- {end} ({was.name})")
    for name in dict.fromkeys([*old.tools, *new.tools]):
        if name not in old.tools or name not in new.tools:
            lines.append(f"{'+' if name in new.tools else '-'} tool {name}")
        elif changed := _changed(old.tools[name].spec.model_dump(), new.tools[name].spec.model_dump()):
            lines.append(f"~ tool {name}: {changed}")
    rest = [catalog.manifest.model_dump(exclude={"endpoints", "tools"}) for catalog in (old, new)]
    return lines + ([f"~ {changed}"] if (changed := _changed(*rest)) else [])


def _of_class(old: Playbook, new: Playbook) -> Iterator[str]:
    options = [playbook.spec.model_dump(exclude={"json_schema"}) for playbook in (old, new)]
    if changed := _changed(*options):
        yield f"~ {new.end}: {changed}"
    before, after = {new.path_now(f.path): f for f in old.fields}, {f.path: f for f in new.fields}
    for path in dict.fromkeys([*before, *after]):
        was, now = before.get(path), after.get(path)
        if was and now:
            parts = [f"renamed from {was.name}"] if was.name != now.name else []
            parts += [*_of_members(was, now), _changed(_traits(was), _traits(now))]
            if any(parts):
                yield f"~ {new.end} {path}: {'; '.join(filter(None, parts))}"
        elif now and path.rpartition(".")[0] in ("", *before):
            yield f"+ {new.end} {path}" + (" (required)" if now.required else "")
        elif was and path.rpartition(".")[0] in ("", *after):
            yield f"- {new.end} {path}"


def _of_members(old: Field, new: Field) -> Iterator[str]:
    carried = [new.former_members.get(json.dumps(member), member) for member in old.choices]
    for member, now in zip(old.choices, carried, strict=True):
        if now != member:
            yield f"{member} renamed to {now}"
        elif member not in new.choices:
            yield f"{member} removed"
    yield from (f"{member} added" for member in new.choices if member not in carried)


def _traits(field: Field) -> Json:
    traits = field.schema | field.marks | {"secret": field.secret}
    left_out = (*_TOLD_BY_THEIR_PARTS, MARKS, "renamed", "renamed_members", "writeOnly")
    kept = {name: value for name, value in traits.items() if name not in left_out}
    return kept | {"required": field.required, "nullable": field.nullable}


def _changed(old: Json, new: Json) -> str:
    def told(name: str) -> str:
        was, now = old.get(name), new.get(name)
        if isinstance(was, dict) or isinstance(now, dict) or name in ("description", "gates", "tool_gates"):
            return f"{name} changed"
        return f"{name} {clipped(json.dumps(was), 40)} -> {clipped(json.dumps(now), 40)}"

    return "; ".join(told(name) for name in old | new if old.get(name) != new.get(name))
