"""A Java type becomes a JSON Schema of the same shape as a Python class's."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from confiqure.declare.java import library
from confiqure.declare.java.annotations import Annotation, annotations_of, first
from confiqure.declare.java.classes import JavaClass
from confiqure.declare.java.comments import description
from confiqure.declare.java.constants import Computed, evaluate
from confiqure.declare.java.constraints import NOT_NULL, always_applied, constrained
from confiqure.declare.java.defaults import MADE_AFRESH, as_json, zero_of
from confiqure.declare.java.enums import json_values
from confiqure.declare.java.marks import marked
from confiqure.declare.java.members import Property
from confiqure.declare.java.properties import json_value_of, properties_of
from confiqure.declare.java.source import text
from confiqure.declare.java.types import JavaType, own_type
from confiqure.declare.java.unions import tag_of, variants_of
from confiqure.declare.markers import MARKS, with_marks
from confiqure.errors import DefinitionError

Json = dict[str, Any]

MAX_FIELDS = 10_000
DESCRIBED_BY = {
    "CopilotToolParam": "value",
    "JsonPropertyDescription": "value",
    "JsonClassDescription": "value",
    "Schema": "description",
}


class Schemas:
    """Makes one schema, and counts its fields. In a tool's `result`, nobody needs a default.

    If it is `lenient`, a part that cannot be read is any JSON.
    """

    def __init__(self, *, result: bool = False, lenient: bool = False) -> None:
        self.result, self.lenient = result, lenient
        self._within: list[JavaType] = []
        self._count = 0

    def of(self, written: JavaType) -> Json:
        """Of a type that is not a field's own, such as a list's items."""
        held, optional, annotations = _unwrapped(written, [])
        schema = self.attempt(written.scope, lambda: self._annotated(held, annotations), {})
        return _nullable(schema) if optional else schema

    def attempt(self, scope: JavaClass, make: Callable[[], Json], otherwise: Json) -> Json:
        depth = len(self._within)
        try:
            return make()
        except DefinitionError as error:
            if not self.lenient:
                raise
            del self._within[depth:]
            problem = str(error).partition(". ")[0].removesuffix(".")  # without its remedy
            scope.source.warn_once(f"{problem}. In a tool's result, this part is taken as any JSON.")
            return otherwise

    def _annotated(self, of: JavaType, annotations: list[Annotation]) -> Json:
        return marked(constrained(self._plain(of), always_applied(annotations)), annotations)

    def _plain(self, of: JavaType) -> Json:
        meaning = of.meaning
        if isinstance(meaning, JavaClass):
            own = annotations_of(meaning, meaning.node, "class")
            about = _description(own) or description(meaning.source, meaning.node)
            schema = _enum(json_values(meaning)) if meaning.kind == "enum" else self._class(of, meaning)
            return marked(schema, own) | ({"description": about} if about else {})
        if meaning in library.SCALARS:
            return dict(library.SCALARS[meaning])
        if meaning in library.ENUMS:
            return {"type": "string", "enum": library.ENUMS[meaning].split()}
        if meaning in library.LISTS | library.SETS:
            unique = {"uniqueItems": True} if meaning in library.SETS else {}
            return {"type": "array", "items": self.of(of.argument(0)), **unique}
        if meaning in library.MAPS:
            return self._map(of)
        raise of.error(
            f"the type {meaning} is not in the sources, and is not one that is known. "
            "Scan the folder that declares it too, or mark the field @JsonIgnore."
        )

    def _map(self, of: JavaType) -> Json:
        keys = self.of(of.argument(0))
        if keys.get("type") in ("object", "array"):
            raise of.error("a map's keys must be text, numbers or an enum.")
        schema = {"type": "object", "additionalProperties": self.of(of.argument(1)) or True}
        return schema if keys in ({}, {"type": "string"}) else {**schema, "propertyNames": keys}

    def _class(self, of: JavaType, cls: JavaClass) -> Json:
        if cls.superclass and (parent := of.superclass()) and parent.meaning in library.COLLECTIONS:
            return self._plain(parent)
        if whole := json_value_of(of):
            return self.value_of(whole)
        tag = tag_of(cls)
        variants = variants_of(cls) if tag else {}
        if tag and variants:
            options = [self._variant(of, tag, name, subtype) for name, subtype in variants.items()]
            return (
                options[0]
                if len(options) == 1
                else {"oneOf": options, "discriminator": {"propertyName": tag}}
            )
        if cls.abstract and self._within:
            raise of.error(
                f"{cls.name} is abstract, so its fields are unknown. "
                "Use a class, or give it @JsonTypeInfo and @JsonSubTypes."
            )
        return self._object(of)

    def _variant(self, union: JavaType, tag: str, name: str, subtype: JavaClass) -> Json:
        schema = self._object(union if subtype is union.meaning else own_type(subtype))
        others = {key: value for key, value in schema["properties"].items() if key != tag}
        required = [tag, *(key for key in schema.get("required", []) if key != tag)]
        return {
            **schema,
            "properties": {tag: {"type": "string", "const": name}, **others},
            "required": required,
        }

    def _object(self, of: JavaType) -> Json:
        if any(of.same_as(outer) for outer in self._within):
            raise of.error(
                f"{text(of.node)} is recursive, which a chat cannot ask for. "
                "Mark the field @JsonIgnore, or make it a multi class whose records name their parent."
            )
        self._within.append(of)
        schema = self._holding(properties_of(of, result=self.result))
        self._within.pop()
        return schema

    def _holding(self, properties: list[Property]) -> Json:
        """An object with these fields. One that has no default and cannot be null is required."""
        fields = {}
        for prop in properties:
            self._count += 1
            if self._count > MAX_FIELDS:
                raise prop.scope.error(prop.node, f"a class may have {MAX_FIELDS:,} fields in all. Split it.")
            fields[prop.name] = self.attempt(prop.scope, partial(self._field, prop), {"default": None})
        required = [name for name, schema in fields.items() if "default" not in schema]
        return {"type": "object", "properties": fields} | ({"required": required} if required else {})

    def value_of(self, prop: Property) -> Json:
        """What a field or a parameter holds when it is set."""
        held, _, annotations = _unwrapped(prop.type, prop.annotations)
        names = {"names": prop.other_names} if prop.other_names else {}
        about = _description(annotations) or prop.description
        return with_marks(self._annotated(held, annotations), names) | (
            {"description": about} if about else {}
        )

    def _field(self, prop: Property) -> Json:
        schema = self.value_of(prop)
        held, optional, annotations = _unwrapped(prop.type, prop.annotations)
        demanded = _demanded(always_applied(annotations)) and not optional
        default = self._default(prop, held, schema, demanded)
        if default is None:
            needed = demanded or (held.primitive and prop.initialiser is None)
            return schema if needed else {**_nullable(schema), "default": None}
        if isinstance(default, dict) and set(schema.get("required", ())) - default.keys():
            return schema  # `new Section()`, with fields still to be asked for
        nullable = (
            optional or first(annotations, "Nullable") or (self.result and not (held.primitive or demanded))
        )
        return {**(_nullable(schema) if nullable else schema), "default": default}

    def _default(self, prop: Property, held: JavaType, schema: Json, demanded: bool) -> Any:
        marks = schema.get(MARKS, {})
        if "secret" in marks:
            return None  # it would be stored in the manifest
        if prop.initialiser is None:
            asked = not prop.is_field and not marks.keys() & {"consent", "system_only", "gates"}
            return zero_of(schema) if held.primitive and not demanded and not asked else None
        try:
            value = as_json(evaluate(*prop.initialiser), schema)
        except Computed:
            if self.result or "system_only" in marks or MADE_AFRESH.fullmatch(text(prop.initialiser.node)):
                return None
            raise prop.initialiser.scope.error(
                prop.initialiser.node,
                f"the default of {prop.java_name} is known only when the code runs. "
                "Use a constant, or mark the field @Confiqure.SystemOnly.",
            ) from None
        too_short = value in ("", [], {}) and schema.keys() & {"minLength", "minItems", "minProperties"}
        return None if too_short else value


def _unwrapped(written: JavaType, before: list[Annotation]) -> tuple[JavaType, bool, list[Annotation]]:
    """What an `Optional` holds, whether it was one, and the annotations on the way there."""
    annotations = [*before, *written.annotations]
    if isinstance(written.meaning, str) and written.meaning in library.OPTIONALS:
        held = written.argument(0, library.OPTIONALS[written.meaning])
        return held, True, [*annotations, *held.annotations]
    return written, False, annotations


def _nullable(schema: Json) -> Json:
    outer = {key: schema[key] for key in ("description", MARKS) if key in schema}
    return {"anyOf": [{k: v for k, v in schema.items() if k not in outer}, {"type": "null"}], **outer}


def _demanded(annotations: list[Annotation]) -> bool:
    return any(
        a.name in NOT_NULL or (a.name == "JsonProperty" and a.get("required", False)) for a in annotations
    )


def _description(annotations: list[Annotation]) -> str:
    given = (a.get(DESCRIBED_BY[a.name], "") for a in annotations if a.name in DESCRIBED_BY)
    return next(filter(None, given), "").strip()


def _enum(values: dict[str, Any]) -> Json:
    """A constant that is stored as a number is shown by its name."""
    labels = {str(value): name for name, value in values.items() if not isinstance(value, str)}
    kind = {str: "string", bool: "boolean", int: "integer", float: "number"}[
        type(next(iter(values.values())))
    ]
    return with_marks({"type": kind, "enum": list(values.values())}, {"labels": labels} if labels else {})
