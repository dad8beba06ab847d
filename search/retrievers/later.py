"""For some statements, finds those that were made after them on a like subject.

A short text that stands alone, such as a memory, is a statement as a whole, and has the number 0.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from search import sql
from search.models import Statement
from search.query.arrays import is_among
from search.query.cached_space import STATEMENT_REACH, Subject, Visible, hashed
from search.query.records import SUCCESSOR
from search.query.scopes import Scope
from search.query.vector import Probe
from search.ranking.evidence import PERSONAL_BONUS
from search.ranking.successors import CHANGE_BONUS

SUCCESSORS = 4  # for each statement
LEAST_LIKENESS = 0.12
LEAST_PERSONAL = 0.01
LARGE_PERSONAL = 0.3  # in a large space, sentences that are less likely to be statements are passed over
APART = timedelta(minutes=10)  # memories that were stored closer together than this are no change of mind
APART_MICROSECONDS = APART // timedelta(microseconds=1)

CHANCES = ", ".join(Statement.CHANCES)
NEWEST = f"""
    SELECT id AS statement, passage_id, start, "end", {CHANCES}, embedding FROM search_statement
    WHERE space_id = %(space)s AND model = %(model)s AND personal >= %(least)s
    ORDER BY id DESC LIMIT {STATEMENT_REACH}
"""
_WHOLE = """
    SELECT 0, passage_id, 0, 0, 1, 0, 0, 0, 0, embedding FROM search_vector
    WHERE passage_id = ANY(%(whole)s) AND model = %(model)s
"""
# `restates`: it repeats most of what the earlier one says beyond the query, as "I left Acme" does.
# `named` are the query's names and numbers that the earlier one has. Bob's locker is no news of Ann's.
_LATER = f"""
    WITH pool AS MATERIALIZED (({NEWEST}) UNION ALL {_WHOLE}),
    earlier AS (
        SELECT p.id, p.time, p.seq, p.speaker, p.entity, p.entities, s.embedding,
            s.statement > 0 AS is_turn,
            tsvector_to_array(ts_delete(p.terms, %(asked)s::text[])) AS answer,
            ARRAY(SELECT unnest(tsvector_to_array(p.terms))
                INTERSECT SELECT unnest(%(named)s::text[])) AS named
        FROM unnest(%(passages)s::bigint[], %(statements)s::bigint[]) AS wanted (passage_id, statement)
        JOIN pool s USING (passage_id, statement) JOIN search_passage p ON p.id = s.passage_id)
    SELECT {SUCCESSOR.sql} FROM earlier, LATERAL (
        SELECT p.*, s.*, earlier.id AS anchor, repeats AND same_names AS restates,
            s.embedding <#> %(vector)s::halfvec AS distance
        FROM (
            SELECT * FROM (SELECT *, -(embedding <#> earlier.embedding) AS likeness FROM pool OFFSET 0) s
            WHERE likeness >= {LEAST_LIKENESS}
            ORDER BY likeness * (1 + {CHANGE_BONUS} * change) + {PERSONAL_BONUS} * sqrt(personal) DESC
            OFFSET 0) s,
        LATERAL (
            SELECT id, seq, thread, position, time > earlier.time + %(apart)s AS apart,
                tsvector_to_array(terms) @> earlier.named AS same_names,
                2 * (length(terms) - length(ts_delete(terms, earlier.answer)))
                    > cardinality(earlier.answer) AS repeats
            FROM search_passage p
            WHERE id = s.passage_id AND (time, seq) > (earlier.time, earlier.seq)
                AND (speaker = earlier.speaker) IS NOT FALSE AND (entity = earlier.entity) IS NOT FALSE
                AND (entities && earlier.entities) IS NOT FALSE AND {{check}} OFFSET 0) p
        WHERE earlier.is_turn OR (apart AND same_names) LIMIT {SUCCESSORS}) p
"""


@dataclass(frozen=True)
class Asked:
    """Of one scope."""

    passages: np.ndarray  # the ids of the passages of the earlier statements
    statements: np.ndarray  # and of those statements
    whole: np.ndarray  # the ids of the passages that count as a statement as a whole
    terms: Sequence[str]  # of the query
    named: Sequence[str]  # those of them that are names or numbers


def find(scope: Scope, probe: Probe, asked: Asked) -> np.ndarray:
    """Records of the layout SUCCESSOR."""
    if scope.cached:
        return _find_cached(scope.cached, probe, asked)
    rows = scope.rows(
        _LATER.format(check=scope.check),
        vector=probe.vector,
        model=probe.model,
        least=LEAST_PERSONAL if scope.small else LARGE_PERSONAL,
        passages=sql.integers(asked.passages.tolist()),
        statements=sql.integers(asked.statements.tolist()),
        whole=sql.integers(asked.whole.tolist()),
        asked=list(asked.terms),
        named=list(asked.named),
        apart=APART,
    )
    return SUCCESSOR.read(rows)


def _pool(cached: Visible, whole: np.ndarray) -> dict[str, np.ndarray]:
    """The columns of all statements that take part. `row` is the place of each one's passage."""
    space, parts = cached.space, []
    if len(rows := space.statement_rows):
        wanted = space.statements["personal"] >= LEAST_PERSONAL
        parts.append(
            {name: column[wanted] for name, column in space.statements.items()} | {"row": rows[wanted]}
        )
    if len(rows := space.vector_rows):
        wanted = is_among(space.vectors["passage"], whole)
        own = {name: space.vectors[name][wanted] for name in ("passage", "embedding")} | {"row": rows[wanted]}
        zeros = np.zeros(len(own["row"]), np.int32)
        parts.append(
            dict.fromkeys(("id", "start", "end", *Statement.CHANCES), zeros) | own | {"personal": zeros + 1}
        )
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]} if parts else {}


def _find_cached(cached: Visible, probe: Probe, asked: Asked) -> np.ndarray:
    """As `_LATER`."""
    if not (pool := _pool(cached, asked.whole)):
        return SUCCESSOR.empty
    own, rows = cached.space.passages, pool["row"]
    numbers = enumerate(zip(pool["passage"].tolist(), pool["id"].tolist(), strict=True))
    place_of = {key: at for at, key in numbers}
    wanted = zip(asked.passages.tolist(), asked.statements.tolist(), strict=True)
    anchors = np.array([place_of[key] for key in wanted if key in place_of], dtype=int)

    likeness = np.vecdot(pool["embedding"][anchors, None], pool["embedding"])  # `@` may start threads
    gap = own["time"][rows] - own["time"][rows[anchors], None]
    is_after = (gap > 0) | ((gap == 0) & (own["thing"][rows] > own["thing"][rows[anchors], None]))
    fits = is_after & (likeness >= LEAST_LIKENESS) & cached.allowed[rows]
    fits &= (pool["id"][anchors, None] > 0) | (gap > APART_MICROSECONDS)
    merit = likeness * (1 + CHANGE_BONUS * pool["change"]) + PERSONAL_BONUS * np.sqrt(pool["personal"])

    links: list[tuple[int, int, bool]] = []  # the number of the anchor, the later's place, and `restates`
    query_terms, names = set(hashed(asked.terms)), set(hashed(asked.named))
    for number, anchor in enumerate(anchors.tolist()):
        earlier, enough = rows[anchor], len(links) + SUCCESSORS
        terms = cached.space.terms_of(earlier)
        answer, named, fitting = terms - query_terms, terms & names, fits[number].nonzero()[0]
        for at in fitting[(-merit[number, fitting]).argsort()].tolist():
            if _may_share_subject(own["subject"][earlier], own["subject"][rows[at]]):
                terms = cached.space.terms_of(rows[at])
                if (same_names := named <= terms) or pool["id"][anchor]:
                    links.append((number, at, same_names and 2 * len(terms & answer) > len(answer)))
            if len(links) == enough:
                break
    if not links:
        return SUCCESSOR.empty
    of_anchor, later, restates = map(np.array, zip(*links, strict=True))
    return cached.records(
        SUCCESSOR,
        rows[later],
        cosine=probe.cosines(pool["embedding"][later]),
        statement=pool["id"][later],
        anchor=pool["passage"][anchors[of_anchor]],
        likeness=likeness[of_anchor, later],
        restates=restates,
        **{name: pool[name][later] for name in ("start", "end", *Statement.CHANCES)},
    )


def _may_share_subject(one: Subject, other: Subject) -> bool:
    """What either of them leaves open speaks for neither side."""
    return (
        (None in (one.speaker, other.speaker) or one.speaker == other.speaker)
        and (None in (one.entity, other.entity) or one.entity == other.entity)
        and (
            one.entities is None or other.entities is None or not set(one.entities).isdisjoint(other.entities)
        )
    )
