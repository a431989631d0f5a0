"""One call to the model within a turn: streamed, stoppable, and bounded in time."""

from __future__ import annotations

import asyncio
import logging
from contextlib import suppress

from pydantic_core import from_json

from confiqure.chat.model import LanguageModel, Prompt, Reply
from confiqure.chat.prompt import prompt_for
from confiqure.chat.step import Step
from confiqure.store import conversations

log = logging.getLogger("confiqure")

HELD_BACK = 200
"""Short plain text may be the preamble of a call that the rules then refuse, so it is not streamed."""


class Stopped(Exception):
    """The user stopped the turn."""


async def consult(step: Step, model: LanguageModel, seconds: float) -> Reply | None:
    """None if the provider failed, or took too long. Raises `Stopped`."""
    bus, topic, streamed = step.store.bus, step.row.id, ""

    def progress(reply: Reply) -> None:
        nonlocal streamed
        if (text := step.scrub(_safe_to_show(reply))) != streamed:
            streamed = text
            bus.wake(topic, {"type": "delta", "text": text})

    async def ask(prompt: Prompt) -> Reply:
        with step.engine.watch("model", workspace=step.workspace.key):
            return await model.ask(prompt, progress)

    asking = asyncio.create_task(ask(await prompt_for(step)))
    stopping = asyncio.create_task(_until_stopped(step))
    try:
        await asyncio.wait([asking, stopping], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
    finally:
        asking.cancel()
        stopping.cancel()
    error = asking.exception() if asking.done() and not asking.cancelled() else TimeoutError()
    if error is None:
        return asking.result()
    if streamed:
        bus.wake(topic, {"type": "delta", "text": ""})
    if stopping.done() and not stopping.cancelled() and not stopping.exception():
        raise Stopped
    # Its message may quote the request, so only its kind is logged.
    cause = f"{type(error).__name__} {getattr(error, 'status_code', '')}".strip()
    log.warning("The model failed (%s), so the interview answers", cause, extra={"event": "model_failed"})
    return None


def _safe_to_show(reply: Reply) -> str:
    """Reply text streams only where no write stands behind it. Otherwise it waits for the commit."""
    if not reply.calls:
        return reply.text if len(reply.text) > HELD_BACK else ""
    if len(reply.calls) == 1 and reply.calls[0][0] == "update_config":
        with suppress(ValueError):
            partial = from_json(reply.calls[0][1], allow_partial="trailing-strings")
            if isinstance(partial, dict) and list(partial) == ["writes", "reply"] and partial["writes"] == []:
                return str(partial["reply"] or "")
    return ""


async def _until_stopped(step: Step) -> None:
    """A stop is a stored event, so that it reaches the turn on whichever replica it runs."""
    seen = step.row.seq
    with step.store.bus.listen(step.row.id) as listener:
        listener.stored = True
        while True:
            if listener.stored:
                listener.stored = False
                rows = await step.store.read(lambda tx: conversations.events_after(tx, step.row.id, seen))
                if any(row.data["type"] == "stop" for row in rows):
                    return
            await listener.wait(60)
