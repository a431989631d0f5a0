"""A pushed manifest is untrusted. It is used only once all that a chat would ask of it is known to work."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Literal

import jsonschema_rs
from pydantic import BaseModel, ConfigDict, NonNegativeInt, ValidationError
from pydantic import Field as Bounded

from confiqure.chat.views import field_view
from confiqure.declare.decorators import normal_end
from confiqure.declare.manifest import Manifest
from confiqure.errors import DefinitionError
from confiqure.playbook.catalog import Catalog
from confiqure.playbook.display import in_words
from confiqure.playbook.fields import Field, fields_of
from confiqure.rules.scalars import Invalid, scalar, wanted
from confiqure.rules.schemas import check_schema, not_a_schema

MAX_ENDPOINTS, MAX_TOOLS, MAX_FIELDS, MAX_NAME, MAX_TIMEOUT = 500, 2000, 20_000, 200, 366 * 86400
Member = str | int | float | bool


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class _Gate(_Strict):
    requires: str
    message: str = ""
    required: bool = False


class _Consent(_Strict):
    id: str
    text: str


class Marks(_Strict):
    """The shapes of what the engine reads under `x-cq`."""

    model_config = ConfigDict(extra="ignore")

    gates: list[_Gate] = []
    system_only: bool = False
    consent: _Consent | None = None
    secret: Literal["password", "token", "totp", "other"] | None = None
    choices_tool: str | None = None
    identity: bool = False
    aliases: list[str] = []
    member_aliases: dict[str, list[str]] = {}
    renamed: list[str] = Bounded([], max_length=20)
    renamed_members: list[list[Member]] = []
    names: list[str] = []
    labels: dict[str, str] = {}
    factory: bool = False
    decimal_places: int = Bounded(0, ge=0, le=1000)
    max_digits: NonNegativeInt = 0


def vetted(manifest: Manifest) -> Catalog:
    """Raises `DefinitionError`, whatever is wrong."""
    if len(manifest.endpoints) > MAX_ENDPOINTS or len(manifest.tools) > MAX_TOOLS:
        raise DefinitionError(
            f"A workspace may have {MAX_ENDPOINTS} classes and {MAX_TOOLS:,} tools at most."
        )
    if "\\u0000" in manifest.model_dump_json().replace("\\\\", ""):
        raise DefinitionError("The manifest holds a NUL character, which cannot be stored. Remove it.")
    for endpoint in manifest.endpoints:
        too_long = max(len(endpoint.end), len(endpoint.name)) > MAX_NAME
        if too_long or normal_end(endpoint.end, endpoint.name) != endpoint.end:
            raise DefinitionError(f"{endpoint.name[:80]}: give it a short name, and an end like '/billing'.")
    for tool in manifest.tools:
        if not tool.description.strip() or tool.seconds > MAX_TIMEOUT:
            raise DefinitionError(f"Tool {tool.name[:80]} needs a description, and a timeout within a year.")
    count = 0
    for label, schema in _schemas(manifest):
        with _blamed_on(label):
            check_schema(schema, label)
            root = fields_of(schema, label)
            fields = [root, *root.walk()]
        if (count := count + len(fields)) > MAX_FIELDS:
            raise DefinitionError(f"A workspace's classes and tools may have {MAX_FIELDS:,} fields at most.")
        for field in fields:
            with _blamed_on(f"{label}.{field.path}".rstrip(".")):
                _try_out(field)
    with _blamed_on("The manifest"):
        return Catalog(manifest)


"""jsonschema-rs has it built in."""


def _schemas(manifest: Manifest) -> Iterator[tuple[str, dict[str, Any]]]:
    yield from ((endpoint.name, endpoint.json_schema) for endpoint in manifest.endpoints)
    for tool in manifest.tools:
        yield f"Tool {tool.name}", tool.parameters
        yield f"The result of {tool.name}", tool.returns or {}


def _try_out(field: Field) -> None:
    """Fields work things out on first use, which would otherwise be in front of a user."""
    Marks.model_validate(field.marks)
    if field.parent and field.name != "*" and (not field.name.strip() or set(field.name) & set(".*")):
        raise DefinitionError(f"The field name {field.name[:80]!r} is blank, or holds . or *. Rename it.")
    if not all(isinstance(member, Member) for member in field.choices):
        raise DefinitionError(f"{field.path}: a member must be text, a number or a boolean.")
    field_view(field), wanted(field), in_words(field, field.default)
    if not field.below():
        jsonschema_rs.Draft202012Validator(field.schema, offline=True)
        with suppress(Invalid):
            scalar(field, "1")


@contextmanager
def _blamed_on(where: str) -> Iterator[None]:
    try:
        yield
    except DefinitionError:
        raise
    except ValidationError as error:
        first = error.errors()[0]
        raise DefinitionError(
            f"{where}: {'.'.join(map(str, ['x-cq', *first['loc']]))}: {first['msg']}."
        ) from None
    except jsonschema_rs.ValidationError as error:
        raise not_a_schema(error, where) from None
    except Exception as error:
        raise DefinitionError(f"{where} has a schema that cannot be used ({type(error).__name__}).") from None
