"""What the server calls: the provider, the far end of its tools, and the hook. All note what they get."""

import asyncio
import re
from collections import deque

from fastapi import Request, Response

from bench.faults.ledger import TOOLS, TRIES, Job, Ledger
from confiqure.testing.script import Answer, calls, says, updates
from tests.standin import StandIn

DIGITS, LETTERS = "0123456789", "bcdfghjkqz"
PROVIDER_FAULTS = ("hang", "drop", 429)


def words_for(job: Job) -> str:
    """Too long for the reader to weigh, so it goes straight to the model."""
    tag = str(job.number).translate(str.maketrans(DIGITS, LETTERS))
    return f"{'hmm, let me think, ' * 22}do the needful about that thing x{tag}"


class World(StandIn):
    def __init__(self, ledger: Ledger) -> None:
        super().__init__()
        self.ledger, self.hook_is_down, self.requests = ledger, False, deque(maxlen=1)
        self.orders: asyncio.Queue[tuple[Job, str]] = asyncio.Queue()
        self.api.post("/tool")(self._tool)
        self.api.post("/hook")(self._hook)

    async def _complete(self, request: Request):
        self.steps = deque([self._answer((await request.json())["messages"])])
        return await super()._complete(request)

    def _answer(self, messages: list[dict]) -> Answer | int | str:
        """Like a real model, it does a thing again if it is asked again."""
        asked = re.search(f"thing x([{LETTERS}]+)$", messages[-1]["content"] or "")
        if messages[-1]["role"] != "user" or not asked:
            return says("Done.")
        job = self.ledger.job(int(asked[1].translate(str.maketrans(LETTERS, DIGITS))))
        job.model_calls += 1
        if job.provider_fault and job.model_calls == 1:
            self.ledger.counts[f"provider faults: {job.provider_fault}"] += 1
            return job.provider_fault
        if job.kind in TOOLS:
            return calls(job.kind, job=job.number * TRIES)
        write = updates({job.path: job.number * TRIES + job.model_calls})
        # A refused call earns the model a second step, after the first has committed.
        return write + calls("no_such_tool") if job.kind == "two steps" else write

    async def _tool(self, request: Request) -> None:
        news = await request.json()
        job = self.ledger.job(news["job"] // TRIES)
        job.tool_runs += 1
        if "token" in news:
            self.orders.put_nowait((job, news["token"]))
        await asyncio.sleep(0.1)  # time to be killed in

    async def _hook(self, request: Request) -> Response:
        event = await request.json()
        if self.hook_is_down:
            self.ledger.counts["deliveries refused"] += 1
            return Response(status_code=503)
        self.ledger.deliveries.append(event)
        return Response()
