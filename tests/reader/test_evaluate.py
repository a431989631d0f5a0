import json
from datetime import date

import pytest
from typer.testing import CliRunner

from confiqure.cli.main import cli
from confiqure.errors import BadInput, DefinitionError
from confiqure.reader.cases import load_cases
from confiqure.testing import updates
from tests.standin import StandIn
from tests.support import serving

SCHEMA = {"properties": {"seats": {"type": "integer", "maximum": 50}}}
CASES = [
    {"id": "a", "schema": "team", "asked": ["seats"], "user": "twelve", "writes": {"seats": 12}},
    {"id": "b", "schema": "team", "asked": ["seats"], "user": "500", "writes": {}},
]


def run(folder, lines, *options):
    (folder / "schemas").mkdir()
    (folder / "schemas" / "team.json").write_text(json.dumps(SCHEMA))
    (folder / "cases.jsonl").write_text("\r\n".join(lines), encoding="utf-8-sig")
    out = folder / "out.jsonl"
    result = CliRunner().invoke(
        cli, ["eval", str(folder), "--today", "2027-03-15", "--out", str(out), *options]
    )
    if result.exception:
        raise result.exception
    return result.output, [json.loads(line) for line in out.read_text().splitlines()]


def test_it_scores_labelled_turns_and_leaves_out_what_the_rules_refuse(tmp_path):
    output, rows = run(tmp_path, map(json.dumps, CASES))
    assert [(row["id"], row["writes"]) for row in rows] == [("a", {"seats": 12}), ("b", {})]
    assert output.splitlines()[-2].split()[:5] == ["all", "2", "100.0%", "100.0%", "0.0%"]


def test_it_works_without_labels(tmp_path):
    output, rows = run(tmp_path, [json.dumps({k: v for k, v in CASES[0].items() if k != "writes"})])
    assert rows[0]["writes"] == {"seats": 12}
    assert "exact" not in output


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{oops", "line 1: Invalid JSON"),
        ('{"id": 1}', "line 1: user"),
        ('{"id": 1, "user": "", "schema": "x"}', "x.json"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, message):
    with pytest.raises(BadInput, match=message):
        run(tmp_path, [line])


def test_it_scores_a_language_model_through_the_real_adapter(tmp_path, monkeypatch):
    standin = StandIn(updates({"seats": 12}), updates({"seats": 5}))
    with serving(standin.api) as url:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{url}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "none")
        output, rows = run(tmp_path, map(json.dumps, CASES), "--model", "openai-chat:stand-in")
    assert [row["writes"] for row in rows] == [{"seats": 12}, {"seats": 5}]
    assert output.splitlines()[-2].split()[:5] == ["all", "2", "50.0%", "50.0%", "50.0%"]


def test_a_schema_that_is_none_is_named_with_its_keyword(tmp_path):
    run(tmp_path, map(json.dumps, CASES))
    (tmp_path / "schemas" / "team.json").write_text('{"properties": {"seats": {"minimum": "1"}}}')
    with pytest.raises(DefinitionError, match=r"team\.json .* 'properties\.seats\.minimum'"):
        load_cases(tmp_path, date(2027, 3, 15))
