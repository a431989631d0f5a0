"""The server under test. It is imported once, and each replica is a fork, so that a restart is cheap."""

import asyncio
import gc
import os
import socket
from pathlib import Path
from typing import Annotated

import httpx
import uvicorn
from openai import AsyncOpenAI
from pydantic import BaseModel, Field
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

import confiqure as cq
from confiqure.chat import conversation, model, turn, worker
from confiqure.store import conversations
from confiqure.tools import dispatch

LEASE_SECONDS, MODEL_SECONDS, REPLY_SECONDS = 1.5, 3, 10
SECRET_KEY = "for the fault run only"
DATABASE, WORLD = os.environ["FAULTS_DATABASE"], os.environ["FAULTS_WORLD"]
FOLDER = Path(os.environ["FAULTS_FOLDER"])

# Loopback, with no TLS. A kept connection would be shared by the forks.
unshared = httpx.Limits(max_keepalive_connections=0)
world = httpx.AsyncClient(base_url=WORLD, limits=unshared, verify=False, trust_env=False, timeout=60)


@cq.config(end="/stall", tools=["ship", "charge", "weigh", "order"])
class Stall(BaseModel):
    """Two users and the host each write a field of their own, in one shared record."""

    apples: Annotated[int, Field(ge=0)] = 0
    pears: Annotated[int, Field(ge=0)] = 0
    rent: int = 0
    result: Annotated[int, cq.SystemOnly()] = 0


async def tell(path: str, **news: object) -> None:
    (await world.post(path, json=news)).raise_for_status()


@cq.tool("Must not run twice", skip_permission=True, writes="result")
async def ship(job: int) -> int:
    await tell("/tool", job=job)
    return job


@cq.tool("Must not run twice, and asks first", writes="result")
async def charge(job: int) -> int:
    return await ship(job)


@cq.tool("May run again", skip_permission=True, idempotent=True, writes="result")
async def weigh(job: int) -> int:
    return await ship(job)


@cq.tool("Replies later", skip_permission=True, async_reply=True, writes="result", timeout=REPLY_SECONDS)
async def order(job: int, reply: cq.Callback[int]) -> None:
    await tell("/tool", job=job, token=reply.token)


async def hook(event: cq.Event) -> None:
    await tell("/hook", **vars(event))


def build() -> cq.App:
    client = AsyncOpenAI(base_url=f"{WORLD}/v1", api_key="stand-in", max_retries=0, http_client=world)
    provider = OpenAIChatModel("stand-in", provider=OpenAIProvider(openai_client=client))
    tools = [ship, charge, weigh, order]
    return cq.App([Stall], tools, hook, None, provider, DATABASE, SECRET_KEY, model_timeout=MODEL_SECONDS)


async def prepare(app: cq.App) -> None:
    """Load now what each fork would load for itself. Threads do not survive a fork, so a twin rehearses."""
    async with build() as twin:
        (FOLDER / "api-key").write_text(await twin.create_api_key())
        chat = await twin.chat(Stall, user="rehearsal")
        await chat.say("hmm, do the needful about that thing")
    app._open()
    app._store.database.engine.dispose()
    await httpx.AsyncClient(transport=httpx.ASGITransport(app._api)).get("http://server/no/such/route/")


def serve(listening: socket.socket) -> None:
    os.dup2(os.open(FOLDER / "server.log", os.O_WRONLY | os.O_APPEND | os.O_CREAT), 2)
    uvicorn.Server(config).run([listening])


for module in (conversations, conversation, turn, worker, dispatch):
    module.LEASE_SECONDS = LEASE_SECONDS
model.REST_SECONDS = 0.2
config = uvicorn.Config(build(), log_level="warning", timeout_keep_alive=600, loop="asyncio")
asyncio.run(prepare(config.app))
config.load()
gc.freeze()
