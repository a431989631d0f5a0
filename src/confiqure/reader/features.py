"""The evidence for each candidate, as the numbers that the ranker weighs."""

from __future__ import annotations

from confiqure.playbook.values import UNSET
from confiqure.reader import speech
from confiqure.reader.answers import FILLER
from confiqure.reader.candidates import Candidate
from confiqure.reader.context_features import of_context
from confiqure.reader.finders import is_free_text
from confiqure.reader.kind_features import of_kind
from confiqure.reader.layout import ACTIONS, sort_number
from confiqure.reader.message import Clause
from confiqure.reader.ranker import Features
from confiqure.reader.scene import Scene, doubt_of, logit, value_chance
from confiqure.reader.scoring import comparable
from confiqure.reader.shortlisting import shows_value
from confiqure.reader.targets import Target, in_bounds
from confiqure.reader.words import STOP_WORDS, stems, vocabulary

SETTING_ASIDE = vocabulary("not from than was were of instead except no")
ADDING = vocabulary("add also too plus include another well additionally either")
NARROWING = vocabulary("only just solely exclusively")
SHIFTING = vocabulary("by more less extra another fewer earlier later longer shorter up down off")
RAISING = vocabulary(
    "more extra another add increase raise bump up longer later extend higher plus further warmer"
)
LOWERING = vocabulary(
    "less fewer cut reduce lower drop down off shorter earlier sooner knock decrease shave shorten minus"
)
REMOVING = speech.TURNING_OFF | vocabulary("rid out take lose anymore unblock minus left")
REPLACING = vocabulary("swap replace instead switch rather")
KEEPING = vocabulary("keep leave stay stays same unchanged remain still touch")


def describe(pairs: list[tuple[Candidate, float]], scene: Scene) -> list[Features]:
    shared = of_message(scene)
    history = {target: _of_history(target, scene) for target in {candidate.target for candidate, _ in pairs}}
    return [
        shared
        | _of_network(candidate, belief, pairs, scene)
        | _of_field(candidate, pairs, scene)
        | _of_value(candidate, pairs, scene)
        | _of_surroundings(candidate, scene)
        | of_kind(candidate, scene)
        | history[candidate.target]
        | context
        for (candidate, belief), context in zip(pairs, of_context(pairs, scene), strict=True)
    ]


def of_message(scene: Scene) -> Features:
    text, said = scene.message.text, [word.text for word in scene.message.words]
    opening = speech.leading_yes_or_no(text)
    return {
        "words": len(said),
        "clauses": len(scene.message.clauses),
        "question": speech.is_question(text),
        "unsure": speech.is_unsure(text),
        "hedges": len(speech.HEDGES.intersection(said)),
        "retractions": len(speech.RETRACTIONS.intersection(said)),
        "opening": 0 if opening is None else 1 if opening else -1,
        "asked_count": len(scene.situation.asked),
        "prompted": bool(scene.situation.assistant),
        "changes": sum(1 - heard.actions["none"] for heard in scene.heard.values()),
    }


def _rivals(
    candidate: Candidate, pairs: list[tuple[Candidate, float]], scene: Scene
) -> list[tuple[Candidate, float]]:
    """Other fields' candidates that rest on the same words."""
    clause = scene.clause_of(candidate)
    return [
        (other, belief)
        for other, belief in pairs
        if other.target is not candidate.target
        and (
            any(a.overlaps(b) for a in candidate.finds for b in other.finds)
            if candidate.finds
            else scene.clause_of(other) is clause
        )
    ]


def _of_network(
    candidate: Candidate, belief: float, pairs: list[tuple[Candidate, float]], scene: Scene
) -> Features:
    heard = scene.heard[candidate.target]
    own = max(
        (b for other, b in pairs if other.target is candidate.target and other is not candidate), default=0
    )
    rival = max((b for _, b in _rivals(candidate, pairs, scene)), default=0)
    others = [1 - h.actions["none"] for target, h in scene.heard.items() if target is not candidate.target]
    asked = [1 - h.actions["none"] for t, h in scene.heard.items() if t.asked and t is not candidate.target]
    tokens = [token for found in candidate.finds for token in heard.message.tokens_in(found.start, found.end)]
    return {
        "belief": logit(belief),
        "changed": logit(1 - heard.actions["none"]),
        "action_share": logit(heard.actions[candidate.action] / max(1 - heard.actions["none"], 1e-6)),
        "value_chance": logit(value_chance(candidate, heard)),
        "inside": float(heard.inside[tokens].mean()) if tokens else -1,
        "inside_elsewhere": float(heard.inside.sum() - heard.inside[tokens].sum()),
        "own_margin": logit(belief) - logit(own),
        "rival": logit(rival),
        "rival_margin": logit(belief) - logit(rival),
        "field_margin": logit(1 - heard.actions["none"]) - logit(max(others, default=0)),
        "asked_changed": max(asked, default=-1),
    }


def _of_field(candidate: Candidate, pairs: list[tuple[Candidate, float]], scene: Scene) -> Features:
    target, clause = candidate.target, scene.clause_of(candidate)
    near, whole = scene.relevance(clause), scene.relevance(scene.message.whole)
    able = {
        other.target
        for other, _ in _rivals(candidate, pairs, scene)
        if in_bounds(other.target.field, other.value)
    }
    rest = [t for t in scene.targets if t is not target]
    return {
        "prior": logit(scene.priors[target]),
        "prior_lead": logit(scene.priors[target]) - logit(max((scene.priors[t] for t in rest), default=0)),
        "able_prior": logit(max((scene.priors[t] for t in able), default=0)),
        "asked": target.asked,
        "sort": sort_number(target.field),
        "list": target.field.kind == "list",
        "meaning": whole[target].meaning,
        "near_meaning": near[target].meaning,
        "title": whole[target].title,
        "near_title": near[target].title,
        "near_about": near[target].about,
        "named": near[target].named,
        "score": near[target].score,
        "lead": whole[target].score - max((whole[t].score for t in rest), default=0),
        "near_lead": near[target].score - max((near[t].score for t in rest), default=0),
        "able": len(able),
        "able_asked": any(other.asked for other in able),
        "able_lead": near[target].score - max((near[t].score for t in able), default=-0.5),
        "able_title_lead": near[target].title - max((near[t].title for t in able), default=0),
        "in_question": len(target.naming.title.intersection(scene.pool.question_stems)),
    }


def _of_value(candidate: Candidate, pairs: list[tuple[Candidate, float]], scene: Scene) -> Features:
    target, finds = candidate.target, candidate.finds
    own = {f.start for other, _ in pairs if other.target is target for f in other.finds if f.doubt < 0.3}
    typed = not is_free_text(target.field)
    return {
        "action": ACTIONS.index(candidate.action),
        "doubt": doubt_of(candidate),
        "readings": len(finds[0].readings) if finds else 0,
        "reading": candidate.reading,
        "by_place": any(found.unit == "place" for found in finds),
        "unchanged": comparable(candidate.value) == comparable(target.value),
        "empty_before": target.value in (None, []),
        "null": candidate.value is None,
        "nullable": target.field.nullable,
        "values_before": sum(start < finds[0].start for start in own) if finds and typed else -1,
        "values_after": sum(start >= finds[-1].end for start in own) if finds and typed else len(own) * typed,
        "covered": sum(found.end - found.start for found in finds) / len(scene.message.text),
    }


def _of_surroundings(candidate: Candidate, scene: Scene) -> Features:
    message, naming, finds = scene.message, candidate.target.naming, candidate.finds
    clause = scene.clause_of(candidate)
    start, end = (finds[0].start, finds[-1].end) if finds else (clause.start, clause.end)
    outside = [w for w in clause.words if not any(f.start <= w.start < f.end for f in finds)]
    known = naming.title | naming.about | scene.pool.question_stems
    near = {word.text for word in outside}
    hits = [word for word in message.words if word.stem in naming.title]
    gaps = [sum(min(hit.end, end) <= w.start < max(hit.start, start) for w in message.words) for hit in hits]
    before, after = message.before(start, 2), message.after(end, 1)
    return {
        "unread": sum(bool(w.stem) and w.stem not in known and w.text not in FILLER for w in outside),
        "title_gap": min(gaps, default=30),
        "set_aside": bool(SETTING_ASIDE.intersection(before)),
        "after_to": before[-1:] == ["to"],
        "next_is_known": bool(after) and bool(known.intersection(stems(after[0]))),
        "next_is_content": bool(after) and after[0] not in STOP_WORDS and end < clause.end - 1,
        "retracted": bool(speech.RETRACTIONS.intersection(message.after(end, 30))),
        "retracting": bool(speech.RETRACTIONS.intersection(message.before(start, 4))),
        "near_negations": len(near & speech.NEGATIONS),
        "near_turning_off": len(near & speech.TURNING_OFF),
        "near_hedges": len(near & speech.HEDGES),
        "near_question": speech.is_question(message.text[clause.start : clause.end]),
        "adding": bool(near & ADDING),
        "narrowing": bool(near & NARROWING),
        "shifting": bool(near & SHIFTING),
        "keeping": bool(near & KEEPING),
        "verb_agrees": _verb_agrees(candidate, clause, scene),
        "title_before": sum(w.stem in naming.title | naming.about for w in outside if w.end <= start),
        "title_after": sum(w.stem in naming.title | naming.about for w in outside if w.start >= end),
    }


def _verb_agrees(candidate: Candidate, clause: Clause, scene: Scene) -> int:
    """1 if the clause's own words ask for this action, -1 if for another, and 0 if they say nothing."""
    said, target = {word.text for word in clause.words}, candidate.target
    named = [value for found in candidate.finds for value in found.readings]
    if target.field.kind == "list" and target.held:
        old, new = any(v in target.held for v in named), any(v not in target.held for v in named)
        cues = {
            "set": said & NARROWING,
            "swap": old and new and said & (REPLACING | REMOVING),
            "remove": old and not new and not said & NARROWING,
            "add": new and not old and not said & (NARROWING | REPLACING),
            "all_but": said & {"except", "but"} and said & {"all", "everything", "every"},
            "clear": not named and said & REMOVING,
        }
    elif target.field.kind not in ("bool", "list"):
        lead = scene.message.before(candidate.finds[0].start, 1) if candidate.finds else ["to"]
        relative = lead not in (["to"], ["at"], ["from"], ["than"])
        cues = {
            "more": relative and said & RAISING and not said & LOWERING,
            "less": relative and said & LOWERING,
            "times": said & {"double", "twice", "triple", "halve", "half"},
            "clear": not candidate.finds and said & REMOVING,
        }
    else:
        return 0
    return 1 if cues.get(candidate.action) else -any(cues.values())


def _of_history(target: Target, scene: Scene) -> Features:
    """A correction follows a message that shows the old value, or repeats that value itself."""
    if target.stored in (UNSET, None) or target.field.kind == "bool":
        return {}
    return {
        "just_saved": shows_value(target, scene.situation.assistant[-300:], scene.situation),
        "names_old_value": shows_value(target, scene.message.text, scene.situation),
    }
