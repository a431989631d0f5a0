"""Makes more turns from the corpus: joined, interrupted, asked as the chat asks, and typed worse."""

from __future__ import annotations

import random
import re

from confiqure.playbook.fields import Json
from confiqure.playbook.values import UNSET, locate, value_at, with_value
from confiqure.reader.choices import BY_PLACE
from confiqure.reader.speech import leading_yes_or_no
from training.corpus import Sample
from training.templates import templated

JOINS = (", ", ", ", " and ", ", and ", ". ", ". also ", "; ", " + ", ", oh and ", ", plus ", " but ")
OPENERS = ("ok ", "hey, ", "oh and ", "please ", "can you ", "actually ", "btw ", "hmm ", "also ")
CLOSERS = (" please", " pls", " thanks", ".", "!", ", thanks", " for now", " thx")


def varied(sample: Sample, case: Json, chance: random.Random) -> Json:
    roll = chance.random()
    if roll < 0.2:
        case = templated(sample, chance) or case
    if roll < 0.04 or roll > 0.82:
        case = _joined(sample, case, chance)
    if chance.random() < 0.15:
        case = _interrupting(sample, case, chance)
    if chance.random() < 0.2:
        case = _asked_plainly(sample, case, chance)
    return {**case, "user": _retyped(case, chance)}


def with_fuller_record(sample: Sample, case: Json, chance: random.Random) -> Json:
    """Authors fill in only what a turn needs, so a stored value would give its field away.

    Real records are fuller, and people do ask for what is already so.
    """
    state = case["state"]
    for other in chance.sample(sample.cases, min(12, len(sample.cases))):
        for path, value in other["writes"].items():
            free = (
                path not in case["writes"]
                and path not in case["asked"]
                and path not in case.get("optional", {})
            )
            if free and value_at(state, path) is UNSET:
                state = with_value(state, locate(sample.root, path).steps, value)
    for path, value in case["writes"].items():
        if isinstance(value, bool) and chance.random() < 0.3:
            state = with_value(state, locate(sample.root, path).steps, value)
    return {**case, "state": state}


def _is_unprompted(case: Json) -> bool:
    return bool(case["writes"]) and not case["assistant"] and case["kind"] != "correction"


def _joined(sample: Sample, case: Json, chance: random.Random) -> Json:
    other = chance.choice([other for other in sample.cases if _is_unprompted(other)] or [case])
    touched = {*case["writes"], *case.get("optional", {}), *case["asked"]}
    if (
        touched & {*other["writes"], *other.get("optional", {})}
        or len(case["writes"]) + len(other["writes"]) > 3
    ):
        return case
    state = case["state"]
    for path in other["writes"]:
        state = with_value(state, locate(sample.root, path).steps, value_at(other["state"], path))
    text = (
        case["user"].rstrip(".!")
        + chance.choice(JOINS if case["writes"] else (". ", ". anyway "))
        + other["user"]
    )
    merged = {key: case.get(key, {}) | other.get(key, {}) for key in ("writes", "optional", "also")}
    kind = "relative" if "relative" in (case["kind"], other["kind"]) else "multi"
    return {**case, **merged, "state": state, "user": text, "kind": kind}


def _interrupting(sample: Sample, case: Json, chance: random.Random) -> Json:
    """The same command, typed while the chat waits for something else."""
    other = chance.choice([other for other in sample.cases if other["asked"]] or [case])
    if not _is_unprompted(case) or {*case["writes"], *case.get("optional", {})} & set(other["asked"]):
        return case
    return {**case, "asked": other["asked"], "assistant": other["assistant"]}


def _asked_plainly(sample: Sample, case: Json, chance: random.Random) -> Json:
    if len(case["asked"]) != 1:
        return case
    field = locate(sample.root, case["asked"][0]).field
    leans_on_wording = leading_yes_or_no(case["user"]) is not None or field.kind == "bool"
    if (leans_on_wording or BY_PLACE.search(case["user"])) and field.path in case["writes"]:
        return case
    wording = {"bool": "{}: yes or no?", "choice": "Which {} do you want?", "list": "What should be in {}?"}
    question = wording.get(field.kind, "What is the {}?").format(field.full_title.replace(":", "").lower())
    return {**case, "assistant": question}


def _retyped(case: Json, chance: random.Random) -> str:
    text, roll = case["user"], chance.random()
    values = str(case["writes"]).lower()
    loose = [match for match in re.finditer(r"\b[a-z]{6,}\b", text) if match[0] not in values]
    if loose and chance.random() < 0.1:
        at = chance.choice(loose).start() + chance.randrange(1, 4)
        text = text[:at] + text[at + 1 :]
    if roll < 0.12:
        return text.lower()
    if roll < 0.24:
        return text[:1].upper() + text[1:]
    if roll < 0.3 and _is_unprompted(case):
        return chance.choice(OPENERS) + text
    return text + chance.choice(CLOSERS) if roll < 0.38 and text[-1:].isalnum() else text
