"""The tables. A change here needs a migration; a test compares the two. Times are seconds since 1970."""

from __future__ import annotations

from typing import Any

import sqlalchemy as sa

metadata = sa.MetaData()
SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def _table(name: str, *parts: Any) -> sa.Table:
    return sa.Table(f"cq_{name}", metadata, *parts)


def _columns(kind: Any, names: str, **options: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, **{"nullable": False, **options}) for name in names.split()]


meta = _table("meta", *_columns(sa.Text, "name", primary_key=True), *_columns(sa.Text, "value"))

workspaces = _table(
    "workspaces",
    *_columns(sa.Text, "key", primary_key=True),
    *_columns(sa.Integer, "version"),  # the manifest in use; 0 before the first
    *_columns(sa.JSON, "settings"),
    *_columns(sa.Double, "created"),
)

api_keys = _table(
    "api_keys",
    *_columns(sa.Text, "digest", primary_key=True),
    *_columns(sa.Text, "workspace id name"),
    *_columns(sa.Double, "created"),
    *_columns(sa.Double, "revoked", nullable=True),
)

# A server's count of each tenant's model tokens, on the last day (since 1970) that it used any.
usage = _table(
    "usage",
    *_columns(sa.Text, "workspace tenant", primary_key=True),
    *_columns(sa.BigInteger, "day tokens"),
)

manifests = _table(
    "manifests",
    *_columns(sa.Text, "workspace", primary_key=True),
    *_columns(sa.Integer, "number", primary_key=True, autoincrement=False),
    *_columns(sa.Text, "digest"),
    *_columns(sa.JSON, "body"),
    *_columns(sa.Double, "created"),
)

# `org` and `user` are the owner; either may be empty. `state` is draft, live or deleted.
records = _table(
    "records",
    *_columns(sa.Text, "key", primary_key=True),
    *_columns(sa.Text, "workspace end org user state label search author"),
    # What an owner may have only once: empty for a single record, else the Identity of a live one.
    *_columns(sa.Text, "slot", nullable=True),
    *_columns(sa.JSON, "data wordings"),  # wordings: each accepted consent's path, to its text's hash
    *_columns(sa.JSON, "labels"),  # for each Choices field, what its tool called the picked values
    *_columns(sa.Integer, "revision version"),
    *_columns(sa.Double, "created updated"),
    sa.Index("cq_records_slot", "workspace", "org", "user", "end", "slot", unique=True),
    sa.Index("cq_records_owner", "workspace", "org", "user", "end", "state", "key"),
    sa.Index("cq_records_scan", "workspace", "end", "key"),
)

revisions = _table(
    "revisions",
    *_columns(sa.Text, "record", primary_key=True),
    *_columns(sa.Integer, "number", primary_key=True, autoincrement=False),
    *_columns(sa.Text, "user route state"),
    *_columns(sa.JSON, "changes"),
    *_columns(sa.Double, "at"),
)

consents = _table(
    "consents",
    *_columns(SERIAL, "seq", primary_key=True),
    *_columns(sa.Text, "workspace org user end record path consent decision hash text conversation"),
    *_columns(sa.Double, "at"),
    sa.Index("cq_consents_recent", "workspace", "seq"),
    sa.Index("cq_consents_who", "workspace", "org", "user"),
)

# `holder` is the key of a record, or the id of a call, that the secret belongs to.
secrets = _table(
    "secrets",
    *_columns(sa.Text, "ref", primary_key=True),
    *_columns(sa.Text, "workspace org user holder field"),
    *_columns(sa.LargeBinary, "sealed"),
    sa.Index("cq_secrets_holder", "holder"),
)

# `status` is open, completed or timed_out. `version` counts commits, and `seq` counts events.
conversations = _table(
    "conversations",
    *_columns(sa.Text, "id", primary_key=True),
    *_columns(sa.Text, "workspace org user end tab status lease"),
    *_columns(sa.JSON, "state"),
    *_columns(sa.Integer, "version seq model_calls input_tokens output_tokens"),
    *_columns(sa.Double, "lease_until created updated"),
    *_columns(sa.Text, "reached", default="opened"),  # these two are explained in chat/funnel.py
    *_columns(sa.Text, "asking", default=""),
    # It holds all that the console filters and adds up, so that it never reads a large `state` to do so.
    sa.Index(
        "cq_conversations_recent",
        *("workspace", "created", "id", "end", "org", "user", "status", "reached", "asking"),
        *("model_calls", "input_tokens", "output_tokens"),
    ),
    sa.Index("cq_conversations_who", "workspace", "org", "user", "tab"),
    sa.Index("cq_conversations_idle", "status", "updated"),
)

inputs = _table(
    "inputs",
    *_columns(sa.Text, "conversation id", primary_key=True),
    *_columns(sa.Integer, "seq", nullable=True),  # its place in the queue; null once it is dealt with
    *_columns(sa.JSON, "body"),
    sa.Index("cq_inputs_waiting", "seq"),
)

events = _table(
    "events",
    *_columns(sa.Text, "conversation", primary_key=True),
    *_columns(sa.Integer, "seq", primary_key=True, autoincrement=False),
    *_columns(sa.JSON, "data"),
    *_columns(sa.Double, "at"),
)

# `status` is queued, running, waiting (for a later reply or a browser) or ended.
calls = _table(
    "calls",
    *_columns(sa.Text, "id", primary_key=True),
    *_columns(sa.Text, "workspace conversation record tool status"),
    *_columns(sa.JSON, "body"),
    *_columns(sa.Integer, "attempts"),
    *_columns(sa.Double, "due deadline created"),  # due: when a worker should next look at it
    sa.Index("cq_calls_due", "status", "due"),
    sa.Index("cq_calls_conversation", "conversation"),
)

OPEN_CALLS = ("queued", "running", "waiting")

# Events for the hook, in order within a `lane`. `status` is queued or failed; delivered ones are removed.
outbox = _table(
    "outbox",
    *_columns(SERIAL, "seq", primary_key=True),
    *_columns(sa.Text, "id workspace org user lane status error"),
    *_columns(sa.JSON, "body"),
    *_columns(sa.Integer, "attempts"),
    *_columns(sa.Double, "due"),
    sa.Index("cq_outbox_due", "status", "due"),
    sa.Index("cq_outbox_lane", "lane", "status", "seq"),
)
