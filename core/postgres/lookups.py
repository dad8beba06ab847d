"""Reading one row by a unique text, for what every request reads.

The ORM takes longer to build such a query than Postgres takes to answer it, so it is compiled only once.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any, TypeVar

from django.db import connection, models

from core.postgres import prepared

M = TypeVar("M", bound=models.Model)


def find(model: type[M], field: str, value: str, *, related: str | None = None) -> M | None:
    """The row whose `field` is `value`. `related` names a required foreign key whose row is read with it."""
    if not (found := prepared.rows(_statement(model, field, related), [value], binary=False)):
        return None
    columns = iter(found[0])
    row = _instance(model, columns)
    if related:
        other: Any = model._meta.get_field(related).related_model
        setattr(row, related, _instance(other, columns))
    return row


@cache
def _statement(model: type[models.Model], field: str, related: str | None) -> str:
    rows = model._default_manager.filter(**{field: "any"})
    return (rows.select_related(related) if related else rows).query.sql_with_params()[0]


def _instance(model: type[M], columns: Iterator[Any]) -> M:
    """Takes as many columns as the model has."""
    fields, values = model._meta.concrete_fields, []
    for field, value in zip(fields, columns, strict=False):
        convert = getattr(field, "from_db_value", None)
        values.append(convert(value, None, connection) if convert else value)
    return model.from_db(connection.alias, [field.attname for field in fields], values)
