"""`python -m bench.faults`: run under faults, and exit with 1 if a promise was broken."""

import argparse
import asyncio
import pickle
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from bench.faults.audit import PROMISES, audit
from bench.faults.ledger import TOOLS, Ledger
from bench.faults.processes import SERVER, forks
from bench.faults.run import Run


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench.faults", description="Run Confiqure under faults.")
    parser.add_argument("database", choices=("sqlite", "postgresql"))
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--patience", type=float, default=120, help="seconds to settle in, at the end")
    parser.add_argument("--plant", metavar="MODULE", help="a module that breaks the server on import")
    return parser.parse_args()


def figures(ledger: Ledger, findings: list[tuple[str, str]]) -> dict[str, int]:
    events = [event for transcript in ledger.transcripts.values() for event in transcript.events]
    jobs, broken = Counter(job.kind for job in ledger.jobs), Counter(promise for promise, _ in findings)
    delivered = len({event["id"] for event in ledger.deliveries})
    return {
        **dict(sorted(ledger.counts.items())),
        "messages": jobs.total() - jobs["tap"] - jobs["host"],
        "form edits": jobs["tap"],
        "host writes": jobs["host"],
        "messages not understood": sum(e.get("text", "").startswith("I did not catch") for e in events),
        "tool runs": sum(job.tool_runs for job in ledger.jobs if job.kind in TOOLS),
        "outcomes unknown": sum(event.get("status") == "unknown" for event in events),
        "revisions": sum(map(len, ledger.histories.values())),
        "events delivered": delivered,
        "events delivered again": len(ledger.deliveries) - delivered,
        **{promise: broken[promise] for promise in PROMISES},
    }


def main(given: argparse.Namespace) -> int:
    forks.set_forkserver_preload([SERVER, "bench.faults.processes", *filter(None, [given.plant])])
    folder = Path(tempfile.mkdtemp(prefix="confiqure-faults-"))
    print(f"Running in {folder}, which is kept if anything goes wrong.", file=sys.stderr)
    ledger = asyncio.run(Run(given.database, folder, given.seed, given.patience).play(given.kills))
    findings = audit(ledger)
    for promise, case in findings:
        print(f"BROKEN {promise}: {case}")
    for name, count in figures(ledger, findings).items():
        print(f"{name}: {count}")
    if findings:
        (folder / "ledger.pickle").write_bytes(pickle.dumps(ledger))
    else:
        shutil.rmtree(folder)
    return int(bool(findings))


if __name__ == "__main__":
    sys.exit(main(arguments()))
