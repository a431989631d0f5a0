"""Whatever is typed, the reader raises nothing, does bounded work, and gives values that can be stored."""

import json
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from confiqure.declare.declarations import Declarations
from confiqure.playbook.catalog import Catalog
from confiqure.reader.read import read, read_value, warm_up
from confiqure.reader.reading import Situation
from tests.faults.texts import (
    FILLED,
    LOCALES,
    WORST,
    ZONES,
    Everything,
    bounded,
    examples,
    long_texts,
    short_texts,
)

ROOT = Catalog(Declarations([Everything], (), None, None).manifest).playbook("/everything").root
FIELDS = list(ROOT.children.values())
PATHS = [*ROOT.children, "owner.email", "contacts.0.email", "limits.a"]

situations = st.builds(
    Situation,
    st.just(ROOT),
    st.sampled_from([{}, FILLED]),
    st.sampled_from([date(2027, 3, 15), date(2028, 2, 29), date(2027, 12, 31)]),
    st.lists(st.sampled_from(PATHS), max_size=2, unique=True),
    st.sampled_from(["", "How many seats?", "Basic or pro?"]),
    st.sampled_from(LOCALES),
    st.sampled_from(ZONES),
)


@pytest.fixture(scope="module", autouse=True)
def loaded():
    """Models and locale tables load once, which is not the work that is bounded here."""
    warm_up(ROOT)
    for locale in LOCALES:
        for field in FIELDS:
            read_value("next week in Paris", field, Situation(ROOT, {}, date(2027, 3, 15), locale=locale))


def check_values(text, situation):
    for field in FIELDS:
        with bounded(f"{field.path}: {text}"):
            readings = read_value(text, field, situation)
        json.dumps(readings, allow_nan=False)
        assert not (readings and field.secret)


def check_message(text, situation):
    with bounded(text):
        reading = read(text, situation)
    proposed = reading.writes | reading.suggested | reading.ambiguous | reading.invalid
    json.dumps(proposed, allow_nan=False)
    assert {path.split(".")[0] for path in proposed} <= ROOT.children.keys() - {"password"}


@examples(200)
@given(short_texts, situations)
def test_short_values(text, situation):
    check_values(text, situation)


@examples(15)
@given(long_texts(), situations)
def test_long_values(text, situation):
    check_values(text, situation)


@examples(60)
@given(short_texts, situations)
def test_short_messages(text, situation):
    check_message(text, situation)


@examples(20)
@given(long_texts(), situations)
def test_long_messages(text, situation):
    check_message(text, situation)


@pytest.mark.parametrize("text", WORST, ids=lambda text: repr(text[:5]))
def test_the_longest_runs(text):
    situation = Situation(ROOT, FILLED, date(2027, 3, 15), ["tags", "limits"], locale="en-US")
    check_values(text, situation)
    check_message(text, situation)
