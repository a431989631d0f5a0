"""An OpenAI-compatible stand-in that gives the labelled answer at a set pace, and counts what it is sent.

It is always right, so it measures cost and waiting, and says nothing of any model's quality.
"""

import asyncio
import json
import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator

import bpe_openai
from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse, StreamingResponse

from confiqure.playbook.values import with_value

ENCODING = bpe_openai.get_encoding("o200k_base")
PER_MESSAGE = 4
REPLIES = {
    True: "Done, I have updated that for you.",
    False: "I have not changed anything. What do you need?",
}


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def prompt_tokens(body: dict) -> Counter:
    """One method for all: each message's text and calls, and the tools and answer format as compact JSON."""
    counts = Counter()
    for message in body["messages"]:
        calls = [call["function"] for call in message.get("tool_calls") or ()]
        text = (message.get("content") or "") + "".join(call["name"] + call["arguments"] for call in calls)
        part = "instructions" if message["role"] in ("system", "developer") else "messages"
        counts[part] += PER_MESSAGE + len(ENCODING.encode(text))
    schemas = [tool["function"] for tool in body.get("tools", ())]
    schemas += [body["response_format"]] if "response_format" in body else []
    counts["schemas"] = sum(len(ENCODING.encode(compact(schema))) for schema in schemas)
    return counts


def answer_to(body: dict, writes: dict) -> tuple[str | None, str]:
    """A tool's name with its arguments, or None with text: the same writes and reply in each one's format."""
    tools = [tool["function"]["name"] for tool in body.get("tools", ())]
    reply, after_tool = REPLIES[bool(writes)], body["messages"][-1]["role"] == "tool"
    if "update_config" in tools:
        listed = [
            {"path": path, "op": "clear"} if value is None else {"path": path, "value": value}
            for path, value in writes.items()
        ]
        return "update_config", compact({"writes": [] if after_tool else listed, "reply": reply})
    if "response_format" in body:
        return None, compact({"set": writes, "reply": reply})
    if after_tool or not writes:
        return None, reply
    changes = {}
    for path, value in writes.items():
        changes = with_value(changes, tuple(path.split(".")), value)
    return tools[0], compact(changes)


def _last_line(message: str) -> str:
    """A case is known by this, since contenders put the record before the user's words."""
    return message.strip().splitlines()[-1].strip()


def _tokens(text: str) -> list[str]:
    pieces, held = [], b""
    for token in ENCODING.encode(text):
        held += ENCODING.decode_single_token_bytes(token)
        if (piece := held.decode(errors="ignore")).encode() == held:  # a character may span tokens
            pieces.append(piece)
            held = b""
    return pieces


def _completion(kind: str, choices: list[dict], **more: object) -> dict:
    return {"id": "c", "object": kind, "created": 1, "model": "stand-in", "choices": choices, **more}


def _chunk(choices: list[dict], **more: object) -> str:
    return f"data: {compact(_completion('chat.completion.chunk', choices, **more))}\n\n"


def _call(name: str, arguments: str) -> dict:
    function = {"name": name, "arguments": arguments}
    return {"tool_calls": [{"index": 0, "id": "call_1", "type": "function", "function": function}]}


async def _streamed(tool: str | None, due: list[tuple[float, str]], usage: dict) -> AsyncIterator[str]:
    for number, (at, piece) in enumerate(due):
        await asyncio.sleep(at - time.monotonic())
        delta = {"content": piece}
        if tool:
            later = {"tool_calls": [{"index": 0, "function": {"arguments": piece}}]}
            delta = later if number else _call(tool, piece)
        yield _chunk([{"index": 0, "delta": delta if number else {"role": "assistant", **delta}}])
    end = _chunk([{"index": 0, "delta": {}, "finish_reason": "tool_calls" if tool else "stop"}])
    yield end + _chunk([], usage=usage) + "data: [DONE]\n\n"


def build(first_token: float = 0.4, per_token: float = 0.015) -> FastAPI:
    """Each contender has a base URL of its own, `/NAME/v1`, and is counted apart."""
    api, labels, counts = FastAPI(), {}, defaultdict(Counter)

    @api.put("/{name}/label")
    async def label(name: str, case: dict) -> None:
        labels[name, _last_line(case["user"])] = case["writes"]

    @api.post("/{name}/counts")
    async def take_counts(name: str) -> dict:
        return counts.pop(name, {})

    @api.post("/{name}/v1/chat/completions")
    async def complete(name: str, request: Request) -> Response:
        start, body = time.monotonic() + first_token, await request.json()
        said = [message for message in body["messages"] if message["role"] == "user"][-1]["content"]
        tool, text = answer_to(body, labels[name, _last_line(said)])
        due = [(start + per_token * number, piece) for number, piece in enumerate(_tokens(text))]
        sent = prompt_tokens(body)
        counts[name].update(sent, calls=1, prompt=sent.total(), output=len(due))
        usage = {"prompt_tokens": sent.total(), "completion_tokens": len(due)}
        usage["total_tokens"] = sum(usage.values())
        if body.get("stream"):
            return StreamingResponse(_streamed(tool, due, usage), media_type="text/event-stream")
        await asyncio.sleep(due[-1][0] - time.monotonic())
        message = {"role": "assistant", **(_call(tool, text) if tool else {"content": text})}
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if tool else "stop"}
        return JSONResponse(_completion("chat.completion", [choice], usage=usage))

    return api
