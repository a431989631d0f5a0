"""Reads a message that is not plain: parsers and the network propose, and the ranker decides."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from itertools import pairwise

from confiqure.reader.answers import FILLER, QUOTED, only_filler
from confiqure.reader.candidates import Candidate, candidates_for
from confiqure.reader.contacts import emails_in, urls_in
from confiqure.reader.features import describe, of_message
from confiqure.reader.finders import is_free_text, values_in
from confiqure.reader.hearing import listen
from confiqure.reader.message import Message
from confiqure.reader.numbers import amounts_in
from confiqure.reader.ranker import Features, Forest, Ranker
from confiqure.reader.reading import Reading, Situation
from confiqure.reader.scene import Scene, believed, logit
from confiqure.reader.shortlisting import pool_of, shortlist, shows_value
from confiqure.reader.speech import (
    NEGATIONS,
    RETRACTIONS,
    asks_for_facts,
    forbids_a_change,
    is_question,
    is_spoken_against,
    is_unsure,
    questions_in,
)
from confiqure.reader.targets import Target

MAX_CANDIDATES = 16
SURE_TEXT = 0.985
"""No parser checks free text, and on unfamiliar classes it gives most of the wrong writes."""
FAINT = 0.002
"""Candidates believed less than this are not ranked. Values that were typed get more leeway."""


@dataclass
class Weighed:
    scene: Scene
    candidates: list[Candidate]
    features: list[Features]


@dataclass
class Choice:
    """The best candidate of each field, sorted into sure and unsure, each with its chance."""

    sure: list[tuple[Candidate, float]]
    unsure: list[tuple[Candidate, float]]


def weigh(message: Message, targets: list[Target], situation: Situation, fields: Forest) -> Weighed:
    pool = pool_of(message, targets, situation)
    priors = pool.chances(fields)
    listed = shortlist(priors)
    heard = dict(zip(listed, listen(message.encoded, situation.assistant, listed), strict=True))
    scene = Scene(message, situation, targets, pool, priors, heard)
    proposed = [
        c for target in listed for c in candidates_for(target, message.text, situation, heard[target])
    ]
    pairs = [
        (c, b)
        for c, b in believed(proposed, scene)
        if b > FAINT or (c.action == "set" and c.finds and b > FAINT / 50)
    ]
    pairs = sorted((p for p in pairs if not _is_ruled_out(p[0], scene)), key=lambda p: -p[1])[:MAX_CANDIDATES]
    return Weighed(scene, [candidate for candidate, _ in pairs], describe(pairs, scene))


def choose(weighed: Weighed, chances: list[float], threshold: float) -> Choice:
    choice, seen = Choice([], []), set()
    agreed = [0.99 * (row.get("plain_text", 0) and row["belief"] > 0) for row in weighed.features]
    chances = list(map(max, chances, agreed))  # the rules and the network take the same words for the answer
    for candidate, chance in sorted(zip(weighed.candidates, chances, strict=True), key=lambda pair: -pair[1]):
        if candidate.target not in seen:
            seen.add(candidate.target)
            least = max(threshold, SURE_TEXT) if is_free_text(candidate.target.field) else threshold
            sure = chance >= least and not _needs_a_tap(candidate, choice, weighed.scene)
            (choice.sure if sure else choice.unsure).append((candidate, chance))
    return choice


def _needs_a_tap(candidate: Candidate, choice: Choice, scene: Scene) -> bool:
    """Whatever the ranker thinks, these are never written unasked."""
    target, finds = candidate.target, candidate.finds
    if _is_one_of_two(candidate, scene):
        return True
    if not finds:
        return False
    two_ways = (
        len(finds[0].readings) > 1
        and target.field.kind not in ("list", "choice")
        and target.field.format != "time"
    )
    stray = _is_stray(candidate, scene) and not target.field.choices
    taken = any(other.finds == candidate.finds for other, _ in choice.sure)
    shared = {"both", "each", "all"} & {word.text for word in scene.message.words}
    return two_ways or stray or (taken and not shared) or _swallows_another(candidate, scene)


def _is_one_of_two(candidate: Candidate, scene: Scene) -> bool:
    """As in "10 or 12" and "turn on email or sms". For a list, and after a "no", it means both."""
    field, text, clause = candidate.target.field, scene.message.text, scene.clause_of(candidate)
    said = {word.text for word in clause.words}
    if "or" not in said or field.item:
        return False
    if field.kind == "bool":
        switches = [t for t, near in scene.relevance(clause).items() if t.field.kind == "bool" and near.title]
        return len(switches) > 1 and not said & NEGATIONS
    pairs = pairwise(found for found in values_in(field, text, scene.situation) if found.doubt < 0.3)
    return any(
        re.fullmatch(r",? or (?:maybe |an? |the )?", text[first.end : second.start], re.I)
        and any(found.overlaps(first) or found.overlaps(second) for found in candidate.finds)
        for first, second in pairs
    )


def _swallows_another(candidate: Candidate, scene: Scene) -> bool:
    """Free text that is another field's address or number, or that goes on to another field's value."""
    if not is_free_text(candidate.target.field) or QUOTED.search(scene.message.text):
        return False
    return any(
        found.end - found.start == len(part) and found.doubt <= 0.1
        for index, part in enumerate(re.split(r", | - |; ", candidate.value))
        for other in scene.targets
        if index or other.field.format in ("email", "phone")
        for found in values_in(other.field, part, scene.situation)
    )


def _is_ruled_out(candidate: Candidate, scene: Scene) -> bool:
    """As in "not pro" and "don't change it to pro". "Don't update" may still set `auto_update`."""
    field, message, clause = candidate.target.field, scene.message, scene.clause_of(candidate)
    if (
        field.kind != "bool"
        and not is_free_text(field)
        and asks_for_facts(message.text[clause.start : clause.end])
    ):
        return True
    if field.kind == "bool" and candidate.target.naming.title & {"updat", "chang", "switch"}:
        return False
    denied = not field.item and any(is_spoken_against(message.text, f.start, f.end) for f in candidate.finds)
    return denied or forbids_a_change(message.text[clause.start : clause.end])


def _is_stray(candidate: Candidate, scene: Scene) -> bool:
    """A value alone, typed while another field was asked for, is likelier a malformed answer."""
    elsewhere = bool(scene.situation.asked and candidate.finds) and not candidate.target.asked
    if elsewhere and RETRACTIONS.intersection(word.text for word in scene.message.words):
        elsewhere = not shows_value(candidate.target, scene.situation.assistant[-300:], scene.situation)
    return elsewhere and only_filler(scene.message.text, list(candidate.finds), scene.situation.root)


def _is_no_answer(candidate: Candidate, scene: Scene) -> bool:
    """ "I don't know", or a message that is all one question, is not offered as free text."""
    text, value = scene.message.text, candidate.value
    if not is_free_text(candidate.target.field) or not value or QUOTED.search(text):
        return False
    unsure = is_unsure(text) and len(scene.message.words) < 6 and not value.istitle()
    return unsure or (len(value) >= len(text) - 1 and len(scene.message.words) > 2 and is_question(text))


def of_turn(weighed: Weighed, choice: Choice) -> Features:
    """The evidence that the sure writes leave nothing out."""
    scene, written = weighed.scene, [candidate for candidate, _ in choice.sure]
    message, targets = scene.message, {candidate.target for candidate in written}
    used = [found for candidate in written for found in candidate.finds]
    known = scene.pool.question_stems.union(*(t.naming.title | t.naming.about for t in targets))
    loose = [
        w
        for w in message.words
        if w.stem and w.text not in FILLER and not any(f.start <= w.start < f.end for f in used)
    ]
    values = [
        *amounts_in(message.text, scene.situation.locale),
        *emails_in(message.text),
        *urls_in(message.text),
    ]
    busy = {scene.clause_of(candidate) for candidate in written}
    idle = [target for target in scene.targets if target not in targets]
    idle_heard = [scene.heard[target] for target in idle if target in scene.heard]
    return of_message(scene) | {
        "writes": len(written),
        "all_right": logit(math.prod(chance for _, chance in choice.sure)),
        "none_missed": logit(math.prod(1 - chance for _, chance in choice.unsure)),
        "idle_changed": logit(max((1 - heard.actions["none"] for heard in idle_heard), default=0)),
        "idle_prior": logit(max((scene.priors[target] for target in idle), default=0)),
        "unheard": logit(sum(scene.priors[target] for target in idle if target not in scene.heard)),
        "idle_named": max((scene.relevance(message.whole)[target].title for target in idle), default=0),
        "idle_asked": sum(target.asked for target in idle),
        "unread": sum(word.stem not in known for word in loose),
        "unread_values": sum(not found.doubt and not any(map(found.overlaps, used)) for found in values),
        "idle_words": max(
            (sum(w in loose for w in c.words) for c in message.clauses if c not in busy), default=0
        ),
    }


def may_settle(weighed: Weighed, choice: Choice) -> bool:
    """A question beside a write wants an answer. One that holds a write, as in "Thursday?", is a request."""
    starts = [found.start for candidate, _ in choice.sure for found in candidate.finds]
    questions = questions_in(weighed.scene.message.text)
    return bool(choice.sure) and all(any(start <= at < end for at in starts) for start, end in questions)


def decide(weighed: Weighed, ranker: Ranker) -> Reading:
    choice = choose(weighed, ranker.candidates.chances(weighed.features), ranker.write)
    reading = Reading({candidate.target.path: candidate.value for candidate, _ in choice.sure})
    if may_settle(weighed, choice) and ranker.turns.chances([of_turn(weighed, choice)])[0] >= ranker.settle:
        reading.settled = True
        return reading
    for candidate, chance in choice.unsure:
        target, readings = candidate.target, candidate.finds[0].readings if candidate.finds else ()
        if _is_no_answer(candidate, weighed.scene):
            continue
        if chance < ranker.suggest or candidate.value == target.stored or _is_stray(candidate, weighed.scene):
            continue
        if (
            target.field.choices
            and not candidate.finds
            and len(weighed.scene.message.words) == 1
            and (chance < 0.6 or len(weighed.scene.message.encoded.offsets) > 4)
        ):
            continue  # one word that is no member, or is spelt from many pieces: better to show the choices
        reading.suggested[target.path] = candidate.value
        if len(readings) > 1 and target.field.kind != "list" and candidate.action == "set":
            reading.ambiguous[target.path] = list(readings)
    return reading
