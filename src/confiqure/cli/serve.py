"""`confiqure serve`: one replica of the server."""

from __future__ import annotations

import gc
import os
import socket
from typing import Annotated, Any, Literal

import typer

from confiqure.cli.operate import opened, show_made
from confiqure.cli.targets import DatabaseUrl, ModelName
from confiqure.errors import DefinitionError
from confiqure.server.settings import Settings

DRAIN_SECONDS = 10


def _option(name: str, help: str, **more: Any) -> Any:
    # Kubernetes sets CONFIQURE_PORT itself, to a URL, when a service has that name.
    variable = f"listen-{name}" if name in ("host", "port") else name
    return typer.Option(
        f"--{name}", envvar=f"CONFIQURE_{variable.upper().replace('-', '_')}", help=help, **more
    )


def serve(
    host: Annotated[str, _option("host", "The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, _option("port", "0 takes any free port.", min=0, max=65535)] = 8400,
    database: DatabaseUrl = None,
    public_url: Annotated[str | None, _option("public-url", "The server's URL as hosts reach it.")] = None,
    model: ModelName = None,
    allow_private_hosts: Annotated[
        bool, _option("allow-private-hosts", "Let workspaces call loopback and private addresses.")
    ] = False,
    user_rate: Annotated[
        int, _option("user-rate", "Requests a minute per chat user.", min=0)
    ] = Settings.user_rate,
    address_rate: Annotated[
        int, _option("address-rate", "Other requests per address.", min=0)
    ] = Settings.address_rate,
    tenant_budget: Annotated[
        int, _option("tenant-budget", "Model tokens a day per organization.", min=0)
    ] = Settings.tenant_budget,
    workspace_budget: Annotated[
        int, _option("workspace-budget", "The same per workspace.", min=0)
    ] = Settings.workspace_budget,
    idle_timeout: Annotated[
        float, _option("idle-timeout", "Seconds until a chat times out.", min=1)
    ] = Settings.idle_timeout,
    transcript_days: Annotated[
        float | None, _option("transcript-days", "Remove transcripts after so many days.", min=0.001)
    ] = None,
    log_level: Annotated[Literal["info", "warning", "error"], _option("log-level", "What to log.")] = "info",
) -> None:
    """Run the server that hosts push to. A limit of 0 is no limit."""
    import uvicorn

    from confiqure.server import telemetry, workspaces
    from confiqure.server.app import create_server

    listening = _listen(host, port)
    url = _public_url(public_url, listening)
    settings = Settings(
        url, model, allow_private_hosts, user_rate, address_rate, tenant_budget, workspace_budget,
        idle_timeout, transcript_days and transcript_days * 86400, os.environ.get("CONFIQURE_METRICS_TOKEN"),
    )  # fmt: skip
    telemetry.export_spans()
    store = opened(database, create=True)
    app = create_server(store, settings)
    if made := store.database.write_now(lambda tx: workspaces.create_first(tx, store.vault)):
        show_made(made, url)
    typer.echo(f"Confiqure is at {url} (Ctrl-C stops it)")
    telemetry.log_as_json(log_level)
    config = uvicorn.Config(app, log_config=None, access_log=False, timeout_graceful_shutdown=DRAIN_SECONDS)
    calm_the_collector()
    uvicorn.Server(config).run([listening])


def calm_the_collector() -> None:
    """A full collection stops every chat. This leaves loaded code out of it, and makes it rare."""
    gc.freeze()
    gc.set_threshold(20_000)


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise DefinitionError(
            f"{host}:{port} cannot be used ({error.strerror}). Pass another --port."
        ) from None


def _public_url(given: str | None, listening: socket.socket) -> str:
    if given:
        if not given.strip().startswith(("http://", "https://")):
            raise DefinitionError("Write --public-url like https://confiqure.example.com.")
        return given.strip().rstrip("/")
    address, port = listening.getsockname()[:2]
    if address in ("0.0.0.0", "::"):
        raise DefinitionError(f"On {address}, say where hosts reach the server with --public-url.")
    return f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
