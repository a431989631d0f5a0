"""Trains the reader from nothing, and writes its weights into the package."""

from __future__ import annotations

import argparse
import functools
import json
import tempfile
from pathlib import Path

import torch

from confiqure.reader.ranker import Forest
from training.calibrate import calibrate, fit_fields, gather
from training.corpus import load_all
from training.data import load_sgd, stream
from training.network import Network, bundled, export_base, export_network, pretrained
from training.tune import tune

WARM_UP_TURNS, MIXED_TURNS, SGD_SHARE = 34_000, 200_000, 0.15


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("sgd", type=Path, help="the SGD training turns: schemas/ and cases.jsonl.gz")
    parser.add_argument("--ranker-only", action="store_true", help="keep the network, and refit the ranker")
    parser.add_argument("--resume", action="store_true", help="tune the bundled network further")
    arguments = parser.parse_args()
    corpus, sgd = load_all(), load_sgd(arguments.sgd)
    if not arguments.ranker_only:
        torch.manual_seed(0)
        network = bundled() if arguments.resume else Network(pretrained())
        checkpoint = Path(tempfile.mkdtemp()) / "network.pt"
        if not arguments.resume:
            export_base()
            tune(network, functools.partial(stream, corpus, sgd, 1), WARM_UP_TURNS, 0, 0.6, checkpoint)
        tune(network, functools.partial(stream, corpus, sgd, SGD_SHARE), MIXED_TURNS, 1, 0.02, checkpoint)
        export_network(network)
    sources = {"corpus": corpus, "sgd": sgd}
    fields = fit_fields(sources)
    print(json.dumps(calibrate(list(gather(sources, Forest(fields))), fields), indent=2))


if __name__ == "__main__":
    main()
