"""Finds the marked classes, tools and hook in a module, a file or a folder."""

from __future__ import annotations

import importlib
import inspect
import os
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from types import MethodType, ModuleType
from typing import Any

from confiqure.declare.decorators import declared
from confiqure.declare.routes import route_tools
from confiqure.declare.tools import Tool, as_tool
from confiqure.errors import DefinitionError

SKIPPED_FOLDERS = {"__pycache__", "node_modules", "site-packages", "venv", "build", "dist", "tests"}
DECLARES = re.compile(rb"\b(confiqure|cq)\b")


@dataclass
class Found:
    configs: list[type] = field(default_factory=list)
    tools: list[Any] = field(default_factory=list)
    hook: Any = None
    on_permission: Any = None


def discover(targets: Iterable[str]) -> Found:
    """Import the targets. What an `App` or `Receiver` in them was given counts too, such as bound methods."""
    found = Found()
    values = [value for target in targets for module in _modules(target) for value in vars(module).values()]
    tools: dict[tuple[str, Any], Any] = {}
    for value in values:
        held = vars(value).get("declarations") if type(value).__module__.startswith("confiqure.") else None
        if held is not None:
            values += [*held.classes.values(), *(signature.tool for signature in held.tools.values())]
            found.hook, found.on_permission = (
                found.hook or held.hook,
                found.on_permission or held.on_permission,
            )
        elif declared(value) and value not in found.configs:
            found.configs.append(value)
        elif isinstance(value, Tool) or (inspect.isroutine(value) and hasattr(value, "__cq_tool__")):
            tool = as_tool(value)
            tools[tool.name, tool.handler] = tool
        elif inspect.isroutine(value) and hasattr(value, "__cq_hook__"):
            found.hook = value
    # An app that is mounted in another is found under both. The longer path is the whole one.
    for tool in sorted((t for v in values for t in route_tools(v)), key=lambda t: len(t.options["url"])):
        tools[tool.name, tool.handler] = tool
    # A method whose object is made later can still be described, though not called.
    methods = [
        m for cls in values if isinstance(cls, type) for m in vars(cls).values() if inspect.isfunction(m)
    ]
    unbound = [as_tool(MethodType(method, object())) for method in methods if hasattr(method, "__cq_tool__")]
    named = {name for name, _ in tools}
    found.tools = [*tools.values(), *{tool.name: tool for tool in unbound if tool.name not in named}.values()]
    return found


def source_files(folder: Path, suffix: str) -> list[Path]:
    def wanted(path: Path) -> bool:
        return not any(p.startswith(".") or p in SKIPPED_FOLDERS for p in path.relative_to(folder).parts)

    return sorted(filter(wanted, folder.rglob(f"*{suffix}")))


def _modules(target: str) -> Iterator[ModuleType]:
    path = Path(target)
    if path.is_dir():
        for file in source_files(path, ".py"):
            if not file.name.startswith(("test_", "__main__")) and DECLARES.search(file.read_bytes()):
                yield _import_file(file)
    elif path.is_file():
        yield _import_file(path)
    elif all(part.isidentifier() for part in target.split(".")) and path.suffix != ".py":
        yield (module := _import(target, Path.cwd()))
        for folder in getattr(module, "__path__", ()):
            yield from _modules(folder)
    else:
        raise DefinitionError(f"There is no file or folder {target}.")


def _import_file(file: Path) -> ModuleType:
    """Under its package's name, so that its own imports work and each class is loaded once."""
    file = file.resolve()
    root, parts = file.parent, [] if file.stem == "__init__" else [file.stem]
    while (root / "__init__.py").exists():
        root, parts = root.parent, [root.name, *parts]
    module = _import(".".join(parts), root)
    if Path(module.__file__ or "").resolve() != file:
        raise DefinitionError(f"{file} has the name of a module that is already loaded. Rename the file.")
    return module


def _import(name: str, root: Path) -> ModuleType:
    for folder in (str(Path.cwd()), str(root)):
        if folder not in sys.path:
            sys.path.insert(0, folder)
    try:
        if os.environ.get("DJANGO_SETTINGS_MODULE"):  # a module that imports models needs this first
            importlib.import_module("django").setup()
        return importlib.import_module(name)
    except DefinitionError:
        raise
    except Exception as error:
        raise DefinitionError(f"Could not import {name}: {type(error).__name__}: {error}") from error
