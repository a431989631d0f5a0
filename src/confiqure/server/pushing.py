"""Pushes and rollbacks. Each is all or nothing."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

import httpx
from pydantic import BaseModel, ConfigDict, Field

from confiqure.declare.manifest import Manifest
from confiqure.errors import BadInput, Conflict, DefinitionError, NotFound
from confiqure.host.outbound import is_public
from confiqure.playbook.catalog import Catalog
from confiqure.records.versions import adopt, outgoing_catalog, stored_manifest
from confiqure.server import workspaces
from confiqure.server.vetting import vetted
from confiqure.store import tables
from confiqure.store.database import Moved, Row, Tx, retrying
from confiqure.store.store import Store

MAX_TRAIL = 100


class Push(BaseModel):
    model_config = ConfigDict(extra="forbid")

    manifest: Manifest = Manifest()
    host_url: str | None = Field(default=None, alias="hostUrl", max_length=2000)
    """Where the host serves its `Receiver`. Left out, it stays as it is."""
    remove: list[Annotated[str, Field(max_length=200)]] = []
    """Classes by name or end, tools by name, `@hook` and `@policy`."""
    prune: bool = False
    """Whether to remove all that the manifest does not have."""


@dataclass(frozen=True)
class Plan:
    row: Row
    old: Catalog
    new: Catalog


async def planned(store: Store, key: str, push: Push) -> Plan:
    def read(tx: Tx) -> tuple[Row, Manifest, Catalog]:
        row = workspaces.named(tx, key)
        return row, stored_manifest(tx, key, row.version), outgoing_catalog(tx, row)

    row, held, old = await store.read(read)
    new = await asyncio.to_thread(vetted, merged(held, push))
    new.remember(row.settings.get("renames", {}))
    return Plan(row, old, new)


def merged(old: Manifest, push: Push) -> Manifest:
    """What is pushed replaces its namesake, and the rest stays."""
    new, old = push.manifest, Manifest() if push.prune else old
    ends, tools = {e.end: e for e in new.endpoints}, {t.name: t for t in new.tools}
    if len(ends) < len(new.endpoints) or len(tools) < len(new.tools):
        raise DefinitionError("Two of the pushed classes have one end, or two tools one name. Change one.")
    ends, tools = {e.end: e for e in old.endpoints} | ends, {t.name: t for t in old.tools} | tools
    hook, policy = old.hook or new.hook, old.policy or new.policy
    for name in dict.fromkeys(name.strip() for name in push.remove):
        found = [end for end, endpoint in ends.items() if name in (end, endpoint.name)]
        if name in ("@hook", "@policy"):
            hook, policy = hook and name != "@hook", policy and name != "@policy"
        elif len(found) == 1:
            del ends[found[0]]
        elif found:
            raise BadInput(f"Several classes are named {name}. Remove one by its end: {', '.join(found)}.")
        elif tools.pop(name, None) is None:
            raise BadInput(f"There is no class or tool {name!r} to remove.")
    return Manifest(
        endpoints=list(ends.values()),
        tools=list(tools.values()),
        hook=hook,
        hook_url=(new if new.hook else old).hook_url if hook else None,
        policy=policy,
    )


@retrying
async def push(store: Store, key: str, push: Push, host_url: str | None) -> tuple[Plan, int]:
    """Checked outside the transaction, and again if another push got there first."""
    plan = await planned(store, key, push)
    if not plan.new.playbooks and not plan.old.playbooks:
        raise DefinitionError("The manifest has no class.")
    needs = needing_host(plan.new.manifest)
    if needs and not (host_url or plan.row.settings.get("host_url") or key.endswith(workspaces.SANDBOX)):
        raise DefinitionError(f"{needs} Push with --host-url.")

    def commit(tx: Tx) -> int:
        row = workspaces.locked(tx, key)
        if row.version != plan.row.version:
            raise Moved
        number = adopt(tx, store, key, plan.new)
        trail = [*row.settings.get("trail", []), *([row.version] if 0 < row.version != number else [])]
        workspaces.configure(
            tx, key, trail=trail[-MAX_TRAIL:], **({"host_url": host_url} if host_url else {})
        )
        return number

    return plan, await store.write(commit)


def roll_back(tx: Tx, store: Store, key: str, number: int | None) -> tuple[Plan, int]:
    """To the given version, or else to the one that was in use before this one."""
    row = workspaces.locked(tx, key)
    trail = list(row.settings.get("trail", []))
    if number is None:
        if not trail:
            raise Conflict("There is no earlier version to go back to.")
        number = trail.pop()
    elif tx.one(tables.manifests, workspace=key, number=number) is None:
        raise NotFound(f"There is no version {number}.")
    elif number != row.version:
        trail = trail[: trail.index(number)] if number in trail else [*trail, row.version]
    plan = Plan(row, outgoing_catalog(tx, row), Catalog(stored_manifest(tx, key, number)))
    adopt(tx, store, key, plan.new, number)
    workspaces.configure(tx, key, trail=trail)
    return plan, number


def needing_host(manifest: Manifest) -> str:
    """What cannot work without a host URL, as a sentence; or nothing."""

    def on_host(url: str | None) -> bool:
        return "://" not in (url or "")

    parts = [f"the validators of {endpoint.name}" for endpoint in manifest.endpoints if endpoint.host_check]
    parts += [f"the tool {tool.name}" for tool in manifest.tools if tool.server_side and on_host(tool.url)]
    parts += ["the hook"] if manifest.hook and on_host(manifest.hook_url) else []
    parts += ["the permission policy"] if manifest.policy else []
    more = f" and {len(parts) - 3} more" if parts[3:] else ""
    return (
        f"The workspace has no host URL, which is needed for {', '.join(parts[:3])}{more}." if parts else ""
    )


def checked_host_url(given: str, allow_private: bool) -> str:
    """This catches the usual slips early. The guard that counts is on every call, after the name's lookup."""
    try:
        url = httpx.URL(given.strip())
        valid = url.scheme in ("http", "https") and url.host and (url.port or 0) < 2**16
    except (httpx.InvalidURL, ValueError):
        valid = False
    if not valid or url.userinfo or url.query or url.fragment:
        raise BadInput(
            "Write the host URL like https://app.example.com/confiqure, with no password or query."
        )
    private = url.host.rpartition(".")[2] == "localhost"
    with suppress(ValueError):
        private = not is_public(url.host)
    if private and not allow_private:
        raise BadInput(
            f"{url.host} is a private address. The server calls those only with --allow-private-hosts."
        )
    return str(url)
