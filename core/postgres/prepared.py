"""Statements that Postgres plans once for each connection, for what nearly every request runs.

Planning such a statement takes longer than running it. But one plan then serves spaces of every size, so a
statement belongs here only if it finds its rows by key, or names its space as `in_space` does.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import connection


def rows(
    statement: str, params: Mapping[str, Any] | Sequence[Any], *, binary: bool = True
) -> list[tuple[Any, ...]]:
    """The statement must be one of few, and give rows. Each parameter must have one type wherever it stands.

    Django's fields can read JSON only from an answer that is not `binary`.
    """
    return connection.prepared_rows(statement, params, binary)  # type: ignore[attr-defined]


def array(name: str, type: str = "bigint") -> str:
    """A parameter that is an array. If the planner saw that it is short, it would plan anew for each call."""
    return f"(SELECT %({name})s::{type}[])::{type}[]"


def in_space(column: str = "space_id") -> str:
    """The condition for the parameter `space`, as a range, which a stored plan always reads from an index.

    With `=`, a plan that was made while one space filled most of the table would read all of it.
    """
    return f"{column} BETWEEN %(space)s AND %(space)s"
