"""`confiqure eval`: run the chat's reader, or a language model, over a folder of turns."""

from __future__ import annotations

import json
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from confiqure.errors import BadInput, ConfiqureError

if TYPE_CHECKING:
    from confiqure.reader.cases import Case
    from confiqure.reader.reading import Reading

Json = dict[str, Any]


def evaluate(
    set_dir: Annotated[
        Path, typer.Argument(exists=True, file_okay=False, help="Holds schemas/ and cases.jsonl.")
    ],
    today: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], help="The day that dates are read from.")
    ] = None,
    out: Annotated[Path | None, typer.Option(dir_okay=False, help="Write one JSON line a case here.")] = None,
    model: Annotated[
        str | None, typer.Option(help="Score this language model instead of the local reader.")
    ] = None,
) -> None:
    """Read a set of turns, and print the scores if they are labelled."""
    from confiqure.reader.cases import load_cases

    cases = load_cases(set_dir, today.date() if today else date.today())
    if out and not out.parent.is_dir():
        raise BadInput(f"There is no folder {out.parent} to write {out.name} in.")
    rows = _ask_model(model, cases) if model else _read_locally(cases)
    if out:
        out.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    _report(cases, rows)


def _read_locally(cases: list[Case]) -> list[Json]:
    from time import perf_counter

    from confiqure.reader.read import read, warm_up

    warm_up(*{case.situation.root for case in cases})
    rows = []
    for case in cases:
        began = perf_counter()
        rows.append(_row(case, read(case.text, case.situation), perf_counter() - began))
    return rows


def _ask_model(name: str, cases: list[Case]) -> list[Json]:
    import asyncio
    from time import perf_counter

    from confiqure.chat.model import LanguageModel
    from confiqure.chat.propose import propose
    from confiqure.reader.reading import Reading

    async def ask_all() -> list[Json]:
        model, rows = LanguageModel(name, timeout=60), []
        for case in cases:
            began = perf_counter()
            try:
                writes = await propose(model, case.text, case.situation)
            except Exception as error:  # each provider has its own
                raise ConfiqureError(f"The model failed on {case.raw['id']}: {error!r}") from None
            rows.append(_row(case, Reading(writes), perf_counter() - began))
        return rows

    return asyncio.run(ask_all())


def _row(case: Case, reading: Reading, seconds: float) -> Json:
    """As in the chat, a value that the rules refuse is neither written nor offered."""
    first_readings = {path: readings[0] for path, readings in reading.ambiguous.items()}
    return {
        "id": case.raw["id"],
        "writes": case.allowed(reading.writes),
        "suggested": case.allowed(first_readings | reading.suggested),
        "settled": reading.settled,
        "ms": round(seconds * 1000, 2),
    }


def _report(cases: list[Case], rows: list[Json]) -> None:
    from confiqure.reader.scoring import MEASURES, judge, shares

    groups: dict[str, list[dict[str, bool]]] = {}
    for case, row in zip(cases, rows, strict=True):
        if "writes" in case.raw:
            verdict = judge(case.raw, row["writes"], row["suggested"], row["settled"])
            groups.setdefault(case.raw.get("kind", "other"), []).append(verdict)
    if groups:
        typer.echo(f"{'kind':<12}{'turns':>6}" + "".join(f"{name:>15}" for name in MEASURES))
        everything = [verdict for verdicts in groups.values() for verdict in verdicts]
        for kind, group in [*sorted(groups.items()), ("all", everything)]:
            typer.echo(f"{kind:<12}{len(group):>6}" + "".join(f"{n:>14.1f}%" for n in shares(group).values()))
        if unlabelled := len(rows) - len(everything):
            typer.echo(f"{unlabelled} turn(s) have no `writes`, and are not scored.")
    times = sorted(row["ms"] for row in rows)
    median, slow = (times[len(times) * percent // 100] for percent in (50, 95))
    typer.echo(f"{len(rows)} turns, median {median:.1f} ms, p95 {slow:.1f} ms")
