"""Acting on what the model said. Nothing in it is trusted: each call goes the way that a tap would."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json

from confiqure.chat import browsing, editing, field_list, interview, toolcalls
from confiqure.chat.actions import HANDLERS, Action, perform
from confiqure.chat.field_list import compact
from confiqure.chat.model import Reply
from confiqure.chat.prompt import deferred
from confiqure.chat.propose import Update
from confiqure.chat.step import Step
from confiqure.chat.tool_search import search_tools
from confiqure.errors import BadInput, NotFound, Rejected
from confiqure.phrases import say
from confiqure.playbook.catalog import BUILT_IN_TOOLS
from confiqure.playbook.display import clipped
from confiqure.playbook.values import UNSET, effective, value_at, within
from confiqure.reader.read import shortlist
from confiqure.rules.writes import Write
from confiqure.store.database import new_id

Json = dict[str, Any]

MAX_CALLS, MAX_REPLY, MAX_FOUND_TOOLS, RECORDS_PAGE = 16, 8000, 10, 10


@dataclass
class Result:
    """What the model is told, if it needs another look."""

    text: str = ""
    reply: str = ""
    drop_reply: bool = False


async def act(step: Step, reply: Reply) -> None:
    results = []
    if step.state.steps <= 1:
        step.state.half_added = []
    for name, raw in reply.calls[:MAX_CALLS]:
        arguments: Json = {}
        try:
            arguments = _parsed(raw)
            result = await _call(step, name, arguments)
        except ValidationError as error:
            first = error.errors()[0]
            result = Result(
                f"Bad arguments: {'.'.join(map(str, first['loc']))}: {first['msg']}", drop_reply=True
            )
        except Rejected as refused:
            step.reject(refused.rejections)
            result = Result(f"Refused: {refused}", drop_reply=True)
        except (BadInput, NotFound) as error:
            result = Result(f"Error: {error}", drop_reply=True)
        if result.text:
            valid_name = re.sub(r"[^A-Za-z0-9_-]", "_", name)[:64] or "unknown"
            step.note(
                "tool",
                result.text,
                id=new_id("call"),
                name=valid_name,
                arguments=_fit_to_keep(step, name, arguments),
            )
        results.append(result)
    step.consult_model = any(result.text for result in results) and not step.state.awaiting
    text = " ".join(result.reply for result in results if result.reply) or reply.text
    if text.strip() and not any(result.drop_reply for result in results):
        text = clipped(step.scrub(text.strip()), MAX_REPLY)
        step.tell(text, markdown=True)
        step.state.model_asked = "?" in text[-200:] or "؟" in text or "？" in text


def _parsed(raw: str) -> Json:
    try:
        arguments = from_json(raw.strip() or "{}", allow_inf_nan=False)
    except ValueError:
        arguments = None
    if not isinstance(arguments, dict):
        raise BadInput("The arguments must be one complete JSON object.")
    return arguments


def _fit_to_keep(step: Step, name: str, arguments: Json) -> Json:
    """For the history: bounded, and with nothing that was meant for a secret."""
    tool = toolcalls.tool_named(step, name)
    if tool or name not in BUILT_IN_TOOLS:
        arguments = {key: value for key, value in arguments.items() if tool and key in tool.asked}
    elif name == "update_config" and isinstance(writes := arguments.get("writes"), list):
        places = [(w, step.place(str(w.get("path")))) for w in writes if isinstance(w, dict)]
        arguments = {
            "writes": [w if p and not p.field.holds_secrets else {"path": w.get("path")} for w, p in places]
        }
    return step.scrub(arguments) if len(compact(arguments)) < 2000 else {}


async def _call(step: Step, name: str, arguments: Json) -> Result:
    if tool := toolcalls.tool_named(step, name):
        call_id = await toolcalls.request(step, tool, arguments, by_model=True)
        asking = any(card.kept.get("id") == call_id for card in step.state.cards.values())
        if asking or not tool.spec.replies_later:
            step.state.awaiting.append(call_id)
        return Result()
    if name in OWN_WAY:
        return await OWN_WAY[name](step, {k: v for k, v in arguments.items() if v is not None})
    if name not in ("open_record", "open_endpoint", "delete_records", "undo", "finish"):
        raise NotFound(f"There is no tool {name[:80]!r} here.")
    given = {key: arguments[key] for key in ("key", "keys", "end") if arguments.get(key) and name != "undo"}
    if waited := HANDLERS[name](step, Action.model_validate({"action": name, **given})):
        await waited
    if name.startswith("open_"):
        return Result("Opened; <state> shows it now.", drop_reply=True)
    return Result(drop_reply=name != "finish" or step.status != "completed")


async def _update(step: Step, arguments: Json) -> Result:
    update = Update.model_validate(arguments)
    if update.lookup and not update.writes:
        root = step.playbook.root
        fields = [f for f in field_list.leaves_of(root) if f.path.startswith(update.lookup.rstrip("*"))][:40]
        fields = fields or await asyncio.to_thread(shortlist, update.lookup, root, 20)
        values = field_list.values_of(root, step.values, fields, step.work.handed)
        return Result(f"{field_list.lines(fields)}\nvalues: {compact(values)}", drop_reply=True)
    writes, nulls = update.parted()
    state, adding = step.state, update.new_record and step.playbook.multi
    if adding and not await _back_to_half_added(step, writes) and step.record.state != "new":
        await browsing.new_record(step)
    result = Result(reply=update.reply or "")
    if writes:
        paths = [place.path for write in writes if (place := step.place(write.path))]
        if state.lead and any(within(state.lead, path) or within(path, state.lead) for path in paths):
            state.lead = None  # it comes back if the write is refused again
        is_new = adding or step.record.state == "new"
        outcome = await editing.change(step, writes, "model")
        if is_new and outcome.rejections and step.record.state != "new":
            state.half_added.append((state.steps, step.record.key, [r.path for r in outcome.rejections]))
        result.drop_reply = bool(outcome.rejections or outcome.waiting)
        if outcome.rejections:
            saved = [change.place.path for change in outcome.changes]
            rejected = [{"path": r.path, "reason": r.reason} for r in outcome.rejections[:20]]
            advice = "Correct a write only if you misread the user; else say why not, with writes []."
            result.text = compact({"saved": saved, "rejected": rejected, "next": advice})
    full = effective(step.playbook.root, step.values)
    clearing = [
        Write(p.path, op="clear") for path in nulls if (p := step.place(path)) and value_at(full, p.steps)
    ]
    if clearing and editing.suggest(step, clearing, say("Shall I clear this?")):
        result.drop_reply |= not writes
    if update.ask and (place := step.place(update.ask)):
        await perform(step, Action(action="ask", path=place.path)) if not place.field.item else None
    return result


async def _back_to_half_added(step: Step, writes: list[Write]) -> bool:
    """A model that corrects a new record may say `new_record` again.

    It then repeats the name or gives only the fix, and contradicts nothing that the record holds.
    """
    fitting = []
    for entry in step.state.half_added:
        made_at, key, refused = entry
        with suppress(NotFound):
            record = await step.fetch(step.state.end, key)
            held = [(w, old) for w in writes if (old := value_at(record.values, w.path)) is not UNSET]
            agrees = all(str(write.value).casefold() == str(old).casefold() for write, old in held)
            named = any(str(old) == record.label for _, old in held)
            only_a_fix = bool(writes) and all(write.path in refused for write in writes)
            if made_at < step.state.steps and agrees and (named or only_a_fix):
                fitting.append((entry, record))
    if len(fitting) != 1:
        return False
    ((entry, record),) = fitting
    step.state.half_added.remove(entry)
    if record.key != step.record.key:
        await browsing.enter(step, record)
    return True


async def _find(step: Step, arguments: Json) -> Result:
    action = Action.model_validate({**arguments, "action": "find_records"})
    if not step.playbook.multi:
        raise NotFound("There is only one record here, and it is open.")
    browsing.check_gate(step, "find_records")
    page = await interview.search(step, action.query, action.offset, RECORDS_PAGE)
    rows = [{k: v for k, v in browsing.listed(step.playbook, row).items() if v} for row in page.rows]
    return Result(compact({"total": page.total, "records": rows}), drop_reply=True)


async def _search_tools(step: Step, arguments: Json) -> Result:
    browsing.check_gate(step, "search_tools")
    found = await search_tools(deferred(step), str(arguments.get("query", ""))[:500], 5)
    step.state.found_tools = [*(name for name in step.state.found_tools if name not in found), *found][
        -MAX_FOUND_TOOLS:
    ]
    return Result(f"Now callable: {', '.join(found)}" if found else "No tool does that.", drop_reply=True)


OWN_WAY: dict[str, Callable[[Step, Json], Awaitable[Result]]] = {
    "update_config": _update,
    "find_records": _find,
    "search_tools": _search_tools,
}
