"""A Python type becomes a JSON Schema with no references, and with our markers in it."""

from __future__ import annotations

import ast
import contextlib
import dataclasses
import inspect
import itertools
import textwrap
import typing
from collections.abc import Iterator
from typing import Any

import pydantic
from pydantic import BaseModel, PydanticUserError, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from confiqure.declare.dump import dump
from confiqure.declare.markers import MARKS, Marker, placed, with_marks
from confiqure.errors import DefinitionError

Json = dict[str, Any]

EXTRA_TYPE_FORMATS = {
    "PhoneNumber": "phone",
    "TimeZoneName": "timezone",
    "CountryAlpha2": "country",
    "Currency": "currency",
    "ISO4217": "currency",
}
BOUNDS = {"ge": "minimum", "le": "maximum", "gt": "exclusiveMinimum", "lt": "exclusiveMaximum"}
WITH_OFFSET = {"pattern": r"(Z|[+-]\d\d:\d\d)$"}
WITHOUT_OFFSET = {"not": WITH_OFFSET}
MAX_NODES = 50_000


def schema_of(annotation: Any, label: str, *, by_alias: bool = False) -> Json:
    seen: list[Marker] = []
    token = placed.set(seen)
    try:
        expected = list(_markers(annotation, label, set()))
        schema = TypeAdapter(annotation).json_schema(by_alias=by_alias, schema_generator=_Generator)
    except (PydanticUserError, NameError) as error:
        cause = str(error).split("\n")[0]
        raise DefinitionError(f"{label} has a type that cannot be asked for in a chat: {cause}") from None
    finally:
        placed.reset(token)
    for where, marker in expected:
        if not any(marker is other for other in seen):
            raise DefinitionError(
                f"{where}: {type(marker).__name__} would be lost where it stands. "
                "Put it last in an Annotated[...] around the field's whole type."
            )
    return inline_refs(schema, label)


def inline_refs(schema: Json, label: str) -> Json:
    """Copy each definition to where it is used. Recursive types are refused by name."""
    budget = itertools.count()

    def copy(node: Any, within: tuple[str, ...]) -> Any:
        if next(budget) > MAX_NODES:
            raise DefinitionError(f"{label} has over {MAX_NODES:,} schema nodes. Split it into classes.")
        if isinstance(node, list):
            return [copy(item, within) for item in node]
        if not isinstance(node, dict):
            return node
        ref = node.get("$ref")
        own = {k: copy(v, within) for k, v in node.items() if k not in ("$defs", "$ref", "$schema")}
        if isinstance(own.get("discriminator"), dict):
            own["discriminator"].pop("mapping", None)
        if not isinstance(ref, str):
            return own
        name = ref.rsplit("/", 1)[-1]
        if ref in within or ref == "#":
            raise DefinitionError(
                f"{label}: {name} is recursive, which a chat cannot ask for. "
                "Make it a multi class whose records name their parent."
            )
        target = (schema.get("$defs") or schema.get("definitions") or {}).get(name) if ref[0] == "#" else None
        if target is None:
            raise DefinitionError(f"{label}: {ref} is not defined in the schema's own $defs.")
        shared = {k: v for k, v in copy(target, (*within, ref)).items() if k != "title"}
        marks = own.pop(MARKS, {})
        return with_marks({**shared, **own}, marks)

    inlined: Json = copy(schema, ())
    return inlined


def _markers(annotation: Any, where: str, visited: set[type]) -> Iterator[tuple[str, Marker]]:
    """Every marker at any depth, so that none can be dropped unnoticed."""
    origin = typing.get_origin(annotation) or annotation
    if isinstance(annotation, Marker):
        yield where, annotation
    elif isinstance(origin, type) and issubclass(origin, Marker):
        raise DefinitionError(f"{where}: call the marker, as in cq.{origin.__name__}(...).")
    elif isinstance(origin, type) and issubclass(origin, pydantic.Secret | pydantic.SecretBytes):
        raise DefinitionError(f"{where}: a secret is text. Use SecretStr.")
    elif isinstance(annotation, type) and annotation not in visited:
        visited.add(annotation)
        for name, parts, default in _class_fields(annotation):
            if isinstance(default, Marker):
                raise DefinitionError(f"{annotation.__name__}.{name}: a marker goes in Annotated[...].")
            for part in parts:
                yield from _markers(part, f"{annotation.__name__}.{name}", visited)
    for argument in typing.get_args(annotation):
        yield from _markers(argument, where, visited)


def _class_fields(cls: type) -> list[tuple[str, list[Any], Any]]:
    if issubclass(cls, BaseModel):
        cls.model_rebuild()
        return [(name, [f.annotation, *f.metadata], f.default) for name, f in cls.model_fields.items()]
    if dataclasses.is_dataclass(cls) or typing.is_typeddict(cls):
        hints = typing.get_type_hints(cls, include_extras=True)
        return [(name, [hint], getattr(cls, name, None)) for name, hint in hints.items()]
    return []


def _field_docstrings(cls: type) -> dict[str, str]:
    found = {}
    for base in reversed(cls.__mro__[:-1]):
        if base is BaseModel:
            continue
        with contextlib.suppress(OSError, TypeError, SyntaxError):  # no source, as in a REPL
            (definition,) = ast.parse(textwrap.dedent(inspect.getsource(base))).body
            for field, below in itertools.pairwise(getattr(definition, "body", [])):
                match field, below:
                    case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                        found[name] = inspect.cleandoc(text)
    return found


class _Generator(GenerateJsonSchema):
    """Says what Pydantic's own schema leaves out. Core schemas are plain dicts, typed as Any here."""

    ignored_warning_kinds = {"skipped-choice", "non-serializable-default"}

    def sort(self, value: Any, parent_key: str | None = None) -> Any:
        return value

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def generate_inner(self, schema: Any) -> Json:
        """A marked use of a shared model or enum must not mark its other uses."""
        functions = schema.get("metadata", {}).get("pydantic_js_annotation_functions", [])
        markers = [f.__self__ for f in functions if isinstance(getattr(f, "__self__", None), Marker)]
        if not markers:
            return super().generate_inner(schema)
        others = [f for f in functions if not isinstance(getattr(f, "__self__", None), Marker)]
        metadata = {**schema["metadata"], "pydantic_js_annotation_functions": others}
        result = super().generate_inner({**schema, "metadata": metadata})
        for marker in markers:
            result = marker.__get_pydantic_json_schema__(result, lambda done: done)
        return result

    def model_schema(self, schema: Any) -> Json:
        return self._described(super().model_schema(schema), schema["cls"])

    def dataclass_schema(self, schema: Any) -> Json:
        return self._described(super().dataclass_schema(schema), schema["cls"])

    def _described(self, result: Json, cls: type) -> Json:
        properties = result.get("properties", {})
        for name, text in _field_docstrings(cls).items():
            if name in properties:
                properties[name] = {"description": text, **properties[name]}
        for name, info in getattr(cls, "__pydantic_fields__", {}).items():
            spellings = [name, info.alias, info.serialization_alias]
            spellings += getattr(info.validation_alias, "choices", [info.validation_alias])
            names = list(dict.fromkeys(n for n in spellings if isinstance(n, str)))
            key = next((n for n in names if n in properties), None)
            if key and len(names) > 1:
                properties[key] = with_marks(properties[key], {"names": [n for n in names if n != key]})
        return result

    def default_schema(self, schema: Any) -> Json:
        """A factory's value is stored when the record is made. A constant container is shown too."""
        factory = schema.get("default_factory")
        if factory is None:
            return super().default_schema(schema)
        result = with_marks(super().default_schema(schema), {"factory": True})
        if not schema.get("default_factory_takes_data") and (made := factory()) == factory():
            encoded = self.encode_default(made)
            if isinstance(encoded, list | dict):
                result["default"] = encoded
        return result

    def encode_default(self, dft: Any) -> Any:
        return dump(dft, reveal=False)

    def decimal_schema(self, schema: Any) -> Json:
        limits = {**BOUNDS, "multiple_of": "multipleOf"}
        result = {name: float(schema[key]) for key, name in limits.items() if key in schema}
        digits = {key: schema[key] for key in ("decimal_places", "max_digits") if key in schema}
        return with_marks({"type": "number", "format": "decimal", **result}, digits)

    def datetime_schema(self, schema: Any) -> Json:
        zones: Json = {"aware": WITH_OFFSET, "naive": WITHOUT_OFFSET}
        return {**super().datetime_schema(schema), **zones.get(schema.get("tz_constraint"), {})}

    def enum_schema(self, schema: Any) -> Json:
        result = super().enum_schema(schema)
        labels = {str(m.value): m.name for m in schema["members"] if not isinstance(m.value, str)}
        return with_marks(result, {"labels": labels} if labels else {})

    def function_before_schema(self, schema: Any) -> Json:
        return self._formatted(super().function_before_schema(schema), schema)

    def function_after_schema(self, schema: Any) -> Json:
        return self._formatted(super().function_after_schema(schema), schema)

    def function_wrap_schema(self, schema: Any) -> Json:
        return self._formatted(super().function_wrap_schema(schema), schema)

    def _formatted(self, result: Json, schema: Any) -> Json:
        owner = getattr(schema["function"]["function"], "__self__", None)
        for base in getattr(owner, "__mro__", ()):
            if base.__module__.startswith("pydantic_extra_types") and base.__name__ in EXTRA_TYPE_FORMATS:
                return {**result, "format": EXTRA_TYPE_FORMATS[base.__name__]}
        return result
