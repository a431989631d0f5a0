"""Our annotations on a field, as the markers that Python's classes carry."""

from __future__ import annotations

import re
from typing import Any

from confiqure.declare import markers
from confiqure.declare.java.annotations import Annotation
from confiqure.declare.options import SecretKind

Json = dict[str, Any]

FORMATS = ("email", "uri", "uuid", "date", "time", "phone", "timezone", "country", "currency", "ipv4", "ipv6")
ISO_PATTERN = re.compile(r"[yu]{4}-MM-dd('T'HH:mm:ss.*)?|HH:mm:ss|")


def marked(schema: Json, annotations: list[Annotation]) -> Json:
    for annotation in annotations:
        _refuse_other_json(annotation, schema)
        if marker := _marker(annotation):
            schema = markers.with_marks(schema, marker.marks())
        if annotation.name == "Confiqure.Format":
            form = annotation.need("value", str)
            if form not in FORMATS or schema.get("type") != "string":
                raise annotation.error(f"goes on a String, and takes one of {', '.join(FORMATS)}.")
            schema = {**schema, "format": form}
    return schema


def _marker(annotation: Annotation) -> markers.Marker | None:
    get, need = annotation.get, annotation.need
    match annotation.name:
        case "Confiqure.Gate" | "Confiqure.SectionGate":
            return markers.Gate(need("requires", str), get("message", ""), get("required", False))
        case "Confiqure.SystemOnly":
            return markers.SystemOnly()
        case "JsonProperty" if annotation.word("access") == "READ_ONLY":
            return markers.SystemOnly()
        case "Confiqure.Consent":
            return markers.Consent(need("id", str), need("text", str))
        case "Confiqure.Secret":
            return markers.Secret(annotation.option("kind", *SecretKind.__members__))
        case "Confiqure.Identity":
            return markers.Identity()
        case "Confiqure.Choices":
            return markers.Choices(need("tool", str))
        case "Confiqure.Aliases":
            return markers.Aliases(*annotation.texts("value"))
        case "Confiqure.Renamed":
            return markers.Renamed(*annotation.texts("value"))
    return None


def _refuse_other_json(annotation: Annotation, schema: Json) -> None:
    """The host could not read back what we would store for these."""
    name = annotation.name
    listed = name == "JsonFormat" and annotation.word("shape") == "ARRAY" and "properties" in schema
    if listed or name == "JsonUnwrapped" or (name == "JsonDeserialize" and "using" in annotation.arguments):
        raise annotation.error(
            "gives the field a JSON form that is not known. Remove it, or add @JsonIgnore."
        )
    if name == "JsonFormat" and not ISO_PATTERN.fullmatch(annotation.get("pattern", "")):
        raise annotation.error("has a pattern that cannot read ISO 8601, which is what is stored. Remove it.")
