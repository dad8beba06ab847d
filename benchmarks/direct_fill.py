"""Enlarges a space by writing straight into the search index, where the API would take hours.

The turns get passages and vectors, which is all that a search reads, but no episodes and no journal. The
tables' indexes and the HNSW index are built afterwards, each in one go.
"""

import os
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice
from typing import Any

import numpy as np
import psycopg

from benchmarks.harness import Server
from benchmarks.mixtures import BATCH, SESSION, Turn
from memoryproject.ops.attach import set_up_django
from search import embedding, sql
from search.text import analysis, periods, stemming
from search.text.english import traits

_PASSAGES = """
    INSERT INTO search_passage (id, seq, space_id, kind, chunk, archived, heading,
        thing_id, text, terms, length, traits, thread, position, time, told, session, speaker, tags)
    SELECT id, id, %(space)s, 'episode', 0, false, speaker,
        thing, text, terms, length, traits, thread, position, occurred_at, told, session, speaker,
        nullif(tags, '{}')
    FROM json_to_recordset(%(records)s) AS r (
        id bigint, thing uuid, text text, terms tsvector, length int, traits smallint, thread bigint,
        position int, occurred_at timestamptz, told datemultirange, session text, speaker text, tags text[])
"""
_VECTORS = "COPY search_vector (passage_id, space_id, model, embedding, indexed) FROM STDIN (FORMAT binary)"
_INDEXES = "SELECT indexname, indexdef FROM pg_indexes WHERE indexname ~ '^(passage_|search_passage_thing)'"
FIRST_ID = 10**9  # of passages and threads, far above those that the server gives out


def enlarge(server: Server, space: str, turns: Iterator[Turn], size: int) -> None:
    """Add so many turns to a space that exists. Django is set up for this server, for good."""
    os.environ["MEMORY_DATA_DIR"] = str(server.folder)
    set_up_django()
    from search.index import hnsw, statistics

    model = embedding.model_name()
    with server.database() as database:
        [(space_id,)] = database.execute("SELECT id FROM core_space WHERE name = %s", [space])
        database.execute("SET maintenance_work_mem = '3GB'; SET max_parallel_maintenance_workers = 0")
        indexes = database.execute(_INDEXES).fetchall()
        for name, *_ in [*indexes, *database.execute(hnsw.NAMES).fetchall()]:
            database.execute(f"DROP INDEX {name}")
        for at in range(0, size, BATCH):
            batch = list(islice(turns, min(BATCH, size - at)))
            _write(database, space_id, model, batch, FIRST_ID + at)
        for _, definition in indexes:
            database.execute(definition)
        database.execute(
            "UPDATE search_vector SET indexed = true WHERE space_id = %s AND NOT indexed", [space_id]
        )
        psycopg.ClientCursor(database).execute(hnsw.definition(model, len(batch[0][1])), {"model": model})
        database.execute(
            "UPDATE search_spaceindex SET passages = passages + %(size)s, changes = changes + %(size)s,"
            " approximate_models = ARRAY[%(model)s] WHERE space_id = %(space)s",
            {"size": size, "model": model, "space": space_id},
        )
    while statistics.refresh_next():
        pass


def _write(database: psycopg.Connection[Any], space: int, model: str, batch: list[Turn], first: int) -> None:
    texts = [analysis.indexed_text(turn["speaker"], turn["text"]) for turn, _ in batch]
    records = []
    for id, ((turn, _), (terms, length)) in enumerate(
        zip(batch, stemming.analyse(texts, "english"), strict=True), first
    ):
        told = periods.days_told(turn["text"], datetime.fromisoformat(turn["occurred_at"]), UTC, "english")
        made = {"id": id, "thing": uuid.uuid4(), "thread": id - id % SESSION, "position": id % SESSION}
        read = {"terms": terms, "length": length, "traits": traits.of_text(turn["text"]), "told": told}
        records.append(turn | made | read)
    database.execute(_PASSAGES, {"space": space, "records": sql.json(records)})
    with database.cursor().copy(_VECTORS) as copy:
        copy.set_types(["int8", "int4", "text", "bytea", "bool"])
        for id, (_, vector) in enumerate(batch, first):
            halfvec = np.array([len(vector), 0], ">u2").tobytes() + vector.astype(">f2").tobytes()
            copy.write_row([id, space, model, halfvec, True])
