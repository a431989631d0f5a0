"""The figures as the Markdown tables of docs/performance.md."""

import os
import platform
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path

from bench import growth, targets
from bench.workload import OURS

LIBRARIES = ("pydantic-ai-slim", "langgraph", "openai")


def table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in [head, ["---"] * len(head), *rows])


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.{2 if seconds < 0.001 else 1 if seconds < 0.1 else 0}f} ms"


def machine(load: float) -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    libraries = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    return (
        f"{os.cpu_count()} cores of {named[1] if named else platform.machine()}, {platform.system()}, "
        f"load average {load:.1f} before the run.\nPython {platform.python_version()}, {libraries}."
    )


def contenders(results: dict[str, Counter]) -> str:
    head = ["per turn", "calls", "prompt tokens", "output tokens", "mean wait", "median wait", "CPU"]
    return table(
        [*head, "wrong", "incomplete"], [[name, *_per_turn(means)] for name, means in results.items()]
    )


def _per_turn(m: Counter) -> list[str]:
    counts = [f"{m['calls']:.2f}", f"{m['prompt']:,.0f}", f"{m['output']:.0f}"]
    times = [ms(m[name]) for name in ("wait", "median_wait", "cpu")]
    return [*counts, *times, f"{m['wrong']:.1%}", f"{m['short']:.1%}"]


def per_call(results: dict[str, Counter]) -> str:
    parts = ("instructions", "schemas", "messages", "prompt", "output")
    rows = [[name, *(f"{m[p] / m['calls']:.0f}" for p in parts)] for name, m in results.items() if m["calls"]]
    return table(
        ["tokens per call", "instructions and fields", "schemas", "messages", "prompt", "output"], rows
    )


def profile(means: Counter) -> str:
    parts = {
        "other": "the local reader",
        "loop": "the event loop: HTTP, the rules, and the streamed model calls",
        "writes": "two commits: the message, then its turn",
        "reads": "reads, with the polling for other processes' work",
    }
    return table(
        ["our CPU, by thread", "per turn"], [[what, ms(means[name])] for name, what in parts.items()]
    )


def _target(measure: str, target: str, measured: str, met: bool) -> list[str]:
    return [measure, target, measured, "met" if met else "**missed**"]


def workload_targets(results: dict[str, Counter]) -> list[list[str]]:
    """Each measure against whichever peer is best at it."""
    rows = []
    for measure, name, most, shown in (
        ("model calls", "calls", 0.5, "{:.2f}".format),
        ("prompt tokens", "prompt", 0.5, "{:.0f}".format),
        ("mean wait", "wait", 0.5, ms),
        ("CPU", "cpu", 1, ms),
    ):
        ours, best = results[OURS][name], min(m[name] for who, m in results.items() if who != OURS)
        measured = f"{ours / best:.2f}: {shown(ours)} against {shown(best)}"
        rows.append(
            _target(f"{measure} per turn", f"{most} of the best peer's", measured, ours <= most * best)
        )
    return rows


def prompt_targets(tokens: dict[tuple[int, int], int]) -> list[list[str]]:
    base = tokens[12, 10]
    return [
        _target(
            f"prompt at turn {turn} with {fields} fields",
            "1.5 times turn 10 with 12",
            f"{size / base:.2f}: {size} tokens against {base}",
            size <= 1.5 * base,
        )
        for (fields, turn), size in tokens.items()
        if (fields, turn) != (12, 10)
    ]


def tap_targets(cpu: dict[str, float]) -> list[list[str]]:
    return [
        _target(f"a {kind} over HTTP", "5 ms CPU", ms(spent), spent <= 0.005) for kind, spent in cpu.items()
    ]


def read_targets(times: dict[int, float]) -> list[list[str]]:
    met = max(times.values()) <= min(0.002, 1.5 * times[min(times)])
    measure = f"`app.get` among {' / '.join(f'{owners:,}' for owners in times)} owners"
    return [_target(measure, "2 ms, and flat", " / ".join(map(ms, times.values())), met)]


def import_targets(cpu: dict[str, float]) -> list[list[str]]:
    share = cpu["ours"] / cpu["peer"]
    measured = f"{share:.2f}: {ms(cpu['ours'])} against {ms(cpu['peer'])}"
    return [_target("import and declare a class", "0.25 of importing Pydantic AI", measured, share <= 0.25)]


def stream_targets(calm: dict[str, float], plain: dict[str, float]) -> list[list[str]]:
    def waits(label: str, found: dict[str, float]) -> list[str]:
        seen = f"{ms(found['p99'])}; median {ms(found['median'])}, worst {ms(found['worst'])}"
        return _target(
            label, "p99 under 100 ms", f"{seen}, on {found['busy']:.0%} of a core", found["p99"] < 0.1
        )

    load = f"{targets.STREAMS:,} open streams, {targets.TAPS_A_SECOND} taps a second"
    memory = max(calm["memory"], plain["memory"])
    return [
        waits(f"{load}, with the collector as `confiqure serve` sets it", calm),
        waits("the same in a mounted app, with Python's default collector", plain),
        _target("memory under that load", "400 MB", f"{memory / 1e6:.0f} MB", memory < 400e6),
    ]


def sizes(usual: dict[str, dict[str, float]], tenfold: dict[str, dict[str, float]]) -> str:
    def cell(door: str, job: str) -> str:
        small, large = usual[door].get(job), tenfold[door].get(job)
        return f"{ms(small)[:-3]} → {ms(large)} (×{large / small:.1f})" if small else ""

    rows = [
        [f"{size:,} → {10 * size:,} {job}", *(cell(door, job) for door in usual)]
        for job, size in growth.SIZES.items()
    ]
    return table(["size and job", *usual], rows)


def write_into(page: Path, blocks: dict[str, str]) -> None:
    """Each block replaces what stands between `<!-- NAME -->` and `<!-- end -->`."""
    text = page.read_text()
    for name, block in blocks.items():
        before, _, rest = text.partition(f"<!-- {name} -->")
        text = f"{before}<!-- {name} -->\n{block}\n\n{rest[rest.index('<!-- end -->') :]}"
    page.write_text(text)
