"""Newest-first pages that cost the same however deep they are, and the filters that lists share."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import sqlalchemy as sa
from pydantic import BaseModel, Field, FiniteFloat, StringConstraints, TypeAdapter, ValidationError

from confiqure.errors import BadInput
from confiqure.store.database import Row, Tx

Json = dict[str, Any]

PAGE = 50
Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=600, pattern=r"^[^\x00]*$")]
"""PostgreSQL refuses a NUL in text."""


class Paged(BaseModel):
    after: Text = ""
    """The `next` of the page before."""


def page(
    tx: Tx, query: sa.Select[Any], order: Sequence[sa.Column[Any]], after: str, entry: Callable[[Row], Json]
) -> Json:
    """`order` must be unique, and among the selected columns."""
    if after:
        query = query.where(sa.tuple_(*order) < _position(after, order))
    rows = tx.execute(query.order_by(*(column.desc() for column in order)).limit(PAGE + 1)).all()
    following = [rows[PAGE - 1]._mapping[column] for column in order] if len(rows) > PAGE else None
    return {"items": [entry(row) for row in rows[:PAGE]], "next": following and json.dumps(following)}


def _position(after: str, order: Sequence[sa.Column[Any]]) -> tuple[Any, ...]:
    kinds = {str: Text, int: Annotated[int, Field(ge=0, lt=2**63)], float: FiniteFloat}
    shape: Any = tuple.__class_getitem__(tuple(kinds[column.type.python_type] for column in order))
    try:
        return tuple(TypeAdapter(shape).validate_json(after))
    except ValidationError:
        raise BadInput("`after` must be the `next` of an earlier page.") from None


def equal(table: sa.Table, **wanted: str) -> list[Any]:
    """A filter that is empty is left out."""
    return [table.c[name] == value for name, value in wanted.items() if value]


def containing(text: str, *columns: sa.Column[Any]) -> sa.ColumnElement[bool]:
    """Whether any of the columns holds the text, in either case."""
    return sa.or_(*(column.icontains(text, autoescape=True) for column in columns)) if text else sa.true()


def fields(row: Row, names: str) -> Json:
    return {name: getattr(row, name) for name in names.split()}
