"""What the peers have in common: their prompts, their validation and their routes."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import date
from pathlib import Path

from fastapi import FastAPI, Response
from fastapi.responses import JSONResponse, StreamingResponse
from pydantic import BaseModel, JsonValue, ValidationError

from bench.classes import classes_in
from confiqure.chat import field_list
from confiqure.playbook.fields import fields_of
from confiqure.playbook.values import with_value

SHORT_HISTORY, ATTEMPTS = 4, 2
JSON_MODE = {"response_format": {"type": "json_object"}}


class Answer(BaseModel):
    set: dict[str, JsonValue] = {}
    reply: str


class Message(BaseModel):
    text: str


class Settings:
    """One class, with the prompts of both forms."""

    def __init__(self, cls: type[BaseModel], patch: type[BaseModel], today: date) -> None:
        self.cls, self.patch, self.today = cls, patch, today.strftime("%a %Y-%m-%d")
        # The tuned peers borrow our own field list, so it gives us no edge.
        self.tuned_instructions = (
            f"Help the user set up {cls.__name__}. {cls.__doc__ or ''} Answer in JSON: "
            '{"set":{path:value},"reply":"one short sentence"}. Set only what they ask for; null clears. '
            "If unclear, ask.\nFields:\n" + field_list.lines(fields_of(cls.model_json_schema()).leaves())
        )

    def instructions(self, record: dict) -> str:
        return (
            f"You help the user set up {self.cls.__name__}. {self.cls.__doc__ or ''} Call update_settings "
            "with only the fields that they ask to change, then reply in one short sentence. "
            f"If unclear, ask. Today is {self.today}. The settings now: {json.dumps(record)}"
        )

    def tuned_message(self, record: dict, text: str) -> str:
        return f"Today: {self.today}. Now: {field_list.compact(record)}\n{text}"

    def changed(self, record: dict, changes: dict) -> dict:
        """Raises `ValueError` on a wrong value. A draft may still lack required fields."""
        record = _merged(record, changes)
        try:
            self.cls.model_validate(record)
        except ValidationError as error:
            if wrong := [f"{e['loc']}: {e['msg']}" for e in error.errors() if e["type"] != "missing"]:
                raise ValueError("; ".join(wrong)) from None
        return record


def _merged(record: dict, changes: dict) -> dict:
    for path, value in changes.items():
        if isinstance(value, dict):
            record = _merged(record, {f"{path}.{name}": inner for name, inner in value.items()})
        else:
            record = with_value(record, tuple(path.split(".")), value)
    return record


def settings_in(cases: str, today: str) -> dict[str, Settings]:
    patches, day = classes_in(Path(cases), patch=True), date.fromisoformat(today)
    return {name: Settings(cls, patches[name], day) for name, cls in classes_in(Path(cases)).items()}


def api_of(peer) -> FastAPI:
    """A peer's `turn` gives its reply whole, or piece by piece. It has stored the turn when it ends."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        await peer.open()
        yield

    api = FastAPI(lifespan=lifespan)

    @api.post("/chats/{schema}/{id}/messages")
    async def post(schema: str, id: str, message: Message) -> Response:
        reply = peer.turn(schema, id, message.text)
        if not isinstance(reply, AsyncIterator):
            return JSONResponse({"text": await reply})
        frames = (f"data: {json.dumps({'text': piece})}\n\n" async for piece in reply)
        return StreamingResponse(frames, media_type="text/event-stream")

    @api.post("/bench/stage")
    async def stage(case: dict) -> dict:
        await peer.stage(case["schema"], case["id"], case["state"], case["assistant"])
        return {"path": f"/chats/{case['schema']}/{case['id']}"}

    @api.get("/bench/record/{id}")
    async def record(id: str) -> dict:
        return await peer.record(id)

    return api
