"""Finds passages of the periods that a query names, or that tell of them, however far from the query."""

from datetime import UTC, datetime

import numpy as np

from search.query.planning import Plan
from search.query.records import NEAR, joined, places
from search.query.scopes import Scope
from search.ranking.candidates import NOTHING, Candidates
from search.retrievers import semantic
from search.retrievers.base import Retriever

REACH = 3000  # the newest passages of the periods that are compared with the query

_WITHIN = """
    SELECT p.* FROM unnest(%(starts)s::timestamptz[], %(ends)s::timestamptz[]) AS period (since, until),
    LATERAL (
        SELECT id, seq, thread, position FROM search_passage p
        WHERE {where} AND p.time >= since AND p.time < until ORDER BY time DESC LIMIT %(reach)s) p
    LIMIT %(reach)s
"""
_TOLD = """
    SELECT id, seq, thread, position FROM search_passage p
    WHERE {where} AND told && %(days)s::datemultirange ORDER BY time DESC LIMIT %(reach)s
"""
_WITHOUT_VECTOR = f"SELECT {NEAR.sql} FROM (SELECT *, 'NaN'::float8 AS distance FROM ({{passages}}) p) p"
_EVER, _NEVER = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)


class PeriodRetriever(Retriever):
    def retrieve(self, found: Candidates) -> Candidates:
        if not (self.plan.windows and self.plan.mode == "hybrid"):
            return NOTHING
        dated = joined(*(_in_periods(scope, self.plan) for scope in self.scopes))
        return Candidates(places(dated), dated)


def _in_periods(scope: Scope, plan: Plan) -> np.ndarray:
    """The nearest within the periods; without a vector, the newest."""
    probe = plan.vector.probe
    scope.notes["period"] = "nearest" if probe else "newest"
    windows = sorted(plan.windows, key=lambda window: window.margin)
    passages = f"({_WITHIN}) UNION ({_TOLD})".format(where=scope.where)
    bounds = {
        "days": plan.days,
        "starts": [one.start or _EVER for one in windows],
        "ends": [one.end or _NEVER for one in windows],
    }
    if probe:
        return semantic.among(scope, probe, passages, plan.depth, reach=REACH, **bounds)
    return NEAR.read(scope.rows(_WITHOUT_VECTOR.format(passages=passages), reach=plan.depth, **bounds))
