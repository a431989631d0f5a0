"""What each constant of an enum is in JSON."""

from __future__ import annotations

import re
from typing import Any

from tree_sitter import Node

from confiqure.declare.java.annotations import annotations_of
from confiqure.declare.java.classes import JavaClass
from confiqure.declare.java.constants import Computed, evaluate
from confiqure.declare.java.constructors import assignments, parameter_names
from confiqure.declare.java.properties import explicit_name, is_json_value
from confiqure.declare.java.source import part, parts, text

OWN_NAME = re.compile(r"name\(\)(?:\.to(Lower|Upper)Case\([\w.]*\))?")


def json_values(enum: JavaClass) -> dict[str, Any]:
    """By the constants' names: each one's `@JsonProperty`, or the enum's `@JsonValue`, or else its name."""
    if not enum.constants:
        raise enum.error(enum.node, f"{enum.name} has no constants to choose from.")
    values = {}
    for name, node in enum.constants.items():
        given = explicit_name(annotations_of(enum, node, "constant"))
        source = _json_value(enum, node)
        try:
            values[name] = _value_from(enum, node, source) if source is not None else given or name
        except Computed:
            raise enum.error(
                node,
                f"the @JsonValue of {name} cannot be worked out. Let it be a field that is given a constant.",
            ) from None
    return values


def _json_value(enum: JavaClass, constant: Node) -> str | Node | None:
    """The field that is marked `@JsonValue`, or what such a method returns for this constant."""
    for name, (node, _) in enum.fields.items():
        if is_json_value(annotations_of(enum, node, "constant")):
            return name
    marked = {
        text(part(method, "name"))
        for cls in enum.lineage
        for method in cls.methods
        if is_json_value(annotations_of(cls, method, "method"))
    }
    for method in [*parts(constant.child_by_field_name("body"), "method_declaration"), *enum.methods]:
        if text(part(method, "name")) in marked:
            body = parts(method.child_by_field_name("body"))
            returned = parts(body[0]) if [step.type for step in body] == ["return_statement"] else []
            if returned and returned[0].type == "string_literal":
                return returned[0]
            return "".join(text(returned[0]).split()).removeprefix("this.") if returned else ""
    return next((name[3:4].lower() + name[4:] for name in marked), None)  # Lombok writes the getter


def _value_from(enum: JavaClass, constant: Node, expression: str | Node) -> Any:
    if isinstance(expression, Node):
        return evaluate(enum, expression)
    if match := OWN_NAME.fullmatch(expression):
        name = text(part(constant, "name"))
        return {"Lower": name.lower(), "Upper": name.upper(), None: name}[match[1]]
    arguments = parts(constant.child_by_field_name("arguments"))
    given = dict(zip(_receivers(enum, len(arguments)), arguments, strict=False))
    value = evaluate(enum, given[expression]) if expression in given else None
    if not isinstance(value, str | int | float):
        raise Computed
    return value


def _receivers(enum: JavaClass, arity: int) -> list[str]:
    """The field that each argument of the constructor goes to. Lombok's takes them in declared order."""
    constructors = enum.declared("constructor_declaration")
    if not constructors:
        return [name for name, (_, own) in enum.fields.items() if not own.child_by_field_name("value")]
    for node in constructors:
        if len(listed := parameter_names(node)) == arity:
            fields = {text(value): name for name, value in assignments(node).items()}
            return [fields.get(parameter, "?") for parameter in listed]
    return []
