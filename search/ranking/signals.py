"""The signals, each from 0 to 1, whose weighted sum is a passage's score. Pure.

To add one, add an entry to `SIGNALS`. `python -m benchmarks.fit_weights` fits the weights.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from search.ranking import successors
from search.ranking.scaling import of_best
from search.ranking.slots import REACH, highest, position_of
from search.text.english.traits import Trait

if TYPE_CHECKING:  # so that the benchmarks can read the weights without Django
    from search.query.planning import Plan
    from search.ranking.evidence import Evidence

VARIED = 4  # better passages of its thread, after which one has no `variety` left
# What a passage with no neighbours takes of its own cosine in place of theirs.
OWN_ANSWER, OWN_CONTEXT = 0.5, 0.5
# The answers to a question that wants several lie in many threads, and seldom repeat its words.
SEVERAL_KEYWORD = 0.6
TOLD_PERIOD = 0.8
LATER_WEIGHT = 20.0  # more than any lag, so that `later` can make up all of one
WHOLE_PERIOD_WEIGHT = 12.0  # of `period`, for a query that names a period and nothing else


@dataclass(frozen=True)
class Signal:
    name: str
    weight: float
    help: str  # shown by the playground and the reference
    measure: Callable[[Evidence], np.ndarray] | None  # None: the reranker measures it, from the texts
    hybrid_only: bool = False  # it takes no part in the mode `keyword`


def _keyword(seen: Evidence) -> np.ndarray:
    return seen.keyword * (SEVERAL_KEYWORD if seen.plan.asks_several else 1)


def _session(seen: Evidence) -> np.ndarray:
    # When the real match stands alone, the best thread may be a weak one: it counts as far as it is strong.
    threads = of_best(np.where(seen.alone, 0, seen.thread_bm25)) * seen.keyword[~seen.alone].max(initial=0)
    own = np.maximum(threads, seen.own_context * seen.keyword)
    return own * ~seen.with_assistant * (not seen.plan.asks_several)


def _semantic(seen: Evidence) -> np.ndarray:
    return np.nan_to_num(seen.cosines) if seen.plan.mode == "semantic" else seen.nearness


def _answer(seen: Evidence) -> np.ndarray:
    question = seen.before(seen.nearness * seen.has(Trait.QUESTION))
    if seen.has_assistant:
        between_people = question * ~seen.with_assistant
        question = np.where(seen.by_assistant, seen.best_of_turn_before(seen.nearness), between_people)
    return np.maximum(question, seen.own_context * OWN_ANSWER * seen.nearness)


def _context(seen: Evidence) -> np.ndarray:
    neighbours = seen.around(seen.nearness) / (2 * REACH)
    return np.maximum(neighbours, seen.own_context * OWN_CONTEXT * seen.nearness)


def _topic(seen: Evidence) -> np.ndarray:
    return highest(seen.threads, seen.nearness, seen.threads)


def _variety(seen: Evidence) -> np.ndarray:
    order = np.lexsort((-seen.scores, seen.threads))
    threads = seen.threads[order]
    ahead = np.empty(len(order))
    ahead[order] = np.arange(len(order)) - threads.searchsorted(threads)
    return 1 - np.minimum(ahead, VARIED) / VARIED * ~seen.with_assistant


def _statement(seen: Evidence) -> np.ndarray:
    # People ask an assistant for something in nearly every turn, whatever else they tell it.
    asks = 0.6 * seen.has(Trait.ENDS_ASKING) + 0.4 * seen.has(Trait.MOSTLY_ASKS)
    return 1 - np.where(seen.with_assistant, seen.empty, asks)


def _role(seen: Evidence) -> np.ndarray:
    if not seen.has_assistant:
        return np.zeros(len(seen.ids))
    share = ~seen.with_assistant | (seen.by_assistant == seen.plan.asks_assistant)
    return share * ~seen.empty * of_best(seen.scores)


# They are measured in this order, and each may read the score that those before it add up to.
SIGNALS = [
    Signal(
        "keyword",
        1.7,
        "its BM25 score against the best, a turn counting part of its neighbours' words as its own",
        _keyword,
    ),
    Signal(
        "coverage",
        2.2,
        "the share of the query's terms, weighted by rarity, found in it or the two turns either side",
        lambda seen: seen.coverage,
    ),
    Signal("session", 2.3, "the BM25 score of its whole session, against the best", _session),
    Signal("semantic", 1.7, "how close it is to the query in meaning", _semantic, hybrid_only=True),
    Signal("answer", 0.9, "it follows a question that is close in meaning", _answer, hybrid_only=True),
    Signal("context", 1.1, "the two turns either side are close in meaning", _context, hybrid_only=True),
    Signal("topic", 1.7, "some turn of its session is close in meaning", _topic, hybrid_only=True),
    Signal(
        "period",
        8.1,
        "its time lies in a period that the query names, or its text names that period",
        lambda seen: np.maximum(seen.in_period, TOLD_PERIOD * seen.passages["told"]),
    ),
    Signal(
        "speaker",
        2.0,
        "the query names one speaker, who said it; or it has no speaker and names them",
        lambda seen: seen.passages["by_speaker"],
    ),
    Signal(
        "when",
        1.4,
        "the query asks when, and it gives a time",
        lambda seen: seen.has(Trait.TIME_WORD) & (seen.plan.kind == "when"),
    ),
    Signal(
        "detail",
        0.9,
        "the query asks for a name or a number, and it has one",
        lambda seen: seen.has(seen.plan.detail),
    ),
    Signal(
        "statement",
        0.8,
        "it neither ends with a question nor mostly asks",
        _statement,
    ),
    Signal(
        "event",
        0.6,
        "it reports what the speaker did, gives a date, or was stored by itself, as a memory is",
        lambda seen: seen.has(Trait.EVENT) | seen.solitary,
    ),
    Signal(
        "opening",
        0.6,
        "it opens its session, which is where people bring their news",
        lambda seen: (position_of(seen.slots) == 0) & ~seen.solitary,
    ),
    Signal(
        "entity",
        1.5,
        "it is linked to an entity that the query names",
        lambda seen: seen.credit("entity"),
        hybrid_only=True,
    ),
    Signal(
        "personal",
        2.4,
        "it is close in meaning, and in it a person tells an assistant of themselves",
        lambda seen: seen.personal * seen.nearness,
        hybrid_only=True,
    ),
    Signal(
        "standing",
        2.2,
        "it sets a rule for the assistant, or tells of a need or a taste",
        lambda seen: seen.standing,
        hybrid_only=True,
    ),
    Signal(
        "change",
        1.0,
        "it tells an assistant that something has changed",
        lambda seen: np.sqrt(seen.statement["change"]),
        hybrid_only=True,
    ),
    Signal("variety", 1.2, "few turns of its session score better", _variety),
    # It makes up for what a passage lacks, so that the hit which led to it stays ahead.
    Signal(
        "graph",
        8.0,
        "it is linked to an entity that one of the first hits names",
        lambda seen: seen.credit("graph") * (1 - of_best(seen.scores)),
        hybrid_only=True,
    ),
    Signal("role", 2.1, "it matches, and is the person's word and not the assistant's", _role),
    Signal(
        "later",
        LATER_WEIGHT,
        "it was said after one of the best statements, on a like subject",
        lambda seen: np.minimum(successors.gains(seen) / LATER_WEIGHT, 1),
        hybrid_only=True,
    ),
    Signal("rerank", 5.0, "the opinion of the cross-encoder, if `rerank` is asked for", None),
]
WEIGHTS = {signal.name: signal.weight for signal in SIGNALS}


def weights(plan: Plan, chosen: Mapping[str, float]) -> dict[str, float]:
    """The signals that take part in a search, with their weights."""
    if plan.mode == "semantic":
        return {"semantic": 1.0, **chosen}
    every = WEIGHTS | ({"period": WHOLE_PERIOD_WEIGHT} if plan.wants_whole_period else {}) | dict(chosen)
    return {one.name: every[one.name] for one in SIGNALS if plan.mode == "hybrid" or not one.hybrid_only}
