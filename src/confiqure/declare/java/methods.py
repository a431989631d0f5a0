"""A marked method as Spring sees it: with what it overrides, in the controller that serves it."""

from __future__ import annotations

from dataclasses import dataclass

from tree_sitter import Node

from confiqure.declare.java.annotations import Annotation, annotations_of
from confiqure.declare.java.classes import JavaClass
from confiqure.declare.java.comments import description
from confiqure.declare.java.members import Property, parameters_of
from confiqure.declare.java.source import part, parts, text
from confiqure.declare.java.spring import url_of


@dataclass
class Method:
    cls: JavaClass
    node: Node
    """The declaration that runs."""
    name: str
    description: str
    annotations: list[Annotation]
    parameters: list[Property]
    controller: JavaClass

    @property
    def url(self) -> str | None:
        """Relative to `--host-url`, which may end in a servlet context path."""
        path = url_of(self.controller, self.annotations)
        return path and f".{path}"


def method_at(owner: JavaClass, node: Node) -> Method:
    controllers = list(owner.project.implementations(owner)) if owner.abstract else []
    made, *others = [_served_by(controller, owner, node) for controller in controllers or [owner]]
    if other := next((other for other in others if other.url != made.url), None):
        raise owner.error(
            node, f"{made.name} is served at {made.url} and at {other.url}. Mark it in one of those classes."
        )
    return made


def _served_by(controller: JavaClass, owner: JavaClass, marked: Node) -> Method:
    found = [
        (cls, node)
        for cls in controller.lineage
        for node in cls.methods
        if _outline(node) == _outline(marked)
    ]
    found = [(cls, node) for cls, node in found if cls is not owner or node == marked]  # not its overloads
    (cls, node), *above = found
    cls.source.check_syntax()
    parameters = parameters_of(cls, node, {})
    for base, overridden in above:
        for own, inherited in zip(parameters, parameters_of(base, overridden, {}), strict=True):
            own.annotations += inherited.annotations
    about = next(filter(None, (description(base.source, each) for base, each in found)), "")
    annotations = [annotation for base, each in found for annotation in annotations_of(base, each, "method")]
    return Method(cls, node, text(part(node, "name")), about, annotations, parameters, controller)


def _outline(method: Node) -> tuple[str, int]:
    return text(part(method, "name")), len(parts(part(method, "parameters")))
