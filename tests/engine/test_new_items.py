"""An item that is added in one message holds what was said of it, or is asked about."""

from datetime import date, timedelta
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field

import confiqure as cq
from confiqure.chat import views
from tests.engine.shop import WHO


class Service(BaseModel):
    name: str
    price: int
    duration: timedelta | None = None
    starts: date | None = None


class Depot(BaseModel):
    city: str
    capacity: int = 10


@cq.config
class Salon(BaseModel):
    services: list[Service] = []
    depots: dict[str, Depot] = {}
    regions: dict[Literal["us", "eu"], Depot] = {}


@pytest.fixture
async def salon(make_app):
    app = await make_app([Salon])
    await app.update(Salon, {"depots": {"North": {"city": "Leeds"}, "St. Ives": {"city": "Ives"}}}, **WHO)
    return await app.chat(Salon, **WHO, locale="en-US"), lambda: app.get(Salon, **WHO)


@pytest.mark.parametrize(
    ("said", "held"),
    [
        ("Cut with price one hundred and fifty", {"price": 150}),
        ("Cut, price 80, duration 1 hour and 30 minutes", {"duration": timedelta(minutes=90)}),
        ("Cut, price 80, starts March 4, 2038", {"starts": date(2038, 3, 4)}),
        ("Cut and Colour, price 80", {"name": "Cut and Colour"}),
    ],
)
async def test_a_value_is_not_cut_at_a_comma_or_an_and(salon, said, held):
    chat, read = salon
    await chat.say(f"add a service named {said}")
    assert (await read()).services == [Service(**{"name": "Cut", "price": 80} | held)]


async def test_a_value_before_unread_words_is_asked_for(salon):
    chat, read = salon
    turn = await chat.say("add a service named Cut with price 80, no wait, price 90")
    assert ([card.path for card in turn.cards], (await read()).services) == (["services.0.price"], [])


@pytest.mark.parametrize(
    ("said", "key"),
    [
        *((name, name) for name in ("Main depot", "Site 2", "Bosnia and Herzegovina", "rest of world")),
        *((said, "STL") for said in ('"STL"', "name: STL", "call it STL")),
    ],
)
async def test_an_entry_is_called_what_was_answered(salon, said, key):
    chat, read = salon
    for text in ("add a depot", said, "York"):
        await chat.say(text)
    assert (await read()).depots[key] == Depot(city="York")


async def test_adding_an_entry_that_is_there_takes_a_tap(salon):
    chat, read = salon
    turn = await chat.say("add a depot north with capacity 50")
    assert ("North already exists" in turn.text, (await read()).depots["North"].capacity) == (True, 10)
    await chat.answer(turn.cards[0].id, True)
    assert (await read()).depots["North"] == Depot(city="Leeds", capacity=50)


async def test_a_refused_key_is_asked_for_again(salon):
    turn = await salon[0].say("add a region uk with capacity 3")
    assert ("us, eu" in turn.text, [card.path for card in turn.cards]) == (True, ["regions"])
    assert (await salon[0].say("EU")).cards[0].path == "regions.eu.city"


async def test_an_entry_with_a_dot_in_its_key_is_edited_removed_and_put_back(salon):
    chat, read = salon
    await chat.act("edit", path="depots.St. Ives.capacity", value=7)
    await chat.say("remove depot st. ives")
    assert list((await read()).depots) == ["North"]
    await chat.say("undo")
    assert (await read()).depots["St. Ives"] == Depot(city="Ives", capacity=7)


async def test_a_count_or_a_question_removes_nothing(salon):
    chat, read = salon
    for text in (
        "add a service named Cut, price 8",
        "add a service named Dye, price 9",
        "remove 2 services",
        "remove Cut?",
    ):
        await chat.say(text)
    assert len((await read()).services) == 2


async def test_a_list_that_needs_an_item_offers_no_skip(make_app):
    @cq.config
    class Menu(BaseModel):
        services: Annotated[list[Service], Field(min_length=1)]

    chat = await (await make_app([Menu])).chat(Menu, **WHO)
    assert [option["label"] for option in chat.opening.cards[0].options] == ["Add one"]


@pytest.mark.parametrize(
    "text",
    ["add a depot with capacity 9", "add a depot to the list", "add a depot later", "add a depot uk 9"],
)
async def test_values_and_filler_are_no_key(salon, text):
    turn = await salon[0].say(text)
    assert ([card.path for card in turn.cards], turn.changes, turn.pending) == (["depots"], {}, {})


async def test_a_key_that_reads_as_a_field_of_another_entry_is_that_field(make_app):
    @cq.config
    class Sites(BaseModel):
        sites: dict[str, Depot] = {"example.com": Depot(city="Leeds")}

    app = await make_app([Sites])
    chat = await app.chat(Sites, **WHO)
    await chat.act("edit", path="sites.example.com.capacity", value=3)
    assert (await app.get(Sites, **WHO)).sites == {"example.com": Depot(city="Leeds", capacity=3)}
    for text in (
        "set example.org's capacity to 8",
        "example.org capacity is 8",
        "set the capacity for uk to 8",
    ):
        assert (await chat.say(text)).changes == {}

    await app.update(
        Sites, {"sites": {"a": {"city": "A", "capacity": 2}, "a.capacity": {"city": "B"}}}, **WHO
    )
    await chat.act("edit", path="sites.a.capacity", op="clear")
    assert (await app.get(Sites, **WHO)).sites == {"a": Depot(city="A"), "a.capacity": Depot(city="B")}


async def test_a_bare_number_is_not_guessed_between_two_fields(make_app):
    class Tier(BaseModel):
        min_quantity: int
        discount_percent: float

    @cq.config
    class Prices(BaseModel):
        tiers: list[Tier] = []

    chat = await (await make_app([Prices])).chat(Prices, **WHO)
    assert (await chat.say("add a tier with 10%")).cards[0].path == "tiers.0.min_quantity"


async def test_two_edits_of_one_item_from_one_view_both_hold(salon):
    chat, read = salon
    await chat.say("add a service named Cut, price 8")
    rows = {row["path"]: row for row in views.view(await chat._conversation.look())["record"]["fields"]}
    for path, value in (("services.0.price", 9), ("services.0.starts", "2038-03-04")):
        await chat.act("edit", path=path, value=value, seen=rows[path]["seen"])
    assert (await read()).services == [Service(name="Cut", price=9, starts=date(2038, 3, 4))]


async def test_the_form_adds_an_entry_by_its_name_and_keeps_one_that_is_there(salon):
    chat, read = salon
    await chat.act("edit", path="depots", value="North")
    await chat.act("edit", path="depots", value="#2")
    await chat.act("edit", path="depots.#2.city", value="York")
    depots = (await read()).depots
    assert (depots["North"].city, depots["#2"].city) == ("Leeds", "York")
