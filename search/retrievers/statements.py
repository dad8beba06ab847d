"""Finds what a person has said to an assistant sentence by sentence, and what they said on it later.

Nothing here can tell that one statement ends another. So when a statement ranks high, later ones on its
subject are offered too, and the reader decides by their dates.
"""

from collections.abc import Sequence
from datetime import timedelta

import numpy as np

from search import sql
from search.models import Statement
from search.query.cached_space import STATEMENT_REACH
from search.query.planning import Plan
from search.query.records import MOST_SCOPES, NEAR, STATEMENT, SUCCESSOR, joined, of_scope, places, project
from search.query.scopes import Scope
from search.query.vector import Probe
from search.ranking.candidates import Candidates
from search.ranking.evidence import PERSONAL_BONUS
from search.ranking.scoring import Ranking
from search.ranking.successors import CHANGE_BONUS
from search.retrievers import keyword
from search.retrievers.base import Retriever
from search.text.english import traits

LARGE_PERSONAL = 0.3  # in a large space, sentences that are less likely to be statements are passed over
ANCHORS = 16  # the best hits, for which later statements are looked for; at most half the limit
SUCCESSORS = 4  # for each of them
LEAST_LIKENESS = 0.12
LEAST_PERSONAL = 0.01
APART = timedelta(minutes=10)  # memories that were stored closer together than this are no change of mind

_CHANCES = ", ".join(Statement.CHANCES)
_NEWEST = f"""
    SELECT id AS statement, passage_id, start, "end", {_CHANCES}, embedding FROM search_statement
    WHERE space_id = %(space)s AND model = %(model)s AND personal >= %(least)s
    ORDER BY id DESC LIMIT %(reach)s
"""
_NEAREST = f"""
    SELECT {STATEMENT.sql} FROM (
        SELECT p.*, s.* FROM (
            SELECT *, distance - {PERSONAL_BONUS} * sqrt(personal) AS rank FROM (
                SELECT statement, passage_id, start, "end", {_CHANCES},
                    embedding <#> %(vector)s::halfvec AS distance
                FROM ({_NEWEST}) s OFFSET 0) s
            ORDER BY rank OFFSET 0) s,
        LATERAL (
            SELECT id, seq, thread, position FROM search_passage p
            WHERE id = s.passage_id AND role = 'user' AND {{check}} OFFSET 0) p
        ORDER BY rank LIMIT %(most)s) p
"""
# A short text that stands alone, such as a memory, is a statement as a whole.
_WHOLE = """
    SELECT 0, passage_id, 0, 0, 1, 0, 0, 0, 0, embedding FROM search_vector
    WHERE passage_id = ANY(%(whole)s) AND model = %(model)s
"""
# `restates`: it repeats most of what the earlier one says beyond the query, as "I left Acme" does.
# `named` are the query's names and numbers that the earlier one has. Bob's locker is no news of Ann's.
_LATER = f"""
    WITH pool AS MATERIALIZED (({_NEWEST}) UNION ALL {_WHOLE}),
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


class StatementRetriever(Retriever):
    def __init__(self, scopes: Sequence[Scope], plan: Plan) -> None:
        super().__init__(scopes, plan)
        self._looked_ahead = False

    def retrieve(self, found: Candidates) -> Candidates:
        probe, scopes = self.plan.vector.probe, [scope for scope in self.scopes if scope.has_statements]
        if not (probe and scopes):
            return Candidates()
        most = 2 * self.plan.depth
        near = joined(*(_nearest(one, probe, most) for one in scopes))
        return Candidates(places(near[: self.plan.depth] if len(scopes) == 1 else near), statements=near)

    def expand(self, ranking: Ranking) -> Candidates | None:
        probe, seen = self.plan.vector.probe, ranking.evidence
        if self._looked_ahead or not (probe and self.plan.weights.get("later")):
            return None
        self._looked_ahead = True
        # With one speaker there is no dialogue, and each of their turns is a note.
        alone = np.array([len(scope.speakers) < 2 for scope in self.scopes])
        numbers = np.searchsorted(
            [scope.number for scope in self.scopes], seen.passages["thing"] % MOST_SCOPES
        )
        whole = (seen.alone | alone[numbers]) & (seen.passages["chunks"] == 1) & ~seen.with_assistant
        order = np.argsort(-seen.scores, kind="stable")
        best = order[: min(ANCHORS, (self.plan.request.limit + 1) // 2)]
        best = best[
            ranking.direct[best] & (whole[best] | (seen.statement["personal"][best] >= LEAST_PERSONAL))
        ]
        related = seen.passages[order[(whole & ranking.direct)[order]][: 2 * self.plan.depth]]
        times_differ = len(related) and np.ptp(related["time"]) > APART // timedelta(microseconds=1)
        later = [SUCCESSOR.empty]
        for scope in self.scopes:
            own = best[seen.passages["thing"][best] % MOST_SCOPES == scope.number]
            if len(own) and (scope.has_statements or times_differ):
                rows = _rows(
                    _LATER,
                    scope,
                    probe,
                    LEAST_PERSONAL,
                    passages=sql.integers(seen.passages["id"][own].tolist()),
                    statements=sql.integers(seen.statement["statement"][own].tolist()),
                    whole=sql.integers(of_scope(related, scope.number)["id"].tolist()),
                    asked=list(keyword.terms_of(scope, list(self.plan.words))),
                    named=list(keyword.terms_of(scope, traits.singled_out(self.plan.focus))),
                    apart=APART,
                )
                later.append(SUCCESSOR.read(rows))
        if not len(found := joined(*later)):
            return None
        stated = found["statement"] > 0
        return Candidates(
            places(found),
            cosines=project(found[~stated], NEAR),
            statements=project(found[stated], STATEMENT),
            successors=found,
        )


def _nearest(scope: Scope, probe: Probe, most: int) -> np.ndarray:
    if not scope.cached:
        return STATEMENT.read(_rows(_NEAREST, scope, probe, 0, most=most))
    space = scope.cached.space
    if not len(rows := space.statement_rows):
        return STATEMENT.empty
    every, cosines = space.statements, probe.cosines(space.statements["embedding"])
    allowed = scope.cached.where(space.passages["by_user"]).allowed[rows].nonzero()[0]
    best = allowed[(-cosines - PERSONAL_BONUS * np.sqrt(every["personal"]))[allowed].argsort()[:most]]
    own = {name: every[name][best] for name in ("start", "end", *Statement.CHANCES)}
    return scope.cached.records(
        STATEMENT, rows[best], cosine=cosines[best], statement=every["id"][best], **own
    )


def _rows(statement: str, scope: Scope, probe: Probe, least: float, **params: object) -> list[tuple[bytes]]:
    least = least if scope.small else max(least, LARGE_PERSONAL)
    shared = {"vector": probe.vector, "model": probe.model, "least": least, "reach": STATEMENT_REACH}
    return scope.rows(statement.format(check=scope.check), **shared, **params)
