"""Whether a space has any row of some sort, so that a read can skip the work for what it lacks."""

from datetime import datetime
from functools import lru_cache

from django.db import connection

from core.models import Space
from core.postgres import prepared


def has(space: Space, table: str, condition: str = "true") -> bool:
    """Only operations may write such rows. Each moves `changed_at`, until when the answer is remembered."""
    if not space.exists:
        return False
    # A transaction may see writes that are then rolled back.
    ask = _has.__wrapped__ if connection.in_atomic_block else _has
    return ask(space.id, space.changed_at, table, condition)


@lru_cache(maxsize=8192)
def _has(space_id: int, changed_at: datetime, table: str, condition: str) -> bool:
    statement = f"SELECT 1 FROM {table} WHERE {prepared.in_space()} AND ({condition}) LIMIT 1"
    return bool(prepared.rows(statement, {"space": space_id}))
