"""What a new object's fields hold, once its initialisers and constructors have run."""

from __future__ import annotations

from typing import NamedTuple

from tree_sitter import Node

from confiqure.declare.java.annotations import annotations_of, first
from confiqure.declare.java.classes import JavaClass
from confiqure.declare.java.library import BOXED, SCALARS
from confiqure.declare.java.source import descendants, dotted, modifiers, part, parts, text

WRITES = ("assignment_expression", "update_expression")
IMMUTABLE = {*BOXED, *(name.rpartition(".")[2] for name in SCALARS)} - {"Object", "JsonNode", "ObjectNode"}


class Value(NamedTuple):
    """An expression, or else the statement that made the value unknown."""

    scope: JavaClass
    node: Node


Locals = dict[str, Value | None]
"""None for what came from the JSON."""


def declared_parameters(owner: Node) -> list[tuple[Node, Node]]:
    """Each parameter, with the node that holds its name."""
    listed = parts(owner.child_by_field_name("parameters"), "formal_parameter", "spread_parameter")
    return [(node, next(iter(parts(node, "variable_declarator")), node)) for node in listed]


def parameter_names(owner: Node) -> list[str]:
    return [text(part(declarator, "name")) for _, declarator in declared_parameters(owner)]


def assignments(owner: Node) -> dict[str, Node]:
    """What a constructor or a method gives each field, whatever the conditions."""
    statements = parts(owner.child_by_field_name("body"), "expression_statement")
    steps = (step for statement in statements for step in parts(statement, "assignment_expression"))
    return {_target(step): part(step, "right") for step in steps if text(part(step, "operator")) == "="}


def _target(assignment: Node) -> str:
    return dotted(part(assignment, "left")).removeprefix("this.")


def is_creator(cls: JavaClass, node: Node) -> bool:
    """Whether Jackson makes the class with this constructor or static method."""
    if marker := first(annotations_of(cls, node, "field method"), "JsonCreator"):
        return marker.word("mode") != "DISABLED"
    if node.type != "constructor_declaration":
        return False
    named = (first(annotations_of(cls, p, "field"), "JsonProperty") for p in parts(part(node, "parameters")))
    return any(named) or (cls.kind == "record" and parameter_names(node) == parameter_names(cls.node))


def initial_values(cls: JavaClass) -> dict[str, Value]:
    """By field, after the constructor that takes no arguments, or else Jackson's."""
    if cls.kind != "class":
        return {}
    declared = cls.declared("constructor_declaration")
    usable = [c for c in declared if not parameter_names(c)] or [c for c in declared if is_creator(cls, c)]
    making = _Making(cls)
    making.construct(cls, [None] * len(parameter_names(usable[0])) if usable else [], None, usable[:1])
    return making.values


class _Making:
    """Follows plain assignments and calls. A `doubt` is the statement that cannot be followed."""

    def __init__(self, cls: JavaClass) -> None:
        self.lineage = [base for base in cls.lineage if base.kind == "class"]
        self.fields = {
            name: node
            for base in reversed(self.lineage)
            for name, (node, _) in base.fields.items()
            if "static" not in modifiers(node)
        }
        self.values: dict[str, Value] = {}
        self._running: set[Node] = set()

    def construct(
        self, cls: JavaClass, given: list[Value | None], doubt: Value | None, chosen: list[Node] | None = None
    ) -> None:
        chosen = chosen or _taking(cls.declared("constructor_declaration"), given)
        known = next(filter(None, given), None)
        for node in chosen:
            self._run(cls, node, given, doubt or (_unknown(known) if known and chosen[1:] else None))
        if not chosen:
            self._begin(cls, None, {}, doubt)
            if known:  # Lombok writes this constructor
                self.values |= dict.fromkeys(cls.fields, _unknown(known))

    def _run(self, cls: JavaClass, node: Node, given: list[Value | None], doubt: Value | None) -> None:
        if node in self._running:
            return
        self._running.add(node)
        names: Locals = dict(zip(parameter_names(node), given, strict=True))
        body = parts(node.child_by_field_name("body"))
        if node.type == "constructor_declaration":
            call = next((step for step in body if step.type == "explicit_constructor_invocation"), None)
            self._begin(cls, call, names, doubt)
            body = [step for step in body if step != call]
        self._block(cls, body, names, doubt)
        self._running.remove(node)

    def _begin(self, cls: JavaClass, call: Node | None, names: Locals, doubt: Value | None) -> None:
        """What comes before a constructor's own statements."""
        given = _arguments(cls, call, names) if call else []
        if call and text(part(call, "constructor")) == "this":
            self.construct(cls, given, doubt)
            return
        for parent in self.lineage[self.lineage.index(cls) + 1 :][:1]:
            self.construct(parent, given, doubt)
        for node in cls.declared("field_declaration", "block"):
            if node.type == "block":
                self._block(cls, parts(node), {}, doubt)
            for declarator in parts(node, "variable_declarator"):
                if value := declarator.child_by_field_name("value"):
                    self.values[text(part(declarator, "name"))] = Value(cls, value)

    def _block(self, cls: JavaClass, statements: list[Node], names: Locals, doubt: Value | None) -> None:
        for statement in statements:
            here = doubt or Value(cls, statement)
            if doubt or not self._follow(cls, statement, names):
                self._blur(cls, statement, names, here)
            if any(node.type == "return_statement" for node in descendants(statement)):
                doubt = here

    def _follow(self, cls: JavaClass, statement: Node, names: Locals) -> bool:
        step = parts(statement)[0] if statement.type == "expression_statement" else statement
        if step.type == "assignment_expression" and text(part(step, "operator")) == "=":
            if field := self._field(part(step, "left"), names):
                self._blur(cls, part(step, "right"), names, Value(cls, statement))
                self._assign(field, _value(cls, part(step, "right"), names))
            return bool(field)
        if not _is_own_call(step):
            return False
        given = _arguments(cls, step, names)
        methods, field = self._methods(step), self._lombok_field(step, "set")
        if len(methods) == 1:
            self._run(*methods[0], given, None)
        elif field and not methods and len(given) == 1:
            self._assign(field, given[0])
        else:
            return False
        self._blur(cls, part(step, "arguments"), names, Value(cls, statement))
        return True

    def _assign(self, field: str, value: Value | None) -> None:
        if value:
            self.values[field] = value

    def _blur(self, cls: JavaClass, code: Node, names: Locals, doubt: Value) -> None:
        """Whatever this code may change becomes unknown, unless it is storing the JSON's values."""
        from_json = _value(cls, code, names) is None
        for node in descendants(code):
            if node.type == "variable_declarator":
                names[text(part(node, "name"))] = None if from_json else doubt
            elif not from_json:
                self.values |= dict.fromkeys(filter(None, self._changed(node, names)), doubt)
                if node.type in (*WRITES, "method_invocation") and text(parts(node)[0]) in names:
                    names[text(parts(node)[0])] = doubt
                for owner, method in (
                    self._methods(node) if node.type == "method_invocation" and _on_this(node) else ()
                ):
                    self._run(owner, method, [doubt] * len(parameter_names(method)), doubt)

    def _changed(self, node: Node, names: Locals) -> list[str]:
        if node.type in WRITES:
            return [self._field(parts(node)[0], names)]
        if node.type == "argument_list" and parts(node, "this"):
            return list(self.fields)
        lombok = node.type == "method_invocation" and _on_this(node) and not self._methods(node)
        used = self._lombok_field(node, "get") if lombok else self._field(node, names)
        mutable = used and text(part(self.fields[used], "type")) not in IMMUTABLE
        return [used if mutable else "", self._lombok_field(node, "set") if lombok else ""]

    def _field(self, node: Node, names: Locals) -> str:
        """The field that this name stands for, if any."""
        if node.type == "field_access" and part(node, "object").type in ("this", "super"):
            name = text(part(node, "field"))
        else:
            name = text(node) if _is_variable(node) and text(node) not in names else ""
        return name if name in self.fields else ""

    def _lombok_field(self, call: Node, verb: str) -> str:
        called = text(part(call, "name")).lower()
        spelt = (n for n in self.fields if called in (verb + n.lower(), verb + n.removeprefix("is").lower()))
        return next(spelt, "")

    def _methods(self, call: Node) -> list[tuple[JavaClass, Node]]:
        """Those that a call may mean: overloads and overrides too."""
        name, given = text(part(call, "name")), parts(part(call, "arguments"))
        found = ((cls, method) for cls in self.lineage for method in _taking(cls.methods, given))
        return [(cls, method) for cls, method in found if text(part(method, "name")) == name]


def _taking(declared: list[Node], given: list[Node] | list[Value | None]) -> list[Node]:
    return [node for node in declared if len(parameter_names(node)) == len(given)]


def _is_own_call(node: Node) -> bool:
    if node.type != "method_invocation":
        return False
    target = node.child_by_field_name("object")
    return target is None or target.type in ("this", "super")


def _on_this(call: Node) -> bool:
    """Also further along a chain, as in `setA(1).setB(2)`."""
    target = call.child_by_field_name("object")
    chained = target and target.type == "method_invocation" and text(part(target, "name")).startswith("set")
    return _on_this(target) if target and chained else _is_own_call(call)


def _is_variable(node: Node) -> bool:
    """A bare name, not the member after a dot or a method's name."""
    parent = node.parent
    members = [parent.child_by_field_name(role) for role in ("field", "name")] if parent else []
    return node.type == "identifier" and node not in members


def _unknown(value: Value) -> Value:
    """The statement around it, which no one can work out."""
    node = value.node
    while node.parent and not node.type.endswith(("statement", "declaration", "constructor_invocation")):
        node = node.parent
    return Value(value.scope, node)


def _arguments(cls: JavaClass, call: Node, names: Locals) -> list[Value | None]:
    return [_value(cls, argument, names) for argument in parts(part(call, "arguments"))]


def _value(cls: JavaClass, node: Node, names: Locals) -> Value | None:
    used = [names[text(n)] for n in descendants(node) if text(n) in names and _is_variable(n)]
    if None in used:
        return None
    if used and node.type == "identifier":
        return used[0]
    return _unknown(Value(cls, node)) if used else Value(cls, node)
