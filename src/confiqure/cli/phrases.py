"""`confiqure phrases`: the catalog of all that the engine and the widget say."""

from __future__ import annotations

import json
from pathlib import Path

import typer

PACKAGE = Path(__file__).parent.parent


def catalog() -> list[str]:
    from babel.messages.extract import extract_from_file

    sources = [
        ("python", "say", PACKAGE.rglob("*.py")),
        ("javascript", "t", (PACKAGE / "web" / "static").glob("*.js")),
    ]
    return sorted(
        {
            str(phrase)
            for language, function, files in sources
            for file in files
            for _, phrase, *_ in extract_from_file(language, file, {function: None})
        }
    )


def phrases() -> None:
    """Print every phrase as JSON, ready to translate and pass as App(translations={"de": ...})."""
    typer.echo(json.dumps(dict.fromkeys(catalog(), ""), ensure_ascii=False, indent=2))
