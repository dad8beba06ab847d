"""Runs the index's raw SQL."""

from collections.abc import Iterable, Mapping
from typing import Any
from uuid import UUID

import numpy as np
import orjson
from django.db import connection


def rows(statement: str, params: Mapping[str, Any] | None = None, **more: Any) -> list[tuple[Any, ...]]:
    """The rows of a statement. Of several, such as settings before a query, the last that has any."""
    found = []
    with connection.cursor() as cursor:
        cursor.execute(statement, {**(params or {}), **more})
        while True:
            if cursor.cursor.pgresult.nfields:
                found = cursor.fetchall()
            if not cursor.nextset():
                return found


def run(statement: str, params: Mapping[str, Any] | None = None, **more: Any) -> int:
    """How many rows a statement changed."""
    with connection.cursor() as cursor:
        cursor.execute(statement, {**(params or {}), **more})
        return cursor.rowcount


def integers(numbers: Iterable[int]) -> str:
    """An array literal, which is many times faster to send than a list."""
    return "{" + ",".join(map(str, numbers)) + "}"


def uuids(ids: Iterable[UUID]) -> str:
    """The same for ids."""
    return "{" + ",".join([id.hex for id in ids]) + "}"


def json(value: Any) -> str:
    return orjson.dumps(value).decode()


def vector(numbers: np.ndarray) -> str:
    """The literal of a unit vector. A halfvec keeps no more digits, and each costs time to read."""
    return orjson.dumps(numbers.astype(float).round(5), option=orjson.OPT_SERIALIZE_NUMPY).decode()


def verbatim(text: str) -> object:
    """JSON that `json` is to include as it is: orjson itself refuses integers over 64 bits."""
    return orjson.Fragment(text)
