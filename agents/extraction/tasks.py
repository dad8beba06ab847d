"""Extraction's background work. The chore of the first pass is in `rule_pass`."""

from typing import Any

from django.db.models import QuerySet

from agents.conversations.models import Episode
from agents.extraction import backfill, llm_pass
from core.access.actors import Actor
from core.jobs import JobType
from core.jobs.chores import Chore
from core.models import Space

RELEASING = Chore("releasing_episodes", llm_pass.release, queue=llm_pass.waiting())
EXTRACTION = JobType(
    "extraction",
    backfill.queue_unread,
    "Has the language model read the episodes that it has not read.",
    vetoable=False,
)


def pending_episodes(actor: Actor, space: Space) -> QuerySet[Any, Any]:
    return Episode.objects.filter(space_id=space.id, extraction=Episode.Extraction.PENDING).values_list("id")
