"""Plain answers and commands are read surely, and with no model."""

import pytest

from confiqure.playbook.fields import fields_of
from confiqure.reader import encoder
from confiqure.reader.plain import read_plainly
from confiqure.reader.read import read_value, yes_or_no
from confiqure.reader.reading import Situation
from confiqure.reader.targets import targets_of
from tests.reader.shop import ROOT, TODAY, say

ANSWERS = {
    "sms_enabled": {"nah": False, "Yes please!": True, "OFF": False, "no thanks": False, "ok": True},
    "credit_limit": {"1,200.50": 1200.5, "$5k": 5000, "1 200": 1200, "two and a half grand": 2500, "0": 0},
    "retention_days": {"6 weeks": 42, "a fortnight": 14, "ninety days": 90, "1 year": 365, "5000": 5000},
    "discount": {"15%": 0.15, "0.2": 0.2, "twelve percent": 0.12},
    "max_weight_kg": {"500 g": 0.5, "2½": 2.5, "12,5": 12.5},
    "timeout": {"90 minutes": "PT1H30M", "1h30": "PT1H30M", "a day and a half": "P1DT12H", "PT5M": "PT5M"},
    "plan": {"PRO": "pro", "the second one": "pro", "enterprize": "enterprise", "3": "enterprise"},
    "tier": {"gold": "t2"},
    "orders_email": {"it's po@Example.com.": "po@example.com", "po at example dot com": "po@example.com"},
    "site_url": {"example.com/shop": "https://example.com/shop", "http://a.test:81": "http://a.test:81"},
    "phone": {"(415) 555-0132": "+14155550132", "0044 20 7946 0958": "+442079460958"},
    "country": {"the netherlands": "NL", "UK": "GB", "de": "DE", "Germny": "DE"},
    "currency": {"euros": "EUR", "cad": "CAD", "£": "GBP", "Swiss francs": "CHF"},
    "timezone": {"europe/paris": "Europe/Paris", "Pacific time": "America/Los_Angeles", "UTC+2": "Etc/GMT-2"},
    "renews_on": {
        "2027-09-04": "2027-09-04",
        "9/4/27": "2027-09-04",
        "4th of Sept": "2027-09-04",
        "Jan 5": "2028-01-05",
        "two weeks from today": "2027-03-29",
        "friday": "2027-03-19",
        "end of next month": "2027-04-30",
    },
    "opens_at": {"10pm": "22:00:00", "9:30": "09:30:00", "noon": "12:00:00", "quarter to 5 pm": "16:45:00"},
    "launch": {"tomorrow at 3pm": "2027-03-16T15:00:00", "2027-04-01 09:00Z": "2027-04-01T09:00:00+00:00"},
    "name": {
        "Acme Tools": "Acme Tools",
        "it's acme": "acme",
        "Acme, Inc.": "Acme, Inc.",
        '"Not Sure"': "Not Sure",
    },
    "tags": {"red, green and blue": ["red", "green", "blue"], "red\r\nblue": ["red", "blue"], "none": []},
    "days": {"Monday & weds": ["mon", "wed"], "weekends": ["sat", "sun"], "tue-thu": ["tue", "wed", "thu"]},
    "limits": {"eu: 5, us = 1,000": {"eu": 5, "us": 1000}},
    "contacts.0.email": {"jo@example.com": "jo@example.com"},
    "payment.method": {"by cheque": "cheque"},
    "payment.iban": {"DE89370400440532013000": "DE89370400440532013000"},
}
RECORD = {"tags": ["a1", "b2"], "days": ["mon"], "limits": {"eu": 5}, "billing_email": "ap@example.com"}
COMMANDS = {
    "turn sms off": {"sms_enabled": False},
    "Please enable reminders.": {"reminders.enabled": True},
    "set plan to pro": {"plan": "pro"},
    "can you change the level to gold?": {"tier": "t2"},
    "name: Acme": {"name": "Acme"},
    "set the name to acme tools": {"name": "acme tools"},
    "retention 2 weeks": {"retention_days": 14},
    "sms off, plan = pro and country: Spain": {"sms_enabled": False, "plan": "pro", "country": "ES"},
    "clear the billing email": {"billing_email": None},
    "add c3 to tags": {"tags": ["a1", "b2", "c3"]},
    "remove A1": {"tags": ["b2"]},
    "replace a1 with z9": {"tags": ["z9", "b2"]},
    "add friday": {"days": ["mon", "fri"]},
    "add us: 7 to limits": {"limits": {"eu": 5, "us": 7}},
    "remove eu from limits": {"limits": {}},
}


@pytest.fixture(autouse=True)
def no_model(monkeypatch):
    monkeypatch.setattr(encoder, "_session", lambda graph: pytest.fail("A plain message ran the encoder."))


@pytest.mark.parametrize(
    ("path", "text", "value"), [(path, *pair) for path, pairs in ANSWERS.items() for pair in pairs.items()]
)
def test_an_answer_writes_the_field_that_was_asked_for_and_no_other(path, text, value):
    reading = say(text, path)
    assert (reading.writes, reading.settled) == ({path: value}, True)


@pytest.mark.parametrize(("text", "writes"), COMMANDS.items())
@pytest.mark.parametrize("asked", [None, "name"])
def test_a_command_is_read_even_while_free_text_is_asked_for(text, writes, asked):
    reading = say(text, asked, RECORD)
    assert (reading.writes, reading.settled) == (writes, True)


def test_an_answer_and_a_command_in_one_message():
    reading = say("it's Acme Tools, orders go to po@example.com", "name")
    assert reading.writes == {"name": "Acme Tools", "orders_email": "po@example.com"}
    assert reading.settled


@pytest.mark.parametrize(
    ("text", "path", "locale", "value"),
    [
        ("1.200", "credit_limit", "de-DE", 1200),
        ("1,200", "credit_limit", "de-DE", 1.2),
        ("03/04/2028", "renews_on", "en-GB", "2028-04-03"),
        ("13/04/2028", "renews_on", None, "2028-04-13"),
        ("3. Mai", "renews_on", "de", "2027-05-03"),
        ("020 7946 0958", "phone", "en_GB", "+442079460958"),
        ("dollars", "currency", "en-AU", "AUD"),
        ("5:30", "opens_at", "fr-FR", "05:30:00"),
    ],
)
def test_values_are_read_in_the_locale(text, path, locale, value):
    assert say(text, path, locale=locale).writes == {path: value}


def test_a_date_and_time_is_in_the_users_zone():
    reading = say("July 1 at 9am", "launch", timezone="Europe/Berlin")
    assert reading.writes == {"launch": "2027-07-01T09:00:00+02:00"}


@pytest.mark.parametrize(
    ("text", "path", "readings"),
    [
        ("03/04/2028", "renews_on", ["2028-03-04", "2028-04-03"]),
        ("1,200", "credit_limit", [1200, 1.2]),
        ("c3", "tags", [["a1", "b2", "c3"], ["c3"]]),
    ],
)
def test_what_reads_two_ways_is_asked_about(text, path, readings):
    reading = say(text, path, RECORD, locale=None)
    assert (reading.writes, reading.ambiguous, reading.settled) == ({}, {path: readings}, False)


def test_thanks_needs_no_answer():
    reading = say("great, thanks, that's all for now")
    assert (reading.writes, reading.settled) == ({}, True)


@pytest.mark.parametrize(
    ("text", "path", "readings"),
    [
        ("why not?", "name", ["why not?"]),
        (" 2 weeks ", "retention_days", [14]),
        ("3 kg", "retention_days", []),
        ("5 or 6", "retention_days", []),
        ("7", "opens_at", ["07:00:00", "19:00:00"]),
        ("Feb 30", "renews_on", []),
        ("hunter2", "password", []),
    ],
)
def test_a_form_input(text, path, readings):
    assert read_value(text, ROOT.children[path], Situation(ROOT, {}, TODAY, locale="en-US")) == readings


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("Yep!", True),
        ("👍", True),
        ("no, thanks", False),
        ("yes but later", None),
        ("no?", None),
        ("1.0.1", None),
    ],
)
def test_yes_or_no(text, answer):
    assert yes_or_no(text) is answer


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("that's the one", "idle_minutes"),
        ("after five minutes", "idle_minutes"),
        ("first, idle minutes 5", "brand"),
    ],
)
def test_a_turn_of_phrase_is_no_value_and_no_name(text, asked):
    kinds = {"idle_minutes": "integer", "after_minutes": "integer", "brand": "string"}
    root = fields_of({"properties": {name: {"type": kind} for name, kind in kinds.items()}})
    situation = Situation(root, {}, TODAY, [asked])
    reading = read_plainly(text, targets_of(situation), situation)
    assert (reading.writes if reading else {}) in ({}, {"idle_minutes": 5})
