"""An endpoint as its playbook has it: fields, tools, and the graph of what waits on what."""

from __future__ import annotations

from typing import Any

import sqlalchemy as sa

from confiqure.playbook.catalog import Catalog, HostTool
from confiqure.playbook.display import in_words
from confiqure.playbook.fields import Field, Gate
from confiqure.playbook.playbook import Playbook
from confiqure.playbook.predicates import paths_in
from confiqure.playbook.values import locate
from confiqure.store import tables
from confiqure.store.database import Tx

Json = dict[str, Any]


def summary(playbook: Playbook) -> Json:
    named = {"name", "end", "type", "scope", "data_scope", "roles", "protect"}
    words = {"title": playbook.title, "description": playbook.root.description}
    return playbook.spec.model_dump(include=named) | words


def record_counts(tx: Tx, workspace: str, end: str) -> dict[str, int]:
    records = tables.records
    query = sa.select(records.c.state, sa.func.count()).filter_by(workspace=workspace, end=end)
    return {"live": 0, "draft": 0, "deleted": 0} | dict(tx.execute(query.group_by("state")).all())


def described(catalog: Catalog, playbook: Playbook) -> Json:
    sources = [catalog.tools[field.choices_tool] for field in playbook.fields if field.choices_tool]
    tools = list(dict.fromkeys([*catalog.tools_of(playbook), *sources]))
    return summary(playbook) | {
        "fields": [_field(field) for field in playbook.fields if field.name != "*"],
        "tools": [_tool(playbook, tool) for tool in tools],
        "graph": graph(playbook, tools),
    }


def _own_gates(field: Field) -> list[Gate]:
    return field.gates[len(field.parent.gates) if field.parent else 0 :]


def _gates(gates: list[Gate]) -> list[Json]:
    return [{"requires": g.requires, "message": g.message, "required": g.required} for g in gates]


def _type(field: Field) -> str:
    if field.item:
        return f"{field.kind} of {_type(field.item)}"
    return "text" if field.secret else field.format or field.kind


def _field(field: Field) -> Json:
    marks = {
        "required": field.required,
        "identity": field.marks.get("identity"),
        "consent": field.consent,
        "secret": field.secret,
        "system only": field.system_only,
    }
    plain_default = field.default is not None and field.kind != "object"
    return {
        "path": field.path,
        "type": _type(field),
        "description": field.consent["text"] if field.consent else field.description,
        "choices": [str(member) for member in (field.item or field).choices][:20],
        "default": in_words(field, field.default) if plain_default else "",
        "marks": [name for name, held in marks.items() if held],
        "gates": _gates(_own_gates(field)),
    }


def _tool(playbook: Playbook, tool: HostTool) -> Json:
    spec = tool.spec
    marks = {
        "browser": not spec.server_side,
        "async": spec.replies_later,
        "skips permission": spec.skip_permission,
        "idempotent": spec.idempotent,
        "takes a secret": tool.secrets,
    }
    return spec.model_dump(include={"name", "description", "writes", "roles"}) | {
        "marks": [name for name, held in marks.items() if held],
        "gates": _gates(playbook.tool_gates.get(tool.name, [])),
    }


def graph(playbook: Playbook, tools: list[HostTool]) -> Json:
    """Only what takes part in a gate, or is filled by a tool. An edge leads to what waits on its source."""
    drawn: dict[str, Field] = {}
    edges: list[tuple[str, str, str]] = []

    def field_id(path: str | Field) -> str:
        field = path if isinstance(path, Field) else locate(playbook.root, path).field
        return drawn.setdefault(field.path, field).path

    gates = {field_id(field): own for field in playbook.fields if (own := _own_gates(field))}
    gates |= {f"{name}()": own for name, own in playbook.tool_gates.items()}
    for target, own in gates.items():
        edges += [(field_id(path), target, "opens") for gate in own for path in paths_in(gate.predicate)]
    edges += [(f"{t.name}()", field_id(t.spec.writes), "fills") for t in tools if t.spec.writes]
    picked = [field for field in playbook.fields if field.choices_tool and field.name != "*"]
    edges += [(f"{field.choices_tool}()", field_id(field), "fills") for field in picked]
    for path, field in drawn.items():
        outer = field.parent
        while outer and outer.path not in drawn:
            outer = outer.parent
        edges += [(outer.path, path, "holds")] if outer else []

    ids = dict.fromkeys(
        [*(f.path for f in playbook.fields if f.path in drawn), *gates, *(e[0] for e in edges)]
    )
    return {
        "nodes": [
            {
                "id": name,
                "kind": _kind(drawn.get(name)),
                "requires": [g.requires for g in gates.get(name, [])],
            }
            for name in ids
        ],
        "edges": [{"from": a, "to": b, "kind": kind} for a, b, kind in dict.fromkeys(edges) if a != b],
    }


def _kind(field: Field | None) -> str:
    if field is None:
        return "tool"
    kinds = {
        "consent": field.consent,
        "secret": field.secret,
        "system": field.system_only,
        "section": field.kind == "object",
    }
    return next((name for name, held in kinds.items() if held), "field")
