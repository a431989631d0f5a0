"""`confiqure demo`: serve the demo host on loopback."""

from __future__ import annotations

import socket
from pathlib import Path
from typing import Annotated

import typer

from confiqure.cli.targets import ModelName
from confiqure.errors import DefinitionError


def demo(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    data: Annotated[Path, typer.Option(help="Where its database is kept.")] = Path(".confiqure"),
    model: ModelName = None,
) -> None:
    """Serve a small shop whose settings are set up by chat. It needs no API key."""
    import uvicorn

    from confiqure.demo.site import create_site

    try:
        listening = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise DefinitionError(
            f"Port {port} cannot be used ({error.strerror}). Pass another --port."
        ) from None
    url = f"http://127.0.0.1:{listening.getsockname()[1]}"
    site = create_site(data.resolve(), url, model)
    typer.echo(f"The demo is at {url} (Ctrl-C stops it)")
    uvicorn.Server(uvicorn.Config(site, log_level="warning", timeout_graceful_shutdown=5)).run([listening])
