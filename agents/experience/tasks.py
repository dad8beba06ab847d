"""Experience's background work."""

from agents.experience import graph_queue, graph_sync, promotion, pruning
from agents.experience.models import QueuedChange
from core.jobs import JobType
from core.jobs.chores import Chore
from core.options import Option

SKILLS_SECONDS = Option(
    "MEMORY_SKILLS_SECONDS", 3600.0, "how often tasks are promoted to skills; 0 for never"
)
PRUNING_SECONDS = Option(
    "MEMORY_PRUNING_SECONDS", 86_400.0, "how often weak attempts and skills are archived; 0 for never"
)

SKILLS = JobType(
    "skills",
    promotion.promote,
    "Makes a skill of each task that has gone well several times, and counts its attempts for it.",
    promotion.Options,
    SKILLS_SECONDS,
    promotion.due,
)
PRUNING = JobType(
    "pruning",
    pruning.prune,
    "Archives old attempts and skills that led nowhere.",
    pruning.Options,
    PRUNING_SECONDS,
    pruning.due,
    confinable=True,
)
GRAPH_SYNC = Chore(graph_queue.CHORE, graph_sync.sync_waiting, queue=QueuedChange.objects.all())
