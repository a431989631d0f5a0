"""A change goes to the item or record that was meant, and to no other without a tap."""

from datetime import time
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, EmailStr, SecretStr

import confiqure as cq
from confiqure.testing import Script, calls, says, updates
from tests.engine.shop import UNCLEAR, WHO
from tests.support import card_of, press


class Contact(BaseModel):
    name: str
    email: EmailStr
    role: Literal["billing", "technical", "sales"] = "sales"


class Hours(BaseModel):
    day: Literal["monday", "tuesday", "saturday"]
    opens: time
    closes: time


class Rate(BaseModel):
    price: int


@cq.config
class Shop(BaseModel):
    contacts: list[Contact] = []
    hours: list[Hours] = []
    zones: dict[str, Rate] = {}
    seats: int = 5


@cq.config(type="multi", tools=["ping"])
class Supplier(BaseModel):
    name: Annotated[str, cq.Identity()]
    email: EmailStr
    plan: Literal["basic", "pro"] = "basic"


@cq.tool("Ping the supplier")
def ping() -> None: ...


BOB, CAROL = Contact(name="Bob", email="bob@a.com"), Contact(name="Carol", email="carol@a.com")
MONDAY = Hours(day="monday", opens=time(9), closes=time(17))
SHOP = Shop(contacts=[BOB], hours=[MONDAY], zones={"eu": Rate(price=5)})


@pytest.fixture
def shop(make_app):
    async def start(model=None, **values):
        app = await make_app([Shop], model=model)
        await app.update(Shop, SHOP.model_copy(update=values).model_dump(mode="json"), **WHO)
        return await app.chat(Shop, **WHO, locale="en-US"), lambda: app.get(Shop, **WHO)

    return start


@pytest.fixture
def suppliers(make_app):
    async def start(model=None):
        app = await make_app([Supplier], tools=[ping], model=model)
        for name in ("Acme Tools", "The Paper Co", "On Time Ltd", "New Leaf", "Bolt"):
            await app.update(Supplier, {"name": name, "email": "old@a.com"}, **WHO)

        async def changed():
            found = [record.value for record in await app.list(Supplier, **WHO)]
            return [s.name for s in found if (s.email, s.plan) != ("old@a.com", "basic")]

        return await app.chat(Supplier, **WHO), changed

    return start


async def tell(chat, *texts):
    for text in texts:
        turn = await chat.say(text)
    return turn


@pytest.mark.parametrize(
    ("texts", "role"),
    [
        (["add a contact named Alice", "alice@a.com"], "sales"),
        (["add another contact, alice@a.com", "Alice"], "sales"),
        (["new contact: Alice, alice@a.com"], "sales"),
        (["add a billing contact", "Alice", "alice@a.com"], "billing"),
        (["add Alice as a billing contact", "Alice's email is alice@a.com"], "billing"),
        (["add a contact", "add a contact named Alice", "alice@a.com"], "sales"),
    ],
)
async def test_adding_starts_a_new_item_with_no_model_call(shop, texts, role):
    chat, held = await shop(Script())
    await tell(chat, *texts)
    assert (await held()).contacts == [BOB, Contact(name="Alice", email="alice@a.com", role=role)]


@pytest.mark.parametrize("with_model", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        "Alice's email is alice@a.com",
        "alice email is alice@a.com",
        "second contact email: alice@a.com",
        "contact 2 email is alice@a.com",
        "our technical contact is Alice",
        "add saturday 10am to 2pm",
        "saturday opens at 10am",
        "on tuesday we close at 6pm",
        "uk price 9",
        "add contact info",
    ],
)
async def test_the_only_item_is_not_overwritten_by_words_about_another(shop, text, with_model):
    chat, held = await shop(Script(says("Which one?")) if with_model else None)
    turn = await chat.say(text)
    assert await held() == SHOP and not turn.pending and ("Which one?" in turn.text) == with_model


async def test_what_seems_a_new_item_is_offered_as_one(shop):
    chat, held = await shop()
    await press(chat, await chat.say("add saturday 10am to 2pm"), "Yes")
    assert (await held()).hours == [MONDAY, Hours(day="saturday", opens=time(10), closes=time(14))]


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("set the contact's email to x@a.com", "contacts.0.email"),
        ("Bob's role is billing", "contacts.0.role"),
        ("also set role to billing", "contacts.0.role"),
        ("contact name is Rob", "contacts.0.name"),
        ("monday opens at 10am", "hours.0.opens"),
        ("set the price to 9", "zones"),
        ("add 2 more seats", "seats"),
    ],
)
async def test_clear_words_about_the_only_item_cost_no_tap_and_no_call(shop, text, path):
    chat, _ = await shop(Script())
    assert list((await chat.say(text)).changes) == [path]


async def test_a_named_item_is_changed_while_another_is_asked_about(shop):
    chat, held = await shop(Script(), contacts=[BOB, CAROL])
    await tell(chat, "add a contact", "Dave", "dave@a.com", "set Bob's email to q@a.com")
    turn = await tell(chat, "Carol's role is technical", "set the first contact's role to billing")
    assert turn.cards[-1].path == "contacts.2.role"
    assert [(c.email, c.role) for c in (await held()).contacts] == [
        ("q@a.com", "billing"),
        ("carol@a.com", "technical"),
        ("dave@a.com", "sales"),
    ]


async def test_a_dict_of_models_is_filled_by_chat(make_app):
    @cq.config
    class Shipping(BaseModel):
        zones: dict[str, Rate]

    app = await make_app([Shipping])
    chat = await app.chat(Shipping, **WHO)
    assert (await tell(chat, "thanks", "a.b")).rejections
    turn = await tell(chat, "eu", "5", "add a zone us with price 9", "add a zone")
    await chat.answer(turn.cards[-1].id, "uk")
    await tell(chat, "7", "set eu price to 6")
    zones = (await app.get(Shipping, **WHO)).zones
    assert {key: rate.price for key, rate in zones.items()} == {"eu": 6, "us": 9, "uk": 7}
    empty = await app.chat(Shipping, user="other")
    await press(empty, empty.opening, "None")
    assert (await app.get(Shipping, user="other")).zones == {}


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("set The Paper Co plan to pro", "The Paper Co"),
        ("paper co email is z@z.com", "The Paper Co"),
        ("On Time Ltd plan pro", "On Time Ltd"),
        ("set acme plan to pro", "Acme Tools"),
        ("acme email is z@z.com", "Acme Tools"),
        ("bolt's plan is pro", "Bolt"),
        ("Upgrade plan to pro", "Bolt"),
        ("Their email is z@z.com", "Bolt"),
        ("set the new email to z@z.com", "Bolt"),
    ],
)
async def test_a_clear_message_changes_its_record_with_no_call(suppliers, text, name):
    chat, changed = await suppliers(Script())
    await tell(chat, "edit Bolt", text)
    assert await changed() == [name]


@pytest.mark.parametrize("with_model", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        "Initech orders go to i@a.com",
        "set initech plan to pro",
        "Apple plan is pro",
        "put Initech on the pro plan",
        "set the plan for the Initech account to pro",
    ],
)
async def test_an_unknown_name_changes_nothing(suppliers, text, with_model):
    chat, changed = await suppliers(Script(says("Which one?")) if with_model else None)
    await tell(chat, "edit Bolt", text)
    assert await changed() == []


async def test_undo_names_the_other_record_and_stays_on_the_open_one(suppliers):
    chat, changed = await suppliers()
    assert "That was for Acme Tools" in (await tell(chat, "edit Acme", "plan pro", "edit Bolt", "undo")).text
    await chat.say("plan pro")
    assert await changed() == ["Bolt"]


@pytest.mark.parametrize("agreed", [False, True])
@pytest.mark.parametrize("text", ["delete New Leaf", "delete Acme", "ping"])
async def test_an_older_card_leaves_the_open_record_open(suppliers, text, agreed):
    chat, changed = await suppliers()
    card = (await tell(chat, "edit Acme", text)).cards[-1]
    await chat.say("edit Bolt")
    await chat.answer(card.id, agreed)
    await chat.say("plan pro")
    assert await changed() == ["Bolt"]


async def test_an_older_card_that_deletes_the_open_record_leaves_none_open(suppliers):
    chat, _ = await suppliers()
    card = card_of(await tell(chat, "edit Acme", "delete Bolt"), "delete")
    await chat.say("edit Bolt")
    assert "You have 4 saved" in (await chat.answer(card.id, True)).text


async def test_an_older_question_that_leads_on_says_where_the_chat_is(suppliers):
    chat, _ = await suppliers()
    await chat.say("edit Bolt")
    turn = await chat.answer(chat.opening.cards[-1].id, "Cog")
    assert "Now on Cog" in turn.text and turn.cards[-1].path == "email"


@pytest.mark.parametrize("text", ["Edit Initech", "Delete Initech", "Show Initech"])
async def test_a_command_for_an_unknown_record_is_not_a_new_ones_name(suppliers, text):
    chat, _ = await suppliers()
    turn = await chat.say(text)
    assert not turn.changes and "I found none" in turn.text


async def test_a_write_that_the_model_corrects_is_not_asked_for(suppliers):
    chat, changed = await suppliers(Script(updates({"email": "b at bolt"}), updates({"email": "b@bolt.com"})))
    turn = await tell(chat, "edit Bolt", UNCLEAR)
    assert await changed() == ["Bolt"] and turn.cards[-1].path is None


@pytest.mark.parametrize(
    ("retry", "added"),
    [
        ({"name": "Initech", "email": "i@a.com"}, ["Initech"]),
        ({"email": "i@a.com"}, ["Initech"]),
        ({"name": "Globex", "email": "i@a.com"}, ["Initech (draft)", "Globex"]),
    ],
)
async def test_a_corrected_new_record_is_added_once(suppliers, retry, added):
    def adding(values):
        return calls("update_config", new_record=True, writes=[{"path": p, "value": v} for p, v in values])

    first = [("name", "Initech"), ("email", "i at a")]
    chat, _ = await suppliers(Script(adding(first), adding(retry.items())))
    await tell(chat, "edit Bolt", UNCLEAR)
    listed = (await chat.act("find_records", offset=5)).cards[-1].options
    assert [option["label"] for option in listed[:-2]] == added


async def test_an_only_item_inside_one_of_several_is_out_of_reach(make_app):
    class Carrier(BaseModel):
        name: str
        rates: list[Rate] = []

    @cq.config
    class Carriers(BaseModel):
        carriers: list[Carrier] = []

    app = await make_app([Carriers])
    await app.update(
        Carriers, {"carriers": [{"name": "Post"}, {"name": "Van", "rates": [{"price": 1}]}]}, **WHO
    )
    chat = await app.chat(Carriers, **WHO)
    assert not (await chat.say("price 3")).changes
    assert (await chat.say("set Van's price to 3")).changes == {"carriers.1.rates.0.price": 3}


@pytest.mark.parametrize(
    "text",
    [
        "set plan to pro except for Acme Tools",
        "set the plan to pro on Initech",
        "set supplier 1 plan to pro",
        "set the plan for initech to pro",
        "set the other supplier's plan to pro",
        "set Will's plan to pro",
        "set the first supplier's plan to pro",
    ],
)
async def test_a_record_that_is_excluded_or_only_numbered_is_not_guessed_at(suppliers, text):
    chat, changed = await suppliers()
    await tell(chat, "edit Bolt", text)
    assert await changed() == []


@cq.config(type="multi")
class Store(BaseModel):
    name: Annotated[str, cq.Identity()]
    rival: str = ""
    staff: int = 1
    password: SecretStr | None = None
    contacts: list[Contact] = []


@pytest.mark.parametrize(
    "text", ["add a contact for Bolt with email c@a.com", "Bolt's password is hunter2abc"]
)
async def test_an_item_or_a_secret_for_another_record_asks_which(make_app, text):
    app = await make_app([Store])
    for name in ("Acme", "Bolt"):
        await app.update(Store, {"name": name}, **WHO)
    turn = await tell(await app.chat(Store, **WHO), "edit Acme", text)
    assert (turn.changes, turn.pending, turn.cards[0].options[0]["label"]) == ({}, {}, "Bolt")


async def test_a_second_new_record_is_not_taken_for_a_correction_of_the_first(make_app):
    def adds(**values):
        writes = [{"path": path, "value": value} for path, value in values.items()]
        return calls("update_config", new_record=True, writes=writes, reply="Done.")

    app = await make_app(
        [Store], model=Script(adds(name="Acme", staff="many"), adds(name="Bolt", rival="Acme"))
    )
    await (await app.chat(Store, **WHO)).say(UNCLEAR)
    assert [record.value.name for record in await app.list(Store, **WHO)] == ["Acme", "Bolt"]
