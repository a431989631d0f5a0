"""Fields whose options come from a host tool."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from confiqure.errors import ToolError
from confiqure.phrases import say
from confiqure.playbook.display import clipped
from confiqure.playbook.fields import Field
from confiqure.records.stored import Stored
from confiqure.records.workspace import Actor, Workspace
from confiqure.rules.scalars import Invalid, scalar
from confiqure.tools.arguments import final_arguments, secret_refs
from confiqure.tools.permission import obstacle, policy

log = logging.getLogger("confiqure")
Json = dict[str, Any]

SECONDS = 10


@dataclass(frozen=True)
class ChoiceSource:
    workspace: Workspace
    actor: Actor
    record: Stored

    async def options(self, field: Field, query: str) -> list[Json]:
        """Raises `Invalid`. The host named the tool on the field, so no card asks for permission."""
        tool = self.workspace.catalog.tools[str(field.choices_tool)]
        arguments = {"query": query[:200]} if "query" in tool.asked else {}
        if reason := obstacle(tool, self.record, self.actor):
            raise Invalid(reason)
        if await policy(self.workspace, tool, arguments, self.record, self.actor) == "deny":
            raise Invalid(say("That is not allowed."))
        arguments = final_arguments(tool, arguments, secret_refs(tool, self.record), self.record)
        context = self.record.context(self.workspace, self.actor)
        try:
            async with asyncio.timeout(min(tool.spec.seconds, SECONDS)):
                found = self.record.scrub(await self.workspace.host.call(tool.name, arguments, context, None))
            return [_option(field, item) for item in (found.items() if isinstance(found, dict) else found)]
        except ToolError as error:
            raise Invalid(clipped(self.record.scrub(str(error)), 500)) from None
        except Exception as error:
            log.error("Tool %s gave no choices:\n%s", tool.name, self.record.scrub.trace(error))
            raise Invalid(say("The options could not be fetched just now.")) from None

    async def member(self, field: Field, value: Any, queries: Sequence[str] = ()) -> Json:
        """The option with this value or label. `queries` are searches that may have shown it."""
        near: list[Json] = []
        for query in dict.fromkeys([str(value), *queries, ""]):
            options = await self.options(field, query)
            found = [o for o in options if o["value"] == value]
            found = found or [o for o in options if _loose(value) in (_loose(o["label"]), _loose(o["value"]))]
            if len({o["value"] for o in found}) == 1:
                return found[0]
            near = near or options
        listed = ", ".join(option["label"] for option in near[:8]) or say("None")
        raise Invalid(say("That is not one of the options: {choices}.", choices=listed))


def _option(field: Field, item: Any) -> Json:
    """From a bare value, a pair of value and label, or an object with those names."""
    if isinstance(item, dict):
        item = item["value"], item.get("label") or item["value"]
    value, label = item if isinstance(item, list | tuple) else (item, item)
    return {"value": scalar(field.item or field, value), "label": clipped(str(label), 120)}


def _loose(text: Any) -> str:
    return " ".join(str(text).casefold().split()).lstrip("#@")
