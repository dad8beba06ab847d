"""The interface through which kinds and hooks change things. `core.operations.operation` yields one."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from typing import Any, Protocol, TypeVar
from uuid import UUID

from core.access.actors import Actor
from core.models import Operation, Space, Thing

T = TypeVar("T", bound=Thing)


class Writer(Protocol):
    """Makes the changes of one operation. Each reaches the database at once, and the journal at `flush`."""

    actor: Actor
    space: Space
    now: datetime
    record: Operation  # the operation's row in the journal
    erasing: bool  # if so, the journal keeps no values and there is no undo
    added: set[UUID]  # the newest things: those that `create_all` made and that are not indexed yet
    last_steps: list[Callable[[], object]]  # bookkeeping that runs after the last flush

    @property
    def id(self) -> UUID | None:
        """The operation's id, once a flush has journalled something."""

    def redacted(self, model: type[Thing], values: Mapping[str, Any]) -> dict[str, Any]:
        """The values as they would be stored: without secrets, if the space keeps those out of such things.

        Creating and updating do this by themselves. Call it to compare new values with stored ones.
        """

    def create(self, row: T) -> T:
        """Insert one row. See `create_all`."""

    def create_all(self, rows: Sequence[T], *, copies: bool = False) -> Sequence[T]:
        """Insert rows of one model. They get the space, their order of arrival and the acting agent.

        `copies` of what somebody else stated keep their agent, even if that is none.
        """

    def restore_all(self, rows: Sequence[Thing]) -> None:
        """Insert rows of one model that already have their `seq` and author."""

    def update(self, row: Thing, **values: Any) -> bool:
        """Set fields, and say whether any differed. Give a new list or dict, never one changed in place."""

    def update_all(self, rows: Iterable[Thing], **values: Any) -> int:
        """Set the same values on each row, and return how many rows changed."""

    def update_each(self, changes: Iterable[tuple[Thing, Mapping[str, Any]]]) -> int:
        """Set each row's own values, and return how many rows changed."""

    def delete(self, *rows: Thing) -> None:
        """Delete rows of one model. Things that point at them go too or are detached, as `on_delete` says."""

    def remove(self, rows: Sequence[Thing]) -> None:
        """Delete rows of one model and their bookkeeping, leaving other things to the caller."""

    def reindex(self, model: type[Thing], ids: Iterable[UUID]) -> None:
        """Bring the passages of things up to date that did not change themselves."""

    def after_commit(self, action: Callable[[], object]) -> None:
        """Run something once the lock is released. Its failure is logged and does not fail the write."""

    def savepoint(self) -> AbstractContextManager[None]:
        """If the block raises, nothing that it did remains, and the operation may go on."""

    def flush(self) -> None:
        """Journal, repair and index what has changed so far.

        The operation does this as it ends. Call it sooner to read derived data, or between the
        batches of a long operation to keep memory flat.
        """
