"""Jackson's polymorphic types, which become tagged unions."""

from __future__ import annotations

from confiqure.declare.java.annotations import Annotation, annotations_of, first, inherited_annotations
from confiqure.declare.java.classes import JavaClass
from confiqure.declare.java.source import dotted, parts


def tag_of(cls: JavaClass) -> str | None:
    """The property that names the subtype, if the class or one above it has `@JsonTypeInfo`."""
    info = first(inherited_annotations(cls), "JsonTypeInfo")
    if info is None or info.word("use") == "NONE":
        return None
    info.option("use", "NAME", "SIMPLE_NAME")
    info.option("include", "PROPERTY", "EXISTING_PROPERTY")
    return info.get("property", "") or "@type"


def variants_of(cls: JavaClass) -> dict[str, JavaClass]:
    """By tag: the class itself if it can be made, and the subtypes that it lists or permits."""
    found: dict[JavaClass, str] = {}
    waiting = [cls]
    for candidate in waiting:  # grows as it goes
        for subtype, name in _subtypes(candidate):
            found[subtype] = name or found.get(subtype, "")
            waiting += [] if subtype in waiting else [subtype]
    chosen = [subtype for subtype in waiting if cls in subtype.lineage and not subtype.abstract]
    return {found.get(subtype) or _own_name(subtype): subtype for subtype in chosen}


def _subtypes(cls: JavaClass) -> list[tuple[JavaClass, str]]:
    listed = [t for a in inherited_annotations(cls) if a.name == "JsonSubTypes" for t in a.nested("value")]
    found = [(entry.need("value", JavaClass), _given_name(entry)) for entry in listed]
    for node in (node for group in parts(cls.node, "permits") for node in parts(parts(group)[0])):
        permitted = cls.resolve(dotted(node))
        if not isinstance(permitted, JavaClass):
            raise cls.error(node, f"the type {dotted(node)} cannot be resolved. Scan its folder too.")
        found.append((permitted, ""))
    return found


def _given_name(entry: Annotation) -> str:
    return entry.get("name", "") or next(iter(entry.texts("names")), "")


def _own_name(cls: JavaClass) -> str:
    named = first(annotations_of(cls, cls.node, "class"), "JsonTypeName")
    info = first(inherited_annotations(cls), "JsonTypeInfo")
    around = [cls] if info and info.word("use") == "SIMPLE_NAME" else reversed(list(cls.enclosing()))
    return (named.get("value", "") if named else "") or "$".join(outer.name for outer in around)
