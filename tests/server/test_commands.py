import sys
import textwrap

import pytest
from typer.testing import CliRunner

import confiqure as cq
from confiqure.cli.main import cli
from tests.host.processes import until
from tests.server.classes import WHO, version
from tests.server.running import KEY, SANDBOX

SOURCE = """
    from typing import Literal
    from pydantic import BaseModel, field_validator
    import confiqure as cq

    class Picked(BaseModel):
        sku: str
        size: Literal["s", "m"] | None = None

    @cq.tool("Pick */ products.", server_side=False)
    def pick(query: str, most: int = 5) -> list[Picked]: ...

    @cq.config(end="/shop", tools=["pick"])
    class Shop(BaseModel):
        name: str
        plan: Literal["basic", "premium"] = "basic"
"""
STRICTER = """
        @field_validator("name")
        def short(name):
            assert len(name) < 5, "That is too long."
            return name
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a command in a project with `pushed_shop.py`. Gives its output, or its error."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr("typer.get_app_dir", lambda name: str(tmp_path / "settings" / name))
    for name in ("URL", "API_KEY", "DATABASE"):
        monkeypatch.delenv(f"CONFIQURE_{name}", raising=False)
    monkeypatch.setenv("CONFIQURE_SECRET_KEY", KEY)
    (tmp_path / "pushed_shop.py").write_text(textwrap.dedent(SOURCE))

    def run(command, code=0, input=None):
        result = CliRunner().invoke(cli, command.split(), input=input)
        sys.modules.pop("pushed_shop", None)
        assert result.exit_code == code, (result.output, result.exception)
        return str(result.exception) if isinstance(result.exception, cq.ConfiqureError) else result.output

    return run


def test_from_login_to_rollback(run, serve, tmp_path):
    server = serve()
    server.push(version())
    server.client.update("/shop", {"name": "Acme", "plan": "legacy"}, **WHO)
    assert "not logged in" in run("push pushed_shop.py", 1)
    assert "unknown or revoked" in run(f"login {server.url} --key cqk_default_0", 1)
    run(f"login {server.url}/", input=f" {server.production.api_key}\r\n")
    assert (tmp_path / "settings/confiqure/credentials.json").stat().st_mode & 0o777 == 0o600
    assert "Found Shop" in run("init pushed_shop.py")
    assert "cqk_" not in (tmp_path / "confiqure.toml").read_text()

    assert "1 would break" in run("diff --check", 1)
    assert "Pushed to default-sandbox as version 2" in run("push")
    assert "No change" in run("push")
    assert f"default at {server.url}: nothing pushed yet" in run("status")
    assert "Pushed to default as version 1" in run("push --production")
    assert "default-sandbox is at version 1 (was 2)" in run("rollback")
    assert "- /shop (Shop)" in run("push --remove Shop")


def test_a_sandbox_key_in_the_environment_leaves_the_saved_one_to_production(run, serve, monkeypatch):
    server = serve()
    run(f"login {server.url} --key {server.production.api_key}")
    monkeypatch.setenv("CONFIQURE_URL", server.url)
    monkeypatch.setenv("CONFIQURE_API_KEY", server.sandbox.api_key)
    assert "with CONFIQURE_API_KEY" in run("login")
    assert "Pushed to default as version 1" in run("push pushed_shop.py --production")


def test_a_saved_key_goes_only_to_its_own_server(run, serve, tmp_path):
    one, two = serve(), serve()
    run(f"login {one.url} --key {one.sandbox.api_key}")
    assert "sandbox's" in run("push pushed_shop.py --production", 1)
    (tmp_path / "confiqure.toml").write_text(f'\ufeffserver = "{two.url}"\r\n')
    assert "not logged in" in run("status", 1)


async def test_diff_on_a_mounted_database_tries_the_validators(run, deploy, confiqure_database, tmp_path):
    app = await deploy(version())
    await app.update("/shop", {"name": "Acme"}, user="u1")
    long = await app.update("/shop", {"name": "Acme Tools"}, user="u2")
    (tmp_path / "pushed_shop.py").write_text(textwrap.dedent(SOURCE + STRICTER))
    output = run(f"diff pushed_shop.py --database {confiqure_database}")
    assert "2 stored record(s), 1 would break" in output
    assert f"{long.key} (user u2)  name: That is too long." in output
    assert "no database" in run("diff pushed_shop.py", 1)


def test_the_operator_manages_workspaces_keys_and_origins(run, serve, confiqure_database, monkeypatch):
    server = serve()
    server.push(version())
    monkeypatch.setenv("CONFIQURE_DATABASE", confiqure_database)
    assert "cqk_acme-sandbox_" in run("workspaces create Acme")
    assert "already exists" in run("workspaces create acme", 1)
    assert "cannot end in" in run("workspaces create api", 1)
    assert len(run("workspaces list").splitlines()) == 4
    assert "5,000 tokens a day" in run("workspaces budget acme --total 5000")
    assert run("workspaces secret default").strip() == server.production.signing_secret
    assert run("workspaces secret default --renew") == run("workspaces secret default")

    key = run("keys create acme --name CI").strip()
    assert server.ask("status", workspace="acme", key=key).status_code == 200
    assert server.ask("status", key=key).status_code == 404
    run(f"keys revoke acme {run('keys list acme').splitlines()[-1].split()[0]}")
    assert server.ask("status", workspace="acme", key=key).status_code == 401

    assert run(f"origins add {SANDBOX} HTTPS://App.Example.com:443/") == "https://app.example.com\n"
    until(lambda: "app.example.com" in server.http.get(f"/{SANDBOX}/shop").headers["content-security-policy"])
    assert "No site" in run(f"origins remove {SANDBOX} https://app.example.com")


def test_scaffold_renews_the_types_and_keeps_the_handlers(run, tmp_path):
    run("scaffold pushed_shop.py --out web/tools.ts")
    types = " ".join((tmp_path / "web/tools.types.d.ts").read_text().split())
    assert (
        'Handler<{ query: string; most?: number; }, Array<{ sku: string; size?: "s" | "m" | null; }>>'
        in types
    )
    assert "/** Pick * / products. */" in types
    (tmp_path / "web/tools.ts").write_text("// mine")
    assert "Add handlers for: pick" in run("scaffold pushed_shop.py --out web/tools.ts")
    assert (tmp_path / "web/tools.ts").read_text() == "// mine"
