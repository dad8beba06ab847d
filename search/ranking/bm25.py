"""BM25 for passages that are read in the context of their thread. Pure."""

from dataclasses import dataclass

import numpy as np

from search.query.arrays import find
from search.ranking.slots import look_up, thread_of

K1, B = 0.9, 0.4
# What a passage gains of the term counts of the one so many places away.
CONTEXT = {-2: 0.2, -1: 0.5, 1: 0.25, 2: 0.2}
OWN_CONTEXT = 1 + sum(CONTEXT.values())  # for a passage with no neighbours
_STEPS, _SHARES = np.array([0, *CONTEXT])[:, None], np.array(list(CONTEXT.values()))
THREAD_K1, THREAD_B = 1.2, 0.75


def idf(total: float, holding: np.ndarray) -> np.ndarray:
    return np.log1p((np.maximum(total - holding, 0) + 0.5) / (holding + 0.5))


@dataclass(frozen=True)
class Matches:
    """The passages that hold a word of the query."""

    slots: np.ndarray
    counts: np.ndarray  # a row for each passage, a column for each word
    weights: np.ndarray  # of each word: its idf, times its weight in the query
    average_length: float

    def in_context(self, slots: np.ndarray, own_context: np.ndarray, solitary: np.ndarray) -> np.ndarray:
        """The term counts of any passages, be they matches or only near one.

        With `own_context` its own words stand in for its neighbours'. A `solitary` one gains none of theirs.
        """
        near = look_up(self.slots, self.counts, slots + _STEPS)
        theirs = (_SHARES @ near[1:].reshape(len(CONTEXT), near[0].size)).reshape(near[0].shape)
        return near[0] * np.where(own_context, OWN_CONTEXT, 1)[:, None] + theirs * ~solitary[:, None]

    def coverage(self, counts: np.ndarray) -> np.ndarray:
        return (counts > 0) @ self.weights / (self.weights.sum() or 1)

    def score(self, counts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        damping = K1 * (1 - B + B * lengths / max(self.average_length, 1))
        return (counts / (counts + damping[:, None])) @ self.weights

    def score_threads(self, slots: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """BM25 of the whole thread of each passage. `sizes` are those threads' lengths against the usual."""
        threads = thread_of(self.slots)
        totals = np.zeros((len(threads) + 1, self.counts.shape[1]))
        np.add.at(totals, find(threads, threads), self.counts)
        counts = totals.take(find(threads, thread_of(slots)), axis=0)
        damping = THREAD_K1 * (1 - THREAD_B + THREAD_B * sizes)
        return (counts / (counts + damping[:, None])) @ self.weights
