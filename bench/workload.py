"""Typed turns through each contender's HTTP API, all in the same minutes, against one stand-in."""

import asyncio
import statistics
import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from datetime import date
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from bench.page import listening
from bench.processes import cpu_by_thread, cpu_seconds, serving
from confiqure.playbook.values import effective, value_at
from confiqure.reader.cases import Case, load_cases
from confiqure.reader.scoring import comparable, judge

OURS = "Confiqure"
CONTENDERS = {
    OURS: ("bench.ours", {}),
    "Pydantic AI, tuned": ("bench.peers.on_pydantic_ai", {"form": "tuned"}),
    "Pydantic AI, tuned, streaming": ("bench.peers.on_pydantic_ai", {"form": "streaming"}),
    "LangGraph, tuned": ("bench.peers.on_langgraph", {"form": "tuned"}),
    "Pydantic AI, idiomatic": ("bench.peers.on_pydantic_ai", {"form": "idiomatic"}),
    "LangGraph, idiomatic": ("bench.peers.on_langgraph", {"form": "idiomatic"}),
}
TURNS_A_SECOND = 3
WARM_UP = {
    "state": {},
    "asked": [],
    "assistant": "",
    "user": "what would a shop like mine pick?",
    "writes": {},
}


@dataclass
class Contender:
    name: str
    client: httpx.AsyncClient
    standin: httpx.AsyncClient
    base: str
    waits: list[float] = field(default_factory=list)
    totals: Counter = field(default_factory=Counter)
    same_words: dict[str, asyncio.Lock] = field(default_factory=lambda: defaultdict(asyncio.Lock))

    @asynccontextmanager
    async def staged(self, case: dict) -> AsyncIterator[Callable[[], Awaitable[float]]]:
        """Set a chat up as the case has it. Gives the turn to play, which gives how long the user waited."""
        chat = (await self.client.post("/bench/stage", json=case)).json()
        async with AsyncExitStack() as stack:
            page = "token" in chat and await stack.enter_async_context(listening(self.client, **chat))

            async def play() -> float:
                async with self.same_words[case["user"]]:  # the stand-in knows a case by its words
                    await self.standin.put(f"{self.base}/label", json=case)
                    began = time.perf_counter()
                    if page:  # ours answers on the event stream that a page holds open
                        await page.say(case["user"])
                    else:
                        await self.client.post(f"{chat['path']}/messages", json={"text": case["user"]})
                    return time.perf_counter() - began

            yield play

    async def take_counts(self) -> dict:
        return (await self.standin.post(f"{self.base}/counts")).json()

    async def play_all(self, turns: list[Callable[[], Awaitable[float]]], delay: float) -> None:
        async def at(seconds: float, play: Callable[[], Awaitable[float]]) -> float:
            await asyncio.sleep(seconds)
            return await play()

        await self.take_counts()
        threads, before = await cpu_by_thread(self.client), await cpu_seconds(self.client)
        self.waits += await asyncio.gather(
            *(at((n + delay) / TURNS_A_SECOND, t) for n, t in enumerate(turns))
        )
        self.totals.update(await self.take_counts(), cpu=await cpu_seconds(self.client) - before)
        self.totals.update(await cpu_by_thread(self.client) - threads)

    async def judge(self, case: Case) -> None:
        """By what was stored."""
        root, stored = case.situation.root, await self.client.get(f"/bench/record/{case.raw['id']}")
        before, after = effective(root, case.situation.values), effective(root, stored.json())
        held = {leaf.path: value_at(after, leaf.path) for leaf in root.leaves()}
        changed = {p: v for p, v in held.items() if comparable(v) != comparable(value_at(before, p))}
        wrong = judge(case.raw, changed, {}, False)["wrong"]
        exact = judge(case.raw, changed | {p: held[p] for p in case.raw["writes"]}, {}, False)["exact"]
        self.totals.update(wrong=wrong, short=not wrong and not exact)

    def per_turn(self) -> Counter:
        means = {name: total / len(self.waits) for name, total in self.totals.items()}
        return Counter(means, wait=statistics.mean(self.waits), median_wait=statistics.median(self.waits))


async def _round(contenders: list[Contender], cases: list[Case]) -> None:
    """One class's cases. Staging, one turn to warm up, and judging are not timed."""
    async with AsyncExitStack() as stack:

        async def stage(contender: Contender) -> list:
            schema = cases[0].raw["schema"]
            async with contender.staged({**WARM_UP, "id": f"warm-{schema}", "schema": schema}) as play:
                await play()
            return [await stack.enter_async_context(contender.staged(case.raw)) for case in cases]

        staged = enumerate(zip(contenders, await asyncio.gather(*map(stage, contenders)), strict=True))
        await asyncio.gather(*(one.play_all(turns, n / len(contenders)) for n, (one, turns) in staged))
    for contender in contenders:
        for case in cases:
            await contender.judge(case)


async def measure(cases: Path, today: date, every: int = 1, names=CONTENDERS) -> dict[str, Counter]:
    """Each contender's means per turn."""
    played = sorted(load_cases(cases, today), key=lambda case: case.raw["schema"])[::every]
    async with AsyncExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory())
        standin = stack.enter_context(serving("bench.standin"))
        labels, contenders = await stack.enter_async_context(standin.client()), []
        for number, name in enumerate(names):
            module, options = CONTENDERS[name]
            given = {"cases": cases.resolve(), "folder": folder, "today": today, **options}
            server = stack.enter_context(serving(module, model_url=f"{standin.url}/{number}/v1", **given))
            client = await stack.enter_async_context(server.client())
            contenders.append(Contender(name, client, labels, f"/{number}"))
        for _, group in groupby(played, lambda case: case.raw["schema"]):
            await _round(contenders, list(group))
    return {contender.name: contender.per_turn() for contender in contenders}
