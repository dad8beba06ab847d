"""Celery's tasks. Messages hold only names and ids, never a user's text."""

import logging
from typing import Any

from celery import Task, shared_task
from django.db import InterfaceError, OperationalError

from core import jobs
from core.admin import submissions
from core.erasure import former_names
from core.jobs import chores, runner
from core.jobs.chores import Chore
from core.operations import feed, idempotency, journal
from core.options import Option

logger = logging.getLogger(__name__)

PRUNE_SECONDS = Option(
    "MEMORY_PRUNE_SECONDS", 3600.0, "how often expired operations, jobs and stored answers are removed"
)

_LONGEST_TICK = 60.0


def _prune() -> None:
    journal.prune()
    feed.prune()
    former_names.prune()
    jobs.prune()
    idempotency.prune()
    submissions.prune()


SWEEP = Chore("sweep", runner.sweep)
PRUNING = Chore("pruning", _prune, PRUNE_SECONDS)


def intervals() -> dict[str, float]:
    """Seconds between the turns of everything that is scheduled."""
    every = {name: chore.every.value for name, chore in chores.registry.items()}
    every |= {f"job:{name}": job.every.value for name, job in jobs.registry.items() if job.every}
    return {name: seconds for name, seconds in every.items() if seconds > 0}


def beat_schedule() -> dict[str, dict[str, object]]:
    """Beat ticks at least each minute and Postgres says whether a turn is due, so restarts skip none."""
    ticks = {name: min(seconds, _LONGEST_TICK) for name, seconds in intervals().items()}
    return {
        name: {"task": "core.tick", "args": [name], "schedule": tick, "options": {"expires": max(tick, 5)}}
        for name, tick in ticks.items()
    }


class _Task(Task):
    def __call__(self, *args: Any, **kwargs: Any) -> None:
        try:
            self.run(*args, **kwargs)
        except (OperationalError, InterfaceError) as error:
            # Expected while Postgres is away, and harmless: the work stays due.
            logger.warning("%s lost the database: %s", self.name, type(error.__cause__ or error).__name__)


@shared_task(name="core.tick", base=_Task)
def tick(name: str) -> None:
    if (seconds := intervals().get(name)) and chores.claim_turn(name, seconds):
        if name.startswith("job:"):
            jobs.start_scheduled(name.removeprefix("job:"))
        else:
            chores.registry[name].run()


@shared_task(name="core.run_chore", base=_Task)
def run_chore(name: str) -> None:
    chores.registry[name].run()


@shared_task(name="core.run_job", base=_Task)
def run_job(id: str) -> None:
    runner.run_job(id, or_next=True)
