"""The page's hand-off: an intent, the records that it is about, and data to fill in."""

from __future__ import annotations

import hashlib
from typing import Annotated, Any

from pydantic import BaseModel, Field
from pydantic_core import to_json

from confiqure.chat import browsing, editing
from confiqure.chat.conversation import MAX_MESSAGE, Conversation
from confiqure.chat.step import Step, button
from confiqure.errors import NotFound, Rejected
from confiqure.phrases import say
from confiqure.rules.writes import Write
from confiqure.store.database import new_id

Json = dict[str, Any]


class HandOff(BaseModel):
    id: str | None = Field(None, pattern=r"^[\w-]{8,100}$")
    """Sent again under its id, it counts once. The message that the intent becomes has this id too."""
    intent: str | None = Field(None, max_length=MAX_MESSAGE)
    referentKeys: list[Annotated[str, Field(max_length=200)]] | None = Field(None, max_length=8)
    data: Json | None = None
    reloaded: bool = False
    """The page may be repeating its last hand-off only because it was loaded again."""


async def submit(conversation: Conversation, given: HandOff) -> Json:
    """All or nothing, with the user's own rights."""
    data, made = given.data or {}, dict[str, Any]()
    digest = hashlib.sha256(to_json([given.intent, given.referentKeys, data])).hexdigest()

    async def take(step: Step) -> None:
        last = step.state.handed_off
        if (
            (data or given.intent)
            and last.get("digest") == digest
            and (given.reloaded or last["id"] == given.id)
        ):
            made.update(last)
            return step.stay()
        found = [await step.fetch(step.state.end, wanted) for wanted in given.referentKeys or ()]
        if [record.key for record in found] != (given.referentKeys or []):
            raise NotFound(say("There is no such record."))
        if len(found) > 1 and data:
            raise Rejected(say("Data can go to one record only."))
        if len(found) > 1:
            step.note(
                "user", "(the page points at: " + ", ".join(f"{r.label} [{r.key}]" for r in found) + ")"
            )
            buttons = [button(record.label, "open_record", key=record.key) for record in found]
            step.show("question", say("Which one do you want to look at?"), buttons)
        elif found or (data and step.playbook.multi):
            await browsing.enter(step, found[0] if found else step.blank(step.playbook))
        if data:
            await _fill(step, data)
        key = None if step.record.state == "new" else step.record.key
        made.update(digest=digest, id=given.id or new_id("intent"), key=key)
        step.state.handed_off = dict(made)

    try:
        await conversation.tap(new_id("submit"), take, once=False)
    except Rejected as refused:
        rejections = [{"fieldId": r.path, "reason": r.reason} for r in refused.rejections[:100]]
        return {"ok": False, "confiqureKey": None, "itemCount": 0, "rejections": rejections}
    if given.intent and given.intent.strip():
        await conversation.post(made["id"], given.intent)
    count = sum(len(value) if isinstance(value, list) else 1 for value in data.values())
    return {"ok": True, "confiqureKey": made["key"], "itemCount": count, "rejections": []}


async def _fill(step: Step, data: Json) -> None:
    outcome = await editing.weigh(step, [Write(path, value) for path, value in data.items()], "tap")
    if outcome.rejections:
        raise Rejected(rejections=outcome.rejections)
    editing.settle(step, outcome, "tap")
    roots = [str(place.steps[0]) for path in data if (place := step.place(path))]
    step.work.handed = list(dict.fromkeys([*step.work.handed, *roots]))
