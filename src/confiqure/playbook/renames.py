"""Renamed fields and members: stored values are read under today's names.

A rename is a link between two names, and a workspace remembers every link that it has seen. Links have no
direction, so they also serve a rollback, and a version that has dropped the marker.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

from confiqure.errors import DefinitionError
from confiqure.playbook.fields import Field
from confiqure.playbook.values import UNSET, UnknownPath, locate

Json = dict[str, Any]


class Link(NamedTuple):
    path: str
    """The section that holds the field, or the field that has the member."""
    old: str
    new: str
    """A member is written as JSON."""


def declared_links(root: Field, label: str) -> Iterator[Link]:
    """Those that the class's own markers make."""
    claimed: dict[tuple[Field, str], str] = {}
    for field in root.walk():
        where = f"{label}.{field.path}: Renamed"
        for holder, old, new in [*_field_renames(field, where), *_member_renames(field, where)]:
            if old in _names(holder):
                raise DefinitionError(f"{where} names {old}, which is still in use. Remove one of the two.")
            if claimed.setdefault((holder, old), new) != new:
                raise DefinitionError(f"{where} names {old}, and so does another. Keep it on one.")
            yield Link(holder.path, old, new)


def _field_renames(field: Field, where: str) -> Iterator[tuple[Field, str, str]]:
    for old in field.marks.get("renamed", ()):
        if field.name == "*" or field.parent is None:
            raise DefinitionError(f"{where} is on the items, which have no name. Put it on the field.")
        if not isinstance(old, str) or not old.strip() or "." in old:
            raise DefinitionError(f"{where} takes the field's old name in the same section, without dots.")
        yield field.parent, old, field.name


def _member_renames(field: Field, where: str) -> Iterator[tuple[Field, str, str]]:
    holder = field.item or field
    for new, old in field.marks.get("renamed_members", ()):
        if holder.kind != "choice" or new not in holder.choices:
            raise DefinitionError(
                f"{where}: {new!r} is not one of the field's members. Write members={{'new': 'old'}}."
            )
        yield holder, json.dumps(old), json.dumps(new)


def _names(field: Field) -> list[str]:
    if field.kind == "choice":
        return [json.dumps(member) for member in field.choices]
    return [child.name for child in field.below()]


def learn(root: Field, links: Collection[Link]) -> tuple[dict[str, str], list[Link]]:
    """Give each field its former names. Gives former paths with today's, and the links that still apply."""
    paths: dict[str, str] = {}
    spent: set[Link] = set()

    def visit(field: Field, known_as: list[str]) -> None:
        names = _names(field)
        here = [link for link in links if link.path in known_as]
        spent.update(link for link in here if link.old in names and link.new in names)
        heirs = _heirs(here, names)
        if field.kind == "choice":
            field.former_members = {old: json.loads(new) for old, new in heirs.items()}
        for child in field.below():
            child.former = [old for old, new in heirs.items() if new == child.name]
            child.former.sort(key=lambda old: old not in child.marks.get("renamed", ()))
            spelt = [
                f"{outer}.{name}".lstrip(".") for outer in known_as for name in (child.name, *child.former)
            ]
            paths.update(dict.fromkeys(spelt[1:], child.path))
            visit(child, spelt)

    visit(root, [""])
    return paths, [link for link in links if link not in spent]


def _heirs(links: Iterable[Link], names: Collection[str]) -> dict[str, str]:
    """Each name that is out of use, with the one in use that it leads to, if there is exactly one."""
    near: dict[str, list[str]] = {}
    for link in links:
        near.setdefault(link.old, []).append(link.new)
        near.setdefault(link.new, []).append(link.old)
    found: dict[str, list[str]] = {}
    for name in (name for name in names if name in near):
        reached = [name]
        for step in reached:
            reached += [other for other in dict.fromkeys(near[step]) if other not in (*names, *reached)]
        for former in reached[1:]:
            found.setdefault(former, []).append(name)
    return {former: heirs[0] for former, heirs in found.items() if len(heirs) == 1}


def migrated(field: Field, value: Any) -> Any:
    """The value under today's names. Where it holds both names, today's wins and the other stays stored."""
    if field.former_members and isinstance(value, str | int | float):
        return field.former_members.get(json.dumps(value), value)
    if field.item and isinstance(value, list):
        items = [migrated(field.item, item) for item in value]
        merged = field.item.former_members and items != value  # two members may have become one
        return list({repr(item): item for item in items}.values()) if merged else items
    if field.item and isinstance(value, dict):
        return {key: migrated(field.item, item) for key, item in value.items()}
    if field.kind != "object" or not isinstance(value, dict):
        return value
    result = dict(value)
    for name, child in field.members(value).items():
        if held_as := next((other for other in (name, *child.former) if other in result), None):
            result[name] = migrated(child, result[held_as] if held_as == name else result.pop(held_as))
    return result


def migrated_change(root: Field, change: Json, values: Json) -> Json:
    """A stored change, pending or in the history, under today's names."""
    try:
        place = locate(root, change["path"], values)
    except UnknownPath:
        return change
    sides = {
        side: migrated(place.field, v)
        for side in ("old", "new")
        if (v := change.get(side, UNSET)) is not UNSET
    }
    return change | sides | {"path": place.path, "steps": list(place.steps)}
