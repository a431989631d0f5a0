"""Each server runs in a process of its own, on loopback, so that its CPU time is its alone."""

import asyncio
import json
import socket
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import httpx
import uvicorn

ROOT = Path(__file__).parent.parent
CPU_PATH, THREADS_PATH = "/bench/cpu", "/bench/threads"
THREADS = {"MainThread": "loop", "confiqure-read": "reads", "confiqure-write": "writes"}


@dataclass
class Server:
    url: str
    pid: int

    def client(self) -> httpx.AsyncClient:
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=8, keepalive_expiry=None)
        hooks = {"response": [_refuse_errors]}
        # There is no TLS here, and loading the certificates takes 20 ms a client.
        return httpx.AsyncClient(
            base_url=self.url, timeout=180, limits=limits, event_hooks=hooks, verify=False
        )


async def _refuse_errors(response: httpx.Response) -> None:
    if response.is_error:
        raise RuntimeError(f"{response.request.url}: {response.status_code} {await response.aread()!r:.300}")


async def cpu_seconds(client: httpx.AsyncClient) -> float:
    """Of the whole server, with all its threads."""
    return float((await client.get(CPU_PATH)).text)


async def until_idle(clock: Callable[[], Awaitable[float]]) -> None:
    """A first chat has the reader load in the background, which is no part of what is timed next."""
    for _ in range(200):
        before = await clock()
        await asyncio.sleep(0.2)
        if await clock() - before < 0.01:
            return


async def cpu_by_thread(client: httpx.AsyncClient) -> Counter:
    return Counter((await client.get(THREADS_PATH)).json())


def _by_thread() -> Counter:
    found = Counter()
    for thread in threading.enumerate():
        kind = next((kind for start, kind in THREADS.items() if thread.name.startswith(start)), "other")
        found[kind] += time.clock_gettime(time.pthread_getcpuclockid(thread.ident))
    return found


@contextmanager
def serving(module: str, **arguments: object) -> Iterator[Server]:
    """Serve what the module's `build(**arguments)` gives. Requests queue until it is up."""
    with socket.create_server(("127.0.0.1", 0), backlog=2048) as listening:
        number, url = listening.fileno(), f"http://127.0.0.1:{listening.getsockname()[1]}"
        command = [sys.executable, "-m", __name__, module, str(number), json.dumps(arguments, default=str)]
        process = subprocess.Popen(command, pass_fds=[number], cwd=ROOT)
    try:
        yield Server(url, process.pid)
    finally:
        process.kill()
        process.wait()


def _serve(module: str, number: str, arguments: str) -> None:
    app = import_module(module).build(**json.loads(arguments))

    async def metered(scope, receive, send) -> None:
        if not (meter := {CPU_PATH: time.process_time, THREADS_PATH: _by_thread}.get(scope.get("path"))):
            return await app(scope, receive, send)
        await send({"type": "http.response.start", "status": 200})
        await send({"type": "http.response.body", "body": json.dumps(meter()).encode()})

    config = uvicorn.Config(metered, log_level="warning", timeout_keep_alive=600)
    uvicorn.Server(config).run([socket.socket(fileno=int(number))])


if __name__ == "__main__":
    _serve(*sys.argv[1:])
