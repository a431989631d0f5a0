"""Whether a type may hold a secret, asked of types that cannot be read whole."""

from __future__ import annotations

from tree_sitter import Node

from confiqure.declare.java.annotations import annotations_in, first
from confiqure.declare.java.classes import KINDS, JavaClass
from confiqure.declare.java.source import dotted, parts


def leads_to_secret(scope: JavaClass, written: Node) -> bool:
    """Whether `@Confiqure.Secret` stands in any class that the type names, at any distance."""
    waiting, seen = [(scope, written)], set()
    for cls, node in waiting:  # grows as it goes
        if first(annotations_in(cls, node), "Confiqure.Secret"):
            return True
        named = cls.resolve(dotted(node)) if node.type.endswith("type_identifier") else None
        if isinstance(named, JavaClass) and named not in seen:
            seen.add(named)
            waiting.append((named, named.node))
        waiting += [(cls, c) for c in parts(node) if c.type not in (*KINDS, "block", "constructor_body")]
    return False
