"""The language of gates: parsing, evaluating, and putting into words."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

MAX_LENGTH, MAX_DEPTH = 2000, 40

NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:[eE][-+]?\d{1,3})?", re.ASCII)
TOKEN = re.compile(
    rf"""(?P<number>{NUMBER.pattern})(?![\w.])|(?P<text>'[^']*'|"[^"]*")"""
    r"|(?P<word>[^\W\d]\w*(?:\.[^\W\d]\w*)*)|(?P<sign>&&|\|\||[=!<>]=|[!<>(){},])"
)
CONSTANTS = {"true": True, "false": False, "null": None}
ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
WORDS = {"==": "is", "!=": "is not", "<": "is under", "<=": "is at most", ">": "is over", ">=": "is at least"}
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
HINTS = {"=": "Compare with ==.", "&": "Write &&.", "|": "Write ||.", "and": "Write &&.", "or": "Write ||."}

Lookup = Callable[[str], Any]


class PredicateSyntaxError(ValueError):
    def __init__(self, problem: str, column: int) -> None:
        super().__init__(f"syntax error at column {column}: {problem}")
        self.column = column


@dataclass(frozen=True)
class Path:
    name: str


@dataclass(frozen=True)
class Compare:
    """Each side is a `Path` or a literal. A path, if there is one, stands on the left."""

    left: Any
    sign: str
    right: Any

    def holds(self, lookup: Lookup) -> bool:
        left, right = (lookup(s.name) if isinstance(s, Path) else s for s in (self.left, self.right))
        if self.sign in ORDERINGS:
            a, b = as_number(left), as_number(right)
            return a is not None and b is not None and bool(ORDERINGS[self.sign](a, b))
        if self.left is None or self.right is None:
            return (left is None and right is None) == (self.sign == "==")
        return left is not None and right is not None and equal(left, right) == (self.sign == "==")


@dataclass(frozen=True)
class Not:
    inner: Predicate

    def holds(self, lookup: Lookup) -> bool:
        return not self.inner.holds(lookup)


@dataclass(frozen=True)
class Join:
    sign: str
    parts: tuple[Predicate, ...]

    def holds(self, lookup: Lookup) -> bool:
        return (all if self.sign == "&&" else any)(part.holds(lookup) for part in self.parts)


Predicate = Compare | Not | Join


def as_number(value: Any) -> Decimal | None:
    return Decimal(str(value)) if NUMBER.fullmatch(str(value)) else None


def equal(left: Any, right: Any) -> bool:
    a, b = as_number(left), as_number(right)
    if a is not None and b is not None:
        return a == b
    return _text(left) == _text(right)


def _text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def comparisons(predicate: Predicate) -> Iterator[Compare]:
    if isinstance(predicate, Compare):
        yield predicate
    else:
        for part in predicate.parts if isinstance(predicate, Join) else [predicate.inner]:
            yield from comparisons(part)


def paths_in(predicate: Predicate) -> list[str]:
    sides = (side for c in comparisons(predicate) for side in (c.left, c.right))
    return list(dict.fromkeys(side.name for side in sides if isinstance(side, Path)))


def unmet(predicate: Predicate, lookup: Lookup) -> list[str]:
    """The paths that keep a predicate false, first to last."""
    if predicate.holds(lookup):
        return []
    if isinstance(predicate, Join):
        return list(dict.fromkeys(path for part in predicate.parts for path in unmet(part, lookup)))
    return paths_in(predicate)


def in_words(predicate: Predicate, title: Callable[[str], str], negated: bool = False) -> str:
    if isinstance(predicate, Not):
        return in_words(predicate.inner, title, not negated)
    if isinstance(predicate, Join):
        joint = " and " if (predicate.sign == "&&") != negated else " or "
        said = [(part, in_words(part, title, negated)) for part in predicate.parts]
        return joint.join(f"({words})" if isinstance(part, Join) else words for part, words in said)
    sides = (predicate.left, predicate.right)
    left, right = (title(s.name) if isinstance(s, Path) else _text(s) for s in sides)
    if predicate.sign in ORDERINGS:
        return f"{left} {WORDS[predicate.sign].replace('is', 'is not' if negated else 'is')} {right}"
    affirmed = (predicate.sign == "==") != negated
    if predicate.right is None:
        return f"{left} is {'empty' if affirmed else 'set'}"
    if isinstance(predicate.right, bool):
        return f"{left} is {'on' if predicate.right == affirmed else 'off'}"
    return f"{left} {WORDS['==' if affirmed else '!=']} {right.replace('_', ' ')}"


def parse(source: str, rename: Callable[[str], str] = str) -> Predicate:
    """Raises `PredicateSyntaxError`. `rename` gives each path its canonical spelling."""
    if len(source) > MAX_LENGTH:
        raise PredicateSyntaxError(f"a predicate may be {MAX_LENGTH} characters at most.", MAX_LENGTH)
    parser = _Parser(source, rename)
    predicate = parser.either(0)
    parser.expect("", "the end, && or ||")
    return predicate


class _Parser:
    def __init__(self, source: str, rename: Callable[[str], str]) -> None:
        self.source, self.rename, self.end = source, rename, 0
        self.advance()

    def advance(self) -> None:
        self.start = len(self.source) - len(self.source[self.end :].lstrip())
        match = TOKEN.match(self.source, self.start)
        self.kind = match.lastgroup if match else None
        self.token = match.group() if match else self.source[self.start : self.start + 1]
        self.end = self.start + len(self.token)

    def take(self, token: str) -> bool:
        if taken := self.token == token:
            self.advance()
        return taken

    def expect(self, token: str, wanted: str = "") -> None:
        if not self.take(token):
            raise self.error(wanted or token)

    def error(self, wanted: str) -> PredicateSyntaxError:
        found = repr(self.token) if self.token else "the end"
        hint = "The quote is never closed." if self.token in ("'", '"') else HINTS.get(self.token, "")
        return PredicateSyntaxError(f"expected {wanted}, found {found}. {hint}".strip(), self.start + 1)

    def joined(self, sign: str, part: Callable[[], Predicate]) -> Predicate:
        parts = [part()]
        while self.take(sign):
            parts.append(part())
        return Join(sign, tuple(parts)) if len(parts) > 1 else parts[0]

    def either(self, depth: int) -> Predicate:
        return self.joined("||", lambda: self.joined("&&", lambda: self.unary(depth)))

    def unary(self, depth: int) -> Predicate:
        if depth > MAX_DEPTH:
            raise PredicateSyntaxError(f"nested more than {MAX_DEPTH} deep.", self.start + 1)
        if self.take("!"):
            return Not(self.unary(depth + 1))
        if self.take("("):
            inner = self.either(depth + 1)
            self.expect(")")
            return inner
        left, sign = self.operand(), self.token
        if self.take("in"):
            self.expect("{")
            members = self.joined(",", lambda: Compare(left, "==", self.operand(paths=False)))
            self.expect("}")
            return Join("||", members.parts) if isinstance(members, Join) else members
        if sign not in WORDS:
            return Compare(left, "==", True)
        self.advance()
        right = self.operand()
        if isinstance(right, Path) and not isinstance(left, Path):
            return Compare(right, MIRRORED.get(sign, sign), left)
        return Compare(left, sign, right)

    def operand(self, paths: bool = True) -> Any:
        kind, token = self.kind, self.token
        value: Any
        if kind == "number":
            value = Decimal(token)
        elif kind == "text":
            value = token[1:-1]
        elif token in CONSTANTS:
            value = CONSTANTS[token]
        elif kind == "word" and paths and token != "in":
            value = Path(self.rename(token))
        else:
            raise self.error("a field or a value" if paths else "a quoted text, a number, true or false")
        self.advance()
        return value
