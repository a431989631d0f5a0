"""How long the console's reads take on a large workspace: python bench/console.py [--database EMPTY_URL]

One real conversation is held, and its rows are copied with other owners, days and outcomes.
"""

import argparse
import asyncio
import json
import random
import statistics
import time

import httpx
import sqlalchemy as sa

import confiqure as cq
from confiqure.demo import tools
from confiqure.demo.settings import Supplier
from confiqure.store import tables

FIELDS = ["", "/suppliers name", "/suppliers orders_email", "/suppliers terms", "/suppliers password"]


def multiply(tx, many):
    """Gives the time and id of a conversation, and the key of a record, from the oldest hundred."""
    chance, now = random.Random(0), time.time()
    copied = (tables.conversations, tables.records, tables.consents)
    chat, record, consent = (tx.one(table, workspace="default")._asdict() for table in copied)
    del consent["seq"]
    for first in range(0, many, 5000):
        rows = [], [], []
        for n in range(first, min(first + 5000, many)):
            at, key, org = now - (many - n) / many * 29 * 86400, f"cq_{n:032x}", f"org-{n % 5000}"
            who = {"org": org, "user": f"user-{n}"}
            ending = {"status": "timed_out", "asking": chance.choice(FIELDS), "model_calls": n % 3}
            ending["reached"] = chance.choice(["opened", "replied", "saved", "finished"])
            rows[0].append(chat | who | ending | {"id": f"chat_{n:032x}", "created": at})
            rows[1].append(
                record | {"key": key, "org": org, "slot": key, "search": f"{n} {record['search']}"}
            )
            rows[2].append(consent | who | {"record": key, "at": at})
        for table, batch in zip(copied, rows, strict=True):
            tx.insert(table, *batch)
    if tx.postgres:
        tx.execute(sa.text("ANALYZE"))
    return [now - (many - 99) / many * 29 * 86400, "chat_"], f"cq_{99:032x}"


async def main(database, many):
    app = cq.App([Supplier], [tools.rate_site], database=database, secret_key="a key for this benchmark only")
    async with app:
        if await app._store.read(lambda tx: tx.one(tables.conversations)):
            raise SystemExit("That database is in use. Give an empty one.")
        chat = await app.chat(Supplier, user="first", org="first", roles=["owner"])
        await chat.act("edit", path="name", value="Acme Tools")
        await chat.act("edit", path="orders_email", value="po@example.com")
        await chat.answer((await chat.act("ask", path="terms")).cards[-1].id, True)
        old_chat, old_key = await app._store.write(lambda tx: multiply(tx, many))
        end, nobody = {"end": "/suppliers"}, {"q": "nobody"}
        reads = [
            ("conversations", {}),
            ("conversations", {"after": json.dumps(old_chat)}),
            ("conversations", {"left": FIELDS[1]}),
            ("conversations", {"org": "org-7"}),
            ("conversations", nobody),
            ("records", end),
            ("records", end | {"after": json.dumps([old_key])}),
            ("records", end | {"state": "deleted"}),
            ("records", end | nobody),
            ("consents", {}),
            ("consents", {"record": old_key}),
            ("consents", nobody),
            ("endpoint", end),
            ("figures", {}),
        ]
        headers = {"authorization": f"Bearer {await app.create_api_key()}"}
        base = "http://bench/api/default/console/"
        async with httpx.AsyncClient(
            transport=httpx.ASGITransport(app), base_url=base, headers=headers
        ) as http:
            print("wall ms  CPU ms (of this process)  medians of 5")
            for name, query in reads:
                runs = []
                for _ in range(5):
                    wall, cpu = time.perf_counter(), time.process_time()
                    (await http.get(name, params=query)).raise_for_status()
                    runs.append((time.perf_counter() - wall, time.process_time() - cpu))
                wall, cpu = (statistics.median(times) * 1000 for times in zip(*runs, strict=True))
                print(f"{wall:7.0f} {cpu:7.0f}  {name} {query}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", default="sqlite://")
    parser.add_argument("--many", type=int, default=100_000)
    asyncio.run(main(**vars(parser.parse_args())))
