"""A whole manifest compiled: every endpoint's playbook and every tool, checked against each other."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Mapping
from functools import cached_property

from confiqure.declare.manifest import Manifest, ToolSpec
from confiqure.declare.tools import snake_case
from confiqure.errors import DefinitionError, NotFound
from confiqure.playbook.fields import Field, fields_of, humanize
from confiqure.playbook.playbook import Playbook
from confiqure.playbook.renames import Link
from confiqure.playbook.values import UnknownPath, locate

BUILT_IN_TOOLS = (
    "update_config",
    "find_records",
    "open_record",
    "delete_records",
    "open_endpoint",
    "search_tools",
    "undo",
    "finish",
)
KEY_PARAMETERS = ("confiqure_key", "confiqureKey")


class HostTool:
    def __init__(self, spec: ToolSpec) -> None:
        self.spec, self.name, self.title = spec, spec.name, humanize(re.sub(r"\W", "_", spec.name))
        label = f"Tool {spec.name}"
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]{0,63}", spec.name):
            raise DefinitionError(f"{label}: a name has up to 64 letters, digits, _ and -. Rename it.")
        if spec.name in BUILT_IN_TOOLS and not spec.overrides_built_in_tool:
            raise DefinitionError(f"{label} is built in. Rename yours, or set overrides_built_in_tool=True.")
        self.input = fields_of({"properties": {}, **spec.parameters}, label)
        if self.input.kind != "object":
            raise DefinitionError(f"{label}: its parameters must be a JSON Schema of type 'object'.")
        self.secrets = [field for field in self.input.walk() if field.secret]
        if any(field.parent is not self.input for field in self.secrets):
            raise DefinitionError(f"{label}: a secret parameter must be at the top level. Move it there.")
        if self.secrets and not spec.server_side:
            raise DefinitionError(f"{label} runs in the browser, so it cannot take a secret. Remove it.")

    @cached_property
    def output(self) -> Field:
        return fields_of(self.spec.returns or {}, f"The result of {self.name}")

    @cached_property
    def asked(self) -> dict[str, Field]:
        """The parameters that come from the conversation. The engine fills the others."""
        return {n: f for n, f in self.input.children.items() if not f.secret and n not in KEY_PARAMETERS}


def secret_source(playbook: Playbook, parameter: Field) -> Field | None:
    """The record's secret that fills a parameter: the one of that name, at the root or else anywhere."""
    name = snake_case(parameter.name)
    found = [f for f in playbook.root.leaves() if f.secret and snake_case(f.name) == name]
    found = [f for f in found if f.parent is playbook.root] or found
    return found[0] if len({f.path for f in found}) == 1 else None


class Catalog:
    def __init__(self, manifest: Manifest) -> None:
        self.manifest = manifest
        self.tools: dict[str, HostTool] = {}
        self.playbooks: dict[str, Playbook] = {}
        self.slugs: dict[str, Playbook] = {}
        for spec in manifest.tools:
            if spec.name in self.tools:
                raise DefinitionError(f"Two tools are named {spec.name}. Give one another name=.")
            self.tools[spec.name] = HostTool(spec)
        for endpoint in manifest.endpoints:
            playbook = Playbook(endpoint)
            if other := self.slugs.get(playbook.slug):
                raise DefinitionError(
                    f"{other.name} ({other.end}) and {playbook.name} ({playbook.end}) have the same address. "
                    "Give one of them another end=."
                )
            self.playbooks[playbook.end] = self.slugs[playbook.slug] = playbook
            self._check_tools(playbook)

    def remember(self, renames: Mapping[str, Iterable[Iterable[str]]]) -> dict[str, list[Link]]:
        """Take in a workspace's renames, by endpoint. Gives those to keep."""
        return {end: p.remember(map(Link._make, renames.get(end, ()))) for end, p in self.playbooks.items()}

    def playbook(self, end: str) -> Playbook:
        found = self.playbooks.get("/" + end.strip().strip("/"))
        if found is None:
            raise NotFound(f"There is no endpoint {end[:80]!r}.")
        return found

    def tools_of(self, playbook: Playbook) -> list[HostTool]:
        return [self.tools[name] for name in playbook.spec.tools]

    def _tool(self, name: str, where: str) -> HostTool:
        if name not in self.tools:
            near = difflib.get_close_matches(name, self.tools, 1)
            remedy = f"Did you mean {near[0]!r}?" if near else "Pass it in tools=[...], or take the name out."
            raise DefinitionError(f"{where} names the tool {name!r}, which is not declared. {remedy}")
        return self.tools[name]

    def _check_tools(self, playbook: Playbook) -> None:
        name = playbook.name
        if playbook.spec.protect and not playbook.multi:
            raise DefinitionError(f"{name}: protect is for type='multi'. A single record is never deleted.")
        for gated in playbook.tool_gates:
            if gated not in (*playbook.spec.tools, *BUILT_IN_TOOLS):
                raise DefinitionError(f"{name} has a tool_gate on {gated!r}. Add it to the class's tools=.")
        for field in playbook.fields:
            if field.choices_tool:
                source = self._tool(field.choices_tool, f"{name}.{field.path}")
                needed = [n for n, f in source.asked.items() if f.required and n != "query"]
                if needed or source.spec.replies_later or not source.spec.server_side:
                    raise DefinitionError(
                        f"{name}.{field.path}: Choices needs a sync, server-side tool of just `query`."
                    )
        for tool in (self._tool(wanted, name) for wanted in playbook.spec.tools):
            for parameter in tool.secrets:
                if secret_source(playbook, parameter) is None:
                    raise DefinitionError(
                        f"{name}: tool {tool.name} takes the secret {parameter.name!r}, which is filled by "
                        "name. Give the class exactly one secret field of that name."
                    )
            if tool.spec.writes:
                _check_writes(playbook, tool, tool.spec.writes)


def _check_writes(playbook: Playbook, tool: HostTool, path: str) -> None:
    where = f"{playbook.name}: tool {tool.name} writes {path!r}"
    try:
        target = locate(playbook.root, path).field
    except UnknownPath as error:
        raise DefinitionError(f"{where}. {error}") from None
    touched = [target, *target.walk()]
    if any(field.consent for field in touched):
        raise DefinitionError(f"{where}, but only the user's click sets a consent. Write another field.")
    if not tool.spec.server_side and any(field.system_only or field.secret for field in touched):
        raise DefinitionError(
            f"{where}, but a browser can write only what the user could. Run it server-side."
        )
