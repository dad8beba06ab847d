"""What retrievers hand to the ranking."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from search.query import records
from search.query.arrays import find
from search.query.planning import Plan
from search.query.records import NEAR, PLACE, POSTING, STATEMENT, SUCCESSOR, joined
from search.query.scopes import Scope
from search.ranking import bm25


@dataclass(frozen=True)
class Postings:
    """Which passages of one scope hold which words of the query."""

    records: np.ndarray  # of the layout POSTING: one for each passage and word
    frequencies: np.ndarray  # for each word, how many passages hold it
    asked: Sequence[int] = ()  # the places in the query of the words that were looked for


class TermCounts:
    """The postings of all scopes as one matrix. Their statistics are added up, so that scores compare."""

    def __init__(self, plan: Plan, scopes: Sequence[Scope], found: Sequence[Postings]) -> None:
        self.found = found
        postings = joined(POSTING.empty, *(one.records for one in found))
        self.passages = records.distinct(postings)
        rows = find(self.passages["id"], postings["id"])
        weights = np.array(list(plan.words.values()) or [1.0])
        self._counts = np.zeros((len(self.passages), len(weights)))
        np.maximum.at(self._counts, (rows, postings["word"]), postings["count"])
        self._asked = sorted({at for one in found for at in one.asked})
        total = sum(scope.passages for scope in scopes)
        frequencies = sum((one.frequencies for one in found), np.zeros(len(weights)))
        self._weights = weights * bm25.idf(total, frequencies)
        if self._asked:  # stop words are in no passage, and must not count against its coverage
            self._weights *= np.bincount(self._asked, minlength=len(weights))
        self._average_length = sum(scope.average_length * scope.passages for scope in scopes) / max(total, 1)

    def scorer(self, at: np.ndarray) -> bm25.Matches:
        """`at` are the slots of `passages`."""
        return bm25.Matches(at, self._counts, self._weights, self._average_length)

    def share_held(self, id: int) -> float:
        """The share of the query's terms that one passage holds itself."""
        held = self._counts[self.passages["id"] == id][:, self._asked] > 0
        return np.count_nonzero(held) / held.size if held.size else 0.0


@dataclass(frozen=True)
class Candidates:
    """What one retriever found. Adding those of two retrievers gives what both found."""

    # The passages that are to be scored, together with their neighbours.
    passages: np.ndarray = field(default_factory=lambda: PLACE.empty)
    # The cosines that are known, of these or any other passages.
    cosines: np.ndarray = field(default_factory=lambda: NEAR.empty)
    terms: TermCounts | None = None
    # By name, a value from 0 to 1 for some passages, by id. A signal of that name usually reads it.
    credits: Mapping[str, Mapping[int, float]] = field(default_factory=dict)
    # Sentences of these passages that are near the query, and the links from earlier to later statements.
    statements: np.ndarray = field(default_factory=lambda: STATEMENT.empty)
    successors: np.ndarray = field(default_factory=lambda: SUCCESSOR.empty)

    def __add__(self, later: "Candidates") -> "Candidates":
        if later is NOTHING or self is NOTHING:
            return self if later is NOTHING else later
        credits: dict[str, dict[int, float]] = defaultdict(dict)
        for name, by_id in (*self.credits.items(), *later.credits.items()):
            credits[name].update(by_id)
        return Candidates(
            joined(self.passages, later.passages),
            joined(self.cosines, later.cosines),
            later.terms or self.terms,
            dict(credits),
            joined(self.statements, later.statements),
            joined(self.successors, later.successors),
        )

    def credit(self, name: str, ids: np.ndarray) -> np.ndarray:
        by_id = self.credits.get(name)
        return np.array([by_id.get(id, 0.0) for id in ids.tolist()]) if by_id else np.zeros(len(ids))

    def ids_in(self, scope: Scope) -> list[int]:
        """Every passage of the scope that is offered, or whose cosine is known."""
        return records.of_scope(records.places(self.passages, self.cosines), scope.number)["id"].tolist()


NOTHING = Candidates()
