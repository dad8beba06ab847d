"""Health checks for parts that run by themselves, as in containers."""

import socket
from datetime import timedelta

import httpx

from memoryproject.failure import Failure
from memoryproject.ops.attach import attach


def check(part: str, port: int) -> None:
    """Raise Failure unless that part, on this host, does its work."""
    if part == "web":
        try:
            httpx.get(f"http://127.0.0.1:{port}/readyz", trust_env=False).raise_for_status()
        except httpx.HTTPError as error:
            raise Failure(f"The web server is not ready: {error}") from None
        return
    attach()  # which is all there is to check of `migrate`
    if part == "worker" and not _worker_answers():
        raise Failure("No worker on this host answers.")
    if part == "beat" and not _sweeps_arrive():
        raise Failure("No sweep has run of late: beat has stopped, or no worker takes its ticks.")


def _worker_answers() -> bool:
    from core.services import broker
    from memoryproject.celery import app

    mine = {"pattern": f"*@{socket.gethostname()}", "matcher": "glob"}
    return broker.is_up() and bool(app.control.ping(timeout=3, limit=1, **mine))


def _sweeps_arrive() -> bool:
    from django.utils import timezone

    from core.jobs import chores, schedule

    last = schedule.last_turn(schedule.SWEEP)
    return bool(last and timezone.now() - last < timedelta(seconds=60 + 2 * chores.SWEEP_SECONDS.value))
