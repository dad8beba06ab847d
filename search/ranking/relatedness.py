"""Which candidates bear on the query at all. A recall serves no others, however large its budget."""

import numpy as np

from search import embedding
from search.query.arrays import is_among
from search.ranking import successors
from search.ranking.evidence import Evidence
from search.ranking.slots import look_up
from search.text.english import traits

RELATED_CREDIT = 0.25  # from the graph, with which a passage needs nothing else to be related
RELATED_PULL = 0.35  # the same from an earlier statement that is related
# A faded memory needs: a share of the query's terms, or a cosine this far from the floor to 1.
ASKED_COVERAGE, ASKED_NEARNESS = 0.5, 0.4

# Strength is a cosine, shifted so that every model's floor lies here, and raised by these shares.
FLOOR = 0.25
COVERAGE_BONUS, PERSONAL_BONUS, STANDING_BONUS = 0.15, 0.4, 1.2
WEAKEST, SHARE_OF_BEST = 0.15, 0.47
# Any two things that a person says to an assistant are a little alike, and their best match is often an echo.
WEAKEST_TURN, TURN_SHARE_OF_BEST = 0.25, 0.42
WEAKEST_REPLY, REPLY_SHARE_OF_BEST = 0.32, 0.65  # of an assistant or a tool
ANSWERED = 0.45  # the best strength from which a query that looks one thing up has found it
LONE_STATEMENT = 0.3  # the strength that a statement needs when nothing else matches
SURE_SCORE = 0.85  # of the best score, with which a match holds however weak its cosine
SURE_KEYWORD, SURE_COVERAGE = 0.6, 0.4  # a match by words that holds whatever the model thinks of it


def related(seen: Evidence) -> tuple[np.ndarray, np.ndarray]:
    """Those that are related by word, meaning, period or entity; and the same with their neighbours."""
    plan, passages = seen.plan, seen.passages
    by_meaning_alone = plan.vector.probe and not len(seen.terms.passages)
    needed = embedding.floor_for(plan.vector.text) if by_meaning_alone else seen.floor
    hit = seen.matched | (seen.cosines >= needed)
    if plan.vector.text != plan.focus:  # the name that was taken out would have added to these cosines
        hit |= passages["by_speaker"] & ((seen.cosines >= seen.floor / 2) | seen.alone)
    # A turn between friends may make sense only beside the others, so it is not held to the best match.
    if plan.vector.probe and seen.solitary.any():
        hit = np.where(seen.solitary, _keeps_up(seen, hit, needed), hit)
    direct = hit
    if seen.found.credits.get("entity") or seen.found.credits.get("graph"):
        direct = direct | (np.maximum(seen.credit("entity"), seen.credit("graph")) >= RELATED_CREDIT)
    if plan.wants_whole_period:
        direct = direct | (dated := (seen.in_period == 1) | (passages["told"] == 1))
    if len(seen.found.successors):
        links = seen.found.successors[successors.pulls(seen) >= RELATED_PULL]
        direct = direct | is_among(seen.ids, links["id"][look_up(seen.ids, direct, links["anchor"])])

    beside = seen.around(hit) > 0
    if seen.has_assistant:  # a reply is wanted with the request that it answers
        asked = hit if plan.asks_assistant else hit & _very_near(seen)
        replies = seen.by_assistant & (passages["chunk"] == 0) & (seen.best_of_turn_before(asked) > 0)
        beside = np.where(seen.with_assistant, replies & ~seen.empty, beside)
    every = direct | beside
    # The other words of "what did we talk about on Monday?" match turns only by chance.
    if plan.wants_whole_period and dated.any():
        return direct & (dated | ~seen.with_assistant), every & (dated | ~seen.with_assistant)
    return direct, every


def _very_near(seen: Evidence) -> np.ndarray:
    return seen.cosines >= seen.floor + ASKED_NEARNESS * (1 - seen.floor)


def _keeps_up(seen: Evidence, hit: np.ndarray, needed: float) -> np.ndarray:
    """Whether each is near enough to the best. `hit` marks those that would do if nothing were better."""
    shifted = FLOOR + (np.fmax(seen.cosines, -1) - needed) * (1 - FLOOR) / (1 - seen.floor)
    plain = np.maximum(shifted, 0) + COVERAGE_BONUS * seen.coverage * seen.matched
    best = plain[~seen.empty].max(initial=0)
    # A request may depend on anything that a person has told. A question that has found its answer does not.
    bonus = PERSONAL_BONUS * np.sqrt(seen.statement["personal"]) + STANDING_BONUS * seen.standing
    strength = plain if best >= ANSWERED and traits.looks_up(seen.plan.focus) else plain * (1 + bonus)
    least = np.where(
        seen.with_assistant, max(WEAKEST_TURN, TURN_SHARE_OF_BEST * best), max(WEAKEST, SHARE_OF_BEST * best)
    )
    if not seen.plan.asks_assistant:
        least[seen.by_assistant] = max(WEAKEST_REPLY, REPLY_SHARE_OF_BEST * best)
    near = (strength >= least) & (hit.any() | (seen.with_assistant & (strength >= LONE_STATEMENT)))
    worded = seen.matched & (seen.keyword >= SURE_KEYWORD)
    sure = worded & ((seen.coverage >= SURE_COVERAGE) | np.isnan(seen.cosines))
    exempt = (seen.passages["by_speaker"] & seen.alone) | (seen.credit("reserved") > 0)
    exempt |= seen.scores >= SURE_SCORE * seen.scores.max(initial=0)
    return (near | sure | (hit & exempt)) & ~seen.empty


def asked_for(seen: Evidence) -> np.ndarray:
    """Which candidates the query matches well: by most of its words, its meaning or its period."""
    dated = seen.plan.wants_whole_period & (seen.in_period == 1)
    return (seen.matched & (seen.coverage >= ASKED_COVERAGE)) | _very_near(seen) | dated
