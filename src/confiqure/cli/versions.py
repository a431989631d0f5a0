"""`confiqure push`, `diff`, `status` and `rollback`."""

from __future__ import annotations

import os
from typing import Annotated, Any

import typer

from confiqure.cli.project import SANDBOX, Project, find_login, logged_in, project
from confiqure.cli.targets import manifest_of
from confiqure.errors import DefinitionError
from confiqure.store import DEFAULT_FILE

Json = dict[str, Any]

Paths = Annotated[
    list[str] | None,
    typer.Argument(
        help="Modules, files or folders. By default, those in confiqure.toml.", show_default=False
    ),
]
Production = Annotated[bool, typer.Option("--production", help="The workspace itself, not its sandbox.")]
Remove = Annotated[
    list[str] | None, typer.Option(help="Remove a class (by name or end), a tool, @hook or @policy.")
]
Prune = Annotated[bool, typer.Option("--prune", help="Remove all that the paths do not declare.")]

COLOURS = {"+": "green", "-": "red", "~": "yellow"}


def paths_or_default(paths: list[str] | None, settings: Project) -> list[str]:
    if not (paths or settings.paths):
        raise DefinitionError("Say where the classes are, or run `confiqure init` first.")
    return paths or settings.paths


def _body(paths: list[str] | None, settings: Project, remove: list[str] | None, prune: bool) -> Json:
    """`--remove` with no paths pushes nothing else."""
    body: Json = {"remove": remove or [], "prune": prune}
    if paths or prune or not remove:
        body["manifest"] = manifest_of(paths_or_default(paths, settings)).model_dump(mode="json")
    return body


def push(
    paths: Paths = None,
    host_url: Annotated[str | None, typer.Option(help="Where the host serves its Receiver.")] = None,
    production: Production = False,
    remove: Remove = None,
    prune: Prune = False,
) -> None:
    """Check the classes and tools, and make them the next version. Others that are on the server stay."""
    settings = project()
    login, body = logged_in(settings, production), _body(paths, settings, remove, prune)
    workspace = login.target(production)
    body["hostUrl"] = host_url or (settings.production_host_url if production else settings.sandbox_host_url)
    tried = login.ask(workspace, "diff", body)["records"]
    made = login.ask(workspace, "versions", body)
    _print_changes(made["changes"])
    _print_records(tried)
    if made["warning"]:
        typer.secho(f"{made['warning']} Push with --host-url.", fg="yellow")
    if host_url:
        typer.echo(f"  Calls go to {host_url}")
    same = made["version"] == made["previous"]
    done = f"No change: {workspace} stays at" if same else f"Pushed to {workspace} as"
    typer.secho(f"{done} version {made['version']}.", bold=True)


def diff(
    paths: Paths = None,
    production: Production = False,
    database: Annotated[str | None, typer.Option(help="Try a mounted app's database, not a server.")] = None,
    remove: Remove = None,
    prune: Prune = False,
    check: Annotated[bool, typer.Option("--check", help="Exit with 1 if a record would break.")] = False,
) -> None:
    """Show what would change, and which stored records would no longer fit. It changes nothing."""
    settings = project()
    mounted = os.environ.get("CONFIQURE_DATABASE") or DEFAULT_FILE.exists()
    named = production or remove or prune or settings.server or os.environ.get("CONFIQURE_URL")
    on_server = named or (not mounted and find_login(settings))
    if database or not on_server:
        from confiqure.cli.local_diff import local_diff

        report = local_diff(paths_or_default(paths, settings), database)
    else:
        login = logged_in(settings, production)
        report = login.ask(login.target(production), "diff", _body(paths, settings, remove, prune))
    typer.secho(f"Against version {report['version']} of {report['workspace']}:", bold=True)
    _print_changes(report["changes"] or ["No change."])
    _print_records(report["records"])
    if check and any(entry["broken"] for entry in report["records"]):
        raise typer.Exit(1)


def status(production: Production = False) -> None:
    """Show the workspace and its sandbox: their versions, classes, hosts and undelivered events."""
    login = logged_in(project(), production)
    both = dict.fromkeys([login.workspace, login.family + SANDBOX])
    for workspace in [login.target(True)] if production else both:
        now = login.ask(workspace, "status")
        state = f"version {now['version']}" if now["version"] else "nothing pushed yet"
        typer.secho(f"{workspace} at {login.url}: {state}", bold=True)
        rows = [("class", f"{e['name']} {e['end']}, {e['records']:,} record(s)") for e in now["endpoints"]]
        rows += [
            ("tools", ", ".join(now["tools"])),
            ("host", now["hostUrl"]),
            ("origins", ", ".join(now["origins"])),
            ("events", ", ".join(f"{count:,} {kind}" for kind, count in now["events"].items() if count)),
            ("model", now["modelTokensToday"] and f"{now['modelTokensToday']:,} tokens today"),
            ("versions", ", ".join(f"{v['number']} ({v['created'][:10]})" for v in now["versions"][:8])),
        ]
        for label, text in (row for row in rows if row[1]):
            typer.echo(f"  {label:<9}{text}")


def rollback(
    version: Annotated[int | None, typer.Argument(min=1, help="By default, the one used before.")] = None,
    production: Production = False,
) -> None:
    """Put an earlier version back in use. Records keep their values."""
    login = logged_in(project(), production)
    made = login.ask(login.target(production), "rollback", {"to": version})
    _print_changes(made["changes"])
    typer.secho(f"{made['workspace']} is at version {made['version']} (was {made['previous']}).", bold=True)


def _print_changes(changes: list[str]) -> None:
    for line in changes:
        typer.secho(f"  {line}", fg=COLOURS.get(line[0]))


def _print_records(report: list[Json]) -> None:
    for entry in report:
        tried, broken = entry["tried"], entry["broken"]
        outcome = f"{broken:,} would break" if broken else "none would break"
        typer.secho(f"{entry['end']}: {tried:,} stored record(s), {outcome}.", fg="red" if broken else None)
        for example in entry["examples"]:
            owner = " ".join(f"{name} {example[name]}" for name in ("org", "user") if example[name])
            faults = " ".join(f"{p['path']}: {p['reason']}".removeprefix(": ") for p in example["problems"])
            typer.echo(f"  {example['key']} ({owner})  {faults}")
        if broken > len(entry["examples"]):
            typer.echo(f"  and {broken - len(entry['examples']):,} more")
        if broken:
            typer.echo("  They keep their values. The next chat on each asks for what a user may change.")
        for note, count in entry["notes"].items():
            typer.echo(f"  {count:,} record(s) {note}.")
        if entry["validatorsUntried"]:
            typer.echo("  The class's own validators run on the host, and were not tried.")
