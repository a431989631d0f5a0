"""Lays a message, the last question and some fields out as the network's input. Training uses it too."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from confiqure.playbook.fields import Field
from confiqure.reader.encoder import Encoded, Floats, encode
from confiqure.reader.words import name_words, stems

ACTIONS = ("none", "set", "clear", "on", "off", "add", "remove", "swap", "all_but", "more", "less", "times")
"""What a message can do to a field."""
SORTS = ("bool", "number", "text", "choice", "email", "uri", "phone", "date", "time", "timezone", "country")
FLAGS = (
    *("message", "question", "field", "title", "option", "held", "in_message", "in_question", "capital"),
    *("digit", "asked", "other_asked", "list", "nullable", *SORTS),
)
FLAG = {name: index for index, name in enumerate(FLAGS)}
PAIR_FLAGS = ("in_title", "in_description", "in_option", "in_value")
MAX_OPTIONS = 14
QUESTION_WORDS = 20
DESCRIPTION_WORDS = 18


@dataclass
class Shown:
    """A field as the network sees it: its title, its description, then its options."""

    encoded: Encoded
    flags: Floats
    options: list[tuple[Any, list[int]]]
    """Each member with its tokens."""
    parts: list[set[str]]
    """The stems of the title, of the description and of the options."""


@dataclass
class Layout:
    inputs: dict[str, Any]
    starts: list[int]
    """Where each field's tokens begin."""


def sort_of(field: Field) -> str:
    """The kind of value that a field, or each item of it, takes."""
    field = field.item or field
    if field.kind in ("int", "number", "decimal"):
        return "number"
    return field.format or "text" if field.kind == "text" else field.kind


def sort_number(field: Field) -> int:
    return SORTS.index(sort) if (sort := sort_of(field)) in SORTS else len(SORTS)


def show(field: Field, *, described: bool = True) -> Shown:
    title = ", ".join([field.full_title, *field.aliases[:4]])
    description = " ".join(field.description.split()[:DESCRIPTION_WORDS]) if described else ""
    text = about = f"{title}. {description}" if description else title
    holder = field.item or field
    ranges: list[tuple[Any, int, int]] = []
    for member in holder.choices if holder.kind == "choice" and len(holder.choices) <= MAX_OPTIONS else []:
        text += ", " if ranges else ": "
        name = " ".join(name_words(holder.label(member))) or str(member)
        ranges.append((member, len(text), len(text) + len(name)))
        text += name
    encoded = encode(text, 96)
    encoded.embedding  # noqa: B018 - computed while the closing marker is still there
    encoded.offsets, encoded.states = encoded.offsets[:-1], encoded.states[:-1]
    flags = np.zeros((len(encoded.offsets), len(FLAGS)), np.float32)
    facts = ["field", sort_of(field), "list" * (field.item is not None), "nullable" * field.nullable]
    flags[:, [FLAG[fact] for fact in facts if fact in FLAG]] = 1
    flags[encoded.tokens_in(0, len(title)), FLAG["title"]] = 1
    flags[encoded.tokens_in(len(about), len(text)), FLAG["option"]] = 1
    options = [(member, tokens) for member, *span in ranges if (tokens := encoded.tokens_in(*span))]
    return Shown(encoded, flags, options, [set(stems(p)) for p in (title, description, text[len(about) :])])


@functools.lru_cache(maxsize=256)
def encode_question(assistant: str) -> Encoded:
    return encode(" ".join(assistant[-400:].split()[-QUESTION_WORDS:]), 48)


def lay_out(
    message: Encoded, question: Encoded, fields: Sequence[tuple[Shown, bool, Any]], any_asked: bool
) -> Layout:
    """Each field comes with whether it was asked for, and with its present value."""
    said, asked_about = set(message.stems) - {""}, set(question.stems) - {""}
    flags = [_message_flags(message, asked_about), _text_flags(question, "question", said)[1:-1]]
    states = [message.states, question.states[1:-1]]
    pairs = np.zeros((len(fields), len(message.offsets), len(PAIR_FLAGS)), np.float32)
    for index, (shown, asked, value) in enumerate(fields):
        own = shown.flags + _text_flags(shown.encoded, "asked" if asked else "other_asked", said)
        own[:, FLAG["other_asked"]] *= any_asked
        own[:, FLAG["in_question"]] = [word in asked_about for word in shown.encoded.stems]
        for member, tokens in shown.options:
            own[tokens, FLAG["held"]] = isinstance(value, list) and member in value
        held = set() if value is None or isinstance(value, bool) else set(stems(str(value)[:2000]))
        pairs[index] = [[word in part for part in (*shown.parts, held)] for word in message.stems]
        flags.append(own)
        states.append(shown.encoded.states)
    lengths = [len(part) for part in states]
    inputs = {
        "states": np.concatenate(states),
        "flags": np.concatenate(flags),
        "segments": np.repeat(np.array([0, 0, *range(1, len(fields) + 1)], np.int64), lengths),
        "pairs": pairs,
    }
    return Layout(inputs, np.cumsum(lengths)[1:-1].tolist())


def _text_flags(encoded: Encoded, role: str, said: set[str]) -> Floats:
    flags = np.zeros((len(encoded.offsets), len(FLAGS)), np.float32)
    flags[:, FLAG[role]] = 1
    flags[:, FLAG["in_message"]] = [word in said for word in encoded.stems]
    return flags


def _message_flags(message: Encoded, asked_about: set[str]) -> Floats:
    flags = _text_flags(message, "message", set())
    pieces = [message.text[start:end] for start, end in message.offsets]
    flags[:, FLAG["in_question"]] = [word in asked_about for word in message.stems]
    flags[:, FLAG["capital"]] = [piece[:1].isupper() and not message.text.isupper() for piece in pieces]
    flags[:, FLAG["digit"]] = [piece[:1].isdigit() for piece in pieces]
    return flags
