"""The figures that need no peer: prompt growth, taps, reads, import time and many open streams."""

import asyncio
import gc
import random
import sqlite3
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import AsyncExitStack, closing, contextmanager
from tempfile import TemporaryDirectory

import httpx
import psutil

import confiqure as cq
from bench import shop
from bench.page import Page, opened
from bench.processes import Server, cpu_seconds, serving, until_idle
from confiqure.store import tables

TAPS, READS, IMPORTS = 300, 1000, 3
OWNERS = (1_000, 100_000, 1_000_000)
STREAMS, TAPS_A_SECOND, SECONDS = 1000, 100, 120
FOR_THE_MODEL = "what would a shop like mine pick for refunds?"
DECLARING = """
import confiqure as cq
from pydantic import BaseModel

@cq.config
class Alerts(BaseModel):
    email: str
"""
PEER_IMPORT = "import pydantic_ai\nfrom pydantic_ai.models.openai import OpenAIChatModel"


@contextmanager
def _database() -> Iterator[str]:
    with TemporaryDirectory() as folder:
        yield f"sqlite:///{folder}/bench.db"


@contextmanager
def _shop(home: str = "mounted") -> Iterator[tuple[cq.App, Server]]:
    """The server has a model, as most would. The app only mints its tokens."""
    with _database() as database, serving("bench.standin") as standin:
        httpx.put(f"{standin.url}/ours/label", json={"user": FOR_THE_MODEL, "writes": {}}, timeout=180)
        app = shop.build(database)
        app.token(user="first", end="/alerts")
        with serving(
            "bench.shop", database=database, model_url=f"{standin.url}/ours/v1", home=home
        ) as server:
            yield app, server


async def prompts() -> dict[tuple[int, int], int]:
    """The tokens of one call, by fields and turn. Each earlier turn changed a field."""
    found = {}
    with _database() as database, serving("bench.standin", first_token=0, per_token=0) as standin:
        async with shop.build(database, 10, f"{standin.url}/ours/v1") as app, standin.client() as labels:
            for fields, end in ((12, "/alerts"), (200, "/wide")):
                chat = await app.chat(end, user="u")
                limits = [
                    name for name in app.declarations.classes[end].model_fields if name.endswith("limit")
                ]
                for turn in range(1, 201):
                    path = limits[turn % len(limits)]
                    text, writes = f"set the {path.replace('_', ' ')} to {100 + turn}", {path: 100 + turn}
                    if measured := turn in (10, 200):
                        text, writes = FOR_THE_MODEL, {}
                    await labels.put("/ours/label", json={"user": text, "writes": writes})
                    await chat.say(text)
                    counts = (await labels.post("/ours/counts")).json()
                    if measured:
                        found[fields, turn] = counts["prompt"]
    return found


async def taps() -> dict[str, float]:
    """The server's mean CPU seconds, from the request until its events have gone down the stream."""
    edits, cards = [], []
    with _shop() as (app, server):
        async with server.client() as client, opened(client, app.token(user="u", end="/alerts")) as page:

            async def timed(route: str, **body: object) -> float:
                before = await cpu_seconds(client)
                await page.post(route, **body)
                return await cpu_seconds(client) - before

            await until_idle(lambda: cpu_seconds(client))
            for number in range(TAPS):
                edit = {"action": "edit", "path": "order_limit", "value": number}
                edits.append(await timed("actions", id=f"edit-{number}", **edit))
                await page.act("ask", path="order_alerts")
                cards.append(await timed(f"cards/{page.card['id']}", value=number % 2 == 0))
    return {"form edit": statistics.mean(edits[10:]), "tap": statistics.mean(cards[10:])}


def _copy_the_record(database: str, start: int, stop: int) -> None:
    """To the users from u`start` on. A million calls of `app.update` would take most of an hour."""
    own = {"key": "printf('cq_%032d', n)", "user": "'u' || n"}
    names = [column.name for column in tables.records.columns]
    with closing(sqlite3.connect(database.removeprefix("sqlite:///"))) as connection, connection:
        connection.execute(
            "WITH RECURSIVE numbers(n) AS (SELECT ? UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < ?) "
            f"INSERT INTO cq_records ({', '.join(names)}) SELECT {', '.join(own.get(n, n) for n in names)} "
            "FROM (SELECT * FROM cq_records LIMIT 1) CROSS JOIN numbers",
            (start, stop),
        )


async def reads() -> dict[int, float]:
    """The median seconds of `app.get` for a random owner, by how many there are."""
    found, held, pick = {}, 0, random.Random(1)
    with _database() as database:
        async with shop.build(database) as app:
            await app.update("/alerts", {"order_limit": 5, "order_email": "ops@example.com"}, user="first")
            for owners in OWNERS:
                _copy_the_record(database, held, owners)
                held, times = owners, []
                for _ in range(READS):
                    user, began = f"u{pick.randrange(owners)}", time.perf_counter()
                    record = await app.get("/alerts", user=user)
                    times.append(time.perf_counter() - began)
                    if record.order_limit != 5:
                        raise RuntimeError(f"The record of {user} came back wrong.")
                found[owners] = statistics.median(times)
    return found


def imports() -> dict[str, float]:
    """The median CPU seconds in a fresh interpreter, whose own start is left out."""

    def once(code: str) -> float:
        timed = f"import time\nbegan = time.process_time()\n{code}\nprint(time.process_time() - began)"
        return float(subprocess.check_output([sys.executable, "-c", timed]))

    pairs = [(once(DECLARING), once(PEER_IMPORT)) for _ in range(IMPORTS + 1)][1:]  # the first compiles
    return dict(zip(("ours", "peer"), map(statistics.median, zip(*pairs, strict=True)), strict=True))


async def streams(home: str) -> dict[str, float]:
    """Form edits at a fixed rate. Each is timed from when it was due until its events have arrived."""

    async def tap(page: Page, value: int, due: float) -> float:
        await page.act("edit", path="order_limit", value=value)
        return time.perf_counter() - due

    with _shop(home) as (app, server):
        async with AsyncExitStack() as stack:
            pages, taps = [], []
            for number in range(STREAMS):  # a client each, as each browser has its own connections
                client = await stack.enter_async_context(server.client())
                token = app.token(user=f"u{number}", end="/alerts")
                pages.append(await stack.enter_async_context(opened(client, token)))
            await pages[0].say(FOR_THE_MODEL)  # so that the memory of the reader and the adapter counts
            gc.freeze()  # the pauses of a thousand clients in one process are not the server's
            before, start = await cpu_seconds(client), time.perf_counter()
            for number in range(TAPS_A_SECOND * SECONDS):
                due = start + number / TAPS_A_SECOND
                await asyncio.sleep(due - time.perf_counter())
                taps.append(asyncio.create_task(tap(pages[number % STREAMS], 100 + number, due)))
            cuts = statistics.quantiles(waits := await asyncio.gather(*taps), n=100)
            busy = (await cpu_seconds(client) - before) / (time.perf_counter() - start)
            memory = psutil.Process(server.pid).memory_info().rss
    return {"median": cuts[49], "p99": cuts[98], "worst": max(waits), "busy": busy, "memory": memory}
