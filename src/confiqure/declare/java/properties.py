"""The properties that Jackson would read into a class or a record, with their JSON names."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from tree_sitter import Node

from confiqure.declare.java.annotations import OURS, Annotation, annotations_of, first, inherited_annotations
from confiqure.declare.java.classes import JavaClass
from confiqure.declare.java.comments import description, parameter_description
from confiqure.declare.java.library import SCALARS
from confiqure.declare.java.source import dotted, modifiers, part, parts, text
from confiqure.declare.java.types import Bindings, JavaType, declared_type

LOMBOK_SETTERS = ("Data", "Setter")
ACCESSOR = re.compile(r"(?:get|set|is)([A-Z]+)(.*)")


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
    initialiser: Node | None = None
    is_field: bool = False
    name: str = ""
    """In JSON."""
    other_names: list[str] = field(default_factory=list)

    @cached_property
    def type(self) -> JavaType:
        return self.read_type()


def properties_of(of: JavaType) -> list[Property]:
    """Inherited ones first."""
    top = _class_of(of)
    found: dict[str, Property] = {}
    for level in reversed(list(_levels(of))):
        cls = _class_of(level)
        own = parameters_of(cls, cls.node, level.bindings()) + list(_fields(cls, level.bindings()))
        for prop in own:
            hidden = found.get(prop.java_name)
            prop.annotations += hidden.annotations if hidden else []
            found[prop.java_name] = prop
    _add_accessors(top, found)
    on_class = inherited_annotations(top)
    ignored = {name for a in on_class if a.name == "JsonIgnoreProperties" for name in a.texts("value")}
    rename = _naming(first(on_class, "JsonNaming"))
    named: dict[str, Property] = {}
    for prop in found.values():
        _name(prop, rename)
        if prop.name in ignored or _ignored(prop):
            refuse_markers(prop.annotations, f"{prop.java_name} is left out of the JSON")
        elif named.setdefault(prop.name, prop) is not prop:
            raise prop.scope.error(prop.node, f"two fields have the JSON name {prop.name}. Rename one.")
    return list(named.values())


def _class_of(of: JavaType) -> JavaClass:
    if isinstance(of.meaning, str):
        raise of.error(f"{of.meaning} is not in the sources, so its fields are unknown. Scan its folder too.")
    return of.meaning


def _levels(of: JavaType | None) -> Iterator[JavaType]:
    while of is not None:
        yield of
        of = of.superclass()


def parameters_of(cls: JavaClass, owner: Node, bindings: Bindings) -> list[Property]:
    """A record's components, or a method's parameters."""

    def made(node: Node) -> Property:
        declarator = next(iter(parts(node, "variable_declarator")), node)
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

    listed = parts(owner.child_by_field_name("parameters"), "formal_parameter", "spread_parameter")
    return [made(node) for node in listed]


def _fields(cls: JavaClass, bindings: Bindings) -> Iterator[Property]:
    assigned = assignments(cls, 0)

    def made(name: str, node: Node, declarator: Node) -> Property:
        return Property(
            name,
            cls,
            node,
            annotations_of(cls, node, "field"),
            lambda: declared_type(cls, node, declarator, bindings),
            description(cls.source, node),
            assigned.get(name) or declarator.child_by_field_name("value"),
            is_field=True,
        )

    for name, (node, declarator) in cls.fields.items():
        if "static" not in modifiers(node):
            yield made(name, node, declarator)


def assignments(cls: JavaClass, arity: int) -> dict[str, Node]:
    """What the constructor with so many parameters gives each field."""
    found = {}
    for constructor in cls.declared("constructor_declaration"):
        if len(parts(part(constructor, "parameters"))) == arity:
            statements = parts(part(constructor, "body"), "expression_statement")
            for step in (s for statement in statements for s in parts(statement, "assignment_expression")):
                if text(part(step, "operator")) == "=":
                    found[dotted(part(step, "left")).removeprefix("this.")] = part(step, "right")
    return found


def accessed_name(method: Node) -> str:
    """The property that a getter or a setter stands for, as Jackson spells it: `getURL` is `url`."""
    name = text(part(method, "name"))
    match = ACCESSOR.fullmatch(name)
    return match[1].lower() + match[2] if match else name


def _add_accessors(cls: JavaClass, found: dict[str, Property]) -> None:
    """Annotations on a getter or a setter count for its field, and its name is the one in the JSON."""
    by_spelling = {name.lower(): prop for name, prop in found.items()}
    for prop in found.values():
        if _is_flag(prop):
            by_spelling.setdefault(prop.java_name[2:].lower(), prop)
            if first([*prop.annotations, *inherited_annotations(prop.scope)], *LOMBOK_SETTERS):
                prop.name = prop.java_name[2].lower() + prop.java_name[3:]
    for base in cls.lineage:
        for method in base.methods:
            name, arity = accessed_name(method), len(parts(part(method, "parameters")))
            annotations = annotations_of(base, method, "field method")
            target = by_spelling.get(name.lower())
            sets = text(part(method, "name")).startswith("set")
            if target and arity == sets:
                target.annotations += annotations
                target.description = target.description or ("" if sets else description(base.source, method))
                target.name = name if sets else target.name
            else:
                refuse_markers(annotations, f"{base.name} has no field {name}")
                if rule := first(annotations, "AssertTrue", "AssertFalse"):
                    rule.warn("on a method is not enforced in the chat.")


def _is_flag(prop: Property) -> bool:
    """`boolean isActive`, whose accessors are `isActive` and `setActive`."""
    primitive = prop.is_field and text(part(prop.node, "type")) == "boolean"
    return primitive and bool(re.match("is[A-Z]", prop.java_name))


def explicit_name(annotations: list[Annotation]) -> str:
    given = (
        a.get("value", "") for a in annotations if a.name in ("JsonProperty", "JsonSetter", "JsonGetter")
    )
    return next(filter(None, given), "")


def _name(prop: Property, rename: Callable[[str], str]) -> None:
    prop.name = explicit_name(prop.annotations) or rename(prop.name or prop.java_name)
    aliases = [name for a in prop.annotations if a.name == "JsonAlias" for name in a.texts("value")]
    prop.other_names = [name for name in dict.fromkeys([prop.java_name, *aliases]) if name != prop.name]


def _ignored(prop: Property) -> bool:
    ignore = first(prop.annotations, "JsonIgnore", "JsonBackReference", "JsonAnySetter", "JsonAnyGetter")
    if ignore and (ignore.name != "JsonIgnore" or ignore.get("value", True)):
        return True
    words = modifiers(prop.node) if prop.is_field else set()
    if "transient" in words:
        return not first(prop.annotations, "JsonProperty")
    fixed = "final" in words and prop.initialiser is not None and not first(prop.annotations, "Default")
    return fixed and prop.type.meaning in SCALARS


def refuse_markers(annotations: list[Annotation], why: str) -> None:
    for annotation in annotations:
        if annotation.name in OURS and OURS[annotation.name][0] == "field":
            raise annotation.error(f"would be lost here: {why}. Move or remove it.")


def _snake_case(name: str) -> str:
    """Jackson keeps a run of capitals together: `siteURLPath` is `site_urlpath`."""
    return re.sub(r"(?<=[^A-Z_])(?=[A-Z])", "_", name.removeprefix("_")).lower()


def _kebab_case(name: str) -> str:
    """Here it does not: `site-url-path`."""
    return re.sub(r"(?<=[^A-Z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][^A-Z])", "-", name).lower()


NAMINGS: dict[str, Callable[[str], str]] = {
    "LowerCamelCaseStrategy": lambda name: name,
    "UpperCamelCaseStrategy": lambda name: name[0].upper() + name[1:],
    "LowerCaseStrategy": str.lower,
    "SnakeCaseStrategy": _snake_case,
    "UpperSnakeCaseStrategy": lambda name: _snake_case(name).upper(),
    "KebabCaseStrategy": _kebab_case,
}


def _naming(annotation: Annotation | None) -> Callable[[str], str]:
    strategy = annotation.word("value") if annotation else ""
    if annotation and strategy and strategy not in NAMINGS:
        raise annotation.error(
            f"has a strategy that is not known: {strategy}. Name each field with @JsonProperty."
        )
    return NAMINGS[strategy or "LowerCamelCaseStrategy"]
