"""The rare passes over all of an endpoint's rows when its class changes. None of them makes a revision."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from confiqure.playbook.display import SECRET_REF, is_ref
from confiqure.playbook.fields import Field
from confiqure.playbook.playbook import Playbook
from confiqure.playbook.renames import migrated
from confiqure.playbook.values import UnknownPath, locate, map_secrets
from confiqure.records.commit import label_of, seal_loose, search_text, slot_of
from confiqure.records.stored import Stored, from_row, records
from confiqure.records.workspace import Owner
from confiqure.rules.masking import Scrubber
from confiqure.store import conversations, tables
from confiqure.store.database import Row, Tx
from confiqure.store.store import Store

Json = dict[str, Any]

PAGE = 500
FORGOTTEN = SECRET_REF + "0" * 32
SPOKEN = {"text", "label", "value", "old", "new", "oldText", "newText", "arguments", "assistant", "input"}
"""The keys of a conversation's JSON under which a field's value can stand."""


def rows_of(tx: Tx, workspace: str, end: str) -> Iterator[Row]:
    """Every owner's, oldest first, a page at a time."""
    query, after = records.select().filter_by(workspace=workspace, end=end).order_by(records.c.key), ""
    while page := tx.execute(query.where(records.c.key > after).limit(PAGE)).all():
        yield from page
        after = page[-1].key


def settle_names(tx: Tx, store: Store, workspace: str, playbook: Playbook) -> None:
    """Store every record under this playbook's names, before an old name comes to mean something else."""
    for row in rows_of(tx, workspace, playbook.end):
        record = from_row(tx, store.vault, playbook, row)
        for ref in (ref for ref in record.secrets if playbook.former_paths and ref not in record.loose):
            tx.delete(tables.secrets, ref=ref)
            store.vault.put(tx, record.holder, ref, record.secrets[ref])
        if record.values != row.data:
            _rewrite(tx, store, record)


def seal_secrets(tx: Tx, store: Store, workspace: str, playbook: Playbook, was_plain: bool) -> None:
    """Move the plain text of fields that have become secrets to the vault, and hide it everywhere else."""
    found: dict[Owner, set[str]] = {}
    for row in rows_of(tx, workspace, playbook.end):
        texts: set[str] = set()
        _hidden(playbook.root, row.data, texts)
        if not texts and not was_plain:
            continue
        record = from_row(tx, store.vault, playbook, row)
        if record.loose:
            _rewrite(tx, store, record)
        for revision in tx.all(tables.revisions, record=row.key):
            changes = [_hidden_change(playbook, change, texts) for change in revision.changes]
            if changes != revision.changes:
                tx.update(tables.revisions, {"record": row.key, "number": revision.number}, changes=changes)
        found.setdefault(record.owner, set()).update(texts)
    for owner, texts in found.items():
        _hide_in_conversations(tx, playbook, owner, texts)
    if found:
        tx.after_commit.append(store.database.forget_deleted)


def reassign_slots(tx: Tx, workspace: str, playbook: Playbook) -> None:
    """After a change of type or Identity. Of two records that now clash, the older keeps the slot."""
    tx.update(records, {"workspace": workspace, "end": playbook.end}, slot=None)
    taken = set()
    for row in rows_of(tx, workspace, playbook.end):
        slot = slot_of(playbook, migrated(playbook.root, row.data))
        has_slot = row.state == "live" or (row.state == "draft" and not playbook.multi)
        if has_slot and slot is not None and (row.org, row.user, slot) not in taken:
            taken.add((row.org, row.user, slot))
            tx.update(records, {"key": row.key}, slot=slot)


def _rewrite(tx: Tx, store: Store, record: Stored) -> None:
    label = label_of(record.playbook, record.values)
    parts = {"data": record.values, "wordings": record.wordings, "labels": record.labels, "label": label}
    search = search_text(record.playbook, label, record.values)
    if tx.update(records, {"key": record.key, "revision": record.revision}, search=search, **parts):
        seal_loose(tx, store, record)


def _hidden(field: Field, value: Any, texts: set[str]) -> Any:
    """The value without plain secrets, which are added to `texts`."""

    def hide(_: Field, held: Any) -> Any:
        if is_ref(held):
            return held
        texts.add(str(held))
        return FORGOTTEN

    return map_secrets(field, value, hide)


def _hidden_change(playbook: Playbook, change: Json, texts: set[str]) -> Json:
    try:
        field = locate(playbook.root, change["path"]).field
    except UnknownPath:
        return change
    return change | {side: _hidden(field, change[side], texts) for side in ("old", "new") if side in change}


def _hide_in_conversations(tx: Tx, playbook: Playbook, owner: Owner, texts: set[str]) -> None:
    who = {name: value for name, value in vars(owner).items() if value or name != "user"}
    ids = tx.execute(sa.select(tables.conversations.c.id).filter_by(**who)).scalars().all()
    for row in filter(None, (conversations.lock(tx, conversation) for conversation in ids)):
        known = set(texts)
        for work in row.state.get("work", {}).values():
            for change in work.get("pending", ()):
                _hidden_change(playbook, change, known)
        scrub = Scrubber(known)
        # The turn's own `input` is an id.
        state = _scrubbed(row.state, scrub) | {"input": row.state.get("input", "")}
        tx.update(tables.conversations, {"id": row.id}, state=state, version=row.version + bool(row.version))
        for event in tx.all(tables.events, conversation=row.id):
            if (data := _scrubbed(event.data, scrub)) != event.data:
                tx.update(tables.events, {"conversation": row.id, "seq": event.seq}, data=data)
        for call in tx.all(tables.calls, conversation=row.id, status="ended"):
            tx.update(tables.calls, {"id": call.id}, body=_scrubbed(call.body, scrub))


def _scrubbed(node: Any, scrub: Scrubber, spoken: bool = False) -> Any:
    """Keys, ids and kinds are left alone, whatever the secret is."""
    if isinstance(node, dict):
        return {
            k: v if k == "$action" else _scrubbed(v, scrub, spoken or k in SPOKEN) for k, v in node.items()
        }
    if isinstance(node, list):
        return [_scrubbed(item, scrub, spoken) for item in node]
    return scrub(node) if spoken else node
