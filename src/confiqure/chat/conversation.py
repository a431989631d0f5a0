"""The way into a conversation, for the HTTP routes, the terminal and Python alike."""

from __future__ import annotations

import asyncio
import time
from dataclasses import dataclass
from typing import Any

from confiqure import phrases
from confiqure.chat import answers, browsing, turn
from confiqure.chat.actions import Action, perform
from confiqure.chat.engine import Engine
from confiqure.chat.screening import screened
from confiqure.chat.step import Step
from confiqure.errors import BadInput, NotFound, TooLarge, TooMany
from confiqure.phrases import say
from confiqure.playbook.fields import lower_first
from confiqure.records.outbox import publish
from confiqure.records.workspace import Actor, Workspace
from confiqure.rules.scalars import UNSTORABLE
from confiqure.store import conversations, tables
from confiqure.store.bus import WORK
from confiqure.store.conversations import LEASE_SECONDS
from confiqure.store.database import Moved, Row, Tx, new_id, retrying

Json = dict[str, Any]

MAX_MESSAGE, MAX_WAITING = 16_000, 20


@dataclass(frozen=True)
class Conversation:
    """One user's handle on one conversation. Anyone else's id is not found."""

    engine: Engine
    workspace: Workspace
    actor: Actor
    end: str
    id: str

    @classmethod
    async def open(
        cls,
        engine: Engine,
        workspace: Workspace,
        actor: Actor,
        end: str,
        tab: str = "",
        locale: str | None = None,
        timezone: str | None = None,
    ) -> tuple[Conversation, bool]:
        """Gives the conversation, and whether it is the tab's earlier one."""
        playbook, now = workspace.catalog.playbook(end), time.time()
        who = {
            "workspace": workspace.key,
            "org": actor.org,
            "user": actor.user,
            "end": playbook.end,
            "tab": tab,
        }
        state = {"format": 1, "end": playbook.end, "locale": locale, "timezone": timezone}
        state["version"] = workspace.version

        def start(tx: Tx) -> tuple[str, bool]:
            for row in tx.all(tables.conversations, **who) if tab else ():
                if row.status != "timed_out":
                    return row.id, row.version > 0
            counts = dict.fromkeys(("version", "seq", "model_calls", "input_tokens", "output_tokens"), 0)
            times = {"lease": "", "lease_until": 0, "created": now, "updated": now}
            tx.insert(
                tables.conversations,
                id=(made := new_id("chat")),
                status="open",
                state=state,
                **who,
                **counts,
                **times,
            )
            return made, False

        engine.warm_up(playbook.root, workspace.catalog.tools_of(playbook))
        conversation_id, resumed = await engine.store.write(start)
        conversation = cls(engine, workspace, actor, playbook.end, conversation_id)
        if not resumed:
            await conversation.tap("opening", _greet)
        return conversation, resumed

    def _row(self, tx: Tx, lock: bool = False) -> Row:
        row = None
        if self.id.isascii() and self.id.isprintable():
            row = conversations.lock(tx, self.id) if lock else tx.one(tables.conversations, id=self.id)
        mine = (self.workspace.key, self.actor.org, self.actor.user, self.end)
        if row is None or (row.workspace, row.org, row.user, row.end) != mine:
            raise NotFound("There is no such conversation.")
        return row

    def _step(self, tx: Tx, lock: bool = False) -> Step:
        return Step(tx, self.engine, self.workspace, self._row(tx, lock), self.actor.roles)

    async def look(self) -> Step:
        """The conversation as it stands, for reading only."""
        step = await self.engine.store.read(self._step)
        phrases.in_use.set(phrases.for_locale(self.engine.translations, step.state.locale))
        return step

    async def post(self, message_id: str, text: str) -> None:
        """Store a message, once per id, and have its turn run apart from the request."""
        if len(text) > MAX_MESSAGE:
            raise TooLarge(f"A message may be {MAX_MESSAGE:,} characters at most.")
        text = UNSTORABLE.sub("", text).replace("\r\n", "\n").strip()
        if not text:
            raise BadInput("The message is empty.")
        input_id = _input_id(message_id)

        def accept(tx: Tx) -> str | None:
            step = self._step(tx, lock=True)
            if tx.one(tables.inputs, conversation=self.id, id=input_id):
                return None
            if len(conversations.waiting(tx, self.id)) >= MAX_WAITING:
                raise TooMany("Too many messages are waiting. Let the chat catch up.")
            safe = screened(step, text)
            body = {"kind": "message", "text": safe, "masked": safe != text, "roles": self.actor.roles}
            conversations.enqueue(tx, self.id, input_id, body)
            free = step.row.lease_until < time.time()
            lease = {"lease": new_id("lease"), "lease_until": time.time() + LEASE_SECONDS} if free else {}
            event = {"type": "user", "id": input_id, "text": safe, "masked": safe != text, "cause": input_id}
            conversations.append(tx, self.engine.store.bus, step.row, [event], **lease)
            return str(lease["lease"]) if lease else None

        async def accept_and_run() -> None:
            if lease := await self.engine.store.write(accept):
                self.engine.spawn(turn.drain(self.engine, self.id, lease, self.workspace.key))

        await asyncio.shield(accept_and_run())  # a client that hangs up must not strand its message

    async def answer(self, card_id: str, value: Any, error: str | None = None) -> tuple[str, list[Json]]:
        input_id = new_id("tap")
        return input_id, await self.tap(
            input_id, lambda step: answers.answer(step, card_id, value, error), once=False
        )

    async def act(self, action_id: str, action: Action) -> list[Json]:
        return await self.tap(_input_id(action_id), lambda step: perform(step, action))

    @retrying
    async def tap(self, input_id: str, task: turn.Task, once: bool = True) -> list[Json]:
        """A turn that needs no model, and so commits within its request. Gives its events."""
        store = self.engine.store

        def load(tx: Tx) -> tuple[Step, Row | None, list[Row]]:
            step = self._step(tx)
            done = tx.one(tables.inputs, conversation=self.id, id=input_id) if once else None
            return step, done, conversations.waiting(tx, self.id)

        step, done, queue = await store.read(load)
        while (queue or step.row.lease_until > time.time()) and not done:
            await self._let_queue_run(step.row)
            step, done, queue = await store.read(load)
        if done:
            return list(done.body.get("refusals", ()))
        turn.begin(step, input_id)
        step.state.model_asked, step.state.steps = False, 0
        await task(step)
        follow_up = step.consult_model and self.engine.model is not None
        step.state.waits_on_card |= follow_up
        await turn.wrap_up(step)

        def commit(tx: Tx) -> None:
            row = self._row(tx, lock=True)
            if row.version != step.row.version or row.lease_until > time.time():
                raise Moved
            if once:
                kept = {"refusals": [event for event in step.events if event["type"] == "rejected"]}
                tx.insert(tables.inputs, conversation=self.id, id=input_id, seq=None, body=kept)
            if follow_up:
                body = {"kind": "resume", "cause": input_id, "roles": self.actor.roles}
                conversations.enqueue(tx, self.id, new_id("resume"), body)
                store.bus.announce(tx, WORK)
            turn.store(tx, step, row, lease="")

        await store.write(commit)
        return step.events

    async def _let_queue_run(self, row: Row) -> None:
        """What was acknowledged earlier goes first, even if a crash left it with nobody, or half done."""
        if row.lease_until > time.time():
            with self.engine.store.bus.listen(self.id) as listener:
                await listener.wait(0.05)
        else:
            await asyncio.shield(self.engine.spawn(turn.take_up(self.engine, self.id)))

    async def stop(self) -> None:
        await self.engine.store.write(
            lambda tx: conversations.append(
                tx, self.engine.store.bus, self._row(tx, lock=True), [{"type": "stop"}]
            )
        )


def _input_id(given: str) -> str:
    """A client's ids cannot collide with the engine's own, which are these."""
    if (
        not (0 < len(given) <= 200 and given.isprintable())
        or given in ("opening", "choices")
        or given.startswith("call:")
    ):
        raise BadInput("An id is 1 to 200 printable characters, such as a UUID.")
    return given


async def _greet(step: Step) -> None:
    home = step.home
    await browsing.arrive(step, home)
    title = lower_first(say(home.title))
    if step.record.state == "live" or not step.may_write:
        greeting = say("Here is your {title} setup.", title=title)
    else:
        greeting = say("Let's set up your {title}.", title=title)
    step.tell(greeting)
    step.effects.append(lambda tx: publish(tx, step.store, step.workspace, step.actor, home, "chat.started"))
