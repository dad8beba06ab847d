"""Keeps the lines of a dispute, and the values of a timeline, next to each other. Pure."""

from collections.abc import Mapping, Sequence
from uuid import UUID

from agents.recall.context import HANDED_OVER, ContextFormatter
from search.query.types import Hit


def together(
    lines: Sequence[Hit], earlier: Mapping[UUID, Sequence[Hit]], formatter: ContextFormatter
) -> list[Hit]:
    """Each group stands where its first line stood, under that line's heading, oldest first."""
    served = {hit.id: hit for hit in lines if hit.section != HANDED_OVER}
    groups: dict[UUID, set[UUID]] = {}
    for hit in served.values():
        others = [one.id for one in hit.disputed_by] + [one.id for one in earlier.get(hit.id, ())]
        if linked := [id for id in others if id in served]:
            group = set().union(*(groups.get(id, {id}) for id in (hit.id, *linked)))
            groups |= dict.fromkeys(group, group)
    ordered: list[Hit] = []
    placed: set[UUID] = set()
    for hit in lines:
        if hit.id not in groups:
            ordered.append(hit)
        elif hit.id not in placed:
            placed |= groups[hit.id]
            members = sorted((served[id] for id in groups[hit.id]), key=lambda one: (one.time, one.seq))
            ordered += [one.changed(section=formatter.title(hit)) for one in members]
    return ordered
