"""Asking for one field, with the right card for its kind."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from confiqure.chat import basis
from confiqure.chat.step import Step, button, option
from confiqure.chat.views import field_view, value_view, words
from confiqure.phrases import say
from confiqure.playbook.fields import lower_first
from confiqure.playbook.playbook import wording_hash
from confiqure.playbook.values import UNSET, Place, effective, value_at
from confiqure.rules.gaps import missing
from confiqure.rules.scalars import Invalid, wanted
from confiqure.tools.choices import ChoiceSource

Json = dict[str, Any]

MAX_BUTTONS = 12


async def ask(step: Step, place: Place, extra: Sequence[Json] = ()) -> None:
    field, root = place.field, step.playbook.root
    value = value_at(effective(root, step.values), place.steps)
    needed = place in missing(root, step.values)
    nothing_to_keep = value in (UNSET, None) or (field.kind == "dict" and field.holds_objects)
    ways_out = [] if needed else [button(say("Skip") if nothing_to_keep else say("Keep it"), "skip")]
    if step.work.pending:
        ways_out.append(button(say("Cancel my change"), "discard"))
    elif needed and (item := ".".join(map(str, place.item))):
        ways_out.append(button(say("Remove this one"), "edit", path=item, op="clear"))
    if any(not r["path"] for event in step.events for r in event.get("rejections", ())):
        ways_out.append(button(say("Change something"), "pick"))  # the fault may lie in another field
    if field.consent:
        yes, no = (say("Keep"), say("Withdraw")) if value is True else (say("Accept"), say("Decline"))
        choices, kept = [option(yes, True), option(no, False)], {"wording": wording_hash(field)}
        step.show("consent", field.consent["text"], choices, place.path, kept, title=say(place.title))
    elif field.secret:
        text = say("Enter the {title} in the masked box. It is stored encrypted.", title=_noun(place))
        remove = (
            [button(say("Remove it"), "edit", path=place.path, op="clear")]
            if value and not field.required
            else []
        )
        step.show("secret", text, remove + ways_out, place.path, secretKind=field.secret)
    elif field.holds_objects and field.kind == "list":
        add = button(say("Add one"), "ask", path=place.path)
        text = say("Do you want to add to {title}?", title=_noun(place))
        if needed and field.required and not field.schema.get("minItems"):
            ways_out.insert(0, button(say("None"), "edit", path=place.path, op="clear"))
        elif needed:
            text = say("I need at least one in {title}.", title=_noun(place))
        step.show("question", text, [add, *ways_out], place.path, {"yes_or_no": True})
    elif field.kind == "dict" and field.item and field.item.kind == "object":
        if needed and field.required and not field.schema.get("minProperties"):
            ways_out.insert(0, button(say("None"), "edit", path=place.path, op="clear"))
        text = say("What is the name of the one to add to {title}?", title=_noun(place))
        box = {name: part for name, part in field_view(field, place.path).items() if name != "item"}
        shown = box | {"kind": "text", "nullable": False}
        step.show("question", text, [*ways_out, *extra], place.path, {"entry": True}, field=shown, value=None)
    else:
        may_be_none = field.nullable and (field.required if needed else value not in (UNSET, None))
        none = [option(say("None"), None)] if may_be_none else []
        await ask_for(step, place, value, [*none, *ways_out, *extra])
    if step.current:
        step.current.item = basis.of_item(step, place.path, step.values)


async def ask_for(
    step: Step, place: Place, value: Any, extra: Sequence[Json], kept: Json | None = None
) -> None:
    """A plain question, about a field of the record or an argument of a tool."""
    field, title = place.field, say(place.field.title)
    noun = lower_first(title) if title == field.title else title
    choices: list[Json] = []
    if field.kind == "bool":
        text = say("{title}: yes or no?", title=title)
        choices = [option(say("Yes"), True), option(say("No"), False)]
    elif field.kind == "choice":
        text = say("Which {title} do you want?", title=noun)
        choices = field_view(field)["choices"] if len(field.choices) <= MAX_BUTTONS else []
    elif field.kind == "int" and not field.choices_tool and re.fullmatch(r"\w+[^sui]s", field.title):
        text = say("How many {title}?", title=noun)
    elif field.item:
        text = say("What should be in {title}?", title=noun)
    else:
        text = say("What is the {title}?", title=noun)
        if field.choices_tool and not kept:
            with suppress(Invalid):
                choices = (await ChoiceSource(step.workspace, step.actor, step.record).options(field, ""))[:6]
    if field.parent and len(place.steps) > 1:
        text = f"{say(place.outer.title)}. {text}"
    shown = {"field": field_view(field, place.path), "value": value_view(field, value)}
    step.show("question", text, [*choices, *extra], place.path, kept, **shown)


def ask_which(step: Step, place: Place, readings: Sequence[Any], kept: Json | None = None) -> None:
    """For text that reads more than one way, such as 03/04."""
    choices = [option(words(step, place.field, reading), reading) for reading in readings]
    text = say("Which do you mean for the {title}?", title=_noun(place))
    kept = kept or basis.of(step, [place.path] if place.field.item else [])
    step.show(
        "question", text, choices, place.path, kept, field=field_view(place.field, place.path), value=None
    )


def explanation(step: Step, place: Place) -> str:
    """What a field is for, what it takes, and what it holds."""
    field = place.field
    value = value_at(effective(step.playbook.root, step.values), place.steps)
    parts = [f"{say(place.title)}: {words(step, field, value)}.", say(field.description)]
    if not (field.system_only or field.secret or field.consent or field.below()):
        parts.append(say("It takes {wanted}.", wanted=wanted(field)))
    return " ".join(filter(None, parts))


def _noun(place: Place) -> str:
    translated = say(place.title)
    return lower_first(translated.replace(": ", " ")) if translated == place.title else translated
