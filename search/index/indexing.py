"""Keeps passages true to their things, inside the operation that changes them."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, tzinfo
from itertools import islice
from typing import Any, NamedTuple
from uuid import UUID

from core import pacing, policy
from core.kinds import Kind
from core.kinds.entries import Entry
from core.models import Space
from core.operations import Writer
from core.postgres import bulk, prepared
from graph.sql import array
from search import sql
from search.index import backlog, detection, segments, threads
from search.index.mentions import linking
from search.index.threads import Record
from search.models import ENTITIES_OF_LATER_CHUNKS
from search.text import analysis, blobs, languages, periods, stemming, structure
from search.text.english import traits
from search.text.english.traits import Trait

VERSION = 2  # raise it when stored passages should be made anew; `reindexing` then does that
BATCH = 5000  # things at a time, which bounds memory
PART = 250  # passages in one statement, so that Postgres inserts while Python analyses
SHORT_THING = 2000  # characters up to which a result shows the whole text


# What may change in place, with its type.
_ATTRIBUTES = {
    "seq": "bigint",
    "traits": "smallint",
    "thread": "bigint",
    "owner_id": "uuid",
    "readers": "text[]",
    "agent_id": "uuid",
    "confidence": "float8",
    "archived": "boolean",
    "time": "timestamptz",
    "told": "datemultirange",
    "valid_from": "timestamptz",
    "valid_to": "timestamptz",
    "expires_at": "timestamptz",
    "session": "text",
    "speaker": "text",
    "role": "text",
    "chunks": "integer",
    "memory_kind": "text",
    "external_id": "text",
    "entity": "text",
    "entities": "text[]",
    "tags": "text[]",
    "importance": "float8",
    "metadata": "jsonb",
}
_FIXED = {
    "thing_id": "uuid",
    "chunk": "integer",
    "heading": "text",
    "text": "text",
    "reading": "text",
    "terms": "tsvector",
    "length": "integer",
    "position": "integer",
}


def _typed(columns: dict[str, str]) -> str:
    return ", ".join(f'"{name}" {type}' for name, type in columns.items())


def _named(columns: dict[str, str], table: str = "") -> str:
    return ", ".join(f'{table}"{name}"' for name in columns)


_STORED = """
    SELECT p.id, p.thing_id::text, p.chunk, p.heading, p.text, p.reading,
        p.session, p.entities, p.thread, p.time, p.seq, p.tags, p.role, p.traits
    FROM unnest(%(things)s::uuid[]) AS thing,
        LATERAL (SELECT * FROM search_passage WHERE thing_id = thing OFFSET 0) p
    WHERE p.space_id = %(space)s AND p.kind = %(kind)s
"""
_INSERT = f"""
    WITH added AS (
        INSERT INTO search_passage (space_id, kind, {_named(_FIXED | _ATTRIBUTES)})
        SELECT %(space)s, %(kind)s, *
        FROM json_to_recordset(%(records)s) AS r ({_typed(_FIXED | _ATTRIBUTES)})
        RETURNING id),
    queued AS (
        INSERT INTO search_waiting (passage_id, space_id, model, bulk, due_at)
        SELECT id, %(space)s, model, %(bulk)s, clock_timestamp() + %(lease)s
        FROM added, {backlog.KEPT_MODELS})
    SELECT id FROM added ORDER BY id
"""
_UPDATE = f"""
    UPDATE search_passage p SET ({_named(_ATTRIBUTES)}) = ({_named(_ATTRIBUTES, "r.")})
    FROM json_to_recordset(%(records)s) AS r (id bigint, {_typed(_ATTRIBUTES)})
    WHERE p.id = r.id AND ({_named(_ATTRIBUTES, "p.")}) IS DISTINCT FROM ({_named(_ATTRIBUTES, "r.")})
"""
_UPDATE_TERMS = """
    UPDATE search_passage p SET terms = r.terms, length = r.length
    FROM json_to_recordset(%(records)s) AS r (id bigint, terms tsvector, length integer)
    WHERE p.id = r.id AND p.terms <> r.terms
"""
_COUNT = """
    INSERT INTO search_spaceindex AS i
        (space_id, passages, changes, version, language, time_zone, has_entities, has_listed_entities,
            has_assistant, language_due, model_ids)
    VALUES (%(space)s, %(growth)s, %(changes)s, %(version)s, %(language)s, %(time_zone)s, %(entities)s,
        %(listed)s, %(assistant)s, %(foreign)s AND %(growth)s >= %(fewest)s,
        ARRAY(SELECT id FROM search_embeddingmodel ORDER BY id))
    ON CONFLICT (space_id) DO UPDATE SET passages = i.passages + %(growth)s,
        changes = i.changes + %(changes)s, has_entities = i.has_entities OR %(entities)s,
        has_listed_entities = i.has_listed_entities OR %(listed)s,
        has_assistant = i.has_assistant OR %(assistant)s,
        language_due = i.language_due OR (%(foreign)s AND i.passages + %(growth)s >= %(fewest)s)
    RETURNING language, has_entities, has_assistant, kept_models
"""
# Not `told`, which follows a change of time zone in the background, nor what the neighbours decide.
_COMPARED = {name: type for name, type in (_FIXED | _ATTRIBUTES).items() if name not in ("told", "position")}
_SAME = {name: type for name, type in _COMPARED.items() if name not in ("thread", "terms", "length")}
_DIFFERING = f"""
    SELECT DISTINCT coalesce(r.thing_id, p.thing_id)
    FROM json_to_recordset(%(records)s) AS r (loose boolean, {_typed(_COMPARED)})
    FULL JOIN (
        SELECT p.* FROM unnest(%(things)s::uuid[]) AS thing,
            LATERAL (SELECT * FROM search_passage WHERE thing_id = thing OFFSET 0) p
        WHERE p.space_id = %(space)s AND p.kind = %(kind)s) p ON (p.thing_id, p.chunk) = (r.thing_id, r.chunk)
    WHERE ({_named(_SAME, "p.")}) IS DISTINCT FROM ({_named(_SAME, "r.")})
        OR r.terms IS NOT NULL AND (p.terms, p.length) <> (r.terms, r.length)
        OR CASE WHEN r.loose THEN coalesce(p.thread, 0) <= 0 ELSE p.thread IS DISTINCT FROM r.thread END
"""


class _Stored(NamedTuple):
    id: int
    thing: str
    chunk: int
    heading: str
    text: str
    reading: str | None
    session: str | None
    entities: list[str] | None
    thread: int | None
    time: datetime
    seq: int
    tags: list[str] | None
    role: str | None
    traits: int


def index(op: Writer, kind: Kind[Any], ids: set[UUID], *, reanalyse: bool = False) -> None:
    """Bring the passages of these things up to date, whether they are new, changed or gone.

    The terms of a passage whose text is unchanged are trusted, unless `reanalyse` is set.
    """
    ordered = sorted(ids, key=lambda id: id.int)
    disordered: set[int] = set()
    for at in range(0, len(ordered), BATCH):
        disordered |= _index_batch(op, kind, ordered[at : at + BATCH], reanalyse)
    threads.renumber(op.space.id, disordered)
    op.added -= ids


def differing(space: Space, kind: Kind[Any], ids: Sequence[UUID], language: str | None) -> list[UUID]:
    """Those of these things whose passages are not as `index` would make them. Terms need a language."""
    zone = policy.zone(space) if kind.reads_dates else None
    entries = kind.entries(space, ids)
    spoken = language or policy.LANGUAGE.of(space)
    records = [
        _with_traits(one, zone, spoken) | {"loose": e.segmented} for e in entries for one in _records(e)
    ]
    if language:
        records = list(_with_terms(records, language))
    where = {"space": space.id, "kind": kind.name, "things": array(ids)}
    return [id for (id,) in sql.rows(_DIFFERING, where, records=sql.json(records))]


def _index_batch(op: Writer, kind: Kind[Any], ids: Sequence[UUID], reanalyse: bool) -> set[int]:
    """Returns the threads whose positions are no longer right."""
    where = {"space": op.space.id, "kind": kind.name}
    entries = sorted(kind.entries(op.space, ids), key=lambda entry: entry.seq)
    zone = policy.zone(op.space) if kind.reads_dates else None
    spoken = policy.LANGUAGE.of(op.space)
    new = {(one["thing_id"], one["chunk"]): one for entry in entries for one in _records(entry)}
    loose = {str(entry.id) for entry in entries if entry.segmented}
    known = [id for id in ids if id not in op.added]
    stored = [_Stored(*row) for row in sql.rows(_STORED, where, things=array(known))] if known else []
    unchanged = _unchanged(kind, stored, new, loose)
    kept, restated, retagged, recast, gone, disordered = [], [], [], [], [], set()
    for old in stored:
        if old.id not in unchanged:
            gone.append(old)
            disordered.add(old.thread)
            continue
        record = _with_traits(new.pop((old.thing, old.chunk)), zone, spoken) | {"id": old.id}
        if old.thing in loose:
            record["thread"] = old.thread
        kept.append(record)
        if (old.thread, old.time, old.seq) != (record["thread"], record["time"], record["seq"]):
            disordered |= {old.thread, record["thread"]}
        if old.entities != record.get("entities"):
            restated.append(old.id)
        if reanalyse or old.tags != record.get("tags"):
            retagged.append(record)
        if old.role != record.get("role") or (old.traits ^ record["traits"]) & Trait.TO_ASSISTANT.value:
            recast.append(record)

    if gone:
        linking.hold_off(op.space)
        sql.run(
            "DELETE FROM search_passage WHERE id = ANY(%(ids)s)", ids=sql.integers(old.id for old in gone)
        )
    if kept:
        sql.run(_UPDATE, records=sql.json(kept))
    listed = kind.mentionable and not all(entry.unlisted for entry in entries)
    if new or gone or restated or retagged or recast or listed:
        texts = [one.get("reading") or one["text"] for one in new.values()]
        summary = {
            "space": op.space.id,
            "growth": len(new) - len(gone),
            "changes": len(new) + len(gone),
            "language": spoken,
            "time_zone": policy.TIME_ZONE.of(op.space),
            "entities": kind.mentionable,
            "listed": listed,
            "assistant": any(entry.role in ("assistant", "tool") for entry in entries),
            "foreign": detection.is_foreign(op.space, texts),
            "fewest": languages.FEWEST_VOTES,
            "version": VERSION,
        }
        [(language, has_entities, has_assistant, models)] = prepared.rows(_COUNT, summary)
        if retagged:
            sql.run(_UPDATE_TERMS, records=sql.json(list(_with_terms(retagged, language))))
        if turns := [record["id"] for record in recast if record.get("role") == "user"]:
            backlog.queue_for_statements(op.space.id, turns)
        records = list(new.values())
        vacated = [old.time for old in gone if segments.is_segment(old.thread, old.session)]
        disordered |= segments.place(
            op.space.id, [one for one in records if one["thing_id"] in loose], vacated
        )
        disordered |= threads.append(op.space.id, records)
        added = _insert(op, where, records, language, zone, models, has_assistant)
        if has_entities:
            linking.queue(op.space, added + restated, is_text=not kind.mentionable)
    return {thread for thread in disordered if thread is not None}


def _unchanged(
    kind: Kind[Any], stored: Sequence[_Stored], new: Mapping[tuple[str, int], Record], loose: set[str]
) -> set[int]:
    """The stored passages that can stay, with their vectors and links."""

    def stays(old: _Stored) -> bool:
        record = new.get((old.thing, old.chunk))
        if not record or (record["heading"], record["text"], record.get("reading")) != old[3:6]:
            return False
        was_loose = segments.is_segment(old.thread, old.session)
        return was_loose == (old.thing in loose) and not (was_loose and old.time != record["time"])

    same = {(old.thing, old.chunk): old.id for old in stored if stays(old)}
    if not kind.mentionable:
        return set(same.values())
    # Its names hang on its first passage, which must therefore go when any other does.
    renewed = {key[0] for key in (*new, *((old.thing, old.chunk) for old in stored)) if key not in same}
    return {id for (thing, _), id in same.items() if thing not in renewed}


def _paced(records: Iterator[Record]) -> Iterator[Record]:
    """A small write does not pause: it may be the request that others give way to."""
    for number, record in enumerate(records):
        if number > backlog.SMALL_WRITE:
            pacing.give_way()
        yield record


def _insert(
    op: Writer,
    where: dict[str, Any],
    records: list[Record],
    language: str,
    zone: tzinfo | None,
    models: list[str],
    has_assistant: bool,
) -> list[int]:
    every = []
    for at in range(0, len(records), BATCH):
        batch = records[at : at + BATCH]
        finished = (_with_traits(record, zone, language) for record in _paced(_with_terms(batch, language)))
        arrival = backlog.arrival(op)
        same = where | arrival.admit(len(batch), models)
        parts = (same | {"records": sql.json(list(islice(finished, PART)))} for _ in batch[::PART])
        rows = bulk.rows_of_each(_INSERT, parts) if len(batch) > PART else prepared.rows(_INSERT, next(parts))
        added = [id for (id,) in rows]
        turns = (record for record in batch if "role" in record)
        has_turns = any(has_assistant or turn["traits"] & Trait.TO_ASSISTANT.value for turn in turns)
        arrival.note(added, map(_text, batch), has_turns=has_turns)
        every += added
    return every


def _text(record: Record) -> str:
    return analysis.indexed_text(record["heading"], record.get("reading") or record["text"])


def _with_terms(records: Sequence[Record], language: str) -> Iterator[Record]:
    """A thing's tags count as words of its first passage."""
    texts = [" ".join([_text(one), *(() if one["chunk"] else one.get("tags", ()))]) for one in records]
    analysed = zip(records, stemming.analyse(texts, language), strict=True)
    return (record | {"terms": terms, "length": length} for record, (terms, length) in analysed)


def _with_traits(record: Record, zone: tzinfo | None, language: str) -> Record:
    """With a zone, the dates in its text are read too."""
    text = record.get("reading") or record["text"]
    record["traits"] |= traits.of_text(text)
    if zone:
        record["told"] = periods.days_told(text, record["time"], zone, language)
        record["traits"] |= (Trait.EVENT.value | Trait.TIME_WORD.value) * bool(record["told"])
    return record


def _records(entry: Entry) -> Iterator[Record]:
    parts = structure.parts(entry.text, "json" if entry.json else "markdown" if entry.markdown else "text")
    shown = Trait.UNLISTED.value * entry.unlisted | Trait.FADED.value * entry.faded
    shown, thread = shown | Trait.TO_ASSISTANT.value * entry.to_assistant, entry.thread
    if entry.appendix:
        parts += [part._replace(traits=Trait.APPENDIX.value) for part in structure.parts(entry.appendix)]
    if len(parts) > 1:
        shown |= int(Trait.PART if len(blobs.marked(entry.text)) <= SHORT_THING else Trait.EXCERPT)
        thread = threads.of_its_own(entry.id) if thread is None else thread
    shared = {
        "thing_id": str(entry.id),
        "seq": entry.seq,
        "heading": entry.heading,
        "thread": thread,
        "owner_id": entry.owner_id,
        "readers": list(entry.readers) or None,
        "agent_id": entry.agent_id,
        "confidence": entry.confidence,
        "archived": entry.archived,
        "time": entry.time,
        "valid_from": entry.valid_from,
        "valid_to": entry.valid_to,
        "expires_at": entry.expires_at,
        "session": entry.session,
        "speaker": entry.speaker,
        "role": entry.role,
        "chunks": len(parts),
        "memory_kind": entry.memory_kind,
        "external_id": entry.external_id,
        "entity": entry.entity,
        "entities": sorted({*entry.entities, *filter(None, [entry.entity])}) or None,
        "tags": list(entry.tags) or None,
        "importance": entry.importance,
    }
    shared = {name: value for name, value in shared.items() if value is not None or name == "thread"}
    for chunk, (text, reading, own) in enumerate(parts):
        record: Record = shared | {
            "chunk": chunk,
            "position": 0,
            "text": text,
            "traits": shown | own,
        }
        if reading:
            record["reading"] = reading
        if chunk and "entities" in record:
            record["entities"] = record["entities"][:ENTITIES_OF_LATER_CHUNKS]
        if entry.metadata and not chunk:
            record["metadata"] = sql.verbatim(bulk.to_json(entry.metadata))
        yield record
