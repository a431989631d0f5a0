"""`confiqure chat`: the same conversation in a terminal."""

from __future__ import annotations

import asyncio
from typing import Annotated

import typer

from confiqure.cli.targets import DatabaseUrl, ModelName, Targets
from confiqure.errors import DefinitionError


def chat(
    targets: Targets,
    end: Annotated[str | None, typer.Option(help="The endpoint or class, if there are several.")] = None,
    user: str = "me",
    org: str | None = None,
    role: Annotated[
        list[str] | None, typer.Option(help="Repeat it for more. Default: the class's own.")
    ] = None,
    locale: str | None = None,
    timezone: str | None = None,
    model: ModelName = None,
    database: DatabaseUrl = None,
) -> None:
    """Set a class up by chatting in the terminal, then see what the host reads back."""
    from confiqure.app import App
    from confiqure.cli.terminal import choose, converse
    from confiqure.declare.discover import discover

    found = discover(targets)
    app = App(found.configs, found.tools, found.hook, found.on_permission, model, database)
    specs = app.declarations.manifest.endpoints
    if not specs:
        raise DefinitionError(f"No class in {', '.join(targets)} is marked with @cq.config.")
    wanted = [s for s in specs if end is None or end.strip("/") in (s.name, s.end[1:])]
    if not wanted:
        raise DefinitionError(f"There is no endpoint {end}. Use one of {', '.join(s.end for s in specs)}.")
    spec = wanted[choose("Which settings?", [s.name for s in wanted]) if len(wanted) > 1 else 0]
    asyncio.run(converse(app, spec, user, org, role or spec.roles, locale, timezone))
