"""The value of an annotation's argument or a field's initialiser, worked out without running anything."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tree_sitter import Node

from confiqure.declare.java import literals
from confiqure.declare.java.classes import JavaClass
from confiqure.declare.java.factories import CALLS, FIELDS, Member
from confiqure.declare.java.source import dotted, modifiers, part, parts, text

MAX_TEXT = 1_000_000
WORDS = {"true": True, "false": False, "null_literal": None}
WHOLE_BITS = {"byte": 8, "short": 16, "int": 32, "long": 64}
UNARY: dict[str, Callable[[Any], Any]] = {
    "-": operator.neg,
    "+": operator.pos,
    "!": operator.not_,
    "~": operator.invert,
}
BINARY: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "<<": lambda number, places: number << places % 64,
    ">>": operator.rshift,
    "&": operator.and_,
    "|": operator.or_,
    "&&": operator.and_,
    "||": operator.or_,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Computed(Exception):
    """Only running the code would give the value."""


@dataclass(frozen=True)
class Made:
    """`new Something(...)`, of a class in the sources."""

    cls: JavaClass
    arguments: list[Any]


def evaluate(scope: JavaClass, node: Node, within: tuple[Node, ...] = ()) -> Any:
    """Raises `Computed`, or `DefinitionError` for a name that the sources do not have."""
    try:
        return _Expression(scope, within).value(node)
    except (ValueError, TypeError, ArithmeticError) as error:
        raise scope.error(node, f"this value is not valid: {error}.") from None


class _Expression:
    def __init__(self, scope: JavaClass, within: tuple[Node, ...]) -> None:
        self.scope, self.within = scope, within
        """The constants that are being worked out, to notice a circle."""

    def value(self, node: Node) -> Any:
        match node.type:
            case "string_literal" | "character_literal":
                return self.scope.source.legible(node, literals.string(text(node)))
            case kind if kind.endswith("integer_literal"):
                return literals.integer(text(node))
            case kind if kind.endswith("floating_point_literal"):
                return literals.floating(text(node))
            case kind if kind in WORDS:
                return WORDS[kind]
            case "parenthesized_expression":
                return self.value(parts(node)[0])
            case "unary_expression":
                return UNARY[text(part(node, "operator"))](self.value(part(node, "operand")))
            case "binary_expression":
                return self._chain(node)
            case "ternary_expression":
                holds = self.value(part(node, "condition"))
                return self.value(part(node, "consequence" if holds else "alternative"))
            case "cast_expression":
                return _cast(text(part(node, "type")), self.value(part(node, "value")))
            case "array_initializer" | "element_value_array_initializer":
                return [self.value(item) for item in parts(node)]
            case "array_creation_expression" if node.child_by_field_name("value"):
                return self.value(part(node, "value"))
            case "array_creation_expression" if text(node).replace(" ", "").endswith("[0]"):
                return []
            case "class_literal":
                return self._class(node, dotted(parts(node)[0]))
            case "identifier" | "field_access" if _is_name(node):
                return self._named(node)
            case "method_invocation":
                return self._call(node)
            case "object_creation_expression" if not parts(node, "class_body"):
                return self._new(node)
        raise Computed

    def _chain(self, node: Node) -> Any:
        """In a loop, since a long text joined with `+` is a deep tree."""
        steps = []
        while node.type == "binary_expression":
            steps.append(node)
            node = part(node, "left")
        value = self.value(node)
        for step in reversed(steps):
            value = _applied(text(part(step, "operator")), value, self.value(part(step, "right")))
        return value

    def _class(self, node: Node, name: str) -> JavaClass | str:
        found = self.scope.resolve(name)
        if found is None:
            raise self.scope.error(node, f"{name} cannot be resolved. Scan the folder that declares it too.")
        return found

    def _named(self, node: Node) -> Any:
        qualifier, _, name = dotted(node).rpartition(".")
        for owner in [self.scope.resolve(qualifier)] if qualifier else self._owners(name):
            if isinstance(owner, str) and f"{owner}.{name}" in FIELDS:
                return FIELDS[f"{owner}.{name}"]
            if qualifier and isinstance(owner, str) and owner.startswith("java."):
                raise Computed
            for cls in owner.lineage if isinstance(owner, JavaClass) else ():
                if name in cls.constants:
                    return Member(cls, name)
                if name in cls.fields:
                    return self._constant(cls, *cls.fields[name])
        raise self.scope.error(
            node, f"the constant {dotted(node)} cannot be resolved. Scan the folder that declares it too."
        )

    def _owners(self, name: str) -> list[JavaClass | str | None]:
        """The classes whose member a bare name may be, nearest first."""
        source = self.scope.source
        imported = source.static_imports.get(name, "").rpartition(".")[0]
        outside = [imported] if imported else source.wildcards
        return [*self.scope.enclosing(), *(self.scope.project.qualified(full) or full for full in outside)]

    def _constant(self, owner: JavaClass, declaration: Node, declarator: Node) -> Any:
        initialiser = declarator.child_by_field_name("value")
        if initialiser is None or not (
            owner.kind in ("interface", "annotation") or "final" in modifiers(declaration)
        ):
            raise Computed
        if declarator in self.within:
            raise owner.error(declarator, f"{text(part(declarator, 'name'))} is defined by itself.")
        value = evaluate(owner, initialiser, (*self.within, declarator))
        return _cast(text(part(declaration, "type")), value)

    def _call(self, node: Node) -> Any:
        name, target = text(part(node, "name")), node.child_by_field_name("object")
        if target is not None and not _is_name(target):
            raise Computed
        owners = [self.scope.resolve(dotted(target))] if target else self._owners(name)
        return self._factory(node, next((f"{o}.{name}" for o in owners if f"{o}.{name}" in CALLS), ""))

    def _new(self, node: Node) -> Any:
        cls = self.scope.resolve(dotted(part(node, "type")))
        if isinstance(cls, JavaClass):
            return Made(cls, [self.value(argument) for argument in parts(part(node, "arguments"))])
        return self._factory(node, f"{cls}.new")

    def _factory(self, node: Node, name: str) -> Any:
        if name not in CALLS:
            raise Computed
        arguments = [self.value(argument) for argument in parts(part(node, "arguments"))]
        try:
            return CALLS[name](*arguments)
        except (TypeError, ValueError, LookupError):  # an overload that we do not know
            raise Computed from None


def _is_name(node: Node) -> bool:
    return node.type == "identifier" or (node.type == "field_access" and _is_name(part(node, "object")))


def _cast(kind: str, value: Any) -> Any:
    if not isinstance(value, int | float) or isinstance(value, bool):
        return value
    if kind in WHOLE_BITS:
        return literals.signed(int(value), WHOLE_BITS[kind])
    return float(value) if kind in ("float", "double") else value


def _applied(sign: str, left: Any, right: Any) -> Any:
    if sign == "+" and (isinstance(left, str) or isinstance(right, str)):
        joined = _as_text(left) + _as_text(right)
        if len(joined) > MAX_TEXT:
            raise ValueError(f"it is over {MAX_TEXT:,} characters")
        return joined
    if not (isinstance(left, int | float) and isinstance(right, int | float)):
        raise Computed
    if sign in ("/", "%") and (isinstance(left, float) or isinstance(right, float)):
        return left / right if sign == "/" else math.fmod(left, right)
    if sign in ("/", "%"):  # Java rounds toward zero
        quotient = abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)
        return quotient if sign == "/" else left - quotient * right
    if sign not in BINARY:
        raise Computed
    return BINARY[sign](left, right)


def _as_text(value: Any) -> str:
    if not isinstance(value, str | int | float):
        raise Computed
    return str(value).lower() if isinstance(value, bool) else str(value)
