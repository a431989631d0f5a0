"""Messages that need the bundled model, on a class that it was not trained on."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from confiqure.reader.read import read_value, shortlist
from confiqure.reader.reading import Situation
from tests.reader.shop import ROOT, TODAY, say

NATURAL = {
    "stop texting me": {"sms_enabled": False},
    "keep backups for 6 weeks": {"retention_days": 42},
    "reminders on, first one 7 days before, 4 max": {
        "reminders.enabled": True,
        "reminders.days_before": 7,
        "reminders.max_count": 4,
    },
    "we'd like to move up to the enterprise plan": {"plan": "enterprise"},
}
PATHS = [leaf.path for leaf in ROOT.leaves()]
PIECES = "1 0 9999999999999 , . : / - % $ half a of to in from next may pm days k set ı İ ſ ٣ ² \0 \ud800"


@pytest.mark.parametrize(("text", "writes"), NATURAL.items())
def test_a_natural_message_is_written_or_one_tap_away(text, writes):
    reading = say(text)
    assert reading.suggested | reading.writes == writes


@pytest.mark.parametrize("text", ["acme tools", "acme   tools", "it's acme tools"])
def test_a_name_in_lower_case_is_sure(text):
    assert say(text, "name", assistant="What is the name?").writes == {"name": "acme tools"}


@pytest.mark.parametrize(
    "text",
    [
        "what does the plan do?",
        "is sms off",
        "I don't know",
        "why do you need that",
        "don't set plan to pro",
        "change my billing email",
        "the name is wrong",
        "quiero el plan pro por favor",
        "bitte keine sms mehr",
        "我不知道",
    ],
)
@pytest.mark.parametrize("asked", [None, "name"])
def test_what_gives_no_value_writes_nothing_and_is_not_settled(text, asked):
    reading = say(text, asked)
    assert (reading.writes, reading.settled) == ({}, False)


@pytest.mark.parametrize("text", ["I don't know", "no idea", "why do you need that?"])
def test_what_is_no_answer_is_not_offered_as_free_text(text):
    assert "name" not in say(text, "name", assistant="What is the name?").suggested


def test_a_question_beside_a_write_is_not_settled():
    assert not say("turn sms off. what does the enterprise plan cost?").settled


def test_a_field_named_with_no_value_is_mentioned():
    assert say("change my billing email").mentioned == ["billing_email"]


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("po@example", "orders_email"),
        ("415-555-0132", "orders_email"),
        ("qwerty", "plan"),
        ("Feb 30", "renews_on"),
    ],
)
def test_a_malformed_answer_is_invalid_and_writes_no_other_field(text, path):
    reading = say(text, path)
    assert (reading.writes, reading.invalid) == ({}, {path: text})


@pytest.mark.parametrize("text", ["my password is Hunter2", "password: Hunter2", "set password to Hunter2"])
@pytest.mark.parametrize("asked", [None, "name", "password", "tags", "limits"])
def test_a_secret_is_only_mentioned(text, asked):
    reading = say(text, asked)
    assert reading.mentioned == ["password"]
    assert "hunter2" not in repr(reading).lower()


def test_a_very_long_message_is_passed_on():
    reading = say("turn sms off and keep backups 5 days, " * 420)
    assert (reading.writes, reading.settled) == ({}, False)


def test_threads_read_alike():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(say, [*NATURAL] * 3)) == [say(text) for text in NATURAL] * 3


def test_the_shortlist_finds_a_field_by_meaning():
    assert "retention_days" in [
        leaf.path for leaf in shortlist("how long do you hold on to old copies", ROOT, 5)
    ]


@settings(max_examples=120)
@given(
    st.text(max_size=30) | st.lists(st.sampled_from([*PIECES.split(), " ", " "]), max_size=12).map("".join),
    st.sampled_from(list(ROOT.leaves())),
    st.sampled_from([None, "en-US", "de", "nonsense"]),
)
def test_any_text_gives_a_reading(text, leaf, locale):
    assert set(say(text, leaf.path, locale=locale).writes) <= set(PATHS)
    assert isinstance(read_value(text, leaf, Situation(ROOT, {}, TODAY, locale=locale)), list)


@pytest.mark.parametrize("text", ["anything but pro", "pro is too expensive", "tell me about pro"])
def test_a_member_that_is_turned_down_or_asked_about_is_not_taken(text):
    reading = say(text, "plan")
    assert "pro" not in (reading.writes.get("plan"), reading.suggested.get("plan"))


@pytest.mark.parametrize(
    "text", ["turn on sms or reminders", "keep backups for 10 or 12 days", "put us on basic or pro"]
)
def test_one_of_two_alternatives_is_not_written(text):
    assert say(text).writes == {}
