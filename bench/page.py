"""What the chat page does over HTTP, without the browser."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from uuid import uuid4

import httpx


@dataclass
class Page:
    """Each call returns when the end of its turn has come down the event stream."""

    client: httpx.AsyncClient
    path: str
    headers: dict[str, str]
    events: AsyncIterator[dict]
    card: dict | None = None

    async def post(self, route: str, **body: object) -> None:
        answer = (await self.client.post(f"{self.path}/{route}", json=body, headers=self.headers)).json()
        if answer.get("rejections"):
            raise RuntimeError(f"It was refused: {answer['rejections'][0]}")
        await self.end_of_turn()

    async def end_of_turn(self) -> None:
        while (event := await anext(self.events))["type"] != "turn":
            self.card = event.get("card", self.card)

    async def say(self, text: str) -> None:
        await self.post("messages", id=uuid4().hex, text=text)

    async def act(self, action: str, **arguments: object) -> None:
        await self.post("actions", id=uuid4().hex, action=action, **arguments)


@asynccontextmanager
async def listening(client: httpx.AsyncClient, path: str, token: str, after: int = 0) -> AsyncIterator[Page]:
    headers = {"authorization": f"Bearer {token}"}
    resuming = {**headers, "last-event-id": str(after)}
    async with client.stream("GET", f"{path}/events", headers=resuming) as stream:
        data = (line async for line in stream.aiter_lines() if line.startswith("data: "))
        yield Page(client, path, headers, (json.loads(line[6:]) async for line in data))


@asynccontextmanager
async def opened(client: httpx.AsyncClient, token: str) -> AsyncIterator[Page]:
    path, headers = "/api/default/conversations", {"authorization": f"Bearer {token}"}
    chat = (await client.post(path, headers=headers)).json()
    async with listening(client, f"{path}/{chat['id']}", token, chat["lastEventId"]) as page:
        yield page
