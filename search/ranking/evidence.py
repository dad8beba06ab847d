"""What is known of the candidates of one search, for the signals to read. No SQL runs here."""

from statistics import fmean

import numpy as np

from search.query.arrays import find, first_of_each, is_among
from search.query.planning import Plan
from search.query.records import distinct
from search.ranking import slots
from search.ranking.candidates import Candidates, TermCounts
from search.ranking.scaling import nearness, of_best
from search.text.english.traits import Trait

# Added to a sentence's cosine, times the root of the chance that it is a statement, to pick the best ones.
PERSONAL_BONUS = 0.2
LASTING = 0.3  # how far a vital fact or a taste counts as a standing rule
BARE_QUESTION = 80  # bytes. A longer question usually tells something too
# From the floor to 1. A query about the past may be about what was asked, so it needs a closer likeness.
LIKE_QUESTION, SAME_QUESTION = 0.5, 0.8
EMPTY_SHARE = 0.25  # of its match that a turn keeps if it answers nothing


def merit(sentences: np.ndarray) -> np.ndarray:
    return sentences["cosine"] + PERSONAL_BONUS * np.sqrt(sentences["personal"])


class Evidence:
    """Each array has one value for each candidate."""

    def __init__(self, plan: Plan, passages: np.ndarray, found: Candidates, floor: float) -> None:
        """`passages` are the candidates' records, and `floor` the model's least cosine of related texts."""
        self.plan, self.passages, self.found, self.floor = plan, passages, found, floor
        self.ids = ids = passages["id"].copy()
        self._traits = passages["traits"].copy()
        self.terms = found.terms or TermCounts(plan, (), ())
        self.slots, match_slots = slots.of_records(passages, self.terms.passages)
        self.threads = slots.thread_of(self.slots)
        self._neighbours = find(self.slots, self.slots + slots.AROUND[:, None])
        self.alone = self._neighbours.max(axis=0) < 0  # it has no neighbour

        # The record of its best sentence, or zeros.
        sentences = found.statements
        best = (
            distinct(sentences.take((-merit(sentences)).argsort(kind="stable")))
            if len(sentences)
            else sentences
        )
        self.statement = slots.look_up(best["id"], best, ids)
        is_stated = self.statement["statement"] > 0

        self.by_assistant = passages["by_assistant"].copy()  # or by a tool
        self.with_assistant = self.has(Trait.TO_ASSISTANT) | is_stated
        if self.by_assistant.any():
            self.with_assistant |= self.by_assistant | (self.around(self.by_assistant) > 0)
        self.has_assistant = bool(self.with_assistant.any())
        # Friends finish each other's thoughts, but what is said to or by an assistant makes sense by itself.
        self.solitary = self.alone | self.with_assistant
        self.own_context = self.solitary | self.has(Trait.PART | Trait.EXCERPT)

        known = distinct(found.cosines)
        whole = np.append(known["cosine"], np.nan)[find(known["id"], ids)]
        # That of the passage or of its best sentence, whichever is higher. NaN where neither is known.
        self.cosines = np.fmax(whole, np.where(is_stated, self.statement["cosine"], np.nan))
        self.empty = self._answers_nothing() if self.has_assistant else self.with_assistant
        worth = np.where(self.empty, EMPTY_SHARE, 1)

        scale = np.concatenate([self.cosines[~self.empty], known["cosine"][~is_among(known["id"], ids)]])
        self.nearness = (
            plan.vector.vote * worth * nearness(self.cosines, floor, scale if len(scale) else None)
        )

        scorer = self.terms.scorer(match_slots)
        counts = scorer.in_context(self.slots, self.own_context, self.solitary)
        self.matched = is_among(ids, self.terms.passages["id"])  # it holds a word of the query itself
        self.keyword = of_best(worth * scorer.score(counts, passages["length"]) * (1 + self.credit("phrase")))
        self.coverage = worth * scorer.coverage(counts)
        sizes, threaded = passages["thread_size"], ~self.alone
        threads = sizes[threaded][first_of_each(self.threads[threaded])].tolist()
        self.thread_bm25 = scorer.score_threads(self.slots, sizes / (fmean(threads) if threads else 1))

        self.personal = self.standing = np.zeros(len(ids))
        if self.has_assistant and not plan.asks_assistant:
            # What is no turn with an assistant was stored on purpose, and counts as a statement does.
            self.personal = np.where(self.with_assistant, np.sqrt(self.statement["personal"]), 1)
        if len(sentences):
            lasting = LASTING * (self.statement["vital"] + self.statement["taste"])
            self.standing = np.sqrt(
                np.minimum(slots.highest(sentences["id"], sentences["rule"], ids) + lasting, 1)
            )

        self.in_period = plan.period_credit(passages["time"])
        self.scores = np.zeros(len(ids))  # the sum of the signals that have been measured so far

    def _answers_nothing(self) -> np.ndarray:
        """Neither the same question, asked earlier, nor "I don't know" answers it, though both match."""
        is_short = (self.passages["size"] <= BARE_QUESTION) & (self.passages["chunks"] == 1)
        only_asks = is_short & self.has(Trait.MOSTLY_ASKS) & self.has(Trait.ENDS_ASKING) & ~self.by_assistant
        likeness = (self.cosines - self.floor) / (1 - self.floor)
        only_asks &= likeness >= (SAME_QUESTION if self.plan.asks_past else LIKE_QUESTION)
        return self.with_assistant & (only_asks | (self.by_assistant & self.has(Trait.DENIAL)))

    def around(self, values: np.ndarray) -> np.ndarray:
        """The sum of the values of each candidate's neighbours."""
        return slots.take(values, self._neighbours).sum(axis=0)

    def before(self, values: np.ndarray) -> np.ndarray:
        """The value of the passage just before each."""
        return slots.take(values, self._neighbours[slots.REACH - 1])

    def has(self, traits: int) -> np.ndarray:
        return (self._traits & int(traits)).astype(bool)

    def credit(self, name: str) -> np.ndarray:
        """What a retriever has credited each candidate with."""
        return self.found.credit(name, self.ids)

    def best_of_turn_before(self, values: np.ndarray) -> np.ndarray:
        """The highest value among the chunks of the previous turn."""
        first = self.slots - self.passages["chunk"]
        return slots.highest(first + self.passages["chunks"] - 1, values, first - 1)
