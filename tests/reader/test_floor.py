"""A floor under the reader's scores, on a few corpus classes that the network was not tuned on."""

from confiqure.reader.cases import Case
from confiqure.reader.read import read
from confiqure.reader.scoring import judge, shares
from training.corpus import load_all
from training.data import is_held_out, situation_of


def test_the_corpus_is_well_formed_and_the_scores_hold():
    corpus = load_all()
    assert [error for sample in corpus for error in sample.errors] == []
    verdicts = []
    for sample in [sample for sample in corpus if is_held_out(sample)][::20]:
        for raw in sample.cases:
            case = Case(raw, raw["user"], situation_of(sample, raw))
            reading = read(case.text, case.situation)
            verdicts.append(judge(raw, case.allowed(reading.writes), reading.suggested, reading.settled))
    scores = shares(verdicts)
    assert scores["wrong"] <= 1.5, scores
    assert scores["exact"] >= 55, scores
    assert scores["one_tap"] >= 79, scores
    assert scores["settled"] >= 42, scores
