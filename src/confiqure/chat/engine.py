"""The parts that every conversation shares."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakSet

from confiqure.chat.model import LanguageModel, Reply
from confiqure.chat.tool_search import index_of
from confiqure.phrases import Translations
from confiqure.playbook.catalog import HostTool
from confiqure.playbook.fields import Field
from confiqure.reader.read import warm_up
from confiqure.records.workspace import Actor, Workspace
from confiqure.store.database import Tx
from confiqure.store.store import Store

log = logging.getLogger("confiqure")


@dataclass
class Engine:
    store: Store
    workspace: Callable[[str], Awaitable[Workspace]]
    """The workspace with this key, as it is now. Raises `NotFound`."""
    model: LanguageModel | None = None
    translations: Translations = field(default_factory=dict)
    idle_timeout: float = 1800
    transcript_retention: float | None = None
    takes_events: bool = True
    """An app with no hook, such as a script or a terminal chat, leaves them for the one that has it."""
    leases: dict[str, str] = field(default_factory=dict)
    """The conversations whose turn runs in this process, each with its lease."""
    tasks: set[asyncio.Task[Any]] = field(default_factory=set)
    _warm: WeakSet[Field] = field(default_factory=WeakSet)

    async def may_use_model(self, workspace: Workspace, actor: Actor) -> bool:
        """Asked before each call. When it says no, the chat goes on without the LLM."""
        return True

    def used_model(self, tx: Tx, workspace: Workspace, actor: Actor, reply: Reply) -> None:
        """Told of each answer, in the transaction that acts on it."""

    def watch(self, kind: str, **names: str) -> AbstractContextManager[None]:
        """Stands around a turn or a model call, for metrics and spans."""
        return nullcontext()

    def warm_up(self, root: Field, tools: Sequence[HostTool]) -> None:
        """Have the reader take in a class and its tools while its first user reads the greeting."""
        if root not in self._warm:
            self._warm.add(root)
            loop = asyncio.get_running_loop()
            loop.run_in_executor(None, warm_up, root)
            if tools:
                loop.run_in_executor(None, lambda: index_of(tuple(tools)).prepare())

    def spawn(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        """Run apart from the request. What fails here is stored, so a worker takes it up again."""
        task = asyncio.create_task(work)
        self.tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self.tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.error("Background work failed, and will be tried again", exc_info=error)
