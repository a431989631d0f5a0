"""On Pydantic AI. It has no store, so each chat is one SQLite row, committed as durably as ours."""

import json
import sqlite3
from asyncio import to_thread
from collections.abc import AsyncIterator
from dataclasses import dataclass
from threading import Lock

from fastapi import FastAPI
from pydantic_ai import Agent, ModelRetry, RunContext
from pydantic_ai import messages as m
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from bench.peers.shared import ATTEMPTS, JSON_MODE, SHORT_HISTORY, Answer, Settings, api_of, settings_in


@dataclass
class Chat:
    record: dict
    messages: list[m.ModelMessage]


class Peer:
    def __init__(self, settings: dict[str, Settings], file: str, model_url: str) -> None:
        self.settings, self.lock = settings, Lock()
        self.model = OpenAIChatModel("stand-in", provider=OpenAIProvider(model_url, "stand-in"))
        self.db = sqlite3.connect(file, check_same_thread=False, isolation_level=None)

    async def open(self) -> None:
        self.db.executescript(
            "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL;"
            "CREATE TABLE chats (id TEXT PRIMARY KEY, record TEXT, messages BLOB)"
        )

    def _run(self, sql: str, *values: object) -> tuple:
        with self.lock:
            return self.db.execute(sql, values).fetchone()

    async def load(self, id: str) -> Chat:
        record, messages = await to_thread(self._run, "SELECT record, messages FROM chats WHERE id = ?", id)
        return Chat(json.loads(record), m.ModelMessagesTypeAdapter.validate_json(messages))

    async def save(self, id: str, chat: Chat) -> None:
        messages = m.ModelMessagesTypeAdapter.dump_json(chat.messages)
        await to_thread(
            self._run, "REPLACE INTO chats VALUES (?, ?, ?)", id, json.dumps(chat.record), messages
        )

    async def stage(self, schema: str, id: str, record: dict, said: str) -> None:
        await self.save(id, Chat(record, [m.ModelResponse([m.TextPart(said)])] if said else []))

    async def record(self, id: str) -> dict:
        return (await self.load(id)).record


class Idiomatic(Peer):
    """An agent with a typed update tool, whose reply is streamed."""

    async def open(self) -> None:
        await super().open()
        self.agents = {name: self._agent(settings) for name, settings in self.settings.items()}

    def _agent(self, settings: Settings) -> Agent:
        agent = Agent(self.model, deps_type=Chat)

        @agent.instructions
        async def instructions(ctx: RunContext[Chat]) -> str:
            return settings.instructions(ctx.deps.record)

        @agent.tool(strict=False)
        async def update_settings(ctx: RunContext[Chat], changes: settings.patch) -> str:
            """Change settings."""
            try:
                given = changes.model_dump(mode="json", exclude_unset=True)
                ctx.deps.record = settings.changed(ctx.deps.record, given)
            except ValueError as error:
                raise ModelRetry(str(error)) from None
            return "Saved."

        return agent

    async def turn(self, schema: str, id: str, text: str) -> AsyncIterator[str]:
        chat = await self.load(id)
        async with self.agents[schema].run_stream(text, deps=chat, message_history=chat.messages) as run:
            async for piece in run.stream_text(delta=True):
                yield piece
        await self.save(id, Chat(chat.record, run.all_messages()))


class Tuned(Peer):
    """One call in JSON mode, so with no schema to pay for, and through the direct API, so with no agent."""

    async def ask(self, messages: list[m.ModelMessage]) -> m.ModelResponse:
        return await model_request(self.model, messages, model_settings={"extra_body": JSON_MODE})

    async def turn(self, schema: str, id: str, text: str) -> str:
        chat, settings = await self.load(id), self.settings[schema]
        messages, prompt = chat.messages[-SHORT_HISTORY:], settings.tuned_message(chat.record, text)
        reply = "Sorry, I could not do that."
        for _ in range(ATTEMPTS):
            request = m.ModelRequest([m.UserPromptPart(prompt)], instructions=settings.tuned_instructions)
            response = await self.ask([*messages, request])
            try:
                answer = Answer.model_validate_json(response.text)
                chat.record, reply = settings.changed(chat.record, answer.set), answer.reply
                break
            except ValueError as error:
                messages, prompt = [*messages, request, response], f"Refused: {error}\n{text}"
        chat.messages += [m.ModelRequest([m.UserPromptPart(text)]), m.ModelResponse([m.TextPart(reply)])]
        await self.save(id, chat)
        return reply


class TunedStreaming(Tuned):
    async def ask(self, messages: list[m.ModelMessage]) -> m.ModelResponse:
        async with model_request_stream(
            self.model, messages, model_settings={"extra_body": JSON_MODE}
        ) as got:
            async for _ in got:
                pass
        return got.get()


def build(form: str, cases: str, folder: str, model_url: str, today: str) -> FastAPI:
    peer = {"idiomatic": Idiomatic, "tuned": Tuned, "streaming": TunedStreaming}[form]
    return api_of(peer(settings_in(cases, today), f"{folder}/pydantic-ai-{form}.db", model_url))
