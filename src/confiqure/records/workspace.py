"""Where a request is served, and for whom."""

from __future__ import annotations

from dataclasses import dataclass

from confiqure.declare.context import Context
from confiqure.errors import BadInput
from confiqure.host.calls import handle
from confiqure.host.port import Host
from confiqure.playbook.catalog import Catalog
from confiqure.playbook.playbook import Playbook


@dataclass(frozen=True)
class Workspace:
    """One version of one host's classes and tools."""

    key: str
    version: int
    catalog: Catalog
    host: Host
    origins: tuple[str, ...] = ()
    """The origins that may frame the chat page."""


@dataclass(frozen=True)
class Owner:
    """`user` is empty for records that an organization shares, and `org` when there is none."""

    workspace: str
    org: str
    user: str


@dataclass(frozen=True)
class Actor:
    user: str
    org: str = ""
    roles: tuple[str, ...] = ()
    conversation: str = ""

    def owner(self, workspace: Workspace, playbook: Playbook) -> Owner:
        shared = playbook.spec.data_scope == "org" and self.org
        if not shared and not self.user:
            raise BadInput(f"{playbook.name} records belong to a user here. Pass user=.")
        return Owner(workspace.key, self.org, "" if shared else self.user)

    def context(self, workspace: Workspace, end: str) -> Context:
        conversation = self.conversation or None
        return Context(
            self.user, self.org or None, self.roles, end, conversation=conversation, workspace=workspace.key
        )


def actor_of(user: object, org: object, roles: object = ()) -> Actor:
    if not isinstance(roles, list | tuple | set | frozenset) or not all(isinstance(r, str) for r in roles):
        raise BadInput("roles must be a list of names, such as ['admin'].")
    return Actor(handle(user, "user"), handle(org, "org"), tuple(roles))
