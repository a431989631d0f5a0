"""The marked classes and methods of a project, gathered into a manifest."""

from __future__ import annotations

import difflib

from tree_sitter import Node

from confiqure.declare.decorators import normal_end
from confiqure.declare.java.annotations import Annotation, annotations_of, first, inherited_annotations
from confiqure.declare.java.classes import JavaClass, Project
from confiqure.declare.java.members import refuse_markers
from confiqure.declare.java.methods import Method, method_at
from confiqure.declare.java.properties import json_value_of
from confiqure.declare.java.schema import Schemas
from confiqure.declare.java.source import modifiers
from confiqure.declare.java.tools import tool_of
from confiqure.declare.java.types import own_type
from confiqure.declare.manifest import EndpointSpec, Manifest, ToolGateSpec, ToolSpec
from confiqure.declare.options import DataScope, Scope, Type
from confiqure.declare.tools import snake_case

TOOLS = ("Confiqure.Tool", "CopilotTool")
HOOK = "Confiqure.DefaultCallbackHook"
UNMAPPED = "has no Spring mapping, so it cannot be called. Add @PostMapping to its method."


def manifest_of(project: Project) -> Manifest:
    found = _Found()
    for cls in project.marked():
        try:
            found.add(cls)
        except RecursionError:
            raise cls.error(cls.node, f"{cls.name} is nested too deeply to be read. Flatten it.") from None
    for marker, endpoint in found.endpoints:
        found.check_tools(marker, endpoint)
    for marker, tool in found.tools.values():
        if tool.server_side and tool.url is None:
            marker.warn(f"{tool.name} {UNMAPPED}")
    return Manifest(
        endpoints=[endpoint for _, endpoint in found.endpoints],
        tools=[tool for _, tool in found.tools.values()],
        hook=found.hook is not None,
        hook_url=found.hook.url if found.hook else None,
    )


class _Found:
    def __init__(self) -> None:
        self.endpoints: list[tuple[Annotation, EndpointSpec]] = []
        self.tools: dict[str, tuple[Annotation, ToolSpec]] = {}
        self.hook: Method | None = None
        self._methods: set[Node] = set()

    def add(self, cls: JavaClass) -> None:
        if marker := first(annotations_of(cls, cls.node, "class"), "Confiqure"):
            self.endpoints.append((marker, _endpoint(cls, marker)))
        for declaration, _ in cls.fields.values():
            annotations = annotations_of(cls, declaration, "field")
            if "static" in modifiers(declaration):
                refuse_markers(annotations, "the field is static")
        for node in cls.methods:
            annotations = annotations_of(cls, node, "field method")
            if marker := first(annotations, *TOOLS):
                self._add_tool(marker, method_at(cls, node))
            if marker := first(annotations, HOOK):
                self._add_hook(marker, method_at(cls, node))

    def _add_tool(self, marker: Annotation, method: Method) -> None:
        if method.node in self._methods:  # marked on an interface and again where it is implemented
            return
        self._methods.add(method.node)
        tool = tool_of(method)
        if tool.name in self.tools:
            other = self.tools[tool.name][0]
            place = other.scope.source.place(other.node)
            raise marker.error(f"is named {tool.name}, as is the tool at {place}. Give one another name.")
        self.tools[tool.name] = marker, tool

    def _add_hook(self, marker: Annotation, method: Method) -> None:
        if self.hook is not None and self.hook.node != method.node:
            raise marker.error(f"is also at {self.hook.cls.source.place(self.hook.node)}. Keep one.")
        if method.url is None:
            raise marker.error(UNMAPPED)
        self.hook = method

    def check_tools(self, marker: Annotation, endpoint: EndpointSpec) -> None:
        for name in endpoint.tools:
            if name not in self.tools:
                near = difflib.get_close_matches(name, self.tools, 1)
                remedy = f"Did you mean {near[0]!r}?" if near else "Scan the folder of its method too."
                raise marker.error(f"names the tool {name!r}, which is not declared. {remedy}")
            declared, tool = self.tools[name]
            if tool.server_side and tool.url is None:
                raise declared.error(f"{name}, which {endpoint.name} uses, {UNMAPPED}")


def _endpoint(cls: JavaClass, marker: Annotation) -> EndpointSpec:
    place, inherited = cls.source.place(marker.node), inherited_annotations(cls)
    if cls.kind not in ("class", "record"):
        raise marker.error("goes on a class or a record.")
    gates = [
        ToolGateSpec(tool=a.need("tool", str), requires=a.need("requires", str), message=a.get("message", ""))
        for a in inherited
        if a.name == "Confiqure.ToolGate"
    ]
    if whole := json_value_of(own_type(cls)):
        raise whole.scope.error(whole.node, f"@JsonValue leaves {cls.name} no fields to ask for. Remove it.")
    return EndpointSpec.of(
        place,
        name=cls.name,
        end=normal_end(marker.get("end", "") or snake_case(cls.name), place),
        type=marker.option("type", *Type.__members__),
        scope=marker.option("scope", *Scope.__members__),
        data_scope=marker.option("dataScope", *DataScope.__members__),
        tools=marker.texts("tools"),
        roles=marker.texts("roles"),
        protect=first(inherited, "Confiqure.Protect") is not None,
        tool_gates=gates,
        schema={"title": cls.name, **Schemas().of(own_type(cls))},
    )
