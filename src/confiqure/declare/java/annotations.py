"""Annotations, by the names that we know them by, with their arguments worked out on demand."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from tree_sitter import Node

from confiqure.declare.java.classes import JavaClass
from confiqure.declare.java.constants import Computed, evaluate
from confiqure.declare.java.source import dotted, part, parts, text
from confiqure.errors import DefinitionError

T = TypeVar("T")

NODES = ("annotation", "marker_annotation")
FAMILIES = ("Confiqure", "CopilotTool")
CONTAINERS = ("Confiqure.ToolGates", "List")
"""Those that hold a repeated annotation. The second is Bean Validation's, as in `@Pattern.List`."""
OURS = {
    "Confiqure": ("class", "end type scope dataScope tools roles"),
    "Confiqure.Protect": ("class", ""),
    "Confiqure.ToolGate": ("class", "tool requires message"),
    "Confiqure.ToolGates": ("class", "value"),
    "Confiqure.Gate": ("field", "requires message required"),
    "Confiqure.SectionGate": ("field", "requires message"),
    "Confiqure.SystemOnly": ("field", ""),
    "Confiqure.Consent": ("field", "id text"),
    "Confiqure.Secret": ("field", "kind"),
    "Confiqure.Identity": ("field", ""),
    "Confiqure.Choices": ("field", "tool"),
    "Confiqure.Aliases": ("field", "value"),
    "Confiqure.Renamed": ("field", "value"),
    "Confiqure.Format": ("field", "value"),
    "Confiqure.DefaultCallbackHook": ("method", ""),
    "Confiqure.Tool": (
        "method",
        "name serverSide async skipPermission writes idempotent timeoutSeconds roles",
    ),
    "CopilotTool": ("method", "value name overridesBuiltInTool skipPermission defer metadata"),
    "CopilotTool.MetadataEntry": ("@CopilotTool", "key value"),
    "CopilotTool.MetadataValue": ("@CopilotTool", "bool str flags"),
    "CopilotTool.MetadataFlag": ("@CopilotTool", "name value"),
    "CopilotToolParam": ("field", "value name required defaultValue"),
}
"""Where each goes, and its arguments. A parameter, a record's component and a getter count as fields."""


class Annotation:
    def __init__(self, scope: JavaClass, node: Node, via: Annotation | None = None) -> None:
        self.scope, self.node = scope, node
        self.via = via
        """The host's own annotation that brought this one along."""
        self.written = dotted(part(node, "name"))
        self.name = _known_name(scope, self.written)
        self.arguments: dict[str, Node] = {}
        for argument in parts(node.child_by_field_name("arguments")):
            named = argument.type == "element_value_pair"
            key = text(part(argument, "key")) if named else "value"
            self.arguments[key] = part(argument, "value") if named else argument
        if self.name in OURS or self.name.partition(".")[0] in FAMILIES:
            self._check_known()

    def _check_known(self) -> None:
        if self.name not in OURS:
            (near,) = difflib.get_close_matches(self.name, OURS, 1, 0)
            raise self.error(f"is not known. Did you mean @{near}?")
        known = OURS[self.name][1].split()
        if unknown := self.arguments.keys() - set(known):
            raise self.error(f"has no argument {min(unknown)}. It takes {', '.join(known) or 'none'}.")

    def error(self, problem: str) -> DefinitionError:
        return self.scope.error(self.node, f"@{self.name} {problem}")

    def warn(self, problem: str) -> None:
        self.scope.source.warn(self.node, f"@{self.name} {problem}")

    def _value(self, node: Node, name: str, kind: type[T]) -> T:
        try:
            value = evaluate(self.scope, node)
        except Computed:
            raise self.error(f"needs a constant as its {name}.") from None
        if not isinstance(value, kind):
            wanted = {str: "text", bool: "true or false", int: "a whole number"}.get(kind, "a class")
            raise self.error(f"needs {wanted} as its {name}.")
        return value

    def get(self, name: str, default: T) -> T:
        """An argument of the same type as its default."""
        node = self.arguments.get(name)
        return default if node is None else self._value(node, name, type(default))

    def need(self, name: str, kind: type[T]) -> T:
        if name not in self.arguments:
            raise self.error(f"needs its {name}.")
        return self._value(self.arguments[name], name, kind)

    def _items(self, name: str) -> list[Node]:
        """An array of one may be written without braces."""
        node = self.arguments.get(name)
        if node is None:
            return []
        return parts(node) if node.type == "element_value_array_initializer" else [node]

    def texts(self, name: str) -> list[str]:
        return [self._value(node, name, str) for node in self._items(name)]

    def words(self, name: str) -> list[str]:
        """Enum constants or class literals, by their last name, however they are qualified or imported."""
        return [dotted(node).rpartition(".")[2] for node in self._items(name)]

    def word(self, name: str, default: str = "") -> str:
        return next(iter(self.words(name)), default)

    def option(self, name: str, *allowed: str) -> Any:
        """An enum constant, in lower case. The first of `allowed` is the default."""
        word = self.word(name, allowed[0])
        if word not in allowed:
            raise self.error(f"has {word} as its {name}. Use one of {', '.join(allowed)}.")
        return word.lower()

    def nested(self, name: str) -> list[Annotation]:
        return [Annotation(self.scope, node) for node in self._items(name) if node.type in NODES]


def _known_name(scope: JavaClass, written: str) -> str:
    """Ours keep their family, as in `Confiqure.Gate`, in whichever package. Others go by simple name."""
    source, words = scope.source, written.split(".")
    imported = source.imports.get(words[0]) or source.static_imports.get(words[0])
    if imported:
        words[:1] = imported.split(".")
    else:
        families = (wildcard.rpartition(".")[2] for wildcard in source.wildcards)
        words[:0] = [family for family in families if f"{family}.{written}" in OURS][:1]
    start = next((at for at, word in enumerate(words) if word in FAMILIES), -1)
    return ".".join(words[start:])


def annotations_of(scope: JavaClass, declaration: Node, place: str) -> list[Annotation]:
    """Those before a declaration. One of ours that belongs in another `place` is refused."""
    found = [a for group in parts(declaration, "modifiers") for a in annotations_in(scope, group)]
    for annotation in found:
        if annotation.name in OURS and OURS[annotation.name][0] not in place.split():
            raise annotation.error(f"would be lost here. Put it on a {OURS[annotation.name][0]}.")
    return found


def annotations_in(scope: JavaClass, node: Node) -> Iterator[Annotation]:
    for child in parts(node, *NODES):
        annotation = Annotation(scope, child)
        yield from annotation.nested("value") if annotation.name in CONTAINERS else [annotation]
        own = None if annotation.name in OURS else scope.resolve(annotation.written)
        if isinstance(own, JavaClass):
            carried = [inner for group in parts(own.node, "modifiers") for inner in parts(group, *NODES)]
            yield from (Annotation(own, inner, via=annotation) for inner in carried)


def inherited_annotations(cls: JavaClass) -> list[Annotation]:
    """A class's own first."""
    return [annotation for base in cls.lineage for annotation in annotations_of(base, base.node, "class")]


def first(annotations: Iterable[Annotation], *names: str) -> Annotation | None:
    return next((annotation for annotation in annotations if annotation.name in names), None)
