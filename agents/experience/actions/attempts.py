"""Storing attempts."""

from collections.abc import Sequence
from typing import Any

from agents.conversations.actions import open_sessions
from agents.conversations.external_ids import ExternalIds
from agents.experience.models import Attempt, GroupedAttempt
from core import kinds
from core.access.actors import Actor
from core.errors import Invalid, at_item
from core.models import Space
from core.operations import Writer, Written, local_times, operation
from core.text import fingerprint

Item = dict[str, Any]


def with_sessions(op: Writer, items: Sequence[Item]) -> list[Item]:
    """The items with sessions in place of their names."""
    opened = open_sessions(op, (item.get("session") for item in items))
    return [item | {"session": opened.get(item["session"])} if "session" in item else item for item in items]


def create_attempts(
    actor: Actor, space: Space, items: Sequence[Item], *, upsert: bool = False
) -> list[Written[Attempt]]:
    """Store attempts, all or nothing. Only a known `external_id` keeps one from being created."""
    with operation(actor, space, "create_attempts") as op:
        known = ExternalIds(op, Attempt, items, upsert=upsert, text="task")
        written, repeats = [], []
        for index, item in enumerate(with_sessions(op, items)):
            with at_item(index):
                if row := known.find(item):
                    repeats.append((index, row, item))
                    written.append(Written(row, False))
                else:
                    row = Attempt(
                        **item, task_key=fingerprint(item["task"]), local_times=local_times.noted(item)
                    )
                    _check(row)
                    written.append(Written(known.add(row), True))
        op.create_all([item.row for item in written if item.created])
        for index, row, item in repeats:
            with at_item(index):
                _edit(op, row, known.changes(row, item))
    return written


def change_attempt(actor: Actor, space: Space, id: object, fields: Item) -> Attempt:
    with operation(actor, space, "change_attempt") as op:
        attempt = kinds.of(Attempt).get(actor, space, id)
        _edit(op, attempt, with_sessions(op, [fields])[0])
    return attempt


def _edit(op: Writer, attempt: Attempt, values: Item) -> None:
    if "task" in values:
        values = values | {"task_key": fingerprint(values["task"])}
    if values.get("task_key", attempt.task_key) != attempt.task_key:
        op.delete(*GroupedAttempt.objects.filter(space=op.space, attempt=attempt.id))
    op.update(attempt, **values, local_times=local_times.noted(values, attempt))
    _check(attempt)


def _check(attempt: Attempt) -> None:
    if attempt.arm and not attempt.experiment:
        raise Invalid("An arm belongs to an experiment: give `experiment` too.", attr="experiment")
