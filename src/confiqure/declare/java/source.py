"""One parsed file: its package, its imports, and errors that point into it."""

from __future__ import annotations

import functools
import logging
from collections.abc import Iterator
from pathlib import Path

import tree_sitter_java
from tree_sitter import Language, Node, Parser

from confiqure.errors import DefinitionError

log = logging.getLogger("confiqure")

JAVA = Language(tree_sitter_java.language())
COMMENTS = ("line_comment", "block_comment")


def read(path: Path) -> str:
    """Bytes that are not UTF-8 become U+FFFD, and are refused only where their text is needed."""
    try:
        content = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise DefinitionError(f"{path} cannot be read: {error.strerror}.") from None
    if "\0" in content:
        raise DefinitionError(f"{path}:1: this is not UTF-8 text. Save the file as UTF-8.")
    return content


class Source:
    def __init__(self, path: Path, content: str) -> None:
        self.path = path
        self.root = Parser(JAVA).parse(content.encode()).root_node
        self.package = ""
        self.imports: dict[str, str] = {}
        """Qualified names, by simple name."""
        self.static_imports: dict[str, str] = {}
        self.wildcards: list[str] = []
        """The packages and classes that are imported with `.*`."""
        self._said: set[str] = set()
        for node in parts(self.root):
            if node.type in ("package_declaration", "import_declaration"):
                self._read_header(node)

    def _read_header(self, node: Node) -> None:
        name = "".join(dotted(part) for part in parts(node, "identifier", "scoped_identifier"))
        words = {child.type for child in node.children}
        if "package" in words:
            self.package = name
        elif "asterisk" in words:
            self.wildcards.append(name)
        else:
            (self.static_imports if "static" in words else self.imports)[name.rpartition(".")[2]] = name

    def place(self, node: Node) -> str:
        return f"{self.path}:{node.start_point[0] + 1}"

    def error(self, node: Node, problem: str) -> DefinitionError:
        return DefinitionError(f"{self.place(node)}: {problem}")

    def warn(self, node: Node, problem: str) -> None:
        self.warn_once(f"{self.place(node)}: {problem}")

    def warn_once(self, line: str) -> None:
        if line not in self._said:
            self._said.add(line)
            log.warning("%s", line, extra={"event": "java_warning"})

    def legible(self, node: Node, words: str) -> str:
        """For text that a person will be shown."""
        if "\ufffd" in words:
            raise self.error(node, "this text has bytes that are not UTF-8. Save the file as UTF-8.")
        return words

    def check_syntax(self) -> None:
        if (node := self._fault) is None:
            return
        self.legible(node, text(node))
        near = text(node).split("\n")[0][:40]
        what = f"{node.type!r} is missing" if node.is_missing else f"it cannot be read from {near!r}"
        raise self.error(node, f"this is not valid Java: {what}.")

    @functools.cached_property
    def _fault(self) -> Node | None:
        return next(_faults(self.root), None)


def _faults(node: Node) -> Iterator[Node]:
    """A method's body is not ours to judge, and may be newer Java than the grammar, if its braces pair up."""
    if node.type in ("block", "constructor_body") and _braces_pair_up(node):
        return
    for child in node.children:
        if child.has_error:
            yield from _faults(child)
    if node.is_error or node.is_missing:
        yield node


def _braces_pair_up(block: Node) -> bool:
    depth, waiting = 0, [block]
    while waiting:
        node = waiting.pop()
        waiting += node.children
        depth += 0 if node.is_missing else (node.type == "{") - (node.type == "}")
    return depth == 0


def text(node: Node) -> str:
    return (node.text or b"").decode()


def parts(node: Node | None, *kinds: str) -> list[Node]:
    """A node's named children, without comments. With `kinds`, only those."""
    if node is None:
        return []
    return [c for c in node.named_children if (c.type in kinds if kinds else c.type not in COMMENTS)]


def descendants(node: Node) -> Iterator[Node]:
    """Itself first, in the order of the source."""
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(node.named_children)


def part(node: Node, name: str) -> Node:
    """A child that the grammar promises."""
    child = node.child_by_field_name(name)
    if child is None:
        raise LookupError(f"{node.type} has no {name}")
    return child


def dotted(node: Node) -> str:
    """A qualified name, without the spaces, annotations and type arguments that may stand in it."""
    if node.child_count == 0:
        return text(node)
    skipped = ("type_arguments", "annotation", "marker_annotation")
    return ".".join(dotted(child) for child in parts(node) if child.type not in skipped)


def modifiers(node: Node) -> set[str]:
    return {word.type for group in parts(node, "modifiers") for word in group.children}
