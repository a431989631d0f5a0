"""A JSON Schema read as a tree of fields."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from confiqure.declare.markers import MARKS, with_marks
from confiqure.declare.schema import WITH_OFFSET, WITHOUT_OFFSET, inline_refs
from confiqure.declare.tools import snake_case
from confiqure.errors import DefinitionError
from confiqure.playbook.predicates import Predicate

Json = dict[str, Any]
Kind = Literal["bool", "int", "number", "decimal", "text", "choice", "list", "dict", "object", "any"]

KINDS: dict[str, Kind] = {"boolean": "bool", "integer": "int", "number": "number", "string": "text"}
FORMATS = {"zoneinfo": "timezone", "url": "uri", "idn-email": "email"}
OPEN_ENDED_FORMATS = ("timezone", "country", "currency")
RULE_MARKS = ("gates", "system_only", "consent", "secret", "choices_tool", "identity", "renamed")
ACRONYMS = frozenset(
    "api bcc cc csv dns gb http id ip json mb mfa pdf sku sla sms smtp sso ssl tls totp url utc vat".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Gate:
    requires: str
    predicate: Predicate
    message: str
    required: bool = False


@dataclass(eq=False)
class Field:
    name: str
    path: str
    """Dotted from the root, whose own path is empty. `*` stands for any item of a list or dict."""
    kind: Kind
    schema: Json
    """This field's schema, without the null alternative of an optional."""
    parent: Field | None = field(repr=False)
    required: bool = False
    nullable: bool = False
    item: Field | None = None
    """What a list or dict holds."""
    children: dict[str, Field] = field(default_factory=dict)
    """An object's fields. A tagged union has only its tag here."""
    variants: dict[Any, dict[str, Field]] = field(default_factory=dict)
    """A tagged union's other fields, by the tag's value."""
    gates: list[Gate] = field(default_factory=list)
    """Filled by the playbook: this field's gates, after those of the sections around it."""
    former: list[str] = field(default_factory=list)
    """Filled by the playbook: the names that other versions of the class have for this field."""
    former_members: dict[str, Any] = field(default_factory=dict)
    """The same for its members: each other name, as JSON, with the member that it means."""

    @cached_property
    def marks(self) -> Json:
        return dict(self.schema.get(MARKS, {}))

    @cached_property
    def title(self) -> str:
        if self.name == "*" and self.parent:
            return self.parent.title
        given = self.schema.get("title")
        return given if given and given != self.name.title().replace("_", " ") else humanize(self.name)

    @cached_property
    def full_title(self) -> str:
        """With the sections around it, as in "Quiet hours: start"."""
        outer = self.parent.full_title if self.parent and self.parent.path else ""
        if not outer or self.name == "*":
            return outer or self.title
        return f"{outer}: {lower_first(self.title)}"

    @cached_property
    def description(self) -> str:
        return " ".join(self.schema.get("description", "").split())

    @cached_property
    def format(self) -> str:
        """Such as email, uri, date, time, date-time, duration, phone, timezone, country or currency."""
        name: str = self.schema.get("format", "")
        return FORMATS.get(name, name)

    @property
    def takes_offset(self) -> bool | None:
        """Whether a time must have a UTC offset, or must not. None if either will do."""
        if WITH_OFFSET.items() <= self.schema.items():
            return True
        return False if WITHOUT_OFFSET.items() <= self.schema.items() else None

    @cached_property
    def default(self) -> Any:
        return None if self.secret else self.schema.get("default")

    @cached_property
    def choices(self) -> list[Any]:
        members = [self.schema["const"]] if "const" in self.schema else self.schema.get("enum", [])
        return [member for member in members if member is not None]

    def label(self, member: Any) -> str:
        name = str(self.marks.get("labels", {}).get(str(member), member))
        return humanize(name) if re.fullmatch(r"[a-z][a-z0-9_]*|[A-Z]{4,}|[A-Z]+_[A-Z0-9_]+", name) else name

    @property
    def aliases(self) -> list[str]:
        """The host's other words for this field. Those for its members are in `member_aliases`."""
        return list(self.marks.get("aliases", []))

    def member_aliases(self, member: Any) -> list[str]:
        holders = [self, self.parent] if self.name == "*" and self.parent else [self]
        return [word for f in holders for word in f.marks.get("member_aliases", {}).get(str(member), [])]

    @cached_property
    def system_only(self) -> bool:
        return bool(self.marks.get("system_only") or (self.parent and self.parent.system_only))

    @cached_property
    def secret(self) -> str | None:
        """The kind of secret, if this is one."""
        return self.marks.get("secret") or ("password" if self.format == "password" else None)

    @property
    def consent(self) -> dict[str, str] | None:
        return self.marks.get("consent")

    @property
    def choices_tool(self) -> str | None:
        return self.marks.get("choices_tool") or (self.item.choices_tool if self.item else None)

    @cached_property
    def tag(self) -> Field | None:
        return next(iter(self.children.values())) if self.variants else None

    @cached_property
    def holds_objects(self) -> bool:
        return self.item is not None and (self.item.kind == "object" or self.item.holds_objects)

    @cached_property
    def alternatives(self) -> list[Field]:
        """What a union with no tag may be."""
        return [_build(self.name, part, self.parent, True, "") for part in self.schema.get("anyOf", ())]

    @cached_property
    def positions(self) -> list[Field]:
        """What each place of a tuple holds."""
        return [_build(self.name, part, self.parent, True, "") for part in self.schema.get("prefixItems", ())]

    @cached_property
    def flat_defaults(self) -> Json | None:
        """Its fields' defaults, if it is an object of single values: the usual item of a long list."""
        if self.kind != "object" or self.variants or any(f.kind == "object" or f.item for f in self.below()):
            return None
        return {name: f.default for name, f in self.children.items()}

    def is_flat(self, value: Any) -> bool:
        """Whether this is such an object, and `value` holds only its fields. No walk need then enter it."""
        return self.flat_defaults is not None and type(value) is dict and value.keys() <= self.children.keys()

    @cached_property
    def holds_secrets(self) -> bool:
        return bool(self.secret) or any(child.holds_secrets for child in self.below())

    def members(self, value: Any) -> dict[str, Field]:
        """The fields of this object while it holds `value`, which picks a union's variant."""
        if self.tag is None:
            return self.children
        held = value if isinstance(value, dict) else self.default or {}
        tag = held.get(self.tag.name)
        return self.children | (self.variants.get(tag, {}) if isinstance(tag, str | int) else {})

    def below(self) -> list[Field]:
        others = [child for variant in self.variants.values() for child in variant.values()]
        return [*self.children.values(), *others, *([self.item] if self.item else [])]

    def walk(self) -> Iterator[Field]:
        """Every field under this one, in declared order, through lists and all variants."""
        for child in self.below():
            yield child
            yield from child.walk()

    def leaves(self) -> Iterator[Field]:
        """The fields that take a value whole: not objects, and nothing inside a list or dict."""
        for child in self.below():
            yield from child.leaves() if child.kind == "object" else [child]


def humanize(name: str) -> str:
    words = [w.upper() if w in ACRONYMS else w for w in snake_case(name).replace("_", " ").split()]
    text = " ".join(words)
    return text[:1].upper() + text[1:]


def lower_first(title: str) -> str:
    return title if title[1:2].isupper() else title[:1].lower() + title[1:]


def fields_of(schema: Json, label: str = "The schema") -> Field:
    """The root field of a schema."""
    return _build("", inline_refs(schema, label), None, True, label)


def _build(name: str, schema: Any, parent: Field | None, required: bool, label: str) -> Field:
    schema, nullable = _without_null(schema if isinstance(schema, dict) else {})
    path = f"{parent.path}.{name}" if parent and parent.path else name
    made = Field(name, path, _kind(schema), schema, parent, required, nullable)

    def children(of: Json) -> dict[str, Field]:
        needed = of.get("required", [])
        return {n: _build(n, s, made, n in needed, label) for n, s in of.get("properties", {}).items()}

    if tag := _tag_of(schema):
        made.kind = "object"
        for variant in schema.get("oneOf") or schema["anyOf"]:
            if _rules_on(variant) or _rules_on(variant["properties"][tag]):
                raise DefinitionError(f"{label}.{path}: put the marker on the whole union, not on a part.")
            fields = children(variant)
            made.variants |= dict.fromkeys(fields.pop(tag).choices, fields)
        about = {"enum": list(made.variants), "description": made.description}
        made.children = {tag: _build(tag, about, made, True, label)}
    elif made.kind == "object":
        made.children = children(schema)
    elif made.kind in ("list", "dict"):
        inner = schema.get("items") or next(iter(schema.get("patternProperties", {}).values()), None)
        made.item = _build("*", inner or schema.get("additionalProperties"), made, True, label)
        # On the items of a list, these two mean the same as on the list.
        lifted: Json = {k: made.item.marks.pop(k) for k in ("gates", "system_only") if k in made.item.marks}
        made.schema = with_marks(schema, lifted)
    unreachable = schema.get("propertyNames") if made.kind != "any" else {**schema, MARKS: {}}
    if re.search(rf'"({"|".join(RULE_MARKS)})": (true|[\[{{"])|"format": "password"', _marks_in(unreachable)):
        raise DefinitionError(
            f"{label}.{path}: a marker or secret inside a tuple, a dict's key or an untagged union cannot be "
            "enforced. Use a nested model, or give the union a discriminator."
        )
    return made


def _rules_on(schema: Json) -> bool:
    return any(name in schema.get(MARKS, {}) for name in RULE_MARKS)


def _marks_in(node: Any) -> str:
    if isinstance(node, list):
        return "".join(map(_marks_in, node))
    if not isinstance(node, dict):
        return ""
    own = json.dumps({"marks": node.get(MARKS), "format": str(node.get("format"))})
    return own + "".join(map(_marks_in, node.values()))


def _without_null(schema: Json) -> tuple[Json, bool]:
    if isinstance(types := schema.get("type"), list):
        rest = [name for name in types if name != "null"]
        return {**schema, "type": rest[0] if len(rest) == 1 else rest}, "null" in types
    options = schema.get("anyOf") or schema.get("allOf") or []
    kept = [option for option in options if option.get("type") != "null"]
    nullable = len(kept) < len(options) or None in schema.get("enum", [])
    outer = {k: v for k, v in schema.items() if k not in ("anyOf", "allOf", MARKS)}
    if [option.get("type") for option in kept] == ["number", "string"] and "format" not in kept[1]:
        kept = [{**kept[0], "format": "decimal"}]  # as Pydantic's own schemas spell a Decimal
    elif len(kept) > 1 and all(o.keys() <= {"const", "enum", "type"} and o.keys() != {"type"} for o in kept):
        kept = [{"enum": [m for option in kept for m in option.get("enum") or [option.get("const")]]}]
    if len(kept) == 1:
        inner, inner_nullable = _without_null(kept[0])
        return with_marks({**inner, **outer}, schema.get(MARKS, {})), nullable or inner_nullable
    return ({**schema, "anyOf": kept} if "anyOf" in schema else schema), nullable


def _kind(schema: Json) -> Kind:
    declared, form = schema.get("type"), schema.get("format")
    if ("enum" in schema or "const" in schema) and declared != "boolean" and form not in OPEN_ENDED_FORMATS:
        return "choice"
    if declared == "array":
        return "any" if "prefixItems" in schema else "list"
    if declared == "object" or (declared is None and "properties" in schema):
        return "object" if "properties" in schema else "dict"
    return "decimal" if form == "decimal" else KINDS.get(str(declared), "any")


def _tag_of(schema: Json) -> str | None:
    """The property that tells a union's variants apart."""
    variants = schema.get("oneOf") or schema.get("anyOf") or []
    if not variants or not all("properties" in variant for variant in variants):
        return None
    for name in [schema.get("discriminator", {}).get("propertyName"), *variants[0]["properties"]]:
        found = [variant["properties"].get(name, {}) for variant in variants]
        members = [[p["const"]] if "const" in p else p.get("enum", []) for p in found]
        flat = [member for group in members for member in group]
        if all(members) and len(set(flat)) == len(flat):
            return str(name)
    return None
