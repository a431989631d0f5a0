"""The host port, in process: it calls the host's own classes and functions."""

from __future__ import annotations

import asyncio
import contextvars
import functools
import inspect
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from confiqure.declare.context import Context, Event, PermissionRequest
from confiqure.declare.declarations import Declarations
from confiqure.declare.decorators import declared
from confiqure.declare.dump import dump
from confiqure.errors import Rejected, ToolError, Unauthorized
from confiqure.host.bulk import aside_if_bulky
from confiqure.host.callback import Callback
from confiqure.host.port import Verdict
from confiqure.host.typed import problems_in, validated, without_secrets

Json = dict[str, Any]

THREADS = 256
"""Blocking functions get threads of their own, so that slow ones stall neither chats nor each other."""


class LocalHost:
    def __init__(self, declarations: Declarations) -> None:
        self.declarations = declarations
        self._threads = ThreadPoolExecutor(THREADS, "confiqure-host")

    async def check(self, new: Json, old: Json | None, context: Context) -> Verdict:
        cls = self.declarations.classes[context.end]

        def as_it_will_be() -> tuple[Any, Json | None]:
            made: Any = validated(cls, new)
            return made, None if isinstance(made, list) else _storable(cls, new, dump(made))

        def as_it_was() -> tuple[Any, Context]:
            before: Any = None if old is None else validated(cls, old)
            return None if isinstance(before, list) else before, self._typed(context)

        try:
            made, values = await aside_if_bulky(new, as_it_will_be)
            if values is None:
                return Verdict(problems=made)
            if (marked := declared(cls)) and marked.check:
                await self.run(marked.check, made, *await aside_if_bulky(old, as_it_was))
        except Rejected as veto:
            return Verdict(vetoes=veto.rejections)
        return Verdict(values)

    async def call(self, name: str, arguments: Json, context: Context, reply: Callback[Any] | None) -> Any:
        signature = self.declarations.tools[name]
        try:
            keywords = signature.keywords(arguments, context=self._typed(context), callback=reply)
        except ValidationError as error:
            wrong = "; ".join(f"{p.path}: {p.reason}".removeprefix(": ") for p in problems_in(error))
            raise ToolError(f"Its arguments were refused: {wrong}") from None
        result = await self.run(signature.tool.handler, **keywords)
        return None if reply else dump(signature.result(result))

    async def permit(self, request: PermissionRequest) -> str:
        typed = replace(request, context=self._typed(request.context))
        return str(await self.run(self.declarations.on_permission, typed))

    async def deliver(self, event: Event) -> None:
        if self.declarations.hook:
            await self.run(self.declarations.hook, event)

    def claims(self, signed: str) -> Json:
        raise Unauthorized("This app signs no calls.")

    def _typed(self, context: Context) -> Context:
        cls = self.declarations.classes.get(context.end)
        return (
            replace(context, record=without_secrets(cls, context.values)) if cls and context.key else context
        )

    async def run(self, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        call: Callable[[], Any] = functools.partial(function, *args, **kwargs)
        if inspect.iscoroutinefunction(function):
            return await call()
        result = await asyncio.wrap_future(self._threads.submit(contextvars.copy_context().run, call))
        return await result if inspect.isawaitable(result) else result


def _storable(cls: type, sent: Json, made: Json) -> Json:
    """Validators run again on every read, so a value that they would change again is stored as sent."""

    def steady(sent: Any, once: Any, twice: Any) -> Any:
        if isinstance(sent, dict) and isinstance(once, dict) and isinstance(twice, dict):
            return {k: steady(sent[k], v, twice.get(k)) if k in sent else v for k, v in once.items()}
        return once if once == twice else sent

    again: Any = validated(cls, made)
    if isinstance(again, list):
        refused = {problem.path.split(".")[0] for problem in again}
        return made | {name: value for name, value in sent.items() if name in refused or "" in refused}
    result: Json = steady(sent, made, dump(again))
    return result
