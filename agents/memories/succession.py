"""What held before a memory, and what a write has replaced or lost to."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID

from django.db.models import F, Q, QuerySet, Window
from django.db.models.functions import RowNumber
from django.utils import timezone

from agents.memories import conflicts
from agents.memories.models import Memory
from core import kinds
from core.access.actors import Actor
from core.models import Space

_TIMED = ("normal_key", "supersedes", "kind", "session", "valid_from", "ends_at", "seq")


def earlier_values(
    actor: Actor, space: Space, ids: Collection[UUID], until: datetime, most: int
) -> dict[UUID, list[UUID]]:
    """For each memory, the earlier values of its key and those that it supersedes, oldest first."""
    rows = kinds.of(Memory).readable(actor, space).select_related(None).only(*_TIMED)
    later = list(rows.filter(Q(normal_key__isnull=False) | Q(supersedes__isnull=False), id__in=ids))
    keyed = rows.filter(
        normal_key__in={one.normal_key for one in later if one.normal_key},
        ends_at__gt=F("valid_from"),
        valid_from__lte=until,
    ).filter(Q(archived_at=None) | Q(archive_reason=Memory.ArchiveReason.DECAYED))
    place = Window(RowNumber(), partition_by="normal_key", order_by=["-valid_from", "-seq"])
    by_key: dict[str | None, list[Memory]] = defaultdict(list)
    for row in keyed.annotate(place=place).filter(place__lte=most + 1):
        by_key[row.normal_key].append(row)
    superseded = _superseded(rows, later, most)
    found = {}
    for memory in later:
        values = {one for one in by_key[memory.normal_key] if _precedes(one, memory)}
        link: Memory | None = memory
        while link and (link := superseded.get(link.supersedes_id)) and link not in values:
            values.add(link)
        ordered = sorted(values, key=lambda one: (one.valid_from, one.seq))
        found[memory.id] = [one.id for one in ordered if one.valid_from <= until][-most:]
    return found


def _precedes(one: Memory, later: Memory) -> bool:
    elsewhere = one.kind == Memory.Kind.WORKING and one.session_id != later.session_id
    return one.ends_at is not None and one.ends_at <= later.valid_from and not elsewhere


def _superseded(rows: QuerySet[Memory], later: Sequence[Memory], steps: int) -> dict[UUID | None, Memory]:
    found: dict[UUID | None, Memory] = {}
    for _ in range(steps):
        later = list(
            rows.filter(id__in={id for one in later if (id := one.supersedes_id) and id not in found})
        )
        found |= {one.id: one for one in later}
    return found


@dataclass
class Effects:
    """What writing one memory did to others, as far as its writer may see them."""

    replaced: list[Memory] = field(default_factory=list)
    lost_to: Memory | None = None
    disputed_by: list[Memory] = field(default_factory=list)


def effects(
    actor: Actor, space: Space, written: Sequence[Memory], started: Collection[UUID]
) -> dict[UUID, Effects]:
    """`started` are those that the write created or edited. A mere repeat replaces nothing."""
    rows, now = kinds.of(Memory).readable(actor, space), timezone.now()
    found = {memory.id: Effects() for memory in written}
    keys = {memory.normal_key for memory in written if memory.normal_key}
    targets = [one.supersedes_id for one in written if one.supersedes_id]
    if keys or targets:
        since = min(memory.valid_from for memory in written)
        linked = (Q(normal_key__in=keys) & Memory.lasting_until(since)) | Q(id__in=targets)
        for old in rows.filter(linked, superseded_by__in=started).order_by("seq"):
            assert old.superseded_by
            found[old.superseded_by].replaced.append(old)
    beaten = {
        one.id: one.superseded_by
        for one in written
        if one.superseded_by and one.ends_at and one.ends_at <= max(now, one.valid_from)
    }
    pairs = conflicts.disputes(space, found, now)
    others = rows.in_bulk({*beaten.values(), *(id for pair in pairs for id in pair)})
    for id, winner in beaten.items():
        found[id].lost_to = others.get(winner)
    for one, other in (*pairs, *(pair[::-1] for pair in pairs)):
        if one in found and other in others:
            found[one].disputed_by.append(others[other])
    return found
