"""Where Spring serves a method."""

from __future__ import annotations

from confiqure.declare.java.annotations import Annotation, first, inherited_annotations
from confiqure.declare.java.classes import JavaClass

MAPPINGS = tuple(f"{verb}Mapping" for verb in ("Post", "Request", "Get", "Put", "Patch", "Delete"))


def url_of(cls: JavaClass, on_method: list[Annotation]) -> str | None:
    """The class's mapping and the method's, joined: a path on the host. None if the method has none."""
    own = first(on_method, *MAPPINGS)
    if own is None:
        return None
    outer = first(inherited_annotations(cls), "RequestMapping")
    mappings = [outer, own] if outer else [own]
    verbs = [verb for mapping in mappings for verb in _verbs(mapping)]
    if verbs and "POST" not in verbs:
        raise own.error("does not take POST, which is how it is called. Use @PostMapping.")
    pieces = [path for path in map(_path, mappings) if path]
    joined = "/".join(filter(None, (piece.strip("/") for piece in pieces)))
    return "/" + joined + ("/" if joined and pieces[-1].endswith("/") else "")


def _verbs(mapping: Annotation) -> list[str]:
    if mapping.name == "RequestMapping":
        return mapping.words("method")
    return [mapping.name.removesuffix("Mapping").upper()]


def _path(mapping: Annotation) -> str:
    if mapping.via and mapping.via.arguments:
        raise mapping.via.error(
            "passes its arguments on in a way that is not known. Use Spring's own mapping."
        )
    paths = mapping.texts("value") or mapping.texts("path") or [""]
    fixed = [path for path in paths if not set(path) & set("{*?")]
    if not fixed:
        raise mapping.error(
            f"has the path {paths[0]!r}, with a part that cannot be filled in. Give a fixed one."
        )
    return fixed[0]
