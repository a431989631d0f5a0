"""A field, a record's component or a parameter, as it is declared."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from tree_sitter import Node

from confiqure.declare.java.annotations import OURS, Annotation, annotations_of
from confiqure.declare.java.classes import JavaClass
from confiqure.declare.java.comments import description, parameter_description
from confiqure.declare.java.constructors import Value, declared_parameters
from confiqure.declare.java.source import modifiers, part, text
from confiqure.declare.java.types import Bindings, JavaType, declared_type


@dataclass
class Property:
    """A field, a record's component or a tool's parameter."""

    java_name: str
    scope: JavaClass
    node: Node
    annotations: list[Annotation]
    read_type: Callable[[], JavaType]
    """Put off, since an ignored field may have a type that is not in the sources."""
    description: str = ""
    initialiser: Value | None = None
    is_field: bool = False
    name: str = ""
    """In JSON."""
    other_names: list[str] = field(default_factory=list)

    @cached_property
    def type(self) -> JavaType:
        return self.read_type()


def parameters_of(cls: JavaClass, owner: Node, bindings: Bindings) -> list[Property]:
    """A record's components, or a method's parameters."""

    def made(node: Node, declarator: Node) -> Property:
        name = text(part(declarator, "name"))
        about = description(cls.source, node) or parameter_description(cls.source, owner, name)
        annotations = annotations_of(cls, node, "field")
        return Property(
            name,
            cls,
            node,
            annotations,
            lambda: declared_type(cls, node, declarator, bindings),
            about,
            name=name,
        )

    return [made(node, declarator) for node, declarator in declared_parameters(owner)]


def fields_of(cls: JavaClass, bindings: Bindings) -> Iterator[Property]:
    def made(name: str, node: Node, declarator: Node) -> Property:
        return Property(
            name,
            cls,
            node,
            annotations_of(cls, node, "field"),
            lambda: declared_type(cls, node, declarator, bindings),
            description(cls.source, node),
            is_field=True,
        )

    for name, (node, declarator) in cls.fields.items():
        if "static" not in modifiers(node):
            yield made(name, node, declarator)


def refuse_markers(annotations: list[Annotation], why: str) -> None:
    for annotation in annotations:
        if annotation.name in OURS and OURS[annotation.name][0] == "field":
            raise annotation.error(f"would be lost here: {why}. Move or remove it.")
