"""Keeping secrets out of text: those that we hold, and those that people type into the chat box."""

from __future__ import annotations

import base64
import html
import json
import re
import traceback
from collections.abc import Iterable
from itertools import islice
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
SURE_WORDS = (
    r"pass(?:word|wd|code|phrase)|pwd?|(?:api|access|secret|private)[ _-]?(?:key|token)|client[ _-]?secret"
    r"|passwort|kennwort|contrase[ñn]a|mot de passe|senha|wachtwoord"
)
"""Whatever is said to be one of these is hidden. After the next ones, it must also look like a secret."""
MAYBE_WORDS = r"pass|pin|secret|token|credentials|(?:2fa|totp|otp) code"
WHICH = r" (?:for|of|on|at|i|we)(?: \S{1,80}){1,6}?"
LINK = (
    r"[\"']?\s{0,9}(?:->|=>|[:=])\s{0,9}"
    r"|(?:['’]s|\s{1,9}(?:is now|is|was|to|as|should be|will be|ist|est?|é))(?::\s{0,9}|\s{1,9})"
)
CHANGING = re.compile(r"\b(?:set|reset|change|update|switch|save|store)\b", re.IGNORECASE)
ODD_WORD = re.compile(
    r"(?!https?:|\S{1,200}@\S{1,200}\.\w)(?=\S{6})\S*(?:[a-zA-Z][\d!#$%^&*@]\S|[a-zA-Z]\d|\d[a-zA-Z]\S*\d|\w{20})"
)
_SMALL = (
    r"not?|too|the|an?|still|already|now|on|off|being|going|in|at|by|as|with|every|something|be|and|or|but|for"
    r"|please|again|later|first|is|was|to|it|this|that|my|me|never|always|only|case|so|when|if|since|after"
)
_STATES = (
    r"wrong|right|correct|incorrect|required|mandatory|optional|expire[ds]?|expiring|missing|set|empty|stored"
    r"|saved|safe|secure|needed|changed|invalid|valid|ok|okay|fine|reset|enabled|disabled|true|false|yes"
    r"|encrypted|hidden|gone|lost|different|compromised|leaked|weak|strong"
)
PLAIN_WORDS = re.compile(
    rf"(?:(?:{_STATES}|[a-z]{{2,20}}(?:ed|ing)(?= )|sent) (?:{_SMALL})|{_SMALL})(?:[.,!?]?(?:\s|$))"
    rf"|(?:{_STATES})(?:[.,!?]+\s|[.,!?]*$)|\d{{1,3}} (?:char|digit|letter|day|week|month)",
    re.IGNORECASE,
)
"""Talk about a secret, as against the secret: "correct" and "rejected by", but not "correct horse"."""
NEAR = 6
A_QUANTITY = re.compile(r"[0-9]{1,4}-?[a-z]{1,10}[.,!?]*")
_APART = "\0"
"""Put between a title's letters while masking. No message holds it."""
POINTING = re.compile(r"(?:what|where|which|how|why|when|who|here|there|this|that|it)\W*", re.IGNORECASE)


def mask_typed(text: str, names: Iterable[str] = (), plain: Iterable[str] = ()) -> str:
    """Hide known token shapes, and what follows "my password is".

    `names` are the class's own secrets, and `plain` its other fields: a "project key" announces nothing.
    """
    text = URL_PASSWORD.sub(rf"\1{HIDDEN}", TOKEN_SHAPES.sub(HIDDEN, text))
    names = list(names)
    maybe = MAYBE_WORDS + ("|key" if any(name.endswith(" key") for name in names) else "")
    sure = "|".join([*(re.escape(name).replace(r"\ ", "[ _-]?") for name in names), SURE_WORDS])
    talk = [title for title in plain if " " in title and re.search(rf"\b(?:{sure}|{maybe})\b", title, re.I)]
    for title in talk:
        text = re.sub(rf"\b{re.escape(title)}\b", lambda m: _APART.join(m[0]), text, flags=re.IGNORECASE)
    masked = _hide_before(_hide_near(_hide_after(text, sure, maybe), sure), sure)
    return masked.replace(_APART, "") if talk else masked


def _hide_after(text: str, sure: str, maybe: str) -> str:
    told = re.compile(
        rf"(?<![a-z0-9])(?:(?P<sure>{sure})|(?P<maybe>{maybe}))\b"
        rf"(?:(?:{WHICH})?(?P<link>{LINK})|,?\s{{1,9}}(?:- )?)(?=\S)",
        re.IGNORECASE,
    )
    for match in told.finditer(text):
        rest, link = text[match.end() : match.end() + 400], (match["link"] or "").strip().lower()
        odd = any(ODD_WORD.match(word) for word in rest.split()[: 4 if link else 1])
        numeric = match["sure"] or match["maybe"].lower().endswith(("pin", "code"))
        # "I need the password to log in" states none.
        states = link and (link not in ("to", "as") or CHANGING.search(text[: match.start()][-80:]))
        stated = match["sure"] and states and not PLAIN_WORDS.match(rest)
        if (odd or stated or (numeric and re.match(r"\d{4}", rest))) and not rest.startswith(HIDDEN):
            return text[: match.end()] + HIDDEN  # all the rest, since a passphrase may hold anything
    return text


def _hide_near(text: str, sure: str) -> str:
    """A word that looks like a secret, soon after one is spoken of: "we changed the password, it's now X"."""
    for match in re.finditer(rf"(?<![a-z0-9])(?:{sure})\b\S{{0,9}}", text, re.IGNORECASE):
        for word in islice(re.finditer(r"\S+", text[match.end() :][:400]), NEAR):
            if ODD_WORD.match(word[0]) and _APART not in word[0] and not A_QUANTITY.fullmatch(word[0]):
                return text[: match.end() + word.start()] + HIDDEN
    return text


def _hide_before(text: str, sure: str) -> str:
    """As in "hunter2 is my password" and "use hunter2 as the password"."""
    for match in re.finditer(
        rf"(?: is| as| for|,) (?:my|our|the) (?:new )?(?:{sure})\b", text, re.IGNORECASE
    ):
        words = text[: match.start()][-400:].split()
        if match[0].lower().startswith(" as") and re.match(r"[.!]*$|, ", text[match.end() :][:9]):
            words = words[-1:] if {"use", "set", "try", "save"} & set(map(str.lower, words[-2:])) else words
        alone = (
            len(words) == 1
            and match[0].lower().startswith((" is", " as"))
            and not POINTING.fullmatch(words[0])
        )
        if words and (alone or ODD_WORD.match(words[-1])):
            return HIDDEN + text[match.start() :]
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
