"""Scores the candidates of all the spaces of a search at once, and picks the results. No SQL runs here."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from search import embedding
from search.query.arrays import first_of_each, is_among
from search.query.planning import Plan
from search.ranking import relatedness
from search.ranking.candidates import Candidates
from search.ranking.evidence import Evidence, merit
from search.ranking.signals import SIGNALS
from search.ranking.slots import look_up
from search.text.english.traits import Trait

NEARLY_AS_GOOD = 0.12  # in cosine, behind the best sentence of a turn
CHUNK_SHARE = 0.55  # of its best chunk's score, with which another chunk of a long thing is served too


@dataclass(frozen=True)
class Ranking:
    """Scored candidates, with one value for each in every array."""

    evidence: Evidence
    shares: dict[str, np.ndarray]  # of the score, by signal
    direct: np.ndarray  # it is itself related to the query, by word, meaning, period or entity
    related: np.ndarray  # or a neighbour is

    @property
    def passages(self) -> np.ndarray:
        return self.evidence.passages

    @property
    def scores(self) -> np.ndarray:
        return self.evidence.scores

    @property
    def likeness(self) -> float:
        floor = self.evidence.floor
        return float(np.fmax.reduce(self.evidence.cosines, initial=floor) - floor) / (1 - floor)

    @cached_property
    def coverage(self) -> float:
        """The share of the query's terms that the best candidate holds."""
        if not len(self.passages):
            return 0.0
        return self.evidence.terms.share_held(self.passages["id"][self.scores.argmax()])


def score(plan: Plan, passages: np.ndarray, found: Candidates) -> Ranking:
    seen, shares = Evidence(plan, passages, found, embedding.floor()), {}
    for signal in SIGNALS:
        if signal.measure and signal.name in plan.weights:
            shares[signal.name] = np.multiply(signal.measure(seen), plan.weights[signal.name], dtype=float)
            seen.scores = seen.scores + shares[signal.name]
    return Ranking(seen, shares, *relatedness.related(seen))


def best_sentences(ranking: Ranking) -> dict[int, list[tuple[int, int]]]:
    """By the id of a passage: where its best sentence lies, and any other that is nearly as good."""
    seen, found = ranking.evidence, defaultdict(list)
    if not len(sentences := seen.found.statements):
        return {}
    best = look_up(seen.passages["id"], merit(seen.statement), sentences["id"])
    good = (merit(sentences) >= best - NEARLY_AS_GOOD) | is_among(
        sentences["statement"], seen.found.successors["statement"]
    )
    for id, start, end in sentences[good][["id", "start", "end"]].tolist():
        found[id].append((start, end))
    return found


def choose(ranking: Ranking, limit: int) -> np.ndarray:
    """The places among the candidates of the results, in order: the best passage of each thing."""
    seen, passages, request = ranking.evidence, ranking.passages, ranking.evidence.plan.request
    allowed = np.ones(len(passages), dtype=bool)
    if not request.filters.include_archived and (faded := seen.has(Trait.FADED)).any():
        allowed &= ~faded | relatedness.asked_for(seen)
    if request.mode == "keyword":
        allowed &= seen.matched
    elif request.mode == "semantic":
        allowed &= ~np.isnan(seen.cosines)
    if request.min_similarity is not None:
        allowed &= ~(seen.cosines < request.min_similarity)  # one with no vector yet is not held to it
    elif request.order == "newest" and (allowed & ranking.direct).any():
        allowed &= ranking.direct  # or the newest of everything would come first
    order = np.lexsort((-passages["thing"], -passages["time"], -ranking.scores))
    order = order[allowed[order]]
    # Of a thing's chunks, one that matches is shown before one that only stands beside a match.
    by_merit = order[np.argsort(~seen.matched[order], kind="stable")]
    is_shown = is_among(order, by_merit[first_of_each(passages["thing"][by_merit])])
    order, others = order[is_shown], order[~is_shown]
    order = order[first_of_each(passages["wording"][order])]
    if request.order == "newest":
        order = order[np.lexsort((-passages["thing"][order], -passages["time"][order]))]
    taken = np.arange(len(order)) < limit
    if request.reserved:
        reserved = (seen.credit("reserved") > 0) & ranking.related
        taken[np.flatnonzero(reserved[order])[: request.reserved.count]] = True
    if request.chunks == 1 or not len(others):
        return order[taken]
    return np.concatenate([order[taken], _further_chunks(ranking, order[taken], others)])


def _further_chunks(ranking: Ranking, shown: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The other chunks of the results that match nearly as well, as many as the request wants."""
    seen, things = ranking.evidence, ranking.passages["thing"]
    room = dict.fromkeys(things[shown].tolist(), seen.plan.request.chunks - 1)
    best = look_up(things[shown], ranking.scores[shown], things[others])
    matches = (ranking.direct | seen.matched) & ~seen.by_assistant
    worthy = matches[others] & (ranking.scores[others] >= CHUNK_SHARE * best)
    found = []
    for at, thing in zip(others[worthy].tolist(), things[others[worthy]].tolist(), strict=True):
        if room.get(thing):
            room[thing] -= 1
            found.append(at)
    return np.array(found, dtype=int)
