"""What skills and patterns share: creation with a track record, outcomes, and running statistics."""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Sequence
from datetime import datetime, timedelta
from typing import Any, TypeVar
from uuid import UUID

from django.db.models import Count, F, Q, QuerySet, Sum

from agents.experience import graph_queue, steps
from agents.experience.models import (
    ATTEMPT_TIME,
    Attempt,
    GroupedAttempt,
    Pattern,
    PatternOutcome,
    Practised,
    Skill,
    SkillOutcome,
)
from core import kinds
from core.access import limits
from core.access.actors import Actor
from core.errors import at_item
from core.models import Space
from core.operations import Writer, Written, operation
from graph.entities.additions import united_metadata, with_other_value

Item = dict[str, Any]
P = TypeVar("P", bound=Practised)
A = TypeVar("A", Attempt, Skill, Pattern)

SAME_USE = timedelta(minutes=1)  # one agent's attempt and equal outcome within this time are one use

_SUMS = {
    "uses": Count("id"),
    "success_rate": Count("id", filter=Q(success=True)),
    "avg_reward": Sum("reward", default=0),
    "avg_latency_ms": Sum("latency_ms", default=0),
    "timed": Count("latency_ms"),
}


def add(
    op: Writer, stored: QuerySet[P], items: Sequence[Item], key: Callable[[P], Hashable]
) -> list[Written[P]]:
    """Create the items whose key neither `stored` nor an earlier item has. The others add to that row."""
    known = {key(row): row for row in stored}
    written, repeats = [], []
    for index, item in enumerate(items):
        values = {f"stated_{name}" if name in Practised.STATISTICS else name: item[name] for name in item}
        draft = stored.model(**values)
        row = known.setdefault(key(draft), draft)
        written.append(Written(row, row is draft))
        if row is not draft:
            repeats.append((index, row, values))
    op.create_all([item.row for item in written if item.created])
    changed = [item.row for item in written if item.created]
    for index, row, values in repeats:
        with at_item(index):
            if op.update(row, **_additions(row, values)):
                changed.append(row)
    recount(op, list(dict.fromkeys(changed)))
    return written


def _additions(row: Practised, values: Item) -> Item:
    """What a repeat adds. As with an entity, a value that differs is kept in the metadata."""
    added: Item = {"tags": list(dict.fromkeys([*row.tags, *values.get("tags", ())]))}
    limits.TAGS.check(len(added["tags"]), "tags")
    metadata = united_metadata(row.metadata, values.get("metadata", {}))
    for name, value in values.items():
        stored, unset = getattr(row, name), row._meta.get_field(name).get_default()  # type: ignore[union-attr]
        if name in ("tags", "metadata") or value in (None, "", unset, stored):
            continue
        if stored in ("", unset) or name == "revised_at":
            added[name] = value
        else:
            shown = str(value) if isinstance(value, UUID) else value
            metadata = with_other_value(metadata, name.removeprefix("stated_"), shown)
    return added | {"metadata": metadata}


def record_outcome(actor: Actor, space: Space, model: type[P], id: object, item: Item) -> P:
    """Count one use of a skill or pattern, and return it."""
    kind, outcome = kinds.of(model), SkillOutcome if model is Skill else PatternOutcome
    with operation(actor, space, f"record_{kind.name}_outcome") as op:
        subject = kind.get(actor, space, id)
        op.create(outcome(subject_id=subject.id, **item))
        op.flush()
        return kind.get(actor, space, id)


def set_archived(actor: Actor, space: Space, model: type[A], id: object, archived: bool) -> A:
    """What is archived shows only where that is asked for. An archived attempt still counts in statistics."""
    kind = kinds.of(model)
    with operation(actor, space, f"{'archive' if archived else 'restore'}_{kind.name}") as op:
        row = kind.get(actor, space, id)
        op.update(row, archived=archived)
    return row


def attempts_of(skill: Skill) -> QuerySet[Attempt]:
    """Those that name the skill or that the job grouped under it, each once."""
    naming = Attempt.objects.filter(space_id=skill.space_id, skills__contains=[skill.name]).values("id")
    grouped = GroupedAttempt.objects.filter(space_id=skill.space_id, skill=skill.id).values("attempt")
    return Attempt.objects.filter(space_id=skill.space_id, id__in=naming.union(grouped))


def counted_attempts(skill: Skill) -> QuerySet[Attempt]:
    """Those of its attempts that were made since its last revision."""
    attempts = attempts_of(skill)
    return attempts.alias(at=ATTEMPT_TIME).filter(at__gte=skill.revised_at) if skill.revised_at else attempts


def recount_ids(op: Writer, model: type[P], ids: Collection[UUID]) -> None:
    if ids:
        recount(op, list(kinds.of(model).stored(op.space).filter(id__in=ids)))


def upgrade_skills(op: Writer) -> None:
    """Release 0.1.0 counted some outcomes twice, and gave promoted skills no steps."""
    reported = SkillOutcome.objects.filter(space=op.space).values_list("subject", flat=True)
    promoted = Skill.objects.filter(space=op.space).exclude(created_from_episode=None)
    recount_ids(op, Skill, {*reported.distinct(), *promoted.values_list("id", flat=True)})


def recount(op: Writer, rows: Sequence[Practised]) -> None:
    """Work out the statistics of rows of one model afresh, so that no use is ever counted twice."""
    if not rows:
        return
    sums = _observed(rows)
    op.update_each((row, _statistics(row, sums[row.id])) for row in rows)
    if skills := [row for row in rows if isinstance(row, Skill)]:
        op.update_each((row, {"steps_from": steps.best_attempt(row, attempts_of(row))}) for row in skills)
        # The attempt that lends a skill its steps may have been edited.
        op.reindex(Skill, (row.id for row in skills if row.steps_from_id))
        graph_queue.enqueue(op, ((row.id, None) for row in rows))


def observed(row: Practised) -> Item:
    """Its statistics from the uses that were recorded here, without the figures that it came with."""
    return _statistics(type(row)(), _observed([row])[row.id])


def _observed(rows: Sequence[Practised]) -> dict[UUID, list[Item]]:
    """For each row, the sums of its outcomes and of its attempts."""
    reported: QuerySet[Any] = PatternOutcome.objects.all()
    if isinstance(rows[0], Skill):
        current = Q(subject__revised_at=None) | Q(created_at__gte=F("subject__revised_at"))
        reported = SkillOutcome.objects.filter(current)
    reported = reported.filter(subject__in=[row.id for row in rows])
    with_outcomes = set(reported.values_list("subject", flat=True).distinct())
    echoes = [id for row in rows if isinstance(row, Skill) and row.id in with_outcomes for id in _echoes(row)]
    sums: dict[UUID, list[Any]] = {row.id: [] for row in rows}
    for found in reported.exclude(id__in=echoes).values("subject").annotate(**_SUMS):
        sums[found["subject"]].append(found)
    for row in rows:
        if isinstance(row, Skill):
            sums[row.id].append(counted_attempts(row).aggregate(**_SUMS))
    return sums


def _echoes(skill: Skill) -> list[UUID]:
    """The outcomes that report a use which an attempt also reports. Each attempt accounts for one at most."""
    columns = ("agent_id", "success", "reward", "created_at")
    attempts: dict[object, deque[datetime]] = defaultdict(deque)
    for *report, time in counted_attempts(skill).order_by("created_at").values_list(*columns):
        attempts[tuple(report)].append(time)
    echoes = []
    outcomes = SkillOutcome.objects.filter(subject=skill).order_by("created_at", "seq")
    outcomes = outcomes.filter(created_at__gte=skill.revised_at) if skill.revised_at else outcomes
    for id, *report, time in outcomes.values_list("id", *columns) if attempts else ():
        times = attempts[tuple(report)]
        while times and times[0] < time - SAME_USE:
            times.popleft()
        if times and times[0] <= time + SAME_USE:
            times.popleft()
            echoes.append(id)
    return echoes


def _statistics(row: Practised, parts: Sequence[Item]) -> Item:
    if isinstance(row, Skill) and row.revised_at:
        row = Skill()  # the figures that it came with are about its earlier steps
    total = {name: sum(part[name] for part in parts) for name in _SUMS}

    def mean(name: str, count: int) -> float:
        stated = getattr(row, f"stated_{name}")
        weight = 0 if stated is None else row.stated_uses
        return ((stated or 0) * weight + total[name]) / (weight + count) if count else stated or 0.0

    return {
        "uses": row.stated_uses + total["uses"],
        "success_rate": mean("success_rate", total["uses"]),
        "avg_reward": mean("avg_reward", total["uses"]),
        "avg_latency_ms": mean("avg_latency_ms", total["timed"]),
    }
