"""Methods marked `@Confiqure.Tool` or `@CopilotTool`, as tools."""

from __future__ import annotations

import json
from typing import Any

import jsonschema_rs
from tree_sitter import Node

from confiqure.declare.java.annotations import Annotation, first
from confiqure.declare.java.classes import JavaClass
from confiqure.declare.java.library import BOXED, OPTIONALS, WRAPPERS
from confiqure.declare.java.members import Property, refuse_markers
from confiqure.declare.java.methods import Method
from confiqure.declare.java.schema import Schemas
from confiqure.declare.java.secrets import leads_to_secret
from confiqure.declare.java.source import dotted, part, parts
from confiqure.declare.java.types import type_at
from confiqure.declare.manifest import ToolSpec
from confiqure.declare.tools import snake_case
from confiqure.errors import DefinitionError

Json = dict[str, Any]

CALLBACK = "ConfiqureCallback"
INJECTED = (CALLBACK, "ToolInvocation", "HttpServletRequest", "HttpServletResponse", "Principal")
FROM_URL = ("PathVariable", "RequestParam")
FROM_ELSEWHERE = (*FROM_URL, "RequestHeader", "RequestAttribute", "CookieValue", "AuthenticationPrincipal")


def tool_of(method: Method) -> ToolSpec:
    ours, copilot = first(method.annotations, "Confiqure.Tool"), first(method.annotations, "CopilotTool")
    options: Json = {"name": method.name if ours else snake_case(method.name)}
    options["description"] = method.description
    options |= (_our_options(ours) if ours else {}) | (_copilot_options(copilot) if copilot else {})
    options["description"] = options["description"] or snake_case(method.name).replace("_", " ").capitalize()
    if options.get("server_side", True):
        options["url"] = method.url
        if ours and options["url"] is None:
            raise ours.error(
                "needs a Spring mapping to be called at. Add @PostMapping, or set serverSide = false."
            )
    callback = next((p for p in method.parameters if _type_name(p) == CALLBACK), None)
    if callback and options.get("server_side", True) and not options.get("async_reply"):
        raise method.cls.error(callback.node, f"{method.name} takes a {CALLBACK}. Set async = true.")
    return ToolSpec.of(
        method.cls.source.place(method.node),
        parameters=_input(method, plain=copilot is not None or not options.get("server_side", True)),
        returns=_result(method, callback, stored=bool(options.get("writes"))),
        **options,
    )


def _our_options(tool: Annotation) -> Json:
    options = {
        "server_side": tool.get("serverSide", True),
        "async_reply": tool.get("async", False),
        "skip_permission": tool.get("skipPermission", True),
        "writes": tool.get("writes", "") or None,
        "idempotent": tool.get("idempotent", False),
        "timeout": tool.get("timeoutSeconds", 0) or None,
        "roles": tool.texts("roles"),
    }
    return options | _given_name(tool)


def _copilot_options(tool: Annotation) -> Json:
    defer = tool.option("defer", "NONE", "AUTO", "NEVER")
    metadata = {entry.need("key", str): _metadata_value(entry) for entry in tool.nested("metadata")}
    options = {
        "description": tool.need("value", str).strip(),
        "overrides_built_in_tool": tool.get("overridesBuiltInTool", False),
        "skip_permission": tool.get("skipPermission", False),
        "defer": None if defer == "none" else defer,
        "metadata": metadata or None,
    }
    if not options["description"]:
        raise tool.error("has no description. Give it one as its value.")
    return options | _given_name(tool)


def _given_name(tool: Annotation) -> Json:
    name = tool.get("name", "")
    return {"name": name} if name else {}


def _metadata_value(entry: Annotation) -> Any:
    values = entry.nested("value")
    if not values:
        raise entry.error("needs a @CopilotTool.MetadataValue as its value.")
    flags = {flag.need("name", str): flag.get("value", False) for flag in values[0].nested("flags")}
    return flags or values[0].get("str", "") or values[0].get("bool", False)


def _type_name(parameter: Property) -> str:
    node = parameter.node.child_by_field_name("type")
    return dotted(node).rpartition(".")[2] if node else ""


def _input(method: Method, *, plain: bool) -> Json:
    """The `@RequestBody`. Without one, `plain` says whether the method's own parameters are the input."""
    for annotation in (a for p in method.parameters for a in p.annotations if a.name in FROM_URL):
        if annotation.get("required", True) and "defaultValue" not in annotation.arguments:
            raise annotation.error(
                "cannot be filled: a tool gets one JSON body. Move it to the @RequestBody."
            )
    given = [p for p in method.parameters if _type_name(p) not in INJECTED]
    given = [p for p in given if not first(p.annotations, *FROM_ELSEWHERE)]
    whole = next((p for p in given if first(p.annotations, "RequestBody")), None)
    if whole is None and plain and len(given) == 1 and _is_model(given[0]):
        whole = given[0]
    if whole is not None:
        return _body(whole)
    if not plain and (unbound := next((p for p in given if not p.annotations), None)):
        raise method.cls.error(unbound.node, f"nothing fills {unbound.name}. Mark the input @RequestBody.")
    return _parameters(given if plain else [])


def _is_model(parameter: Property) -> bool:
    meaning, about = parameter.type.meaning, first(parameter.annotations, "CopilotToolParam")
    return isinstance(meaning, JavaClass) and meaning.kind != "enum" and not (about and about.get("name", ""))


def _body(parameter: Property) -> Json:
    refuse_markers(
        [a for a in parameter.annotations if a.name != "CopilotToolParam"], "it is the whole input"
    )
    written = parameter.type
    schema = Schemas().of(written.argument(0) if written.meaning in OPTIONALS else written)
    if schema and schema.get("type") != "object":
        raise written.error("a tool's input must be a class, a record or a map. Wrap it in a record.")
    return {"type": "object", "properties": {}} | (schema or {"additionalProperties": True})


def _parameters(given: list[Property]) -> Json:
    """Each is required, unless it is an `Optional`, says that it is not, or has a default."""
    fields, required = {}, []
    for parameter in given:
        about = first(parameter.annotations, "CopilotToolParam")
        name = (about.get("name", "") if about else "") or parameter.name
        if name in fields:
            raise parameter.scope.error(parameter.node, f"two parameters are named {name}. Rename one.")
        fields[name] = schema = Schemas().value_of(parameter)
        if about and about.get("defaultValue", ""):
            schema["default"] = _default_value(about, schema)
        elif (not about or about.get("required", True)) and parameter.type.meaning not in OPTIONALS:
            required.append(name)
    return {"type": "object", "properties": fields} | ({"required": required} if required else {})


def _default_value(about: Annotation, schema: Json) -> Any:
    """It is written as text, whatever the parameter's type."""
    written = about.get("defaultValue", "")
    try:
        value = written if schema.get("type") == "string" else json.loads(written.strip().lower())
        jsonschema_rs.validate(schema, value, offline=True)
    except ValueError:
        raise about.error(f"has the defaultValue {written!r}, which the parameter cannot hold.") from None
    return value


def _result(method: Method, callback: Property | None, *, stored: bool) -> Json | None:
    """A typed callback says what comes later; the method itself then only acknowledges."""
    promised = callback and parts(part(callback.node, "type"), "type_arguments")
    node = parts(promised[0])[0] if promised else part(method.node, "type")
    try:
        return _returned(Schemas(result=True), method.cls, node) or None
    except DefinitionError:
        if stored or leads_to_secret(method.cls, node):  # as any JSON, a secret would not be hidden
            raise
    schemas = Schemas(result=True, lenient=True)
    return schemas.attempt(method.cls, lambda: _returned(schemas, method.cls, node), {}) or None


def _returned(schemas: Schemas, scope: JavaClass, node: Node) -> Json:
    result = type_at(scope, node, {})
    while result.meaning in WRAPPERS:
        result = result.argument(0)
    return {} if result.meaning == BOXED["void"] else schemas.of(result)
