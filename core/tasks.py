"""Celery's tasks. Messages hold only names and ids, never a user's text."""

import logging
from typing import Any

from celery import Task, shared_task
from django.db import InterfaceError, OperationalError

from core import jobs
from core.admin import submissions
from core.erasure import former_names
from core.jobs import chores, runner, schedule
from core.jobs.chores import Chore
from core.models import Job
from core.operations import feed, idempotency, journal
from core.options import Option

logger = logging.getLogger(__name__)

PRUNE_SECONDS = Option(
    "MEMORY_PRUNE_SECONDS", 3600.0, "how often expired operations, jobs and stored answers are removed"
)


def _prune() -> None:
    journal.prune()
    feed.prune()
    former_names.prune()
    jobs.prune()
    idempotency.prune()
    submissions.prune()


SWEEP = Chore("sweep", runner.sweep, queue=Job.objects.filter(status__in=Job.OPEN))
PRUNING = Chore("pruning", _prune, PRUNE_SECONDS)


class _Task(Task):
    def __call__(self, *args: Any, **kwargs: Any) -> None:
        try:
            self.run(*args, **kwargs)
        except (OperationalError, InterfaceError) as error:
            # Expected while Postgres is away, and harmless: the work stays due.
            logger.warning("%s lost the database: %s", self.name, type(error.__cause__ or error).__name__)


@shared_task(name="core.tick", base=_Task)
def tick(*names: str) -> None:
    schedule.take_turns(*names)


@shared_task(name="core.run_chore", base=_Task)
def run_chore(name: str) -> None:
    chores.registry[name].run()


@shared_task(name="core.run_job", base=_Task)
def run_job(id: str) -> None:
    runner.run_job(id, or_next=True)
