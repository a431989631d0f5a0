"""`confiqure check`: compile, and print the playbook."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from confiqure.cli.targets import Targets, manifest_of

if TYPE_CHECKING:
    from confiqure.playbook.catalog import Catalog, HostTool
    from confiqure.playbook.fields import Field
    from confiqure.playbook.playbook import Playbook


def check(
    targets: Targets, as_json: Annotated[bool, typer.Option("--json", help="Print the manifest.")] = False
) -> None:
    """Check the declarations, and print each playbook with its gate graph."""
    from confiqure.playbook.catalog import Catalog

    catalog = Catalog(manifest_of(targets))
    if as_json:
        return typer.echo(catalog.manifest.model_dump_json(indent=2))
    for playbook in catalog.playbooks.values():
        _print(catalog, playbook)
    typer.secho(f"OK: {len(catalog.playbooks)} endpoint(s), {len(catalog.tools)} tool(s).", fg="green")


def _print(catalog: Catalog, playbook: Playbook) -> None:
    from confiqure.playbook.predicates import paths_in

    spec = playbook.spec
    traits = [spec.type, f"{spec.data_scope} data", spec.scope, *(["protected"] if spec.protect else [])]
    traits += [f"roles: {', '.join(spec.roles)}"] if spec.roles else []
    typer.echo(f"{typer.style(spec.name, bold=True)}  {spec.end}  ({', '.join(traits)})")
    _section(
        "Fields",
        [(f.path, _about(f)) for f in playbook.fields if f.name != "*" or f.marks.get("choices_tool")],
    )
    gates = [
        (f.path, gate) for f in playbook.fields for gate in f.gates[len(f.parent.gates if f.parent else ()) :]
    ]
    gates += [(f"{name}()", gate) for name, listed in playbook.tool_gates.items() for gate in listed]
    _section(
        "Gates",
        [
            (
                f"{', '.join(paths_in(g.predicate))} -> {name}",
                f"when {g.requires}" + (", then required" if g.required else ""),
            )
            for name, g in gates
        ],
    )
    _section("Tools", [(tool.name, _about_tool(tool)) for tool in catalog.tools_of(playbook)])
    typer.echo()


def _section(title: str, rows: list[tuple[str, str]]) -> None:
    width = max((len(name) for name, _ in rows), default=0)
    if rows:
        typer.echo("\n".join([f"  {title}", *(f"    {name:<{width}}  {about}" for name, about in rows)]))


def _about(field: Field) -> str:
    from confiqure.playbook.display import in_words
    from confiqure.rules.scalars import bounds_in_words

    def kind(of: Field) -> str:
        if of.kind == "choice":
            return " | ".join(map(str, of.choices))
        return (
            f"{of.kind} of {kind(of.item)}"
            if of.item
            else f"{of.format or of.kind} {bounds_in_words(of)}".strip()
        )

    has_default = field.default not in (None, [], {}) and field.kind != "object"
    notes = [
        f"secret ({field.secret})" if field.secret else kind(field),
        field.required and "required",
        has_default and f"default {in_words(field, field.default)}",
        field.marks.get("identity") and "identity",
        field.marks.get("system_only") and "system only",
        field.consent and f"consent {field.consent['id']}",
        field.choices_tool and f"choices from {field.choices_tool}",
    ]
    return ", ".join(str(note) for note in notes if note)


def _about_tool(tool: HostTool) -> str:
    spec = tool.spec
    notes = ["browser" if not spec.server_side else "async" if spec.async_reply else "sync"]
    notes += [] if spec.skip_permission else ["needs permission"]
    return ", ".join(notes + ([f"writes {spec.writes}"] if spec.writes else []))
