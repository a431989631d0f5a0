import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.support import need

ROOT = Path(__file__).parents[2]
SETTINGS = """
from typing import Annotated, Literal
from pydantic import BaseModel, SecretStr
import confiqure as cq

@cq.config(end="/mail")
class Mail(BaseModel):
    plan: Literal["basic", "pro"]
    terms: Annotated[bool, cq.Consent("terms", "I agree to the terms.")]
    password: SecretStr
    seats: Annotated[int, cq.Gate("plan == 'pro'")] = 1
"""


def confiqure(folder, *arguments, typed=""):
    command = [sys.executable, "-m", "confiqure", *arguments]
    return subprocess.run(command, cwd=folder, input=typed, capture_output=True, text=True)


@pytest.fixture
def project(tmp_path):
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop" / "__init__.py").touch()
    (tmp_path / "shop" / "settings.py").write_text(SETTINGS)
    (tmp_path / "shop" / "views.py").write_text("import confiqure\nfrom .settings import Mail\n")
    return tmp_path


@pytest.mark.parametrize("target", ["shop", ".", "shop/settings.py", "shop.settings"])
def test_check_prints_the_playbook(project, target):
    done = confiqure(project, "check", target)
    assert (done.returncode, done.stderr) == (0, "")
    assert "plan -> seats  when plan == 'pro'" in done.stdout
    assert "1 endpoint(s)" in done.stdout


def test_check_prints_the_manifest(project):
    assert json.loads(confiqure(project, "check", "shop", "--json").stdout)["endpoints"][0]["end"] == "/mail"


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        (SETTINGS.replace("plan ==", "plam =="), "bad.py", "Did you mean 'plan'?"),
        (SETTINGS.replace("Mail", "Other"), ".", "same address"),
        ("import confiqure\n1 / 0", "bad.py", "ZeroDivisionError"),
        ("", "bad.py", "No class"),
        ("", "gone.py", "no file or folder"),
    ],
)
def test_check_refuses_with_the_cause(project, source, target, message):
    (project / "bad.py").write_text(source)
    done = confiqure(project, "check", target)
    assert (done.returncode, message in done.stderr, "Traceback" in done.stderr) == (1, True, False)


def test_chat_in_a_terminal(project):
    done = confiqure(project, "chat", "shop", typed="2\nyes\nhunter-22\nset seats to 4\ndone\n")
    assert "I agree to the terms." in done.stdout
    assert "Mail(plan='pro', terms=True, password=SecretStr('**********'), seats=4)" in done.stdout
    assert "hunter" not in done.stdout + done.stderr


def test_phrases(tmp_path):
    phrases = json.loads(confiqure(tmp_path, "phrases").stdout)
    assert {"What is the {title}?", "Undo"} <= phrases.keys()


def test_the_wheel_runs_the_demo_outside_the_checkout(tmp_path):
    uv = need(shutil.which("uv", path=Path(sys.executable).parent), "uv, which `make setup` installs")
    install = [
        uv,
        "pip",
        "install",
        "--quiet",
        "--python",
        sys.executable,
        "--no-deps",
        "--target",
        tmp_path / "site",
    ]
    subprocess.run([*install, ROOT], check=True)
    code = "import confiqure.cli.main as m; print(m.__file__, flush=True); m.main()"
    command = [sys.executable, "-u", "-c", code, "demo", "--port", "0"]
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    with subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True) as demo:
        try:
            assert demo.stdout.readline().startswith(str(tmp_path))
            with httpx.Client(
                base_url=re.search(r"http://\S+", demo.stdout.readline())[0], timeout=60
            ) as http:
                for page in ("/", "/confiqure/embed.js", "/confiqure/default/suppliers"):
                    assert http.get(page).status_code == 200
                token = http.get("/token?end=/repricing").json()["token"]
                opened = http.post(
                    "/confiqure/api/default/conversations", headers={"authorization": f"Bearer {token}"}
                )
                assert opened.json()["title"] == "Repricing"
        finally:
            demo.terminate()
