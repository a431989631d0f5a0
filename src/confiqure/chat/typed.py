"""A typed message: a command, a button's label, or words for the reader. What is left goes to the model."""

from __future__ import annotations

import asyncio
import re
from dataclasses import replace

from confiqure.chat import basis, editing, items, other_items, other_records
from confiqure.chat.actions import Action, perform
from confiqure.chat.answers import answer, give_argument, removes_a_secret
from confiqure.chat.commands import command, sought_in_vain
from confiqure.chat.phrasebook import trimmed
from confiqure.chat.questions import ask_which, explanation
from confiqure.chat.screening import is_question, may_be_no_answer
from confiqure.chat.step import Step, button, option
from confiqure.chat.tool_search import search_tools
from confiqure.chat.views import usable_tools
from confiqure.errors import BadInput, NotFound, Rejected
from confiqure.phrases import say
from confiqure.playbook.fields import fields_of
from confiqure.reader import speech
from confiqure.reader.read import read, read_value, yes_or_no
from confiqure.reader.reading import Reading
from confiqure.rules.gaps import missing
from confiqure.rules.masking import HIDDEN
from confiqure.rules.writes import Write

ORDINAL = re.compile(
    r"(?:the |number |option |#)?(?:\d\d?(?:st|nd|rd|th)?|first|second|third|\w+th|last)(?: one)?", re.I
)


async def take_message(step: Step, text: str, masked: bool, with_model: bool) -> None:
    state = step.state
    for_model, state.model_asked = with_model and state.model_asked, False
    if masked:
        return await _after_masking(step, text)
    try:
        if not for_model and await _pressed(step, text):
            return
        if action := await command(step, text):
            text = str(action.value or "")
            await perform(step, action)
            if not text or step.record.state != "new":
                return
            state.asked = [place.path for place in missing(step.playbook.root, {})[:1]]
            state.assistant = ""
        elif not (for_model or state.form) and await items.obey(step, text, with_model):
            return
    except (BadInput, NotFound) as error:
        return step.tell(str(error))
    if state.form:
        return await _argument(step, text)
    if step.current and basis.item_has_moved(step, step.current):
        return await editing.give_up_on_item(step, step.current)
    reading = Reading() if for_model else await asyncio.to_thread(read, text, step.situation())
    if (name := sought_in_vain(step, text, reading)) and (reading.settled or not with_model):
        return await perform(step, Action(action="find_records", query=name))
    reading = reading if for_model else await other_items.placed(step, text, reading)
    others = await other_records.named(step, text, reading)
    try:
        if others and (moved := await other_records.move_to(step, text, others, not with_model)):
            text, reading, others = moved[0], await other_items.placed(step, *moved), {}
    except (Rejected, NotFound) as error:
        return step.tell(str(error))
    stranger = other_records.has_a_stranger(step, text, reading)
    if with_model and (others or stranger or not reading.settled):
        step.consult_model = True
    elif others:
        other_records.ask_which(step, others)
    elif stranger:
        _offer(step, reading.suggested | reading.writes)
    else:
        await _act_on(step, text, reading)


async def _after_masking(step: Step, text: str) -> None:
    step.tell(
        say("That looked like a secret, so I hid it and did not keep it. Secrets go in the masked box.")
    )
    said = text.removesuffix(HIDDEN).lower()
    secrets = [field for field in step.playbook.root.leaves() if field.secret]
    meant = [field for field in secrets if field.title.lower() in said] or secrets
    if step.current and step.current.kind == "secret":
        step.stay()
    elif len(meant) == 1 and step.may_write:
        others = await other_records.named(
            step, text.removesuffix(HIDDEN), Reading(mentioned=[meant[0].path])
        )
        if others:
            return other_records.ask_which(step, others)
        if step.playbook.multi and step.record.state == "live":
            step.tell(say("This is for {title}.", title=step.record.label))
        await perform(step, Action(action="ask", path=meant[0].path))
    else:
        step.stay()


async def _pressed(step: Step, text: str) -> bool:
    """Typing what a button says presses it. Consent, permission and any deletion take a real click."""
    card = step.current
    if card is None or (speech.is_question(text) and "field" not in card.shown):
        return False
    agreed = yes_or_no(text)
    if card.kind in ("consent", "permission", "delete") or card.kept.get("judged_as") == "tap":
        if agreed is not None:
            _insist_on_a_tap(step)
        return agreed is not None
    labels = [option["label"] for option in card.options]
    meant = [label for label in labels if label.casefold() == trimmed(text).casefold()]
    values = [option["value"] for option in card.options]
    if card.kind == "suggestion" and agreed is not None:
        meant = [labels[values.index(agreed)]]
    elif card.kept.get("yes_or_no") and agreed is not None:
        meant = labels[:1] if agreed else labels[1:2]
    elif card.kind == "secret" and agreed is False:
        await perform(step, Action(action="skip"))
        return True
    elif not meant and card.kind != "suggestion" and "field" not in card.shown and labels and len(text) < 40:
        if agreed is False and {"$action": "finish"} in values:
            meant = [labels[values.index({"$action": "finish"})]]
        elif ORDINAL.fullmatch(trimmed(text)):
            menu = fields_of({"properties": {"pick": {"enum": labels}}})
            meant = await asyncio.to_thread(read_value, text, menu.children["pick"], step.situation(menu, {}))
    if len(meant) != 1:
        return False
    value = values[labels.index(meant[0])]
    if removes_a_secret(step, card, value):
        _insist_on_a_tap(step)
    else:
        await answer(step, card.id, value, typed=True)
    return True


def _insist_on_a_tap(step: Step) -> None:
    step.tell(say("Please answer that one with its buttons."))
    step.stay()


async def _argument(step: Step, text: str) -> None:
    form, card = step.state.form, step.current
    if form and card and card.path and "tool" in card.kept and not is_question(text):
        step.close(card.id, answered=True)
        field = card.shown.get("field", {})
        if (field.get("item") or field).get("kind") in ("text", "any") and may_be_no_answer(step, text):
            buttons = [option(say("Yes"), text), button(say("Cancel"), "skip")]
            question = say("Shall I use those very words?")
            step.show("question", question, buttons, card.path, card.kept | {"yes_or_no": True}, field=field)
        else:
            await give_argument(step, form.tool, card.path, text)
    elif card and (about := card.shown.get("field", {}).get("description")):
        step.tell(about)


async def _act_on(step: Step, text: str, reading: Reading) -> None:
    """Sure writes go on, unsure ones become a suggestion, and failing that the chat asks."""
    asked = list(step.state.asked)
    reading = _with_its_gate(step, reading)
    sure = {**reading.invalid, **reading.writes}
    if sure:
        outcome = await editing.change(step, _writes(sure), "reader")
        if not outcome.rejections:
            step.work.to_ask = [path for path in step.work.to_ask if path not in sure]
            if not (outcome.changes or outcome.waiting):
                step.tell(say("That is how it is set already."))
    for path, readings in reading.ambiguous.items():
        if place := step.place(path):
            return ask_which(step, place, readings)
    if reading.suggested and _offer(step, reading.suggested):
        return
    if sure:
        return
    named = [place for path in [*reading.suggested, *reading.mentioned] if (place := step.place(path))]
    question = is_question(text) or speech.asks_for_facts(text)
    if question and (about := named or [place for path in asked if (place := step.place(path))]):
        step.tell("\n".join(explanation(step, place) for place in about[:3]))
        return step.stay()
    if len(named) == 1 and step.may_write:
        return await perform(step, Action(action="ask", path=named[0].path))
    if not reading.settled:
        await _not_understood(step, text, [button(say(p.title), "ask", path=p.path) for p in named[:5]])
    step.stay()


def _with_its_gate(step: Step, reading: Reading) -> Reading:
    """A sure write waits in the suggestion, if that is what would open its gate."""

    def blocked(values: dict[str, object]) -> set[str]:
        return {write.path for write in editing.foreseen(step, _writes(values), "reader").blocked}

    if not (reading.writes and reading.suggested) or not (closed := blocked(reading.writes)):
        return reading
    waiting = closed - blocked(reading.writes | reading.suggested)
    writes = {path: value for path, value in reading.writes.items() if path not in waiting}
    suggested = reading.suggested | {path: reading.writes[path] for path in reading.writes if path in waiting}
    return replace(reading, writes=writes, suggested=suggested)


async def _not_understood(step: Step, text: str, buttons: list[dict[str, object]]) -> None:
    tools = {tool.name: tool for tool in usable_tools(step)}
    if tools and (not step.state.asked or len(text.split()) > 2):
        found = await search_tools(list(tools.values()), text, 3)
        buttons += [button(say(tools[name].title), "run_tool", name=name) for name in found]
    if buttons:
        step.show("question", say("Did you mean one of these?"), [*buttons, button(say("No"), "resume")])
    elif step.state.asked and (place := step.place(step.state.asked[0])) and not place.field.consent:
        step.tell(say("I did not catch that.") + " " + explanation(step, place))
    else:
        step.tell(say("I did not catch that. Name a setting and its value, or use the buttons."))


def _offer(step: Step, values: dict[str, object]) -> bool:
    name = other_items.label_at(step, list(values)) or (step.record.label if step.record.is_named else "")
    question = say("Did you mean this for {name}?", name=name) if name else ""
    return editing.suggest(step, _writes(values), question)


def _writes(values: dict[str, object]) -> list[Write]:
    return [Write(path, value, "clear" if value is None else "set") for path, value in values.items()]
