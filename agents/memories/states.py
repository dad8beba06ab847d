"""Moving memories between states, in bulk, inside an open operation."""

from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import Any

from agents.memories import approval
from agents.memories.approval import Edit
from agents.memories.models import Memory
from agents.memories.policy import WORKING_MEMORY_HOURS
from core.operations import Writer


def promote(op: Writer, memories: Iterable[Memory], kind: str = Memory.Kind.EPISODIC) -> list[Memory]:
    """Make working memories long-term, in place. Returns those that did not have to wait for approval."""
    working = [memory for memory in memories if memory.kind == Memory.Kind.WORKING]
    waiting = [memory for memory in working if approval.must_wait(op, memory)]
    approval.propose(op, (Edit(memory, memory.promotion(kind, op.now), "promotion") for memory in waiting))
    promoted = [memory for memory in working if not approval.must_wait(op, memory)]
    op.update_each((memory, memory.promotion(kind, op.now)) for memory in promoted)
    return promoted


def archive(
    op: Writer, memories: Iterable[Memory], reason: Memory.ArchiveReason, *, into: Memory | None = None
) -> int:
    """Take memories out of reads, and return how many were still to be found. `into` is for folded ones."""
    kept = [memory for memory in memories if memory.archived_at is None or memory.decayed]
    return op.update_all(kept, archived_at=op.now, archive_reason=reason, folded_into=into)


def restore(op: Writer, memories: Iterable[Memory]) -> int:
    """Bring archived or expired memories back, and restart their decay. One never approved waits again."""
    lifetime = timedelta(hours=WORKING_MEMORY_HOURS.of(op.space))
    changes = []
    for memory in memories:
        if memory.status_at(op.now) == Memory.Status.ARCHIVED:
            values: dict[str, Any] = dict.fromkeys(("archived_at", "archive_reason", "folded_into"))
            if memory.expires_at and memory.expires_at <= op.now:
                values["expires_at"] = op.now + lifetime if memory.kind == Memory.Kind.WORKING else None
            changes.append((memory, values | {"reinforced_at": op.now}))
    return op.update_each(changes)


def settle(op: Writer, memories: Sequence[Memory]) -> None:
    """Reload the fields that the operation derives, so that the answer shows them."""
    op.flush()
    if not (linked := [m.id for m in memories if m.key or m.ends_at or m.valid_to or m.overruled_by_id]):
        return
    derived = Memory.objects.filter(id__in=linked).values("id", "ends_at", "superseded_by")
    by_id = {values["id"]: values for values in derived}
    for memory in memories:
        vars(memory).update(by_id.get(memory.id, ()))
