"""Reading and writing many rows in one round trip, several times faster than the ORM does."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import cache
from typing import Any, TypeVar
from uuid import UUID

from django.contrib.postgres.fields import ArrayField
from django.db import connection, models
from django.db.models.base import ModelState

from core.postgres import prepared

M = TypeVar("M", bound=models.Model)

ARRIVALS = "core_arrival"  # the sequence behind every `seq`

_NEXT = f"SELECT nextval('{ARRIVALS}') FROM generate_series(1, %s::integer)"


def to_json(value: Any) -> str:
    """JSON in which times keep their microseconds and ids are strings."""
    return _encoder.encode(value)


def _plain(value: Any) -> str:
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, UUID):
        return str(value)
    raise TypeError(f"{type(value).__name__} is not JSON")


_encoder = json.JSONEncoder(ensure_ascii=False, default=_plain)


def next_arrivals(count: int) -> list[int]:
    return [number for (number,) in prepared.rows(_NEXT, [count])]


def draft(model: type[M], **values: Any) -> M:
    """What `model(**values)` gives, in a third of the time. It sends no signal, and checks no name."""
    constants, makers, links = _defaults(model)
    row = model.__new__(model)
    row._state = ModelState()
    row._state.fields_cache = linked = {name: values.pop(name) for name in links if name in values}
    values.update({links[name]: other and other.pk for name, other in linked.items()})
    vars(row).update(constants, **{name: make() for name, make in makers if name not in values}, **values)
    return row


@cache
def _defaults(model: type[M]) -> tuple[dict[str, Any], list[tuple[str, Callable[[], Any]]], dict[str, str]]:
    """The constant defaults, those that are made for each row, and the column of each foreign key."""
    fields = model._meta.concrete_fields
    made = [field for field in fields if field.has_default() and callable(field.default)]
    return (
        {field.attname: field.get_default() for field in fields if field not in made},
        [(field.attname, field.default) for field in made],
        {field.name: field.attname for field in fields if field.is_relation},
    )


def select(
    model: type[M], space_id: int | None, column: str, values: Collection[Any], related: tuple[str, ...] = ()
) -> list[M]:
    """The rows of a space that have one of these values in a column, with the `related` rows they point at.

    The ORM takes longer to build such a query than Postgres takes to answer it, so it is built only once.
    """
    if not values or space_id is None:
        return []
    with connection.cursor() as cursor:
        cursor.execute(_selection(model, column, related), [space_id, list(values)])
        found = cursor.fetchall()
    links: list[Any] = [model._meta.get_field(name) for name in related]
    rows = []
    for columns in map(iter, found):
        rows.append(row := instance(model, columns))
        for link in links:
            other = instance(link.related_model, columns)
            link.set_cached_value(row, None if other.pk is None else other)
    return rows


@cache
def _selection(model: type[models.Model], column: str, related: tuple[str, ...]) -> str:
    tables, joins = {"own": model}, ""
    for name in related:
        link: Any = model._meta.get_field(name)
        tables[name] = other = link.related_model
        joins += f' LEFT JOIN {other._meta.db_table} "{name}" ON "{name}".id = own.{link.column}'
    columns = (
        f'"{name}"."{f.column}"' for name, table in tables.items() for f in table._meta.concrete_fields
    )
    return f"""
        SELECT {", ".join(columns)} FROM {model._meta.db_table} own{joins}
        WHERE own.space_id = %s AND own."{column}" = ANY(%s)
    """


def instance(model: type[M], columns: Iterator[Any]) -> M:
    """The row that the next columns hold: as many as the model has."""
    fields, values = model._meta.concrete_fields, []
    for field, value in zip(fields, columns, strict=False):
        convert = getattr(field, "from_db_value", None)
        values.append(convert(value, None, connection) if convert else value)
    return model.from_db(connection.alias, [field.attname for field in fields], values)


def rows_of_each(statement: str, params: Iterable[Mapping[str, Any]]) -> list[tuple[Any, ...]]:
    """Postgres runs the statement for one set of parameters while the next is being made."""
    found = []
    with connection.cursor() as cursor, connection.wrap_database_errors:
        cursor.cursor.executemany(statement, params, returning=True)
        for result in cursor.cursor.results():
            found += result.fetchall()
    return found


def replan() -> None:
    """Have Postgres plan its checks of foreign keys anew, after tables have grown.

    A connection keeps such a plan. One that was made for a small table scans all of it, for each row checked.
    """
    with connection.cursor() as cursor:
        cursor.execute("DISCARD PLANS")


def copy(table: str, columns: Iterable[str], rows: Iterable[Sequence[Any]]) -> None:
    """COPY rows of values into a table. `rows` must not use the database while it is read."""
    quoted = ", ".join(map(connection.ops.quote_name, columns))
    with (
        connection.cursor() as cursor,
        connection.wrap_database_errors,
        cursor.cursor.copy(f"COPY {table} ({quoted}) FROM STDIN") as stream,
    ):
        for row in rows:
            stream.write_row(row)


def insert(model: type[models.Model], rows: Sequence[models.Model]) -> None:
    """Insert instances whose fields are all set, the primary key too."""
    fields = [field for field in model._meta.concrete_fields if not field.generated]
    copy(model._meta.db_table, (str(field.column) for field in fields), _values(rows, fields))
    alias = connection.alias
    for row in rows:
        row._state.adding, row._state.db = False, alias


def update(model: type[models.Model], rows: Sequence[models.Model], names: Collection[str]) -> None:
    """Save the named fields of each instance."""
    fields = [field for field in model._meta.concrete_fields if field.attname in names or field.name in names]
    assignments = ", ".join(f'"{field.column}" = %s' for field in fields)
    with connection.cursor() as cursor:
        cursor.executemany(
            f'UPDATE {model._meta.db_table} SET {assignments} WHERE "{model._meta.pk.column}" = %s',
            list(_values(rows, [*fields, model._meta.pk])),
        )


def delete(model: type[models.Model], ids: Collection[Any]) -> None:
    """Delete rows by primary key, following no relation."""
    with connection.cursor() as cursor:
        cursor.execute(
            f'DELETE FROM {model._meta.db_table} WHERE "{model._meta.pk.column}" = ANY(%s)', [[*ids]]
        )


def _values(rows: Iterable[models.Model], fields: Sequence["models.Field[Any, Any]"]) -> Iterable[list[Any]]:
    names = [field.attname for field in fields]
    in_json = [(at, field.null) for at, field in enumerate(fields) if isinstance(field, models.JSONField)]
    arrays = [at for at, field in enumerate(fields) if isinstance(field, ArrayField)]
    for row in rows:
        values = [getattr(row, name) for name in names]
        # As text, because psycopg adapts lists and JSON in Python, and slowly.
        for at in arrays:
            if values[at] == []:
                values[at] = "{}"
        for at, nullable in in_json:
            if values[at] is not None or not nullable:
                values[at] = "{}" if values[at] == {} else to_json(values[at])
        yield values
