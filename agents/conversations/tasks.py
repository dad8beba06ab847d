"""Retention: erasing the episodes that are older than a space's `retention_days`."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import (
    Case,
    DateTimeField,
    DurationField,
    Exists,
    ExpressionWrapper,
    FloatField,
    OuterRef,
    QuerySet,
    Value,
    When,
)
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from django.utils import timezone

from agents.conversations.models import Episode
from agents.conversations.policy import RETENTION_DAYS
from core import erasure, kinds, policy
from core.jobs import JobType
from core.jobs.runs import MOST_NOTED, Run
from core.models import Space
from core.options import Option

RETENTION_SECONDS = Option(
    "MEMORY_RETENTION_SECONDS", 3600.0, "how often the job `retention` runs; 0 for never"
)

_BATCH = 200  # episodes in one operation, so that other writers wait only briefly


def _old(space: Any, cutoff: Any) -> list[QuerySet[Any, UUID]]:
    """Ids of the live episodes that are due, and of the deleted ones that the journal still holds."""
    live = Episode.objects.filter(space=space, occurred_at__lt=cutoff).order_by("occurred_at")
    deleted = erasure.gone(space, kinds.of(Episode))
    deleted = deleted.annotate(time=Cast(KT("before__occurred_at"), DateTimeField())).filter(time__lt=cutoff)
    return [live.values_list("id", flat=True), deleted.values_list("subject_id", flat=True).distinct()]


def _old_for(run: Run) -> list[QuerySet[Any, UUID]]:
    if (days := RETENTION_DAYS.of(run.space)) is None:
        return []
    live, deleted = _old(run.space, run.now - timedelta(days=days))
    return [run.confined(live), run.confined(deleted, "subject_id")]


def due(name: str) -> QuerySet[Space]:
    """Episodes age without a write, so one query asks every space that has or inherits the setting."""
    days = Case(
        When(
            settings__has_key=RETENTION_DAYS.name,
            then=Cast(KT(f"settings__{RETENTION_DAYS.name}"), FloatField()),
        ),
        default=Value(policy.inherited().get(RETENTION_DAYS.name), FloatField()),
    )
    kept = ExpressionWrapper(days * Value(timedelta(days=1)), DurationField())
    spaces = Space.objects.annotate(cutoff=Value(timezone.now()) - kept).filter(cutoff__isnull=False)
    live, deleted = _old(OuterRef("pk"), OuterRef("cutoff"))
    return spaces.filter(Exists(live) | Exists(deleted))


def erase_old_episodes(run: Run) -> dict[str, Any]:
    waiting = sum(ids.count() for ids in _old_for(run))
    if run.dry_run:
        found = {id for ids in _old_for(run) for id in ids[: MOST_NOTED + 1]}
        for kind, ids in erasure.closure(run.space, {"episode": found}).items():
            run.would("erase", kind, sorted(ids))
        return {"episodes": waiting}
    total = run.state.setdefault("episodes", 0) + waiting
    while waiting:
        run.progress(run.state["episodes"], total)
        # It reloads the space, so a new setting counts at once.
        with run.operation("erase_old_episodes") as op:
            batch = {id for ids in _old_for(run) for id in ids[:_BATCH]}
            if batch:
                erasure.wipe(op, erasure.closure(run.space, {"episode": batch}))
            run.state["episodes"] += (waiting := len(batch))
    return {"episodes": run.state["episodes"]}


RETENTION = JobType(
    "retention",
    erase_old_episodes,
    "Erases episodes older than `retention_days`, and what rests on them alone.",
    every=RETENTION_SECONDS,
    due=due,
    erases=True,
    confinable=True,
)
