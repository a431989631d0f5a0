"""The engine's own phrases. Each is written in English where it is used, and that text is its key."""

from __future__ import annotations

from collections.abc import Mapping
from contextvars import ContextVar

Translations = Mapping[str, Mapping[str, str]]
"""By locale, then by English phrase."""

in_use: ContextVar[Mapping[str, str] | None] = ContextVar("phrases", default=None)


def say(phrase: str, /, **values: object) -> str:
    """The phrase in the current user's language. The host's titles and messages may be translated too."""
    translated = (in_use.get() or {}).get(phrase) or phrase
    return translated.format(**values) if values else translated


def for_locale(translations: Translations, locale: str | None) -> dict[str, str]:
    """`pt-BR` takes the phrases of `pt`, and its own over those."""
    tag = (locale or "").replace("_", "-").lower()
    known = {name.replace("_", "-").lower(): phrases for name, phrases in translations.items()}
    return {**known.get(tag.split("-")[0], {}), **known.get(tag, {})}
