"""Hiding what may be a secret in a typed message, before the message is stored or sent anywhere."""

from __future__ import annotations

import re

from confiqure.chat.phrasebook import fixed_command, trimmed
from confiqure.chat.step import Step
from confiqure.reader.speech import NEGATIONS, RETRACTIONS, is_unsure, yes_or_no
from confiqure.reader.words import words
from confiqure.rules.masking import HIDDEN, ODD_WORD, mask_typed

_ASKS = r"what|what's|whats|why|how|where|which|who|when"
_MAY_ASK = r"is|are|do|does|did|can|could|will|would|should|must|am"
_QUESTION = re.compile(
    rf"(?:(?:wait|sorry|but|and|so|hmm|ok)\W+)?(?:(?:{_ASKS})\b.*|(?:{_MAY_ASK}) .*\?)", re.I | re.S
)
_OUTRIGHT_QUESTION = re.compile(rf"(?:{_ASKS}) (?:{_MAY_ASK}) (?:i|you|we|it|this|that)\b", re.I)
_ORDER = re.compile(
    r"(?:please )?(?:set|turn|switch|change|make|enable|disable|clear|show|open|add|run)\b", re.I
)


def is_question(text: str) -> bool:
    plain = text.strip()
    return bool(_QUESTION.fullmatch(plain)) and (
        " " in plain or re.fullmatch(rf"(?:{_ASKS})\?+", plain, re.I) is not None
    )


def may_be_no_answer(step: Step, text: str) -> bool:
    """A refusal, a second thought or an order about a setting, typed where any text would do."""
    opening = words(text[:100])[:3]
    balking = (NEGATIONS | RETRACTIONS | {"stop", "quit", "exit", "cancel"}).intersection(opening)
    return bool(balking) or is_unsure(text[:60]) or yes_or_no(text) is not None or _is_an_order(step, text)


def screened(step: Step, text: str) -> str:
    names = [field.title.lower() for field in step.playbook.fields if field.secret]
    if _secret_was_asked_for(step, text, names) and not _plainly_something_else(step, text, names):
        return HIDDEN
    plain = [field.title for field in step.playbook.fields if not field.secret]
    hidden: str = step.scrub(mask_typed(text, names, plain))
    return hidden


def _secret_was_asked_for(step: Step, text: str, names: list[str]) -> bool:
    card = step.current
    asked = step.place(card.path) if card and card.path and "tool" not in card.kept else None
    if card and (card.kind == "secret" or (asked and asked.field.secret)):  # it may have just become one
        return True
    if not step.state.model_asked or _is_a_plain_answer(step, text):
        return False
    return any(name in step.state.assistant.lower() for name in [*names, "password", "api key"])


def _is_a_plain_answer(step: Step, text: str) -> bool:
    """A small number or a choice's member. The model may have spoken of a secret, and asked about these."""
    said = trimmed(text).casefold()
    members = (word for f in step.playbook.fields for m in f.choices for word in (str(m), f.label(m)))
    return bool(re.fullmatch(r"[0-9]{1,3}", said)) or said in map(str.casefold, members)


def _plainly_something_else(step: Step, text: str, names: list[str]) -> bool:
    if any(ODD_WORD.match(word) for word in text.split()):
        return False
    labels = [option["label"].casefold() for option in step.current.options] if step.current else []
    if fixed_command(text) or text.strip().casefold() in labels or yes_or_no(text) is False:
        return True
    if is_question(text):
        return text.rstrip().endswith("?") or bool(_OUTRIGHT_QUESTION.match(text.strip()))
    removal = re.fullmatch(r"(?:remove|clear|delete) (?:the|my|our) (.+)", trimmed(text).lower())
    return (removal is not None and removal[1] in names) or _is_an_order(step, text)


def _is_an_order(step: Step, text: str) -> bool:
    others = {word for f in step.playbook.fields if not f.secret for word in f.title.lower().split()}
    own = {word for f in step.playbook.fields if f.secret for word in f.title.lower().split()}
    return bool(_ORDER.match(text.strip())) and bool((others - own) & set(text.lower().split()))
