"""Runs the index's raw SQL."""

import time
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import orjson
from django.db import OperationalError, connection
from psycopg.errors import LockNotAvailable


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


def run_giving_way(statement: str, params: Mapping[str, Any] | None = None, **more: Any) -> int:
    """As `run`, for a statement that locks passages without the space's lock.

    Even SKIP LOCKED waits for a row that a write has changed and then deleted. So the statement lets go of
    its rows long before Postgres would look for a deadlock, and starts again.
    """
    if connection.in_atomic_block:  # it is part of a write
        return run(statement, params, **more)
    while True:
        try:
            with connection.cursor() as cursor:
                cursor.execute(f"SET LOCAL lock_timeout = 100; {statement}", {**(params or {}), **more})
                cursor.nextset()
                return cursor.rowcount
        except OperationalError as error:
            if not isinstance(error.__cause__, LockNotAvailable):
                raise
        time.sleep(0.1)


def integers(numbers: Iterable[int]) -> str:
    """An array literal, which is many times faster to send than a list."""
    return "{" + ",".join(map(str, numbers)) + "}"


def json(value: Any) -> str:
    return orjson.dumps(value).decode()


def vector(numbers: np.ndarray) -> str:
    """The literal of a unit vector. A halfvec keeps no more digits, and each costs time to read."""
    return orjson.dumps(numbers.astype(float).round(5), option=orjson.OPT_SERIALIZE_NUMPY).decode()


def verbatim(text: str) -> object:
    """JSON that `json` is to include as it is: orjson itself refuses integers over 64 bits."""
    return orjson.Fragment(text)
