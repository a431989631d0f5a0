"""The engine as a server runs it: watched, and within a model budget."""

from __future__ import annotations

import hashlib
import json
import time
from contextlib import AbstractContextManager

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from confiqure.chat.engine import Engine
from confiqure.chat.model import LanguageModel, Reply
from confiqure.records.workspace import Actor, Workspace
from confiqure.server.registry import Registry
from confiqure.server.settings import Settings
from confiqure.server.telemetry import Telemetry
from confiqure.store.database import Tx
from confiqure.store.store import Store
from confiqure.store.tables import usage

MODEL_SECONDS = 15


class ServerEngine(Engine):
    def __init__(self, store: Store, settings: Settings, telemetry: Telemetry) -> None:
        self.settings, self.telemetry = settings, telemetry
        self.registry = Registry(store, settings, telemetry)
        super().__init__(
            store,
            self.registry.workspace,
            LanguageModel(settings.model, MODEL_SECONDS) if settings.model else None,
            idle_timeout=settings.idle_timeout,
            transcript_retention=settings.transcript_retention,
        )

    def watch(self, kind: str, **names: str) -> AbstractContextManager[None]:
        return self.telemetry.watch(kind, **names)

    async def may_use_model(self, workspace: Workspace, actor: Actor) -> bool:
        own = (await self.registry.known(workspace.key)).settings
        budgets = [
            (own.get("tenant_budget", self.settings.tenant_budget), _tenant(actor)),
            (own.get("workspace_budget", self.settings.workspace_budget), None),
        ]
        spent = await self.store.read(
            lambda tx: any(most and used_today(tx, workspace.key, who) >= most for most, who in budgets)
        )
        if spent:
            self.telemetry.limited.labels("model_budget").inc()
        return not spent

    def used_model(self, tx: Tx, workspace: Workspace, actor: Actor, reply: Reply) -> None:
        tokens, today = reply.input_tokens + reply.output_tokens, _today()
        first = (postgresql if tx.postgres else sqlite).insert(usage)
        total = sa.case((usage.c.day == today, usage.c.tokens), else_=0) + tokens
        first = first.values(workspace=workspace.key, tenant=_tenant(actor), day=today, tokens=tokens)
        again = {"day": today, "tokens": total}
        tx.execute(first.on_conflict_do_update(index_elements=["workspace", "tenant"], set_=again))

        def count() -> None:
            self.telemetry.tokens.labels("input").inc(reply.input_tokens)
            self.telemetry.tokens.labels("output").inc(reply.output_tokens)

        tx.after_commit.append(count)


def used_today(tx: Tx, workspace: str, tenant: str | None = None) -> int:
    query = sa.select(sa.func.sum(usage.c.tokens)).filter_by(workspace=workspace, day=_today())
    return int(tx.execute(query.filter_by(tenant=tenant) if tenant else query).scalar() or 0)


def _tenant(actor: Actor) -> str:
    """Hashed, so that a count keeps nobody's name."""
    return hashlib.sha256(json.dumps([actor.org, "" if actor.org else actor.user]).encode()).hexdigest()


def _today() -> int:
    return int(time.time() // 86400)
