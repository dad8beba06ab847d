"""Orders the candidates of a recall by salience."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from operator import attrgetter
from uuid import UUID

import numpy as np

from agents.memories import decay
from agents.memories.decay_curve import MOST_IMPORTANCE
from agents.memories.models import Memory
from agents.recall import salience
from agents.recall.policy import RECENCY_HOURS, SALIENCE_WEIGHTS
from agents.recall.salience import Facts
from core.models import Space
from search.query.types import Hit

UNRATED = 5.0  # the importance of what has none, such as an episode


def weights_for(space: Space, chosen: Mapping[str, float]) -> dict[str, float]:
    weights = salience.WEIGHTS | SALIENCE_WEIGHTS.of(space)
    return {name: chosen.get(name, weight) for name, weight in weights.items()}


def rank(
    hits: list[Hit],
    spaces: Sequence[Space],
    weights: Mapping[str, float],
    now: datetime,
    session: str | None,
    uplifts: Mapping[UUID, float],
    *,
    explain: bool,
) -> dict[UUID, dict[str, float]]:
    """Sort the hits, and turn their scores in search into salience. `explain` gives each one's shares."""
    ids = [hit.id for hit in hits if hit.memory_kind]
    standings = {row.id: row for row in decay.standings(Memory.objects.filter(id__in=ids))} if ids else {}
    curves = {space.name: decay.curve_of(space) for space in spaces if ids}
    best = max([hit.score for hit in hits], default=0) or 1
    facts = []
    for hit in hits:
        importance, since, uses = UNRATED if hit.importance is None else hit.importance, hit.time, 0
        if hit.memory_kind and (row := standings.get(hit.id)):
            importance = MOST_IMPORTANCE if row.pinned else row.effective(curves[hit.space], now)
            since, uses = now if row.pinned else row.touched_at, row.uses
        here = session is not None and (hit.space, hit.session) == (spaces[0].name, session)
        hours, uplift = (now - since).total_seconds() / 3600, uplifts.get(hit.id, 0) if uplifts else 0
        facts.append((hit.score / best, importance, hours, uses, here, uplift))
    columns = np.array(facts, dtype=float).reshape(-1, len(Facts._fields)).T
    measured = salience.measure(Facts(*columns), RECENCY_HOURS.of(spaces[0]))
    weighted = np.array([weights[name] * values for name, values in measured.items()])
    shares = {}
    for hit, own in zip(hits, weighted.T.tolist(), strict=True) if explain else ():
        named = zip(measured, own, strict=True)
        shares[hit.id] = {name: share for name, share in named if name != "uplift" or hit.id in uplifts}
        hit.signals = {name: share * weights["relevance"] / best for name, share in hit.signals.items()}
    # Rounded, so that a few milliseconds between two writes decide nothing.
    for hit, score in zip(hits, weighted.sum(axis=0).round(6).tolist(), strict=True):
        hit.score = score
    hits.sort(key=attrgetter("score"), reverse=True)
    return shares
