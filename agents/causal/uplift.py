"""Uplift as a signal for ranking, from -1 to 1."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from statistics import fmean
from uuid import UUID

from django.db.models import Q

from agents.causal import ends
from agents.causal.models import CausalEdge
from core.access import presence
from core.access.actors import Actor
from core.models import Space

WEIGHT = 0.25  # on a scale where the best match scores 1
LEAST_CONFIDENCE = 0.6
UNCHECKED = 0.5  # the discount on an association that could not be checked within tasks


def of(
    actor: Actor, spaces: Sequence[Space], ids: Iterable[UUID], as_of: datetime | None = None
) -> dict[UUID, float]:
    """The mean uplift of each of these things that has edges. The actor must be able to see the things."""
    spaces = [space for space in spaces if presence.has(space, CausalEdge._meta.db_table)]
    if not spaces:
        return {}
    rows = CausalEdge.objects.filter(
        space__in=spaces, from_id__in=list(ids), confidence__gte=LEAST_CONFIDENCE, uplift__isnull=False
    )
    if not actor.sees_all:
        rows = rows.filter(Q(owner=None) | Q(owner=actor.agent))
    edges = list((rows.filter(created_at__lte=as_of) if as_of else rows).defer("mechanism", "metadata"))
    seen: set[UUID] = set()
    for space in spaces:
        far_ends = ((edge.to_type, edge.to_id) for edge in edges if edge.to_id and edge.space_id == space.id)
        seen |= ends.present(actor, space, far_ends)
    leaving = defaultdict(list)
    for edge in edges:
        if edge.from_id and (edge.to_id is None or edge.to_id in seen):
            leaving[edge.from_id].append(edge)
    return {
        id: fmean(map(_worth, [edge for edge in own if edge.experiment] or own))
        for id, own in leaving.items()
    }


def boosts(actor: Actor, space: Space, ids: Iterable[UUID]) -> dict[UUID, float]:
    """What uplift adds to the scores in a search of attempts, skills or patterns."""
    return {id: WEIGHT * uplift for id, uplift in of(actor, [space], ids).items()}


def _worth(edge: CausalEdge) -> float:
    if edge.adjusted_uplift is not None:
        return edge.adjusted_uplift
    if edge.confounder_score is not None:
        return (edge.uplift or 0) * (1 - edge.confounder_score)
    observed = edge.origin == CausalEdge.Origin.ESTIMATED and not edge.experiment
    return (edge.uplift or 0) * (UNCHECKED if observed else 1)
