"""How far a conversation got. It is kept on its row, so that charts need not read transcripts."""

from __future__ import annotations

from confiqure.chat.step import Step
from confiqure.rules.gaps import missing
from confiqure.store.database import Row

STAGES = ("opened", "replied", "saved", "finished")


def columns(step: Step, row: Row) -> dict[str, str]:
    """`reached` never goes back: a chat that goes on after Finish was still finished."""
    passed = (True, row.version > 0, bool(step.state.saved), step.status == "completed")
    stages = [stage for stage, done in zip(STAGES, passed, strict=True) if done]
    return {"reached": max(row.reached, *stages, key=STAGES.index), "asking": _asking(step)}


def _asking(step: Step) -> str:
    """The endpoint and the field that the chat waits on, as in "/suppliers name"; or nothing."""
    state = step.state
    if state.form or state.browsing or step.status == "completed":
        return ""
    place = step.place(state.asked[0]) if state.asked else None
    if place is None and step.may_write and (step.record.state != "live" or step.work.pending):
        place = next(iter(missing(step.playbook.root, step.values)), None)
    return f"{state.end} {place.field.path}" if place else ""
