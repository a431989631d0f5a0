"""Taking in what a tool gave back. Its output is data: it answers no card and grants nothing."""

from __future__ import annotations

import json
from typing import Any

from confiqure.chat import editing
from confiqure.chat.step import Step
from confiqure.chat.toolcalls import report
from confiqure.errors import NotFound, Rejected
from confiqure.phrases import say
from confiqure.playbook.catalog import BUILT_IN_TOOLS, HostTool
from confiqure.playbook.display import clipped, in_words
from confiqure.playbook.fields import Field
from confiqure.playbook.values import map_secrets, within
from confiqure.rules.decide import Route
from confiqure.rules.masking import Scrubber
from confiqure.rules.scalars import Invalid
from confiqure.rules.writes import Write
from confiqure.store import tables
from confiqure.store.database import Row, Tx
from confiqure.tools import calls
from confiqure.tools.arguments import (
    checked_result,
    known_parts,
    shown_result,
)


async def take_outcome(step: Step, call_id: str, status: calls.Status) -> None:
    """Deal with a call that has ended: write its result, and say how it went."""

    def read(tx: Tx) -> tuple[Row, Any, Scrubber]:
        (row,) = tx.all(tables.calls, id=call_id)
        held = calls.record_of(tx, step.store, step.workspace, row).secrets.values()
        hidden = [*(secret.text for secret in held), calls.held(tx, step.store, row, "token") or ""]
        return row, json.loads(calls.held(tx, step.store, row, "result") or "null"), Scrubber(hidden)

    row, result, scrub = await step.store.read(read)
    tool = step.workspace.catalog.tools.get(row.tool)
    step.effects.append(lambda tx: calls.forget(tx, call_id))
    for card in list(step.state.cards.values()):
        if card.kept.get("call") == call_id:
            step.close(card.id, answered=status == "done")
    if status == "unknown":
        text = say("Outcome unknown: it was interrupted, and may or may not have run.")
        return report(step, row.body, status, text, f"{text} Do not repeat it unless the user asks.")
    if status != "done" or tool is None:
        text = clipped(scrub(say(str(result))), 500) if result else say("It failed.")
        return report(step, row.body, "failed", text, f"Failed: {text}")
    try:
        text, shown = await _apply(step, tool, row, checked_result(tool, result), scrub)
    except (Invalid, Rejected, NotFound) as error:
        text = say("Its result was refused. {reason}", reason=scrub(str(error)))
        return report(step, row.body, "failed", text, text)
    report(step, row.body, "done", text, shown)


async def _apply(step: Step, tool: HostTool, row: Row, result: Any, scrub: Scrubber) -> tuple[str, str]:
    """Gives the result in words for the user, and as the model is shown it."""
    if not tool.spec.writes:
        shown = shown_result(tool, result, scrub, None)
        typed = tool.spec.returns and not tool.output.holds_secrets
        return "" if result is None else clipped(
            in_words(tool.output, scrub(result)) if typed else shown, 1000
        ), shown
    route: Route = (
        "browser_tool" if not tool.spec.server_side else "override" if tool.name in BUILT_IN_TOOLS else "tool"
    )
    async with step.visiting(row.body["end"], row.record):
        place = step.place(tool.spec.writes)
        if place is None:
            raise NotFound(say("There is no such record."))
        value = _without_echoes(place.field, known_parts(place.field, result), scrub)
        outcome = await editing.weigh(step, [Write(place.path, value, "replace")], route)
        unfit = [problem for problem in outcome.problems or () if within(problem.path, place.path)]
        if outcome.rejections or unfit:
            raise Rejected(rejections=outcome.rejections or unfit)
        editing.settle(step, outcome, route)
    return "", shown_result(tool, known_parts(place.field, result), scrub, place.field)


def _without_echoes(field: Field, value: Any, scrub: Scrubber) -> Any:
    """A result's secret parts go to the vault as they are. Everywhere else, secrets are hidden."""
    parts: list[Any] = []
    hollow = map_secrets(field, value, lambda _, text: parts.append(text) or True)  # type: ignore[func-returns-value]
    hollow, refill = scrub(Scrubber(map(str, parts))(hollow)), iter(parts)
    return map_secrets(field, hollow, lambda *_: next(refill))
