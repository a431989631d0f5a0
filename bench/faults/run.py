"""One run: start everything, do harm while the clients work, let it settle, and read back."""

import asyncio
import os
import random
import socket
import sys
import time
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from pathlib import Path

import httpx
import uvicorn

from bench.faults import audit
from bench.faults.clients import Host, User, Wire, reply_to_orders
from bench.faults.ledger import Ledger
from bench.faults.processes import Cluster, Replica, limit_files
from bench.faults.world import PROVIDER_FAULTS, World

ORGS, FIELDS = ("north", "south", "west"), ("apples", "pears")
OUTAGE_SECONDS, FULL_AT = 2.5, 32 * 1024
KILLS_PER_OUTAGE = 50


class Run:
    def __init__(self, database: str, folder: Path, seed: int, patience: float) -> None:
        self.folder, self.seed, self.patience, self.dice = folder, seed, patience, random.Random(seed)
        self.cluster = Cluster(folder) if database == "postgresql" else None
        self.ledger = Ledger()
        self.counts, self.world = self.ledger.counts, World(self.ledger)
        self.go = asyncio.Event()
        """Clients begin nothing new during a restart, which keeps the work per kill small."""
        self.go.set()

    async def play(self, kills: int) -> Ledger:
        async with AsyncExitStack() as stack:
            wire = await self._start(stack)
            hosts = [Host(wire, org, self.seed) for org in ORGS]
            users = [User(wire, org, field, self.seed) for org in ORGS for field in FIELDS]
            for client in (*hosts, *users):
                await client.open()
            async with asyncio.TaskGroup() as group:
                beside = [reply_to_orders(wire, self.world.orders), *(user.listen() for user in users)]
                listening = [group.create_task(work) for work in beside]
                await self._under_faults(hosts, users, kills)
                await self._settle(hosts, users)
                for task in listening:
                    task.cancel()
            for client in (*hosts, *users):
                await client.read_back()
        return self.ledger

    async def _start(self, stack: AsyncExitStack) -> Wire:
        listening = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        world_url = f"http://127.0.0.1:{listening.getsockname()[1]}"
        options = {"log_level": "critical", "timeout_keep_alive": 600, "timeout_graceful_shutdown": 1}
        server = uvicorn.Server(uvicorn.Config(self.world.api, **options))
        stack.push_async_callback(asyncio.wait, [asyncio.create_task(server.serve([listening]))])
        stack.callback(setattr, server, "should_exit", True)
        if self.cluster:
            self.cluster.start()
            stack.callback(self.cluster.crash)
        url = self.cluster.url if self.cluster else f"sqlite:///{self.folder / 'faults.db'}"
        os.environ.update(FAULTS_DATABASE=url, FAULTS_WORLD=world_url, FAULTS_FOLDER=str(self.folder))
        self.http = await stack.enter_async_context(httpx.AsyncClient(timeout=60, trust_env=False))
        self.replicas = [Replica(), Replica()]
        for replica in self.replicas:
            await asyncio.to_thread(replica.start)
            stack.callback(replica.close)
            await replica.ready(self.http)
        api_key = (self.folder / "api-key").read_text()
        return Wire(self.http, [replica.url for replica in self.replicas], api_key, self.ledger)

    async def _under_faults(self, hosts: list[Host], users: list[User], kills: int) -> None:
        async def keep_working(client: Host | User) -> None:
            if isinstance(client, User):  # so that the shortest run meets each of them
                await client.do("write", PROVIDER_FAULTS[users.index(client) % len(PROVIDER_FAULTS)])
            while not over:
                await self.go.wait()
                await client.work()

        outages = [self._restart_database, self._fill_disk, self._take_hook_down, self._freeze]
        faults = [self._kill] * kills + outages * max(1, kills // KILLS_PER_OUTAGE)
        self.dice.shuffle(faults)
        over, working = False, [asyncio.create_task(keep_working(client)) for client in (*hosts, *users)]
        for fault in faults:
            await self._after("acknowledged", self.dice.randint(1, 4))
            await asyncio.sleep(self.dice.uniform(0, 0.05))
            await fault()
        over = True
        await asyncio.wait_for(asyncio.gather(*working), max(self.patience, 60))

    async def _kill(self) -> None:
        await self._restart([self.dice.choice(self.replicas)])
        self.counts["kills"] += 1
        if self.counts["kills"] % 10 == 0:
            print(f"{self.counts['kills']} kills, {len(self.ledger.jobs)} jobs", file=sys.stderr)

    async def _restart(self, replicas: list[Replica]) -> None:
        for replica in replicas:
            replica.kill()
        self.go.clear()
        await asyncio.gather(*(replica.replace(self.http) for replica in replicas))
        self.go.set()

    async def _restart_database(self) -> None:
        """SQLite lives in its processes, so it recovers its log once they have all died."""
        self.counts["database restarts"] += 1
        if self.cluster is None:
            return await self._restart(self.replicas)
        await asyncio.to_thread(self.cluster.crash)
        await self._outage("requests refused with 503")
        await asyncio.to_thread(self.cluster.start)

    async def _fill_disk(self) -> None:
        self.counts["full disks"] += 1
        pids = self.cluster.pids() if self.cluster else [replica.process.pid for replica in self.replicas]
        limit_files(pids, FULL_AT, self.cluster and self.cluster.user)
        await self._outage("requests refused with 503")
        if self.cluster:  # it stops when it cannot write its log
            await asyncio.to_thread(self.cluster.crash)
            await asyncio.to_thread(self.cluster.start)
        else:
            limit_files(pids, "unlimited")

    async def _take_hook_down(self) -> None:
        self.counts["hook outages"] += 1
        self.world.hook_is_down = True
        await self._outage("deliveries refused")
        self.world.hook_is_down = False

    async def _freeze(self) -> None:
        """For longer than a lease, so that it wakes up with work that the other has taken over."""
        self.counts["freezes"] += 1
        await self.dice.choice(self.replicas).freeze(OUTAGE_SECONDS)

    async def _outage(self, symptom: str) -> None:
        """It lasts until it has been felt."""
        await asyncio.gather(self._after(symptom, 3), asyncio.sleep(OUTAGE_SECONDS))

    async def _after(self, count: str, more: int) -> None:
        goal = self.counts[count] + more
        if not await _until(lambda: self.counts[count] >= goal, max(self.patience, 60)):
            raise TimeoutError(f"The run stalled, waiting for more of: {count}.")

    async def _settle(self, hosts: list[Host], users: list[User]) -> None:
        """Every conversation must still answer, and all that is under way must end."""
        for user in users:
            await user.do("plain")
        deadline = time.monotonic() + self.patience
        while time.monotonic() < deadline:
            for user in (user for user in users if user.to_allow):
                await user.work()
            seen = [len(user.transcript.events) for user in users]
            await asyncio.sleep(1.5)  # a stream may be reconnecting
            quiet = seen == [len(user.transcript.events) for user in users]
            if quiet and not any(user.to_allow for user in users) and not any(audit.unfinished(self.ledger)):
                break
        for host in hosts:
            await host.read_back()
        await _until(lambda: not any(audit.undelivered(self.ledger)), self.patience)


async def _until(condition: Callable[[], bool], seconds: float) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while not condition():
                await asyncio.sleep(0.02)
    return condition()
