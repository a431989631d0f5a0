"""The short version of `python -m bench.faults`."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support import need

ROOT = Path(__file__).parents[2]


def run(database, *options):
    need(sys.platform == "linux", "Linux, to limit another process's files")
    if database == "postgresql":
        from bench.faults.processes import postgres_programs

        need(postgres_programs(), "PostgreSQL's server programs")
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)  # PostgreSQL may run as another user
        command = [sys.executable, "-m", "bench.faults", database, *options]
        return subprocess.run(
            command, cwd=ROOT, env=os.environ | {"TMPDIR": folder}, capture_output=True, text=True
        )


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_every_promise_holds(database):
    done = run(database, "--kills", "10")
    assert (done.returncode, "\nkills: 10\n" in done.stdout) == (0, True), done.stdout + done.stderr


def test_planted_faults_are_caught():
    done = run("sqlite", "--kills", "2", "--patience", "2", "--plant", "tests.faults.planted")
    caught = set(re.findall(r"^BROKEN (.*?):", done.stdout, re.M))
    assert caught >= {"lost", "applied twice", "tool run twice", "event missed", "stuck"}, done.stderr
    assert done.returncode == 1
