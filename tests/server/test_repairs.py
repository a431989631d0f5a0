"""What no longer fits keeps its values, and the next chat repairs it."""

from typing import Annotated, Literal

import pytest
import sqlalchemy as sa
from pydantic import SecretStr

import confiqure as cq
from confiqure.store import tables
from confiqure.store.store import Store
from tests.server.classes import WHO, LeanContact, version
from tests.support import both_databases, card_of

V1 = version()
NO_LEGACY = version(plan=(Literal["basic", "premium"], "basic"))
SECRET_NOTE = version(note=(SecretStr | None, None))


def all_rows(database):
    database = Store(database).database
    held = database.read_now(
        lambda tx: [tx.execute(sa.select(t)).all() for t in tables.metadata.sorted_tables]
    )
    database.engine.dispose()
    return str([list(map(tuple, rows)) for rows in held])


@both_databases
async def test_a_removed_member_is_flagged_kept_and_repaired_in_the_next_chat(deploy):
    await (await deploy(V1)).update(V1, {"name": "Acme", "plan": "legacy"}, **WHO)
    app = await deploy(NO_LEGACY)
    with pytest.raises(cq.NeedsRepair) as caught:
        await app.get(NO_LEGACY, **WHO)
    assert caught.value.values == {"name": "Acme", "plan": "legacy"}
    assert len((await app.list(NO_LEGACY, **WHO)).needs_repair) == 1

    chat = await app.chat(NO_LEGACY, **WHO)
    assert chat.opening.cards[-1].path == "plan"
    await chat.answer(chat.opening.cards[-1].id, "premium")
    assert (await app.get(NO_LEGACY, **WHO)).plan == "premium"


@pytest.mark.parametrize(
    ("changed", "path"),
    [(NO_LEGACY, "plan"), (version(seats=(int, ...)), "seats"), (version(name=(int, ...)), "name")],
)
async def test_a_chat_that_was_open_cannot_finish_on_a_misfit(deploy, changed, path):
    app = await deploy(V1)
    await app.update(V1, {"name": "Acme", "plan": "legacy"}, **WHO)
    chat = await app.chat(V1, **WHO)
    chat = await (await deploy(changed)).chat(changed, id=chat.id, **WHO)
    turn = await chat.act("finish")
    assert not turn.completed
    assert turn.cards[-1].path == path
    await chat.answer(turn.cards[-1].id, "basic" if path == "plan" else 3)
    assert (await chat.act("finish")).completed


async def test_list_items_are_repaired_one_by_one_and_keep_their_removed_fields(deploy):
    contacts = [{"mail": f"{n}@example.com", "role": "support", "fax": f"fax {n}"} for n in range(3)]
    await (await deploy(V1)).update(V1, {"name": "Acme", "note": "Keep me", "contacts": contacts}, **WHO)
    lean = version(note=None, contacts=(list[LeanContact], []))
    app = await deploy(lean)
    chat = await app.chat(lean, **WHO)
    turn = chat.opening
    for n in range(3):
        assert turn.cards[-1].path == f"contacts.{n}.role"
        turn = await chat.answer(turn.cards[-1].id, "billing")
    assert (await chat.act("edit", path="contacts", op="add", value={"mail": "new@example.com"})).changes

    shop = await (await deploy(V1)).get(V1, **WHO)
    assert shop.note == "Keep me"
    assert [(c.role, c.fax) for c in shop.contacts[:3]] == [("billing", f"fax {n}") for n in range(3)]


async def test_cards_of_a_removed_field_or_tool_are_closed_or_refused(deploy):
    ran = []
    ping = cq.Tool(
        name="ping", description="Ping.", parameters={"type": "object"}, handler=lambda: ran.append(1)
    )
    old = version({"tools": ["ping"]})
    app = await deploy(old, [ping])
    await app.update(old, {"name": "Acme"}, **WHO)
    chat = await app.chat(old, **WHO)
    permission = card_of(await chat.act("run_tool", name="ping"), "permission")
    question = card_of(await chat.act("ask", path="note"), "question")

    new = version(note=None)
    chat = await (await deploy(new)).chat(new, id=chat.id, **WHO)
    turn = await chat.answer(permission.id, True)
    assert not ran
    assert question.id in [event["id"] for event in turn.events if event["type"] == "card_closed"]
    assert (await chat.act("finish")).completed


@both_databases
async def test_a_field_that_becomes_a_secret_moves_to_the_vault(deploy, confiqure_database):
    old, new = version({"type": "multi"}), version({"type": "multi"}, note=(SecretStr | None, None))
    chat = await (await deploy(old)).chat(old, **WHO)
    for path, value in (("name", "Acme"), ("note", "first-door-code"), ("note", "second-door-code")):
        await chat.act("edit", path=path, value=value)
    await chat.act("show")
    assert "first-door-code" in all_rows(confiqure_database)

    app = await deploy(new)
    assert "door-code" not in all_rows(confiqure_database)
    (record,) = await app.list(new, **WHO)
    assert record.value.note.get_secret_value() == "second-door-code"

    app = await deploy(old)  # the host has it back, but it is never shown again
    chat = await app.chat(old, id=chat.id, **WHO)
    assert (await chat.act("edit", path="name", value="Bolt")).changes == {"name": "Bolt"}
    assert (await app.get(old, key=record.key, **WHO)).note == "second-door-code"
    assert "door-code" not in all_rows(confiqure_database)


async def test_plain_text_from_a_process_on_the_old_class_is_sealed_too(make_app, confiqure_database):
    old, new = await make_app([V1]), await make_app([SECRET_NOTE])
    await old.update(V1, {"name": "Acme", "note": "late-door-code"}, **WHO)
    chat = await new.chat(SECRET_NOTE, **WHO)
    await chat.act("edit", path="name", value="Bolt")
    assert "door-code" not in str(chat.opening.events) + str(
        (await new.export(org="acme"))["records"][0]["data"]
    )
    assert (await new.get(SECRET_NOTE, **WHO)).note.get_secret_value() == "late-door-code"


@pytest.mark.parametrize("typed", [True, False])
async def test_an_open_question_does_not_take_what_is_now_a_secret(deploy, confiqure_database, typed):
    app = await deploy(V1)
    await app.update(V1, {"name": "Acme"}, **WHO)
    chat = await app.chat(V1, **WHO)
    card = card_of(await chat.act("ask", path="note"), "question")
    chat = await (await deploy(SECRET_NOTE)).chat(SECRET_NOTE, id=chat.id, **WHO)
    turn = await (chat.say("open sesame") if typed else chat.answer(card.id, "open sesame"))
    assert card_of(turn, "secret").path == "note"
    assert "sesame" not in all_rows(confiqure_database)


async def test_a_pending_value_of_what_is_now_a_secret_is_asked_for_again(deploy, confiqure_database):
    seats = (Annotated[int | None, cq.Gate("note != null", required=True)], None)
    old, new = version(seats=seats), version(seats=seats, note=(SecretStr | None, None))
    app = await deploy(old)
    await app.update(old, {"name": "Acme"}, **WHO)
    chat = await app.chat(old, **WHO)
    assert (await chat.act("edit", path="note", value="open sesame")).pending
    chat = await (await deploy(new)).chat(new, id=chat.id, **WHO)
    assert card_of(await chat.act("resume"), "secret").path == "note"
    assert "sesame" not in all_rows(confiqure_database)


async def test_a_new_identity_binds_old_records(deploy):
    old = version({"type": "multi"})
    app = await deploy(old)
    keys = [(await app.update(old, {"name": name}, **WHO)).key for name in ("Acme", "ACME")]
    new = version({"type": "multi"}, name=(Annotated[str, cq.Identity()], ...))
    app = await deploy(new)
    with pytest.raises(cq.Rejected, match="already exists"):
        await app.update(new, {"name": "acme"}, **WHO)
    chat = await app.chat(new, **WHO)
    turn = await chat.act("open_record", key=keys[1])
    assert "already exists" in turn.text
    assert (await chat.answer(turn.cards[-1].id, "Bolt")).changes == {"name": "Bolt"}


async def test_a_multi_class_that_becomes_single_keeps_its_record(deploy):
    many = version({"type": "multi"})
    await (await deploy(many)).update(many, {"name": "Acme"}, **WHO)
    assert (await (await deploy(V1)).get(V1, **WHO)).name == "Acme"
