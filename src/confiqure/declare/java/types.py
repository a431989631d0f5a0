"""A type as it is written, with its names resolved and its type variables filled in."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

from tree_sitter import Node

from confiqure.declare.java.annotations import Annotation, annotations_in
from confiqure.declare.java.classes import JavaClass
from confiqure.declare.java.library import BOXED, LIBRARY
from confiqure.declare.java.source import dotted, part, parts, text
from confiqure.errors import DefinitionError

Bindings = Mapping[str, "JavaType"]


@dataclass(frozen=True)
class JavaType:
    meaning: JavaClass | str
    """A class of the sources, or the qualified name of another. A primitive has its boxed name."""
    scope: JavaClass
    node: Node
    arguments: tuple[JavaType, ...] = ()
    annotations: tuple[Annotation, ...] = ()
    primitive: bool = False

    def error(self, problem: str) -> DefinitionError:
        return self.scope.error(self.node, problem)

    def argument(self, number: int, otherwise: str = "java.lang.Object") -> JavaType:
        """A raw type holds anything."""
        held = self.arguments[number : number + 1]
        return held[0] if held else JavaType(otherwise, self.scope, self.node)

    def same_as(self, other: JavaType) -> bool:
        pairs = zip(self.arguments, other.arguments, strict=False)
        return self.meaning == other.meaning and all(own.same_as(theirs) for own, theirs in pairs)

    def bindings(self) -> Bindings:
        """What the class's type variables stand for here."""
        if isinstance(self.meaning, str):
            return {}
        variables = parts(self.meaning.node.child_by_field_name("type_parameters"))
        names = [text(parts(variable, "type_identifier")[0]) for variable in variables]
        return {name: self.argument(number) for number, name in enumerate(names)}

    def superclass(self) -> JavaType | None:
        if isinstance(self.meaning, str) or self.meaning.superclass is None:
            return None
        parent = type_at(self.meaning, self.meaning.superclass, self.bindings(), header=True)
        if isinstance(parent.meaning, JavaClass) and self.meaning in parent.meaning.lineage:
            raise parent.error(f"{self.meaning.name} extends itself.")
        return None if parent.meaning == "java.lang.Object" else parent


def own_type(cls: JavaClass) -> JavaType:
    return JavaType(cls, cls, part(cls.node, "name"))


def declared_type(scope: JavaClass, declaration: Node, declarator: Node, bindings: Bindings) -> JavaType:
    """Of a field, a record's component or a parameter, which may end in `[]` or `...`."""
    if declaration.type == "spread_parameter":
        node = next(child for child in parts(declaration) if child.type != "modifiers")
        return _array_of(type_at(scope, node, bindings))
    element = type_at(scope, part(declaration, "type"), bindings)
    return _with_dimensions(element, declarator.child_by_field_name("dimensions"))


def type_at(scope: JavaClass, node: Node, bindings: Bindings, *, header: bool = False) -> JavaType:
    inner = parts(node)
    if node.type == "array_type":
        return _with_dimensions(type_at(scope, inner[0], bindings), part(node, "dimensions"))
    if node.type == "wildcard" and not any(word.type == "extends" for word in node.children):
        return JavaType("java.lang.Object", scope, node)
    annotations = tuple(annotations_in(scope, inner[0] if node.type == "generic_type" else node))
    name = dotted(node) or text(node)
    if node.type in ("annotated_type", "wildcard"):
        found = type_at(scope, inner[-1], bindings)
    elif name in bindings:
        found = bindings[name]
    elif name in BOXED:
        found = JavaType(BOXED[name], scope, node, primitive=True)
    else:
        meaning = scope.resolve(name, header=header)
        if meaning is None:
            known = next((full for full in sorted(LIBRARY) if full.endswith(f".{name}")), None)
            remedy = (
                f"Import {known}, if that is meant." if known else "Scan the folder that declares it too."
            )
            raise scope.error(node, f"the type {name} cannot be resolved. {remedy}")
        given = [child for group in parts(node, "type_arguments") for child in parts(group)]
        found = JavaType(meaning, scope, node, tuple(type_at(scope, child, bindings) for child in given))
    return replace(found, annotations=annotations + found.annotations) if annotations else found


def _with_dimensions(element: JavaType, dimensions: Node | None) -> JavaType:
    for _ in range(text(dimensions).count("[") if dimensions else 0):
        element = _array_of(element)
    return element


def _array_of(element: JavaType) -> JavaType:
    """Jackson writes `char[]` and `byte[]` as text."""
    if element.primitive and element.meaning in (BOXED["char"], BOXED["byte"]):
        return JavaType("java.lang.String", element.scope, element.node)
    return JavaType("java.util.List", element.scope, element.node, (element,))
