"""The `confiqure` command. Each subcommand imports what it needs when it runs, so that start-up is quick."""

from __future__ import annotations

import sys

import typer

from confiqure.cli import (
    chat,
    check,
    demo,
    evaluate,
    keys,
    operate,
    phrases,
    project,
    scaffold,
    serve,
    versions,
)
from confiqure.errors import ConfiqureError

cli = typer.Typer(
    help="Turn a typed class into a setup conversation.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # its tracebacks show local variables, which may be secrets
)
cli.command()(demo.demo)
cli.command()(check.check)
cli.command()(chat.chat)
cli.command("eval")(evaluate.evaluate)
cli.command()(keys.rotate_key)
cli.command()(phrases.phrases)
for command in (
    project.login,
    project.init,
    versions.diff,
    versions.push,
    versions.status,
    versions.rollback,
):
    cli.command(rich_help_panel="Pushing to a server")(command)
cli.command()(scaffold.scaffold)
cli.command(rich_help_panel="Running a server")(serve.serve)
cli.add_typer(operate.workspaces_cli, name="workspaces", rich_help_panel="Running a server")
cli.add_typer(operate.keys_cli, name="keys", rich_help_panel="Running a server")
cli.add_typer(operate.origins_cli, name="origins", rich_help_panel="Running a server")


def main() -> None:
    try:
        cli()
    except ConfiqureError as error:
        typer.secho(f"Error: {error}", fg="red", err=True)
        sys.exit(1)
