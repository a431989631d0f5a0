"""A conversation that was open while its class changed carries on under the new version."""

from __future__ import annotations

from confiqure.chat import editing
from confiqure.chat.state import OpenCard
from confiqure.chat.step import Step
from confiqure.chat.views import field_view


async def catch_up(step: Step) -> None:
    """Close the cards that no longer fit their fields, and see what the open record now needs."""
    state = step.state
    if state.version == step.workspace.version:
        return
    state.version = step.workspace.version
    for card in filter(lambda card: _outdated(step, card), step.cards_here()):
        if card.id == state.current:
            state.waits_on_card, state.lead = False, state.lead or card.path
        step.close(card.id)
    if step.may_write and step.record.state != "new":
        step.work.to_ask = list(dict.fromkeys([*step.record.reworded, *step.work.to_ask]))
        await editing.change(step, [], "tap")


def _outdated(step: Step, card: OpenCard) -> bool:
    if not card.path or "tool" in card.kept:
        return False
    place = step.place(card.path)
    if place is None:
        return True
    field = place.field
    if field.consent or card.kind == "consent":
        return card.kind != "consent" or card.text != (field.consent or {}).get("text")
    if field.secret or card.kind == "secret":
        return card.kind != "secret" or not field.secret
    shown, now = card.shown.get("field"), field_view(field)
    return shown is not None and any(
        shown.get(part) != now.get(part) for part in ("kind", "format", "choices")
    )
