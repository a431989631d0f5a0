"""Measures tool search: `python -m training.search DIR`, where DIR has tools.jsonl and queries.jsonl."""

from __future__ import annotations

import json
import sys
from pathlib import Path
from statistics import median
from time import process_time

from confiqure.reader.search import Index, tool_document


def main(folder: Path) -> None:
    tools, queries = (
        [json.loads(line) for line in (folder / name).read_bytes().splitlines()]
        for name in ("tools.jsonl", "queries.jsonl")
    )
    index = Index({t["name"]: tool_document(t["name"], t["description"], t["parameters"]) for t in tools})
    began = process_time()
    index.prepare()
    print(f"{len(tools)} tools read in {process_time() - began:.1f} s of CPU")
    hits, times = 0, []
    for query in queries:
        began = process_time()
        hits += bool(set(index.search(query["query"], 5)) & set(query["tools"]))
        times.append(1000 * (process_time() - began))
    print(f"recall at 5: {hits / len(queries):.1%} of {len(queries)}, median {median(times):.1f} ms of CPU")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
