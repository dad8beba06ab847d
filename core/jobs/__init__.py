"""Jobs: runs of named work in one space, which can be watched, cancelled, resumed and undone."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import IO, Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from core.access.actors import Actor
from core.errors import Conflict, Invalid, NotFound
from core.fields import Strict
from core.ids import parse_id
from core.jobs.runs import Run
from core.models import Job, Role, Space, Upload, UploadPart
from core.operations import journal, locking, operation
from core.options import Option
from core.postgres import bulk
from core.services import broker

SCHEDULE = "schedule"  # who has requested a scheduled run

_FIRST_HINTS = 4
_PART_BYTES = 4 * 1024 * 1024

registry: dict[str, "JobType"] = {}


class NoOptions(Strict):
    pass


def changed_spaces(name: str) -> QuerySet[Space]:
    """The spaces written to since the job of that name last began a whole run there."""
    seen = Job.objects.filter(
        space=OuterRef("pk"),
        name=name,
        dry_run=False,
        affects__isnull=True,
        status=Job.Status.DONE,
        started_at__gt=OuterRef("changed_at"),
    )
    return Space.objects.exclude(Exists(seen))


@dataclass(frozen=True)
class JobType:
    name: str
    run: Callable[[Run], dict[str, Any]]  # returns the job's result
    help: str
    options: type[Strict] = NoOptions
    every: Option[float] | None = None  # seconds between scheduled runs; None or 0 for none
    due: Callable[[str], Iterable[Space]] = changed_spaces  # where a scheduled run has work, by job name
    on_request: bool = True  # whether `POST /jobs` starts it
    erases: bool = False  # if so, starting it in the admin also takes the permission to erase
    confinable: bool = False  # whether a run keeps to `Run.previewed`
    vetoable: bool = True  # whether it leaves alone, ever after, the things for which its work was undone
    # What a caller may see of a result, for a job that counts private things too.
    result_for: Callable[[Actor, dict[str, Any]], dict[str, Any]] = lambda actor, result: result


def register(*types: JobType) -> None:
    registry.update({job.name: job for job in types})


def start(
    actor: Actor,
    space: Space,
    name: str,
    options: dict[str, Any] | None = None,
    *,
    dry_run: bool = False,
    at: datetime | None = None,
    upload: IO[bytes] | None = None,
    hint: bool = True,
    preview: Job | None = None,
) -> Job:
    """Queue a job. Its options must be validated already. With `preview`, it touches only what that found."""
    if at and not dry_run:
        raise Invalid("`at` previews another moment, so it needs `dry_run`.", attr="at")
    if dry_run and not space.exists:  # a job is stored in its space, and a preview must make none
        raise NotFound(f"There is no space named {space.name!r}, so there is nothing to preview.")
    with transaction.atomic():
        if not space.exists:
            with operation(actor, space, "start_job"):
                pass  # it creates the space
        job = Job.objects.create(
            space=space,
            name=name,
            options=json.loads(bulk.to_json(options or {})),
            dry_run=dry_run,
            at=at,
            affects=preview.affects if preview else None,
            agent=actor.agent,
            role=actor.role,
            requested_by=actor.name,
        )
        if upload:
            _store(job, upload)
        if hint:
            broker.hint("core.run_job", str(job.id))
    return job


def _store(job: Job, file: IO[bytes]) -> None:
    upload = Upload.objects.create(job=job, size=0)
    while data := file.read(_PART_BYTES):
        upload.size += len(data)
        bulk.copy(UploadPart._meta.db_table, ["upload_id", "data"], [(job.id, data)])
    upload.save()


def read_upload(job: Job, into: IO[bytes]) -> None:
    """Write a job's upload into a file, and rewind that."""
    parts = UploadPart.objects.filter(upload_id=job.id)
    for id in parts.order_by("id").values_list("id", flat=True):
        into.write(parts.get(id=id).data)
    into.seek(0)


def start_scheduled(name: str) -> None:
    """Queue a run in each space that has work for it and no run open. An idle space costs nothing."""
    busy = set(
        Job.objects.filter(name=name, status__in=Job.OPEN, dry_run=False).values_list("space", flat=True)
    )
    for number, space in enumerate(space for space in registry[name].due(name) if space.id not in busy):
        # Each job that ends asks for the next. A hint for each would queue ahead of those for new writes.
        start(Actor(SCHEDULE, Role.ADMIN, unattended=True), space, name, hint=number < _FIRST_HINTS)


def visible(actor: Actor, space: Space) -> QuerySet[Job]:
    """Maintenance jobs show to all. One that acts for an agent, such as an import, shows only to it."""
    jobs = Job.objects.filter(space=space)
    if actor.sees_all:
        return jobs
    return jobs.filter(
        Q(agent=actor.agent) | Q(name__in=[name for name in registry if registry[name].on_request])
    )


def find(actor: Actor, space: Space, id: object) -> Job:
    job = visible(actor, space).filter(id=parse_id(id)).first()
    if job is None:
        raise NotFound("There is no such job in this space.")
    return job


def require_control(actor: Actor, job: Job) -> None:
    """An agent controls the jobs that act for it. All others need the role admin."""
    if registry[job.name].on_request or job.agent_id != actor.agent_id:
        actor.require(Role.ADMIN)


def cancel(actor: Actor, job: Job) -> Job:
    """Stop a job. What it has committed stays, and can be undone; it commits nothing more."""
    require_control(actor, job)
    ended = end(Job.objects.filter(id=job.id), Job.Status.CANCELLED)
    job.refresh_from_db()
    if not ended and job.status != Job.Status.CANCELLED:
        raise Conflict(f"The job has already ended: it is {job.status}.", code="job_ended")
    return job


@transaction.atomic
def end(jobs: QuerySet[Job], status: Job.Status, **outcome: Any) -> bool:
    """End those of the jobs that are open, and drop their uploads."""
    locking.end_if_frozen()
    ids = list(jobs.filter(status__in=Job.OPEN).select_for_update(no_key=True).values_list("id", flat=True))
    Job.objects.filter(id__in=ids).update(
        status=status, finished_at=timezone.now(), leased_until=None, state={}, **outcome
    )
    Upload.objects.filter(job__in=ids).delete()
    return bool(ids)


def prune() -> None:
    """Drop old jobs, but for each space's last whole run, which says where the next one starts."""
    cutoff = timezone.now() - timedelta(days=journal.KEPT_DAYS.value)
    newer = Job.objects.filter(
        space=OuterRef("space"),
        name=OuterRef("name"),
        status=Job.Status.DONE,
        dry_run=False,
        created_at__gt=OuterRef("created_at"),
    )
    old = Job.objects.filter(finished_at__lt=cutoff)
    old.filter(Exists(newer) | Q(dry_run=True) | ~Q(status=Job.Status.DONE)).delete()
