"""Whole values, with their lists and nested objects, checked against a field."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from confiqure.phrases import say
from confiqure.playbook.display import SECRET_REF
from confiqure.playbook.fields import Field
from confiqure.playbook.values import UNSET, named, value_at
from confiqure.rules.scalars import UNSTORABLE, Invalid, check_size, scalar, wanted

Seal = Callable[[Field, Any], str]
"""Gives the reference that a record holds in place of a secret's value."""


def shaped(field: Field, value: Any, seal: Seal, held: Any = UNSET) -> Any:
    """The value as it is stored. An object may still lack required fields. Raises `Invalid`.

    Parts that are already `held` stay as they are, even if the class has changed and no longer takes them.
    """
    if value is UNSET:
        return value
    if value is None:
        if field.nullable or (field.kind == "any" and not field.schema.keys() & {"type", "anyOf", "oneOf"}):
            return None
        raise Invalid(say("That cannot be empty."))
    if field.secret:
        return seal(field, value)
    if field.kind == "object" and isinstance(value, dict):
        return _object(field, value, seal, held)
    if field.item and field.kind == "list" and isinstance(value, list):
        check_size(field, len(value), "Items")
        before = held if isinstance(held, list) else []
        untouched = set(map(id, before))
        fresh = [index for index, item in enumerate(value) if id(item) not in untouched]
        # Telling a few items apart by their text needs only those that are equal to one of them.
        alike = before if len(fresh) > 3 else [v for v in before if any(v == value[i] for i in fresh)]
        stored, items = set(map(repr, alike)), list(value)
        for index in fresh:
            if not stored or repr(value[index]) not in stored:
                items[index] = shaped(field.item, value[index], seal, value_at(held, (index,)))
        return (
            list({repr(item): item for item in items}.values()) if field.schema.get("uniqueItems") else items
        )
    if field.item and field.kind == "dict" and isinstance(value, dict):
        check_size(field, len(value), "Properties")
        return {
            checked_key(field, key): item
            if _unchanged(held, key, item)
            else shaped(field.item, item, seal, value_at(held, (key,)))
            for key, item in value.items()
        }
    if field.kind in ("object", "list", "dict"):
        raise Invalid(say("That should be {wanted}.", wanted=wanted(field)))
    if SECRET_REF in str(value):
        raise Invalid(say("A stored secret cannot be copied to another field."))
    return scalar(field, value)


def _unchanged(held: Any, key: str, value: Any) -> bool:
    return isinstance(held, dict) and key in held and repr(held[key]) == repr(value)


def _object(field: Field, value: dict[str, Any], seal: Seal, held: Any) -> dict[str, Any]:
    if field.tag and not _unchanged(held, field.tag.name, value.get(field.tag.name)):
        held = UNSET

    def checked(members: dict[str, Field], name: str) -> tuple[str, Any]:
        if _unchanged(held, name, value[name]):
            return name, value[name]
        child = named(members, name)
        if child is None:
            raise Invalid(say("There is no field {name} here.", name=repr(name[:80])))
        try:
            return child.name, shaped(child, value[name], seal, value_at(held, (child.name,)))
        except Invalid as error:
            raise Invalid(f"{say(child.title)}: {error}") from None

    tag = dict(checked(field.children, name) for name in value if field.tag and named(field.children, name))
    return dict(checked(field.members(tag), str(name)) for name in value)


def listed_keys(field: Field) -> list[str]:
    """Empty if the dict takes any."""
    return [str(key) for key in field.schema.get("propertyNames", {}).get("enum", ())]


def checked_key(field: Field, key: Any) -> str:
    allowed = listed_keys(field)
    if allowed and key not in allowed:
        raise Invalid(say("Its names should be among: {choices}.", choices=", ".join(allowed)))
    if not 0 < len(str(key)) <= 500 or UNSTORABLE.search(str(key)):
        raise Invalid(say("Each name should be text of 1 to 500 characters."))
    return str(key)


def declared_only(field: Field, value: Any) -> Any:
    """Without the values of fields that the class no longer has. Those stay stored."""
    if field.is_flat(value):
        return dict(value)
    if field.kind == "object" and isinstance(value, dict):
        members = field.members(value)
        return {name: declared_only(members[name], item) for name, item in value.items() if name in members}
    if field.item and field.holds_objects and isinstance(value, list):
        return [declared_only(field.item, item) for item in value]
    if field.item and field.holds_objects and isinstance(value, dict):
        return {key: declared_only(field.item, item) for key, item in value.items()}
    return value
