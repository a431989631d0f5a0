"""The labelled turns, split by whole class into those that tune the network and those that calibrate it."""

from __future__ import annotations

import gzip
import json
import random
import zlib
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from confiqure.playbook.fields import Json, fields_of
from confiqure.reader.reading import Situation
from training.augment import varied
from training.corpus import Sample

Turns = Iterator[tuple[Sample, Json]]

TODAY = date(2027, 3, 15)
HELD_OUT_SERVICES = ("Calendar_1", "Hotels_3", "Events_1", "Music_1", "Buses_2", "Services_2")


def load_sgd(folder: Path) -> list[Sample]:
    samples = {
        path.stem: Sample(path.stem, fields_of(json.loads(path.read_text(encoding="utf-8"))))
        for path in sorted((folder / "schemas").glob("*.json"))
    }
    with gzip.open(folder / "cases.jsonl.gz", "rt", encoding="utf-8") as lines:
        for case in map(json.loads, lines):
            samples[case["schema"]].cases.append(case)
    return list(samples.values())


def is_held_out(sample: Sample) -> bool:
    """A quarter of the corpus's classes, by a hash of the name, and six SGD services."""
    if sample.name.islower():
        return zlib.crc32(sample.name.encode()) % 4 == 0
    return sample.name in HELD_OUT_SERVICES


def stream(corpus: list[Sample], sgd: list[Sample], sgd_share: float, chance: random.Random) -> Turns:
    """Endless turns to tune on. The held-out classes are never among them."""
    ours, theirs = _shuffled(corpus, chance), _shuffled(sgd, chance)
    while True:
        if chance.random() < sgd_share:
            yield next(theirs)
        else:
            sample, case = next(ours)
            yield sample, varied(sample, case, chance)


def _shuffled(samples: list[Sample], chance: random.Random) -> Turns:
    turns = [(sample, case) for sample in samples if not is_held_out(sample) for case in sample.cases]
    while True:
        yield from chance.sample(turns, len(turns))


def situation_of(sample: Sample, case: Json) -> Situation:
    locale = case.get("locale", "en-US")
    return Situation(sample.root, case["state"], TODAY, case["asked"], case["assistant"], locale)
