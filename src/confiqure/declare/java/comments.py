"""Comments as descriptions: the one above a declaration, or else the one that ends its line."""

from __future__ import annotations

import html
import re

from tree_sitter import Node

from confiqure.declare.java.source import COMMENTS, Source, parts, text

NOT_FOR_USERS = re.compile(r"(TODO|FIXME|XXX|NOSONAR|noinspection|(end)?region|@formatter)\b.*|.*[;{}]|\W+")
"""Notes between developers, code that is commented out, and rules."""
BLOCK_TAG = re.compile(r"^\s*@(?=[a-zA-Z]+\b)", re.MULTILINE)
MARKUP = re.compile(
    r"\{@(?:link|linkplain|value)\s+#?(?P<target>[^\s(}]*)(?:\([^)]*\))?\s*(?P<label>[^}]*)\}"
    r"|\{@\w+\s*(?P<code>(?:[^{}]|\{[^{}]*\})*)\}"
    r"|(?P<gap></?(?:p|br|li|ul|ol|pre|h\d)\s*/?>)|</?(?:a|b|i|em|strong|code|tt|u)\b[^>]*>"
)


def description(source: Source, declaration: Node) -> str:
    return _plain(source, declaration, BLOCK_TAG.split(_comment(declaration))[0])


def parameter_description(source: Source, declaration: Node, name: str) -> str:
    """What the `@param` tag of a method or a record says."""
    for tag in BLOCK_TAG.split(_comment(declaration))[1:]:
        if tag.split()[:2] == ["param", name]:
            return _plain(source, declaration, "".join(tag.split(None, 2)[2:]))
    return ""


def _comment(declaration: Node) -> str:
    groups = [declaration, *parts(declaration, "modifiers")]
    among = [comment for group in groups for comment in parts(group, *COMMENTS)]
    for comments in (_above(declaration), among, _trailing(declaration)):
        javadoc = [comment for comment in comments if text(comment).startswith("/**")]
        if words := "\n".join(map(_content, javadoc[-1:] or comments)).strip():
            return words
    return ""


def _above(declaration: Node) -> list[Node]:
    """Javadoc belongs to what follows it. Any other comment must touch it, as a heading does not."""
    found: list[Node] = []
    below, node = declaration, declaration.prev_sibling
    while node and node.type in COMMENTS:
        before, javadoc = node.prev_sibling, text(node).startswith("/**")
        ends_a_line = before and before.end_point[0] == node.start_point[0] != below.start_point[0]
        if not javadoc and (ends_a_line or node.end_point[0] + 1 < below.start_point[0]):
            break
        found.insert(0, node)
        below, node = node, before
    return found


def _trailing(declaration: Node) -> list[Node]:
    node = declaration.next_sibling
    node = node.next_sibling if node and node.type == "," else node
    if not node or node.type not in COMMENTS or node.start_point[0] != declaration.end_point[0]:
        return []
    after = node.next_named_sibling
    return (
        []
        if text(node).startswith("/**") or (after and after.start_point[0] == node.end_point[0])
        else [node]
    )


def _content(comment: Node) -> str:
    written = text(comment)
    if comment.type == "line_comment":
        line = written.lstrip("/").strip()
        return "" if NOT_FOR_USERS.fullmatch(line) and not MARKUP.search(line) else line
    return "\n".join(line.strip().lstrip("*") for line in written[2:-2].rstrip("*").split("\n"))


def _plain(source: Source, declaration: Node, words: str) -> str:
    def shown(match: re.Match[str]) -> str:
        return " " if match["gap"] else html.escape(match["label"] or match["target"] or match["code"] or "")

    return source.legible(declaration, " ".join(html.unescape(MARKUP.sub(shown, words)).split()))
