"""The operator's commands: `workspaces`, `keys` and `origins`. They work on the server's database."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from confiqure.cli.targets import DatabaseUrl
from confiqure.errors import DefinitionError, NotFound

if TYPE_CHECKING:
    from confiqure.server.workspaces import Made
    from confiqure.store.database import Row, Tx
    from confiqure.store.store import Store

T = TypeVar("T")
Name = Annotated[str, typer.Argument(help="A workspace, or its sandbox as NAME-sandbox.")]
Tokens = Annotated[int | None, typer.Option(min=0, help="Model tokens a day. 0 is no limit.")]

workspaces_cli = typer.Typer(help="Manage the server's workspaces.", no_args_is_help=True)
keys_cli = typer.Typer(help="Manage a workspace's API keys.", no_args_is_help=True)
origins_cli = typer.Typer(help="Manage the sites that may embed a workspace's chats.", no_args_is_help=True)


def opened(database: str | None, create: bool = False) -> Store:
    import sqlalchemy as sa

    from confiqure.server.settings import default_database, open_store

    if not database and not create and not default_database().exists():
        raise DefinitionError("There is no server database in this folder. Pass --database.")
    try:
        return open_store(database)
    except sa.exc.OperationalError as error:
        raise DefinitionError(f"The database cannot be opened: {error.orig}") from None


def show_made(made: list[Made], url: str = "URL") -> None:
    for one in made:
        typer.secho(f"Workspace {one.workspace}", bold=True)
        typer.echo(f"  API key         {one.api_key}\n  signing secret  {one.signing_secret}")
    typer.echo(f"Keep these API keys: they are not shown again. Next: confiqure login {url}")


def _on(store: Store, name: str, work: Callable[[Tx, Row], T]) -> T:
    from confiqure.server import workspaces

    return store.database.write_now(lambda tx: work(tx, workspaces.locked(tx, name.strip().lower())))


@workspaces_cli.command("create")
def create_workspace(name: str, database: DatabaseUrl = None) -> None:
    """Make a workspace with its sandbox, and show their keys."""
    from confiqure.server import workspaces

    store = opened(database, create=True)
    show_made(store.database.write_now(lambda tx: workspaces.create(tx, store.vault, name)))


@workspaces_cli.command("list")
def list_workspaces(database: DatabaseUrl = None) -> None:
    """Each workspace, with its version and its host."""
    from confiqure.server import workspaces

    for row in opened(database).database.read_now(workspaces.listed):
        typer.echo(f"{row.key:<30} version {row.version:<4} {row.settings.get('host_url', 'no host URL')}")


@workspaces_cli.command()
def secret(
    name: Name,
    renew: Annotated[bool, typer.Option("--renew", help="Replace it. Its host needs the new one.")] = False,
    database: DatabaseUrl = None,
) -> None:
    """Show the secret that signs the workspace's calls to its host."""
    from confiqure.server import workspaces

    store, get = opened(database), workspaces.renew_secret if renew else workspaces.signing_secret
    typer.echo(_on(store, name, lambda tx, row: get(tx, store.vault, row.key)))


@workspaces_cli.command()
def budget(name: Name, tenant: Tokens = None, total: Tokens = None, database: DatabaseUrl = None) -> None:
    """Set the workspace's own model budgets: for each of its organizations, and for all together."""
    from confiqure.server import workspaces

    given = {k: v for k, v in (("tenant_budget", tenant), ("workspace_budget", total)) if v is not None}

    def change(tx: Tx, row: Row) -> dict[str, int]:
        workspaces.configure(tx, row.key, **given)
        return {**row.settings, **given}

    now = _on(opened(database), name, change)
    for label, key in (("Each tenant", "tenant_budget"), ("In total", "workspace_budget")):
        tokens = f"{now[key]:,} tokens a day" if now.get(key) else "no limit"
        typer.echo(f"{label}: {tokens if key in now else 'as the server is set'}")


@keys_cli.command("create")
def create_key(
    workspace: Name,
    name: Annotated[str, typer.Option(help="What it is for.")] = "",
    database: DatabaseUrl = None,
) -> None:
    """Make an API key. It is shown this once."""
    from confiqure.store import api_keys

    typer.echo(_on(opened(database), workspace, lambda tx, row: api_keys.create(tx, row.key, name)))


@keys_cli.command("list")
def list_keys(workspace: Name, database: DatabaseUrl = None) -> None:
    """Each key's id, date and name."""
    from confiqure.records.outbox import iso
    from confiqure.store import api_keys

    for key in _on(opened(database), workspace, lambda tx, row: api_keys.listed(tx, row.key)):
        state = "revoked" if key["revoked"] else "active "
        typer.echo(f"{key['id']}  {iso(key['created'])[:10]}  {state}  {key['name']}")


@keys_cli.command()
def revoke(workspace: Name, id: str, database: DatabaseUrl = None) -> None:
    """Revoke a key by its id. Every replica refuses it at once."""
    from confiqure.store import api_keys

    if not _on(opened(database), workspace, lambda tx, row: api_keys.revoke(tx, row.key, id)):
        raise NotFound(f"{workspace} has no such key. See `confiqure keys list {workspace}`.")
    typer.echo("Revoked.")


@origins_cli.command("add")
def add_origins(workspace: Name, origins: list[str], database: DatabaseUrl = None) -> None:
    """Allow sites, each written like https://app.example.com."""
    _change_origins(database, workspace, origins, [])


@origins_cli.command("remove")
def remove_origins(workspace: Name, origins: list[str], database: DatabaseUrl = None) -> None:
    """Stop allowing sites."""
    _change_origins(database, workspace, [], origins)


@origins_cli.command("list")
def list_origins(workspace: Name, database: DatabaseUrl = None) -> None:
    """The sites that are allowed."""
    _change_origins(database, workspace, [], [])


def _change_origins(database: str | None, workspace: str, add: list[str], remove: list[str]) -> None:
    from confiqure.server import workspaces
    from confiqure.web.pages import checked_origins

    def change(tx: Tx, row: Row) -> list[str]:
        held, unwanted = row.settings.get("origins", []), checked_origins(remove)
        if unknown := [origin for origin in unwanted if origin not in held]:
            raise NotFound(f"{unknown[0]} is not among the workspace's origins.")
        origins = [
            origin for origin in dict.fromkeys([*held, *checked_origins(add)]) if origin not in unwanted
        ]
        workspaces.configure(tx, row.key, origins=origins)
        return origins

    typer.echo("\n".join(_on(opened(database), workspace, change)) or "No site is allowed but localhost.")
