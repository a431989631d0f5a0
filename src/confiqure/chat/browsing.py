"""Moving between records and endpoints, and deleting records."""

from __future__ import annotations

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

from confiqure.chat import editing
from confiqure.chat.interview import MENU_RECORDS, record_buttons, search
from confiqure.chat.state import OpenCard
from confiqure.chat.step import Step, button, option
from confiqure.errors import BadInput, NotFound, Rejected
from confiqure.phrases import say
from confiqure.playbook.display import clipped, in_words
from confiqure.playbook.playbook import Playbook
from confiqure.playbook.renames import migrated
from confiqure.playbook.values import value_at
from confiqure.records import commit
from confiqure.records.stored import Stored
from confiqure.store.database import Row
from confiqure.tools.permission import gate_message

Json = dict[str, Any]

MAX_DELETED = 100


def check_gate(step: Step, built_in: str) -> None:
    if message := gate_message(built_in, step.record):
        raise Rejected(message)


def _check_multi(step: Step) -> None:
    if not step.playbook.multi:
        raise Rejected(say("There is only one of these, so it cannot be added, listed or deleted."))


async def enter(step: Step, record: Stored, browsing: bool = False) -> None:
    """Open a record, and look at what it needs: a consent that was reworded, or a repair."""
    step.use(record)
    state = step.state
    state.browsing, state.form, state.summarise, state.asked = browsing, None, record.state != "new", []
    state.lead = None
    if not step.may_write:
        return
    step.work.to_ask = list(dict.fromkeys([*record.reworded, *step.work.to_ask]))
    if record.state != "new" and record.version != step.workspace.version:
        await editing.change(step, [], "tap")


@asynccontextmanager
async def aside(step: Step, end: str, key: str | None, card: OpenCard | None = None) -> AsyncIterator[None]:
    """Act on a record that may not be the open one, and come back, naming it.

    If a card's answer leads to a further question about its record, the chat stays there and says so.
    """
    state, back = step.state, step.record
    if (end, key) == (state.end, state.key) or (end, key) == (state.end, back.key):
        yield
        return
    there = await step.fetch(end, key, or_blank=card is not None)
    was = {name: getattr(state, name) for name in ("browsing", "form", "summarise", "asked", "lead")}
    step.use(there)
    state.form, state.lead, state.browsing = None, None, False
    before, to_ask = len(step.events), set(step.work.to_ask)
    try:
        yield
    finally:
        record, work = step.record, step.work
        name = (record.playbook.multi and record.label) or say(record.playbook.title)
        shown = {event["type"] for event in step.events[before:]}
        asks = state.lead or state.form or state.waits_on_card or work.pending or set(work.to_ask) - to_ask
        may_stay = card is not None and card.kind not in ("delete", "permission")
        if may_stay and (record.key != there.key or "summary" in shown or "complete" in shown):
            pass  # a button that leads elsewhere, which shows where
        elif may_stay and (asks or record.state == "draft" or state.summarise):
            step.tell(say("Now on {title}.", title=name))
        else:
            if shown & {"receipt", "rejected", "tool"}:
                step.tell(say("That was for {title}.", title=name))
            if back.key in step.removed:
                await arrive(step, back.playbook)
            else:
                step.use(back)
                for part, value in was.items():
                    setattr(state, part, value)


async def open_record(step: Step, key: str) -> None:
    _check_multi(step)
    check_gate(step, "open_record")
    await enter(step, await step.fetch(step.state.end, key))


async def new_record(step: Step) -> None:
    _check_multi(step)
    if not step.may_write:
        raise Rejected(say("Your role can see these settings but not change them."))
    await enter(step, step.blank(step.playbook))


async def open_endpoint(step: Step, end: str) -> None:
    playbook = next((p for p in step.reachable if p.end == "/" + end.strip().strip("/")), None)
    if playbook is None:
        raise NotFound(say("This chat cannot reach those settings."))
    check_gate(step, "open_endpoint")
    step.tell(say("Now on {title}.", title=say(playbook.title)))
    await arrive(step, playbook)


async def arrive(step: Step, playbook: Playbook) -> None:
    record = step.blank(playbook) if playbook.multi else await step.fetch(playbook.end, None)
    await enter(step, record, browsing=playbook.multi)


def list_endpoints(step: Step) -> None:
    others = [
        button(say(p.title), "open_endpoint", end=p.end) for p in step.reachable if p is not step.playbook
    ]
    step.show("question", say("Which settings?"), [*others, button(say("Back"), "menu")])


async def find_records(step: Step, query: str = "", offset: int = 0) -> None:
    _check_multi(step)
    check_gate(step, "find_records")
    page = await search(step, query, offset, MENU_RECORDS)
    text = (
        say("I found {count}. Which one?", count=format(page.total, ","))
        if page.total
        else say("I found none.")
    )
    add = [button(say("Add one"), "new_record")] if step.may_write else []
    step.show("question", text, [*record_buttons(page, query, offset), *add, button(say("Back"), "menu")])


def listed(playbook: Playbook, row: Row) -> Json:
    """A record in a line: its label, and its first few other values."""
    values = migrated(playbook.root, row.data)
    held = [(f, value_at(values, f.path)) for f in playbook.root.leaves() if not f.secret and not f.below()]
    texts = [in_words(field, value) for field, value in held if value and not isinstance(value, bool)]
    summary = clipped(" · ".join([text for text in texts if text != row.label][:3]), 120)
    return {"key": row.key, "label": row.label, "summary": summary, "draft": row.state == "draft"}


async def _deletable(step: Step, keys: Sequence[str]) -> list[Stored]:
    _check_multi(step)
    if not 0 < len(keys) <= MAX_DELETED:
        raise BadInput(f"Name 1 to {MAX_DELETED} records to delete.")
    found = [await step.fetch(step.state.end, key) for key in dict.fromkeys(keys)]
    if any(record.state == "new" for record in found):
        raise NotFound(say("There is no such record."))
    if step.playbook.spec.protect:
        raise Rejected(say("These cannot be deleted from the chat."))
    if not step.may_write:
        raise Rejected(say("Your role can see these settings but not change them."))
    for record in found:
        if message := gate_message("delete_records", record):
            raise Rejected(f"{record.label}: {message}")
    return found


async def ask_to_delete(step: Step, keys: Sequence[str]) -> None:
    found = await _deletable(step, keys)
    named = [{"key": record.key, "label": record.label} for record in found]
    text = say("Delete {names}?", names=", ".join(record.label for record in found))
    buttons = [option(say("Delete"), True), option(say("Keep"), False)]
    step.show("delete", text, buttons, kept={"keys": [record.key for record in found]}, records=named)


async def delete(step: Step, keys: Sequence[str]) -> None:
    """Only a click on the card leads here. The rules are asked again, since time has passed."""
    found = await _deletable(step, keys)
    await remove(step, found)
    step.tell(say("Deleted {names}.", names=", ".join(record.label for record in found)))


async def remove(step: Step, found: Sequence[Stored]) -> None:
    state, keys = step.state, {record.key for record in found}
    step.effects.append(lambda tx: commit.delete(tx, step.store, step.workspace, step.actor, found, "tap"))
    state.saved = [key for key in state.saved if key not in keys]
    state.undoable = [entry for entry in state.undoable if entry[1] not in keys]
    for card in list(state.cards.values()):
        if card.key in keys and card.kind not in ("permission", "link", "browser_tool"):
            step.close(card.id)
    step.removed |= keys
    state.last_done = "irreversible"
    if step.record.key in keys:
        state.work.pop(state.key or state.end, None)
        await enter(step, step.blank(step.playbook), browsing=step.playbook.multi)
