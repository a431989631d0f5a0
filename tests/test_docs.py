"""Every Python example runs. A whole one prints what its comments say, and the rest get a host."""

import ast
import asyncio
import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests import docs_host
from tests.support import serving

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("*.md"), *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(), re.S | re.M)


def those(whole):
    """A whole example starts with its imports, and needs no server."""
    return [
        pytest.param(code, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, code in enumerate(examples(page))
        if whole == (code.startswith(("import", "from")) and "cq.Client()" not in code)
    ]


@pytest.mark.parametrize("code", those(whole=True))
def test_example(code, tmp_path):
    (tmp_path / "example.py").write_text(code)
    as_test = ["-m", "pytest", "--asyncio-mode=auto"] if "def test_" in code else []
    done = subprocess.run(
        [sys.executable, *as_test, "example.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert as_test or done.stdout.splitlines() == re.findall(r"print\(.*\)  # (.*)", code)


@pytest.mark.parametrize("code", those(whole=False))
async def test_fragment(code, make_app, monkeypatch, tmp_path):
    app = await make_app([docs_host.Supplier, docs_host.Alerts], tools=[docs_host.rate_site])
    names = vars(docs_host) | {"app": app, "site": docs_host.FastAPI()}
    before = dict(names)
    with serving(app) as url:
        monkeypatch.chdir(tmp_path)
        monkeypatch.setenv("CONFIQURE_URL", url)
        monkeypatch.setenv("CONFIQURE_API_KEY", await app.create_api_key())
        compiled = compile(code, "example", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        result = await asyncio.to_thread(eval, compiled, names)
        if awaited := inspect.isawaitable(result):
            await result
    assert awaited or names != before


def test_the_readmes_first_example_is_short():
    assert len(examples(ROOT / "README.md")[0].splitlines()) < 30


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(
        r"\]\((?!http|#)([^)#]+)", re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.S)
    )
    assert [target for target in targets if not (page.parent / target).exists()] == []
