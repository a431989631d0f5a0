"""How a host in another process tells a test what it saw: a file of JSON lines."""

import json
import os
import time
from pathlib import Path


def entries(folder, what, user):
    lines = Path(folder, "journal").read_text().split("\n")[:-1]
    return [entry for entry in map(json.loads, lines) if (entry["what"], entry["user"]) == (what, user)]


def note(what, user, **seen):
    """Gives the earlier entries of the same kind."""
    earlier = entries(".", what, user)
    with open("journal", "ab", buffering=0) as journal:
        journal.write(json.dumps({"what": what, "user": user, **seen}).encode() + b"\n")
    return earlier


def wait_for_release(user):
    while not os.path.exists(f"release-{user}"):
        time.sleep(0.02)
