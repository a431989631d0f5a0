"""Answering cards. What an answer does comes from the card that the engine made, not from the request."""

from __future__ import annotations

import json
from typing import Any

from confiqure.chat import basis, browsing, editing, toolcalls
from confiqure.chat.actions import Action, edit, perform, typed_readings
from confiqure.chat.questions import ask_which
from confiqure.chat.state import OpenCard
from confiqure.chat.step import Step
from confiqure.chat.views import words
from confiqure.errors import BadInput, Conflict, NotFound, Rejected, Rejection
from confiqure.phrases import say
from confiqure.playbook.display import clipped
from confiqure.playbook.playbook import wording_hash
from confiqure.playbook.predicates import paths_in
from confiqure.playbook.values import Place, locate, places, value_at, with_value
from confiqure.records.change import withdrawal
from confiqure.records.consents import record_decision
from confiqure.rules.scalars import Invalid
from confiqure.rules.shapes import shaped
from confiqure.rules.writes import Write
from confiqure.store import tables
from confiqure.store.database import Tx
from confiqure.tools import calls


async def answer(step: Step, card_id: str, value: Any, error: str | None = None, typed: bool = False) -> None:
    card = step.state.cards.get(card_id)
    if card is None:
        raise (
            Conflict("That card is closed.")
            if card_id in step.state.closed
            else NotFound("There is no such card.")
        )
    if card.kind in ("browser_tool", "link"):
        return _end_call(step, card, value, error)
    value = "once" if card.kind == "permission" and value is True else value
    chosen = next((o for o in card.options if o["value"] == value and type(o["value"]) is type(value)), None)
    free = card.kind == "secret" and isinstance(value, str) and value
    if not (chosen or free or ("field" in card.shown and not _is_action(value))):
        offered = ", ".join(json.dumps(option["value"]) for option in card.options[:8])
        raise BadInput(
            "Answer with the secret's text." if card.kind == "secret" else f"Answer with one of: {offered}."
        )
    step.close(card.id, answered=True)
    if not typed:
        _echo(step, card, chosen["label"] if chosen else None, value)
    try:
        async with browsing.aside(step, card.end, card.key, card):
            await _take(step, card, value, bool(chosen))
    except NotFound as gone:
        step.tell(str(gone))
        if card.kind == "permission":
            toolcalls.report(step, card.kept, "denied", str(gone), str(gone))


async def _take(step: Step, card: OpenCard, value: Any, chosen: bool) -> None:
    try:
        if basis.item_has_moved(step, card):
            return await editing.give_up_on_item(step, card)
        if chosen and _is_action(value):
            arguments = {"path": card.path or "", **value}
            return await perform(step, Action(action=arguments.pop("$action"), **arguments))
        if chosen and value is not False:
            basis.check(step, card)
        await _act(step, card, value, as_typed=not chosen or "yes_or_no" in card.kept)
    except Rejected as refused:
        step.reject(refused.rejections)


def removes_a_secret(step: Step, card: OpenCard, value: Any) -> bool:
    """Whether this button of the card would."""
    held = [ref for ref in step.record.secrets if ref in str(step.values)]
    if not held or "tool" in card.kept:
        return False
    if _is_action(value):
        if value["$action"] != "edit":
            return value["$action"] == "discard" and value.get("value") is True
        writes = [Write(value["path"], value.get("value"), value.get("op", "set"))]
    elif card.kind == "suggestion":
        writes = [Write(**write) for write in card.kept["writes"]] if value else []
    else:
        writes = [Write(card.path or "", value)]
    left = editing.foreseen(step, writes, card.kept.get("route", "tap")).values
    return any(ref not in str(left) for ref in held)


def _is_action(value: Any) -> bool:
    return isinstance(value, dict) and "$action" in value


def _echo(step: Step, card: OpenCard, label: str | None, value: Any) -> None:
    place = step.place(card.path) if card.path else None
    if label is None and (card.kind == "secret" or (place and place.field.secret)):
        label = "••••••••"
    text = label or (
        words(step, place.field, value) if place and not isinstance(value, str) else clipped(str(value), 300)
    )
    step.emit("user", id=step.cause, text=text, masked=False)
    step.note("user", text)


async def _act(step: Step, card: OpenCard, value: Any, as_typed: bool) -> None:
    """A button's value is already as it is stored. Read again, "1.200" could come to mean 1200."""
    path = card.path or ""
    if card.kind == "permission":
        await toolcalls.answer_permission(step, card, value)
    elif card.kind == "delete":
        await browsing.delete(step, card.kept["keys"]) if value else step.tell(say("Nothing was deleted."))
    elif card.kind == "suggestion":
        if value:
            await editing.change(step, [Write(**write) for write in card.kept["writes"]], card.kept["route"])
    elif card.kind == "consent":
        await _decide_consent(step, card, value)
    elif card.kind == "secret":
        if not (place := step.place(path)) or not place.field.secret:
            raise Rejected(say("That question no longer applies."))
        await editing.change(step, [Write(path, value)], "secret")
    elif "tool" in card.kept:
        await give_argument(step, card.kept["tool"], path, value, as_typed)
    else:
        await edit(step, Action(action="edit", path=path, value=value), as_typed)


async def give_argument(step: Step, name: str, path: str, value: Any, as_typed: bool = True) -> None:
    form, tool = step.state.form, toolcalls.tool_named(step, name)
    if form is None or tool is None or form.tool != name:
        raise Rejected(say("That question no longer applies."))
    place = locate(tool.input, path, form.arguments)
    situation = step.situation(tool.input, form.arguments)
    value, *others = await typed_readings(place, value, situation) if as_typed else [value]
    if others:
        return ask_which(step, place, [value, *others], {"tool": name})
    try:
        form.arguments = with_value(form.arguments, place.steps, shaped(place.field, value, lambda *_: ""))
    except Invalid as error:
        step.reject([Rejection("", str(error))])


async def _decide_consent(step: Step, card: OpenCard, accepts: bool) -> None:
    path = card.path or ""
    field = step.playbook.consents.get(path)
    if field is None or wording_hash(field) != card.kept["wording"]:
        step.state.lead = path
        return step.tell(say("The wording has changed since it was shown. Please read it again."))
    if not step.may_write:
        raise Rejected(say("Your role can see these settings but not change them."))
    had_accepted = value_at(step.values, path) is True
    if not accepts and value_at(step.record.values, path) is True:
        editing.settle(step, withdrawal(step.record, path, step.work.pending), "consent")
        if step.record.state == "live":
            await editing.change(step, [], "tap")  # to learn whether it now needs anything
    elif (await editing.change(step, [Write(path, accepts)], "consent")).rejections and accepts:
        return
    step.work.to_ask = [other for other in step.work.to_ask if other != path]
    record, decision = step.record, "accepted" if accepts else "withdrawn" if had_accepted else "declined"
    step.effects.append(
        lambda tx: record_decision(tx, step.store, step.workspace, step.actor, record, path, decision)
    )
    if not accepts:
        step.work.blocked = []
        if had_accepted:
            _offer_to_clear(step, path)


def _offer_to_clear(step: Step, consent: str) -> None:
    gated: list[Place] = []
    for place, value in places(step.playbook.root, step.values):
        field = place.field
        behind = any(consent in paths_in(gate.predicate) for gate in field.gates)
        outermost = not any(place.steps[: len(outer.steps)] == outer.steps for outer in gated)
        if behind and outermost and value and not (field.system_only or field.consent):
            gated.append(place)
    if gated:
        writes = [Write(place.path, op="clear") for place in gated]
        editing.suggest(step, writes, say("Shall I also clear what that consent allowed?"), "withdrawal")


def _end_call(step: Step, card: OpenCard, result: Any, error: str | None) -> None:
    """A browser's result, or the user giving up on a link. The outcome comes back as an input."""
    if card.kind == "link" and result is not False:
        step.state.waits_on_card = True  # opening a link answers nothing: its call's reply does
        return
    error = say("It was cancelled.") if card.kind == "link" else (error or "").strip()
    status: calls.Status = "unknown" if error == "outcome_unknown" else "failed" if error else "done"

    def end(tx: Tx) -> None:
        call = tx.one(tables.calls, id=card.kept["call"])
        if call is None or not calls.end(tx, step.store, call, status, error[:2000] or result):
            raise Conflict("That call has already ended.")

    step.close(card.id, answered=True)
    step.effects.append(end)
    step.state.waits_on_card = True
