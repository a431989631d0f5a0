"""Holding the server to the ledger. Each finding is the promise that was broken, and the case."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from bench.faults.ledger import TOOLS, TRIES, Job, Ledger

Findings = Iterator[tuple[str, str]]
PROMISES = ("lost", "applied twice", "out of order", "tool run twice", "event missed", "stuck", "bad answer")
UNDERSTOOD_NOTHING = ("I did not catch that", "Did you mean")


def audit(ledger: Ledger) -> list[tuple[str, str]]:
    surprises = [("bad answer", surprise) for surprise in ledger.surprises]
    return [*_jobs(ledger), *_records(ledger), *_streams(ledger), *_deliveries(ledger), *surprises]


def unfinished(ledger: Ledger) -> Findings:
    for job in ledger.jobs:
        if job.kind != "host" and not ledger.transcripts[job.org, job.path].turns[job.id]:
            yield "stuck", f"{job} never had its turn"
    for transcript in ledger.transcripts.values():
        for call in transcript.open_calls:
            yield "stuck", f"{call} never ended"


def undelivered(ledger: Ledger) -> Findings:
    got = {(event["org"], event["revision"]) for event in ledger.deliveries}
    for org, history in ledger.histories.items():
        for revision in history:
            if (org, revision["number"]) not in got:
                yield "event missed", f"revision {revision['number']} of {org}"
    started = {event["conversation"] for event in ledger.deliveries if event["type"] == "chat.started"}
    for transcript in ledger.transcripts.values():
        if transcript.id not in started:
            yield "event missed", f"the start of {transcript.id}"


def _written(ledger: Ledger, org: str) -> list[tuple[str, int]]:
    """Each change of a record in turn, as its path and its value."""
    return [(c["path"], c["new"]) for revision in ledger.histories[org] for c in revision["changes"]]


def _jobs(ledger: Ledger) -> Findings:
    applied = Counter(value // TRIES for org in ledger.histories for _, value in _written(ledger, org))
    told = defaultdict(list)
    for event in (event for transcript in ledger.transcripts.values() for event in transcript.events):
        told[event.get("cause")].append(event)
    for job in ledger.jobs:
        events, times = told[job.id], applied[job.number]
        kinds = Counter(event["type"] for event in events if event.get("id") == job.id)
        if times > 1 or kinds["turn"] > 1 or kinds["user"] > 1:
            yield "applied twice", f"{job} made {times} revisions in {kinds['turn']} turns"
        if not job.acknowledged:
            yield "bad answer", f"{job} was refused"
        elif job.kind not in ("host", "tap") and not kinds["user"]:
            yield "lost", f"{job} is not in its transcript"
        elif not times and not _answered_without_the_model(job, events):
            yield from _unapplied(job, ledger)
        if job.tool_runs > 1 and job.kind != "weigh":
            yield "tool run twice", f"{job} ran {job.tool_runs} times"
        if job.kind in TOOLS and times and not job.tool_runs:
            yield "bad answer", f"{job} has a result, but never ran"
    yield from unfinished(ledger)


def _answered_without_the_model(job: Job, events: list[dict]) -> bool:
    """When the provider fails, the chat says that it did not understand, and claims no write."""
    said = [event.get("card", event).get("text", "") for event in events]
    claims = any(event["type"] in ("receipt", "tool") for event in events)
    for_model = job.kind not in ("host", "tap", "plain")
    return for_model and not claims and any(text.startswith(UNDERSTOOD_NOTHING) for text in said)


def _unapplied(job: Job, ledger: Ledger) -> Findings:
    """A call may end with no result, if the user is told that it failed or that its outcome is unknown."""
    events = ledger.transcripts[job.org, job.path].events if job.kind in TOOLS else []
    causes = {job.id, *_allowed_by(job, events)}
    endings = [e for e in events if e["type"] == "tool" and e["cause"] in causes and e["status"] != "running"]
    excused = [e for e in endings if e["status"] == "unknown" or "in time" in e["text"]]
    if job.reply_acknowledged or not excused:
        yield "lost", f"{job} made no revision {[(e['status'], e['text']) for e in endings] or ''}"


def _allowed_by(job: Job, events: list[dict]) -> list[str]:
    """The tap that answered the job's permission card."""
    asked = {"job": job.number * TRIES}
    cards = {e["card"]["id"] for e in events if e["type"] == "card" and e["card"].get("arguments") == asked}
    return [event["cause"] for event in events if event["type"] == "card_closed" and event["id"] in cards]


def _records(ledger: Ledger) -> Findings:
    for org, record in ledger.records.items():
        written = _written(ledger, org)
        numbers = [revision["number"] for revision in ledger.histories[org]]
        if (
            numbers != list(range(1, record["revision"] + 1))
            or dict(written).items() - record["data"].items()
        ):
            yield "lost", f"the record of {org} is not what its history adds up to"
        last: dict[str, int] = {}
        for path, value in written:
            if path != "result" and value // TRIES < last.get(path, 0):
                yield "out of order", f"{ledger.job(value // TRIES)} came after job-{last[path]}"
            last[path] = value // TRIES


def _streams(ledger: Ledger) -> Findings:
    for (org, _), transcript in ledger.transcripts.items():
        if transcript.numbers != list(range(1, len(transcript.numbers) + 1)):
            yield "out of order", f"the stream of {transcript.id} skipped or repeated an event"
        if transcript.stored != transcript.events:
            yield "lost", f"{transcript.id} no longer holds what its stream showed"
        history = {(r["number"], c["path"], c["new"]) for r in ledger.histories[org] for c in r["changes"]}
        for event in (event for event in transcript.events if event["type"] == "receipt"):
            if {(event["revision"], c["path"], c["new"]) for c in event["changes"]} - history:
                yield "lost", f"the receipt for revision {event['revision']} of {org} is not in its history"


def _deliveries(ledger: Ledger) -> Findings:
    """An event may come again under its id. Its first coming is in order."""
    firsts = {event["id"]: event for event in ledger.deliveries if event["type"] == "config.saved"}
    for org, record in ledger.records.items():
        revisions = [event["revision"] for event in firsts.values() if event["org"] == org]
        if revisions != sorted(set(revisions)) or max(revisions, default=0) > record["revision"]:
            yield "out of order", f"the events of {org} do not follow its revisions"
    yield from undelivered(ledger)
