"""Turns passages into the things that a caller sees."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np

from core import kinds
from search import sql
from search.query.cached_space import BY_ID, VERSION, Visible
from search.query.records import of_scope
from search.query.scopes import Scope
from search.query.types import Hit, Piece, Rival
from search.ranking import scoring, successors
from search.ranking.scoring import Ranking
from search.text.english.traits import Trait

LIKELY_STATEMENT = 0.4
DISPUTE_REACH = 3  # how far rivals of rivals are followed

_CHUNKS = "FROM search_passage WHERE thing_id = p.thing_id AND space_id + 0 = p.space_id"
_WHOLE = f"""SELECT string_agg(text, '' ORDER BY chunk) {_CHUNKS}
    AND traits & {Trait.APPENDIX.value} <> {Trait.APPENDIX.value}"""
_STATED = f"""SELECT ARRAY[start, "end"] FROM search_statement
    WHERE passage_id = p.id AND model = %(model)s AND personal >= {LIKELY_STATEMENT} ORDER BY start"""
# Empty for metadata that is large, or was before Postgres compressed it. That is read only when it is used.
_SMALL_METADATA = """CASE WHEN pg_column_size(metadata) > 1000 OR pg_column_compression(metadata) IS NOT NULL
    THEN '' ELSE metadata::text END"""
_HITS = f"""
    SELECT id, kind, thing_id, time, memory_kind, external_id, session, speaker, entity, tags, importance,
        seq, archived, traits, role, chunk, text, heading, entities,
        (SELECT name FROM core_agent WHERE id = p.agent_id), confidence, owner_id IS NOT NULL, readers,
        valid_from, CASE WHEN valid_to IS DISTINCT FROM expires_at THEN valid_to END,
        CASE WHEN %(has_statements)s AND role = 'user' THEN ARRAY({_STATED}) END,
        CASE WHEN traits & {Trait.HEADED.value} > 0 THEN split_part(reading, chr(10), 1) END,
        CASE WHEN traits & {Trait.PART.value} > 0 THEN ({_WHOLE}) END,
        CASE WHEN chunk = 0 THEN {_SMALL_METADATA}
            ELSE (SELECT {_SMALL_METADATA} {_CHUNKS} AND chunk = 0) END, {VERSION}
    FROM search_passage p WHERE {{which}}
"""
_METADATA = "SELECT metadata::text FROM search_passage p WHERE thing_id = %(thing)s AND chunk = 0 AND {check}"
_FIRSTS = "thing_id = ANY(%(things)s::uuid[]) AND chunk = 0 AND {check}"


class _Row(NamedTuple):
    """What is stored of a hit. A cached space keeps these, so none is ever changed."""

    hit: Hit
    valid_from: datetime | None
    has_large_metadata: bool
    version: int


class _LargeMetadata(Mapping[str, Any]):
    """Read at its first use, so that the many candidates that are not served do not pay for theirs."""

    def __init__(self, scope: Scope, thing: UUID) -> None:
        self._scope, self._thing = scope, thing

    @cached_property
    def _read(self) -> dict[str, Any]:
        rows = self._scope.rows(_METADATA.format(check=self._scope.check), thing=self._thing)
        return json.loads(rows[0][0] or "{}") if rows else {}

    def __getitem__(self, name: str) -> Any:
        return self._read[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._read)

    def __len__(self) -> int:
        return len(self._read)


def by_id(scope: Scope, ids: Sequence[int]) -> dict[int, Hit]:
    """A passage that has gone, or turned private, since it was scored is left out."""
    held = scope.cached.space.hits if scope.cached else {}
    rows = {id: held[id] for id in _allowed(scope.cached, ids) if id in held} if scope.cached else {}
    if missing := [id for id in ids if id not in rows]:
        statement = _HITS.format(which=f"{BY_ID} AND {scope.check}")
        read = _parsed(scope, scope.prepared_rows(statement, ids=sql.integers(missing), **_params(scope)))
        rows |= read
        if scope.cached and read:
            space = scope.cached.space
            versions = space.passages["version"][space.rows_of(np.array(list(read)))].tolist()
            held |= {
                id: row
                for (id, row), known in zip(read.items(), versions, strict=True)
                if row.version == known
            }
    return _with_disputes(scope, _judged(scope, rows))


def _allowed(cached: Visible, ids: Sequence[int]) -> list[int]:
    asked = np.array(ids, dtype=np.int64)
    return asked[cached.allowed[cached.space.rows_of(asked)]].tolist()


def by_thing(scope: Scope, ids: Collection[UUID]) -> dict[UUID, Hit]:
    """Those of these things that the scope has, each by its first passage."""
    hits = _hits(scope, _FIRSTS.format(check=scope.check), things=list(ids)) if ids else {}
    return {hit.id: hit for hit in hits.values()}


def chunks(scope: Scope, id: UUID) -> list[Hit]:
    """All the passages of a thing, in order."""
    return list(_read(scope, f"thing_id = %(thing)s AND {scope.check} ORDER BY chunk", thing=id).values())


def of_ranking(scopes: Sequence[Scope], ranking: Ranking, chosen: np.ndarray, explain: bool) -> list[Hit]:
    """The hits for these places among a ranking's candidates, with their scores."""
    passages = ranking.passages.take(chosen)
    known: dict[int, Hit] = {}
    for scope in scopes:
        known |= by_id(scope, of_scope(passages, scope.number)["id"].tolist())
    hits: dict[tuple[str, UUID], Hit] = {}
    statements, later = scoring.best_sentences(ranking), successors.sure(ranking.evidence)
    columns = chosen, passages["id"], ranking.scores[chosen].round(6), ranking.related[chosen]
    for at, id, score, related in zip(*(column.tolist() for column in columns), strict=True):
        if hit := known.get(id):
            hit.score, hit.related, hit.place = score, related, at
            if id in statements:
                hit.statements = [hit.in_chunk(span) for span in statements[id]]
            if id in later and (successor := known.get(later[id])):
                hit.successor = successor.id
            if explain:
                hit.signals = {name: round(float(share[at]), 6) for name, share in ranking.shares.items()}
            if (best := hits.setdefault((hit.space, hit.id), hit)) is not hit:
                best.more = [*best.more, hit]
    return list(hits.values())


def newest(scope: Scope, limit: int) -> list[Hit]:
    which = f"{scope.where} AND {scope.awake} AND chunk = 0 ORDER BY time DESC, seq DESC LIMIT %(limit)s"
    return list(_hits(scope, which, limit=limit).values())


def _hits(scope: Scope, which: str, **params: object) -> dict[int, Hit]:
    return _with_disputes(scope, _read(scope, which, **params))


def _with_disputes(scope: Scope, hits: dict[int, Hit]) -> dict[int, Hit]:
    if scope.several_writers:
        _note_disputes(scope, [hit for hit in hits.values() if _can_be_disputed(hit)])
    return hits


def _can_be_disputed(hit: Hit) -> bool:
    return hit.prompt.factual and not (hit.ended or hit.upcoming or hit.private or hit.archived)


def _note_disputes(scope: Scope, hits: Sequence[Hit]) -> None:
    """A rival that the filters leave out still disputes a claim, but is not served with it."""
    if not (links := _disputes(scope, hits)):
        return
    unfiltered = replace(scope, condition=scope.standing)
    found = _read(unfiltered, _FIRSTS.format(check=unfiltered.check), things=list(links))
    parties = {
        hit.id: hit for hit in sorted(found.values(), key=lambda hit: hit.seq) if _can_be_disputed(hit)
    }
    wanted = set(parties)
    if (filtered := scope.filtered()).condition.narrowed:
        found = _read(filtered, _FIRSTS.format(check=filtered.check), things=list(parties))
        wanted &= {hit.id for hit in found.values()}
    for hit in (*parties.values(), *(hit for hit in hits if hit.id in parties)):
        hit.disputed_by = [Rival(id, one.agent) for id, one in parties.items() if id in links[hit.id]]
    for hit in hits:
        dispute = {hit.id}
        for _ in range(DISPUTE_REACH):
            dispute |= {rival.id for id in dispute & parties.keys() for rival in parties[id].disputed_by}
        hit.rivals = [one for id, one in parties.items() if id in dispute and id in wanted and id != hit.id]


def _disputes(scope: Scope, hits: Sequence[Hit]) -> dict[UUID, set[UUID]]:
    """By each party to a dispute that these hits are in, those that contradict it."""
    links: dict[UUID, set[UUID]] = defaultdict(set)
    for kind in {hit.kind for hit in hits}:
        asked = fresh = {hit.id for hit in hits if hit.kind == kind}
        for _ in range(DISPUTE_REACH):
            pairs = list(kinds.registry[kind].disputes(scope.space, fresh, scope.moment)) if fresh else []
            for one, other in pairs:
                links[one].add(other)
                links[other].add(one)
            fresh = {id for pair in pairs for id in pair} - asked
            asked = asked | fresh
    return links


def _read(scope: Scope, which: str, **params: object) -> dict[int, Hit]:
    return _judged(scope, _parsed(scope, scope.rows(_HITS.format(which=which), **_params(scope), **params)))


def _params(scope: Scope) -> dict[str, object]:
    return {"has_statements": scope.has_statements or bool(scope.cached), "model": scope.model}


def _judged(scope: Scope, rows: Mapping[int, _Row]) -> dict[int, Hit]:
    """New hits, with what depends on who asks, and when."""
    hits = {}
    for id, (stored, valid_from, has_large_metadata, _) in rows.items():
        hit = hits[id] = stored.changed()
        hit.several_writers = scope.several_writers
        hit.ended = hit.ends_at is not None and hit.ends_at <= scope.moment
        hit.upcoming = valid_from is not None and valid_from > scope.moment
        if has_large_metadata:
            hit.metadata = _LargeMetadata(scope, hit.id)
    return hits


def _parsed(scope: Scope, rows: Sequence[tuple[Any, ...]]) -> dict[int, _Row]:
    found = {}
    for row in rows:
        id, kind, thing, time, memory_kind, external_id, session, speaker, entity, *rest = row
        tags, importance, seq, archived, traits, role, number, chunk, *rest = rest
        heading, entities, agent, confidence, private, readers, valid_from, ends_at, *rest = rest
        stated, header, whole, metadata, version = rest
        excerpt = bool(traits & Trait.EXCERPT.value)
        hit = Hit(
            kind=kind,
            id=thing,
            space=scope.space.name,
            text=chunk.strip() if excerpt else whole or chunk,
            time=time.astimezone(UTC),
            memory_kind=memory_kind,
            external_id=external_id,
            session=session,
            speaker=speaker,
            entity=entity,
            tags=tags or [],
            metadata=json.loads(metadata) if metadata else {},
            importance=importance,
            seq=seq,
            chunk=chunk.strip(),
            excerpt=excerpt,
            archived=archived,
            heading=heading,
            entities=entities or (),
            header=header or (whole if excerpt else None) or "",
            json=bool(traits & Trait.JSON.value),
            role=role,
            chunk_number=number,
            stated=stated or (),
            indent=len(chunk) - len(chunk.lstrip()),
            pieces=[Piece(number, 0, chunk.strip())] if excerpt else (),
            agent=agent,
            confidence=confidence,
            private=private,
            to=readers or (),
            ends_at=ends_at,
        )
        found[id] = _Row(hit, valid_from, metadata == "", version)
    return found
