"""Reading one row by a unique text, for what every request reads.

The ORM takes longer to build such a query than Postgres takes to answer it, so it is compiled only once.
"""

from functools import cache
from typing import Any, TypeVar

from django.db import models

from core.postgres import bulk, prepared

M = TypeVar("M", bound=models.Model)


def find(model: type[M], field: str, value: str, *, related: str | None = None) -> M | None:
    """The row whose `field` is `value`. `related` names a required foreign key whose row is read with it."""
    if not (found := prepared.rows(_statement(model, field, related), [value], binary=False)):
        return None
    columns = iter(found[0])
    row = bulk.instance(model, columns)
    if related:
        other: Any = model._meta.get_field(related).related_model
        setattr(row, related, bulk.instance(other, columns))
    return row


@cache
def _statement(model: type[models.Model], field: str, related: str | None) -> str:
    rows = model._default_manager.filter(**{field: "any"})
    return (rows.select_related(related) if related else rows).query.sql_with_params()[0]
