"""One engine with several tenants in it, and the checks that follow every step."""

import asyncio
import json
import logging
import sqlite3
import tempfile
from collections import Counter
from contextlib import closing
from logging.handlers import BufferingHandler
from pathlib import Path
from unittest import mock

import confiqure as cq
from confiqure.reader.reading import Reading
from confiqure.testing import Script
from tests.guarantees.helpers import decide
from tests.guarantees.moves import ORG, rich_record
from tests.guarantees.referee import Referee, Seat, check_sight
from tests.guarantees.shop import CANARY, CLASSES, Shop
from tests.support import eventually

SEATS = [
    ("ann", "acme", ["owner"], "/suppliers"),
    ("bob", "acme", ["owner", "auditor"], "/suppliers"),
    ("ann", "acme", ["owner"], "/profile"),
    ("vic", "acme", [], "/suppliers"),
    ("ann", "zenith", ["owner"], "/suppliers"),
    ("vic", "acme", [], "/profile"),
    ("ann", "", [], "/contracts"),
]
STARTS = [("basic", False), ("pro", True), ("basic", True)]
"""Every record's plan at the start of a run, and whether its terms are accepted."""
IN_MEMORY = "/dev/shm" if Path("/dev/shm").is_dir() else None

tally = Counter()
"""What the runs of this process have reached, so that a run that proves nothing can be told."""


class World:
    """Starting an app is slow, so all runs share one, and each begins by putting its database back."""

    def __init__(self, stack):
        self.shop, self.model, self.reading = Shop(), Script(), Reading()
        self.log, self.snapshots = BufferingHandler(10**6), {}
        self.run = stack.enter_context(asyncio.Runner()).run
        self.file = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=IN_MEMORY))) / "shop.db"
        logger = logging.getLogger("confiqure")
        stack.enter_context(mock.patch.multiple(logger, handlers=[self.log], propagate=False))
        # The reader is one more proposer that may misbehave, so the steps say what it reads.
        stack.enter_context(mock.patch("confiqure.chat.typed.read", lambda *_, **__: self.reading))
        stack.enter_context(mock.patch("confiqure.chat.engine.warm_up", lambda *_: None))
        self.app = cq.App(**self.shop.options(), model=self.model, database=f"sqlite:///{self.file}")
        self.run(self.app.__aenter__())
        stack.callback(lambda: self.run(self.app.__aexit__()))
        self.database = stack.enter_context(closing(sqlite3.connect(self.file)))
        self.seats = [Seat(*seat) for seat in SEATS]
        for plan, accepted in STARTS:
            self.run(self._furnish(plan, accepted))
            self.snapshots[plan, accepted] = stack.enter_context(closing(sqlite3.connect(":memory:")))
            self.database.backup(self.snapshots[plan, accepted])

    async def _furnish(self, plan, accepted):
        for seat in self.seats:
            who = {"user": seat.user, "org": seat.org}
            for end in CLASSES if seat.home == "/profile" else [seat.home]:
                owner = (seat.org, seat.user if end == "/profile" or not seat.org else "", end)
                values = rich_record("owner:{}:{}:{}:".format(*owner), f"org:{seat.org}:") | {"plan": plan}
                if owner[1] == "vic":
                    del values["name"]  # so that it is a draft
                query = 'SELECT key FROM cq_records WHERE org=? AND user=? AND "end"=?'
                (key,) = self.database.execute(query, owner).fetchone() or (None,)
                key = (await self.app.update(end, values, key=key, **who)).key
                if end == seat.home:
                    seat.chat = seat.chat or await self.app.chat(end, **who, roles=seat.roles)
                    if end != "/profile":
                        await seat.chat.act("open_record", key=key)
            if accepted and seat.may_change(seat.home):
                await decide(seat.chat, True)
        await self._delivered()

    async def _delivered(self):
        await eventually(lambda: not self.column("SELECT seq FROM cq_outbox"))

    def reset(self, start):
        self.run(self._delivered())
        self.snapshots[start].backup(self.database)
        self.database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        self.shop.runs, self.shop.callbacks, self.shop.events, self.log.buffer = [], [], [], []
        self.model.requests.clear()
        for seat in self.seats:
            again = self.app.chat(seat.home, user=seat.user, org=seat.org, roles=seat.roles, id=seat.chat.id)
            seat.chat, seat.cards, seat.standing = self.run(again), {}, []
        self.referee, self.last_event = Referee(self.database), 0
        self.check(self.seats[0], set())

    def column(self, query):
        return [value for (value,) in self.database.execute(query)]

    def filled(self, seat, value):
        return json.loads(json.dumps(value).replace(ORG, f"org:{seat.org}:"))

    def write_of(self, seat, write):
        write = self.filled(seat, write)
        if "ref" in write:
            refs = self.column("SELECT ref FROM cq_secrets ORDER BY rowid")
            write["value"] = refs[write.pop("ref") % len(refs)]
        return write

    def check(self, seat, rights):
        """`rights` are what this step's clicks and replies allow."""
        runs, self.shop.runs = self.shop.runs, []
        rights = rights | {f"{run.tool} ran" for run in runs}
        self._check_streams(seat)
        for key, row in self.referee.judge(seat, rights, runs).items():
            tally["records changed"] += 1
            tally["records deleted"] += row.state == "deleted"
            self._check_host_read(key, row)
        tally["tools run"] += len(runs)
        logged = "\n".join(record.getMessage() for record in self.log.buffer)
        assert CANARY not in logged, "secret: logged"
        assert "A turn failed" not in logged and "Background work failed" not in logged, f"crash: {logged}"
        assert not any(mark in repr(self.shop.events) for mark in (CANARY, "org:", "owner:")), (
            "event: has values"
        )
        for path in self.file.parent.iterdir():
            assert CANARY.encode() not in path.read_bytes(), "secret: stored in plain text"
        self.database.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # so that the next step has less to search
        self.log.buffer, self.shop.events = [], []

    def _check_streams(self, acting):
        while self.model.requests:
            check_sight(acting, self.model.requests.pop().text)
            tally["model requests"] += 1
        query = "SELECT rowid, conversation, data FROM cq_events WHERE rowid > ? ORDER BY rowid"
        for number, conversation, data in self.database.execute(query, (self.last_event,)).fetchall():
            self.last_event, event = number, json.loads(data)
            (seat,) = [seat for seat in self.seats if seat.chat.id == conversation]
            check_sight(seat, data)
            if event["type"] == "card":
                seat.cards.pop(event["card"]["id"], None)
                seat.cards[event["card"]["id"]] = event["card"]
            elif event["type"] == "card_closed":
                seat.cards.pop(event["id"], None)
            tally.update(f"refused: {rejection['rule']}" for rejection in event.get("rejections", ()))

    def _check_host_read(self, key, row):
        try:
            read = self.run(self.app.get(CLASSES[row.end], user=row.user, org=row.org, key=key))
        except cq.NeedsRepair as error:
            raise AssertionError(f"valid: {error}") from None
        assert (read is not None) == (row.state == "live"), "valid: the host read a record that is not live"
        if read and row.data.get("password"):
            assert read.password, "secret: lost"
            assert read.password.get_secret_value().startswith(f"{CANARY}-org:{row.org}:"), (
                "tenant: another's secret"
            )
