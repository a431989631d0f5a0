import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from confiqure.playbook.predicates import PredicateSyntaxError, in_words, parse
from confiqure.playbook.values import UNSET, value_at

CASES = json.loads(Path(__file__).with_name("predicates.json").read_text())


def read(path):
    return None if (value := value_at(CASES["values"], path)) is UNSET else value


@pytest.mark.parametrize(
    ("source", "answer"), [(s, k == "true") for k in ("true", "false") for s in CASES[k]]
)
def test_answers(source, answer):
    assert parse(source).holds(read) is answer


@pytest.mark.parametrize("source", CASES["syntax_error"])
def test_syntax_errors(source):
    with pytest.raises(PredicateSyntaxError):
        parse(source)


def test_an_error_names_its_column_and_remedy():
    with pytest.raises(PredicateSyntaxError, match=r"column 6: .*Compare with =="):
        parse("plan = 'pro'")


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("sms && seats >= 5", "sms is on and seats is at least 5"),
        ("!(a || b == null)", "a is off and b is set"),
        ("3 < seats", "seats is over 3"),
    ],
)
def test_in_words(source, words):
    assert in_words(parse(source), str) == words


PIECES = [
    *"()!{},'\" .",
    "&&",
    "||",
    "==",
    "!=",
    "<",
    ">=",
    " in ",
    "on",
    "seats",
    "null",
    "true",
    "5",
    "-1.5",
    "1e9",
]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join) | st.text(max_size=40))
def test_any_text_parses_or_is_refused_with_a_column(source):
    try:
        predicate = parse(source)
    except PredicateSyntaxError as error:
        assert 1 <= error.column <= len(source) + 1
    else:
        assert parse(f"!({source})").holds(read) is not predicate.holds(read)


@pytest.mark.parametrize("source", ["(" * 900 + "on" + ")" * 900, "!" * 1500 + "on", "on && " * 400 + "on"])
def test_limits(source):
    with pytest.raises(PredicateSyntaxError):
        parse(source)
