"""Users and a host, who talk HTTP to either replica and repeat a request until it is answered."""

import asyncio
import json
import random
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress

import httpx

from bench.faults.ledger import TOOLS, TRIES, WRITES, Job, Ledger, Transcript
from bench.faults.world import PROVIDER_FAULTS, words_for

END, AHEAD, PAUSE = "/stall", 3, 0.3


class Wire:
    def __init__(self, http: httpx.AsyncClient, urls: list[str], api_key: str, ledger: Ledger) -> None:
        self.http, self.urls, self.api_key, self.ledger = http, urls, api_key, ledger

    def url(self, path: str) -> str:
        return f"{random.choice(self.urls)}/api/default{path}"

    async def send(self, method: str, path: str, body=None, token="", expected=()) -> httpx.Response:
        headers = {"authorization": f"Bearer {token or self.api_key}"}
        while True:
            try:
                answer = await self.http.request(method, self.url(path), json=body, headers=headers)
            except httpx.TransportError:
                self.ledger.counts["requests cut off"] += 1
            else:
                if answer.is_error and answer.status_code not in (503, *expected):
                    self.ledger.surprises.append(f"{method} {path}: {answer.status_code} {answer.text}")
                if answer.status_code < 500:
                    return answer
                self.ledger.counts["requests refused with 503"] += 1
            await asyncio.sleep(0.1)

    def acknowledge(self, job: Job, answer: httpx.Response) -> None:
        job.acknowledged = answer.is_success and not answer.json().get("rejections")
        self.ledger.counts["acknowledged"] += 1


class Host:
    """It writes a field of one organization's record."""

    def __init__(self, wire: Wire, org: str, seed: int) -> None:
        self.wire, self.org, self.dice = wire, org, random.Random(f"{seed} {org}")

    async def open(self) -> None:
        path = f"/objects?configEnd={END}&organizationId={self.org}"
        made = await self.wire.send("POST", path, {"values": {"rent": 1}})
        self.path = f"/objects/{made.json()['confiqureKey']}"

    async def work(self) -> None:
        await asyncio.sleep(self.dice.uniform(0, 20 * PAUSE))
        job = self.wire.ledger.new_job("host", self.org, "rent")
        body = {"values": {job.path: job.number * TRIES}}
        self.wire.acknowledge(job, await self.wire.send("PATCH", self.path, body))

    async def read_back(self) -> None:
        ledger = self.wire.ledger
        history, after = [], 0
        while after is not None:
            page = (await self.wire.send("GET", f"{self.path}/history?after={after}")).json()
            history, after = history + page["items"], page["next"]
        ledger.histories[self.org] = history
        ledger.records[self.org] = (await self.wire.send("GET", self.path)).json()


async def reply_to_orders(wire: Wire, orders: asyncio.Queue) -> None:
    """409 means that the call is over: an earlier try got through, or it timed out."""
    while True:
        job, token = await orders.get()
        answer = await wire.send("POST", f"/replies/{token}", {"result": job.number * TRIES}, expected=[409])
        job.reply_acknowledged |= answer.is_success


class User:
    """One conversation, in which the user types ahead of the answers and taps in between."""

    def __init__(self, wire: Wire, org: str, field: str, seed: int) -> None:
        self.wire, self.org, self.field = wire, org, field
        self.dice = random.Random(f"{seed} {org} {field}")
        self.sent: list[Job] = []
        self.to_allow: list[str] = []

    async def open(self) -> None:
        who = {"endUserHandle": self.field, "organizationId": self.org, "configEnd": END, "ttl": 86400}
        self.token = (await self.wire.send("POST", "/embed-tokens", who)).json()["token"]
        opened = (await self.wire.send("POST", "/conversations", {"tab": "1"}, self.token)).json()
        self.path = f"/conversations/{opened['id']}"
        self.transcript = self.wire.ledger.transcripts[self.org, self.field] = Transcript(opened["id"])

    async def work(self) -> None:
        if self.to_allow:
            card = f"{self.path}/cards/{self.to_allow.pop()}"
            await self.wire.send("POST", card, {"value": "once"}, self.token, expected=[409])
        elif len(self.sent) >= AHEAD and not self.transcript.turns[self.sent[-AHEAD].id]:
            await asyncio.sleep(0.05)
        else:
            await asyncio.sleep(self.dice.uniform(0, PAUSE))
            if self.sent and self.dice.random() < 0.15:  # an old request, which the network sends again
                await self._send(self.dice.choice(self.sent))
            fault = self.dice.choice(PROVIDER_FAULTS) if self.dice.random() < 0.15 else None
            await self.do(self.dice.choice(["tap", "tap", *WRITES, *WRITES, *TOOLS]), fault)

    async def do(self, kind: str, provider_fault: object = None) -> None:
        job = self.wire.ledger.new_job(kind, self.org, self.field, provider_fault)
        self.wire.acknowledge(job, await self._send(job))
        self.sent.append(job)

    async def _send(self, job: Job) -> httpx.Response:
        value = job.number * TRIES
        if job.kind == "tap":
            route, body = "actions", {"action": "edit", "path": job.path, "value": value}
        else:
            text = f"{job.path}: {value}" if job.kind == "plain" else words_for(job)
            route, body = "messages", {"text": text}
        return await self.wire.send("POST", f"{self.path}/{route}", {"id": job.id, **body}, self.token)

    async def listen(self) -> None:
        seen: set[str] = set()
        while True:
            with suppress(httpx.TransportError):
                async for number, event in self._stream(max(self.transcript.numbers, default=0)):
                    self.transcript.add(number, event)
                    card = event.get("card", {})
                    if card.get("kind") == "permission" and card["id"] not in seen:
                        seen.add(card["id"])
                        self.to_allow.append(card["id"])
            await asyncio.sleep(0.1)

    async def read_back(self) -> None:
        path, last = "/conversations", len(self.transcript.events)
        reopened = (await self.wire.send("POST", path, {"tab": "1"}, self.token)).json()
        async with aclosing(self._stream(0)) as events:
            async for number, event in events:
                self.transcript.stored.append(event)
                if number >= min(last, reopened["lastEventId"]):
                    return

    async def _stream(self, after: int) -> AsyncIterator[tuple[int, dict]]:
        headers = {"authorization": f"Bearer {self.token}", "last-event-id": str(after)}
        async with self.wire.http.stream("GET", self.wire.url(f"{self.path}/events"), headers=headers) as got:
            frames = ""
            async for text in got.aiter_text():
                *whole, frames = (frames + text).split("\n\n")
                for frame in (frame.split("\n") for frame in whole if frame.startswith("id: ")):
                    yield int(frame[0].removeprefix("id: ")), json.loads(frame[2].removeprefix("data: "))
