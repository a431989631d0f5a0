"""The one function that every change passes through."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from confiqure.errors import Rejection
from confiqure.phrases import say
from confiqure.playbook.fields import Field
from confiqure.playbook.playbook import Playbook, closed_gate
from confiqure.playbook.values import UNSET, Place, Steps, UnknownPath, locate, value_at
from confiqure.rules.changes import Change, touched
from confiqure.rules.scalars import Invalid
from confiqure.rules.shapes import Seal
from confiqure.rules.writes import Write, written

Json = dict[str, Any]
Route = Literal[
    "model",
    "reader",
    "tap",
    "undo",
    "browser_tool",
    "consent",  # a click on a consent card
    "withdrawal",  # a click on the offer to clear what a withdrawn consent gated
    "secret",  # the masked input
    "pending",  # accepted before, and now tried again
    "override",  # the result of a tool that replaces a built-in one
    "tool",
    "host",
]

BY_HOST: tuple[Route, ...] = ("tool", "host")
WITH_SECRETS: tuple[Route, ...] = (*BY_HOST, "secret", "pending", "override")


@dataclass
class Decision:
    values: Json
    accepted: list[Write] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    blocked: list[Write] = field(default_factory=list)
    """Valid writes that a closed gate refused. They can be offered again."""


class Refusal(Exception):
    def __init__(self, path: str, reason: str, rule: str) -> None:
        self.rejection = Rejection(path, reason, rule)


def decide(playbook: Playbook, values: Json, writes: Iterable[Write], route: Route, seal: Seal) -> Decision:
    """Apply the writes that the rules allow, in gate order. Pure, if `seal` is."""
    decision = Decision(values)
    queue = [part for write in writes for part in _parts(playbook.root, values, write)]
    # Undo retraces its steps, so what a gate let in goes before the gate closes again.
    queue.sort(key=lambda write: _rank(playbook, values, write), reverse=route == "undo")
    queue = _removals_last(playbook.root, values, queue)
    while True:
        gated: list[tuple[Write, Rejection]] = []
        for write in queue:
            try:
                decision.values = _applied(playbook, decision.values, write, route, seal)
                decision.accepted.append(write)
            except Refusal as refusal:
                if refusal.rejection.rule == "gate":
                    gated.append((write, refusal.rejection))
                else:
                    decision.rejections.append(refusal.rejection)
        if len(gated) in (0, len(queue)):
            decision.blocked = [write for write, _ in gated]
            decision.rejections += [rejection for _, rejection in gated]
            return decision
        queue = [write for write, _ in gated]


def refusal_of(playbook: Playbook, values: Json, change: Change, route: Route) -> Rejection | None:
    """Why `route` may not make this change while the record holds `values`, if it may not."""
    field, path = change.place.field, change.place.path
    if field.consent and route not in ("consent", "pending"):
        return Rejection(path, say("Only a click on its card decides this."), "consent")
    if route in BY_HOST or (route in ("pending", "override") and field.system_only):
        return None
    if field.system_only:
        return Rejection(path, say("This is filled in automatically, not from the chat."), "system_only")
    withdrawing = route == "withdrawal" or (field.consent and change.new is not True)
    if not withdrawing and (gate := closed_gate(field.gates, playbook.lookup(values))):
        return Rejection(path, say(gate.message), "gate")
    removed_by_hand = route in ("tap", "withdrawal") and not change.new
    if field.secret and route not in WITH_SECRETS and not removed_by_hand:
        if change.old and not change.new:
            return Rejection(path, say("Only a tap removes a stored secret."), "secret")
        return Rejection(path, say("This is a secret, so it goes only in the masked box."), "secret")
    return None


@functools.lru_cache(maxsize=4096)
def _is_guarded(part: Field) -> bool:
    """Whether `refusal_of` can refuse anything in this part. If not, a long list need not be gone through."""
    return any(f.consent or f.system_only or f.gates or f.secret for f in (part, *part.walk()))


def _parts(root: Field, values: Json, write: Write) -> Iterator[Write]:
    """A write to an object is a write to each field that it names."""
    try:
        place = locate(root, write.path, values)
    except UnknownPath:
        yield write
        return
    whole_item = place.field.name == "*" and value_at(values, place.steps) is UNSET
    splits = write.op == "set" and isinstance(write.value, dict) and write.value and not whole_item
    if place.field.kind == "object" and splits:
        for name, value in write.value.items():
            yield from _parts(root, values, Write(f"{place.path}.{name}", value))
    else:
        yield replace(write, path=place.path)


def _removals_last(root: Field, values: Json, writes: list[Write]) -> list[Write]:
    """Every index in a proposal means the item that it meant before any was removed."""
    first: list[Write] = []
    by_index: list[tuple[Steps, Write]] = []
    by_value: list[Write] = []
    for write in writes:
        if write.op == "clear" and (item := _list_item_at(root, values, write.path)):
            by_index.append((item, write))
        elif write.op == "remove" and any(other.path.startswith(write.path + ".") for other in writes):
            by_value.append(write)
        else:
            first.append(write)
    by_index.sort(key=lambda pair: pair[0], reverse=True)
    return [*first, *(write for _, write in by_index), *by_value]


def _list_item_at(root: Field, values: Json, path: str) -> Steps:
    """Empty unless the path names a whole item of a list."""
    with suppress(UnknownPath):
        steps = locate(root, path, values).steps
        if steps and isinstance(steps[-1], int):
            return steps
    return ()


def _rank(playbook: Playbook, values: Json, write: Write) -> tuple[int, bool]:
    try:
        field = locate(playbook.root, write.path, values).field
    except UnknownPath:
        return 0, True
    is_tag = field.parent is not None and field.parent.tag is field
    return max(playbook.depth[f] for f in (field, *field.walk())), not is_tag


def _applied(playbook: Playbook, values: Json, write: Write, route: Route, seal: Seal) -> Json:
    root = Place((), playbook.root)
    try:
        place = locate(playbook.root, write.path, values)
    except UnknownPath as error:
        raise Refusal(write.path[:200], str(error), "unknown") from None
    own = refusal_of(playbook, values, Change(place, UNSET, write.value), route)
    try:
        after: Json = written(root, values, place.steps, write, seal)
    except Invalid as error:
        if own and own.rule != "gate":
            raise Refusal(own.path, own.reason, own.rule) from None
        raise Refusal(place.path, str(error), "invalid") from None
    if not _is_guarded(playbook.root.children[str(place.steps[0])]):
        return after
    changes = list(touched(root, values, after))
    if own and not changes:
        return values
    # From the inside out, so that the refusal names the field rather than its section.
    for change in reversed(changes):
        if refused := refusal_of(playbook, values, change, route):
            raise Refusal(refused.path, refused.reason, refused.rule)
    return after
