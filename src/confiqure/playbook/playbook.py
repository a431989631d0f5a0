"""The playbook of one endpoint: its fields, gates and consents, checked and ready to run."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from typing import Any

from confiqure.declare.manifest import EndpointSpec
from confiqure.errors import DefinitionError
from confiqure.playbook.fields import Field, Gate, fields_of, humanize
from confiqure.playbook.gates import can_open, compile_gate, gate_order
from confiqure.playbook.predicates import Lookup
from confiqure.playbook.renames import Link, declared_links, learn
from confiqure.playbook.values import lookup


class Playbook:
    def __init__(self, spec: EndpointSpec) -> None:
        self.spec, self.name, self.end = spec, spec.name, spec.end
        self.slug = spec.end[1:].replace("/", "-")
        self.multi = spec.type == "multi"
        self.root = fields_of(spec.json_schema, spec.name)
        self.title = humanize(self.root.schema.get("title") or spec.name)
        if not self.root.children or self.root.variants:
            raise DefinitionError(f"{spec.name} has no fields to set up. Give it at least one.")
        self.fields = list(self.root.walk())
        for field in self.fields:
            self._check_markers(field)
            where = f"{spec.name}.{field.path}"
            own = [compile_gate(self.root, where, **gate) for gate in field.marks.get("gates", [])]
            around = field.parent.gates if field.parent else []
            field.gates = [Gate(g.requires, g.predicate, g.message) for g in around] + own
        self.remember([])
        self.depth = gate_order(self.root, spec.name)
        self.consents = {field.path: field for field in self.fields if field.consent}
        self.has_choices = any(field.choices_tool for field in self.fields)
        self.identity = self._identity()
        self.tool_gates = self._tool_gates()
        ids = [field.marks["consent"]["id"] for field in self.consents.values()]
        if twice := next((name for name in ids if ids.count(name) > 1), None):
            raise DefinitionError(f"{spec.name} has two consents with the id {twice!r}. Give each its own.")

    def remember(self, known: Iterable[Link]) -> list[Link]:
        """Take in the renames of other versions. Gives those to keep, with the class's own."""
        links = list(dict.fromkeys([*declared_links(self.root, self.name), *known]))
        self.former_paths, kept = learn(self.root, links)
        self.renamed = bool(kept)
        return kept

    def path_now(self, path: str) -> str:
        return self.former_paths.get(path, path)

    def lookup(self, values: Any) -> Lookup:
        return lookup(self.root, values)

    def permits(self, roles: Iterable[str]) -> bool:
        return has_role(self.spec.roles, roles)

    def _check_markers(self, field: Field) -> None:
        def refuse(problem: str) -> DefinitionError:
            return DefinitionError(f"{self.name}.{field.path}: {problem}")

        in_collection = "*" in field.path
        if consent := field.consent:
            if field.kind != "bool":
                raise refuse("Consent goes on a bool. Change the field's type.")
            if not all(isinstance(consent.get(k), str) and consent[k].strip() for k in ("id", "text")):
                raise refuse("a Consent needs an id and the text that the user agrees to.")
            if in_collection or field.system_only or _in_union(field):
                raise refuse("a Consent cannot be in a list, dict, union or system-only part. Move it out.")
            if field.marks.get("factory") or any(_defaults(field)):
                raise refuse("a Consent cannot default to true. Make its default None or False.")
        if field.secret:
            if field.kind != "text" or field.name == "*":
                raise refuse(
                    "a Secret is one text field. Use SecretStr, in a nested model if there are many."
                )
            if field.marks.get("identity") or field.choices_tool:
                raise refuse("a Secret cannot be an Identity or have Choices. Remove one of the markers.")
        if field.marks.get("identity") and (not self.multi or in_collection or field.below()):
            raise refuse("Identity goes on a single value of a type='multi' class, outside any list.")
        if field.choices_tool and (field.item or field).kind not in ("text", "int"):
            raise refuse("Choices goes on a str or an int, or a list of them.")

    def _identity(self) -> Field | None:
        marked = [field for field in self.fields if field.marks.get("identity")]
        if len(marked) > 1:
            paths = " and ".join(field.path for field in marked)
            raise DefinitionError(f"{self.name}: {paths} are both marked Identity. Keep it on one.")
        return marked[0] if marked else None

    def _tool_gates(self) -> dict[str, list[Gate]]:
        gates: dict[str, list[Gate]] = {}
        for spec in self.spec.tool_gates:
            where = f"{self.name}, tool {spec.tool}"
            gates.setdefault(spec.tool, []).append(
                compile_gate(self.root, where, spec.requires, spec.message)
            )
            if not can_open(self.root, gates[spec.tool], {}):
                raise DefinitionError(f"{where}: the gate {spec.requires!r} can never open. Change it.")
        return gates


def closed_gate(gates: Iterable[Gate], values: Lookup) -> Gate | None:
    return next((gate for gate in gates if not gate.predicate.holds(values)), None)


def has_role(needed: list[str], held: Iterable[str]) -> bool:
    return not needed or any(role in needed for role in held)


def wording_hash(field: Field) -> str:
    return hashlib.sha256(field.marks["consent"]["text"].encode()).hexdigest()


def _in_union(field: Field) -> bool:
    return field.parent is not None and (bool(field.parent.variants) or _in_union(field.parent))


def _defaults(field: Field) -> list[Any]:
    """Its own default, and what the defaults of the sections around it give it."""
    outer = _defaults(field.parent) if field.parent else []
    return [field.default, *(value.get(field.name) for value in outer if isinstance(value, dict))]
