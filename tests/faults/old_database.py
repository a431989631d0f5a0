"""Makes the database that later versions must open: `python -m tests.faults.old_database`.

The files of a released version are never made again, and the classes here stay as they are.
"""

import asyncio
import json
import sqlite3
import tempfile
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from pathlib import Path
from typing import Annotated
from unittest.mock import patch

from pydantic import BaseModel, SecretStr, model_validator

import confiqure as cq
from tests.support import card_of, eventually

FOLDER = Path(__file__).with_name("databases")
KEY, PASSWORD = "the key of the old databases, for tests only", "not-a-real-password"
TERMS = "I may give you access to this site."
WHO = {"user": "u1", "org": "acme"}
MADE_ON = datetime(2025, 1, 6, tzinfo=UTC).timestamp()
FOR_EVER = timedelta(days=200 * 365)


@cq.config(end="/suppliers", type="multi", tools=["rate", "count_items"])
class Supplier(BaseModel):
    name: Annotated[str, cq.Identity()]
    city: str
    low: int = 1
    high: int = 100
    terms: Annotated[bool | None, cq.Consent(id="site-access", text=TERMS)] = None
    password: Annotated[SecretStr | None, cq.Gate("terms")] = None
    news: Annotated[bool | None, cq.Consent(id="news", text="Send me news.")] = None
    pin: SecretStr | None = None
    stars: Annotated[int | None, cq.SystemOnly()] = None
    items: Annotated[int | None, cq.SystemOnly()] = None

    @model_validator(mode="after")
    def ordered(self):
        if self.low > self.high:
            raise ValueError("Low must not be above high.")
        return self


tokens = []


@cq.tool("Rate the site", async_reply=True, skip_permission=True, writes="stars", timeout=FOR_EVER)
def rate(password: SecretStr, reply: cq.Callback[int]) -> None:
    tokens.append(reply.token)


@cq.tool("Count the catalog", writes="items")
def count_items() -> int:
    return 12


def app_on(file, hook):
    options = {"database": f"sqlite:///{file}", "secret_key": KEY, "idle_timeout": FOR_EVER}
    return cq.App([Supplier], [rate, count_items], hook, **options)


async def fill(file):
    """Gives what the host would have kept for itself."""
    delivered = []

    def hook(event):
        if event.type == "config.deleted":
            raise ConnectionError
        delivered.append(event)

    async with app_on(file, hook) as app:
        live = await app.update(Supplier, {"name": "Acme Tools", "city": "Zürich"}, **WHO)
        draft = await app.update(Supplier, {"name": "Half Done"}, **WHO)
        gone = await app.update(Supplier, {"name": "Gone Goods", "city": "Leeds"}, **WHO)
        chat = await app.chat(Supplier, **WHO, locale="en-GB", timezone="Europe/London")
        await chat.act("open_record", key=live.key)
        await chat.act("edit", path="high", value=50)
        await chat.answer(card_of(await chat.act("ask", path="terms"), "consent").id, True)
        await chat.answer(card_of(await chat.act("ask", path="password"), "secret").id, PASSWORD)
        await chat.act("run_tool", name="rate")
        await chat.act("run_tool", name="count_items")
        await chat.act("ask", path="news")
        await chat.act("ask", path="pin")
        await chat.act("edit", path="low", value=70)
        await chat.act("ask", path="high")
        await eventually(lambda: len(delivered) == 7)
        await app.delete(Supplier, key=gone.key, **WHO)
    return {"live": live.key, "draft": draft.key, "deleted": gone.key, "chat": chat.id, "token": tokens[0]}


def make():
    """On a clock that is set back, so that its times are past on any machine."""
    stem, now = FOLDER / version("confiqure"), time.time
    back = now() - MADE_ON
    with (
        tempfile.TemporaryDirectory() as folder,
        patch.multiple(time, time=lambda: now() - back, time_ns=lambda: int((now() - back) * 1e9)),
    ):
        kept = asyncio.run(fill(f"{folder}/made.db"))
        with closing(sqlite3.connect(f"{folder}/made.db")) as made:
            made.execute("PRAGMA page_size=512")
            made.execute("VACUUM INTO ?", [f"{stem}.db"])  # it refuses to overwrite
    Path(f"{stem}.json").write_text(json.dumps(kept, indent=2) + "\n")


if __name__ == "__main__":
    make()
