"""Whether a JSON Schema that comes from outside is one."""

from __future__ import annotations

from typing import Any

import jsonschema_rs

from confiqure.errors import DefinitionError

_META = "https://json-schema.org/draft/2020-12/schema"


def check_schema(schema: Any, where: str) -> None:
    try:
        jsonschema_rs.Draft202012Validator({"$ref": _META}, offline=True).validate(schema)
    except jsonschema_rs.ValidationError as error:
        raise not_a_schema(error, where) from None


def not_a_schema(error: jsonschema_rs.ValidationError, where: str) -> DefinitionError:
    at = ".".join(map(str, error.instance_path))
    return DefinitionError(f"{where} is not valid JSON Schema at {at!r}: {error.message[:200]}.")
