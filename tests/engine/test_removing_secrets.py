"""Typing presses a button, unless that would remove a stored secret."""

from typing import Annotated

import pytest
from pydantic import BaseModel, SecretStr

import confiqure as cq
from tests.engine.shop import WHO
from tests.guarantees.helpers import decide
from tests.support import press


@cq.config
class Access(BaseModel):
    terms: Annotated[bool | None, cq.Consent(id="terms", text="I agree.")] = None
    site: Annotated[str | None, cq.Gate("terms")] = None
    api_key: Annotated[SecretStr | None, cq.Gate("terms")] = None


@pytest.fixture
def access(make_app):
    async def start(**values):
        app = await make_app([Access])
        await app.update(Access, values, **WHO)
        chat = await app.chat(Access, **WHO)
        await decide(chat, True)
        return chat, lambda: app.get(Access, **WHO)

    return start


@pytest.mark.parametrize("text", ["ok", "Yes"])
async def test_the_offer_after_a_withdrawal_takes_a_tap(access, text):
    chat, held = await access(api_key="key-aaaa1")
    await decide(chat, False)
    turn = await chat.say(text)
    assert (await held()).api_key
    await press(chat, turn, "Yes")
    assert (await held()).api_key is None


async def test_with_no_secret_at_stake_it_can_be_typed(access):
    chat, held = await access(site="shop")
    await decide(chat, False)
    await chat.say("ok")
    assert (await held()).site is None


async def test_the_secret_cards_own_button_takes_a_tap(access):
    chat, held = await access(api_key="key-aaaa1")
    await chat.act("ask", path="api_key")
    turn = await chat.say("Remove it")
    assert (await held()).api_key
    await press(chat, turn, "Remove it")
    assert (await held()).api_key is None
