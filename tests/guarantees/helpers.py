"""Steps that several of these tests take."""

import httpx
import sqlalchemy as sa

from confiqure.store import tables
from tests.guarantees.shop import PASSWORD, Supplier
from tests.support import card_of

ACME = {"user": "ann", "org": "acme"}
OWNER = {**ACME, "roles": ["owner"]}
FOR_MODEL = "hmm, could you think about that thing from before and sort it out somehow"
"""A message that the reader cannot settle, so that the model is asked."""


async def supplier_chat(app, values=(), name="Bolt", **who):
    """A chat with a new live supplier open. Gives the chat and the record's key."""
    who = OWNER | who
    record = await app.update(Supplier, {"name": name, **dict(values)}, user=who["user"], org=who["org"])
    return await chat_on(app, record.key, **who), record.key


async def chat_on(app, key, **who):
    chat = await app.chat(Supplier, **OWNER | who)
    await chat.act("open_record", key=key)
    return chat


async def decide(chat, accepts, path="terms"):
    return await chat.answer(card_of(await chat.act("ask", path=path), "consent").id, accepts)


async def enter_secret(chat, text=PASSWORD, path="password"):
    return await chat.answer(card_of(await chat.act("ask", path=path), "secret").id, text)


async def logged_in_chat(app, values=(), **who):
    """The same, with the terms accepted and the password entered."""
    chat, key = await supplier_chat(app, values, **who)
    await decide(chat, True)
    await enter_secret(chat)
    return chat, key


def rules_of(turn):
    return [rejection.rule for rejection in turn.rejections]


def browser(app, end="/suppliers", **who):
    token = app.token(end=end, **OWNER | who)
    return httpx.AsyncClient(
        transport=httpx.ASGITransport(app),
        base_url="http://shop.test/api/default",
        headers={"authorization": f"Bearer {token}"},
    )


def sql(app, statement):
    with app._store.database.engine.begin() as connection:
        result = connection.execute(sa.text(statement) if isinstance(statement, str) else statement)
        return result.all() if result.returns_rows else None


def rows(app, but=()):
    """Every row of every table."""
    return {
        t.name: sorted(map(repr, sql(app, t.select()))) for t in tables.metadata.sorted_tables if t not in but
    }


def stored(app):
    """All that the database holds as text. On SQLite that includes free pages and the write-ahead log."""
    file = app._store.database.file
    files = file.parent.glob(file.name + "*") if file else ()
    return repr(rows(app)) + "".join(path.read_bytes().decode("latin-1") for path in files)
