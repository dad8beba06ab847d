"""Reading one row by a unique text, for what every request reads.

The ORM takes longer to build such a query than Postgres takes to answer it, so it is compiled only once.
"""

from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple, TypeVar

from django.db import models

from core.postgres import bulk, prepared

M = TypeVar("M", bound=models.Model)


class Lookup(NamedTuple):
    """`related` names a required foreign key whose row is read too."""

    model: type[models.Model]
    field: str
    related: str | None = None


def find(model: type[M], field: str, value: str) -> M | None:
    """The row whose `field` is `value`."""
    return find_each({Lookup(model, field): value})[0]


def find_each(values: Mapping[Lookup, str]) -> list[Any]:
    """The row of each lookup, or None, in one round trip."""
    [found] = prepared.rows(_statement(*values), list(values.values()), binary=False)
    columns, rows = iter(found), []
    for model, _, related in values:
        row = bulk.instance(model, columns)
        if related:
            other: Any = model._meta.get_field(related).related_model
            setattr(row, related, bulk.instance(other, columns))
        rows.append(None if row.pk is None else row)
    return rows


@cache
def _statement(*lookups: Lookup) -> str:
    joins: list[str] = []
    for model, field, related in lookups:
        rows = model._default_manager.filter(**{field: "any"})
        select = (rows.select_related(related) if related else rows).query.sql_with_params()[0]
        joins.append(f"LEFT JOIN ({select}) found_{len(joins)} ON true")
    return f"SELECT * FROM (SELECT) nothing {' '.join(joins)}"
