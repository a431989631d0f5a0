"""Running async code for callers that block, so that it is written only once."""

from __future__ import annotations

import asyncio
import functools
import os
import threading
from collections.abc import Awaitable
from typing import TypeVar

T = TypeVar("T")


def finish(work: Awaitable[T]) -> T:
    """Run, in this thread and with no event loop, a coroutine that never really waits."""

    async def run() -> T:
        return await work

    try:
        run().send(None)
    except StopIteration as done:
        return done.value  # type: ignore[no-any-return]
    raise RuntimeError("A coroutine that was meant to block waited instead.")


def wait_for(work: Awaitable[T]) -> T:
    """Run one that does wait. Its loop lives on, so that the tasks which it starts do too."""

    async def run() -> T:
        return await work

    return asyncio.run_coroutine_threadsafe(run(), _loop_of(os.getpid())).result()


@functools.cache
def _loop_of(process: int) -> asyncio.AbstractEventLoop:
    """One for each process, since a thread does not survive a fork."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="confiqure-loop", daemon=True).start()
    return loop
