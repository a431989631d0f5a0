"""Writing a record's next revision, with its secrets, its history and its event, in one transaction."""

from __future__ import annotations

import hashlib
import json
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from confiqure.playbook.display import clipped, in_words
from confiqure.playbook.playbook import Playbook, wording_hash
from confiqure.playbook.values import Place, value_at, within
from confiqure.records.outbox import publish
from confiqure.records.stored import Stored
from confiqure.records.workspace import Actor, Workspace
from confiqure.rules.changes import changes_between
from confiqure.store import tables
from confiqure.store.database import Moved, Tx
from confiqure.store.store import Store

Json = dict[str, Any]
ORIGINS = {"host": "host", "tool": "tool", "override": "tool", "browser_tool": "tool"}


def revised(record: Stored, values: Json, state: str, version: int) -> Stored:
    consents = record.playbook.consents
    accepted = {path: wording_hash(f) for path, f in consents.items() if value_at(values, path) is True}
    # An acceptance of an older wording is remembered until the user decides again.
    lapsed = {
        p: record.wordings[p] for p in record.reworded if value_at(values, p) is value_at(record.values, p)
    }
    return replace(
        record,
        values=values,
        state=state,
        wordings=lapsed | accepted,
        revision=record.revision + 1,
        version=version,
        label=label_of(record.playbook, values),
        updated=time.time(),
    )


def label_of(playbook: Playbook, values: Json) -> str:
    """Its Identity, or else its first text."""
    leaves = [f for f in playbook.root.leaves() if not f.secret and not f.below()] if playbook.multi else []
    for field in sorted(
        leaves, key=lambda f: (f is not playbook.identity, f.kind != "text" or bool(f.format))
    ):
        if (value := value_at(values, field.path)) and not isinstance(value, bool):
            return clipped(" ".join(in_words(field, value).split()), 80)
    return playbook.title


def slot_of(playbook: Playbook, values: Json) -> str | None:
    if not playbook.multi:
        return ""
    value = playbook.identity and playbook.lookup(values)(playbook.identity.path)
    return (
        None
        if value is None
        else hashlib.sha256(" ".join(str(value).casefold().split()).encode()).hexdigest()
    )


def commit(
    tx: Tx, store: Store, actor: Actor, before: Stored, after: Stored, route: str, made: Sequence[str] = ()
) -> None:
    """Raises `Moved` if someone else got there first. `made` are the paths that default factories filled."""
    for ref in after.secrets.keys() - before.secrets.keys():
        store.vault.put(tx, after.holder, ref, after.secrets[ref])
    if after.revision == before.revision:
        return
    playbook, owner = after.playbook, vars(after.owner)
    has_slot = after.state == "live" or (after.state == "draft" and not playbook.multi)
    row = {
        "state": after.state,
        "data": after.values,
        "wordings": after.wordings,
        "labels": after.labels,
        "revision": after.revision,
        "version": after.version,
        "label": after.label,
        "search": search_text(playbook, after.label, after.values),
        "slot": slot_of(playbook, after.values) if has_slot else None,
        "updated": after.updated,
    }
    try:
        if before.state == "new":
            first = {"key": after.key, "end": playbook.end, "author": actor.user, "created": after.updated}
            tx.insert(tables.records, **owner, **first, **row)
        elif not tx.update(tables.records, {"key": after.key, "revision": before.revision}, **row):
            raise Moved
    except sa.exc.IntegrityError:
        raise Moved from None
    seal_loose(tx, store, after)
    changes = [
        change.stored() | ({"made": True} if any(within(change.place.path, path) for path in made) else {})
        for change in changes_between(Place((), playbook.root), before.values, after.values)
    ]
    revision = {"record": after.key, "number": after.revision, "state": after.state, "at": after.updated}
    tx.insert(tables.revisions, **revision, user=actor.user, route=route, changes=changes)
    _drop_replaced_secrets(tx, before, after)


def announce(
    tx: Tx, store: Store, workspace: Workspace, actor: Actor, after: Sequence[Stored], route: str
) -> None:
    """Tell the hook of one saved record, or of one or many deleted ones."""
    first, many = after[0], len(after) > 1
    kind = "config.saved" if first.state == "live" else "config.bulk_deleted" if many else "config.deleted"
    keys, revision = [record.key for record in after], None if many else first.revision
    publish(tx, store, workspace, actor, first.playbook, kind, keys, revision, ORIGINS.get(route, "chat"))


def delete(
    tx: Tx, store: Store, workspace: Workspace, actor: Actor, doomed: Sequence[Stored], route: str
) -> None:
    """Soft, so that the host can restore. A draft, which the host never saw, goes for good."""
    gone = []
    for record in doomed:
        if record.state == "live":
            gone.append(revised(record, record.values, "deleted", record.version))
            commit(tx, store, actor, record, gone[-1], route)
        elif record.state == "draft":
            if not tx.delete(tables.records, key=record.key, revision=record.revision):
                raise Moved
            tx.delete(tables.revisions, record=record.key)
            tx.delete(tables.secrets, holder=record.key)
    if gone:
        announce(tx, store, workspace, actor, gone, route)


def seal_loose(tx: Tx, store: Store, record: Stored) -> None:
    for ref in (ref for ref in record.loose if ref in str(record.values)):
        tx.delete(tables.secrets, ref=ref)  # another writer may have got there first
        store.vault.put(tx, record.holder, ref, record.secrets[ref])


def search_text(playbook: Playbook, label: str, values: Json) -> str:
    if not playbook.multi:
        return ""
    held = [(f, value_at(values, f.path)) for f in playbook.root.leaves() if not f.secret]
    words = [clipped(in_words(f, value), 300) for f, value in held if value and not isinstance(value, bool)]
    return (label + "\n" + " ".join(words))[:4000].casefold()


def _drop_replaced_secrets(tx: Tx, before: Stored, after: Stored) -> None:
    if not before.secrets:
        return
    then, now = json.dumps(before.values), json.dumps(after.values)
    replaced = [ref for ref in before.secrets if ref in then and ref not in now]
    if replaced:
        tx.execute(tables.secrets.delete().where(tables.secrets.c.ref.in_(replaced)))
