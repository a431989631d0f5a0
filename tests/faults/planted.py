"""Breaks the server of a fault run in one way for each promise, to show that the ledger notices."""

from bench.faults import server  # noqa: F401  (first, so that its rehearsal runs unbroken)
from confiqure.chat.conversation import Conversation
from confiqure.host.local import LocalHost
from confiqure.records import outbox
from confiqure.records.data import Data
from confiqure.store.database import new_id
from confiqure.tools import calls

save, act, call, settle = Data._save, Conversation.act, LocalHost.call, outbox.settle


async def save_only_new_records(self, before, after, made):
    if before.state == "new":
        await save(self, before, after, made)


async def act_twice(self, action_id, action):
    await act(self, new_id("again"), action.model_copy(update={"value": action.value + 1}))
    return await act(self, action_id, action)


async def call_twice(self, *arguments):
    await call(self, *arguments)
    return await call(self, *arguments)


def never_end(tx, store, row, *outcome):
    return bool(tx.update(calls.calls, {"id": row.id}, status="ended"))


Data._save, Conversation.act, LocalHost.call, calls.end = (
    save_only_new_records,
    act_twice,
    call_twice,
    never_end,
)
outbox.settle = lambda tx, row, error: settle(tx, row, None)  # a failed delivery counts as done
