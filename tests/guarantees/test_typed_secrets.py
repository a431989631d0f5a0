"""Secrets that people type into the chat box are hidden, and ordinary talk about settings is not."""

import pytest

from confiqure.rules.masking import HIDDEN, mask_typed
from confiqure.testing import says
from tests.guarantees.helpers import ACME, FOR_MODEL, browser, decide, logged_in_chat, stored, supplier_chat
from tests.guarantees.shop import CANARY, PASSWORD, Supplier
from tests.support import both_databases, card_of

TOLD = [
    "my password is X", "PASSWORD IS X", "password: X", "pwd=X", "my password's X", "my password  is\nX",
    "my new password is: X", "change my password to X", "set the password as X", "the password I use is X",
    "password for the supplier portal login page is X", '{"password": "X"}', "password -> X",
    "SMTP_PASSWORD=X", "the api key is X", "client secret: X", "X is my password", "mein Passwort ist X",
    "mi contraseña es X", "the password is X, please save it", "https://ann:X@site.test/login",
    "the licence is X", "use X as the password",
]  # fmt: skip
HINTED = [
    "use password X",
    "password\nX",
    "update the password with X",
    "we changed the password, it's now X!",
    "use X for the password",
    "api key (prod): X",
    "login ann, pass X",
    "the token is X",
    "credentials: ann / X",
    "it's X, my password",
]
SHAPES = [
    "sk_live_" + "a1B2c3D4" * 3,
    "ghp_" + "a1B2c3D4" * 4,
    "xoxb-" + "1234-abcd" * 3,
    "AKIA" + "EXAMPLE0" * 2,
    "eyJhbGciOiJub25lIn0.eyJzdWIiOiJhbm4ifQ.",
    "otpauth://totp/shop?secret=ABCDEFGH",
    "-----BEGIN PRIVATE KEY-----\nabc\n-----END PRIVATE KEY-----",
]
TALK = [
    "set the minimum password length to 12", "require a password change every 90 days",
    "I forgot my password", "where do I enter the password?", "what is my password?",
    "is the password encrypted?", "change my password", "the password is wrong",
    "the password is encrypted, right?", "the password was rejected by the site",
    "password is case sensitive", "set require password to true", "require password: yes",
    "set auth to api key", "I want to change the password to something else", "I need the password to log in",
    "pin the announcement", "send the password to admin@example.com",
    "set password reset emails to help@example.com", "set the password to never expire",
    "the password should be at least 12 characters", "password should be 12 characters",
    "rotate the api key every 30 days", "the api key is sent as a header", "set the token lifetime to 3600",
    "the token is valid for 30d", "set max tokens to 4096", "the secret santa budget is 25",
    "pass the order to warehouse7", "set sku to sk-1234", "post to the task-management-board-2027 channel",
    "password reset link to https://shop.test/reset2", "use help@example.com as the password reset address",
]  # fmt: skip


@pytest.mark.parametrize("secret", ["swordfish", "hunter2", "Tr0ub4dor&3", "4821"])
def test_whatever_is_said_to_be_a_secret_is_hidden(secret):
    masked = [mask_typed(form.replace("X", secret), ["licence"]) for form in TOLD]
    assert [text for text in masked if secret in text or HIDDEN not in text] == []


def test_after_a_looser_hint_what_looks_like_a_secret_is_hidden():
    assert [form for form in HINTED if "hunter2" in mask_typed(form.replace("X", "hunter2"))] == []


def test_a_passphrase_is_hidden_to_its_end():
    assert mask_typed("My password is correct horse battery staple") == f"My password is {HIDDEN}"


@pytest.mark.parametrize("token", SHAPES)
def test_a_known_token_shape_is_hidden_wherever_it_stands(token):
    assert mask_typed(f"try {token} instead") == f"try {HIDDEN} instead"


def test_ordinary_talk_about_settings_is_left_alone():
    assert [text for text in TALK if mask_typed(text, ["password"]) != text] == []


def test_a_plain_field_whose_name_holds_a_secrets_word_can_be_set():
    text = "set the Project key to PROJ2024, and the password hash to argon2id"
    assert mask_typed(text, ["api key"], ["Project key", "Password hash"]) == text
    assert "hunter2" not in mask_typed("project key P, my password is hunter2", ["api key"], ["Project key"])


def test_the_documented_misses_and_false_alarms():
    """docs/security.md lists these. If one of them changes, so must that page."""
    for missed in ("log in with swordfish", "password swordfish", "my password is my first car", "hunter2"):
        assert mask_typed(missed) == missed
    for harmless in ("boarding pass is A1234B", "the password is rubbish"):
        assert HIDDEN in mask_typed(harmless)


@both_databases
async def test_a_typed_secret_is_not_stored_or_sent_and_the_chat_says_so(model_app, model):
    chat, key = await supplier_chat(model_app)
    await decide(chat, True)
    turn = await chat.say(f"my password is {PASSWORD}")
    assert "looked like a secret" in turn.text and card_of(turn, "secret").path == "password"
    await chat.act("skip")
    model.then(says("Sure."))
    await chat.say(FOR_MODEL)
    assert f"my password is {HIDDEN}" in model.requests[0].text
    assert CANARY not in model.requests[0].text + stored(model_app)
    assert (await model_app.get(Supplier, key=key, **ACME)).password is None


@pytest.mark.parametrize(
    ("text", "hidden"),
    [
        ("swordfish", True),
        ("open the pod bay doors", True),
        ("what a lovely day", True),
        ("is it Summer2027!?", True),
        ("why do you need it?", False),
        ("skip", False),
        ("no thanks", False),
        ("where do I find it", False),
        ("remove the password", False),
        ("set the plan to pro", False),
    ],
)
async def test_the_message_after_a_secret_is_asked_for(app, text, hidden):
    chat, _ = await supplier_chat(app)
    await decide(chat, True)
    card_of(await chat.act("ask", path="password"), "secret")
    shown = (await chat.say(text)).events[0]
    assert (shown["text"], shown["masked"]) == (HIDDEN if hidden else text, hidden)


async def test_the_message_after_a_model_asks_for_a_secret_is_hidden(model_app, model):
    chat, _ = await supplier_chat(model_app)
    model.then(says("What is your password?"))
    await chat.say(FOR_MODEL)
    await chat.say(CANARY)
    assert CANARY not in stored(model_app)


async def test_a_stored_secret_is_recognised_in_any_sentence(app):
    chat, _ = await logged_in_chat(app)
    await chat.act("menu")
    assert (await chat.say(f"did {PASSWORD} work?")).events[0]["text"] == f"did {HIDDEN} work?"


async def test_a_hand_offs_intent_is_masked_too(app):
    chat, _ = await supplier_chat(app)
    async with browser(app) as page:
        await page.post(f"/conversations/{chat.id}/submit", json={"intent": f"the password is {PASSWORD}"})
    assert "looked like a secret" in (await chat.wait(10)).text
    assert CANARY not in stored(app)
