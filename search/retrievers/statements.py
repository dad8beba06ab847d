"""Finds what a person has said to an assistant sentence by sentence, and what they said on it later.

Nothing here can tell that one statement ends another. So when a statement ranks high, later ones on its
subject are offered too, and the reader decides by their dates.
"""

from collections.abc import Sequence

import numpy as np

from search.models import Statement
from search.query.planning import Plan
from search.query.records import MOST_SCOPES, NEAR, STATEMENT, SUCCESSOR, joined, of_scope, places, project
from search.query.scopes import Scope
from search.query.vector import Probe
from search.ranking.candidates import NOTHING, Candidates
from search.ranking.evidence import PERSONAL_BONUS
from search.ranking.scoring import Ranking
from search.retrievers import keyword, later
from search.retrievers.base import Retriever
from search.text.english import traits

ANCHORS = 16  # the best hits, for which later statements are looked for; at most half the limit

_NEAREST = f"""
    SELECT {STATEMENT.sql} FROM (
        SELECT p.*, s.* FROM (
            SELECT *, distance - {PERSONAL_BONUS} * sqrt(personal) AS rank FROM (
                SELECT statement, passage_id, start, "end", {later.CHANCES},
                    embedding <#> %(vector)s::halfvec AS distance
                FROM ({later.NEWEST}) s OFFSET 0) s
            ORDER BY rank OFFSET 0) s,
        LATERAL (
            SELECT id, seq, thread, position FROM search_passage p
            WHERE id = s.passage_id AND role = 'user' AND {{check}} OFFSET 0) p
        ORDER BY rank LIMIT %(most)s) p
"""


class StatementRetriever(Retriever):
    def __init__(self, scopes: Sequence[Scope], plan: Plan) -> None:
        super().__init__(scopes, plan)
        self._looked_ahead = False

    def retrieve(self, found: Candidates) -> Candidates:
        probe, scopes = self.plan.vector.probe, [scope for scope in self.scopes if scope.has_statements]
        if not (probe and scopes):
            return NOTHING
        most = 2 * self.plan.depth
        near = joined(*(_nearest(one, probe, most) for one in scopes))
        return Candidates(places(near[: self.plan.depth] if len(scopes) == 1 else near), statements=near)

    def expand(self, ranking: Ranking) -> Candidates | None:
        probe, seen = self.plan.vector.probe, ranking.evidence
        if self._looked_ahead or not (probe and self.plan.weights.get("later")):
            return None
        self._looked_ahead = True
        if not (any(len(one.speakers) < 2 or one.has_statements for one in self.scopes) or seen.alone.any()):
            return None
        # With one speaker there is no dialogue, and each of their turns is a note.
        alone = np.array([len(scope.speakers) < 2 for scope in self.scopes])
        numbers = np.searchsorted(
            [scope.number for scope in self.scopes], seen.passages["thing"] % MOST_SCOPES
        )
        whole = (seen.alone | alone[numbers]) & (seen.passages["chunks"] == 1) & ~seen.with_assistant
        order = np.argsort(-seen.scores, kind="stable")
        best = order[: min(ANCHORS, (self.plan.request.limit + 1) // 2)]
        best = best[
            ranking.direct[best] & (whole[best] | (seen.statement["personal"][best] >= later.LEAST_PERSONAL))
        ]
        related = seen.passages.take(order[(whole & ranking.direct)[order]][: 2 * self.plan.depth])
        times_differ = len(related) and np.ptp(related["time"]) > later.APART_MICROSECONDS
        links = [SUCCESSOR.empty]
        for scope in self.scopes:
            own = best[seen.passages["thing"][best] % MOST_SCOPES == scope.number]
            if len(own) and (scope.has_statements or times_differ):
                asked = later.Asked(
                    seen.ids[own],
                    seen.statement["statement"][own],
                    of_scope(related, scope.number)["id"],
                    list(keyword.terms_of(scope, list(self.plan.words))),
                    list(keyword.terms_of(scope, traits.singled_out(self.plan.focus))),
                )
                links.append(later.find(scope, probe, asked))
        if not len(found := joined(*links)):
            return None
        stated = found["statement"] > 0
        return Candidates(
            places(found),
            cosines=project(found.compress(~stated), NEAR),
            statements=project(found.compress(stated), STATEMENT),
            successors=found,
        )


def _nearest(scope: Scope, probe: Probe, most: int) -> np.ndarray:
    if not scope.cached:
        statement, least = _NEAREST.format(check=scope.check), 0 if scope.small else later.LARGE_PERSONAL
        return STATEMENT.read(
            scope.rows(statement, vector=probe.vector, model=probe.model, least=least, most=most)
        )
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
