"""The Celery application, for workers, beat and everything that queues work."""

import os
from typing import Any

from celery import Celery
from celery.beat import Scheduler
from celery.signals import beat_init, setup_logging

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memoryproject.settings")

app = Celery("memoryproject")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.conf.beat_scheduler = "memoryproject.celery:Ticks"
app.set_default()


class Ticks(Scheduler):
    """It keeps no file: when each turn is due is recorded in Postgres."""

    def apply_entry(self, entry: Any, producer: Any = None) -> None:
        from core.services import broker

        if broker.is_up():  # else each tick would log a page of errors
            super().apply_entry(entry, producer)


@setup_logging.connect
def _keep_our_logging(**kwargs: Any) -> None:
    """With a receiver here, Celery leaves the log as Django's settings made it."""


@beat_init.connect
def _schedule(sender: Any, **kwargs: Any) -> None:
    from core.jobs import schedule

    app.conf.beat_schedule = {
        f"every {seconds:g} s": {
            "task": "core.tick",
            "args": names,
            "schedule": seconds,
            "options": {"expires": max(seconds, 5)},
        }
        for seconds, names in schedule.ticks().items()
    }
    sender.scheduler.update_from_dict(app.conf.beat_schedule)
