"""An index means the item that the user had in mind, however the list has changed."""

import pytest
from pydantic import BaseModel, EmailStr, SecretStr

import confiqure as cq
from confiqure.testing import Script, calls, says
from tests.support import card_of

WHO = {"user": "u1", "org": "acme"}


class Contact(BaseModel):
    name: str
    email: EmailStr | None = None
    role: str = "sales"
    token: SecretStr | None = None


@cq.config(type="multi")
class Team(BaseModel):
    title: str = "Team"
    tags: list[str] = []
    contacts: list[Contact] = []


@pytest.fixture
def team(make_app):
    async def start(**options):
        app = await make_app([Team], **options)
        contacts = [{"name": name} for name in ("Bob", "Ann", "Cy")]
        key = (await app.update(Team, {"contacts": contacts, "tags": ["sales"]}, **WHO)).key
        chat = await app.chat(Team, **WHO)
        await chat.act("open_record", key=key)

        async def held():
            return await app.get(Team, key=key, **WHO)

        return app, chat, key, held

    return start


def names(record):
    return [contact.name for contact in record.contacts]


async def test_an_answer_does_not_go_to_the_item_that_a_colleague_put_there(team):
    app, chat, key, held = await team()
    await chat.say("add a contact")
    await app.update(Team, {"contacts.3": {"name": "Eve"}}, key=key, **WHO)
    assert [rejection.rule for rejection in (await chat.say("Dan")).rejections] == ["conflict"]
    assert names(await held()) == ["Bob", "Ann", "Cy", "Eve"]


async def test_a_secret_does_not_go_to_the_item_that_took_its_items_place(team):
    app, chat, key, held = await team()
    card = card_of(await chat.act("ask", path="contacts.1.token"), "secret")
    await app.update(Team, {"contacts": [{"name": "Ann"}, {"name": "Cy"}]}, key=key, **WHO)
    await chat.answer(card.id, "for-ann-only")
    assert [contact.token for contact in (await held()).contacts] == [None, None]


async def test_a_card_outlives_the_users_own_edit_of_its_item(team):
    _, chat, _, held = await team()
    card = (await chat.act("ask", path="contacts.1.email")).cards[-1]
    await chat.act("edit", path="contacts.1.role", value="support")
    await chat.answer(card.id, "ann@example.com")
    assert (await held()).contacts[1].email == "ann@example.com"


async def test_the_indexes_of_one_call_all_mean_the_list_as_it_was(team):
    writes = [
        {"path": "contacts.0", "op": "clear"},
        {"path": "contacts.1", "op": "clear"},
        {"path": "contacts.2.role", "value": "lead"},
    ]
    _, chat, _, held = await team(model=Script(calls("update_config", writes=writes, reply="Done.")))
    await chat.say("the first two have left, so who do you think is in charge?")
    assert [(contact.name, contact.role) for contact in (await held()).contacts] == [("Cy", "lead")]


async def test_a_models_removal_of_a_secret_is_offered_without_what_it_wrote(team):
    writes = [{"path": "contacts.0.token", "op": "clear", "value": "a-guess"}]
    app, chat, key, _ = await team(model=Script(calls("update_config", writes=writes), says("Tap it.")))
    await app.update(Team, {"contacts.0.token": "the-token"}, key=key, **WHO)
    card_of(await chat.say("what do you think should go?"), "suggestion")
    assert "a-guess" not in str((await chat._conversation.look()).stored_state())


async def test_a_removal_while_an_item_is_being_added_loses_neither(team):
    _, chat, _, held = await team()
    for text in ("add a contact", "remove Bob", "Dan"):
        await chat.say(text)
    assert names(await held()) == ["Ann", "Cy", "Dan"]


@pytest.mark.parametrize("text", ["remove sales", "remove the first one"])
async def test_words_that_may_mean_something_else_remove_no_item(team, text):
    _, chat, _, held = await team()
    await chat.say(text)
    assert names(await held()) == ["Bob", "Ann", "Cy"]


async def test_finish_goes_back_to_a_record_whose_changes_wait(team):
    app, chat, _, _ = await team()
    await chat.say("add a contact")
    await chat.act("open_record", key=(await app.update(Team, {"title": "Other"}, **WHO)).key)
    turn = await chat.say("done")
    assert not turn.completed and turn.cards[-1].path == "contacts.3.name"
