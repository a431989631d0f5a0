"""The LLM, through Pydantic AI's direct API. It is imported only when a model is configured."""

from __future__ import annotations

import asyncio
import json
import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from confiqure.errors import DefinitionError

Json = dict[str, Any]

FAILURES_BEFORE_REST, REST_SECONDS = 3, 15
MAX_OUTPUT = 200_000


@dataclass(frozen=True)
class Prompt:
    instructions: str
    tools: Sequence[Json]
    """Each with `name`, `description` and `parameters`."""
    history: Sequence[Json]
    """A `tool` entry holds a call together with its result, so that no cut can part them."""


@dataclass
class Reply:
    text: str = ""
    calls: list[tuple[str, str]] = field(default_factory=list)
    """Each call's name, and its arguments as the model wrote them."""
    input_tokens: int = 0
    output_tokens: int = 0


class LanguageModel:
    def __init__(self, model: Any, timeout: float) -> None:
        os.environ.setdefault("PYDANTIC_AI_NO_VERSION_CHECK", "1")
        try:
            from pydantic_ai.models import infer_model

            self.model = infer_model(model)
        except ImportError as error:
            raise DefinitionError(
                f"Install confiqure's extra for this provider: openai, anthropic or google. ({error})"
            ) from None
        except Exception as error:
            raise DefinitionError(f"The model {model!r} cannot be used: {error}") from None
        client = getattr(self.model, "client", None)
        if isinstance(model, str) and hasattr(client, "max_retries"):
            client.max_retries = 0  # type: ignore[union-attr]  # the interview is a quicker way on than a retry
        self.timeout = timeout
        self._failures, self._resting_until = 0, 0.0

    @property
    def ready(self) -> bool:
        """After several failures in a row it is left alone for a while, so that users do not wait on it."""
        return time.monotonic() >= self._resting_until

    async def ask(self, prompt: Prompt, progress: Callable[[Reply], None] | None = None) -> Reply:
        """One streamed call. Raises whatever the provider does, or `TimeoutError` when it falls silent."""
        try:
            reply = await self._stream(prompt, progress)
        except Exception:
            self._failures += 1
            if self._failures >= FAILURES_BEFORE_REST:
                self._resting_until = time.monotonic() + REST_SECONDS
            raise
        self._failures = 0
        return reply

    async def _stream(self, prompt: Prompt, progress: Callable[[Reply], None] | None) -> Reply:
        from pydantic_ai.direct import model_request_stream
        from pydantic_ai.models import ModelRequestParameters
        from pydantic_ai.tools import ToolDefinition

        tools = [
            ToolDefinition(
                name=t["name"],
                description=t["description"],
                parameters_json_schema=t["parameters"],
                strict=False,
            )
            for t in prompt.tools
        ]
        settings: Any = {"anthropic_cache_instructions": True}
        request = model_request_stream(
            self.model, _messages(prompt), model_settings=settings,
            model_request_parameters=ModelRequestParameters(function_tools=tools),
        )  # fmt: skip
        clock, reported = asyncio.get_running_loop().time, 0.0
        async with asyncio.timeout(self.timeout) as silence, request as stream:
            async for _ in stream:
                silence.reschedule(clock() + self.timeout)
                if progress and clock() - reported > 0.08:
                    reported = clock()
                    progress(_reply(stream.get()))
            response = stream.get()
        reply = _reply(response)
        if not reply.text.strip() and not reply.calls:
            raise ValueError("The model gave an empty answer.")
        return reply


def _reply(response: Any) -> Reply:
    reply = Reply(input_tokens=response.usage.input_tokens, output_tokens=response.usage.output_tokens)
    for part in response.parts:
        if part.part_kind == "text":
            reply.text += part.content
        elif part.part_kind == "tool-call":
            reply.calls.append(
                (part.tool_name, json.dumps(part.args) if isinstance(part.args, dict) else part.args or "")
            )
    if len(reply.text) + sum(len(arguments) for _, arguments in reply.calls) > MAX_OUTPUT:
        raise ValueError("The model's answer is too long.")
    return reply


def _messages(prompt: Prompt) -> list[Any]:
    from pydantic_ai import messages as m

    made: list[Any] = []

    def add(kind: Any, parts: list[Any]) -> None:
        """Some providers insist that the two sides take turns."""
        if made and isinstance(made[-1], kind):
            made[-1].parts.extend(parts)
        else:
            made.append(kind(parts=parts))

    for role, group in groupby(prompt.history, lambda entry: entry["role"]):
        entries = list(group)
        if role == "tool":
            add(m.ModelResponse, [m.ToolCallPart(e["name"], e["arguments"], e["id"]) for e in entries])
            add(m.ModelRequest, [m.ToolReturnPart(e["name"], e["text"], e["id"]) for e in entries])
        elif role == "user":
            add(m.ModelRequest, [m.UserPromptPart("\n\n".join(entry["text"] for entry in entries))])
        else:
            add(m.ModelResponse, [m.TextPart(entry["text"]) for entry in entries])
    made[-1].instructions = prompt.instructions
    return made
