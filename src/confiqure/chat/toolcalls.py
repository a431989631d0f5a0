"""Host tools in a conversation. Every call takes one path: validate, gate, permission, gate again, record."""

from __future__ import annotations

import secrets
from typing import Any

from confiqure.chat.questions import ask_for
from confiqure.chat.state import Form, OpenCard
from confiqure.chat.step import Step, button, option
from confiqure.chat.views import words
from confiqure.errors import Rejected
from confiqure.phrases import say
from confiqure.playbook.catalog import HostTool, secret_source
from confiqure.playbook.predicates import Lookup, unmet
from confiqure.playbook.values import UNSET
from confiqure.rules.scalars import Invalid
from confiqure.store import tables
from confiqure.store.database import new_id
from confiqure.tools import calls
from confiqure.tools.arguments import (
    checked_arguments,
    final_arguments,
    from_the_record,
    missing_arguments,
)
from confiqure.tools.permission import grant_of, obstacle, policy

Json = dict[str, Any]

MAX_OPEN_PERMISSIONS = 20


def tool_named(step: Step, name: str) -> HostTool | None:
    return next((tool for tool in step.tools if tool.name == name), None)


def prerequisites(step: Step, tool: HostTool, read: Lookup) -> list[str]:
    """The fields that keep a tool closed."""
    gated = [
        path for gate in step.playbook.tool_gates.get(tool.name, ()) for path in unmet(gate.predicate, read)
    ]
    sources = [secret_source(step.playbook, parameter) for parameter in tool.secrets if parameter.required]
    return gated + [source.path for source in sources if source and not read(source.path)]


async def is_running(step: Step, tool: HostTool) -> bool:
    if any(
        event["type"] == "tool" and event["name"] == tool.name and event["status"] == "running"
        for event in step.events
    ):
        return True
    out = tables.calls.select().where(
        tables.calls.c.conversation == step.row.id, tables.calls.c.status != "ended"
    )
    return any(call.tool == tool.name for call in await step.store.read(lambda tx: tx.execute(out).all()))


def check_open(step: Step, tool: HostTool) -> None:
    if reason := obstacle(tool, step.record, step.actor):
        step.state.lead = next(
            iter(prerequisites(step, tool, step.playbook.lookup(step.record.values))), None
        )
        raise Rejected(reason)


async def start(
    step: Step, tool: HostTool, given: Json | None = None, use_record: bool | None = None
) -> None:
    """Begin a call for a person: its missing arguments are asked for as fields are."""
    check_open(step, tool)
    arguments, held = checked_arguments(tool, given or {}), from_the_record(tool, step.record)
    if use_record or _is_about_the_record(step, tool):
        arguments = held | arguments
    elif use_record is None and len(held) > 1 and not given:
        listed = "; ".join(
            f"{say(tool.asked[n].title)}: {words(step, tool.asked[n], v)}" for n, v in held.items()
        )
        buttons = [button(say("Yes"), "run_tool", name=tool.name, value=True)]
        buttons += [
            button(say("Use others"), "run_tool", name=tool.name, value=False),
            button(say("Cancel"), "resume"),
        ]
        step.show("question", f"{say('Shall I use these?')} {listed}", buttons, kept={"yes_or_no": True})
        return
    step.state.form = Form(tool=tool.name, arguments=arguments)
    await fill_form(step)


def _is_about_the_record(step: Step, tool: HostTool) -> bool:
    """Otherwise a parameter may only happen to share a field's name, as the `email` to invite does."""
    takes_its_parts = len(tool.asked) < len(tool.input.children)
    return takes_its_parts or bool(tool.spec.writes) or tool.name in step.playbook.tool_gates


async def fill_form(step: Step) -> None:
    form = step.state.form
    tool = form and tool_named(step, form.tool)
    if form and tool and (gaps := missing_arguments(tool, form.arguments)):
        place, buttons = gaps[0], [button(say("Cancel"), "skip")]
        held = from_the_record(tool, step.record).get(place.path)
        if held is not None and place.field.kind not in ("bool", "choice"):
            buttons.insert(0, option(words(step, place.field, held), held))
        return await ask_for(step, place, UNSET, buttons, {"tool": tool.name})
    step.state.form = None
    if form and tool:
        try:
            await request(step, tool, form.arguments, by_model=False)
        except Rejected as refused:
            step.reject(refused.rejections)


async def request(step: Step, tool: HostTool, given: Json, by_model: bool) -> str:
    """Gives the call's id. Raises `Rejected` with a reason fit for a model or a person."""
    try:
        held = from_the_record(tool, step.record) if _is_about_the_record(step, tool) else {}
        arguments = held | checked_arguments(tool, given)
    except Invalid as error:
        raise Rejected(str(error)) from None
    check_open(step, tool)
    if gaps := missing_arguments(tool, arguments):
        raise Rejected(say("{title} is needed first.", title=gaps[0].path))
    call = {"id": new_id("call"), "tool": tool.name, "arguments": arguments, "by_model": by_model}
    answer = await policy(step.workspace, tool, arguments, step.record, step.actor)
    if answer == "deny":
        raise Rejected(say("That is not allowed."))
    if answer == "allow" or grant_of(tool, arguments, step.record) in step.state.grants:
        _dispatch(step, tool, call)
    elif sum(card.kind == "permission" for card in step.state.cards.values()) >= MAX_OPEN_PERMISSIONS:
        raise Rejected(say("Too many requests are waiting for an answer."))
    else:
        _ask_permission(step, tool, call)
    return str(call["id"])


def _ask_permission(step: Step, tool: HostTool, call: Json) -> None:
    buttons = [
        option(say("Allow once"), "once"),
        option(say("Allow in this conversation"), "conversation"),
        option(say("Don't allow"), False),
    ]
    step.show(
        "permission",
        say("May I run “{tool}”?", tool=say(tool.title)),
        buttons,
        kept=call,
        tool=tool.name,
        description=say(tool.spec.description),
        arguments=call["arguments"],
        secrets=[say(parameter.title) for parameter in tool.secrets],
    )


async def answer_permission(step: Step, card: OpenCard, value: Any) -> None:
    call, tool = card.kept, tool_named(step, card.kept["tool"])
    reason = None if tool else say("There is no such tool here.")
    reason = reason if value else say("You did not allow it.")
    if tool and not reason:
        reason = obstacle(tool, step.record, step.actor)
    if tool is None or reason:
        return report(
            step, call, "denied", reason or "", f"Not run. {reason}" if value else "The user refused."
        )
    if value == "conversation":
        step.state.grants.append(grant_of(tool, call["arguments"], step.record))
    _dispatch(step, tool, call)


def _dispatch(step: Step, tool: HostTool, call: Json) -> None:
    record, actor, body = step.record, step.actor, {**call, "cause": step.cause}
    step.effects.append(lambda tx: calls.record_call(tx, step.store, call["id"], tool, record, actor, body))
    step.emit("tool", call=call["id"], name=tool.name, title=say(tool.title), status="running", text="")
    step.state.last_done = "irreversible"
    step.started_call |= not tool.spec.replies_later
    if tool.spec.replies_later:
        _note(step, call, "Started. Its result will come later; do not call it again.")
    elif not tool.spec.server_side:
        step.show(
            "browser_tool",
            say(tool.title),
            kept={"call": call["id"]},
            tool=tool.name,
            input=final_arguments(tool, call["arguments"], {}, record),
            sessionId=secrets.randbits(48),
            idempotent=tool.spec.idempotent,
            timeoutMs=round(tool.spec.seconds * 1000),
        )


def report(step: Step, call: Json, status: calls.Status, text: str, for_model: str) -> None:
    tool = step.workspace.catalog.tools.get(call["tool"])
    title = say(tool.title) if tool else call["tool"]
    step.emit("tool", call=call["id"], name=call["tool"], title=title, status=status, text=text)
    _note(step, call, for_model)
    step.consult_model = call["by_model"] and not step.state.awaiting


def _note(step: Step, call: Json, result: str) -> None:
    step.state.awaiting = [other for other in step.state.awaiting if other != call["id"]]
    step.note("tool", result, id=new_id("call"), name=call["tool"], arguments=call["arguments"])
