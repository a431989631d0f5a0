"""Work on a very large record leaves the event loop, where it would hold up the other chats."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")

BULKY = 2000
"""Values at any depth. Checking so many takes a few milliseconds, which is worth a hop to a thread."""


async def aside_if_bulky(values: Any, work: Callable[[], T]) -> T:
    parts = [values]
    for part in parts:
        if isinstance(part, dict | list):
            if len(parts) + len(part) > BULKY:
                return await asyncio.to_thread(work)
            parts += part.values() if isinstance(part, dict) else part
    return work()
