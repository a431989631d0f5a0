"""A Python example that starts with its imports is whole, so it runs. It prints what its comments say."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("*.md"), *sorted((ROOT / "docs").glob("*.md"))]
RUN_HERE = ("README", "declaring", "conversations", "records", "tools")


def examples(page):
    return re.findall(r"^```python\n((?:import|from) .*?)^```", page.read_text(), re.S | re.M)


@pytest.mark.parametrize(
    "code",
    [
        pytest.param(c, id=f"{p.stem}-{n}")
        for p in PAGES
        if p.stem in RUN_HERE
        for n, c in enumerate(examples(p))
    ],
)
def test_example(code, tmp_path):
    (tmp_path / "example.py").write_text(code)
    as_test = ["-m", "pytest", "--asyncio-mode=auto"] if "def test_" in code else []
    done = subprocess.run(
        [sys.executable, *as_test, "example.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert as_test or done.stdout.splitlines() == re.findall(r"print\(.*\)  # (.*)", code)


def test_the_readmes_first_example_is_short():
    assert len(examples(ROOT / "README.md")[0].splitlines()) < 30


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(
        r"\]\((?!http|#)([^)#]+)", re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.S)
    )
    assert [target for target in targets if not (page.parent / target).exists()] == []
