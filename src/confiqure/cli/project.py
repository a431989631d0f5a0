"""Which server a command talks to, and with which key: `login`, and `init` with its `confiqure.toml`."""

from __future__ import annotations

import json
import os
import sys
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import typer
from pydantic import BaseModel, ConfigDict, ValidationError

from confiqure.cli.targets import manifest_of
from confiqure.errors import ConfiqureError, DefinitionError, Unauthorized

Json = dict[str, Any]

FILE, SANDBOX = "confiqure.toml", "-sandbox"


class Project(BaseModel):
    """It holds no key, so it can be committed."""

    model_config = ConfigDict(extra="forbid")

    server: str | None = None
    workspace: str | None = None
    paths: list[str] = []
    sandbox_host_url: str | None = None
    production_host_url: str | None = None


def project() -> Project:
    """From the nearest `confiqure.toml`, here or above. Its paths start at its own folder."""
    file = next((f for folder in (Path.cwd(), *Path.cwd().parents) if (f := folder / FILE).is_file()), None)
    if file is None:
        return Project()
    try:
        found = Project.model_validate(tomllib.loads(file.read_text("utf-8-sig")))
    except ValidationError as error:
        raise DefinitionError(f"{file}: {error.errors()[0]['loc'][0]}: {error.errors()[0]['msg']}.") from None
    except ValueError as error:
        raise DefinitionError(f"{file} is not TOML in UTF-8: {error}") from None
    found.paths = [str(file.parent / p) if (file.parent / p).exists() else p for p in found.paths]
    return found


@dataclass(frozen=True)
class Login:
    url: str
    key: str = field(repr=False)

    @property
    def workspace(self) -> str:
        """The key's own, which it names."""
        prefix, _, rest = self.key.partition("_")
        if prefix != "cqk" or "_" not in rest or not (self.key.isascii() and self.key.isprintable()):
            raise Unauthorized("That is not an API key. One starts with cqk_.")
        return rest.rpartition("_")[0]

    @property
    def family(self) -> str:
        return self.workspace.removesuffix(SANDBOX)

    def target(self, production: bool) -> str:
        if production and self.workspace.endswith(SANDBOX):
            raise Unauthorized(
                f"This key is the sandbox's. Run `confiqure login --key KEY` with one of {self.family}."
            )
        return self.family if production else self.family + SANDBOX

    def ask(self, workspace: str, route: str, body: Json | None = None) -> Json:
        import httpx

        try:
            response = httpx.request(
                "GET" if body is None else "POST",
                f"{self.url}/api/{workspace}/{route}",
                json=body,
                headers={"authorization": f"Bearer {self.key}"},
                timeout=httpx.Timeout(600, connect=10),
            )
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise ConfiqureError(f"{self.url} did not answer: {error}") from None
        kind = response.headers.get("content-type", "")
        if kind.startswith("application/problem+json"):
            raise ConfiqureError(response.json()["detail"])
        if not response.is_success or not kind.startswith("application/json"):
            raise ConfiqureError(
                f"{self.url} answered {response.status_code}, not as a Confiqure server does."
            )
        answer: Json = response.json()
        return answer


def _credentials() -> Path:
    return Path(typer.get_app_dir("confiqure")) / "credentials.json"


def _saved() -> list[Login]:
    """The latest first."""
    file = _credentials()
    try:
        return [Login(**entry) for entry in json.loads(file.read_bytes())] if file.exists() else []
    except (ValueError, TypeError):
        raise DefinitionError(f"{file} is damaged. Remove it, and log in again.") from None


def _tidy(url: str) -> str:
    if not url.strip().lower().startswith(("http://", "https://")):
        raise DefinitionError(f"Write the server's URL with http:// or https://, not as {url!r}.")
    return url.strip().rstrip("/")


def find_login(settings: Project, production: bool = False) -> Login | None:
    """A saved key is only ever sent to the server that it was saved for."""
    url, key = os.environ.get("CONFIQURE_URL") or settings.server, os.environ.get("CONFIQURE_API_KEY")
    found = [Login(_tidy(url), key.strip())] if url and key else []
    found += [saved for saved in _saved() if not url or saved.url == _tidy(url)]
    found = [one for one in found if settings.workspace in (None, one.family)]
    found = [one for one in found if (one.url, one.family) == (found[0].url, found[0].family)]
    return min(found, key=lambda one: production and one.workspace.endswith(SANDBOX), default=None)


def logged_in(settings: Project, production: bool = False) -> Login:
    if found := find_login(settings, production):
        return found
    to = f" to {settings.workspace}, the workspace that confiqure.toml names" if settings.workspace else ""
    raise Unauthorized(
        f"You are not logged in{to}. Run `confiqure login {settings.server or 'URL'}`, "
        "or set CONFIQURE_URL and CONFIQURE_API_KEY."
    )


def login(
    url: Annotated[str, typer.Argument(envvar="CONFIQURE_URL", help="The server.")] = "http://127.0.0.1:8400",
    key: Annotated[
        str | None,
        typer.Option("--key", "--api-key", envvar="CONFIQURE_API_KEY", help="Left out, it is asked for."),
    ] = None,
) -> None:
    """Check an API key, and keep it for later commands in a file that only you can read."""
    from confiqure.store.vault import write_key

    url = _tidy(url)
    key = key or (typer.prompt("API key", hide_input=True) if sys.stdin.isatty() else sys.stdin.readline())
    new = Login(url, key.strip())
    new.ask(new.workspace, "status")
    kept = [new, *(old for old in _saved() if (old.url, old.workspace) != (new.url, new.workspace))]
    file, spare = _credentials(), _credentials().with_suffix(".new")
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    spare.unlink(missing_ok=True)
    write_key(spare, json.dumps([vars(one) for one in kept], indent=2))
    spare.replace(file)
    source = " with CONFIQURE_API_KEY" if key == os.environ.get("CONFIQURE_API_KEY") else ""
    typer.echo(f"Logged in to {new.workspace} at {url}{source}. The key is in {file}.")


def init(
    paths: Annotated[list[str] | None, typer.Argument(help="Where the marked classes are.")] = None,
    host_url: Annotated[str | None, typer.Option(help="Where the sandbox's host has its Receiver.")] = None,
) -> None:
    """Write confiqure.toml, so that push, diff and scaffold need no arguments."""
    import tomli_w

    if Path(FILE).exists():
        raise DefinitionError(f"{FILE} is already here. Edit it, or remove it first.")
    settings = Project(paths=paths or ["."], sandbox_host_url=host_url)
    manifest = manifest_of(settings.paths)
    if found := find_login(settings):
        settings.server, settings.workspace = found.url, found.family
    Path(FILE).write_text(tomli_w.dumps(settings.model_dump(exclude_none=True)), "utf-8")
    names = ", ".join(endpoint.name for endpoint in manifest.endpoints)
    typer.echo(f"Found {names}. Wrote {FILE}. Next: confiqure {'push' if found else 'login URL'}")
