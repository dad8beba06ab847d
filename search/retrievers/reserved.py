"""Finds the best of the things for which a request has reserved places, however many others are better."""

import numpy as np

from search.query import records
from search.query.records import PLACE
from search.query.scopes import Scope
from search.query.types import Reserved
from search.ranking.candidates import NOTHING, Candidates
from search.retrievers import semantic
from search.retrievers.base import Retriever

REACH = 3000  # the newest of those things that are compared with the query

_PASSAGES = """
    SELECT id, seq, thread, position FROM search_passage p
    WHERE p.thing_id IN ({things}) AND {check} ORDER BY time DESC LIMIT {reach}
"""


class ReservedRetriever(Retriever):
    def retrieve(self, found: Candidates) -> Candidates:
        reserved, more = self.plan.request.reserved, NOTHING
        for scope in self.scopes:
            if reserved:
                more += self._best(scope, reserved, found)
        return more

    def _best(self, scope: Scope, reserved: Reserved, found: Candidates) -> Candidates:
        """The nearest in meaning, and the newest that hold a word of the query."""
        (things, params), depth = reserved.among, self.plan.depth
        passages = _PASSAGES.format(things=things, check=scope.check, reach=REACH)
        every = PLACE.read(scope.rows(f"SELECT {PLACE.sql} FROM ({passages}) p", **params))
        matching = every[np.isin(every["id"], found.terms.passages["id"] if found.terms else ())]
        probe, near = self.plan.vector.probe, records.NEAR.empty
        if probe and len(every):
            near = semantic.among(scope, probe, passages, depth, **params)
        credits = dict.fromkeys(every["id"].tolist(), 1.0)
        return Candidates(records.places(near, matching[:depth]), near, credits={"reserved": credits})
