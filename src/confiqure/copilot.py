"""Hands in-process tools to a session of GitHub's Copilot SDK."""

from __future__ import annotations

import asyncio
import copy
import json
import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import jsonschema_rs

from confiqure.declare.context import Context, PermissionRequest
from confiqure.declare.copilot_tools import SHARED_OPTIONS
from confiqure.declare.declarations import Declarations
from confiqure.declare.markers import MARKS
from confiqure.declare.tools import tool_name
from confiqure.errors import DefinitionError, ToolError
from confiqure.host.local import LocalHost
from confiqure.playbook.catalog import KEY_PARAMETERS, HostTool
from confiqure.playbook.display import public
from confiqure.playbook.playbook import has_role
from confiqure.playbook.values import map_secrets
from confiqure.rules.masking import Scrubber
from confiqure.tools.arguments import checked_result
from confiqure.tools.permission import POLICY_SECONDS

try:
    from copilot.tools import Tool, ToolInvocation, ToolResult
except ModuleNotFoundError as error:
    raise ImportError(
        'confiqure.copilot needs the `copilot` extra. In a clone of Confiqure, run: pip install ".[copilot]"'
    ) from error

log = logging.getLogger("confiqure")
Json = dict[str, Any]


def tools(*sources: Any, only: Iterable[Any] | None = None, context: Context | None = None) -> list[Tool]:
    """The SDK's tools for ours. A source is an app, a tool, a config class, or a list of these.

    A gate belongs to a class, so pass the app or the classes. `only` picks tools by name, and `context` says
    whose session it is. Raises `DefinitionError` for a tool whose rules could not be kept there.
    """
    declarations = _declarations(sources)
    host = LocalHost(declarations)
    names = list(declarations.tools) if only is None else [tool_name(tool) for tool in only]
    if unknown := set(names) - declarations.tools.keys():
        raise DefinitionError(
            f"There is no tool {min(unknown)!r}. There are: {', '.join(declarations.tools)}."
        )
    exports = [_Export(host, name, context) for name in names]
    refused = [f"{export.tool.name} {why}." for export in exports if (why := next(export.obstacles(), None))]
    if refused:
        raise DefinitionError(f"Not for Copilot: {' '.join(refused)} Pick the others with only=[...].")
    return [export.sdk_tool() for export in exports]


def _declarations(sources: Iterable[Any]) -> Declarations:
    flat = [item for source in sources for item in (source if isinstance(source, list | tuple) else [source])]
    apps: list[Declarations] = [item.declarations for item in flat if hasattr(item, "declarations")]
    if len(apps) > 1:
        raise DefinitionError("Each app has its own permission policy. Export one app at a time.")
    flat = [item for item in flat if not hasattr(item, "declarations")]
    for app in apps:
        flat += [*app.classes.values(), *(signature.tool for signature in app.tools.values())]
    made = Declarations(
        configs=[item for item in flat if isinstance(item, type)],
        tools=[item for item in flat if not isinstance(item, type)],
        on_permission=apps[0].on_permission if apps else None,
    )
    names = [spec.name for spec in made.manifest.tools]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise DefinitionError(f"Two tools are named {twice}. To pick among an app's tools, use only=[...].")
    return made


class _Export:
    def __init__(self, host: LocalHost, name: str, context: Context | None) -> None:
        self.host, self.context = host, context
        self.signature = host.declarations.tools[name]
        self.spec = self.signature.spec
        # Our own built-in tools are not in a Copilot session, so their names are free.
        self.tool = HostTool(self.spec.model_copy(update={"overrides_built_in_tool": True}))
        self.has_policy = host.declarations.manifest.policy and not self.spec.skip_permission

    def obstacles(self) -> Iterator[str]:
        """A Copilot session has no open record, no page and no token."""
        spec, parameters = self.spec, self.tool.input.children
        for endpoint in self.host.declarations.manifest.endpoints:
            if any(gate.tool == spec.name for gate in endpoint.tool_gates):
                yield f"has a gate on {endpoint.name}, and there is no record to try it on"
        if not spec.server_side or self.signature.tool.handler is None:
            yield "does not run in this process"
        if spec.replies_later:
            yield "replies later, to a conversation of ours"
        if spec.writes:
            yield f"writes {spec.writes}, and there is no record to write to"
        if self.tool.secrets or any(parameters[key].required for key in KEY_PARAMETERS if key in parameters):
            yield "takes a secret or a key from the open record, and there is none"
        if not has_role(spec.roles, self.context.roles if self.context else ()):
            yield f"needs one of the roles {', '.join(spec.roles)}, and no context= with one was given"
        if self.context is None and "context" in self.signature.injected.values() and not self._from_sdk:
            yield "takes a cq.Context, and no context= was given"
        if self.context is None and self.has_policy:
            yield "is subject to on_permission, and no context= was given for it to judge"
        if not isinstance(spec.metadata, dict | None):
            yield "has metadata that is not a JSON object"

    @property
    def _from_sdk(self) -> bool:
        return "cq_context" in self.signature.injected

    def sdk_tool(self) -> Tool:
        parameters = _without_marks(self.spec.parameters)
        for key in KEY_PARAMETERS:
            parameters.get("properties", {}).pop(key, None)
        options = {option: copy.deepcopy(getattr(self.spec, option)) for option in SHARED_OPTIONS}
        return Tool(self.spec.name, self.spec.description, self.handle, parameters, **options)

    async def handle(self, invocation: ToolInvocation) -> ToolResult:
        """Never raises, since the SDK would show the exception's text to the model."""
        context = replace(
            self.context or Context(""), call_id=invocation.tool_call_id, conversation=invocation.session_id
        )
        limit = asyncio.timeout(None)
        try:
            arguments = self._arguments(invocation.arguments)
            if self.has_policy and not await self._permitted(arguments, context):
                return ToolResult("The host does not allow this call.", "denied")
            async with (limit := asyncio.timeout(self.spec.seconds)):
                result = await self.host.call(self.spec.name, arguments, context, None)
            return ToolResult(self._shown(checked_result(self.tool, result)))
        except ToolError as error:
            return ToolResult(str(error), "failure", str(error))
        except Exception as error:
            if limit.expired():
                return ToolResult("It did not answer in time.", "timeout")
            trace = Scrubber([]).trace(error)
            log.error("Tool %s failed:\n%s", self.spec.name, trace, extra={"event": "tool_failed"})
            return ToolResult("It failed.", "failure", "It failed.")

    def _arguments(self, given: Any) -> Json:
        """Models send null for what they mean to leave out."""
        if not isinstance(given, dict | None):
            raise ToolError("Its arguments must be a JSON object.")
        required = self.spec.parameters.get("required", ())
        arguments = {
            name: value
            for name, value in (given or {}).items()
            if name not in KEY_PARAMETERS and (value is not None or name in required)
        }
        if self.signature.input is None:  # otherwise the handler's own types judge them
            found = jsonschema_rs.iter_errors(self.spec.parameters, arguments, offline=True)
            if wrong := "; ".join(error.message for error in found):
                raise ToolError(f"Its arguments were refused: {wrong}")
        return arguments

    async def _permitted(self, arguments: Json, context: Context) -> bool:
        """An "ask" has been answered by now: the session asks before it calls a tool that does not skip."""
        request = PermissionRequest(self.spec.name, copy.deepcopy(arguments), context, self.spec.metadata)
        async with asyncio.timeout(POLICY_SECONDS):
            return await self.host.permit(request) in ("allow", "ask")

    def _shown(self, result: Any) -> str:
        secrets: list[str] = []
        map_secrets(self.tool.output, result, lambda _, text: secrets.append(str(text)))
        safe = Scrubber(secrets)(public(self.tool.output, result))
        return safe if isinstance(safe, str) else "" if safe is None else json.dumps(safe, ensure_ascii=False)


def _without_marks(node: Any) -> Any:
    if isinstance(node, list):
        return [_without_marks(item) for item in node]
    return {k: _without_marks(v) for k, v in node.items() if k != MARKS} if isinstance(node, dict) else node
