"""What comes next in a conversation. The playbook decides this, never a model."""

from __future__ import annotations

from itertools import islice
from typing import Any

from confiqure.chat import editing, toolcalls
from confiqure.chat.questions import ask
from confiqure.chat.step import Step, button
from confiqure.chat.views import summary_rows, usable_tools
from confiqure.phrases import say
from confiqure.playbook.catalog import HostTool
from confiqure.playbook.fields import lower_first
from confiqure.playbook.playbook import closed_gate
from confiqure.playbook.predicates import unmet
from confiqure.playbook.values import Place, effective, value_at, within
from confiqure.records.stored import Page, find
from confiqure.rules.gaps import first_leaf, missing
from confiqure.tools.permission import obstacle

Json = dict[str, Any]

MENU_RECORDS, MENU_TOOLS, MENU_FIELDS = 6, 4, 3


async def carry_on(step: Step) -> None:
    """End the turn on the next thing to ask, unless it has already shown a card."""
    state = step.state
    lead, state.lead = state.lead, None
    if state.summarise and step.record.state != "new":
        summarise(step)
    if not state.waits_on_card:
        if state.form:
            await toolcalls.fill_form(step)
        elif not (step.may_write and (await _follow(step, lead) or await _next_question(step))):
            await menu(step)
    state.waits_on_card = state.summarise = False


def summarise(step: Step) -> None:
    title = step.record.label if step.playbook.multi and step.record.label else say(step.playbook.title)
    step.emit("summary", title=title, rows=summary_rows(step))


async def _next_question(step: Step) -> bool:
    work, playbook = step.work, step.playbook
    read = playbook.lookup(step.values)
    ready = [
        w for w in work.blocked if (place := step.place(w.path)) and not closed_gate(place.field.gates, read)
    ]
    work.blocked = [write for write in work.blocked if write not in ready]
    if ready and editing.suggest(step, ready, say("That can be set now. Shall I?")):
        return True
    if step.state.browsing and step.record.state == "new":
        return await _browse(step)
    gaps = missing(playbook.root, step.values)
    for place in gaps:
        if await _follow(step, place.path, needed=True):
            return True
    for problem in work.problems:
        title = say(at.title) if problem.path and (at := step.place(problem.path)) else ""
        step.tell(f"{title}: {problem.reason}" if title else problem.reason)
        return bool(problem.path) and await _follow(step, problem.path)
    while work.to_ask:
        wanted = step.place(work.to_ask[0])
        if wanted and not closed_gate(wanted.field.gates, read) and _applies(step, wanted):
            await ask(step, wanted)
            return True
        del work.to_ask[0]
    return False


def _applies(step: Step, place: Place) -> bool:
    """Not a field of an item that has gone, or of a union's other variant."""
    if place.item and not isinstance(value_at(effective(step.playbook.root, step.values), place.item), dict):
        return False
    parent = place.field.parent
    return (
        parent is None
        or not parent.variants
        or place.field in parent.members(value_at(step.values, place.steps[:-1])).values()
    )


async def _follow(step: Step, path: str | None, needed: bool = False, behind: tuple[str, ...] = ()) -> bool:
    """Ask for a field, or else for what stands before it: a gate's prerequisite, or its tool."""
    place = step.place(path) if path and path not in behind else None
    if place is None:
        return False
    field, behind = place.field, (*behind, place.path)
    if field.system_only:
        tool = next(
            (t for t in usable_tools(step) if t.spec.writes and within(place.path, t.spec.writes)), None
        )
        return tool is not None and await _offer(step, tool, place, behind)
    accepted = field.consent and value_at(step.values, place.steps) is True
    read = step.playbook.lookup(step.values)
    if not accepted and (gate := closed_gate(field.gates, read)):
        if not needed and len(behind) == 1 and (field.secret or field.consent):
            step.work.to_ask.append(place.path)
        for before in unmet(gate.predicate, read):
            if await _follow(step, before, needed, behind):
                return True
        return False
    if needed and field.consent and value_at(step.values, place.steps) is False:
        return False  # it was declined, so the menu offers it instead of the same card again
    await ask(step, first_leaf(place))
    return True


async def _offer(step: Step, tool: HostTool, place: Place, behind: tuple[str, ...]) -> bool:
    read = step.playbook.lookup(step.record.values)
    for path in toolcalls.prerequisites(step, tool, read):
        if await _follow(step, path, True, behind):
            return True
    if obstacle(tool, step.record, step.actor) or await toolcalls.is_running(step, tool):
        return False
    text = say("{title} comes from “{tool}”. Shall I run it?", title=say(place.title), tool=say(tool.title))
    step.show(
        "question",
        text,
        [button(say(tool.title), "run_tool", name=tool.name), button(say("Not now"), "menu")],
    )
    return True


async def search(step: Step, query: str = "", offset: int = 0, limit: int = 20) -> Page:
    playbook, owner = step.playbook, step.record.owner
    return await step.store.read(lambda tx: find(tx, playbook, owner, query, offset, limit, step.removed))


def record_buttons(page: Page, query: str = "", offset: int = 0) -> list[Json]:
    def label(row: Any) -> str:
        return str(row.label) if row.state == "live" else say("{name} (draft)", name=row.label)

    shown = offset + len(page.rows)
    more = [button(say("More"), "find_records", query=query, offset=shown)] if page.total > shown else []
    return [button(label(row), "open_record", key=row.key) for row in page.rows] + more


async def _browse(step: Step) -> bool:
    """With no record picked: the saved ones as buttons, and the first question of a new one."""
    page = await search(step, limit=MENU_RECORDS)
    if not page.total:
        step.state.browsing = False
        return await _next_question(step)
    gaps = missing(step.playbook.root, {})
    plain = gaps and not (
        gaps[0].field.gates
        or gaps[0].field.secret
        or gaps[0].field.consent
        or gaps[0].field.system_only
        or gaps[0].field.item
    )
    if plain:
        step.tell(
            say(
                "You have {count} saved. Pick one to change it, or answer below to add one.",
                count=format(page.total, ","),
            )
        )
        await ask(step, gaps[0], record_buttons(page))
    return bool(plain)


async def menu(step: Step) -> None:
    state, record, work = step.state, step.record, step.work
    if state.browsing and record.state == "new":
        buttons = record_buttons(await search(step, limit=MENU_RECORDS))
        buttons += [button(say("Add one"), "new_record")] if step.may_write else []
        step.show("question", say("Which one do you want to look at?"), buttons + _elsewhere(step))
        return
    gaps = missing(step.playbook.root, step.values) if step.may_write else []
    buttons = [
        button(say(t.title), "run_tool", name=t.name)
        for t in usable_tools(step)[:MENU_TOOLS]
        if not obstacle(t, record, step.actor)
    ]
    if not step.may_write:
        text = say("What would you like to know?")
        buttons.append(button(say("Show settings"), "show"))
    elif gaps or work.problems:
        text = say("This is not saved yet. What do you want to do?")
        if gaps:
            text = say(
                "This cannot be saved without: {titles}.", titles=", ".join(say(p.title) for p in gaps[:5])
            )
        if gaps and all(place.field.system_only for place in gaps):
            text += " " + say("That is not filled in from the chat. If it stays so, contact support.")
        buttons += _ways_forward(step, gaps)
    else:
        text = (
            say("Anything else to change?")
            if record.state == "live"
            else say("What would you like to change?")
        )
        buttons = [button(say("Finish"), "finish"), *buttons, *_open_questions(step)]
    if step.playbook.multi and record.state != "new":
        buttons += [button(say("Add another"), "new_record")] if step.may_write else []
        buttons.append(button(say("See all"), "find_records"))
    step.show("question", text, buttons + _elsewhere(step))


def _ways_forward(step: Step, gaps: list[Place]) -> list[Json]:
    paths = [p.path for p in gaps if not p.field.system_only] + [
        change["path"] for change in step.work.pending
    ]
    found = [place for path in dict.fromkeys(paths) if (place := step.place(path))][:MENU_FIELDS]
    buttons = [
        button(say("Change {title}", title=lower_first(say(p.title))), "ask", path=p.path) for p in found
    ]
    if any(problem.rule == "unchecked" for problem in step.work.problems):
        buttons.insert(0, button(say("Try again"), "retry"))
    buttons.append(button(say("Change something"), "pick"))
    if step.work.pending or step.record.state == "draft":
        buttons.append(button(say("Cancel my change") if step.work.pending else say("Start over"), "discard"))
    return buttons


def _open_questions(step: Step) -> list[Json]:
    read = step.playbook.lookup(step.values)
    open_places = (place for place in editing.unanswered(step) if not closed_gate(place.field.gates, read))
    has_cards = step.playbook.consents or step.playbook.root.holds_secrets
    left = list(islice(open_places, None if has_cards else 1))
    by_card = [place for place in left if place.field.consent or place.field.secret][:MENU_FIELDS]
    tour = (
        [button(say("Go through the rest") if step.values else say("Guide me through it"), "tour")]
        if left
        else []
    )
    return [
        *tour,
        *(button(say(p.title), "ask", path=p.path) for p in by_card),
        button(say("Change something"), "pick"),
    ]


def _elsewhere(step: Step) -> list[Json]:
    return [button(say("Other settings"), "endpoints")] if len(step.reachable) > 1 else []
