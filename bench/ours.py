"""Confiqure as a host mounts it, with two routes beside it that stage a case and read its result."""

import os
from datetime import datetime
from pathlib import Path

from fastapi import FastAPI

import confiqure as cq
from bench.classes import classes_in
from confiqure.chat import questions, step
from confiqure.chat.conversation import Conversation


def build(cases: str, folder: str, model_url: str, today: str) -> FastAPI:
    _stop_the_calendar(datetime.fromisoformat(today))
    os.environ.update(OPENAI_BASE_URL=model_url, OPENAI_API_KEY="stand-in")
    classes = {name: cq.config(end=f"/{name}")(cls) for name, cls in classes_in(Path(cases)).items()}
    app = cq.App(classes.values(), model="openai-chat:stand-in", database=f"sqlite:///{folder}/ours.db")
    site, conversations = FastAPI(), dict[str, Conversation]()

    @site.post("/bench/stage")
    async def stage(case: dict) -> dict:
        cls, user, locale = classes[case["schema"]], case["id"], case.get("locale", "en-US")
        if case["state"]:
            await app.update(cls, case["state"], user=user)
        chat = await app.chat(cls, user=user, locale=locale)
        conversations[user] = chat._conversation
        await chat._conversation.tap("stage", lambda step: _as_if_asked(step, case))
        return {
            "path": f"/confiqure/api/default/conversations/{chat.id}",
            "token": app.token(user=user, end=cls),
            "after": (await chat._conversation.look()).row.seq,
        }

    @site.get("/bench/record/{id}")
    async def record(id: str) -> dict:
        return (await conversations[id].look()).record.values

    site.mount("/confiqure", app)
    return site


async def _as_if_asked(at: step.Step, case: dict) -> None:
    """Leave the question's own card open, under the case's words."""
    state = at.state
    for card in list(state.cards):
        at.close(card)
    if case["asked"]:
        await questions.ask(at, at.place(case["asked"][0]))
    state.asked, state.assistant, state.waits_on_card = case["asked"], case["assistant"], True
    state.history = [{"role": "assistant", "text": case["assistant"]}] if case["assistant"] else []


def _stop_the_calendar(today: datetime) -> None:
    """The labels of "next Friday" and the like hold for one day."""

    class Stopped(datetime):
        @classmethod
        def now(cls, tz=None):
            return today

    step.datetime = Stopped
