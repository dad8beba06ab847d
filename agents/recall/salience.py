"""How much an item deserves a place in a prompt: named signals, each from 0 to 1. Uses no database."""

from typing import NamedTuple

import numpy as np

# Relevance leads: those up to `uplift` together move an item by a quarter of the best match at most.
WEIGHTS = {
    "relevance": 4.0,  # its score in search, against the best
    "importance": 0.25,  # after decay
    "recency": 0.25,
    "frequency": 0.2,  # how often it was recalled, against the most recalled candidate
    "novelty": 0.1,  # it has not been in a prompt lately, nor often
    "current_session": 0.2,
    "uplift": 1.0,  # what it does to the reward of attempts: from -1, and only for an item with causal edges
}


class Facts(NamedTuple):
    """Each has one value for each item."""

    relevance: np.ndarray
    importance: np.ndarray  # from 0 to 10
    age_hours: np.ndarray  # since a memory was last used or stored, or anything else happened
    uses: np.ndarray
    in_current_session: np.ndarray
    uplift: np.ndarray


def measure(facts: Facts, half_life_hours: float) -> dict[str, np.ndarray]:
    recency = np.exp2(-np.maximum(facts.age_hours, 0) / half_life_hours)
    familiarity = np.log1p(facts.uses)
    return {
        "relevance": facts.relevance,
        "importance": facts.importance / 10,
        "recency": recency,
        "frequency": familiarity / (familiarity.max(initial=0) or 1),
        "novelty": 0.625 * (1 - recency) + 0.375 / (1 + familiarity),
        "current_session": facts.in_current_session,
        "uplift": facts.uplift,
    }
