"""The change feed: the operations of many spaces, in one order in which a reader misses none.

`Operation.seq` is allotted before the commit, and spaces commit in parallel, so paging by it would skip some.
An operation gets its `position` only after its commit instead, from the first reader that comes by.
Writers pay nothing for this, and a long transaction in one space holds up no other.

Erasing a whole space deletes its operations, so that entry comes from a table of its own.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from heapq import merge
from itertools import islice
from typing import Any, cast
from uuid import UUID

from django.contrib.postgres.aggregates import ArrayAgg
from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from core.access import keys, sealing
from core.access.actors import Actor
from core.models import ErasedSpace, Key, Operation, Role, Space
from core.operations import journal, locking
from core.postgres.snapshots import snapshot

_BATCH = 2000
_LOCK = (0x6D71, 0)
# Positions start from the clock, so that they also rise past those which a restore or an erasure took away.
_NUMBER = """
    UPDATE {table} SET position = listed.place + greatest(
        (SELECT max(position) FROM core_operation), (SELECT max(position) FROM core_erasedspace),
        (extract(epoch FROM statement_timestamp()) * 1e6)::bigint)
    FROM unnest(%s::uuid[]) WITH ORDINALITY listed (id, place) WHERE {table}.id = listed.id
"""


@dataclass(order=True)
class Entry:
    position: int
    id: UUID
    space: str
    name: str
    agent: str | None
    time: datetime
    ids: list[UUID] = field(default_factory=list)


def record_erasure(actor: Actor, space: Space) -> None:
    ErasedSpace.objects.create(sealed_name=sealing.seal(space.name.encode()), agent=actor.agent)


def kept_since() -> datetime:
    return timezone.now() - timedelta(days=journal.KEPT_DAYS.value)


def prune() -> None:
    ErasedSpace.objects.filter(created_at__lt=kept_since()).delete()


def read(key: Key, after: int, limit: int) -> list[Entry]:
    """What the key may see after that position. Fewer than `limit` means that there is no more for now."""
    actor = Actor.for_agent(key.agent, Role.READ)
    operations = Operation.objects.filter(space__in=keys.readable_spaces(key))
    while True:
        more = _number(operations.filter(position=None))
        with snapshot():  # or the cursor could pass an entry that was numbered between the two reads
            entries = merge(_operations(actor, operations, after, limit), _erasures(key, after))
            found = list(islice(entries, limit))
        if len(found) == limit or not more:
            return found


def _operations(actor: Actor, operations: QuerySet[Operation], after: int, limit: int) -> list[Entry]:
    later = journal.visible_among(actor, operations.filter(position__gt=after)).order_by("position")
    rows = later.values_list("position", "id", "space__name", "name", "agent__name", "created_at")
    entries = {row[1]: Entry(*row) for row in cast(Any, rows[:limit])}
    changes = journal.visible_changes(actor).filter(operation__in=list(entries))
    for id, ids in changes.values_list("operation").annotate(ids=ArrayAgg("subject_id", distinct=True)):
        entries[id].ids = ids
    return list(entries.values())


def _erasures(key: Key, after: int) -> Iterator[Entry]:
    later = ErasedSpace.objects.filter(position__gt=after).order_by("position")
    globs = [*key.spaces, *key.read_spaces]
    if not set("*?[") & set("".join(globs)):  # a user's own key need not decrypt everybody else's names
        later = later.filter(sealed_name__in=[sealing.seal(name.encode()) for name in globs])
    rows: Any = later.values_list("position", "id", "sealed_name", "agent__name", "created_at")
    for position, id, sealed, agent, time in rows:
        if (name := (sealing.unseal(sealed) or b"").decode()) and key.role_in(name):
            yield Entry(position, id, name, "erase_space", agent, time)


def _number(waiting: QuerySet[Operation]) -> bool:
    """Give positions to the oldest of them, and to erasures of spaces. Returns whether more may wait."""
    erasures = ErasedSpace.objects.filter(position=None)
    if not (waiting.exists() or erasures.exists()):
        return False
    with transaction.atomic(), connection.cursor() as cursor:
        locking.end_if_frozen()
        # One reader at a time, so that positions become visible in their order.
        cursor.execute("SELECT pg_advisory_xact_lock(%s, %s)", _LOCK)
        free = waiting.select_for_update(no_key=True, skip_locked=True, of=["self"])
        ids = list(free.order_by("seq").values_list("id", flat=True)[:_BATCH])
        # Read last and numbered first, so that an erasure precedes the writes to a new space of its name.
        erased = list(erasures.order_by("created_at").values_list("id", flat=True))
        cursor.execute(_NUMBER.format(table="core_erasedspace"), [erased])
        cursor.execute(_NUMBER.format(table="core_operation"), [ids])
    return len(ids) == _BATCH
