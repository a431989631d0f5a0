"""Keeping secrets out of text: those that we hold, and those that people type into the chat box."""

from __future__ import annotations

import base64
import html
import json
import re
import traceback
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote, quote_plus

from pydantic import ValidationError

HIDDEN = "[hidden]"
SHORTEST = 4
"""A shorter secret is hidden only where it stands as a whole word."""

TOKEN_SHAPES = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|\Z)"
    r"|\b(?:[sr]k_(?:live|test)_|sk-|whsec_|cqk_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|shp(?:at|ss|ca)_|npm_"
    r"|hf_|AIza|SG\.|ya29\.)[\w.-]{12,}"
    r"|\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"
    r"|\beyJ[\w-]{8,2000}\.[\w-]{8,}\.[\w-]*"
    r"|(?<=[Bb]earer )[\w.~+/=-]{16,}"
    r"|otpauth://\S+",
    re.DOTALL,
)
QUOTED_INPUT = re.compile(r"input_value=.{0,200}?, (?=input_type)")
"""Pydantic's errors quote their input with its middle cut out, so a search for the whole secret misses it."""
URL_PASSWORD = re.compile(r"(://[^\s/:@]{0,200}:)[^\s/]{1,200}(?=@)")
SURE_WORDS = r"pass(?:word|wd|code|phrase)|pwd?|(?:api|access|secret|private)[ _-]?(?:key|token)"
"""Whatever is said to be one of these is hidden. After the next ones, it must also look like a secret."""
MAYBE_WORDS = r"pass|pin|secret|token"
LINK = r"\s{0,9}[:=]\s{0,9}|(?:['’]s|\s{1,9}(?:is now|is|was|to|should be|will be))(?::\s{0,9}|\s{1,9})"
ODD_WORD = re.compile(
    r"(?!https?:|\S+@\S+\.\w)(?=\S{6})\S*(?:[a-zA-Z][\d!#$%^&*@]\S|[a-zA-Z]\d|\d[a-zA-Z]\S*\d)"
)
PLAIN_WORDS = re.compile(
    r"(?:not?|wrong|right|correct|incorrect|required|optional|expired|missing|set|empty|too|the|an?|still"
    r"|already|stored|saved|safe|secure|needed|changed|invalid|valid|now|on|off|ok|okay|fine|being|going|in"
    r"|something|be|and|or|for|please|again|later|first|is|was|to|reset|length|policy|expiry|expires?|field"
    r"|min(?:imum)?|max(?:imum)?|rotation|history|login|enabled|disabled|it|this|that|my|me)[.,!?]?(?:\s|$)",
    re.IGNORECASE,
)


def mask_typed(text: str, names: Iterable[str] = ()) -> str:
    """Hide known token shapes, and what follows "my password is". `names` are the class's own secrets."""
    text = URL_PASSWORD.sub(rf"\1{HIDDEN}", TOKEN_SHAPES.sub(HIDDEN, text))
    sure = "|".join([*(re.escape(name).replace(r"\ ", "[ _-]?") for name in names), SURE_WORDS])
    told = re.compile(
        rf"(?<![a-z0-9])(?:(?P<sure>{sure})|(?P<maybe>{MAYBE_WORDS}))\b"
        rf"(?:(?: (?:for|of|on|at)(?: \S{{1,80}}){{1,4}}?)?(?P<link>{LINK})|[ \t]{{1,9}}(?:- )?)(?=\S)",
        re.IGNORECASE,
    )
    for match in told.finditer(text):
        rest = text[match.end() : match.end() + 400]
        odd = any(ODD_WORD.match(word) for word in rest.split()[: 4 if match["link"] else 1])
        digits = (match["sure"] or match["maybe"].lower() == "pin") and re.match(r"\d{4}", rest)
        stated = match["sure"] and match["link"] and not PLAIN_WORDS.match(rest)
        if (odd or digits or stated) and not rest.startswith(HIDDEN):
            return text[: match.end()] + HIDDEN  # all the rest, since a passphrase may hold anything
    return text


class Scrubber:
    """Hides given secrets, also in the encodings that HTTP clients and error messages put them in."""

    def __init__(self, secrets: Iterable[str]) -> None:
        forms = {form for secret in secrets if secret for form in _spellings(secret)}
        longest_first = sorted(forms, key=len, reverse=True)
        parts = [re.escape(f) if len(f) >= SHORTEST else rf"\b{re.escape(f)}\b" for f in longest_first]
        self._pattern = re.compile("|".join(parts), re.IGNORECASE) if parts else None

    def __call__(self, value: Any) -> Any:
        if self._pattern is None:
            return value
        if isinstance(value, dict):
            return {self(key): self(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self(item) for item in value]
        if isinstance(value, str):
            return self._pattern.sub(HIDDEN, QUOTED_INPUT.sub("", value))
        return HIDDEN if type(value) is int and self._pattern.fullmatch(str(value)) else value

    def trace(self, error: BaseException) -> str:
        """A traceback fit for a log. Pydantic's errors quote their input, cut short, so they are left out."""
        lines: list[str] = []
        cause: BaseException | None = error
        while cause is not None and len(lines) < 200:
            said = str(cause)
            if isinstance(cause, ValidationError):
                said = "; ".join(f"{e['loc']}: {e['type']}" for e in cause.errors())
            said = QUOTED_INPUT.sub("", said)
            lines = [*traceback.format_tb(cause.__traceback__), f"{type(cause).__name__}: {said}\n", *lines]
            cause = cause.__cause__ or cause.__context__
        return str(self("".join(lines)))


def _spellings(secret: str) -> set[str]:
    raw = secret.encode()
    forms = {secret, secret.strip(), quote(secret), quote(secret, safe=""), quote_plus(secret)}
    forms |= {json.dumps(secret)[1:-1], repr(secret)[1:-1], repr(raw)[2:-1], html.escape(secret)}
    if len(raw) >= 6:
        forms |= {raw.hex(), base64.b64encode(raw).decode().rstrip("=")}
        for shift in range(3):  # inside longer base64, as in a Basic header, it falls on one of three offsets
            whole = raw[shift : len(raw) - (len(raw) - shift) % 3]
            forms |= {encode(whole).decode() for encode in (base64.b64encode, base64.urlsafe_b64encode)}
    return forms - {""}
