"""The schedule. Beat only ticks; Postgres says whose turn is due, so a restart skips and repeats none."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from functools import cache
from typing import Any

from django.db import InterfaceError, OperationalError, connection
from django.utils import timezone

from core import jobs
from core.jobs import chores
from core.jobs.chores import SWEEP_SECONDS, Chore
from core.models import Schedule

logger = logging.getLogger(__name__)

SWEEP = "sweep"  # the one turn that all chores without an interval of their own share
SCANNED_SPACES = 40  # a second, on average, besides those that were just written

_LONGEST_TICK = 60.0
_RECENT_SWEEPS = 3  # an operation's time is from before its commit, and a tick may be lost


def intervals() -> dict[str, float]:
    """Seconds between the turns of everything that is scheduled."""
    every = {SWEEP: SWEEP_SECONDS.value}
    every |= {name: chore.every.value for name, chore in chores.registry.items() if not chore.is_swept}
    every |= {f"job:{name}": job.every.value for name, job in jobs.registry.items() if job.every}
    return {name: seconds for name, seconds in every.items() if seconds > 0}


def ticks() -> dict[float, list[str]]:
    """The turns that each of beat's ticks asks about, by the seconds between two of those ticks."""
    found = defaultdict(list)
    for name, seconds in intervals().items():
        found[min(seconds, _LONGEST_TICK)].append(name)
    return found


def take_turns(*names: str) -> None:
    """Run those that are due, one after another. What a long one holds up, the next tick runs."""
    for name in _claim({name: seconds for name, seconds in intervals().items() if name in names}):
        for turn, among in (_swept() if name == SWEEP else {name: None}).items():
            try:
                if turn in chores.registry:
                    chores.registry[turn].run(among)
                else:
                    jobs.start_scheduled(turn.removeprefix("job:"))
            except (OperationalError, InterfaceError):
                raise
            except Exception:  # the others still get their turn
                logger.exception("The turn of %s failed", turn)


def last_turn(name: str) -> datetime | None:
    return Schedule.objects.filter(name=name).values_list("last_run_at", flat=True).first()


def _claim(wanted: Mapping[str, float]) -> Iterator[str]:
    """Take each turn that is due, just before it is yielded. No other worker gets it too."""
    latest = dict(Schedule.objects.filter(name__in=wanted).values_list("name", "last_run_at"))
    for name, seconds in wanted.items():
        now, last = timezone.now(), latest.get(name)
        # Beat's ticks are not exact, and one that came a moment early would skip a whole turn.
        if last and now - last < timedelta(seconds=seconds - min(seconds / 5, 10)):
            continue
        if last:
            taken = Schedule.objects.filter(name=name, last_run_at=last).update(last_run_at=now) > 0
        else:
            _, taken = Schedule.objects.get_or_create(name=name, defaults={"last_run_at": now})
        if taken:
            yield name


def _swept() -> dict[str, list[int] | None]:
    """The chores that may have work, and for each the spaces to look at, unless that is all."""
    swept = tuple(chore for chore in chores.registry.values() if chore.is_swept)
    statement, parameters = _survey(swept)
    lately = timezone.now() - timedelta(seconds=_RECENT_SWEEPS * SWEEP_SECONDS.value)
    with connection.cursor() as cursor:
        cursor.execute(statement, [lately, *parameters])
        written, spaces, *queued = cursor.fetchone()
    among = None if _is_scan_due(spaces) else written or []
    return {
        chore.name: among if chore.scans_spaces else None
        for chore, has_rows in zip(swept, queued, strict=True)
        if has_rows and not (chore.scans_spaces and among == [])
    }


@cache
def _survey(swept: tuple[Chore, ...]) -> tuple[str, list[Any]]:
    """The statement for the spaces written since a time, about how many there are, and each chore's queue."""
    columns = [
        "SELECT array_agg(DISTINCT space_id) FROM core_operation WHERE created_at > %s",
        "SELECT coalesce(max(id), 0) FROM core_space",
    ]
    parameters: list[Any] = []
    for chore in swept:
        query, given = (
            ("SELECT", ()) if chore.queue is None else chore.queue.values("pk").query.sql_with_params()
        )
        columns.append(f"EXISTS ({query})")
        parameters += given
    return "SELECT " + ", ".join(f"({column})" for column in columns), parameters


def _is_scan_due(spaces: int) -> bool:
    """The more spaces there are, the more seldom all are looked at, so that the cost is fixed."""
    rest = spaces / SCANNED_SPACES
    return rest <= SWEEP_SECONDS.value or any(_claim({"scan": rest}))
