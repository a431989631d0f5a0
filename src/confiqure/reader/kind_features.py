"""The evidence that only one kind of field has: a switch's sense, a number's unit, a list's verb."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

from confiqure.reader import speech
from confiqure.reader.answers import QUOTED, without
from confiqure.reader.candidates import Candidate
from confiqure.reader.clock import clock_seconds
from confiqure.reader.finders import NUMERIC, is_free_text, items_in
from confiqure.reader.found import Found
from confiqure.reader.prose import looks_like_a_name, text_answer
from confiqure.reader.ranker import Features
from confiqure.reader.scene import Scene, logit, membership
from confiqure.reader.targets import Target, in_bounds
from confiqure.reader.units import UNITS, unit_of
from confiqure.reader.words import STOP_WORDS, fold, words


def of_kind(candidate: Candidate, scene: Scene) -> Features:
    """What only one kind of field has. The ranker sees zero for the rest."""
    target, value = candidate.target, candidate.value
    if value is None:
        return {}
    if target.field.kind == "bool":
        return _of_switch(candidate, scene)
    if target.field.kind in NUMERIC:
        return _of_number(candidate)
    if target.field.kind == "list":
        heard = scene.heard[target]
        lost = sum(item not in value for item in target.held)
        return {
            "membership": logit(membership(candidate, heard)) if heard.options else 0,
            "lost": lost,
            "items": len(candidate.finds),
        } | _loose_items(candidate, scene)
    if is_free_text(target.field):
        plain = target.asked and value == text_answer(
            scene.message.text, target, scene.targets, scene.situation
        )
        grammar = sum(word in STOP_WORDS for word in words(value))
        quoted = any(match[match.lastindex or 0] == value for match in QUOTED.finditer(scene.message.text))
        return {
            "plain_text": plain,
            "quoted": quoted,
            "name_like": looks_like_a_name(value),
            "span_words": len(value.split()),
            "span_grammar": grammar,
        }
    if target.field.format == "time" and (seconds := clock_seconds(value)) is not None:
        gap = abs(seconds - now) / 3600 if (now := clock_seconds(target.value)) is not None else None
        return {
            "hour": seconds / 3600,
            "hours_away": -1 if gap is None else min(gap, 24 - gap) + 1,
            "half_fits": _half_fits(seconds, target, scene),
        }
    return {}


def _loose_items(candidate: Candidate, scene: Scene) -> Features:
    """Signs that the message names more items than the candidate has taken."""
    target, text, finds = candidate.target, scene.message.text, candidate.finds
    named = items_in(target.field, text, scene.situation, target.held, target.asked)
    beside = [
        joined[1] or joined[2]
        for found in finds
        for joined in re.finditer(
            r"(\w+),? (?:and|or|&|n) \0|\0,? (?:and|or|&|n) (\w+)", _marked(text, found, finds)
        )
    ]
    return {
        "items_left_out": sum(found.doubt < 0.4 and not any(map(found.overlaps, finds)) for found in named),
        "items_unread": sum(fold(word) not in STOP_WORDS for word in beside),
        "item_words": max((len(text[found.start : found.end].split()) for found in finds), default=0),
    }


def _marked(text: str, found: Found, finds: Sequence[Found]) -> str:
    """The text with this item as one NUL, and the others blanked."""
    rest = without(text, list(finds))
    return rest[: found.start] + "\0" + rest[found.end :]


def _half_fits(seconds: int, target: Target, scene: Scene) -> float:
    """Whether the words about a time of day agree with this reading's am or pm."""
    about = f"{target.field.full_title} {scene.situation.assistant if target.asked else ''}".lower()
    late = len(re.findall(r"\b(?:clos|end|last|latest|until|evening|cut ?off|finish|dinner|stop|off)", about))
    early = len(re.findall(r"\b(?:open|start|begin|first|earliest|morning|wake|from|breakfast)", about))
    lean = (late > early) - (early > late)
    return (-lean if re.search("quiet|night|sleep|disturb|off.peak|curfew", about) else lean) * (
        1 if seconds >= 43200 else -1
    )


def _of_switch(candidate: Candidate, scene: Scene) -> Features:
    """Counts the turns of sense between the words and the field. An even count should mean true."""
    target, clause = candidate.target, scene.clause_of(candidate)
    said = [word.text for word in clause.words]
    in_field = len(target.naming.negative)
    in_words = sum(word in speech.TURNING_OFF for word in said)
    in_question = sum(word in speech.TURNING_OFF for word in words(scene.situation.assistant[-200:]))
    opening = speech.leading_yes_or_no(scene.message.text) if target.asked else None
    answered = (
        0
        if opening is None
        else 1
        if ((in_question + in_field + (not opening)) % 2 == 0) == candidate.value
        else -1
    )
    return {
        "turned_field": in_field,
        "turned_question": in_question * target.asked,
        "words_agree": 1 if ((in_words + in_field) % 2 == 0) == candidate.value else -1,
        "answer_agrees": answered,
        "switch_on": 1 if candidate.value else -1,
    }


def _of_number(candidate: Candidate) -> Features:
    target, number = candidate.target, float(candidate.value)
    given, wanted = UNITS.get(candidate.finds[0].unit if candidate.finds else ""), unit_of(target.field)
    now = float(target.value) if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", str(target.value)) else 0
    return {
        "out_of_bounds": not in_bounds(target.field, number),
        "unit_fit": 0 if not given else 1 if not wanted else 2 if given.name != wanted.name else 3,
        "has_unit": wanted is not None,
        "ratio": abs(math.log(abs(number / now))) if now and number else -1,
        "zero": number == 0,
    }
