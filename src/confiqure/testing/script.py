"""A model that follows a script, and fails on an extra call or a leftover step."""

from __future__ import annotations

import json
from collections import deque
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic_ai.messages import ModelMessage
from pydantic_ai.models.function import AgentInfo, DeltaToolCall, DeltaToolCalls, FunctionModel


@dataclass(frozen=True)
class Answer:
    """One response. Add two to have both at once: `says("Sure") + calls("undo")`."""

    text: str = ""
    calls: tuple[tuple[str, str], ...] = ()

    def __add__(self, other: Answer) -> Answer:
        return Answer(self.text + other.text, self.calls + other.calls)


def says(text: str) -> Answer:
    return Answer(text)


def calls(tool: str, raw: str | None = None, /, **arguments: Any) -> Answer:
    """`raw` gives the arguments as text, which need not be valid JSON."""
    return Answer(calls=((tool, json.dumps(arguments) if raw is None else raw),))


def updates(values: Mapping[str, Any], reply: str = "Done.") -> Answer:
    return calls(
        "update_config", writes=[{"path": path, "value": v} for path, v in values.items()], reply=reply
    )


@dataclass(frozen=True)
class Request:
    """What the model was sent."""

    messages: list[ModelMessage]
    instructions: str
    tools: dict[str, Any]
    """Each offered tool's parameters, by name."""
    descriptions: tuple[str, ...] = ()
    """Those of the tools."""

    @property
    def text(self) -> str:
        parts = [
            getattr(p, "content", None) or getattr(p, "args", "") for m in self.messages for p in m.parts
        ]
        return "\n".join([self.instructions, *self.descriptions, json.dumps(self.tools), *map(str, parts)])


class Script(FunctionModel):
    """Pass it as `App(model=...)`. A step that is an exception is raised, as a failing provider would.

    The engine answers without the model when the model fails, so an extra call does not raise in the test.
    `assert_done` does; the `make_app` fixture calls it.
    """

    def __init__(self, *steps: Answer | Exception) -> None:
        super().__init__(stream_function=self._answer, model_name="script")
        self.steps = deque(steps)
        self.requests: list[Request] = []
        self.extra_calls = 0

    def then(self, *steps: Answer | Exception) -> None:
        self.steps.extend(steps)

    def assert_done(self) -> None:
        if self.extra_calls or self.steps:
            raise AssertionError(
                f"The script had {self.extra_calls} extra call(s), and {len(self.steps)} step(s) left."
            )

    async def _answer(
        self, messages: list[ModelMessage], info: AgentInfo
    ) -> AsyncIterator[str | DeltaToolCalls]:
        tools = {tool.name: tool.parameters_json_schema for tool in info.function_tools}
        descriptions = tuple(tool.description or "" for tool in info.function_tools)
        self.requests.append(Request(messages, info.instructions or "", tools, descriptions))
        if not self.steps:
            self.extra_calls += 1
            raise AssertionError("The script has no step left.")
        step = self.steps.popleft()
        if isinstance(step, Exception):
            raise step
        if step.text:
            yield step.text
        for index, (name, arguments) in enumerate(step.calls):
            yield {index: DeltaToolCall(name, arguments)}
