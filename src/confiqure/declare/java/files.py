"""Finds the sources that go into an application: not its tests, and not what its build made."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from confiqure.errors import DefinitionError

PROJECT_ROOT = {"pom.xml", "build.gradle", "build.gradle.kts", "build.xml", "src"}
BESIDE_SOURCES = {"target", "build", "out", "bin", "test", "tests", "node_modules"}
TEST_SOURCE_SET = re.compile(r"it|tests?([A-Z-].*)?|.+(Test|-test)")


def java_files(paths: Iterable[Path]) -> list[Path]:
    """Each file once, however many of the paths lead to it."""
    found: dict[str, Path] = {}
    for path in paths:
        if not path.exists():
            raise DefinitionError(f"There is no file or folder {path}.")
        for file in _under(path) if path.is_dir() else [path]:
            found.setdefault(os.path.realpath(file), file)
    return list(found.values())


def _under(top: Path) -> Iterator[Path]:
    """Folders are skipped by their place, since a package may be called `build` or `test` too."""
    for folder, folders, files in os.walk(top):
        skipped = set(BESIDE_SOURCES) if PROJECT_ROOT.intersection(folders + files) else set()
        if os.path.basename(os.path.abspath(folder)) == "src":
            skipped.update(filter(TEST_SOURCE_SET.fullmatch, folders))
        folders[:] = sorted(name for name in folders if name not in skipped and name[0] != ".")
        yield from (Path(folder, name) for name in sorted(files) if name.endswith(".java") and name[0] != ".")
