"""Reading a space's entities for comparison, and keeping their profiles."""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import asdict
from typing import Any
from uuid import UUID

from django.db import connection

from core.models import Space
from core.postgres import bulk
from search.duplicates import features
from search.duplicates.calibration import Calibration
from search.duplicates.features import Record
from search.duplicates.models import Lesson, Profile

# Each statement reads one table. Just after an import there are no statistics to plan a join by.


def _rows(query: str, *params: Any) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(query, params)
        return cursor.fetchall()


def _scope(column: str, space: Space, ids: Collection[UUID] | None) -> tuple[str, Any]:
    return ("space_id = %s", space.id) if ids is None else (f"{column} = ANY(%s::uuid[])", list(ids))


def stamps(space: Space, salt: str, ids: Collection[UUID] | None = None) -> dict[UUID, int]:
    """A digest of all that is compared of each entity that takes part, in order of arrival.

    It is taken from the content, so it follows every way of writing: undo, import and erasure too.
    """
    sums = []
    for table, column, value in (
        ("graph_observation", "entity_id", f"left(text, {features.MOST_CHARACTERS})"),
        ("graph_relation", "source_id", "target_id::text"),
        ("graph_relation", "target_id", "source_id::text"),
    ):
        where, param = _scope(column, space, ids)
        query = f"SELECT {column}, sum(hashtext({value})) FROM {table} WHERE {where} GROUP BY 1"
        sums.append(dict(_rows(query, param)))
    where, param = _scope("id", space, ids)
    query = f"""SELECT id, (name, type, tags, aliases, parent_id)::text FROM graph_entity
                WHERE {where} AND NOT placeholder AND NOT archived AND origin <> 'experience' ORDER BY seq"""
    return {id: _digest(f"{salt}{own}{[of.get(id) for of in sums]}") for id, own in _rows(query, param)}


def _digest(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


def compared(space: Space, ids: Collection[UUID] | None = None) -> dict[UUID, int]:
    """The stamp that each entity had when it was last compared."""
    where, param = _scope("entity_id", space, ids)
    return dict(_rows(f"SELECT entity_id, stamp FROM duplicates_profile WHERE {where}", param))


def stored_features(space: Space) -> dict[UUID, bytes]:
    return dict(_rows("SELECT entity_id, features FROM duplicates_profile WHERE space_id = %s", space.id))


def save(space: Space, profiles: Mapping[UUID, tuple[int, bytes]]) -> None:
    bulk.delete(Profile, profiles)
    rows = ((id, space.id, stamp, found) for id, (stamp, found) in profiles.items())
    bulk.copy(Profile._meta.db_table, ("entity_id", "space_id", "stamp", "features"), rows)


def stored_calibration(space: Space, changes: int) -> Lesson | None:
    """The stored calibration, unless so many entities have changed that it must be learnt again."""
    if found := Lesson.objects.filter(space=space, changes_left__gte=changes).first():
        found.changes_left -= changes
    return found


def new_calibration(space: Space, size: int, calibration: Calibration) -> Lesson:
    return Lesson(space=space, habits=asdict(calibration), changes_left=size // 10)


def records(ids: Collection[UUID]) -> dict[UUID, Record]:
    wanted = list(ids)
    texts: dict[UUID, list[str]] = {id: [] for id in wanted}
    query = """SELECT entity_id, (array_agg(left(text, %s) ORDER BY seq))[:%s] FROM graph_observation
               WHERE entity_id = ANY(%s::uuid[]) GROUP BY 1"""
    texts.update(_rows(query, features.MOST_CHARACTERS, features.MOST_OBSERVATIONS, wanted))
    found = {}
    query = "SELECT id, name, type, tags, aliases, parent_id FROM graph_entity WHERE id = ANY(%s::uuid[])"
    for id, name, type, tags, aliases, parent_id in _rows(query, wanted):
        found[id] = Record(name, type, texts[id], tags, aliases, {parent_id} - {None}, id)
    query = """SELECT source_id, target_id FROM graph_relation WHERE source_id = ANY(%s::uuid[])
               UNION SELECT target_id, source_id FROM graph_relation WHERE target_id = ANY(%s::uuid[])
               UNION SELECT parent_id, id FROM graph_entity WHERE parent_id = ANY(%s::uuid[])"""
    for id, other in _rows(query, wanted, wanted, wanted):
        if id in found and id != other:
            found[id].links.add(other)
    return found
