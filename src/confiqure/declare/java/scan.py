"""The way in: Java files and folders become a manifest."""

from __future__ import annotations

from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from confiqure.declare.java.files import java_files
from confiqure.declare.manifest import Manifest
from confiqure.errors import DefinitionError


def scan(paths: Iterable[Path | str]) -> Manifest:
    """Raises `DefinitionError`, with file and line. What is only worth knowing is logged as a warning."""
    if not (find_spec("tree_sitter") and find_spec("tree_sitter_java")):
        raise DefinitionError(
            'Reading Java needs the `java` extra. In a clone of Confiqure, run: pip install ".[java]"'
        )
    from confiqure.declare.java.classes import Project
    from confiqure.declare.java.declarations import manifest_of

    return manifest_of(Project(java_files(map(Path, paths))))
