"""The `confiqure` command. Each subcommand imports what it needs when it runs, so that start-up is quick."""

from __future__ import annotations

import sys

import typer

from confiqure.cli import chat, check, demo, keys, phrases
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
cli.command()(keys.rotate_key)
cli.command()(phrases.phrases)


def main() -> None:
    try:
        cli()
    except ConfiqureError as error:
        typer.secho(f"Error: {error}", fg="red", err=True)
        sys.exit(1)
