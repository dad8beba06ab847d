"""How much there is of each kind, and how that grew."""

import time
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from itertools import accumulate
from typing import Any

from django.core.cache import cache
from django.db.models import Count, DateField, Func, Value
from django.db.models.functions import Greatest
from django.utils import timezone

from core.kinds import Kind
from core.models import Space

DAYS = 56
_SLOW, _KEPT = 0.05, 300  # seconds: a count that took longer than the first is kept for the second


@dataclass(frozen=True)
class Growth:
    kind: Kind[Any]
    totals: list[int]  # at the end of each of `days()`, of the things that exist now

    @property
    def total(self) -> int:
        return self.totals[-1]

    @property
    def this_week(self) -> int:
        return self.total - self.totals[-8]


def days() -> list[date]:
    today = timezone.now().date()
    return [today - timedelta(days=back) for back in range(DAYS, -1, -1)]


def of(kind: Kind[Any], space: Space | None) -> Growth:
    key = f"growth:{kind.name}:{space.id if space else 'all'}"
    if (totals := cache.get(key)) is None:
        started = time.monotonic()
        totals = _count(kind, space)
        if totals[-1] > 10_000 and time.monotonic() - started > _SLOW:
            cache.set(key, totals, _KEPT)
    return Growth(kind, totals)


def _count(kind: Kind[Any], space: Space | None) -> list[int]:
    span = days()
    rows = kind.model._default_manager.filter(**{"space_id": space.id} if space else {})
    if kind.unlisted:
        rows = rows.exclude(**kind.unlisted)
    start = Value(datetime.combine(span[0], datetime.min.time(), UTC))
    day = Func(Greatest("created_at", start), function="date", output_field=DateField())
    added = dict.fromkeys(span, 0)
    for when, count in rows.order_by().values_list(day).annotate(count=Count("*")):
        added[min(when, span[-1])] += count
    return list(accumulate(added.values()))
