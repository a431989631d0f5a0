"""The parameters of the constructor that Jackson calls, whose annotations count for the fields."""

from __future__ import annotations

from tree_sitter import Node

from confiqure.declare.java.annotations import first
from confiqure.declare.java.classes import JavaClass
from confiqure.declare.java.constructors import assignments, is_creator
from confiqure.declare.java.members import Property, parameters_of, refuse_markers
from confiqure.declare.java.source import descendants, modifiers, text
from confiqure.declare.java.types import Bindings


def add_creators(cls: JavaClass, bindings: Bindings, found: dict[str, Property], *, inherited: bool) -> None:
    """Jackson does not call an `inherited` one, so only its markers and constraints count."""
    factories = [node for node in cls.methods if "static" in modifiers(node) and is_creator(cls, node)]
    for node in cls.declared("constructor_declaration") + factories:
        used = is_creator(cls, node)
        for parameter in parameters_of(cls, node, bindings):
            given = [a for a in parameter.annotations if not (inherited and a.name.startswith("Json"))]
            if used and given and (target := _receiver(parameter, node, found)):
                target.annotations += given
                continue
            why = f"no field is plainly given {parameter.java_name}" if used else "Jackson does not call this"
            refuse_markers(given, why)
            if used and (named := first(given, "JsonProperty")):
                raise named.error(f"would be lost here: {why}. Assign it to a field of its own type.")


def _receiver(parameter: Property, creator: Node, found: dict[str, Property]) -> Property | None:
    """The field that it is assigned to. Or, of its own type, the one that is made from it or has its name."""
    name = parameter.java_name
    assigned = {field: value for field, value in assignments(creator).items() if field in found}
    if direct := [field for field, value in assigned.items() if text(value) == name]:
        return found[name if name in direct else direct[0]]
    made = [field for field, value in assigned.items() if name in map(text, descendants(value))]
    target = found.get(made[0] if len(made) == 1 else name)
    return target if target and target.type.same_as(parameter.type) else None
