"""Takes in the tools of GitHub's Copilot SDK. A host that has one has imported the SDK, so we never do."""

from __future__ import annotations

import asyncio
import inspect
import sys
from collections.abc import Callable
from typing import Any

from confiqure.declare.context import Context
from confiqure.errors import ToolError

Json = dict[str, Any]

SDK = "copilot.tools"
SHARED_OPTIONS = ("overrides_built_in_tool", "skip_permission", "defer", "metadata")


def is_sdk_tool(source: object) -> bool:
    return isinstance(source, getattr(sys.modules.get(SDK), "Tool", ()))


def sdk_tool_arguments(tool: Any) -> Json:
    """What to make a `Tool` with. The SDK allows a blank description, and we do not."""
    return {
        "name": tool.name,
        "description": tool.description.strip() or tool.name.replace("_", " "),
        "parameters": tool.parameters or {"properties": {}},
        "handler": tool.handler and _handler(tool),
        **{option: getattr(tool, option) for option in SHARED_OPTIONS},
    }


def _handler(tool: Any) -> Callable[..., Any]:
    async def call(cq_arguments: Json, cq_context: Context) -> str:
        invocation = sys.modules[SDK].ToolInvocation(
            session_id=cq_context.conversation or "",
            tool_call_id=cq_context.call_id or "",
            tool_name=tool.name,
            arguments=cq_arguments,
        )
        result = tool.handler(invocation)
        result = await result if inspect.isawaitable(result) else result
        if result.result_type == "success":
            return str(result.text_result_for_llm)
        if getattr(result, "_from_exception", False):  # for the log: the conversation must not see it
            raise RuntimeError(result.error)
        raise ToolError(result.text_result_for_llm or "It failed.")

    def call_in_thread(cq_arguments: Json, cq_context: Context) -> str:
        return asyncio.run(call(cq_arguments, cq_context))

    return call_in_thread if _may_block(tool.handler) else call


def _may_block(handler: Callable[..., Any]) -> bool:
    """`define_tool` hides a plain function in a coroutine, which would stall every chat while it ran.

    A lambda stays on the event loop, since it often gives back a coroutine that belongs there.
    """
    inner = inspect.getclosurevars(handler).nonlocals.get("fn") if inspect.isfunction(handler) else None
    function = inspect.unwrap(inner or handler)
    return inspect.isroutine(function) and not (
        inspect.iscoroutinefunction(function) or function.__name__ == "<lambda>"
    )
