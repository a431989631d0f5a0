"""The classes in the sources, and what a name means where it is written (JLS 6.5)."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from tree_sitter import Node

from confiqure.declare.java.library import LIBRARY
from confiqure.declare.java.source import Source, dotted, modifiers, part, parts, read, text
from confiqure.errors import DefinitionError

Parsed = tuple[Source, dict[str, "JavaClass"]]
"""A file, and its top-level classes."""

KINDS = {
    "class_declaration": "class",
    "record_declaration": "record",
    "enum_declaration": "enum",
    "interface_declaration": "interface",
    "annotation_type_declaration": "annotation",
}
DECLARED_NAME = re.compile(r"(?:class|record|enum|interface)\s+([\w$]+)")
MARKED = re.compile("Confiqure|CopilotTool")


class Project:
    """All the sources. A file is parsed only if it may hold a mark, or a name that one leads to."""

    def __init__(self, files: Iterable[Path]) -> None:
        self._contents = {path: read(path) for path in files}
        self._mentions: defaultdict[str, list[Path]] = defaultdict(list)
        self._parsed: dict[Path, Parsed] = {}
        self._packages: dict[str, dict[str, list[Parsed]]] = {}
        for path, content in self._contents.items():
            for name in {path.stem, *DECLARED_NAME.findall(content)}:
                self._mentions[name].append(path)

    def marked(self) -> Iterator[JavaClass]:
        """Every class, nested ones too, of the files that name our annotations."""
        for path, content in self._contents.items():
            if MARKED.search(content):
                source, classes = self._parse(path)
                source.check_syntax()
                for cls in classes.values():
                    yield from cls.walk()

    def implementations(self, base: JavaClass) -> Iterator[JavaClass]:
        """The classes that can be made, and that extend or implement `base` at any distance."""
        waiting = [base]
        for parent in waiting:  # grows as it goes
            for path in (path for path, content in self._contents.items() if parent.name in content):
                for cls in (inner for top in self._parse(path)[1].values() for inner in top.walk()):
                    waiting += [cls] if cls not in waiting and base in cls.lineage else []
        return (cls for cls in waiting if not cls.abstract)

    def _parse(self, path: Path) -> Parsed:
        if path not in self._parsed:
            source = Source(path, self._contents[path])
            classes = [JavaClass(self, source, node, None) for node in parts(source.root, *KINDS)]
            self._parsed[path] = source, {cls.name: cls for cls in classes}
        return self._parsed[path]

    def in_file(self, source: Source, name: str) -> JavaClass | None:
        return self._parse(source.path)[1].get(name)

    def in_package(self, package: str, name: str) -> JavaClass | None:
        found = []
        for source, classes in self._files_for(name).get(package, ()):
            source.check_syntax()
            found += [classes[name]] if name in classes else []
        if len(found) > 1:
            first, second = found[:2]
            raise second.error(second.node, f"{name} is also declared in {first.source.path}. Scan one.")
        return found[0] if found else None

    def _files_for(self, name: str) -> dict[str, list[Parsed]]:
        """By package, the files that declare a class of this name, or that should, going by their own."""
        if name not in self._packages:
            self._packages[name] = {}
            for source, classes in map(self._parse, self._mentions.get(name, ())):
                if name in classes or source.path.stem == name:
                    self._packages[name].setdefault(source.package, []).append((source, classes))
        return self._packages[name]

    def qualified(self, name: str) -> JavaClass | None:
        words = name.split(".")
        for at in range(1, len(words)):
            if top := self.in_package(".".join(words[:at]), words[at]):
                return top.member_at(words[at + 1 :])
        return None


class JavaClass:
    """A class, record, enum, interface or annotation. It is also the scope of the names in its body."""

    def __init__(self, project: Project, source: Source, node: Node, outer: JavaClass | None) -> None:
        self.project, self.source, self.node, self.outer = project, source, node, outer
        self.name, self.kind = text(part(node, "name")), KINDS[node.type]
        self._meanings: dict[str, JavaClass | str | None] = {}

    def error(self, node: Node, problem: str) -> DefinitionError:
        return self.source.error(node, problem)

    @cached_property
    def _body(self) -> list[Node]:
        nodes = parts(self.node.child_by_field_name("body"))
        return nodes + [inner for n in nodes if n.type == "enum_body_declarations" for inner in parts(n)]

    def declared(self, *kinds: str) -> list[Node]:
        return [node for node in self._body if node.type in kinds]

    @cached_property
    def nested(self) -> dict[str, JavaClass]:
        classes = [JavaClass(self.project, self.source, node, self) for node in self.declared(*KINDS)]
        return {cls.name: cls for cls in classes}

    @cached_property
    def fields(self) -> dict[str, tuple[Node, Node]]:
        """Each field's declaration, and its own declarator in it."""
        return {
            text(part(declarator, "name")): (declaration, declarator)
            for declaration in self.declared("field_declaration", "constant_declaration")
            for declarator in parts(declaration, "variable_declarator")
        }

    @cached_property
    def constants(self) -> dict[str, Node]:
        return {text(part(node, "name")): node for node in self.declared("enum_constant")}

    @cached_property
    def methods(self) -> list[Node]:
        return self.declared("method_declaration")

    @property
    def abstract(self) -> bool:
        return self.kind in ("interface", "annotation") or "abstract" in modifiers(self.node)

    def walk(self) -> Iterator[JavaClass]:
        yield self
        for cls in self.nested.values():
            yield from cls.walk()

    def enclosing(self) -> Iterator[JavaClass]:
        yield self
        yield from self.outer.enclosing() if self.outer else ()

    @cached_property
    def superclass(self) -> Node | None:
        return next(iter(parts(self.node.child_by_field_name("superclass"))), None)

    @cached_property
    def lineage(self) -> list[JavaClass]:
        """This class, then what it extends and implements, as far as the sources have them."""
        self.__dict__["lineage"] = [self]  # `class A implements A.Part` asks for it on the way
        lists = parts(self.node, "super_interfaces", "extends_interfaces")
        written = [self.superclass, *(node for group in lists for node in parts(parts(group)[0]))]
        parents = [self.resolve(dotted(node), header=True) for node in written if node]
        return list(
            dict.fromkeys([self, *(c for p in parents if isinstance(p, JavaClass) for c in p.lineage)])
        )

    def member(self, name: str) -> JavaClass | None:
        for cls in self.lineage:
            found = cls.nested.get(name)
            if found and (cls is self or "private" not in modifiers(found.node)):
                return found
        return None

    def member_at(self, names: list[str]) -> JavaClass | None:
        if not names:
            return self
        inner = self.member(names[0])
        return inner and inner.member_at(names[1:])

    def resolve(self, name: str, *, header: bool = False) -> JavaClass | str | None:
        """A class of the sources, or else the qualified name of one outside them, or None.

        In a class's `header`, its own members are not in scope yet.
        """
        first, *rest = name.split(".")
        if header:
            found = self.outer.resolve(first) if self.outer else self._in_file_scope(first)
        else:
            if first not in self._meanings:
                around = self.outer.resolve if self.outer else self._in_file_scope
                self._meanings[first] = self.member(first) or around(first)
            found = self._meanings[first]
        if isinstance(found, JavaClass):
            return found.member_at(rest)
        if found:
            return ".".join([found, *rest])
        return (self.project.qualified(name) or name) if rest else None

    def _in_file_scope(self, name: str) -> JavaClass | str | None:
        project, source = self.project, self.source
        if own := project.in_file(source, name):
            return own
        if name in source.imports:
            return project.qualified(source.imports[name]) or source.imports[name]
        if static := project.qualified(source.static_imports.get(name, "")):
            return static
        if neighbour := project.in_package(source.package, name):
            return neighbour
        names = [f"{wildcard}.{name}" for wildcard in (*source.wildcards, "java.lang")]
        found = {project.qualified(full) or full: full for full in names}
        found = {meant: full for meant, full in found.items() if meant in LIBRARY or meant != full}
        if len(found) > 1:
            raise self.error(self.node, f"{name} may be {' or '.join(found.values())}. Import one by name.")
        return next(iter(found), None)
