"""Running a turn: load, work in memory, commit once; and again for each look that the model needs."""

from __future__ import annotations

import logging
import time
from collections.abc import Awaitable, Callable
from typing import Any

import sqlalchemy as sa

from confiqure import phrases
from confiqure.chat import funnel, interview, model_calls, outcomes
from confiqure.chat.catching_up import catch_up
from confiqure.chat.consulting import Stopped, consult
from confiqure.chat.engine import Engine
from confiqure.chat.model import Reply
from confiqure.chat.step import Step, option
from confiqure.chat.typed import take_message
from confiqure.phrases import say
from confiqure.records.workspace import Workspace
from confiqure.rules.masking import Scrubber
from confiqure.store import conversations, tables
from confiqure.store.conversations import LEASE_SECONDS
from confiqure.store.database import Row, Tx, new_id, retrying

log = logging.getLogger("confiqure")
Json = dict[str, Any]
Task = Callable[[Step], Awaitable[None]]

MAX_STEPS, TURN_SECONDS = 8, 90


class LeaseLost(Exception):
    """Another worker has taken over the conversation, or it was erased."""


def begin(step: Step, input_id: str) -> bool:
    """False if an earlier commit of this turn has already taken its input in."""
    state = step.state
    phrases.in_use.set(phrases.for_locale(step.engine.translations, state.locale))
    step.cause, fresh = input_id, state.input != input_id
    if fresh:
        state.input, state.lead, state.waits_on_card = input_id, None, False
    return fresh


async def wrap_up(step: Step) -> None:
    """The last part of every turn."""
    state = step.state
    await catch_up(step)
    asked_by_model = state.history[-1]["text"] if state.model_asked and state.history else ""
    if step.started_call or (state.awaiting and any(event["type"] == "tool" for event in step.events)):
        state.waits_on_card = True  # a call's outcome will carry the conversation on
    await interview.carry_on(step)
    if asked_by_model:
        state.asked, state.assistant = [], asked_by_model
    step.emit("turn", id=state.input)


def store(tx: Tx, step: Step, row: Row, **changes: Any) -> None:
    """Commit a step to its conversation, whose row is locked."""
    for effect in step.effects:
        effect(tx)
    state = step.stored_state()
    conversations.append(
        tx,
        step.store.bus,
        row,
        step.events,
        state=state,
        version=row.version + 1,
        status=step.status,
        **funnel.columns(step, row),
        **changes,
    )


async def take_up(engine: Engine, conversation: str) -> None:
    """Deal with a conversation's queued inputs, unless someone is at it already."""
    lease = new_id("lease")

    def claim(tx: Tx) -> str | None:
        row = conversations.lock(tx, conversation)
        if row is None or row.lease_until > time.time() or not conversations.waiting(tx, conversation):
            return None
        until = time.time() + LEASE_SECONDS
        tx.update(tables.conversations, {"id": conversation}, lease=lease, lease_until=until)
        return str(row.workspace)

    if workspace := await engine.store.write(claim):
        await drain(engine, conversation, lease, workspace)


async def drain(engine: Engine, conversation: str, lease: str, workspace_key: str) -> None:
    """Deal with a conversation's queued inputs in order, under a lease that is already held."""
    engine.leases[conversation] = lease
    try:
        while await Turn(engine, await engine.workspace(workspace_key), conversation, lease).run():
            pass
    except LeaseLost:
        pass
    finally:
        if engine.leases.get(conversation) == lease:
            del engine.leases[conversation]


class Turn:
    """The oldest queued input of one conversation."""

    def __init__(self, engine: Engine, workspace: Workspace, conversation: str, lease: str) -> None:
        self.engine, self.workspace, self.conversation, self.lease = engine, workspace, conversation, lease
        self.input_id, self.body = "", dict[str, Any]()
        self.seen: dict[str, Json] = {}
        self.fresh = self.more = False

    async def run(self) -> bool:
        """Gives whether more inputs wait. If none does, the lease has been given up."""
        try:
            with self.engine.watch("turn", workspace=self.workspace.key):
                await self._converse()
        except (LeaseLost, sa.exc.OperationalError, sa.exc.InterfaceError):
            raise
        except Exception as error:
            log.error("A turn failed:\n%s", Scrubber([]).trace(error), extra={"event": "turn_failed"})
            await self.engine.store.write(self._give_up)
        return self.more

    async def _converse(self) -> None:
        model, deadline = self.engine.model, time.monotonic() + TURN_SECONDS
        step = await self._commit(self._take_input)
        first = not step.events
        while step.consult_model:
            try:
                usable = (
                    model
                    and step.state.steps < MAX_STEPS
                    and await self.engine.may_use_model(self.workspace, step.actor)
                )
                reply = await consult(step, model, deadline - time.monotonic()) if model and usable else None
            except Stopped:
                await self._commit(_stopped)
                return
            if reply is None:
                await self._commit(
                    self._without_model if first and self.body["kind"] == "message" else _nothing
                )
                return
            step, first = await self._commit(_acting_on(reply), reply), False

    async def _take_input(self, step: Step, with_model: bool = True) -> None:
        body, model = self.body, self.engine.model
        with_model = with_model and model is not None and model.ready
        if not self.fresh:
            step.consult_model = True  # taken up after a crash, part of the way through
        elif body["kind"] == "message":
            await take_message(step, body["text"], body["masked"], with_model)
        elif body["kind"] == "outcome":
            await outcomes.take_outcome(step, body["call"], body["status"])
        elif body["kind"] == "link":
            cancel = [option(say("Cancel"), False)]
            step.show("link", body["label"], cancel, kept={"call": body["call"]}, url=body["url"])
            step.state.waits_on_card = True
        else:
            step.consult_model = True
        step.consult_model &= with_model

    async def _without_model(self, step: Step) -> None:
        await self._take_input(step, with_model=False)

    def _load(self, tx: Tx) -> Step:
        row, queue = (
            tx.one(tables.conversations, id=self.conversation),
            conversations.waiting(tx, self.conversation),
        )
        if row is None or row.lease != self.lease or not queue:
            raise LeaseLost
        self.input_id, self.body = queue[0].id, queue[0].body
        return Step(tx, self.engine, self.workspace, row, self.body["roles"])

    @retrying
    async def _commit(self, task: Task, reply: Reply | None = None) -> Step:
        step = await self.engine.store.read(self._load)
        self.seen = step.seen | self.seen
        step.seen = dict(self.seen)
        self.fresh = begin(step, self.input_id)
        step.cause = self.body.get("cause", self.input_id)
        if self.fresh and self.body["kind"] == "message":
            step.note("user", self.body["text"])
            step.state.steps, step.state.awaiting = 0, []
        await task(step)
        if step.consult_model and not (step.events or step.effects or reply):
            return step  # nothing to keep yet
        if not step.consult_model:
            await wrap_up(step)
        await self.engine.store.write(lambda tx: self._store(tx, step, reply))
        self.seen = step.seen
        return step

    def _store(self, tx: Tx, step: Step, reply: Reply | None) -> None:
        row = self._locked(tx)
        if reply:
            self.engine.used_model(tx, self.workspace, step.actor, reply)
        usage = reply and {
            "model_calls": row.model_calls + 1,
            "input_tokens": row.input_tokens + reply.input_tokens,
            "output_tokens": row.output_tokens + reply.output_tokens,
        }
        store(tx, step, row, **usage or {}, **({} if step.consult_model else self._finished(tx)))

    def _locked(self, tx: Tx) -> Row:
        row = conversations.lock(tx, self.conversation)
        if row is None or row.lease != self.lease:
            raise LeaseLost
        return row

    def _finished(self, tx: Tx) -> Json:
        """Mark the input as dealt with. Gives the lease as it should now stand."""
        tx.update(tables.inputs, {"conversation": self.conversation, "id": self.input_id}, seq=None, body={})
        self.more = bool(conversations.waiting(tx, self.conversation))
        return {"lease_until": time.time() + LEASE_SECONDS} if self.more else {"lease": "", "lease_until": 0}

    def _give_up(self, tx: Tx) -> None:
        """One bad input must not hold up the conversation for ever."""
        row, cause = self._locked(tx), self.body.get("cause", self.input_id)
        text = say("Something went wrong on our side, so that was not done. Please try again.")
        events: list[Json] = [
            {"type": "message", "text": text, "markdown": False},
            {"type": "turn", "id": self.input_id},
        ]
        conversations.append(
            tx, self.engine.store.bus, row, [e | {"cause": cause} for e in events], **self._finished(tx)
        )


def _acting_on(reply: Reply) -> Task:
    async def act(step: Step) -> None:
        step.state.steps += 1
        step.state.model_asked = False
        await model_calls.act(step, reply)

    return act


async def _stopped(step: Step) -> None:
    step.tell(say("Stopped."))
    step.stay()


async def _nothing(step: Step) -> None:
    """The model gave no further word. What the rules and tools said has been shown already."""
