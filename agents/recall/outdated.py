"""Marks the turns that still say what a memory drawn from them no longer does."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from django.utils import timezone

from core.access import presence
from core.access.actors import Actor
from core.models import Space
from graph.sql import array
from search import sql
from search.query.types import Hit

_SEEN = "NOT m.pending AND (%(sees_all)s OR m.visibility = 'shared' OR m.agent_id = %(agent)s)"
# A memory that merely reached its stated end was true as the turn has it. One that was corrected may have
# lost the turn as a source.
_DRAWN = f"""
    SELECT s.source_id, (m.superseded_by IS NOT NULL AND m.ends_at <= %(moment)s) IS TRUE
    FROM core_source s JOIN agents_memory m ON m.id = s.subject_id
    WHERE s.source_id = ANY(%(ids)s::uuid[]) AND s.space_id = ANY(%(spaces)s) AND {_SEEN}
        AND (s.source_id = ANY(m.corrects)) IS NOT TRUE
    UNION ALL
    SELECT turn, true FROM agents_memory m, unnest(m.corrects) turn
    WHERE m.corrects && %(ids)s::uuid[] AND turn = ANY(%(ids)s::uuid[]) AND m.space_id = ANY(%(spaces)s)
        AND {_SEEN}
"""


def mark(actor: Actor, spaces: Sequence[Space], hits: Sequence[Hit], as_of: datetime | None = None) -> None:
    if not any(presence.has(space, "agents_memory") for space in spaces):
        return
    if not (turns := {hit.id: hit for hit in hits if hit.prompt.conversational}):
        return
    drawn: dict[UUID, list[bool]] = defaultdict(list)
    for id, is_outdated in sql.rows(
        _DRAWN,
        ids=array(turns),
        spaces=[space.id for space in spaces],
        moment=as_of or timezone.now(),
        sees_all=actor.sees_all,
        agent=actor.agent_id,
    ):
        drawn[id].append(is_outdated)
    for id, outdated in drawn.items():
        if any(outdated):
            turns[id].marks = ["outdated" if all(outdated) else "partly outdated"]
