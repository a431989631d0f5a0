"""What getters and setters, written or Lombok's, say about a field: its JSON name, and more annotations."""

from __future__ import annotations

import re

from tree_sitter import Node

from confiqure.declare.java.annotations import Annotation, annotations_of, first, inherited_annotations
from confiqure.declare.java.classes import JavaClass
from confiqure.declare.java.comments import description
from confiqure.declare.java.constructors import assignments
from confiqure.declare.java.members import Property, refuse_markers
from confiqure.declare.java.source import dotted, modifiers, part, parts, text

ACCESSOR = re.compile(r"(get|set|is)(?=.)([A-Z]*)(.*)")
NAMERS = ("JsonProperty", "JsonSetter", "JsonGetter")
UNREAD = {"Accessors": "prefix", "Getter": "onMethod", "Setter": "onMethod onParam"}
"""Lombok's arguments that change the JSON in ways that are not followed. Some may end in `_`."""


def add_accessors(cls: JavaClass, found: dict[str, Property], *, result: bool) -> None:
    """A setter's name is the one in the JSON, and in a tool's `result` a getter's."""
    by_spelling = {name.lower(): prop for name, prop in found.items()}
    for prop in found.values():
        if _is_flag(prop):
            by_spelling.setdefault(prop.java_name[2:].lower(), prop)
        if prop.is_field:
            prop.name = _lombok_name(cls, prop, result)
    methods = [(base, node, *_accessed(node, found)) for base in cls.lineage for node in base.methods]
    verbs, hidden = ("get", "is") if result else ("set",), _fields_only(cls, result)
    naming = [
        (node, name)
        for base, node, verb, name in methods
        if verb in verbs and (not hidden or first(annotations_of(base, node, "field method"), *NAMERS))
    ]
    spelt = {by_spelling[name.lower()].java_name for _, name in naming if name.lower() in by_spelling}
    for node, name in naming:
        behind = found.get(_field_behind(node, found))
        if behind and not behind.name and behind.java_name not in spelt:
            by_spelling.setdefault(name.lower(), behind)
    for base, method, verb, name in methods:
        annotations = annotations_of(base, method, "field method")
        target, parameters = by_spelling.get(name.lower()), parts(part(method, "parameters"))
        if target and len(parameters) == (verb == "set"):
            target.annotations += annotations + [
                a for p in parameters for a in annotations_of(base, p, "field")
            ]
            target.description = target.description or (
                "" if parameters else description(base.source, method)
            )
            target.name = name if (method, name) in naming else target.name
        else:
            refuse_markers(annotations, f"{base.name} has no field {name}")
            if rule := first(annotations, "AssertTrue", "AssertFalse"):
                rule.warn("on a method is not enforced in the chat.")


def _accessed(method: Node, found: dict[str, Property]) -> tuple[str, str]:
    """Its verb, if it is an accessor, and the property as Jackson spells it: `getURL` is `url`."""
    name, arity = text(part(method, "name")), len(parts(part(method, "parameters")))
    match = ACCESSOR.fullmatch(name)
    own = name in found and not _is_flag(found[name])  # a record's `settings()`
    if not match or own or arity != (match[1] == "set") or "static" in modifiers(method):
        return "", name
    return match[1], match[2].lower() + match[3]


def _field_behind(accessor: Node, found: dict[str, Property]) -> str:
    """The one hidden field of its own type that it sets or returns: `mName`, for `setName`."""
    typed = next(iter(parts(part(accessor, "parameters"), "formal_parameter")), accessor)
    returns = parts(accessor.child_by_field_name("body"), "return_statement")
    returned = [dotted(value).removeprefix("this.") for step in returns for value in parts(step)]
    names = [name for name in (returned if typed == accessor else assignments(accessor)) if name in found]
    prop = found[names[0]] if len(names) == 1 else None
    if prop is None or not prop.is_field or _is_visible(prop):
        return ""
    return prop.java_name if text(part(prop.node, "type")) == text(part(typed, "type")) else ""


def _lombok_name(cls: JavaClass, prop: Property, result: bool) -> str:
    """Its accessors for `eTag` are `getETag` and `setETag`, which Jackson reads as `etag`."""
    around = [*prop.annotations, *annotations_of(prop.scope, prop.scope.node, "class")]
    for annotation in around:
        for argument in annotation.arguments:
            if argument.rstrip("_") in UNREAD.get(annotation.name, "").split():
                raise annotation.error(f"has {argument}, which is not followed. Write the accessors out.")
    if not result and (builder := builder_of(cls)):
        return _spelt(prop.java_name) if builder.get("setterPrefix", "") else ""
    fluent = any(a.name == "Accessors" and a.get("fluent", False) for a in around)
    makers = ("Data", "Getter", "Value") if result else ("Data", "Setter")
    if fluent or _fields_only(cls, result) or not first(around, *makers):
        return ""
    if _is_visible(prop) and not (_is_flag(prop) and prop.java_name[2].isupper()):
        return prop.java_name
    return _spelt(prop.java_name[2:] if _is_flag(prop) else prop.java_name)


def _spelt(stem: str) -> str:
    return re.sub("^.[A-Z]*", lambda capitals: capitals[0].lower(), stem)


def builder_of(cls: JavaClass) -> Annotation | None:
    """Lombok's, if Jackson reads the class through it."""
    own = annotations_of(cls, cls.node, "class")
    marker = first(own, "Jacksonized")
    return marker and (first(own, "Builder", "SuperBuilder") or marker)


def _fields_only(cls: JavaClass, result: bool) -> bool:
    """`@JsonAutoDetect` hides the accessors and shows the fields."""
    detect = first(inherited_annotations(cls), "JsonAutoDetect")
    hidden = "getterVisibility" if result else "setterVisibility"
    return bool(detect and (detect.word("fieldVisibility"), detect.word(hidden)) == ("ANY", "NONE"))


def _is_visible(prop: Property) -> bool:
    """Jackson uses the field itself, under its own name."""
    return "public" in modifiers(prop.node) or bool(first(prop.annotations, "JsonProperty"))


def _is_flag(prop: Property) -> bool:
    """`boolean isActive`, whose accessors are `isActive` and `setActive`."""
    primitive = prop.is_field and text(part(prop.node, "type")) == "boolean"
    return primitive and bool(re.match("is[^a-z]", prop.java_name))
