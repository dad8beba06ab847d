"""Workers and beat each say that they are alive, so that the dashboard can tell which one is not."""

import logging
import threading
import time
from datetime import timedelta

from celery.signals import beat_init
from django.db import Error, connection
from django.db.models.functions import Now

from memoryproject.models import Heartbeat

logger = logging.getLogger(__name__)

EVERY = 10  # seconds


def start(signal: object, **details: object) -> None:
    """Receives Celery's signal that a worker, or beat, has started."""
    role = "beat" if signal is beat_init else "worker"
    threading.Thread(target=_keep_beating, args=[role], name="heartbeat", daemon=True).start()


def _keep_beating(role: str) -> None:
    while True:
        try:
            note(role)
        except Error as error:
            logger.debug("A heartbeat was not recorded: %s", type(error).__name__)
        finally:
            connection.close()
        time.sleep(EVERY)


def note(role: str) -> None:
    # By the database's clock, which all hosts share.
    if not Heartbeat.objects.filter(role=role).update(seen_at=Now()):
        Heartbeat.objects.get_or_create(role=role, defaults={"seen_at": Now()})


def alive() -> set[str]:
    recent = Heartbeat.objects.filter(seen_at__gt=Now() - timedelta(seconds=3 * EVERY))
    return set(recent.values_list("role", flat=True))
