"""Messages that need no model: a bare answer, or commands that name their fields, with no word left over."""

from __future__ import annotations

import re
from typing import Any

from confiqure.reader.answers import (
    QUOTED,
    SEPARATOR,
    SURE,
    lone_value,
    read_entries,
    read_items,
    read_value,
    tidy,
    unquoted,
    without,
)
from confiqure.reader.edits import EDIT, read_edit
from confiqure.reader.finders import NUMERIC, is_free_text, values_in
from confiqure.reader.prose import is_plain_text, looks_like_a_name, text_answer
from confiqure.reader.reading import Reading, Situation
from confiqure.reader.speech import TURNING_OFF, is_question, phrase, yes_or_no
from confiqure.reader.targets import Target, named_by
from confiqure.reader.words import stems, vocabulary, words

Meaning = dict[str, list[Any]]
"""The readings for each path. More than one is an ambiguity."""

MAX_CLAUSES = 8
OPENING = re.compile(
    r"^(?:(?:please|pls|ok|okay|oh|also|and|actually|now|hey|hi|just|(?:can|could|would) (?:you|u|we)"
    r"|first(?=,)|i(?:'d| would)? (?:want|like|need) to|let'?s)[, ]+)+",
    re.I,
)
CLOSING = re.compile(r"(?:[, ]+(?:please|pls|plz|thanks|thank you|thx|instead))+[.!]*$", re.I)
ASSIGNMENTS = (
    re.compile(r"(?:set|change|update|switch|put|move|make) (.{1,80}?) (?:to be|to|as|=) (.+)", re.I | re.S),
    re.compile(r"(?:set )?([^:=\n]{1,80}?) ?(?::(?!//)|=|->) ?(.+)", re.I | re.S),
    re.compile(r"(.{1,80}?) (?P<loose>should be|is now|is|are|to|will be) (.+)", re.I | re.S),
)
SWITCHES = {"on": True, "enable": True, "activate": True, "off": False, "disable": False, "deactivate": False}
SWITCH = re.compile(
    r"(?:(?:turn|switch|set|put) )?(?:(?P<before>on|off|enable|disable|activate|deactivate) (?P<a>.+)"
    r"|(?P<b>.+?) (?:back )?(?P<after>on|off))"
)
CLEARING = re.compile(r"(?:clear|unset|remove|delete|erase|empty) (.+)")
ASKING_STEMS = frozenset(stems("want like need use turn enable yes no off shall"))
COMMAND_WORDS = vocabulary("set change update make switch use put to the my our is be should go goes it a at")
LEADING_TO_A_VALUE = vocabulary("after before until from every within over under above below")
"""One of these may be a field's whole name, as in `after_minutes`, but it also starts an answer."""


def read_plainly(text: str, targets: list[Target], situation: Situation) -> Reading | None:
    meaning = _clauses(text, targets, situation) or _clause(text, targets, situation, answering=True)
    if not meaning or _leaves_a_currency_unread(text, meaning, targets, situation):
        return None
    writes = {path: readings[0] for path, readings in meaning.items() if len(readings) == 1}
    ambiguous = {path: readings for path, readings in meaning.items() if len(readings) > 1}
    return Reading(writes, ambiguous=ambiguous, settled=not ambiguous)


def _leaves_a_currency_unread(
    text: str, meaning: Meaning, targets: list[Target], situation: Situation
) -> bool:
    """ "€750" may set the currency as well as the amount."""
    return any(t.path in meaning and t.field.kind in NUMERIC for t in targets) and any(
        target.value not in found.readings
        for target in targets
        if target.field.format == "currency" and target.path not in meaning
        for found in values_in(target.field, text[:600].replace("$", " "), situation)
    )


def _clauses(text: str, targets: list[Target], situation: Situation) -> Meaning | None:
    """Several commands, of which the first may be an answer instead."""
    if len(text) > 600 or QUOTED.search(text):
        return None
    text = _bare(text)
    clauses = [part for piece in re.split(r"(?<=\w{3})\. +", text) for part in _split(piece)]
    if not 1 < len(clauses) <= MAX_CLAUSES:
        return None
    meaning: Meaning = {}
    for index, clause in enumerate(clauses):
        more = _clause(clause, targets, situation, answering=index == 0)
        if not more or more.keys() & meaning.keys():
            return None
        meaning |= more
    return meaning


def _bare(text: str) -> str:
    text = OPENING.sub("", text)
    return text[:-60] + CLOSING.sub("", text[-60:])


def _split(text: str) -> list[str]:
    """A comma between digits is part of a number."""
    return [
        part.replace("\0", ",") for part in SEPARATOR.split(re.sub(r"(?<=\d),(?=\d)", "\0", text)) if part
    ]


def _clause(text: str, targets: list[Target], situation: Situation, answering: bool) -> Meaning | None:
    asked = [target for target in targets if target.asked and answering]
    typed = [
        {t.path: r}
        for t in asked
        if not is_free_text(t.field.item or t.field) and (r := _answer(text, t, targets, situation))
    ]
    if len(typed) == 1:
        return typed[0]
    if is_question(tidy(text[:300])):
        return None
    bare = _bare(text.removesuffix("?"))
    command = (
        _assignment(bare, targets, situation)
        or read_edit(bare, targets, situation)
        or (len(bare) < 200 and (_switch(bare, targets) or _beside_its_name(bare, targets, situation)))
    )
    if command or len(asked) != 1:
        return command or None
    readings = (
        _answer(text, asked[0], targets, situation)
        if is_free_text(asked[0].field.item or asked[0].field)
        else []
    )
    return {asked[0].path: readings} if readings else None


def _answer(text: str, target: Target, targets: list[Target], situation: Situation) -> list[Any]:
    field = target.field
    if field.secret:
        return []
    if field.kind == "bool":
        answer = yes_or_no(text)
        return [answer] if answer is not None and _asks_as_declared(target, situation.assistant) else []
    if field.kind == "dict":
        entries = None if EDIT.fullmatch(text[:2000]) else read_entries(text, field, situation)
        names_a_field = entries and any(named_by(key, targets) for key in entries)
        return [{**(target.value or {}), **entries}] if entries and not names_a_field else []
    if field.kind == "list":
        return _list_answer(text, target, targets, situation)
    if is_free_text(field):
        value = text_answer(text, target, targets, situation)
        introduced = value and value.islower() and re.fullmatch(r"(?i)(it['’]?s|call it)( \S+){1,3}", text)
        return [value] if value and (introduced or looks_like_a_name(value) or QUOTED.search(text)) else []
    if field.kind == "any":
        return read_value(text, field, situation)
    found = lone_value(text, field, situation, target.value)
    if not found and field.nullable and phrase(text[:40]) in ("none", "no limit", "leave it blank", "blank"):
        return [None]
    return list(found.readings) if found else []


def _list_answer(text: str, target: Target, targets: list[Target], situation: Situation) -> list[Any]:
    """New items alone, given for a list that has some, may be meant to join it or to replace it."""
    items = read_items(text, target.field, situation)
    if items is None:
        return []
    free = is_free_text(target.field.item or target.field)
    listed = bool(re.search("[,\n]", text)) and all(len(str(item).split()) < 3 for item in items)
    if free and not all(
        (listed or looks_like_a_name(item)) and is_plain_text(item, target, targets, situation)
        for item in items[:50]
    ):
        return []
    if target.stored and items and not any(item in target.held for item in items):
        return [[*target.held, *items], items]
    return [items]


def _asks_as_declared(target: Target, question: str) -> bool:
    """A yes means true unless the question was worded the other way round, which is for the model to tell."""
    field, asking = target.field, phrase(re.split(r"(?<=[.!?])\s+|\n", question[-600:].strip())[-1])
    if not asking or field.consent or (asking.endswith("yes or no") and phrase(field.title) in asking):
        return True
    content, naming = set(stems(asking)) - ASKING_STEMS, target.naming
    by_title = content <= naming.title
    own = words(field.title if by_title else f"{field.title} {field.description}")
    same_sense = TURNING_OFF.intersection(own) == TURNING_OFF.intersection(asking.split())
    return same_sense and bool(content) and content <= naming.title | naming.about


def _assignment(text: str, targets: list[Target], situation: Situation) -> Meaning | None:
    for pattern in ASSIGNMENTS:
        match = pattern.fullmatch(text)
        if match is None:
            continue
        value, loose = match.groups()[-1].strip(), "loose" in pattern.groupindex
        options = [
            {target.path: readings}
            for target in named_by(match[1], targets)
            if (readings := _assigned(value, target, targets, situation, loose))
        ]
        if len(options) == 1:
            return options[0]
    return None


def _assigned(
    text: str, target: Target, targets: list[Target], situation: Situation, loose: bool
) -> list[Any]:
    """`loose` is for "the name is ...", which may as well go on "wrong" as give a name."""
    field = target.field
    if field.secret:
        return []
    if field.kind == "dict":
        return _answer(text, target, [], situation)
    if field.kind == "bool":
        strict = not loose or phrase(text) in ("on", "off", "true", "false", "enabled", "disabled")
        return read_value(text, field, situation) if strict else []
    if is_free_text(field.item or field):
        if QUOTED.fullmatch(text.removesuffix(".")):
            return read_value(unquoted(text), field, situation)
        pieces = read_items(text, field, situation) or [] if field.item else [text]
        if not pieces or (loose and (not looks_like_a_name(text) or (text.islower() and not target.asked))):
            return []
        plain = all(is_plain_text(piece, target, targets, situation) for piece in pieces[:50])
        return (
            [pieces if field.item else text_answer(text, target, targets, situation) or text] if plain else []
        )
    if field.kind in ("list", "any"):
        return read_value(text, field, situation)
    found = lone_value(text, field, situation, target.value)
    return list(found.readings) if found and (target.asked or found.unit != "place") else []


def _switch(text: str, targets: list[Target]) -> Meaning | None:
    if match := SWITCH.fullmatch(phrase(text)):
        switches = [target for target in targets if target.field.kind == "bool"]
        named = named_by(match["a"] or match["b"], switches)
        return {named[0].path: [SWITCHES[match["before"] or match["after"]]]} if len(named) == 1 else None
    match = CLEARING.fullmatch(phrase(text))
    named = named_by(match[1], targets, whole=True) if match else []
    if len(named) != 1 or (field := named[0].field).kind == "bool" or field.secret:
        return None
    empty: Any = {"list": [], "dict": {}}.get(field.kind)
    return {named[0].path: [empty]} if field.nullable or empty is not None else None


def _beside_its_name(text: str, targets: list[Target], situation: Situation) -> Meaning | None:
    """Such as "retention 30 days" or "orders go to po@example.com"."""
    text, options = tidy(text), []
    said = set(stems(text))
    for target in targets:
        if target.field.secret or target.field.item or not said & target.naming.title:
            continue
        finds = values_in(target.field, text, situation)
        if len(finds) != 1 or finds[0].doubt > SURE / 2 or len(finds[0].readings) > 1:
            continue
        if finds[0].unit in ("x", "times"):
            continue
        rest = " ".join(word for word in words(without(text, finds)) if word not in COMMAND_WORDS)
        rivals = [t for t in named_by(rest, targets) if t is target or values_in(t.field, text, situation)]
        if rest in LEADING_TO_A_VALUE or not named_by(rest, [target], whole=True):
            rivals += [
                t for t in targets if t.asked and t is not target and values_in(t.field, text, situation)
            ]
        if rivals == [target] and not re.search(r"[-+*<>]", without(text, finds)):
            options.append({target.path: list(finds[0].readings)})
    return options[0] if len(options) == 1 else None
