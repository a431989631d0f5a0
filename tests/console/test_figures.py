"""The overview's figures, against conversations whose endings are known."""

import time
from typing import Annotated

from pydantic import BaseModel

import confiqure as cq
from confiqure.demo.settings import Notifications, Supplier
from confiqure.store import tables
from confiqure.testing import Script, says
from confiqure.web.console.conversations import DAY
from tests.console.shop import console_of, declared, fill, time_everyone_out
from tests.support import both_databases

pytestmark = both_databases
EMAIL = "ann@example.com"


async def test_each_ending_is_counted_once_and_at_its_field(make_app):
    app = await make_app(**declared())
    names = ("finished", "saved", "dropped", "dropped-too", "unused", "moved")
    chats = {name: await app.chat(Notifications, user=name, roles=["owner"]) for name in names}
    for name in ("finished", "saved"):
        await fill(chats[name], email=EMAIL, digest="daily", sms=False)
    await chats["finished"].act("finish")
    await fill(chats["finished"], digest="weekly")  # going on does not undo finishing
    await chats["saved"].act("ask", path="topics")
    for name in ("dropped", "dropped-too"):
        await fill(chats[name], email=EMAIL, digest="daily", sms=True)
    await chats["moved"].act("open_endpoint", end="/repricing")
    await time_everyone_out(app)
    await fill(await app.chat(Supplier, user="open", roles=["owner"]), name="Acme")

    console = await console_of(app)
    figures = await console.read("figures")
    expected = {"finished": 1, "saved": 1, "dropped": 3, "open": 1, "unused": 1}
    assert expected.items() <= figures["totals"].items()
    assert figures["left"] == [
        {"asking": "/notifications mobile_number", "saved": 0, "dropped": 2},
        {"asking": "/notifications topics", "saved": 1, "dropped": 0},
        {"asking": "/repricing strategy", "saved": 0, "dropped": 1},
    ]
    for outcome, many in expected.items():
        assert len(await console.every("conversations", outcome=outcome)) == many
    left = await console.every("conversations", left="/notifications mobile_number")
    assert [item["user"] for item in left] == ["dropped-too", "dropped"]
    only = (await console.read("figures", end="/suppliers"))["totals"]
    assert {name for name, many in only.items() if many} == {"open"}


async def test_a_conversation_counts_on_the_utc_day_that_it_began(make_app):
    app, midnight = await make_app(**declared()), time.time() // DAY * DAY
    for offset in (0, -1, -DAY, -6 * DAY, -6 * DAY - 1):
        chat = await app.chat(Notifications, user="ann")
        with app._store.database.transaction() as tx:
            tx.update(tables.conversations, {"id": chat.id}, created=midnight + offset)
    console = await console_of(app)
    days = (await console.read("figures", days=7))["days"]
    assert [day["unused"] for day in days] == [1, 0, 0, 0, 0, 2, 1]
    assert days[-1]["start"] == midnight
    assert len(await console.every("conversations", days=7)) == 4


async def test_model_calls_and_tokens_add_up(make_app):
    app = await make_app(**declared(model=Script(says("It is up to you."), says("It is up to you."))))
    for user in ("ann", "bob"):
        await (await app.chat(Notifications, user=user)).say("What would you do in my place, and why?")
    console = await console_of(app)
    totals, each = (await console.read("figures"))["totals"], await console.every("conversations")
    assert totals["model_calls"] == 2
    for name in ("input_tokens", "output_tokens"):
        assert totals[name] == sum(item[name] for item in each) > 0


async def test_drop_off_follows_a_renamed_field(make_app):
    @cq.config(end="/shop")
    class Before(BaseModel):
        seats: int
        town: str

    @cq.config(end="/shop")
    class After(BaseModel):
        seats: int
        city: Annotated[str, cq.Renamed("town")]

    for config in (Before, After):
        app = await make_app(configs=[config])
        await fill(await app.chat(config, user=config.__name__), seats=3)
    await time_everyone_out(app)
    console = await console_of(app)
    assert (await console.read("figures"))["left"] == [{"asking": "/shop city", "saved": 0, "dropped": 2}]
    assert len(await console.every("conversations", left="/shop city")) == 2
