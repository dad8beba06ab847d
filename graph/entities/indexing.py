"""Updates the tables of entity search, inside the operation that changes the entities."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from typing import Any
from uuid import UUID
from weakref import WeakKeyDictionary

import orjson

from core.kinds import Kind
from core.models import Space
from core.operations import Writer
from core.postgres import bulk
from graph import spelling, sql
from graph.models import Entity, EntityText, Spelling

BATCH = 2500  # entities at a time, which bounds memory
PART = 500  # spellings in one statement, so that Postgres inserts while Python makes the next
FEW = 100  # new observations, up to which they are appended to their entities' rows

Row = tuple[Any, ...]  # the values of _COLUMNS

_COPIED = ("seq", "type", "tags", "importance", "archived", "origin", "created_at")
_OWN = (*_COPIED, "name_text", "type_text", "tags_text")
_COLUMNS = (*_OWN, "observations_text")

# Each OFFSET 0 keeps to one index probe for each key, whatever the statistics say in the middle of an import.
_ENTITIES = f"""
    SELECT e.* FROM unnest(%s::uuid[]) AS wanted, LATERAL (
        SELECT id, name, aliases,
            ARRAY(SELECT text FROM graph_observation WHERE entity_id = wanted ORDER BY seq),
            {", ".join(_COPIED)}
        FROM graph_entity WHERE id = wanted AND NOT placeholder OFFSET 0) e
"""
_STORED = f"""
    SELECT t.* FROM unnest(%s::uuid[]) AS wanted, LATERAL (
        SELECT id, spellings, {", ".join(_COLUMNS)} FROM graph_entitytext WHERE id = wanted OFFSET 0) t
"""
# For each entity that gains observations: their texts, the entity, and its row without the earlier ones.
_GAINING = f"""
    SELECT gained.texts, e.id, e.name, e.aliases, {", ".join(f"e.{name}" for name in _COPIED)}, t.*
    FROM (
        SELECT entity_id, array_agg(text ORDER BY seq) AS texts
        FROM {sql.by_ids("graph_observation", "o")} GROUP BY 1) gained
    {sql.entity("e", "entity_id")}
    CROSS JOIN LATERAL (SELECT {", ".join(_OWN)} FROM graph_entitytext WHERE id = entity_id OFFSET 0) t
    WHERE NOT e.placeholder
"""
_APPEND = """
    WITH lacking AS MATERIALIZED (
        SELECT ARRAY(
            SELECT unnest(%(spellings)s::bigint[])
            EXCEPT SELECT unnest(spellings) FROM graph_entitytext WHERE id = %(id)s) AS ids)
    UPDATE graph_entitytext SET spellings = spellings || ids,
        observations_text = concat_ws(%(separator)s, nullif(observations_text, ''), %(text)s::text)
    FROM lacking WHERE id = %(id)s RETURNING ids
"""
_KNOWN = """
    SELECT s.* FROM json_array_elements_text(%s) AS wanted, LATERAL (
        SELECT text, id FROM graph_spelling WHERE space_id = (SELECT %s) AND text = wanted OFFSET 0) s
"""
_ADD = f"""
    INSERT INTO graph_spelling (space_id, text, length, letters, grams, uses)
    SELECT %(space)s, text, length(text), letters, grams, uses
    FROM json_to_recordset(%(records)s)
        AS r (text text, letters bit({spelling.LETTER_BITS}), grams int[], uses int)
    RETURNING text, id
"""
_COUNT = """
    WITH counted AS (
        UPDATE graph_spelling s SET uses = uses + change
        FROM unnest(%(ids)s::bigint[], %(changes)s::int[]) AS c (id, change)
        WHERE s.id = c.id RETURNING s.id, uses)
    SELECT id FROM counted WHERE uses <= 0
"""

# Changes to the spellings' use counts. They are saved once for each operation, as saving each batch is slow.
_changes: WeakKeyDictionary[Writer, dict[int, int]] = WeakKeyDictionary()
# The observations that are new since entities were last indexed. None if others changed too, or many are new.
_added: WeakKeyDictionary[Writer, set[UUID] | None] = WeakKeyDictionary()


def note_observations(op: Writer, changed: Collection[UUID]) -> None:
    """Learn whether the next `index` can leave the entities' earlier observations unread."""
    added = _added.get(op, set())
    appendable = added is not None and len(added) + len(changed) <= FEW and op.added.issuperset(changed)
    _added[op] = {*(added or ()), *changed} if appendable else None


def index(op: Writer, kind: Kind[Any], ids: set[UUID]) -> None:
    if kind.model is Entity:
        if added := _added.pop(op, None):
            ids = ids - _append(op, added)
        for batch in _batches(ids):
            _index(op, batch)


def faults(space: Space) -> list[str]:
    """What is wrong with a space's part of these tables, for `doctor`."""
    ids = {*_ids(Entity, space), *_ids(EntityText, space)}
    wrong, uses = 0, Counter[int]()
    for batch in _batches(ids):
        current, (stored, held) = _current(batch), _stored(batch)
        wrong += sum(current.get(id) != stored.get(id) for id in batch)
        uses.update(id for own in held.values() for id in own if id > 0)
    found = [f"Entities that entity search holds wrongly: {wrong:,}."] if wrong else []
    if uses != dict(Spelling.objects.filter(space=space).values_list("id", "uses")):
        found.append("The vocabulary of entity search is miscounted.")
    return found


def rebuild(op: Writer) -> None:
    EntityText.objects.filter(space=op.space).delete()
    Spelling.objects.filter(space=op.space).delete()
    for batch in _batches(_ids(Entity, op.space)):
        _index(op, batch)


def _ids(model: type[Entity | EntityText], space: Space) -> list[UUID]:
    return list(model.objects.filter(space=space).values_list("id", flat=True))


def _batches(ids: Collection[UUID]) -> Iterator[list[UUID]]:
    ordered = sorted(ids, key=lambda id: id.int)
    return (ordered[at : at + BATCH] for at in range(0, len(ordered), BATCH))


def _current(ids: list[UUID]) -> dict[UUID, Row]:
    rows = sql.rows(_ENTITIES, [sql.array(ids)])
    return {
        id: (*_own(name, aliases, *copied), spelling.joined(texts))
        for id, name, aliases, texts, *copied in rows
    }


def _own(name: str, aliases: list[str], seq: int, type: str, tags: list[str], *rest: Any) -> Row:
    """The values of _OWN."""
    return seq, type, tags, *rest, *map(spelling.joined, ([name, *aliases], [type], tags))


def _stored(ids: list[UUID]) -> tuple[dict[UUID, Row], dict[UUID, list[int]]]:
    rows = sql.rows(_STORED, [sql.array(ids)])
    return {row[0]: row[2:] for row in rows}, {row[0]: row[1] for row in rows}


def _index(op: Writer, ids: list[UUID]) -> None:
    current, (stored, held) = _current(ids), _stored(ids)
    outdated = [id for id, row in stored.items() if current.get(id) != row]
    fresh = {id: row for id, row in current.items() if stored.get(id) != row}
    changes = _changes_of(op)
    if outdated:
        bulk.delete(EntityText, outdated)
        for number in (number for id in outdated for number in held[id] if number > 0):
            changes[number] -= 1
    if fresh:
        _store(op.space, fresh, changes)


def _append(op: Writer, observations: Collection[UUID]) -> set[UUID]:
    """Add new observations to the rows of entities that are otherwise unchanged. Returns those entities."""
    gained = {
        id: spelling.joined(texts)
        for texts, id, *columns in sql.rows(_GAINING, {"ids": sql.array(observations)})
        if _own(*columns[: -len(_OWN)]) == tuple(columns[-len(_OWN) :])
    }
    changes = _changes_of(op)
    for id, text in gained.items():
        uses = dict.fromkeys(spelling.spellings(text, longest=spelling.SHORT_VALUE), 0)
        spellings = sql.array(_numbers(op.space, uses, changes).values())
        asked = {"id": id, "text": text, "spellings": spellings, "separator": spelling.SEPARATOR}
        for number in sql.rows(_APPEND, asked)[0][0]:
            changes[number] += 1
    return set(gained)


def _changes_of(op: Writer) -> dict[int, int]:
    if op not in _changes:
        _changes[op] = defaultdict(int)
        op.last_steps.append(partial(_count, _changes[op]))
    return _changes[op]


def _count(changes: Mapping[int, int]) -> None:
    changes = {number: change for number, change in changes.items() if change}
    asked = {"ids": sql.array(changes), "changes": sql.array(changes.values())}
    if changes and (unused := sql.rows(_COUNT, asked)):
        bulk.delete(Spelling, [number for (number,) in unused])


def _store(space: Space, rows: Mapping[UUID, Row], changes: dict[int, int]) -> None:
    spelt, uses = {}, Counter[str]()
    for id, (*_, name, type, tags, observations) in rows.items():
        own = spelling.spellings(name)
        every = own | spelling.spellings(type) | spelling.spellings(tags)
        every |= spelling.spellings(observations, longest=spelling.SHORT_VALUE)
        spelt[id] = own, every
        uses.update(every)
    numbers = _numbers(space, uses, changes)

    def values() -> Iterator[Row]:
        for id in sorted(rows, key=lambda id: rows[id][0]):
            own, every = spelt[id]
            held = [*(-numbers[text] for text in own), *(numbers[text] for text in every)]
            yield id, space.id, sql.array(held), *rows[id]

    bulk.copy(EntityText._meta.db_table, ("id", "space_id", "spellings", *_COLUMNS), values())


def _numbers(space: Space, uses: dict[str, int], changes: dict[int, int]) -> dict[str, int]:
    """The ids of spellings. New ones are stored with their uses, and those of the others go to `changes`."""
    numbers: dict[str, int] = dict(sql.rows(_KNOWN, [bulk.to_json(list(uses)), space.id]))
    for text, number in numbers.items():
        changes[number] += uses.pop(text)
    new = list(uses.items())
    parts = (
        {
            "space": space.id,
            "records": orjson.dumps([_record(space, *one) for one in new[at : at + PART]]).decode(),
        }
        for at in range(0, len(new), PART)
    )
    return numbers | dict(bulk.rows_of_each(_ADD, parts)) if new else numbers


def _record(space: Space, text: str, uses: int) -> dict[str, Any]:
    grams = spelling.grams(text, space.id) if spelling.is_token(text) else None
    return {"text": text, "letters": spelling.letters(text), "grams": grams, "uses": uses}
