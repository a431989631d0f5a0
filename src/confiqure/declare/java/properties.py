"""The properties that Jackson would read into a class or a record, with their JSON names."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial

from tree_sitter import Node

from confiqure.declare.java.accessors import NAMERS, add_accessors, builder_of
from confiqure.declare.java.annotations import Annotation, annotations_of, first, inherited_annotations
from confiqure.declare.java.classes import JavaClass
from confiqure.declare.java.constructors import initial_values, parameter_names
from confiqure.declare.java.creators import add_creators
from confiqure.declare.java.library import SCALARS
from confiqure.declare.java.members import Property, fields_of, parameters_of, refuse_markers
from confiqure.declare.java.source import modifiers, part, text
from confiqure.declare.java.types import JavaType, declared_type


def properties_of(of: JavaType, *, result: bool = False) -> list[Property]:
    """Inherited ones first. Of a tool's `result`, those that Jackson would write."""
    top, found = _class_of(of), _declared(of)
    for name, value in initial_values(top).items():
        if name in found:
            found[name].initialiser = value
    add_accessors(top, found, result=result)
    for level in _levels(of):
        add_creators(_class_of(level), level.bindings(), found, inherited=level is not of)
    on_class = inherited_annotations(top)
    rename = _naming(first(on_class, "JsonNaming"))
    built = not result and builder_of(top)
    kept = only.texts("value") if (only := first(on_class, "JsonIncludeProperties")) else []
    named: dict[str, Property] = {}
    for prop in found.values():
        _name(prop, rename, result)
        listed = [a for a in on_class if a.name == "JsonIgnoreProperties" and prop.name in a.texts("value")]
        unread = _ignored(prop) or (built and _is_fixed(prop)) or (kept and prop.name not in kept)
        if unread or not all(a.get("allowSetters", False) for a in listed):
            refuse_markers(prop.annotations, f"{prop.java_name} is left out of the JSON")
        elif result and (listed or _ignoring(prop) or _has_access(prop, "WRITE_ONLY")):
            continue  # it is read, but never written
        elif named.setdefault(prop.name, prop) is not prop:
            raise prop.scope.error(prop.node, f"two fields have the JSON name {prop.name}. Rename one.")
    return list(named.values())


def json_value_of(of: JavaType) -> Property | None:
    """The member marked `@JsonValue`, which stands for the whole class."""
    lineage = _class_of(of).lineage
    if not any("JsonValue" in text(cls.node) for cls in lineage):
        return None
    members = list(_declared(of).values())
    bindings = {level.meaning: level.bindings() for level in _levels(of)}
    for cls, node in [(base, method) for base in lineage for method in base.methods]:
        read_type = partial(declared_type, cls, node, node, bindings.get(cls, {}))
        annotations = annotations_of(cls, node, "field method")
        members.append(Property(text(part(node, "name")), cls, node, annotations, read_type))
    whole = next((member for member in members if is_json_value(member.annotations)), None)
    for other in (member for member in members if whole and member is not whole):
        refuse_markers(other.annotations, "only the @JsonValue is in the JSON")
    return whole


def is_json_value(annotations: list[Annotation]) -> bool:
    return any(a.name == "JsonValue" and a.get("value", True) for a in annotations)


def _declared(of: JavaType) -> dict[str, Property]:
    found: dict[str, Property] = {}
    for level in reversed(list(_levels(of))):
        cls = _class_of(level)
        for prop in (*parameters_of(cls, cls.node, level.bindings()), *fields_of(cls, level.bindings())):
            hidden = found.get(prop.java_name)
            prop.annotations += hidden.annotations if hidden else []
            found[prop.java_name] = prop
    return found


def _class_of(of: JavaType) -> JavaClass:
    if isinstance(of.meaning, str):
        raise of.error(f"{of.meaning} is not in the sources, so its fields are unknown. Scan its folder too.")
    return of.meaning


def _levels(of: JavaType | None) -> Iterator[JavaType]:
    while of is not None:
        yield of
        of = of.superclass()


def explicit_name(annotations: list[Annotation]) -> str:
    given = (a.get("value", "") for a in annotations if a.name in NAMERS)
    return next(filter(None, given), "")


def _name(prop: Property, rename: Callable[[str], str], result: bool) -> None:
    """Where a getter and a setter give different names, each holds in its own direction."""
    ranked = sorted(prop.annotations, key=lambda a: _is_getter(_holder(a)) != result)
    prop.name = explicit_name(ranked) or rename(prop.name or prop.java_name)
    aliases = [name for a in prop.annotations if a.name == "JsonAlias" for name in a.texts("value")]
    prop.other_names = [name for name in dict.fromkeys([prop.java_name, *aliases]) if name != prop.name]


def _ignored(prop: Property) -> bool:
    if first(prop.annotations, "JsonBackReference", "JsonAnySetter", "JsonAnyGetter"):
        return True
    if ignoring := _ignoring(prop):  # a setter or a field that is named outright is still read
        named = {_holder(a) for a in prop.annotations if a.name in ("JsonProperty", "JsonSetter")} - ignoring
        return all(map(_is_getter, named))
    words = modifiers(prop.node) if prop.is_field else set()
    if "transient" in words:
        return not first(prop.annotations, "JsonProperty")
    if "final" not in words or prop.initialiser is None or first(prop.annotations, "Default"):
        return False
    own = prop.scope.fields[prop.java_name][1].child_by_field_name("value")
    given = not own and any(map(parameter_names, prop.scope.declared("constructor_declaration")))
    return not given and prop.type.meaning in SCALARS


def _is_fixed(prop: Property) -> bool:
    """Lombok's builder leaves out a final field that has an initialiser, and `@Value` makes fields final."""
    if not prop.is_field or not prop.scope.fields[prop.java_name][1].child_by_field_name("value"):
        return False
    value = first(annotations_of(prop.scope, prop.scope.node, "class"), "Value")
    final = "final" in modifiers(prop.node) or (value and not first(prop.annotations, "NonFinal"))
    wanted = first(prop.annotations, "Default", "Confiqure.SystemOnly") or _has_access(prop, "READ_ONLY")
    return bool(final and not wanted)


def _has_access(prop: Property, access: str) -> bool:
    return any(a.name == "JsonProperty" and a.word("access") == access for a in prop.annotations)


def _is_getter(node: Node) -> bool:
    return node.type == "method_declaration" and not parameter_names(node)


def _ignoring(prop: Property) -> set[Node]:
    return {_holder(a) for a in prop.annotations if a.name == "JsonIgnore" and a.get("value", True)}


def _holder(annotation: Annotation) -> Node:
    """The field, method or parameter that it stands on."""
    node = (annotation.via or annotation).node
    return (node.parent and node.parent.parent) or node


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
