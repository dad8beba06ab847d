"""Provenance: recording and reading which things a thing was derived from."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import QuerySet, TextField, Value
from django.db.models.fields.json import KT

from core import kinds
from core.errors import Invalid
from core.fields import LocalTime
from core.ids import parse_id
from core.models import Change, Source, Space, Thing
from core.operations import Writer

Reference = tuple[str, UUID]  # the name of a kind, and an id

_OWN_WORD: list[tuple[str | None, UUID | None]] = [(None, None)]


class Evidence:
    """The episodes, or things of another kind, that a batch cites by id. They are read in one query."""

    def __init__(self, op: Writer, cited: Iterable[object], kind_name: str = "episode") -> None:
        self.kind = kinds.registry[kind_name]
        self._times: dict[UUID, datetime] = {}
        if ids := {parse_id(id) for id in cited}:
            self._read(self.kind.rows(op.actor, op.space).filter(id__in=ids))
        self.since = min(self._times.values(), default=op.now)

    def _read(self, rows: QuerySet[Any]) -> None:
        field = self.kind.time_field
        as_given = (
            KT(f"local_times__{field}") if "local_times" in self.kind.fields else Value(None, TextField())
        )
        for id, time, given in rows.values_list("id", field, as_given):
            # What takes its time from one that follows the space's time zone must follow it too.
            self._times[id] = moment = LocalTime.combine(time.date(), time.timetz())
            moment.as_given = given

    def references(self, cited: Iterable[object], attr: str = "episodes") -> list[Reference]:
        """Each must exist, and be visible to the writer."""
        found = []
        for written in cited:
            if (id := parse_id(written)) not in self._times:
                detail = f"There is no {self.kind.name} {written} in this space."
                raise Invalid(detail, code="does_not_exist", attr=attr)
            found.append((self.kind.name, id))
        return found

    def earliest(self, references: Iterable[Reference]) -> datetime | None:
        return min((self._times[id] for _, id in references), default=None)


def add(op: Writer, claims: Iterable[tuple[Thing, Collection[Reference]]]) -> list[bool]:
    """Record each thing's sources or, if it has none, that the actor stated it.

    Says for each claim whether it was new: a claim counts once for each agent and source.
    """
    if not (claims := list(claims)):
        return []
    known = set(
        Source.objects.filter(
            space=op.space, subject_id__in=[row.id for row, _ in claims], agent=op.actor.agent
        ).values_list("subject_id", "source_id")
    )
    new: list[Source] = []
    news = []
    for row, references in claims:
        count, kind = len(new), kinds.of(type(row)).name
        for source_kind, source_id in references or _OWN_WORD:
            if (row.id, source_id) not in known:
                known.add((row.id, source_id))
                new.append(
                    Source(subject_kind=kind, subject_id=row.id, source_kind=source_kind, source_id=source_id)
                )
        news.append(len(new) > count)
    op.create_all(new)
    return news


def restate(op: Writer, rows: Collection[Thing]) -> None:
    """Record that the actor stated these stored rows of one kind again, if an undo could lose that.

    It could if another agent wrote the row, or if the row was moved after the actor last stated it.
    """
    if not rows or (op.actor.unattended and op.actor.agent is None):
        return
    ids = {row.id for row in rows}
    own = Source.objects.filter(subject_id__in=ids, agent=op.actor.agent).order_by("seq")
    stated, moves = dict(own.values_list("subject_id", "seq")), last_moves(op, rows)
    due = {id for id, seq in moves.items() if seq > stated.get(id, 0)}
    if op.actor.agent:
        due |= {row.id for row in rows if vars(row)["agent_id"] != op.actor.agent_id} - stated.keys()
    kind = kinds.of(type(next(iter(rows))))
    op.create_all([Source(subject_kind=kind.name, subject_id=id) for id in sorted(due)])


def last_moves(op: Writer, rows: Collection[Thing]) -> dict[UUID, int]:
    """For those of these rows of one kind whose move can be undone, the `seq` of the last such operation."""
    place = kinds.of(type(next(iter(rows)))).place if rows else []
    moves = Change.objects.filter(subject_id__in=[row.id for row in rows], undone_by=None)
    moves = moves.filter(action=Change.Action.UPDATE, after__has_any_keys=place).exclude(
        operation=op.record.id
    )
    return dict(moves.order_by("id").values_list("subject_id", "operation__seq")) if place else {}


def of(space: Space, subject_ids: Collection[UUID], kind_name: str) -> dict[UUID, list[UUID]]:
    """For each thing, the ids of its sources of one kind that still exist, in order of arrival."""
    found: dict[UUID, list[UUID]] = defaultdict(list)
    existing = kinds.registry[kind_name].model._default_manager.filter(space=space).values("id")
    rows = Source.objects.filter(subject_id__in=subject_ids, source_kind=kind_name, source_id__in=existing)
    for subject_id, source_id in dict.fromkeys(rows.order_by("seq").values_list("subject_id", "source_id")):
        if source_id:
            found[subject_id].append(source_id)
    return found
