"""Each feature at a usual size and at ten times that, through Python, HTTP and the command line."""

import itertools
import os
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import confiqure as cq
from bench import shop
from bench.page import opened
from bench.processes import ROOT, cpu_seconds, serving, until_idle

ITEMS, RECORDS, TURNS, HANDED = 100, 100, 20, 4900
REPEATS, ENOUGH_SECONDS = 8, 1.0
numbers = itertools.count(100)


@dataclass
class Door:
    """Python and HTTP offer the same calls: a `Chat` or a `Page`, and an `App` or an `AsyncClient`."""

    chat: object
    host: object
    scale: int


@dataclass
class Job:
    name: str
    usual: int
    end: str
    work: Callable[[Door], Awaitable[object]]
    typed: str | None = None
    """The same job as it is typed into `confiqure chat`."""
    user: str = "u"


def _edit(path: str) -> Callable[[Door], Awaitable[object]]:
    return lambda door: door.chat.act("edit", path=path, value=next(numbers))


def _typing(name: str, usual: int, end: str, text: str, user: str = "u") -> Job:
    return Job(name, usual, end, lambda door: door.chat.say(text.format(next(numbers))), text, user)


async def _hand_off(door: Door) -> None:
    """Each time into an empty list. Python has no page, so there it is the host that writes."""
    data = {"products": shop.products(HANDED * door.scale)}
    if isinstance(door.chat, cq.Chat):
        await door.host.update("/catalog", data, user="python")
    else:
        await door.chat.post("submit", data=data)


def _add_item(door: Door) -> Awaitable[object]:
    return door.chat.act("edit", path="products", op="add", value=shop.products(1))


JOBS = [
    Job("fields: a form edit", shop.FIELDS, "/wide", _edit("order_limit")),
    _typing("fields: a typed change", shop.FIELDS, "/wide", "make the order limit about {} I think"),
    _typing("fields: the summary", shop.FIELDS, "/wide", "show my settings"),
    Job("list items: add one", ITEMS, "/catalog", _add_item),
    Job("list items: edit one", ITEMS, "/catalog", _edit("products.50.price")),
    _typing("list items: a typed change beside them", ITEMS, "/catalog", "set the page size to {}"),
    Job("records: list all", RECORDS, "/suppliers", lambda door: door.host.list("/suppliers", user="u")),
    _typing("records: find one", RECORDS, "/suppliers", "find maker 77 ltd"),
    _typing("tools: find one", shop.TOOLS, "/desk", "could you call off a shipment for me"),
    _typing("turns of history: one more", TURNS, "/alerts", "set the order limit to {}"),
    Job("turns of history: read all", TURNS, "/alerts", lambda door: door.host.history("/alerts", user="u")),
    Job("MB handed off", 1, "/catalog", _hand_off, user="page"),
    Job("MB handed off: an edit after it", 1, "/catalog", _edit("page_size"), user="handed"),
]


async def _fill(app: cq.App, scale: int) -> None:
    await app.update("/catalog", {"products": shop.products(ITEMS * scale)}, user="u")
    await app.update("/catalog", {"products": shop.products(HANDED * scale)}, user="handed")
    for number in range(RECORDS * scale):
        await app.update("/suppliers", {"name": f"Maker {number} Ltd"}, user="u")


async def _cpu_of(job: Job, door: Door, clock: Callable[[], Awaitable[float]]) -> float:
    """The median of a few runs after the first. A hand-off runs once, as a repeat would change nothing."""
    for _ in range(TURNS * door.scale if job.name.endswith("one more") else 0):
        await _edit("refund_limit")(door)
    await until_idle(clock)
    times = []
    while len(times) < (1 if job.work is _hand_off else REPEATS) and sum(times[1:]) < ENOUGH_SECONDS:
        before = await clock()
        await job.work(door)
        times.append(await clock() - before)
    return statistics.median(times[1:] or times)


async def _in_python(app: cq.App, scale: int) -> dict[str, float]:
    async def clock() -> float:
        return time.process_time()

    doors = [Door(await app.chat(job.end, user=job.user), app, scale) for job in JOBS]
    return {job.name: await _cpu_of(job, door, clock) for job, door in zip(JOBS, doors, strict=True)}


async def _over_http(app: cq.App, key: str, database: str, scale: int) -> dict[str, float]:
    found = {}
    async with AsyncExitStack() as stack:
        server = stack.enter_context(serving("bench.shop", database=database, scale=scale))
        client = await stack.enter_async_context(server.client())
        await cpu_seconds(client)
        host = await stack.enter_async_context(cq.AsyncClient(server.url, key))
        for job in JOBS:
            async with opened(client, app.token(user=job.user, end=job.end)) as page:
                found[job.name] = await _cpu_of(job, Door(page, host, scale), lambda: cpu_seconds(client))
    return found


def _by_command(host: Path, database: str) -> dict[str, float]:
    """The whole process, with its start."""

    def cpu(*arguments: object, typed: str = "") -> float:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        command = [sys.executable, "-m", "confiqure", *map(str, arguments)]
        environment = os.environ | {"PYTHONPATH": str(ROOT)}
        subprocess.run(command, input=typed.encode(), env=environment, check=True, stdout=subprocess.DEVNULL)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    found = {COMPILING: cpu("check", host)}
    for job in (job for job in JOBS if job.typed):
        where = ("--end", job.end, "--user", job.user, "--database", database)
        found[job.name] = cpu("chat", host, *where, typed=job.typed.format(next(numbers)) + "\n")
    return found


COMPILING = "fields, and 2.5 times as many tools: compile"
SIZES = {COMPILING: shop.FIELDS} | {job.name: job.usual for job in JOBS}


async def measure(scale: int) -> dict[str, dict[str, float]]:
    """CPU seconds by door and job."""
    with TemporaryDirectory() as folder:
        database, host = f"sqlite:///{folder}/bench.db", Path(folder, "bench_host.py")
        host.write_text(f"from bench.shop import build\n\napp = build(scale={scale})\n")
        shop.build(database, scale)  # its imports are not part of the job
        began = time.process_time()
        app = shop.build(database, scale)
        compiling = time.process_time() - began
        async with app:
            await _fill(app, scale)
            python, key = await _in_python(app, scale), await app.create_api_key()
        http = await _over_http(app, key, database, scale)
        return {"Python": {COMPILING: compiling, **python}, "HTTP": http, "CLI": _by_command(host, database)}
