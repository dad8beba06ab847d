"""How far a statement draws up the later ones on its subject. Pure."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from search.ranking.slots import highest, look_up

if TYPE_CHECKING:
    from search.ranking.evidence import Evidence

CHANGE_BONUS = 0.8  # the share by which its likeness rises if the later sentence tells of a change
# Where every turn is on one subject all are alike, so the pull fades as the sentence at this rank gets near.
CROWD = 20
UNLIKE = 0.7  # of the model's floor: the likeness of two statements on different subjects
FULL_LIKENESS = 0.3
PULL = 0.75  # the share of its lag that the likest makes up
NEXT_PULL = 0.8  # each next one's share of that
SURE_PULL = 0.5  # from which a recall does not serve the earlier without the later
RESTATING, LEAD = 0.5, 0.5  # the likeness from which one that repeats its words leads it, and by what score


def pulls(seen: Evidence) -> np.ndarray:
    """For each link from an earlier to a later statement, the share of its lag that the later makes up."""
    links, cosines = seen.found.successors, np.sort(seen.found.statements["cosine"])
    unlike = UNLIKE * seen.floor
    crowding = max(cosines[-CROWD] - unlike, 0) if len(cosines) > CROWD else 0
    likeness = links["likeness"] * (1 + CHANGE_BONUS * links["change"])
    ahead = (np.equal.outer(links["anchor"], links["anchor"]) & np.less.outer(likeness, likeness)).sum(axis=1)
    full = PULL * max(1 - crowding / FULL_LIKENESS, 0)
    return full * np.clip((likeness - unlike) / FULL_LIKENESS, 0, 1) * NEXT_PULL**ahead


def sure(seen: Evidence) -> dict[int, int]:
    """By the id of a passage, that of the later one which most likely changes what it says."""
    if not len(seen.found.successors):
        return {}
    strengths = pulls(seen)
    order = np.argsort(strengths, kind="stable")
    return dict(seen.found.successors[order[strengths[order] >= SURE_PULL]][["anchor", "id"]].tolist())


def gains(seen: Evidence) -> np.ndarray:
    """What each candidate gains in score by following an earlier statement that scores better."""
    links, ids = seen.found.successors, seen.ids
    if not len(links):
        return np.zeros(len(ids))
    lag = look_up(ids, seen.scores, links["anchor"]) - look_up(ids, seen.scores, links["id"])
    leads = links["restates"] & (links["likeness"] >= RESTATING) & (not seen.plan.asks_past)
    return highest(links["id"], np.where(leads, lag + LEAD, pulls(seen) * lag), ids)
