"""A secret goes from the masked box to the vault, and from there only to the host."""

import logging
from typing import Annotated

import pytest
from pydantic import BaseModel, SecretStr, ValidationError

import confiqure as cq
from confiqure.store import tables
from confiqure.testing import calls, says, updates
from tests.guarantees.helpers import (
    ACME,
    FOR_MODEL,
    browser,
    chat_on,
    decide,
    enter_secret,
    logged_in_chat,
    rules_of,
    sql,
    stored,
    supplier_chat,
)
from tests.guarantees.shop import CANARY, PASSWORD, Profile, Supplier
from tests.support import both_databases, card_of, eventually, press


@pytest.fixture(autouse=True)
def no_secret_is_logged(caplog):
    caplog.set_level(logging.DEBUG, "confiqure")
    yield
    assert CANARY not in "".join(map(caplog.handler.format, caplog.get_records("call")))


def vault_fields(app):
    return sorted(row.field for row in sql(app, tables.secrets.select()))


@both_databases
async def test_only_the_host_reads_a_secret(app, shop):
    chat, key = await logged_in_chat(app)
    assert (await app.get(Supplier, key=key, **ACME)).password.get_secret_value() == PASSWORD
    assert sql(app, tables.records.select())[0].data["password"].startswith("secret_ref:")
    async with browser(app) as page:
        shown = [
            (await page.get(f"/conversations/{chat.id}/{r}")).text for r in ("view", "history", "records")
        ]
    shown.append(repr(sql(app, tables.events.select())))
    assert all("Bolt" in text and "secret_ref" not in text for text in shown)
    await eventually(lambda: any(event.type == "consent.decided" for event in shop.events))
    assert CANARY not in f"{shown}{shop.events}{await app.history(Supplier, key=key, **ACME)}{stored(app)}"


@pytest.mark.parametrize("kind", ["password", "token", "totp", "other"])
async def test_the_card_names_the_kind_and_keeps_the_text_exactly(make_app, kind):
    @cq.config
    class Login(BaseModel):
        code: Annotated[str, cq.Secret(kind=kind)]

    app = await make_app(configs=[Login])
    chat = await app.chat(Login, **ACME)
    card = card_of(chat.opening, "secret")
    assert card.details["secretKind"] == kind
    turn = await chat.answer(card.id, f' {CANARY} é"\\ ')
    assert turn.changes == {"code": "••••••••"}
    assert (await app.get(Login, **ACME)).code == f' {CANARY} é"\\ '


async def test_a_secret_that_fails_validation_is_refused_without_being_repeated(app):
    chat, key = await logged_in_chat(app)
    turn = await enter_secret(chat, f"{CANARY}-weak")
    assert "[hidden] is too weak" in turn.text
    assert (await app.get(Supplier, key=key, **ACME)).password.get_secret_value() == PASSWORD
    with pytest.raises(cq.Rejected) as raised:
        await app.update(Supplier, {"password": f"{CANARY}-weak"}, key=key, **ACME)
    assert raised.value.__context__ is None
    assert CANARY not in f"{raised.value!r}{stored(app)}"


@pytest.mark.parametrize(
    ("how", "told"),
    [
        ("echo", "Logged in with [hidden]"),
        ("refuse", "The site refused [hidden]."),
        ("crash", "It failed."),
        ("invalid", "It failed."),
    ],
)
@both_databases
async def test_a_tool_that_echoes_or_raises_a_secret_leaks_nothing(model_app, model, shop, how, told):
    chat, _ = await logged_in_chat(model_app)
    model.then(calls("rate_site", how=how), says("That is done."))
    turn = await chat.answer(card_of(await chat.say(FOR_MODEL), "permission").id, True)
    assert [run.password for run in shop.runs] == [PASSWORD]
    assert told in turn.text and told in model.requests[-1].text
    assert CANARY not in f"{[r.text for r in model.requests]}{shop.runs[0].context}{stored(model_app)}"


async def test_pydantics_shortened_copy_of_a_secret_is_hidden_too(app, shop):
    class Login(BaseModel):
        site: int

    chat, _ = await supplier_chat(app, {"password": PASSWORD * 5})
    await chat.act("run_tool", name="connect")
    with pytest.raises(ValidationError) as raised:
        Login(site=PASSWORD * 5)
    shop.callbacks[0][1].fail(str(raised.value))
    assert "valid integer" in (await chat.wait(10)).text
    assert CANARY not in stored(app)


async def test_a_secret_that_was_dropped_while_its_call_ran_is_still_hidden(app, shop):
    chat = await app.chat(Profile, **ACME)
    await decide(chat, True)
    await enter_secret(chat)
    await chat.act("run_tool", name="connect")
    await chat.act("discard", value=True)
    shop.callbacks[0][1].fail(f"Could not log in with {PASSWORD}")
    assert "Could not log in with [hidden]" in (await chat.wait(10)).text
    assert CANARY not in stored(app)


@both_databases
async def test_a_replaced_secret_leaves_the_vault_even_while_a_call_is_out(app, shop):
    chat, _ = await logged_in_chat(app)
    await chat.act("run_tool", name="connect")
    await enter_secret(chat, f"{CANARY}-second")
    shop.callbacks[0][1].fail(f"Tried {PASSWORD} and {CANARY}-second")
    assert "Tried [hidden] and [hidden]" in (await chat.wait(10)).text
    await press(chat, await chat.act("ask", path="password"), "Remove it")
    assert vault_fields(app) == ["token"]


async def test_a_link_card_cannot_carry_a_secret_to_the_browser(app, shop):
    chat, _ = await logged_in_chat(app)
    await chat.act("run_tool", name="connect")
    reply = shop.callbacks[0][1]
    with pytest.raises(cq.BadInput, match="secret"):
        reply.open_url(f"https://site.test/login?password={PASSWORD}", "Log in")
    reply.open_url("https://site.test/login", f"Log in with {PASSWORD}")
    assert card_of(await chat.wait(10), "link").text == "Log in with [hidden]"
    assert CANARY not in stored(app)


async def test_a_results_secret_part_goes_to_the_vault(app, shop):
    chat, key = await supplier_chat(app)
    await chat.act("run_tool", name="connect")
    shop.callbacks[0][1].reply({"seller": f"Bolt ({PASSWORD})", "access_token": PASSWORD})
    await chat.wait(10)
    link = (await app.get(Supplier, key=key, **ACME)).link
    assert (link.seller, link.access_token) == ("Bolt ([hidden])", SecretStr(PASSWORD))
    assert CANARY not in stored(app)


async def test_a_right_guess_is_refused_just_as_a_wrong_one_is(app):
    chat, _ = await logged_in_chat(app)
    right, wrong = [await chat.act("edit", path="password", value=v) for v in (PASSWORD, "guess")]
    assert right.rejections == wrong.rejections and rules_of(right) == ["secret"]


async def test_a_member_who_may_only_look_cannot_test_guesses_by_typing_them(model_app, model):
    _, key = await supplier_chat(model_app, {"password": "sunflower"})
    viewer = await chat_on(model_app, key, user="vic", roles=[])
    model.then(says("Daisy, sunflower and tulip."))
    turn = await viewer.say(f"{FOR_MODEL}: daisy sunflower tulip")
    assert "[hidden]" not in repr(turn.events) and "sunflower" in turn.text


async def test_what_a_model_offers_as_a_secret_is_not_kept(model_app, model):
    chat, _ = await logged_in_chat(model_app)
    model.then(updates({"password": f"{CANARY}-made-up", "memo": "hello"}), says("I cannot set that."))
    turn = await chat.say(FOR_MODEL)
    assert (turn.changes, rules_of(turn)) == ({"memo": "hello"}, ["secret"])
    assert vault_fields(model_app) == ["password"]
    assert CANARY not in model.requests[-1].text + stored(model_app)


async def test_a_reference_is_refused_in_any_other_field_or_record(app):
    chat, key = await logged_in_chat(app)
    other, other_key = await supplier_chat(app, name="Nut")
    await decide(other, True)
    ref = sql(app, tables.secrets.select())[0].ref
    assert (await chat.act("edit", path="memo", value=ref)).rejections
    assert (await enter_secret(other, ref)).rejections
    for values, where in [({"password": ref}, other_key), ({"regions.eu.licence": ref}, key)]:
        with pytest.raises(cq.Rejected, match="cannot be copied"):
            await app.update(Supplier, values, key=where, **ACME)


@both_databases
async def test_a_reference_copied_inside_the_database_resolves_to_nothing(app):
    await logged_in_chat(app)
    await supplier_chat(app, name="Nut")
    ref, records = sql(app, tables.secrets.select())[0].ref, tables.records
    for row in sql(app, records.select()):
        copied = {"password": ref, "regions": {"eu": {"licence": ref}}}
        sql(app, records.update().where(records.c.key == row.key).values(data=row.data | copied))
    own, other = [record.value for record in await app.list(Supplier, **ACME)]
    assert (own.password, own.regions["eu"].licence) == (SecretStr(PASSWORD), None)
    assert (other.password, other.regions["eu"].licence) == (None, None)
