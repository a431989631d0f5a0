"""A Java regular expression as a JSON Schema pattern, which is in JavaScript's dialect."""

from __future__ import annotations

import re

import jsonschema_rs

FLAGS = {"CASE_INSENSITIVE": "i", "MULTILINE": "m", "DOTALL": "s", "UNICODE_CASE": ""}
RANGES = {
    r"\p{Lower}": "a-z",
    r"\p{Upper}": "A-Z",
    r"\p{Alpha}": "a-zA-Z",
    r"\p{Digit}": "0-9",
    r"\p{Alnum}": "a-zA-Z0-9",
    r"\p{XDigit}": "0-9a-fA-F",
    r"\p{ASCII}": r"\x00-\x7f",
    r"\p{Graph}": "!-~",
    r"\p{Print}": " -~",
    r"\p{Punct}": r"!-/:-@\[-`{-~",
    r"\p{Blank}": r" \t",
    r"\p{Space}": r"\s",
}
"""Java's POSIX classes are ASCII only."""
TOKEN = re.compile(r"\\Q.*?(?:\\E|$)|\\[pP]\{\w+\}|\\.|&&|.", re.DOTALL)
SHORTHAND = re.compile(r"\\[wWdDsSpP]")


def json_pattern(written: str, flags: list[str]) -> str:
    """Java matches the whole value, and JSON Schema any part of it. Raises `ValueError` or `KeyError`."""
    pattern = _translated(written)
    if not re.fullmatch(r"\^[^|]*[^\\|]\$", pattern):
        pattern = f"^(?:{pattern})$"
    if letters := "".join(FLAGS[flag] for flag in flags):
        pattern = f"(?{letters}){pattern}"
    jsonschema_rs.Draft202012Validator({"pattern": pattern}, offline=True)
    return pattern


def _translated(written: str) -> str:
    pieces, in_brackets, before = [], False, ""
    for token in TOKEN.findall(written):
        if in_brackets and token in ("[", "&&"):
            raise ValueError("unions and intersections of classes")
        if token.startswith(r"\Q"):
            pieces.append(re.escape(token[2:].removesuffix(r"\E")))
        elif token in RANGES:
            pieces.append(RANGES[token] if in_brackets else f"[{RANGES[token]}]")
        else:  # in `[\w-.]`, Java takes the dash as itself
            pieces.append(r"\-" if in_brackets and token == "-" and SHORTHAND.match(before) else token)
        in_brackets, before = token == "[" or (in_brackets and token != "]"), token
    return "".join(pieces)
