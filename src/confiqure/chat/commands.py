"""Plain commands, such as "undo", "add a supplier" or "delete Acme". They cost no model call."""

from __future__ import annotations

import re
from collections.abc import Iterable

from confiqure.chat.actions import Action
from confiqure.chat.interview import search
from confiqure.chat.step import Step
from confiqure.chat.views import usable_tools
from confiqure.playbook.playbook import Playbook

_SETTINGS = r"(?:settings?|config(?:uration)?|set ?up|values|summary|record|everything|it|all)"
FIXED = {
    "undo": r"undo(?: (?:that|it|this|(?:the |my )?last(?: change| one)?))?|revert(?: that| it)?|(?:take|change|put) (?:that|it) back",
    "show": rf"(?:show|list|display|view|see|review)(?: me)?(?: (?:all )?(?:my|the|our))?(?: current)? {_SETTINGS}|show(?: me)?|summary|review|what(?: are|'s| is) (?:my|our|the)(?: current)? {_SETTINGS}|what do (?:i|we) have(?: so far)?",
    "finish": r"(?:(?:no|nope|yes)[, ]+)?(?:finish(?:ed)?|(?:all |i'?m |i am |we'?re |we are )?(?:done|finished)|that'?s (?:all|it|everything)|that is (?:all|it)|save(?: it| and finish)?|nothing else|all set)",
    "skip": r"skip(?: (?:it|this|that)(?: one)?)?(?: for now)?|next|not now|later|(?:leave|keep) it(?: as(?: it)? is)?",
    "discard": r"cancel(?: (?:that|it|my changes?))?|discard(?: (?:it|that|(?:my |the )?changes?))?|never ?mind|start over",
    "help": r"help(?: me)?|\?|what can (?:i|you) (?:do|say)|how does this work",
    "tour": r"guide me(?: through it)?|(?:go|walk me|take me) through (?:it|it all|everything|the rest)|start|begin",
    "retry": r"retry|try again",
}  # fmt: skip
_FIXED = {name: re.compile(pattern) for name, pattern in FIXED.items()}
_POLITE = re.compile(
    r"^(?:(?:ok(?:ay)?|now|please|pls|great|thanks|(?:can|could) you|let'?s|i(?:'d like| want| would like) to)[, ]+)+|(?:[, ]+(?:please|pls|thanks|thank you|thx|now))+$",
    re.I,
)
MAX_COMMAND = 300


def trimmed(text: str) -> str:
    return _POLITE.sub("", " ".join(text.replace("’", "'").split()).rstrip(".!? ") or text.strip())


def fixed_command(text: str) -> str | None:
    plain = trimmed(text).lower() if len(text) <= MAX_COMMAND else ""
    return next((name for name, pattern in _FIXED.items() if pattern.fullmatch(plain)), None)


def _names(words: Iterable[str]) -> str:
    """A pattern for these names, singular or plural."""
    stems = {re.sub(r"(?:ies|es|s|y|e)$", "", re.sub(r"[\W_]+", " ", word).strip().lower()) for word in words}
    return (
        "(?:"
        + "|".join(re.escape(stem) for stem in sorted(stems, key=len, reverse=True) if stem)
        + ")(?:ies|es|s|y|e)?"
    )


def _endpoint_names(playbook: Playbook) -> str:
    return _names([playbook.title, playbook.end.rsplit("/", 1)[-1]])


async def command(step: Step, text: str) -> tuple[Action, str] | None:
    """The action that the message asks for, and any text left over for the reader."""
    if len(text) > MAX_COMMAND:
        return None
    if name := fixed_command(text):
        return Action.model_validate(
            {"action": "skip" if name == "discard" and step.state.form else name}
        ), ""
    plain = trimmed(text)
    for playbook in step.reachable:
        go = rf"(?:(?:go|switch|move|back|on) to |open |show(?: me)? |edit |set ?up |do )?(?:my |our |the )?{_endpoint_names(playbook)}(?: settings)?"
        if playbook is not step.playbook and re.fullmatch(go, plain, re.I):
            return Action(action="open_endpoint", end=playbook.end), ""
    spoken = re.sub(r"[\W_]+", " ", plain).strip().lower()
    spoken = re.sub(r"^(?:run|use|call|start) |\b(?:the|my|our|a|an) | tool$", "", spoken)
    for tool in usable_tools(step):
        if spoken == re.sub(r"\b(?:the|my|our|a|an) ", "", tool.title.lower().replace("-", " ")):
            return Action(action="run_tool", name=tool.name), ""
    return await _about_records(step, plain) if step.playbook.multi else None


async def _about_records(step: Step, plain: str) -> tuple[Action, str] | None:
    noun = rf"(?:{_endpoint_names(step.playbook)}|records?|ones?)"

    def match(pattern: str) -> re.Match[str] | None:
        return re.fullmatch(pattern, plain, re.I)

    if found := match(
        rf"(?:(?:add|create|start|set ?up) )?(?:an? )?(?:(?:new|another|one more)(?: new)?(?: {noun})?|(?<=[dpet] ){noun}|(?<=\ba ){noun}|(?<=\ban ){noun})(?:(?:[:,]| called| named| -|(?<!new)(?<!another)) (.+))?|add"
    ):
        return Action(action="new_record"), found[1] or ""
    if match(
        rf"(?:(?:list|show|see|view)(?: me)? )?(?:all )?(?:of )?(?:my |our |the )?{noun}|list(?: them| all)?|what {noun} do (?:i|we) have"
    ) and not match("ones?"):
        return Action(action="find_records"), ""
    if match(rf"(?:delete|remove) (?:it|this|this {noun}|the {noun})|delete") and step.record.state != "new":
        # While a field is being asked for, "remove it" is about that field.
        return (
            None
            if step.state.asked and match("remove it")
            else (Action(action="delete_records", keys=[step.record.key]), "")
        )
    if found := match(rf"(?:delete|remove) all(?: of)?(?: my| our| the)?(?: {noun}| them)?"):
        keys = [row.key for row in (await search(step, limit=101)).rows]
        return (Action(action="delete_records", keys=keys), "") if keys else None
    if found := match(rf"(?:delete|remove) (?:the )?(?:{noun} )?(.+?)(?: {noun})?"):
        keys = await _keys(step, [found[1]]) or await _keys(step, re.split(r",? and |, ?", found[1]))
        return (Action(action="delete_records", keys=keys), "") if keys else None
    if found := match(
        rf"(?:find|search(?: for)?|look (?:up|for)) (?:the |my )?(?:{noun} )?(.+?)(?: {noun})?"
    ):
        keys = await _keys(step, [found[1]])
        return Action(action="open_record", key=keys[0]) if keys else Action(
            action="find_records", query=found[1]
        ), ""
    if found := match(
        rf"(?:open|edit|show(?: me)?|pick|select|change|update|(?:go|switch) to) (?:the )?(?:{noun} )?(.+?)(?: {noun})?"
    ):
        if keys := await _keys(step, [found[1]]):
            return Action(action="open_record", key=keys[0]), ""
        if match(r"(?:open|pick|select) .*") and (await search(step, found[1], limit=1)).total:
            return Action(action="find_records", query=found[1]), ""
    if step.state.browsing and (keys := await _keys(step, [plain], whole=True)):
        return Action(action="open_record", key=keys[0]), ""
    return None


async def _keys(step: Step, names: list[str], whole: bool = False) -> list[str]:
    """The one record that each name means by its label, or nothing if any is unclear."""
    keys = []
    for name in (name.strip("\"'“” ").casefold() for name in names):
        rows = (await search(step, name, limit=20)).rows if name else []
        exact = [row for row in rows if row.label.casefold() == name]
        partly = [row for row in rows if not whole and set(name.split()) <= set(row.label.casefold().split())]
        if len(found := exact or partly) != 1:
            return []
        keys.append(found[0].key)
    return keys
