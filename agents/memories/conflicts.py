"""Memories that disagree, and their reviews."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime
from itertools import combinations
from typing import Any, TypeVar
from uuid import UUID

from django.db.models import Q
from django.utils import timezone
from rest_framework import serializers

from agents.memories.models import Memory
from core import reviews
from core.errors import Invalid
from core.fields import Strict
from core.ids import parse_id
from core.models import Review, Space
from core.operations import Writer
from core.reviews import Proposal, ReviewType
from graph.models import Relation

T = TypeVar("T", Memory, Relation)


class Verdict(Strict):
    winner = serializers.CharField(required=False, help_text="The memory that holds; the latest by default.")


def winner_of(subjects: Sequence[T], verdict: dict[str, Any]) -> T:
    latest = max(subjects, key=lambda row: (row.valid_from, row.seq))
    chosen = parse_id(verdict.get("winner", latest.id))
    if (winner := next((row for row in subjects if row.id == chosen), None)) is None:
        raise Invalid("The winner must be the id of one of the review's subjects.", attr="winner")
    return winner


class MemoryConflict(ReviewType[Memory]):
    """Accepting ends all but the winner, and they stay in history. Rejecting lets them all hold."""

    kind = Review.Kind.CONFLICT
    model = Memory
    options = Verdict

    def standing(self) -> Q:
        return (
            ~Q(ends_at__lte=(now := timezone.now()))
            & ~Q(expires_at__lte=now)
            & Q(archived_at=None, pending=False)
        )

    def accept(self, op: Writer, review: Review, subjects: Sequence[Memory], options: dict[str, Any]) -> None:
        winner = winner_of(subjects, options)
        op.update_all([memory for memory in subjects if memory is not winner], overruled_by_id=winner.id)


def conflict(
    memories: Sequence[Memory], reasons: Sequence[str], score: float = 1, **details: Any
) -> Proposal:
    """A conflict to propose. No party to it may decide it, but an agent may settle one with itself."""
    agents = {memory.agent_id for memory in memories}
    return Proposal(memories, reasons, score, details, writers=agents if len(agents) > 1 else ())


def disputes(space: Space, ids: Collection[UUID], moment: datetime) -> list[tuple[UUID, UUID]]:
    """Pairs with one of these memories that hold together, and differ on a key or wait for a review."""
    waiting, allowed = reviews.conflicts(space, ids)
    pairs = {frozenset(pair) for subjects in waiting for pair in combinations(subjects, 2)}
    stored = Memory.objects.filter(space=space, visibility=Memory.Visibility.SHARED)
    holds = Memory.active(moment) | (
        Memory.faded(moment) & Q(valid_from__lte=moment) & ~Q(ends_at__lte=moment)
    )
    keyed = Q(normal_key__in=stored.filter(id__in=ids, normal_key__isnull=False).values("normal_key"))
    columns = ("id", "seq", "normal_key", "text", "agent", "kind", "session")
    holding = list(stored.filter(holds, keyed, Memory.lasting_until(moment)).only(*columns))
    if pairs:
        holding += stored.filter(holds, id__in={id for pair in pairs for id in pair}).only(*columns)
    by_key = defaultdict(set)
    for memory in holding:
        by_key[memory.normal_key].add(memory)
    by_key.pop(None, None)
    pairs |= {
        frozenset((one.id, other.id))
        for values in by_key.values()
        for one, other in combinations(values, 2)
        if _differ(one, other)
    }
    pairs -= {frozenset(pair) for subjects in allowed for pair in combinations(subjects, 2)}
    seqs = {memory.id: memory.seq for memory in holding}
    ordered = (sorted(pair, key=seqs.__getitem__) for pair in pairs if pair <= seqs.keys())
    return sorted(((one, other) for one, other in ordered), key=lambda pair: (seqs[pair[0]], seqs[pair[1]]))


def _differ(one: Memory, other: Memory) -> bool:
    """Two values of a key. Each session has its own working values."""
    apart = one.kind == other.kind == Memory.Kind.WORKING and one.session_id != other.session_id
    return one.agent_id != other.agent_id and one.text != other.text and not apart
