"""Finds the passages nearest to the query's vector.

Exact or HNSW is chosen here and never by the planner, which would use the index for a small space in a large
table and miss most of its neighbours.
"""

import logging
from collections.abc import Sequence
from contextlib import nullcontext

import numpy as np
from django.db import DataError, InternalError, connection, transaction

from search import embedding, sql
from search.index.hnsw import EXACT_VECTORS, condemn
from search.query.cached_space import Visible
from search.query.records import MOST_SCOPES, NEAR, count_things, first_things, joined, places
from search.query.scopes import Scope
from search.query.vector import Probe
from search.ranking import scaling
from search.ranking.candidates import NOTHING, Candidates
from search.retrievers.base import Retriever

logger = logging.getLogger(__name__)

# How many candidates a search in HNSW keeps. It takes more to be as sure in a larger space: 450 in a million.
LEAST_EF, MOST_EF, EF_PER_ROOT = 300, 1000, 0.45
MORE_ROUNDS = 3  # when the chunks of a few long things take all the places


_REPLY = "(p.role IN ('assistant', 'tool'))"
DISTANCE = "embedding <#> %(vector)s::halfvec"  # of unit vectors: minus the cosine
# Passages are looked up in order of distance, until enough of them meet the condition.
_NEAREST = f"""
    SELECT {NEAR.sql} FROM (
        SELECT p.*, distance FROM ({{vectors}} OFFSET 0) v, LATERAL (
            SELECT id, seq, thread, position FROM search_passage p
            WHERE id = v.passage_id AND {{check}} AND seq <> ALL(%(seen)s::bigint[]) OFFSET 0) p
        ORDER BY distance LIMIT %(most)s) p
"""
_EXACT = f"SELECT passage_id, ({DISTANCE}) + 0 AS distance FROM search_vector WHERE {{which}} ORDER BY 2"
_APPROXIMATE = """
    SELECT passage_id, embedding::halfvec({dimensions}) <#> %(vector)s::halfvec({dimensions}) AS distance
    FROM search_vector WHERE model = %(model)s AND indexed AND space_id + 0 = %(space)s ORDER BY 2
"""
_THROUGH_HNSW = """
    SET LOCAL hnsw.ef_search = %(ef)s; SET LOCAL hnsw.iterative_scan = relaxed_order;
    SET LOCAL enable_sort = off; {statement}; SET LOCAL enable_sort = DEFAULT
"""
_INDEXED = """
    SELECT coalesce(sum(passages), 0) FROM search_spaceindex WHERE %(model)s = ANY(approximate_models)
"""
_OF_PASSAGES = f"""
    SELECT {NEAR.sql} FROM (
        SELECT p.*, distance FROM ({{passages}}) p, LATERAL (
            SELECT {DISTANCE} AS distance FROM search_vector
            WHERE passage_id = p.id AND model = %(model)s OFFSET 0) v
        ORDER BY distance LIMIT %(most)s) p
"""


class SemanticRetriever(Retriever):
    """Offers the nearest passages, and gives the cosines of twice as many."""

    def retrieve(self, found: Candidates) -> Candidates:
        plan = self.plan
        if not (probe := plan.vector.probe):
            return NOTHING
        most = max(scaling.SCALED_OVER, 2 * plan.request.limit)
        try:
            # An assistant writes ten times as much as a person, so each has a share of its own.
            near = joined(*(nearest(_by_role(scope, False), probe, most) for scope in self.scopes))
            replying = [_by_role(scope, True) for scope in self.scopes if scope.has_assistant]
            replies = joined(NEAR.empty, *(nearest(one, probe, most // 3) for one in replying))
        except DataError:
            model = embedding.model_name()
            logger.warning("The model %s now gives vectors of another size than those stored.", model)
            plan.vector.discard()
            return NOTHING
        near = near.take(np.argsort(-near["cosine"], kind="stable"))
        offered = places(near[: plan.depth], first_things(near, plan.depth), replies)
        return Candidates(offered, joined(near, replies))


def _by_role(scope: Scope, replies: bool) -> Scope:
    """What assistants and tools said, or else all the rest."""
    if not scope.has_assistant:
        return scope
    part = scope.where_also(_REPLY if replies else f"{_REPLY} IS NOT TRUE")
    part.cached = scope.cached and scope.cached.where(scope.cached.space.passages["by_assistant"] == replies)
    return part


def nearest(scope: Scope, probe: Probe, most: int) -> np.ndarray:
    found = latest = _nearest(scope, probe, most, [])
    for _ in range(MORE_ROUNDS):
        if len(latest) < most or count_things(found) >= most // 2:
            break
        latest = _nearest(scope, probe, most, np.unique(found["thing"] // MOST_SCOPES).tolist())
        found = joined(found, latest)
    return found


def among(scope: Scope, probe: Probe, passages: str, most: int, **params: object) -> np.ndarray:
    """The nearest of the passages that a statement selects."""
    statement = _OF_PASSAGES.format(passages=passages)
    return NEAR.read(scope.rows(statement, vector=probe.vector, model=probe.model, most=most, **params))


def of_ids(scope: Scope, probe: Probe, ids: np.ndarray) -> np.ndarray:
    passages = "SELECT id, seq, thread, position FROM search_passage WHERE id = ANY(%(ids)s)"
    return among(scope, probe, passages, len(ids), ids=sql.integers(ids.tolist()))


def _suits_hnsw(scope: Scope, model: str) -> bool:
    """All large spaces share the index, so a search in it also passes the vectors of the others.

    For a space with a tenth of them it takes ten times as long, and an exact search may then be quicker.
    """
    if model not in scope.approximate_models or scope.small or scope.passages <= EXACT_VECTORS.value:
        return False
    [(indexed,)] = scope.rows(_INDEXED, model=model)
    return scope.passages**2 > EXACT_VECTORS.value * indexed


def _nearest_cached(cached: Visible, probe: Probe, most: int, seen: Sequence[int]) -> np.ndarray:
    rows = cached.space.vector_rows
    if not len(rows):
        return NEAR.empty
    if seen:
        cached = cached.where(~np.isin(cached.space.passages["thing"] // MOST_SCOPES, seen))
    cosines, allowed = probe.cosines(cached.space.vectors["embedding"]), cached.allowed[rows].nonzero()[0]
    best = allowed[(-cosines[allowed]).argsort()[:most]]
    return cached.records(NEAR, rows[best], cosine=cosines[best])


def _nearest(scope: Scope, probe: Probe, most: int, seen: Sequence[int]) -> np.ndarray:
    if scope.cached:
        scope.notes["semantic"] = "exact"
        return _nearest_cached(scope.cached, probe, most, seen)

    ef = min(max(LEAST_EF, round(EF_PER_ROOT * scope.passages**0.5)), MOST_EF)

    def ask(vectors: str, form: str = "{statement}") -> np.ndarray:
        statement = form.format(statement=_NEAREST.format(vectors=vectors, check=scope.check))
        return NEAR.read(
            scope.rows(
                statement, vector=probe.vector, model=probe.model, most=most, seen=sql.integers(seen), ef=ef
            )
        )

    in_space = "space_id = %(space)s AND model = %(model)s"
    if _suits_hnsw(scope, probe.model):
        try:
            with transaction.atomic() if connection.in_atomic_block else nullcontext():
                indexed = ask(_APPROXIMATE.format(dimensions=len(probe.numbers)), _THROUGH_HNSW)
        except (DataError, InternalError):
            found = ask(_EXACT.format(which=in_space))  # raises too if the vectors are at fault
            scope.notes["semantic"] = "exact"
            condemn(probe.model)
            return found
        if len(indexed) == most:  # else the scan gave up before it found enough that meet the condition
            scope.notes["semantic"] = "hnsw"
            found = joined(indexed, ask(_EXACT.format(which=f"{in_space} AND NOT indexed")))
            return found[np.argsort(-found["cosine"], kind="stable")[:most]]
    scope.notes["semantic"] = "exact"
    by_id = "passage_id = ANY(%(scope_ids)s) AND model = %(model)s"
    return ask(_EXACT.format(which=in_space if scope.ids is None else by_id))
