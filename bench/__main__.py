"""`python -m bench CASES`: measure, and print the tables of docs/performance.md."""

import argparse
import asyncio
import os
import sys
import time
from datetime import date
from pathlib import Path

from bench import growth, report, targets, workload
from bench.processes import ROOT

PARTS = ("workload", "prompts", "taps", "reads", "imports", "streams", "growth")


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m bench", description="Measure Confiqure beside its peers."
    )
    parser.add_argument("cases", type=Path, nargs="?", help="a folder with schemas/ and cases.jsonl")
    parser.add_argument("--today", type=date.fromisoformat, default="2027-03-15", help="the labels' day")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="play only each Nth case")
    parser.add_argument("--write", action="store_true", help="also put the tables in docs/performance.md")
    given = parser.parse_args()
    if "workload" in given.only and not (given.cases and (given.cases / "cases.jsonl").is_file()):
        parser.error("the workload needs a folder with cases.jsonl in it: make bench CASES=FOLDER")
    if given.write and (set(given.only) != set(PARTS) or given.every != 1):
        parser.error("--write takes a whole run, so that the page holds the figures of one run")
    return given


async def measure(given: argparse.Namespace, blocks: dict[str, str], rows: list[list[str]]) -> None:
    def wanted(part: str) -> bool:
        if part in given.only:
            print(f"{time.strftime('%X')} Measuring {part}...", file=sys.stderr)
        return part in given.only

    if wanted("workload"):
        results = await workload.measure(given.cases, given.today, given.every)
        blocks |= {"contenders": report.contenders(results), "calls": report.per_call(results)}
        blocks["profile"] = report.profile(results[workload.OURS])
        rows += report.workload_targets(results)
    if wanted("prompts"):
        rows += report.prompt_targets(await targets.prompts())
    if wanted("taps"):
        rows += report.tap_targets(await targets.taps())
    if wanted("reads"):
        rows += report.read_targets(await targets.reads())
    if wanted("imports"):
        rows += report.import_targets(targets.imports())
    if wanted("streams"):
        rows += report.stream_targets(await targets.streams("server"), await targets.streams("mounted"))
    if wanted("growth"):
        blocks["sizes"] = report.sizes(await growth.measure(1), await growth.measure(10))


def main() -> None:
    given, rows = arguments(), []
    blocks = {"machine": report.machine(os.getloadavg()[0])}
    try:
        asyncio.run(measure(given, blocks, rows))
    finally:  # what was measured before a failure or Ctrl-C is still shown
        if rows:
            blocks["targets"] = report.table(["measure", "target, at most", "measured", "verdict"], rows)
        print("\n\n".join(blocks.values()))
    if given.write:
        report.write_into(ROOT / "docs" / "performance.md", blocks)


if __name__ == "__main__":
    main()
