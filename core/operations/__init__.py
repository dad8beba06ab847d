"""The one way to write: `with operation(actor, space, name) as op`."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from django.db import transaction
from django.utils import timezone

from core import hooks
from core.access.actors import Actor
from core.errors import NotFound
from core.kinds.writer import Writer
from core.models import Space, Thing
from core.operations.locking import lock_space
from core.operations.writer import JournallingWriter
from core.postgres import lookups, prepared

__all__ = ["Writer", "Written", "operation", "rehearsal"]

T = TypeVar("T", bound=Thing)

_TOUCH = "UPDATE core_space SET changed_at = %s WHERE id = %s RETURNING id"

_open: ContextVar[Writer | None] = ContextVar("operation", default=None)


@dataclass(frozen=True)
class Written(Generic[T]):
    """The outcome for one item of a create: the new row, or the one that was already there."""

    row: T
    created: bool


@contextmanager
def operation(
    actor: Actor, space: Space, name: str = "", *, long: bool = False, wait: bool = True
) -> Iterator[Writer]:
    """Change a space, all or nothing, as its only writer. Load the rows to change inside the block.

    A nested operation joins the open one, and names it if it has no name. So an error from a nested
    one must not be caught. `space` is reloaded in place, and created if it is new. With `long`,
    other writers are refused at once instead of kept waiting. Without `wait`, this one is.
    """
    if op := _open.get():
        if op.space.name != space.name:
            raise RuntimeError("An operation changes one space only.")
        space.id, space.settings = op.space.id, op.space.settings
        op.record.name = op.record.name or name
        if long:
            lock_space(space.name, long=True)
        yield op
        return

    known = space.id, space.settings
    try:
        with transaction.atomic():
            lock_space(space.name, long=long, wait=wait)
            _reload(space, actor)
            op = JournallingWriter(actor, space, name)
            token = _open.set(op)
            try:
                yield op
                op.flush()
                for check in hooks.operation_checks:
                    check(op)
                if actor.precondition:
                    actor.precondition(op)
                for step in op.last_steps:
                    step()
            finally:
                _open.reset(token)
            if op.id:
                space.changed_at = timezone.now()
                prepared.rows(_TOUCH, [space.changed_at, space.id])
    except BaseException:
        space.id, space.settings = known
        raise
    if op.id:
        actor.operations.append(op.id)


def _reload(space: Space, actor: Actor) -> None:
    stored = lookups.find(Space, "name", space.name) or Space.objects.create(name=space.name)
    if actor.unattended and stored.id != space.id:
        raise NotFound("The space was deleted.")
    space.id, space.settings, space.created_at = stored.id, stored.settings, stored.created_at
    space.detected_language, space.answering_model = stored.detected_language, stored.answering_model
    space.changed_at, space._state = stored.changed_at, stored._state


@contextmanager
def rehearsal(actor: Actor, space: Space, name: str, *, long: bool = False) -> Iterator[Writer]:
    """An operation that is always rolled back: a dry run that cannot differ from the real one."""
    known, committed, outer = (space.id, space.settings), len(actor.operations), _open.set(None)
    try:
        with transaction.atomic():
            with operation(replace(actor, precondition=None), space, name, long=long) as op:
                yield op
            transaction.set_rollback(True)
    finally:
        _open.reset(outer)
        space.id, space.settings = known
        del actor.operations[committed:]
