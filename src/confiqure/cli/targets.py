"""The classes and tools that a command is pointed at."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from confiqure.errors import DefinitionError

if TYPE_CHECKING:
    from confiqure.declare.manifest import Manifest

Targets = Annotated[list[str], typer.Argument(help="Modules, files or folders.", show_default=False)]
DatabaseUrl = Annotated[str | None, typer.Option(help="A SQLAlchemy URL.", envvar="CONFIQURE_DATABASE")]
ModelName = Annotated[str | None, typer.Option(help="A Pydantic AI model name.", envvar="CONFIQURE_MODEL")]


def manifest_of(targets: list[str]) -> Manifest:
    """From Python classes, or else from Java sources."""
    from confiqure.declare.declarations import Declarations
    from confiqure.declare.discover import discover, source_files

    paths = [Path(target) for target in targets]
    found = discover(target for target in targets if not target.endswith(".java"))
    manifest = Declarations(found.configs, found.tools, found.hook, found.on_permission).manifest
    if not found.configs and any(
        p.suffix == ".java" or (p.is_dir() and source_files(p, ".java")) for p in paths
    ):
        from confiqure.declare.java.scan import scan

        manifest = scan(paths)
    if not manifest.endpoints:
        raise DefinitionError(f"No class in {', '.join(targets)} is marked with @cq.config or @Confiqure.")
    return manifest
