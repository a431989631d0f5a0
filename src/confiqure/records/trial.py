"""Trying a version against the stored records, without changing any. The report holds no values."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from confiqure.errors import Rejection
from confiqure.playbook.catalog import Catalog
from confiqure.playbook.playbook import Playbook
from confiqure.playbook.values import places
from confiqure.records.commit import slot_of
from confiqure.records.rewriting import rows_of
from confiqure.records.stored import Stored, from_row
from confiqure.rules.gaps import misfits, missing
from confiqure.store.database import Row, Tx
from confiqure.store.vault import Vault

Json = dict[str, Any]
Validate = Callable[[Stored], list[Rejection]]

EXAMPLES = 20


def try_version(
    tx: Tx, vault: Vault, workspace: str, old: Catalog, new: Catalog, validate: Validate | None = None
) -> list[Json]:
    """One entry for each endpoint that changes and has live records. `validate` runs the class itself."""
    report = []
    for end in dict.fromkeys([*old.playbooks, *new.playbooks]):
        was, now = old.playbooks.get(end), new.playbooks.get(end)
        if was and now and was.spec == now.spec and not validate:
            continue
        trial = Trial(was, now, validate)
        for row in (row for row in rows_of(tx, workspace, end) if row.state == "live"):
            trial.add(tx, vault, row)
        if trial.tried:
            untried = bool(now and now.spec.host_check and not validate)
            counts = {"tried": trial.tried, "broken": trial.broken, "validatorsUntried": untried}
            report.append({"end": end, **counts, "examples": trial.examples, "notes": dict(trial.notes)})
    return report


class Trial:
    def __init__(self, old: Playbook | None, new: Playbook | None, validate: Validate | None) -> None:
        self.old, self.new, self.validate = old, new, validate
        self.tried = self.broken = 0
        self.examples: list[Json] = []
        self.notes: Counter[str] = Counter()
        """Things that break nothing, each with how many records it concerns."""
        self._slots: set[tuple[str, str, str]] = set()

    def add(self, tx: Tx, vault: Vault, row: Row) -> None:
        self.tried += 1
        if self.new is None:
            self.notes["stay stored, out of reach until the class is back"] += 1
            return
        record = from_row(tx, vault, self.new, row)
        before = from_row(tx, vault, self.old, row) if self.old else None
        self.notes.update(list(dict.fromkeys(_notes(before, record))))
        if problems := [*self._out_of_place(record), *self._misfits(record)]:
            self.broken += 1
            if len(self.examples) < EXAMPLES:
                faults = [{"path": p.path, "reason": record.scrub(p.reason)} for p in problems[:5]]
                self.examples.append({"key": row.key, "org": row.org, "user": row.user, "problems": faults})

    def _misfits(self, record: Stored) -> list[Rejection]:
        root = record.playbook.root
        found = [Rejection(place.path, "This is needed.") for place in missing(root, record.values)]
        found += misfits(root, record.values)
        return found or (self.validate(record) if self.validate else [])

    def _out_of_place(self, record: Stored) -> Iterator[Rejection]:
        playbook, owner = record.playbook, record.owner
        if owner.org and bool(owner.user) != (playbook.spec.data_scope == "user"):
            yield Rejection("", "Its owner does not fit data_scope. It stays stored, but out of reach.")
        if (slot := slot_of(playbook, record.values)) is None:
            return
        if (owner.org, owner.user, slot) not in self._slots:
            self._slots.add((owner.org, owner.user, slot))
        elif playbook.identity:
            yield Rejection(playbook.identity.path, "An older record has the same Identity.")
        else:
            yield Rejection("", "Its owner has an older record. This one stays stored, but out of reach.")


def _notes(before: Stored | None, record: Stored) -> Iterator[str]:
    today = record.playbook
    yield from (f"will be asked for the consent {path} again" for path in record.reworded)
    yield from (f"have {record.secrets[ref].field} moved to the vault" for ref in record.loose)
    if before is None:
        return
    paths = {"", *(field.path for field in today.fields)}
    for place, value in places(before.playbook.root, before.values):
        path, held = today.path_now(place.field.path), bool(value) or value in (0, False)
        if held and path not in paths and path.rpartition(".")[0] in paths:
            yield f"keep a value of {path}, which the class no longer reads"
        elif held and path in paths and path.rpartition(".")[2] != place.field.name:
            yield f"have {place.field.path} read as {path}"
