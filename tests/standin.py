"""An OpenAI-compatible server that plays back what a test gives it. It shows no model's quality."""

import asyncio
import json
from collections import deque

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse, StreamingResponse

from confiqure.testing.script import Answer


class StandIn:
    """A step is an `Answer`, an HTTP status, "hang", or "drop" (half an answer, then nothing)."""

    def __init__(self, *steps, pause=0.0):
        self.steps, self.pause, self.requests = deque(steps), pause, []
        self.api = FastAPI()
        self.api.post("/v1/chat/completions")(self._complete)

    async def _complete(self, request: Request):
        self.requests.append(body := await request.json())
        assert body["stream"]
        step = self.steps.popleft() if self.steps else 500
        if fault := _unpaired(body["messages"]):
            return JSONResponse({"error": {"message": fault}}, 400)
        if isinstance(step, int):
            return JSONResponse({"error": {"message": "No."}}, step, {"retry-after": "30"})
        return StreamingResponse(self._chunks(step), media_type="text/event-stream")

    async def _chunks(self, step):
        if step == "hang":
            await asyncio.sleep(60)
        whole = step != "drop"
        step = step if whole else Answer(calls=(("update_config", '{"writes": [{"path": "na'),))
        deltas = [{"content": piece} for piece in _pieces(step.text)]
        for index, (name, arguments) in enumerate(step.calls):
            # One id for every call, as some servers give.
            opening = {"index": index, "id": "call_0", "type": "function", "function": {"name": name}}
            deltas.append({"tool_calls": [opening]})
            deltas += [
                {"tool_calls": [{"index": index, "function": {"arguments": p}}]} for p in _pieces(arguments)
            ]
        for delta in deltas:
            yield _chunk(choices=[{"index": 0, "delta": delta}])
            await asyncio.sleep(self.pause)
        if not whole:
            raise ConnectionResetError
        yield _chunk(
            choices=[{"index": 0, "delta": {}, "finish_reason": "tool_calls" if step.calls else "stop"}]
        )
        yield _chunk(choices=[], usage={"prompt_tokens": 11, "completion_tokens": 7, "total_tokens": 18})
        yield "data: [DONE]\n\n"


def _pieces(text):
    return [text[start : start + 12] for start in range(0, len(text), 12)]


def _chunk(**parts):
    chunk = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m", **parts}
    return f"data: {json.dumps(chunk)}\n\n"


def _unpaired(messages):
    """Providers refuse a history in which calls and results do not pair up."""
    open_ids = []
    for message in messages:
        if message["role"] == "tool":
            if message["tool_call_id"] not in open_ids:
                return "A result without its call."
            open_ids.remove(message["tool_call_id"])
        elif open_ids:
            return "A call without its result."
        else:
            open_ids = [call["id"] for call in message.get("tool_calls") or ()]
    return "A call without its result." if open_ids else None
