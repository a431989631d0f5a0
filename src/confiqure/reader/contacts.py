"""Email addresses, web addresses and phone numbers."""

from __future__ import annotations

import functools
import re

import phonenumbers

from confiqure.reader.found import Found, longest

HOST = r"(?:[^\W_][\w-]{0,62}\.){1,8}[^\W\d_]{2,24}"
EMAIL = re.compile(rf"(?<![\w.%+@-])\w[\w.%+'-]{{0,63}}@{HOST}(?![\w@-])")
DOT = r" [(\[]?dot[)\]]? "
SPOKEN_EMAIL = re.compile(
    rf"\b([\w.+-]{{1,64}}) [(\[]?(?:at|@)[)\]]? ((?:[\w-]{{1,63}}(?:\.|{DOT})){{1,4}}[a-z]{{2,10}})\b", re.I
)
URL = re.compile(
    rf"(?<![\w@./-])(?:[a-z][a-z0-9+]{{1,15}}://\w[^\s<>\"]*|{HOST}(?::\d+)?(?:[/?][^\s<>\"]*)?(?![\w@-]))",
    re.I,
)
PHONE = re.compile(r"(?<![\w+])\(?\+?\(?[0-9](?:[ ()./-]{0,2}[0-9]){6,16}(?![0-9])")
NORTH_AMERICAN = re.compile(r"(1[ .-]?)?\(?[0-9]{3}[) .-]+[0-9]{3}[ .-][0-9]{4}")


@functools.lru_cache(maxsize=64)
def emails_in(text: str) -> list[Found]:
    typed = [Found(*match.span(), (_email(*match[0].rsplit("@", 1)),)) for match in EMAIL.finditer(text)]
    spoken = [
        Found(*match.span(), (_email(match[1], re.sub(DOT, ".", match[2].lower())),), 0.2)
        for match in SPOKEN_EMAIL.finditer(text)
        if re.search(rf"{DOT}| @ |at[)\]]", match[0], re.I)
    ]
    return typed + [found for found in spoken if not any(found.overlaps(other) for other in typed)]


def _email(name: str, host: str) -> str:
    return f"{name.lower() if name.isupper() else name}@{host.lower()}"


@functools.lru_cache(maxsize=64)
def urls_in(text: str) -> list[Found]:
    finds = []
    for match in URL.finditer(text):
        url = match[0].rstrip(".,;:!?'" + ("" if "(" in match[0] else ")"))
        found = Found(match.start(), match.start() + len(url), (url if "://" in url else f"https://{url}",))
        if "://" in url or not any(found.overlaps(email) for email in emails_in(text)):
            finds.append(found)
    return finds


@functools.lru_cache(maxsize=64)
def phones_in(text: str, region: str | None) -> list[Found]:
    """In E.164. With no region known, a number with no country code is sure only in the 3-3-4 shape."""
    finds = []
    for match in PHONE.finditer(text):
        typed = re.sub(r"^00 ?(?=[1-9])", "+", match[0])
        try:
            number = phonenumbers.parse(typed, region or "US")
        except phonenumbers.NumberParseException:
            continue
        if phonenumbers.is_possible_number_with_reason(number) == phonenumbers.ValidationResult.IS_POSSIBLE:
            placed = region or "+" in typed or NORTH_AMERICAN.fullmatch(typed)
            value = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
            finds.append(Found(*match.span(), (value,), 0 if placed else 0.5))
    return longest(finds)
