"""Gives passages their vectors: in the request for a small write, else in the background, space by space."""

import itertools
import logging
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from django.db.models import Exists, OuterRef, Q, QuerySet

from core.access.actors import Actor
from core.jobs.chores import Chore, hint_scans
from core.jobs.fair_queue import FairQueue
from core.jobs.runs import LEASE_SECONDS
from core.models import Space
from core.operations import Writer
from search import embedding, sql
from search.embedding import choice
from search.embedding.config import DEADLINE, ModelSpec, Vectors
from search.index import statements
from search.models import SpaceIndex, Waiting
from search.text import analysis
from search.text.english.traits import Trait

logger = logging.getLogger(__name__)

IN_REQUEST = 16  # passages that a write may embed before it answers
SMALL_WRITE = 100
BATCH, AHEAD = 64, 2
TURN_SECONDS = 10  # after which other chores get the thread

# Those of a space: a passage waits once for each. The server's is the configured one until any is enrolled.
KEPT_MODELS = """unnest(ARRAY(
    SELECT DISTINCT unnest(CASE WHEN own <> '' THEN ARRAY[own]
        ELSE coalesce((SELECT array_agg(name) FROM search_embeddingmodel), ARRAY[%(configured)s]) END)
    FROM unnest((SELECT kept_models FROM search_spaceindex WHERE space_id = %(space)s)) own)
) AS kept (model)"""

_NEXT_SPACE = """
    SELECT space_id FROM search_waiting
    WHERE bulk = %(bulk)s AND model = %(model)s AND space_id > %(after)s AND due_at <= now()
    ORDER BY space_id LIMIT 1
"""
_LEASE = """
    WITH leased AS (
        UPDATE search_waiting SET due_at = now() + %(lease)s
        WHERE id = ANY(ARRAY(
            SELECT id FROM search_waiting
            WHERE bulk = %(bulk)s AND model = %(model)s AND space_id = %(space)s AND due_at <= now()
            ORDER BY passage_id LIMIT %(batch)s FOR UPDATE SKIP LOCKED))
        RETURNING passage_id)
    SELECT id, heading, coalesce(reading, text), role
    FROM search_passage WHERE id = ANY(ARRAY(SELECT passage_id FROM leased))
"""
# A passage that is being deleted is skipped, and one that is not cannot go until its vector is in.
# A vector that replaces another takes a new id, since the copies in memory know vectors by that.
_STORE = """
    WITH alive AS (SELECT id FROM search_passage WHERE id = ANY(%(ids)s) FOR KEY SHARE SKIP LOCKED),
    done AS (
        DELETE FROM search_waiting WHERE passage_id = ANY(ARRAY(SELECT id FROM alive)) AND model = %(model)s
        RETURNING passage_id, space_id)
    INSERT INTO search_vector (passage_id, space_id, model, embedding)
    SELECT passage_id, space_id, %(model)s, made::halfvec
    FROM done
    JOIN ROWS FROM (unnest(%(ids)s::bigint[]), string_to_table(%(vectors)s, ';'))
        AS v (passage_id, made) USING (passage_id)
    ON CONFLICT (passage_id, model) DO UPDATE
    SET id = excluded.id, embedding = excluded.embedding, indexed = false
"""
_RELEASE = """
    UPDATE search_waiting SET due_at = now() WHERE id = ANY(ARRAY(
        SELECT id FROM search_waiting
        WHERE passage_id = ANY(%(ids)s) AND model = coalesce(%(model)s, model) FOR UPDATE SKIP LOCKED))
"""
_REST = """
    UPDATE search_waiting SET refusals = least(refusals + 1, 100),
        due_at = now() + interval '5 seconds' * 2 ^ least(refusals, 12)
    WHERE passage_id = %(id)s AND model = %(model)s
"""
_MISSING = f"""
    FROM search_passage p, {KEPT_MODELS}
    WHERE space_id = %(space)s
      AND NOT EXISTS (SELECT FROM search_vector WHERE passage_id = p.id AND model = kept.model OFFSET 0)
      AND NOT EXISTS (SELECT FROM search_waiting WHERE passage_id = p.id AND model = kept.model OFFSET 0)
"""
_QUEUE_MISSING = f"""
    INSERT INTO search_waiting (passage_id, space_id, model, bulk, due_at)
    SELECT id, space_id, model, true, now() {_MISSING} FOR KEY SHARE OF p SKIP LOCKED
    ON CONFLICT DO NOTHING
"""
_DROP_UNWANTED = f"""
    DELETE FROM search_waiting WHERE id = ANY(ARRAY(
        SELECT id FROM search_waiting WHERE space_id = %(space)s
            AND model NOT IN (SELECT * FROM {KEPT_MODELS})
        FOR UPDATE SKIP LOCKED))
"""
_QUEUE_TURNS = f"""
    INSERT INTO search_waiting (passage_id, space_id, model, bulk, due_at)
    SELECT id, space_id, model, true, now() FROM search_passage p, {KEPT_MODELS}
    WHERE id = ANY(%(ids)s) AND (traits & {Trait.TO_ASSISTANT.value} > 0
        OR (SELECT has_assistant FROM search_spaceindex WHERE space_id = %(space)s))
    ON CONFLICT DO NOTHING
"""


class Batch(NamedTuple):
    """Leased passages, by id, and the model that they wait for."""

    source: ModelSpec
    texts: dict[int, str]
    has_turns: bool  # which may need statements
    bulk: bool = False

    def embed(self) -> Vectors:
        return embedding.embed_texts(list(self.texts.values()), source=self.source)


class Arrival:
    """The passages that one operation adds. If they stay few, it embeds them itself after commit."""

    def __init__(self, attended: bool) -> None:
        self._in_request = attended and embedding.enabled()
        self._count = 0
        self._leased: dict[int, str] = {}
        self._has_turns = False
        self._kept: Sequence[str] = ()

    def admit(self, count: int, kept: Sequence[str]) -> dict[str, Any]:
        """How that many more passages are to be queued. `kept` are the space's models."""
        self._kept = kept
        self._count += count
        self._in_request &= self._count <= IN_REQUEST
        lease = timedelta(seconds=DEADLINE.value + 1 if self._in_request else 0)
        return {"bulk": self._count > SMALL_WRITE, "lease": lease, "configured": ModelSpec.configured().name}

    def note(self, ids: Sequence[int], texts: Iterable[str], *, has_turns: bool) -> None:
        if self._in_request:
            self._has_turns |= has_turns
            self._leased.update(zip(ids, texts, strict=True))

    def embed(self) -> None:
        if self._in_request and self._embed_now():
            return
        if self._leased:
            sql.run(_RELEASE, ids=sql.integers(self._leased), model=None)
        if embedding.enabled():
            EMBEDDING.hint()

    def _embed_now(self) -> bool:
        """For every model in use, so that the write is found on either side of a switch."""
        servers = embedding.in_use() if choice.SERVERS in self._kept else []
        sources, started, stored = {*servers, *(ModelSpec(name) for name in self._kept if name)}, {}, 0
        for source in sources:
            with suppress(embedding.Unavailable):
                started[source] = embedding.start_texts(list(self._leased.values()), source)
        for source, coming in started.items():
            with suppress(embedding.Unavailable):
                _store(Batch(source, self._leased, self._has_turns), coming(), in_request=True)
                stored += 1
        return stored == len(sources)


_arrivals: WeakKeyDictionary[Writer, Arrival] = WeakKeyDictionary()


def arrival(op: Writer) -> Arrival:
    if op not in _arrivals:
        _arrivals[op] = Arrival(attended=not op.actor.unattended)
        op.after_commit(_arrivals[op].embed)
    return _arrivals[op]


def waiting_things(actor: Actor, space: Space) -> QuerySet[Any, Any]:
    """Nothing waits while embedding is off, nor for a model of the space's own that cannot be had."""
    if not embedding.enabled():
        return Waiting.objects.none().values_list("passage__thing_id")
    own = {space.answering_model, choice.wanted(space)} - {choice.SERVERS}
    models = [embedding.in_use()[0].name, ModelSpec.configured().name, *own]
    waiting = Waiting.objects.filter(bulk__in=[False, True], model__in=models, space_id=space.id)
    if own:
        waiting = waiting.exclude(
            Exists(SpaceIndex.objects.filter(pk=space.id, failed_model=OuterRef("model")))
        )
    if not actor.sees_all:
        waiting = waiting.filter(Q(passage__owner_id=None) | Q(passage__owner_id=actor.agent_id))
    return waiting.values_list("passage__thing_id")


def count_missing(space_id: int) -> int:
    """How many passages `queue_missing` would queue."""
    statement = f"SELECT count(DISTINCT id) {_MISSING}"
    return sql.rows(statement, space=space_id, configured=ModelSpec.configured().name)[0][0]


def queue_for_statements(space_id: int, ids: Sequence[int]) -> None:
    """Queue passages that have become a person's turns, if they may have been said to an assistant."""
    if sql.run(_QUEUE_TURNS, ids=sql.integers(ids), space=space_id, configured=ModelSpec.configured().name):
        EMBEDDING.hint()


def queue_missing(space_id: int) -> int:
    """Queue the passages that lack a vector of any model that is kept, and wait for none."""
    return sql.run_giving_way(_QUEUE_MISSING, space=space_id, configured=ModelSpec.configured().name)


def drop_unwanted(space_id: int) -> None:
    """Take out of the queue what waits for a model that the space no longer keeps."""
    sql.run(_DROP_UNWANTED, space=space_id, configured=ModelSpec.configured().name)


# One for each model's small writes, and one for its bulk writes.
_queues: dict[tuple[bool, str], FairQueue] = defaultdict(FairQueue)
_turns = itertools.count()


def drain() -> bool:
    """Embed what waits, for a while. Returns whether more may be waiting."""
    until, working = time.monotonic() + TURN_SECONDS, _sources()
    started: deque[tuple[Batch, Future[Vectors]]] = deque()
    had_bulk = False
    # Two batches are under way at a time, so that the model works while this thread stores and leases.
    with ThreadPoolExecutor(AHEAD, "backlog") as pool:
        while True:
            while len(started) < AHEAD and time.monotonic() < until and (batch := _lease(working)):
                started.append((batch, pool.submit(batch.embed)))
            if not started:
                if had_bulk:  # the vectors may belong in an HNSW index, or complete a change of model
                    hint_scans()
                return bool(working) and time.monotonic() >= until
            batch, coming = started.popleft()
            try:
                _finish(batch, coming.result)
                had_bulk |= batch.bulk
            except embedding.Unavailable:
                working = [source for source in working if source != batch.source]


def _sources() -> list[ModelSpec]:
    """In the order in which this turn serves them. One that is still loading must not hold up the rest."""
    if not embedding.enabled():
        return []
    groups = [
        embedding.in_use(),
        *([source] for source in embedding.of_spaces() if embedding.is_loaded(source)),
    ]
    first = next(_turns) % len(groups)
    return [source for group in groups[first:] + groups[:first] for source in group]


def embed_next(space_id: int, source: ModelSpec) -> bool:
    """Embed one batch of a space, out of turn. Returns whether there was one; may raise `Unavailable`."""
    if batch := _lease_in(space_id, source, False) or _lease_in(space_id, source, True):
        _finish(batch, batch.embed)
    return batch is not None


def _lease(sources: Sequence[ModelSpec]) -> Batch | None:
    for bulk, source in itertools.product((False, True), sources):
        for space in _queues[bulk, source.name].spaces(partial(_next_space, source, bulk)):
            if batch := _lease_in(space, source, bulk):
                return batch
    return None


def _next_space(source: ModelSpec, bulk: bool, after: int) -> int | None:
    found = sql.rows(_NEXT_SPACE, bulk=bulk, model=source.name, after=after)
    return found[0][0] if found else None


def _lease_in(space_id: int, source: ModelSpec, bulk: bool) -> Batch | None:
    lease = timedelta(seconds=3 * LEASE_SECONDS.value)  # unlike a job's, it is never renewed
    leased = sql.rows(_LEASE, bulk=bulk, model=source.name, space=space_id, lease=lease, batch=BATCH)
    texts = {id: analysis.indexed_text(heading, text) for id, heading, text, _ in leased}
    return Batch(source, texts, any(role for *_, role in leased), bulk) if texts else None


def _finish(batch: Batch, vectors: Callable[[], Vectors]) -> None:
    """Store a batch's vectors, or give up its lease."""
    try:
        _store_accepted(batch, vectors)
    except embedding.Unavailable:
        sql.run(_RELEASE, ids=sql.integers(batch.texts), model=batch.source.name)
        raise


def _store_accepted(batch: Batch, vectors: Callable[[], Vectors]) -> None:
    try:
        _store(batch, vectors())
    except embedding.Rejected as refusal:
        # One text that the model will not take must not hold up the others.
        items = list(batch.texts.items())
        if len(items) == 1:
            logger.warning("Passage %s has no vector yet. %s", items[0][0], refusal)
            sql.run(_REST, id=items[0][0], model=batch.source.name)
            return
        for half in (batch._replace(texts=dict(items[at::2])) for at in (0, 1)):
            _store_accepted(half, half.embed)


def _store(batch: Batch, vectors: Vectors, *, in_request: bool = False) -> None:
    if batch.has_turns:  # first, so that a passage goes on waiting if this fails
        statements.add(batch.texts, vectors, batch.source, in_request=in_request)
    literals = ";".join(map(sql.vector, vectors))
    sql.run_giving_way(_STORE, ids=sql.integers(batch.texts), vectors=literals, model=batch.source.name)


EMBEDDING = Chore("embedding", drain, queue=Waiting.objects.all())
