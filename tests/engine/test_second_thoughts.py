"""Messages whose plain reading would do harm: another record's name, a refusal, a late tap, a stray undo."""

from datetime import time
from decimal import Decimal
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, EmailStr, Field, SecretStr

import confiqure as cq
from confiqure.testing import Script, says
from tests.support import card_of, press

WHO = {"user": "u1", "org": "acme"}


@cq.config(type="multi", tools=["send_sms", "wipe_cache", "invite"], scope="unlimited")
class Vet(BaseModel):
    name: Annotated[str, cq.Identity()]
    email: EmailStr
    level: Literal["junior", "senior"] = "junior"
    notes: str | None = None
    password: SecretStr | None = None


@pytest.fixture
def ran():
    return []


@pytest.fixture
def clinic(make_app, ran):
    @cq.tool("Send a text", skip_permission=True)
    def send_sms(message: str) -> None:
        ran.append(message)

    @cq.tool("Wipe the cache", skip_permission=True)
    def wipe_cache() -> None:
        ran.append("wiped")

    @cq.tool("Invite a colleague", skip_permission=True)
    def invite(email: EmailStr) -> None:
        ran.append(email)

    async def start(*others, **options):
        app = await make_app([Vet, *others], tools=[send_sms, wipe_cache, invite], **options)
        for name in ("Bob Stone", "Jane"):
            await app.update(Vet, {"name": name, "email": "old@example.com"}, **WHO)
        chat = await app.chat(Vet, **WHO)
        await chat.say("open Jane")
        return app, chat

    return start


async def vets(app, field):
    return {record.value.name: getattr(record.value, field) for record in await app.list(Vet, **WHO)}


@pytest.mark.parametrize(
    "text",
    [
        "set Bob's email to bob@example.com",
        "change the email for bob stone to bob@example.com",
        "edit Bob, email bob@example.com",
    ],
)
async def test_a_change_for_a_named_record_goes_to_that_one(clinic, text):
    app, chat = await clinic()
    assert "Now on Bob Stone" in (await chat.say(text)).text
    assert await vets(app, "email") == {"Bob Stone": "bob@example.com", "Jane": "old@example.com"}


@pytest.mark.parametrize("with_model", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        "set the level to senior, and Bob too",
        "set the email for Priya to p@example.com",
        "set the level to senior for all vets",
        "set the level to senior for Bob Smith",
        "set the level to senior on Bob's request",
        "set the level to senior for Bob and Jane",
    ],
)
async def test_when_it_is_not_plain_which_record_nothing_is_written(clinic, text, with_model):
    app, chat = await clinic(model=Script(says("Which one?")) if with_model else None)
    before = await app.list(Vet, **WHO)
    turn = await chat.say(text)
    assert await app.list(Vet, **WHO) == before and turn.cards


async def test_a_question_or_a_field_alone_for_a_named_record_opens_it_first(clinic):
    app, chat = await clinic()
    await chat.say("change Bob's email")
    await chat.say("bob@example.com")
    assert await vets(app, "email") == {"Bob Stone": "bob@example.com", "Jane": "old@example.com"}


async def test_a_name_inside_a_value_or_the_open_records_own_moves_nothing(clinic):
    app, chat = await clinic()
    await chat.say('notes: "covers for Bob"')
    await chat.say("set the level to senior for Jane")
    assert await vets(app, "notes") == {"Bob Stone": None, "Jane": "covers for Bob"}
    assert (await vets(app, "level"))["Bob Stone"] == "junior"


@pytest.mark.parametrize("text", ["wait, no", "stop", "actually don't send it", "set level to senior"])
async def test_a_second_thought_is_not_sent_as_an_argument(clinic, ran, text):
    _, chat = await clinic()
    await chat.say("send sms")
    await chat.say(text)
    assert ran == []
    await chat.say("yeah")
    assert ran == [text]


async def test_a_question_runs_no_tool_and_a_namesake_argument_is_asked_for(clinic, ran):
    _, chat = await clinic()
    await chat.say("wipe cache?")
    turn = await chat.say("invite")
    assert ran == [] and turn.cards[-1].options[0]["value"] == "old@example.com"
    await chat.say("new@example.com")
    assert ran == ["new@example.com"]


async def test_undo_after_a_deletion_asks_before_it_takes_back_an_earlier_change(clinic):
    app, chat = await clinic()
    await chat.say("level senior")
    await chat.answer(card_of(await chat.say("delete Bob"), "delete").id, True)
    assert "cannot be undone" in (await chat.say("undo")).text
    assert await vets(app, "level") == {"Jane": "senior"}
    await chat.say("yes")
    assert await vets(app, "level") == {"Jane": "junior"}


async def test_not_sure_does_not_name_the_notes(clinic):
    _, chat = await clinic()
    await chat.say("add a vet")
    assert (await chat.say("not sure")).cards[-1].path == "name"


async def test_finish_goes_back_to_the_draft_that_the_chat_was_opened_for(clinic):
    @cq.config(scope="unlimited")
    class Shop(BaseModel):
        name: str
        email: EmailStr

    app, _ = await clinic(Shop)
    chat = await app.chat(Shop, **WHO)
    for text in ("Paws", "now my vets", "finish"):
        turn = await chat.say(text)
    assert not turn.completed and turn.cards[-1].path == "email"


async def test_a_late_tap_does_not_erase_a_colleagues_item(make_app):
    @cq.config
    class Copies(BaseModel):
        emails: list[EmailStr] = []

    app = await make_app([Copies])
    await app.update(Copies, {"emails": ["a@example.com"]}, **WHO)
    chat = await app.chat(Copies, **WHO)
    await chat.act("ask", path="emails")
    card = (await chat.say("b@example.com")).cards[-1]
    await app.update(Copies, {"emails": ["a@example.com", "c@example.com"]}, **WHO)
    turn = await chat.answer(card.id, card.options[0]["value"])
    assert [rejection.rule for rejection in turn.rejections] == ["conflict"]
    assert (await app.get(Copies, **WHO)).emails == ["a@example.com", "c@example.com"]


async def test_a_veto_on_a_draft_blames_no_field_and_offers_the_others(make_app):
    def check(new, old, ctx):
        if new.seats > 10:
            raise cq.Rejected("Your plan allows 10 seats.")

    @cq.config(check=check)
    class Plan(BaseModel):
        seats: int
        lead: str

    chat = await (await make_app([Plan])).chat(Plan, **WHO)
    await chat.say("50")
    turn = await chat.say("Ann")
    assert [rejection.path for rejection in turn.rejections] == [""]
    assert (await press(chat, await press(chat, turn, "Change something"), "Seats")).cards[-1].path == "seats"


async def test_a_variant_with_a_secret_is_left_by_one_tap(make_app):
    class Slack(BaseModel):
        kind: Literal["slack"]
        token: SecretStr

    class Mail(BaseModel):
        kind: Literal["mail"]

    @cq.config
    class Route(BaseModel):
        target: Annotated[Slack | Mail, Field(discriminator="kind")]

    app = await make_app([Route])
    await app.update(Route, {"target": {"kind": "slack", "token": "t0ken123"}}, **WHO)
    chat = await app.chat(Route, **WHO)
    card = card_of(await chat.say("set target kind to mail"), "suggestion")
    assert (await app.get(Route, **WHO)).target.kind == "slack"
    await chat.answer(card.id, True)
    assert (await app.get(Route, **WHO)).target.kind == "mail"


async def test_a_list_of_models_by_typing(make_app):
    class Contact(BaseModel):
        name: str

    @cq.config
    class Team(BaseModel):
        contacts: list[Contact]

    app = await make_app([Team])
    chat = await app.chat(Team, **WHO)
    steps = {
        ("no",): [],
        (
            "add a contact",
            "add a contact",
            "Ann",
            "new contact",
            "Bob",
            "add another contact",
            "Cy",
        ): "Ann Bob Cy",
        ("remove bob",): "Ann Cy",
        ("delete the last contact",): "Ann",
    }
    for texts, names in steps.items():
        for text in texts:
            await chat.say(text)
        assert [contact.name for contact in (await app.get(Team, **WHO)).contacts] == (
            names and names.split()
        )


@pytest.mark.parametrize(
    ("kind", "text", "value"),
    [
        (int | Literal["unlimited"], "five", 5),
        (int | Literal["unlimited"], "Unlimited", "unlimited"),
        (int | float, "2.5", 2.5),
        (tuple[int, int], "9, 17", (9, 17)),
        (tuple[time, time], "10pm to 7am", (time(22), time(7))),
    ],
)
async def test_tuples_and_unions_of_single_values_are_typed_as_people_do(make_app, kind, text, value):
    @cq.config
    class One(BaseModel):
        value: kind

    app = await make_app([One])
    await (await app.chat(One, user="typing")).say(text)
    await (await app.chat(One, user="form")).act("edit", path="value", value=text)
    assert [(await app.get(One, user=user)).value for user in ("typing", "form")] == [value, value]


async def test_a_correction_goes_to_what_was_just_saved(make_app):
    @cq.config
    class Backups(BaseModel):
        retention_days: int = 30
        trial_days: int = 14

    app = await make_app([Backups])
    chat = await app.chat(Backups, **WHO)
    await chat.say("retention 6 weeks")
    assert (await chat.say("sorry, I meant 8 weeks")).changes == {"retention_days": 56}


@pytest.mark.parametrize("locale", ["de-DE", None])
async def test_a_decimal_keeps_its_digits_and_is_read_only_once(make_app, locale):
    @cq.config
    class Fees(BaseModel):
        fee: Decimal = Decimal("2.375")

    app = await make_app([Fees])
    chat = await app.chat(Fees, locale=locale, **WHO)
    await chat.act("edit", path="fee", value="12345678901234567.89")
    assert (await app.get(Fees, **WHO)).fee == Decimal("12345678901234567.89")
    await app.update(Fees, {"fee": "1.125"}, **WHO)
    await chat.act("edit", path="fee", value="1.125")  # the form's Save, with nothing typed
    assert (await app.get(Fees, **WHO)).fee == Decimal("1.125")
