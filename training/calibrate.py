"""Fits the ranker and its thresholds on classes that the network in use has never seen."""

from __future__ import annotations

import json
import math
import random
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np

from confiqure.reader.answers import tidy
from confiqure.reader.message import Message
from confiqure.reader.plain import read_plainly
from confiqure.reader.ranker import Features, Forest
from confiqure.reader.read import needs_no_answer
from confiqure.reader.reading import Json, Reading, Situation
from confiqure.reader.scoring import is_right, judge, shares
from confiqure.reader.shortlisting import pool_of
from confiqure.reader.targets import in_bounds, targets_of
from confiqure.reader.tokens import WEIGHTS
from confiqure.reader.weighing import Choice, Weighed, choose, may_settle, of_turn, weigh
from confiqure.reader.words import vocabulary
from training.augment import with_fuller_record
from training.corpus import Sample
from training.data import is_held_out, situation_of

PARTS, DEPTH, SGD_TURNS_A_SERVICE = 5, 8, 400
MOST = {"wrong": 0.5, "bad_offer": 9.3, "settled_badly": 1.2}
"""Percent of held-out turns, in each source. Under the targets, since one host's classes may be harder."""
RISING = vocabulary(
    """belief changed action_share value_chance own_margin rival_margin field_margin lead near_lead
    able_lead able_title_lead score near_title membership asked words_agree verb_agrees clause_margin
    echo echo_lead echo_mean_lead quoted just_saved names_old_value answer_agrees half_fits plain_text
    all_right none_missed named prior prior_lead"""
)
FALLING = vocabulary(
    """rival unread unsure hedges near_hedges question near_question retracted items_left_out items_unread
    idle_changed unread_values idle_words able_asked out_of_bounds set_aside able_prior idle_prior unheard"""
)
"""More of these can only raise the chance, or only lower it."""


@dataclass
class Turn:
    source: str
    part: int
    case: Json
    plain: Reading | None
    weighed: Weighed
    chances: list[float]

    @property
    def labels(self) -> list[bool]:
        wanted = self.case["writes"].keys() | self.case.get("optional", {}).keys()
        pairs = [(candidate.target.path, candidate.value) for candidate in self.weighed.candidates]
        return [path in wanted and is_right(self.case, path, value) for path, value in pairs]


def _cases(source: str, samples: list[Sample]) -> Iterator[tuple[Sample, Json, Situation]]:
    chance = random.Random(0)
    for sample in samples:
        count = len(sample.cases) if source == "corpus" else min(SGD_TURNS_A_SERVICE, len(sample.cases))
        for case in chance.sample(sample.cases, count):
            if source == "corpus" and chance.random() < 0.5:
                case = with_fuller_record(sample, case, chance)
            yield sample, case, situation_of(sample, case)


def fit_fields(sources: dict[str, list[Sample]]) -> Json:
    """The shortlist's forest. It needs no network, so it learns from the classes that are not held out."""
    rows, labels = [], []
    for source, samples in sources.items():
        for _, case, situation in _cases(source, [s for s in samples if not is_held_out(s)]):
            pool = pool_of(Message(tidy(case["user"])), targets_of(situation), situation)
            rows += pool.evidence.values()
            labels += [target.path in case["writes"] for target in pool.evidence]
    return fit(rows, labels, 100, 40, learning_rate=0.15, extra_trees=False, feature_fraction=0.6)


def gather(sources: dict[str, list[Sample]], fields: Forest) -> Iterator[Turn]:
    """Runs the network that is now in the package over the held-out classes."""
    for source, samples in sources.items():
        for sample, case, situation in _cases(source, list(filter(is_held_out, samples))):
            targets = targets_of(situation)
            plain = read_plainly(case["user"], targets, situation)
            plain = plain or Reading(settled=needs_no_answer(case["user"], situation))
            weighed = weigh(Message(tidy(case["user"])), targets, situation, fields)
            part = zlib.adler32(sample.name.encode()) % PARTS
            yield Turn(source, part, case, plain if plain.settled else None, weighed, [])


def fit(rows: list[Features], labels: list[bool], trees: int, leaves: int, **other: Any) -> Json:
    names = sorted({name for row in rows for name in row})
    table = np.array([[row.get(name, 0) for name in names] for row in rows], np.float64)
    settings = {
        "objective": "binary",
        "num_leaves": leaves,
        "max_depth": DEPTH,
        "learning_rate": 0.06,
        "extra_trees": True,
        "min_data_in_leaf": 25,
        "feature_fraction": 0.35,
        "bagging_fraction": 0.8,
        "bagging_freq": 1,
        "lambda_l2": 5,
        "max_bin": 63,
        "use_missing": False,
        "monotone_constraints": [(name in RISING) - (name in FALLING) for name in names],
        "num_threads": 1,
        "verbose": -1,
    }
    booster = lightgbm.train(settings | other, lightgbm.Dataset(table, np.array(labels)), trees)
    saved: Json = {"names": names, "depth": DEPTH, "feature": [], "cut": [], "back": []}
    saved["roots"] = [_flatten(tree["tree_structure"], saved) for tree in booster.dump_model()["tree_info"]]
    if np.abs(Forest(saved).chances(rows[:2000]) - booster.predict(table[:2000])).mean() > 1e-3:
        raise RuntimeError("The saved trees do not give the chances that LightGBM does.")
    return saved


def _flatten(node: Json, saved: Json) -> int:
    if "leaf_value" in node:
        row = (0, round(node["leaf_value"], 4), 0)
    else:
        low, _ = (_flatten(node[side], saved) for side in ("left_child", "right_child"))
        cut = math.floor(node["threshold"] * 1e4) / 1e4  # a cut just under zero must stay under it
        row = (node["split_feature"], cut, len(saved["cut"]) - low)
    for key, value in zip(("feature", "cut", "back"), row, strict=True):
        saved[key].append(value)
    return len(saved["cut"]) - 1


def _fit_candidates(turns: list[Turn]) -> Json:
    rows = [row for turn in turns for row in turn.weighed.features]
    return fit(rows, [label for turn in turns for label in turn.labels], 700, 28)


def _as_writes(pairs: list[tuple[Any, float]], least: float = 0) -> Json:
    """Without those that the rules would refuse."""
    return {
        c.target.path: c.value
        for c, chance in pairs
        if chance >= least and in_bounds(c.target.field, c.value)
    }


def verdict(turn: Turn, choice: Choice, suggest: float = 1, settled: bool = False) -> dict[str, bool]:
    if turn.plain:
        return judge(turn.case, turn.plain.writes, {}, True)
    return judge(
        turn.case, _as_writes(choice.sure), {} if settled else _as_writes(choice.unsure, suggest), settled
    )


def by_source(turns: list[Turn], verdicts: list[dict[str, bool]]) -> dict[str, dict[str, float]]:
    sources = dict.fromkeys(turn.source for turn in turns)
    return {
        s: shares([v for turn, v in zip(turns, verdicts, strict=True) if turn.source == s]) for s in sources
    }


def _lowest(measure: str, turns: list[Turn], verdicts_at: Any) -> float:
    """The lowest threshold that keeps this measure within its limit in every source."""
    low, high, sizes = 0.1, 0.999, Counter(turn.source for turn in turns)
    for _ in range(9):
        middle = (low + high) / 2
        faults = Counter(t.source for t, v in zip(turns, verdicts_at(middle), strict=True) if v[measure])
        worst = max(100 * faults[source] / size for source, size in sizes.items())
        low, high = (low, middle) if worst <= MOST[measure] else (middle, high)
    return round(high, 4)


def calibrate(turns: list[Turn], fields: Json) -> dict[str, dict[str, float]]:
    """Writes the ranker. The thresholds and the scores come from rankers that did not see each class."""
    for part in range(PARTS):
        forest = Forest(_fit_candidates([turn for turn in turns if turn.part != part]))
        for turn in turns:
            if turn.part == part:
                turn.chances = forest.chances(turn.weighed.features)
    write = _lowest("wrong", turns, lambda at: [verdict(t, choose(t.weighed, t.chances, at)) for t in turns])
    chosen = [(turn, choose(turn.weighed, turn.chances, write)) for turn in turns]
    whole, saved = _fit_turns(chosen)

    def verdicts(suggest: float, settle: float) -> list[dict[str, bool]]:
        return [verdict(*pair, suggest, chance >= settle) for pair, chance in zip(chosen, whole, strict=True)]

    settle = _lowest("settled_badly", turns, lambda at: verdicts(1, at))
    suggest = _lowest("bad_offer", turns, lambda at: verdicts(at, settle))
    thresholds = {"write": write, "suggest": suggest, "settle": settle}
    ranker = {
        "thresholds": thresholds,
        "fields": fields,
        "candidates": _fit_candidates(turns),
        "turns": saved,
    }
    (WEIGHTS / "ranker.json").write_text(json.dumps(ranker, separators=(",", ":")), encoding="utf-8")
    return {"thresholds": thresholds, **by_source(turns, verdicts(suggest, settle))}


def _fit_turns(chosen: list[tuple[Turn, Choice]]) -> tuple[list[float], Json]:
    """Each turn's held-out chance of being read whole, and the forest fitted on them all."""
    rows = {
        i: of_turn(turn.weighed, choice)
        for i, (turn, choice) in enumerate(chosen)
        if may_settle(turn.weighed, choice)
    }
    exact = {i: judge(chosen[i][0].case, _as_writes(chosen[i][1].sure), {}, False)["exact"] for i in rows}

    def fitted(without: int) -> Json:
        kept = [i for i in rows if chosen[i][0].part != without]
        return fit([rows[i] for i in kept], [exact[i] for i in kept], 200, 6)

    forests = [Forest(fitted(part)) for part in range(PARTS)]
    whole = [forests[t.part].chances([rows[i]])[0] if i in rows else 0 for i, (t, _) in enumerate(chosen)]
    return whole, fitted(-1)
