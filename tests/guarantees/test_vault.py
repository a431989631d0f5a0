"""The key: where it comes from, what a wrong one does, and how it is changed."""

import stat

import pytest
from typer.testing import CliRunner

import confiqure as cq
from confiqure.cli.main import cli
from confiqure.store import tables
from tests.guarantees.helpers import ACME, enter_secret, logged_in_chat, rows, sql
from tests.guarantees.shop import PASSWORD, Supplier
from tests.support import both_databases

OLD_KEY, NEW_KEY = "the first key of these tests", "the second and longer key of these tests"


@pytest.fixture(autouse=True)
def no_key_in_the_environment(monkeypatch):
    monkeypatch.delenv("CONFIQURE_SECRET_KEY", raising=False)
    monkeypatch.delenv("CONFIQURE_NEW_SECRET_KEY", raising=False)


@pytest.fixture
def start(make_app, shop):
    return lambda key: make_app(**shop.options(), secret_key=key)


def rotate(database, **keys):
    env = {f"CONFIQURE_{name}": key for name, key in keys.items()}
    return CliRunner().invoke(cli, ["rotate-key", "--database", database], env=env)


async def password_in(app, key):
    return (await app.get(Supplier, key=key, **ACME)).password.get_secret_value()


@both_databases
async def test_a_wrong_or_missing_key_is_a_refusal_to_start(start):
    await logged_in_chat(await start(OLD_KEY))
    with pytest.raises(cq.DefinitionError, match="not the one that this database uses"):
        await start(NEW_KEY)
    with pytest.raises(cq.DefinitionError, match=r"key is missing.*CONFIQURE_SECRET_KEY"):
        await start(None)


async def test_sqlite_makes_its_key_once_and_never_replaces_a_lost_one(start, tmp_path):
    _, key = await logged_in_chat(await start(None))
    file = tmp_path / "confiqure.db.key"
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert await password_in(await start(None), key) == PASSWORD
    file.unlink()
    with pytest.raises(cq.DefinitionError, match=r"Restore .*confiqure\.db\.key"):
        await start(None)
    assert not file.exists()


@both_databases
async def test_rotation_encrypts_anew_and_retires_the_old_key(start, confiqure_database):
    running = await start(OLD_KEY)
    _, key = await logged_in_chat(running)
    (before,) = sql(running, tables.secrets.select())
    result = rotate(confiqure_database, SECRET_KEY=OLD_KEY, NEW_SECRET_KEY=NEW_KEY)
    assert "Encrypted 1 secret(s) anew" in result.output and NEW_KEY not in result.output
    assert sql(running, tables.secrets.select())[0].sealed != before.sealed
    assert await password_in(await start(NEW_KEY), key) == PASSWORD
    with pytest.raises(cq.DefinitionError):
        await start(OLD_KEY)
    with pytest.raises(cq.DefinitionError):  # a process that outlived it must not write under the old key
        await running.update(Supplier, {"name": "Nut", "password": "another"}, **ACME)


@pytest.mark.parametrize("keys", [{}, {"NEW_SECRET_KEY": f" {NEW_KEY}\r\n"}])
async def test_rotation_replaces_the_key_file(start, confiqure_database, tmp_path, keys):
    _, key = await logged_in_chat(await start(None))
    file = tmp_path / "confiqure.db.key"
    old = file.read_text()
    assert rotate(confiqure_database, **keys).exit_code == 0
    assert file.read_text() != old and stat.S_IMODE(file.stat().st_mode) == 0o600
    assert await password_in(await start(None), key) == PASSWORD


@both_databases
async def test_a_rotation_that_fails_changes_nothing(start, confiqure_database):
    app = await start(OLD_KEY)
    chat, _ = await logged_in_chat(app)
    await enter_secret(chat, "a second secret", "regions.eu.licence")
    secrets = tables.secrets
    sql(app, secrets.update().where(secrets.c.field != "password").values(sealed=b"damaged" * 9))
    before = rows(app)
    for keys in ({"SECRET_KEY": "wrong"}, {"SECRET_KEY": OLD_KEY}):
        assert isinstance(
            rotate(confiqure_database, **keys, NEW_SECRET_KEY=NEW_KEY).exception, cq.DefinitionError
        )
    assert all(rows(app)[name] == before[name] for name in ("cq_meta", "cq_secrets"))


@pytest.mark.parametrize("moved", ["field", "owner"])
async def test_ciphertext_does_not_open_for_another_owner_or_field(app, moved):
    _, key = await logged_in_chat(app)
    org = "zenith" if moved == "owner" else "acme"
    sql(app, tables.records.update().values(org=org))
    sql(
        app,
        tables.secrets.update().values(
            org=org, field="password" if moved == "owner" else "link.access_token"
        ),
    )
    with pytest.raises(cq.DefinitionError, match="does not open"):
        await app.get(Supplier, key=key, org=org)
