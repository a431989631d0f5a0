"""Finding tools by what they do."""

from __future__ import annotations

import asyncio
import functools
from collections.abc import Sequence

from confiqure.playbook.catalog import HostTool
from confiqure.reader.search import Index, tool_document


@functools.lru_cache(maxsize=64)
def index_of(tools: tuple[HostTool, ...]) -> Index:
    return Index({t.name: tool_document(t.name, t.spec.description, t.spec.parameters) for t in tools})


async def search_tools(tools: Sequence[HostTool], query: str, limit: int) -> list[str]:
    return await asyncio.to_thread(lambda: index_of(tuple(tools)).search(query, limit))
