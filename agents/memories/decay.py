"""Decay: what a memory is worth now, and the job that archives what has faded."""

import math
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Exists, F, Min, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce, Greatest
from django.utils import timezone

from agents.memories import job_counts, policy, states
from agents.memories.decay_curve import MOST_IMPORTANCE, Curve
from agents.memories.models import Memory, MemoryUse
from core import jobs, kinds
from core.access.actors import Actor
from core.errors import Busy, NotFound
from core.fields import ImportanceField, NumberField, Strict
from core.jobs.runs import Run
from core.kinds.deltas import Delta
from core.models import Job, Space
from core.operations import Writer, operation

READ_BATCH = 2000
WRITE_BATCH = 100
_DAY = timedelta(days=1)
_FURTHEST_DAYS = 36_500


class DecayOptions(Strict):
    threshold = ImportanceField(required=False, help_text="In place of `decay_threshold`.")
    half_life_days = NumberField(required=False, min_value=1e-9, max_value=365_000)


class Standing(NamedTuple):
    """What decay and salience need to know of a memory."""

    id: UUID
    seq: int
    kind: str
    visibility: str
    agent_id: UUID | None
    importance: float
    pinned: bool
    confirmations: int
    uses: int
    touched_at: datetime  # when it was last stored, confirmed, restored or recalled
    created_at: datetime

    @property
    def owner_id(self) -> UUID | None:
        return self.agent_id if self.visibility == Memory.Visibility.PRIVATE else None

    def days_until(self, curve: Curve, threshold: float) -> float:
        """The age at which it has faded. One that was used again stays for at least a half-life."""
        days = curve.days_until(threshold, self.importance, self.confirmations, self.uses)
        return max(days, curve.half_life_days) if self.touched_at > self.created_at else days

    def effective(self, curve: Curve, now: datetime) -> float:
        age = 0 if self.pinned else (now - self.touched_at) / _DAY
        return curve.effective(self.importance, age, self.confirmations, self.uses)


def with_use(memories: QuerySet[Memory]) -> QuerySet[Memory]:
    return memories.annotate(
        uses=Coalesce("use__count", 0), touched_at=Greatest(F("reinforced_at"), F("use__last_used_at"))
    )


def standings(memories: QuerySet[Memory], limit: int | None = None) -> list[Standing]:
    return [Standing(*row) for row in with_use(memories).values_list(*Standing._fields)[:limit]]


def curve_of(space: Space, half_life_days: float | None = None) -> Curve:
    return Curve(
        half_life_days or policy.HALF_LIFE_DAYS.of(space),
        policy.IMPORTANCE_STRETCH.of(space),
        policy.CONFIRMATION_STRENGTH.of(space),
        policy.USE_STRENGTH.of(space),
        policy.DECAY_FLOOR.of(space),
    )


def effective_importances(space: Space, memories: Iterable[Memory], now: datetime) -> dict[UUID, float]:
    """The importance of each memory after decay. The stored one is never changed."""
    memories, curve = list(memories), curve_of(space)
    uses = {use.pk: use for use in MemoryUse.objects.filter(memory__in=[memory.id for memory in memories])}
    found = {}
    for memory in memories:
        use = uses.get(memory.id)
        touched_at = max(memory.reinforced_at, use.last_used_at) if use else memory.reinforced_at
        age = 0 if memory.pinned else (now - touched_at) / _DAY
        effective = curve.effective(memory.importance, age, memory.confirmations, use.count if use else 0)
        found[memory.id] = round(effective, 4)
    return found


class _Decay:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.curve = curve_of(run.space, run.options.get("half_life_days"))
        self.threshold = run.options.get("threshold", policy.DECAY_THRESHOLD.of(run.space))
        self.kinds = policy.DECAY_KINDS.of(run.space)
        self.stored = Memory.objects.filter(space=run.space)

    def work(self) -> dict[str, Any]:
        run = self.run
        if not run.dry_run:
            self._wake_recalled()
        active = self.stored.filter(Memory.active(run.now)).order_by("seq")
        total, done = active.count(), 0
        while batch := standings(active.filter(seq__gt=run.state.get("seq", 0)), READ_BATCH):
            faded: list[UUID] = []
            for row in batch:
                if self._look_at(row):
                    faded.append(row.id)
                if faded and (len(faded) == WRITE_BATCH or row is batch[-1]):
                    self._archive(faded)
                    faded = []
            done += len(batch)
            run.progress(done, total)
        return job_counts.result(run) | {"next_due": self._next_due()}

    def _wake_recalled(self) -> None:
        """A recall leaves this to the job when the space is busy."""
        recalled = self.stored.filter(Memory.faded(self.run.now), use__last_used_at__gt=F("archived_at"))
        while recalled.exists():
            with self.run.operation("wake") as op:
                states.restore(op, recalled.order_by("seq")[:WRITE_BATCH])

    def _may_go(self, row: Standing) -> bool:
        return row.kind in self.kinds and not row.pinned

    def _has_faded(self, row: Standing) -> bool:
        if not self._may_go(row) or row.effective(self.curve, self.run.now) >= self.threshold:
            return False
        age = max((self.run.now - row.touched_at) / _DAY, 0)
        return "threshold" in self.run.options or age >= row.days_until(self.curve, self.threshold)

    def _look_at(self, row: Standing) -> bool:
        """Count it, and say whether it is to be archived now."""
        run = self.run
        run.state["seq"] = row.seq
        lost = max(1 - row.effective(self.curve, run.now) / row.importance, 0) if row.importance else 0
        faded = self._has_faded(row) and (run.previewed is None or row.id in run.previewed)
        run.would("archive", "memory", [row.id] * faded)
        job_counts.add(run, row.owner_id, processed=1, decay=lost, archived=int(faded and run.dry_run))
        if not faded and self._may_go(row):
            days = row.days_until(self.curve, self.threshold)
            if days < _FURTHEST_DAYS:
                due = (row.touched_at + days * _DAY).timestamp()
                run.state["next_due"] = min(due, run.state.get("next_due", math.inf))
        return faded and not run.dry_run

    def _archive(self, ids: list[UUID]) -> None:
        with self.run.operation("decay") as op:
            # One may have been pinned, confirmed or recalled since it was read.
            rows = standings(self.stored.filter(Memory.active(op.now), id__in=ids))
            still = [row.id for row in rows if self._has_faded(row)]
            memories = list(kinds.of(Memory).stored(op.space).filter(id__in=still))
            states.archive(op, memories, Memory.ArchiveReason.DECAYED)
            for memory in memories:
                job_counts.add(self.run, memory.owner_id, archived=1)
            if len(still) < len(ids):
                self.run.state["next_due"] = op.now.timestamp()

    def _next_due(self) -> float | None:
        """The Unix time at which the next memory fades under the threshold, if nothing is written."""
        if self.run.options:  # a run with its own options does not replace a scheduled run
            return self.run.now.timestamp()
        coming = self.stored.filter(valid_from__gt=self.run.now, kind__in=self.kinds, archived_at=None)
        begins = coming.aggregate(first=Min("valid_from"))["first"]
        moments = [self.run.state.get("next_due"), begins and begins.timestamp()]
        return min(filter(None, moments), default=None)


def decay(run: Run) -> dict[str, Any]:
    return _Decay(run).work()


def wake(ids: Collection[UUID]) -> None:
    """Bring back those of these memories that had faded. It never waits for another writer."""
    faded = Memory.objects.filter(Memory.faded(timezone.now()), id__in=ids)
    for space in Space.objects.filter(id__in=faded.values("space")):
        with suppress(Busy, NotFound), operation(Actor.system("decay"), space, "wake", wait=False) as op:
            states.restore(op, faded.filter(space=space).order_by("seq"))


def repair(op: Writer, changed: Mapping[UUID, Delta]) -> None:
    """A memory whose fading is undone starts to age afresh, or the next run would archive it again."""
    woken = [
        id
        for id, delta in changed.items()
        if (delta.before or {}).get("archive_reason") == Memory.ArchiveReason.DECAYED
        and "reinforced_at" not in (delta.after or {})
    ]
    if woken:
        op.update_all(Memory.objects.filter(id__in=woken, archived_at=None), reinforced_at=op.now)


def shown(actor: Actor, stored: dict[str, Any]) -> dict[str, Any]:
    seen = job_counts.seen_by(actor, stored, "processed", "archived", "decay")
    lost = seen.pop("decay")
    return seen | {"average_decay": round(lost / (seen["processed"] or 1), 4)}


def _may_have_faded(now: datetime) -> Q:
    """Under the inherited settings. Use and confirmations only put fading off, so they are left out."""
    curve, threshold = curve_of(Space()), policy.DECAY_THRESHOLD.of(Space())
    old = Q(pk__in=[])
    for importance in range(int(MOST_IMPORTANCE) + 1):
        if (days := curve.days_until(threshold, importance)) < _FURTHEST_DAYS:
            aged = Q(reinforced_at__lte=now - days * _DAY) if days else Q()
            old |= Q(importance__lt=importance + 1) & aged
    return old & Q(archived_at=None, pinned=False, kind__in=policy.DECAY_KINDS.of(Space()))


def due(name: str) -> QuerySet[Space]:
    """Changed spaces in which a memory may fade or wake, and those in which the last run foresaw it."""
    now = timezone.now()
    whole = Job.objects.filter(name=name, status=Job.Status.DONE, dry_run=False)
    later = whole.filter(space=OuterRef("space"), created_at__gt=OuterRef("created_at"))
    foreseen = whole.filter(result__next_due__gt=0, result__next_due__lte=now.timestamp())
    own = Memory.objects.filter(space=OuterRef("pk"))
    shaping = (policy.HALF_LIFE_DAYS, policy.IMPORTANCE_STRETCH, policy.DECAY_FLOOR)
    names = [setting.name for setting in (*shaping, policy.DECAY_THRESHOLD, policy.DECAY_KINDS)]
    changed = jobs.changed_spaces(name).filter(
        Exists(own.filter(_may_have_faded(now) | Memory.faded(now)))
        | (Q(settings__has_any_keys=names) & Exists(own))
    )
    return Space.objects.filter(
        Q(id__in=changed.values("id")) | Q(id__in=foreseen.exclude(Exists(later)).values("space"))
    )
