"""Chores: recurring background work that finds its to-do list in Postgres, such as passages to embed."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import QuerySet

from core.options import Option
from core.services import broker

SWEEP_SECONDS = Option("MEMORY_SWEEP_SECONDS", 5.0, "how often workers check Postgres for waiting work")

registry: dict[str, "Chore"] = {}


@dataclass(frozen=True)
class Chore:
    """`work` does a bounded amount, and returns True if more is waiting.

    One process runs it in one thread at most. Other hosts may run it at the same time.
    """

    name: str
    work: Callable[..., bool | None]
    every: Option[float] = SWEEP_SECONDS
    # Rows without which it has no work. A sweep asks for those of all chores in one statement.
    queue: QuerySet[Any] | None = field(default=None, compare=False)
    # It finds its work in a row of each space. So most sweeps give `work` the ids of the few to look at.
    scans_spaces: bool = False
    gap: float = 0.2  # seconds between hinted runs, so that a stream of writes does not get a run for each
    _running: threading.Lock = field(default_factory=threading.Lock, compare=False)
    _wanted: threading.Event = field(default_factory=threading.Event, compare=False)

    @property
    def is_swept(self) -> bool:
        return self.every is SWEEP_SECONDS

    def hint(self) -> None:
        """Ask for a run soon after the current transaction commits."""
        broker.hint("core.run_chore", self.name, gap=self.gap)

    def run(self, among: Sequence[int] | None = None) -> None:
        self._wanted.set()
        if not self._running.acquire(blocking=False):
            return  # the running thread sees `_wanted` and asks for another run
        try:
            self._wanted.clear()
            more = self.work() if among is None else self.work(among)
        finally:
            self._running.release()
        if more or self._wanted.is_set():
            broker.hint("core.run_chore", self.name)  # to the back of the queue, where any worker finds it


def hint_scans() -> None:
    """For background work that may have left something to do in a space that nobody has written to lately."""
    for chore in registry.values():
        if chore.scans_spaces:
            chore.hint()


def register(*chores: Chore) -> None:
    registry.update({chore.name: chore for chore in chores})
