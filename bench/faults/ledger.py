"""What the clients, the host and the hook saw for themselves. None of it is read from the database."""

from collections import Counter
from dataclasses import dataclass, field

WRITES = ("tap", "plain", "write", "two steps")
"""A form edit; a message for the reader; and messages for the model, which takes one step or two."""
TOOLS = ("ship", "charge", "weigh", "order")
TRIES = 1000
"""A job writes `number * TRIES + n`. The model counts n up, so that a second application is a change."""


@dataclass
class Job:
    """One thing that a user or the host asked for."""

    number: int
    kind: str
    org: str
    path: str
    provider_fault: object = None
    acknowledged: bool = False
    model_calls: int = 0
    tool_runs: int = 0
    reply_acknowledged: bool = False

    @property
    def id(self) -> str:
        return f"job-{self.number}"

    def __str__(self) -> str:
        return f"{self.id} ({self.kind}, {self.org} {self.path})"


@dataclass
class Transcript:
    """A conversation as its user's stream gave it, across reconnections."""

    id: str
    numbers: list[int] = field(default_factory=list)
    events: list[dict] = field(default_factory=list)
    stored: list[dict] = field(default_factory=list)
    """The same, read again from the start once the faults are over."""
    turns: Counter = field(default_factory=Counter)
    open_calls: set[str] = field(default_factory=set)

    def add(self, number: int, event: dict) -> None:
        self.numbers.append(number)
        self.events.append(event)
        if event["type"] == "turn":
            self.turns[event["id"]] += 1
        elif event["type"] == "tool":
            (self.open_calls.add if event["status"] == "running" else self.open_calls.discard)(event["call"])


@dataclass
class Ledger:
    jobs: list[Job] = field(default_factory=list)
    transcripts: dict[tuple[str, str], Transcript] = field(default_factory=dict)
    """By organization and path, which together name a user."""
    deliveries: list[dict] = field(default_factory=list)
    histories: dict[str, list[dict]] = field(default_factory=dict)
    """Each organization's revisions, as the host reads them at the end."""
    records: dict[str, dict] = field(default_factory=dict)
    counts: Counter = field(default_factory=Counter)
    surprises: list[str] = field(default_factory=list)
    """Answers that no fault excuses."""

    def new_job(self, kind: str, org: str, path: str, provider_fault: object = None) -> Job:
        self.jobs.append(job := Job(len(self.jobs) + 1, kind, org, path, provider_fault))
        return job

    def job(self, number: int) -> Job:
        return self.jobs[number - 1]
