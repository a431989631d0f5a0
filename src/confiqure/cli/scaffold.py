"""`confiqure scaffold`: TypeScript types for the browser tools, and stubs of their handlers."""

from __future__ import annotations

import json
import re
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from confiqure.cli.project import project
from confiqure.cli.targets import manifest_of
from confiqure.cli.versions import Paths, paths_or_default
from confiqure.errors import DefinitionError

if TYPE_CHECKING:
    from confiqure.playbook.catalog import HostTool
    from confiqure.playbook.fields import Field

PLAIN = {"bool": "boolean", "int": "number", "number": "number", "decimal": "string", "text": "string"}
HEADER = """\
// Written by `confiqure scaffold`. Run it again rather than editing this file.

export interface ToolContext {
  progress(message: string): void;
  signal: AbortSignal;
}

type Handler<Input, Result> = (input: Input, context: ToolContext) => Result | Promise<Result>;
"""


def scaffold(
    paths: Paths = None,
    out: Annotated[Path, typer.Option(help="The handlers' file, .js or .ts.")] = Path("confiqure.tools.js"),
) -> None:
    """Write typed stubs for the browser tools. The types are renewed each time; your handlers are kept."""
    from confiqure.playbook.catalog import Catalog

    if out.suffix not in (".js", ".mjs", ".ts"):
        raise DefinitionError("--out must end in .js, .mjs or .ts.")
    catalog = Catalog(manifest_of(paths_or_default(paths, project())))
    tools = [tool for tool in catalog.tools.values() if not tool.spec.server_side]
    if not tools:
        return typer.echo("There is no browser tool. Declare one with @cq.tool(server_side=False).")
    types = out.with_name(f"{out.stem}.types.d.ts")
    out.parent.mkdir(parents=True, exist_ok=True)
    types.write_text(f"{HEADER}\nexport interface Tools {_block(map(_signature, tools))}\n", "utf-8")
    if not out.exists():
        out.write_text(_stubs(tools, out), "utf-8")
        return typer.echo(f"Wrote {out} and {types}. Pass its `tools` to confiqure.init().")
    lacking = [t.name for t in tools if not re.search(rf"\b{t.name}\b".encode(), out.read_bytes())]
    typer.echo(
        f"Wrote {types}, and kept {out}." + (f" Add handlers for: {', '.join(lacking)}." * bool(lacking))
    )


def _signature(tool: HostTool) -> str:
    given = [_member(field) for field in tool.input.children.values()]
    result = _type(tool.output, sent=False) if tool.spec.returns else "unknown"
    return f"{_comment(tool.spec.description)}{_name(tool.name)}: Handler<{_block(given)}, {result}>;"


def _stubs(tools: list[HostTool], out: Path) -> str:
    handlers = _block(
        f"{_comment(tool.spec.description)}async {_name(tool.name)}(input, {{ progress, signal }}) "
        + _block([f'throw new Error("{tool.name} is not written yet.");'])
        + ","
        for tool in tools
    )
    types = json.dumps(f"./{out.stem}.types.js")
    if out.suffix == ".ts":
        return f"import type {{ Tools }} from {types};\n\nexport const tools: Tools = {handlers};\n"
    return f"// @ts-check\n\n/** @type {{import({types}).Tools}} */\nexport const tools = {handlers};\n"


def _type(field: Field, sent: bool = True) -> str:
    """A decimal is sent as text, and may come back as a number too."""
    if field.kind == "choice":
        kind = " | ".join(map(json.dumps, field.choices))
    elif field.tag:
        kind = " | ".join(
            _block(
                [f"{_name(field.tag.name)}: {json.dumps(tag)};", *(_member(f, sent) for f in own.values())]
            )
            for tag, own in field.variants.items()
        )
    elif field.kind == "object":
        kind = _block(_member(child, sent) for child in field.children.values())
    elif field.item:
        kind = ("Array<%s>" if field.kind == "list" else "Record<string, %s>") % _type(field.item, sent)
    else:
        kind = "string | number" if field.kind == "decimal" and not sent else PLAIN.get(field.kind, "unknown")
    return f"{kind} | null" if field.nullable else kind


def _member(field: Field, sent: bool = True) -> str:
    optional = "" if field.required else "?"
    return f"{_comment(field.description)}{_name(field.name)}{optional}: {_type(field, sent)};"


def _block(lines: Iterable[str]) -> str:
    body = textwrap.indent("\n".join(lines), "  ")
    return f"{{\n{body}\n}}" if body else "{}"


def _name(name: str) -> str:
    return name if name.isascii() and name.isidentifier() else json.dumps(name)


def _comment(text: str) -> str:
    return f"/** {' '.join(text.split()).replace('*/', '* /')} */\n" if text else ""
