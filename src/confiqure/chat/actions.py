"""What a button, a form or a plain command can ask for."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from confiqure.chat import basis, browsing, editing, interview, toolcalls, undoing
from confiqure.chat.catching_up import catch_up
from confiqure.chat.questions import ask_which
from confiqure.chat.step import Step, button
from confiqure.errors import BadInput, NotFound, Rejected, Rejection
from confiqure.phrases import say
from confiqure.playbook.playbook import closed_gate
from confiqure.playbook.values import Place, effective, places, value_at, within
from confiqure.reader.finders import is_free_text
from confiqure.reader.read import read_value
from confiqure.reader.reading import Situation
from confiqure.records.outbox import publish
from confiqure.records.stored import Stored
from confiqure.rules.decide import BY_HOST, Route
from confiqure.rules.gaps import missing
from confiqure.rules.scalars import Invalid
from confiqure.rules.shapes import checked_key
from confiqure.rules.writes import Write
from confiqure.store import tables

Short = Annotated[str, Field(max_length=500)]
Count = Annotated[int, Field(ge=0, lt=2**31)]


class Action(BaseModel):
    model_config = ConfigDict(strict=True)

    action: Literal[
        "edit", "ask", "pick", "skip", "tour", "show", "menu", "resume", "help", "undo", "discard", "retry",
        "finish", "new_record", "open_record", "find_records", "delete_records", "open_endpoint", "endpoints",
        "run_tool",
    ]  # fmt: skip
    path: Short = ""
    value: JsonValue = None
    op: Literal["set", "add", "remove", "clear"] = "set"
    seen: Short = ""
    key: Short | None = None
    keys: list[Short] = []
    revision: Count | None = None
    end: Short = ""
    name: Short = ""
    query: Short = ""
    offset: Count = 0


async def perform(step: Step, action: Action) -> None:
    """A refusal is shown in the conversation. `NotFound` and `BadInput` are the caller's."""
    try:
        basis.check_form(step, action.path, action.seen)
        own = toolcalls.tool_named(step, action.action)
        if own and own.spec.overrides_built_in_tool:
            given = action.model_dump(include=set(own.asked), exclude_defaults=True)
            return await toolcalls.start(step, own, given)
        waited = HANDLERS[action.action](step, action)
        if waited is not None:
            await waited
    except Rejected as refused:
        step.reject(refused.rejections)
    except Invalid as invalid:
        step.reject(Rejected(str(invalid)).rejections)


async def typed_readings(place: Place, value: Any, situation: Situation) -> list[Any]:
    """Text from an input is read as people type it. Anything else is taken as it is."""
    field = place.field
    literal = field.secret or field.choices_tool or (is_free_text(field) and not field.format)
    if not isinstance(value, str) or literal or value in field.choices or _is_held(place, value, situation):
        return [value.strip() if isinstance(value, str) and not field.secret else value]
    return await asyncio.to_thread(read_value, value, field, situation) or [value]


def _is_held(place: Place, text: str, situation: Situation) -> bool:
    """The form sends an untouched value back as it is stored, not as a person would type it."""
    return bool(text == value_at(effective(situation.root, situation.values), place.steps))


async def edit(step: Step, action: Action, as_typed: bool = True) -> None:
    if not action.path:
        raise BadInput("An edit needs a path.")
    place, value = step.place(action.path), action.value
    entry = place.field.item if place and place.field.kind == "dict" and action.op == "set" else None
    names_an_entry = isinstance(value, str) and re.match(r"\s*[^\s{]", value)
    if place and entry and (entry.kind == "object" or entry.holds_objects) and names_an_entry:
        return await start_item(step, place.child(str(value).strip(), entry), {}, "tap")
    if place and action.op == "set" and as_typed:
        value, *others = await typed_readings(place, value, step.situation())
        if others:
            return ask_which(step, place, [value, *others])
    emptied = action.op == "set" and value in (None, "") and place and place.field.nullable
    await editing.change(step, [Write(action.path, value, "clear" if emptied else action.op)], "tap")
    step.work.to_ask = [path for path in step.work.to_ask if path != action.path or step.state.lead]


async def ask(step: Step, action: Action) -> None:
    place = step.place(action.path) if action.path else None
    if place is None:
        raise BadInput(f"There is no field {action.path!r}.")
    field, step.state.form = place.field, None
    if not step.may_write:
        raise Rejected(say("Your role can see these settings but not change them."))
    if field.kind == "list" and field.item and field.item.kind == "object":
        count = len(value_at(effective(step.playbook.root, step.values), place.steps) or ())
        gaps = missing(step.playbook.root, step.values)
        if not any(within(gap.path, f"{place.path}.{count - 1}") for gap in gaps):  # that is finished first
            await start_item(step, place.child(count, field.item), {}, "tap")
        return
    step.state.lead = place.path
    if field.kind == "object":
        inner = [p for p, _ in places(place, value_at(step.values, place.steps)) if not p.field.system_only]
        step.work.to_ask[:0] = [p.path for p in inner if p.field.kind != "object"]
    accepted = field.consent and value_at(step.values, place.steps) is True
    if field.system_only:
        step.tell(say("This is filled in automatically, not from the chat."))
    elif not accepted and (gate := closed_gate(field.gates, step.playbook.lookup(step.values))):
        step.tell(say(gate.message))


async def start_item(step: Step, item: Place, values: dict[str, Any], route: Route) -> None:
    """Add an object to a list or dict, and go on to ask for the rest of it."""
    holder, key = item.outer, item.steps[-1]
    try:
        if isinstance(key, str) and "." in checked_key(holder.field, key):
            raise Invalid(say("A name here cannot have a dot in it."))
    except Invalid as error:
        step.state.lead = holder.path
        return step.reject([Rejection(holder.path, str(error))])
    await editing.change(step, [Write(item.path, values)], route)
    if isinstance(value_at(step.values, item.steps), dict):
        inside = [p.path for p in editing.unanswered(step) if within(p.path, item.path)]
        step.work.to_ask[:0], step.state.lead = inside, next(iter(inside), None)
        if not values:  # an item that is still empty is nothing to give a receipt for
            step.events = [e for e in step.events if e["type"] != "receipt" or e["status"] == "saved"]


def pick(step: Step, action: Action) -> None:
    fields = [field for field in step.playbook.root.children.values() if not field.system_only]
    page, rest = fields[action.offset : action.offset + 20], fields[action.offset + 20 :]
    buttons = [button(say(field.title), "ask", path=field.path) for field in page]
    buttons += [button(say("More"), "pick", offset=action.offset + 20)] if rest else []
    step.show("question", say("What do you want to change?"), [*buttons, button(say("Back"), "menu")])


def skip(step: Step, action: Action) -> None:
    state, work = step.state, step.work
    place = (
        step.place(path) if (path := action.path or next(iter(state.asked), "")) and not state.form else None
    )
    state.form = None
    if place is None:
        return
    if place in missing(step.playbook.root, step.values):
        return step.tell(say("I need this one before I can save."))
    # An optional section that was never started is skipped whole with its required field.
    section, outer = place.field.parent, ".".join(map(str, place.steps[:-1]))
    whole = (
        place.field.required and section and section.nullable and not value_at(step.values, place.steps[:-1])
    )
    work.to_ask = [path for path in work.to_ask if not within(path, outer if whole else place.path)]
    for card in step.cards_here():
        if card.path == place.path:
            step.close(card.id)


def tour(step: Step, action: Action) -> None:
    step.work.to_ask = [place.path for place in editing.unanswered(step)]


async def show(step: Step, action: Action) -> None:
    if step.state.browsing and step.record.state == "new":
        return await browsing.find_records(step)
    interview.summarise(step)
    step.state.summarise = False
    step.stay()


def help_text(step: Step, action: Action) -> None:
    step.tell(
        say(
            "Tell me what to change in your own words, or use the buttons. "
            "You can also say “show my settings”, “skip”, “undo” or “finish”."
        )
    )
    step.stay()


async def discard(step: Step, action: Action) -> None:
    if step.work.pending:
        undoing.discard(step)
    elif step.record.state == "draft" and step.may_write:
        record, buttons = (
            step.record,
            [button(say("Start over"), "discard", value=True), button(say("Back"), "menu")],
        )
        made = await step.store.read(lambda tx: tx.all(tables.revisions, record=record.key))
        if any(revision.route in BY_HOST for revision in made):
            raise Rejected(say("Part of this was filled in automatically, so I cannot drop it."))
        if action.value is not True:
            step.show("question", say("Drop what you have entered so far?"), buttons)
            return
        await browsing.remove(step, [record])
    else:
        step.tell(say("Nothing is waiting to be saved."))


def _unfinished(step: Step) -> bool:
    if not step.may_write or (step.playbook.multi and step.record.state == "new"):
        return False
    gaps = missing(step.playbook.root, step.values)  # a live record has them when its class has changed
    return step.record.state != "live" or bool(step.work.pending or step.work.problems or gaps)


async def _left_half_done(step: Step) -> Stored | None:
    """Another record with changes waiting, or the draft that this chat was opened for."""
    waiting = [name for name, work in step.state.work.items() if work.pending]
    for other in step.reachable:
        for name in (name for name in waiting if other.multi or name == other.end):
            with suppress(NotFound):
                return await step.fetch(other.end, name)
    if step.home is not step.playbook and not step.home.multi and step.home.permits(step.actor.roles):
        home = await step.fetch(step.home.end, None)
        return home if home.state == "draft" else None
    return None


async def finish(step: Step, action: Action) -> None:
    browsing.check_gate(step, "finish")
    await catch_up(step)
    state = step.state
    if _unfinished(step) and not missing(step.playbook.root, step.values):
        await editing.change(step, [], "tap")
    if _unfinished(step):
        state.summarise = False
        return step.tell(say("We are not quite done."))
    if left := await _left_half_done(step):
        step.tell(say("We are not quite done."))
        return await browsing.enter(step, left)
    keys = list(dict.fromkeys([*state.saved, *([step.record.key] if step.record.state == "live" else [])]))
    for card in list(state.cards.values()):
        if card.kind in ("question", "suggestion"):
            step.close(card.id)
    step.tell(say("All set. Your settings are saved.") if keys else say("All right. Nothing was changed."))
    step.emit("complete", confiqureKeys=keys)
    step.effects.append(
        lambda tx: publish(tx, step.store, step.workspace, step.actor, step.home, "chat.completed", keys)
    )
    step.status, step.work.to_ask = "completed", []
    state.waits_on_card, state.summarise, state.asked, state.assistant, state.form = True, False, [], "", None


async def retry(step: Step, action: Action) -> None:
    await editing.change(step, [], "tap")


async def run_tool(step: Step, action: Action) -> None:
    tool = toolcalls.tool_named(step, action.name)
    if tool is None:
        raise NotFound(say("There is no such tool here."))
    await toolcalls.start(step, tool, use_record=action.value if isinstance(action.value, bool) else None)


HANDLERS: dict[str, Callable[[Step, Action], Awaitable[None] | None]] = {
    "edit": edit,
    "ask": ask,
    "pick": pick,
    "skip": skip,
    "tour": tour,
    "show": show,
    "menu": lambda step, _: interview.menu(step),
    "resume": lambda *_: None,
    "help": help_text,
    "undo": lambda step, action: undoing.undo(step, action.key, action.revision),
    "discard": discard,
    "retry": retry,
    "finish": finish,
    "new_record": lambda step, _: browsing.new_record(step),
    "open_record": lambda step, action: browsing.open_record(step, action.key or ""),
    "find_records": lambda step, action: browsing.find_records(step, action.query, action.offset),
    "delete_records": lambda step, action: browsing.ask_to_delete(step, action.keys),
    "open_endpoint": lambda step, action: browsing.open_endpoint(step, action.end),
    "endpoints": lambda step, _: browsing.list_endpoints(step),
    "run_tool": run_tool,
}
