"""Whether a tool may run: roles, gates, then the host's policy."""

from __future__ import annotations

import asyncio
import copy
import hashlib
import json
import logging
from typing import Any, Literal

from confiqure.declare.context import PermissionRequest
from confiqure.phrases import say
from confiqure.playbook.catalog import HostTool
from confiqure.playbook.playbook import closed_gate, has_role
from confiqure.records.stored import Stored
from confiqure.records.workspace import Actor, Workspace
from confiqure.tools.arguments import secret_refs

log = logging.getLogger("confiqure")
Json = dict[str, Any]

POLICY_SECONDS = 20


def may_use(tool: HostTool, record: Stored, actor: Actor) -> bool:
    touches_record = tool.secrets or tool.spec.writes
    return has_role(tool.spec.roles, actor.roles) and (
        not touches_record or record.playbook.permits(actor.roles)
    )


def gate_message(name: str, record: Stored) -> str | None:
    """Why a tool, built in or the host's, is closed. Pending changes do not count."""
    gate = closed_gate(record.playbook.tool_gates.get(name, ()), record.playbook.lookup(record.values))
    return say(gate.message) if gate else None


def obstacle(tool: HostTool, record: Stored, actor: Actor) -> str | None:
    if not may_use(tool, record, actor):
        return say("Your role cannot do that.")
    if message := gate_message(tool.name, record):
        return message
    refs = secret_refs(tool, record)
    absent = next((p for p in tool.secrets if p.required and not refs[p.name]), None)
    return say("{title} is needed first.", title=say(absent.title)) if absent else None


async def policy(
    workspace: Workspace, tool: HostTool, arguments: Json, record: Stored, actor: Actor
) -> Literal["allow", "deny", "ask"]:
    if tool.spec.skip_permission:
        return "allow"
    if not workspace.catalog.manifest.policy:
        return "ask"
    context = record.context(workspace, actor)
    request = PermissionRequest(
        tool.name, copy.deepcopy(arguments), context, copy.deepcopy(tool.spec.metadata)
    )
    try:
        async with asyncio.timeout(POLICY_SECONDS):
            answer = await workspace.host.permit(request)
    except Exception as error:
        log.error("The permission policy failed, so %s was denied:\n%s", tool.name, record.scrub.trace(error))
        return "deny"
    return "allow" if answer == "allow" else "ask" if answer == "ask" else "deny"


def grant_of(tool: HostTool, arguments: Json, record: Stored) -> str:
    """What a standing permission covers. With a secret, only these very arguments on this record."""
    exact = [record.key, arguments] if tool.secrets else []
    return hashlib.sha256(
        json.dumps([record.playbook.end, tool.name, exact], sort_keys=True).encode()
    ).hexdigest()
