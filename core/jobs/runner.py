"""Running a job under an expiring lease, so that a killed one is resumed and none is applied twice."""

import json
import logging
import threading
from datetime import timedelta
from uuid import UUID

from django.db import IntegrityError, InterfaceError, OperationalError, transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce, Now
from django.utils import timezone

from core import jobs
from core.errors import Busy, Problem
from core.ids import quoted_ids
from core.jobs.runs import Run, Stopped, lease_end
from core.models import Job
from core.operations import locking
from core.options import Option
from core.postgres import bulk
from core.services import broker

logger = logging.getLogger(__name__)

AT_ONCE = Option("MEMORY_WORKER_JOBS", 4, "how many jobs one worker runs at a time")

_MOST_ATTEMPTS = 10  # a job that keeps killing its worker must not do so for ever
_REST_WHEN_BUSY = timedelta(seconds=2)

_places = threading.Semaphore(max(1, AT_ONCE.value))


def _execute(run: Run) -> None:
    try:
        result = bulk.to_json(jobs.registry[run.job.name].run(run))
        outcome = {"result": json.loads(result), "quotes": quoted_ids(result)}
        jobs.end(
            run.held,
            Job.Status.DONE,
            progress=1,
            **outcome,
            **{"affects": run.affects} if run.dry_run else {},
        )
    except Stopped:
        pass
    except Busy:
        run.held.update(
            status=Job.Status.QUEUED, attempts=F("attempts") - 1, leased_until=Now() + _REST_WHEN_BUSY
        )
    except Problem as problem:
        jobs.end(run.held, Job.Status.FAILED, error=problem.detail)
    except (OperationalError, InterfaceError) as error:
        logger.warning("Job %s lost the database, and will be resumed: %s", run.job.id, type(error).__name__)
    except Exception as error:
        logger.exception("Job %s (%s) failed", run.job.id, run.job.name)
        jobs.end(run.held, Job.Status.FAILED, error=f"{type(error).__name__}. The worker's log has more.")


def waiting() -> QuerySet[Job]:
    """Jobs that are queued, or whose worker died."""
    return Job.objects.filter(
        Q(status=Job.Status.QUEUED) | Q(status=Job.Status.RUNNING, leased_until__lt=Now())
    )


def _startable() -> QuerySet[Job]:
    """The waiting jobs that are not behind a run of the same job, nor put off by a busy space."""
    twins = Job.objects.filter(space=OuterRef("space"), name=OuterRef("name"), status=Job.Status.RUNNING)
    free = waiting().exclude(leased_until__gt=Now()).exclude(Exists(twins.exclude(id=OuterRef("id"))))
    # What somebody asked for goes first.
    return free.alias(scheduled=Q(requested_by=jobs.SCHEDULE)).order_by("scheduled", "created_at")


def _claim(candidates: QuerySet[Job]) -> Job | None:
    try:
        with transaction.atomic():
            locking.end_if_frozen()
            # A frozen worker may hold the row, and nobody is to wait for that.
            free = candidates.select_for_update(no_key=True, skip_locked=True)
            if (id := free.values_list("id", flat=True).first()) is None:
                return None
            Job.objects.filter(id=id).update(
                status=Job.Status.RUNNING,
                attempts=F("attempts") + 1,
                leased_until=lease_end(),
                started_at=Coalesce("started_at", timezone.now()),
            )
            return Job.objects.select_related("space", "agent").get(id=id)
    except IntegrityError:
        return None


def run_job(id: UUID | str, *, or_next: bool = False) -> None:
    """Run a job, unless another worker has it or the same job is running in its space.

    With `or_next`, the first of the waiting jobs is then run in its place.
    """
    if not _places.acquire(blocking=False):
        return  # the other threads are kept for chores, and each job that ends asks for the next
    try:
        job = _claim(waiting().filter(id=id)) or (_claim(_startable()) if or_next else None)
        if job is None:
            return
        if job.attempts > _MOST_ATTEMPTS:
            error = f"It was cut off {_MOST_ATTEMPTS} times."
            jobs.end(Job.objects.filter(id=job.id), Job.Status.FAILED, error=error)
        else:
            logger.info("Job %s (%s) begins, attempt %s", job.id, job.name, job.attempts)
            run = Run(job)
            with run.leased():
                _execute(run)
    finally:
        _places.release()
    sweep(2)  # one for this place, and one for any worker that has room


def sweep(most: int = 32) -> None:
    """Tell the workers of waiting jobs, in case the first message was lost."""
    for id in _startable().values_list("id", flat=True)[:most]:
        broker.hint("core.run_job", str(id))
