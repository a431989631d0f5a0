"""`make_app` runs on SQLite. A module with `pytestmark = both_databases` runs on PostgreSQL too."""

import os
import shutil
import subprocess
import tempfile
import uuid
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from confiqure.testing.fixtures import make_app  # noqa: F401
from tests.support import need

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def postgres_server():
    """A throwaway cluster on a socket in a temporary folder."""
    found = shutil.which("pg_ctl") or max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None)
    pg_ctl = need(found, "PostgreSQL's server programs")
    folder = tempfile.mkdtemp(prefix="confiqure-pg-")
    user = "postgres" if os.geteuid() == 0 else None  # the server refuses to run as root
    if user:
        shutil.chown(folder, user)

    def control(*arguments):
        command = [pg_ctl, "-D", f"{folder}/data", "-l", f"{folder}/log", *arguments]
        subprocess.run(command, check=True, user=user, cwd=folder, stdout=subprocess.DEVNULL)

    control("initdb", "-o", "--username=postgres --auth=trust --encoding=UTF8 --no-sync")
    control("start", "-o", f"-k {folder} -c listen_addresses='' -c fsync=off -c max_connections=300")
    yield folder
    control("stop", "-m", "immediate")
    shutil.rmtree(folder)


@pytest.fixture
def postgres_url(postgres_server):
    import psycopg

    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(host=postgres_server, user="postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        yield f"postgresql://postgres@/{name}?host={postgres_server}"
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def confiqure_database(request, tmp_path):
    if getattr(request, "param", "sqlite") == "postgresql":
        return request.getfixturevalue("postgres_url")
    return f"sqlite:///{tmp_path / 'confiqure.db'}"
