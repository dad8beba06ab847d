"""Expiry: a memory leaves reads at the moment that it expires, and this job archives it afterwards."""

from contextlib import suppress
from datetime import datetime
from typing import Any

from django.db import connection
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from agents.memories import job_counts, states
from agents.memories.models import Memory
from core.access import presence
from core.access.actors import Actor
from core.errors import Busy, NotFound
from core.jobs.runs import Run
from core.models import Space, Veto
from core.operations import operation
from search import sql

BATCH = 100

_FINDABLE = Q(archived_at__isnull=True) | Q(archive_reason=Memory.ArchiveReason.DECAYED)
# `_lapsed_values` again: reads ask this, and the ORM is slower to compile it than Postgres to run it.
_TEMPORARY = """key IS NOT NULL AND expires_at IS NOT NULL
    AND (archived_at IS NULL OR archive_reason = 'decayed')"""
_ANY_LAPSED = f"""
    SELECT 1 FROM agents_memory WHERE {_TEMPORARY} AND expires_at <= %(now)s AND space_id = %(space)s LIMIT 1
"""


def _expired(now: datetime, job_name: str) -> QuerySet[Memory]:
    vetoed = Veto.objects.filter(space=OuterRef("space"), job_name=job_name, subject_id=OuterRef("id"))
    return Memory.objects.filter(_FINDABLE, expires_at__lte=now).exclude(Exists(vetoed))


def temporary_values() -> QuerySet[Memory]:
    return Memory.objects.filter(_FINDABLE, key__isnull=False, expires_at__isnull=False)


def _lapsed_values() -> QuerySet[Memory]:
    return temporary_values().filter(expires_at__lte=timezone.now())


def _end_values(space: Space) -> bool:
    """It never waits for another writer. Returns whether more may be due."""
    with suppress(Busy, NotFound), operation(Actor.system("expiry"), space, "expire", wait=False) as op:
        batch = _lapsed_values().filter(space=space).order_by("seq")[:BATCH]
        return states.archive(op, batch, Memory.ArchiveReason.EXPIRED) == BATCH
    return False


def end_temporary_values() -> bool:
    """Archive the expired values of keys ahead of the job, since only then do earlier ones hold again."""
    more = [_end_values(space) for space in Space.objects.filter(id__in=_lapsed_values().values("space"))]
    return any(more)


def before_reading(space: Space) -> None:
    """The same for one space, so that a read never finds a key between two values."""
    # A transaction is somebody's write or a read-only snapshot, and this must join neither.
    if connection.in_atomic_block or not presence.has(space, "agents_memory", _TEMPORARY):
        return
    if sql.rows(_ANY_LAPSED, space=space.id, now=timezone.now()):
        _end_values(space)


def expire(run: Run) -> dict[str, Any]:
    expired = run.confined(_expired(run.now, run.job.name)).filter(space=run.space).order_by("seq")
    total, done = expired.count(), 0
    while batch := list(expired.filter(seq__gt=run.state.get("seq", 0))[:BATCH]):
        run.state["seq"] = batch[-1].seq
        if run.dry_run:
            _count(run, batch)
            run.would("archive", "memory", (memory.id for memory in batch))
        else:
            with run.operation("expire") as op:
                still = list(expired.filter(id__in=[memory.id for memory in batch]))
                states.archive(op, still, Memory.ArchiveReason.EXPIRED)
                _count(run, still)
        done += len(batch)
        run.progress(done, total)
    return job_counts.result(run)


def _count(run: Run, memories: list[Memory]) -> None:
    for memory in memories:
        job_counts.add(run, memory.owner_id, archived=1)


def shown(actor: Actor, stored: dict[str, Any]) -> dict[str, Any]:
    return job_counts.seen_by(actor, stored, "archived")


def due(name: str) -> QuerySet[Space]:
    return Space.objects.filter(id__in=_expired(timezone.now(), name).values("space"))
