"""Keeping the derived ends of memories, and the reviews of disputed keys, up to date."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from itertools import islice
from typing import Any
from uuid import UUID

from django.db.models import BooleanField, Case, Func, IntegerField, Q, QuerySet, When
from django.db.models.expressions import RawSQL
from django.db.models.functions import MD5, Coalesce

from agents.memories import conflicts, periods
from agents.memories.models import Memory, normal_key
from agents.memories.periods import Claim, End
from agents.memories.policy import CONFLICT_STRATEGY
from core import kinds, reviews
from core.access.actors import Actor
from core.kinds.deltas import Delta
from core.models import Review, Space
from core.operations import Writer

# A value that has faded is still true, so it still ends the one before it.
_COUNTS = Q(pending=False) & (Q(archived_at=None) | ~Q(archive_reason=Memory.ArchiveReason.REQUESTED))
_LAPSED = (Memory.ArchiveReason.FOLDED, Memory.ArchiveReason.EXPIRED)
_CLAIM: tuple[Any, ...] = (
    *("valid_from", "seq", "id", "valid_to", "normal_key", MD5("text"), "agent_id"),
    Q(visibility=Memory.Visibility.PRIVATE),
    _COUNTS,
    Q(archived_at__isnull=False, archive_reason__in=_LAPSED),
    *("supersedes_id", "overruled_by_id", "trust", "confidence"),
    Coalesce(Func("confirmed_by", function="cardinality", output_field=IntegerField()), "confirmations"),
    Case(When(kind=Memory.Kind.WORKING, then="session_id")),
)
_WEIGHTS = {"trust", "confidence", "confirmations", "confirmed_by"}
_BEARING = {"key", "text", "visibility", "pending", "archived_at", "archive_reason", "kind", "session_id"}
_BEARING |= _WEIGHTS | {name for name in _CLAIM if isinstance(name, str)}
_KEYS_AT_ONCE = 1000
# Each step reaches a memory or a key, so that a key's values are read once, and not once for each of them.
_LINKED = """agents_memory.id = ANY(ARRAY(
    WITH RECURSIVE seen (id, key, replaces, overruled_by, folded_into, space, readable)
        AS NOT MATERIALIZED ({seen}),
    reach (id, key) AS (
        SELECT %s::uuid, NULL::text
        UNION SELECT step.* FROM reach, LATERAL (
            SELECT (SELECT id FROM seen WHERE id = link AND readable), NULL::text
            FROM seen, unnest(ARRAY[replaces, overruled_by, folded_into]) link
            WHERE id = reach.id AND link IS NOT NULL
            UNION ALL SELECT NULL, key FROM seen WHERE id = reach.id
            UNION ALL SELECT id, NULL FROM seen
                WHERE reach.key IS NOT NULL AND space = %s AND key = reach.key AND readable
            UNION ALL SELECT id, NULL FROM seen WHERE replaces = reach.id AND readable
            UNION ALL SELECT id, NULL FROM seen WHERE overruled_by = reach.id AND readable
            UNION ALL SELECT id, NULL FROM seen WHERE folded_into = reach.id AND readable
            OFFSET 0) step)
    SELECT id FROM reach WHERE id IS NOT NULL))
"""


def repair(op: Writer, changed: Mapping[UUID, Delta]) -> None:
    """Rebuild the ends that these changes can have moved."""
    bearing = _BEARING - (_WEIGHTS if CONFLICT_STRATEGY.of(op.space) == "most_recent" else set())
    deltas = {id: d for id, d in changed.items() if d.before is None or bearing & d.before.keys()}
    former = [delta.before for delta in deltas.values() if delta.before]
    keys = {normal_key(values.get("key")) for values in former}
    updated = {id for id, delta in deltas.items() if delta.before and delta.after is not None}
    ids = updated | {values["supersedes_id"] for values in former if values.get("supersedes_id")}
    stored = Memory.objects.filter(space=op.space)
    timed = (
        Q(key__isnull=False)
        | Q(normal_key__isnull=False)
        | Q(valid_to__isnull=False)
        | Q(ends_at__isnull=False)
    )
    timed |= Q(supersedes__isnull=False) | Q(overruled_by__isnull=False)
    touched = (Q(id__in=deltas) & timed) | Q(overruled_by__in=updated)
    rekeyed = []
    for id, target, key, normal in stored.filter(touched).values_list(
        "id", "supersedes_id", "key", "normal_key"
    ):
        ids |= {id, target} if target else {id}
        if normal != normal_key(key):
            rekeyed.append(id)
    if not ids and not any(keys):
        return
    if rekeyed:
        op.update_each((row, {"normal_key": normal_key(row.key)}) for row in stored.filter(id__in=rekeyed))
    starts = [op.now, *(values["valid_from"] for values in former if "valid_from" in values)]
    for key, start in stored.filter(id__in=ids).values_list("normal_key", "valid_from"):
        keys.add(key)
        starts.append(start)
    _rebuild(op, ids, {key for key in keys if key is not None}, since=min(starts))


def rebuild(op: Writer, memories: Sequence[Memory]) -> None:
    """Rebuild the timelines of these memories' keys."""
    _rebuild(op, (), {memory.normal_key for memory in memories if memory.normal_key})


def rebuild_all(op: Writer) -> None:
    keyed = Memory.objects.filter(space=op.space).exclude(key=None)
    keys = iter(list(keyed.values_list("normal_key", flat=True).distinct()))
    while some := list(islice(keys, _KEYS_AT_ONCE)):
        _rebuild(op, (), [key for key in some if key is not None])


def _rebuild(op: Writer, ids: Collection[UUID], keys: Collection[str], since: datetime | None = None) -> None:
    """`since` is a moment before which nothing changed. The values that had ended by then are left alone."""
    stored, strategy = Memory.objects.filter(space=op.space), CONFLICT_STRATEGY.of(op.space)
    keyed = Q(normal_key__in=keys)
    # A value that one session has ended still stands against those of other sessions, and can outweigh them.
    if since and not (periods.weighs(strategy) and stored.filter(keyed, kind=Memory.Kind.WORKING).exists()):
        keyed &= Memory.lasting_until(since)
    rows = list(stored.filter(Q(id__in=ids) | keyed).values_list(*_CLAIM, "ends_at", "superseded_by"))
    claims = [Claim(*row[:-2]) for row in rows]
    ending = Q(supersedes__in=[claim.id for claim in claims])
    ending |= Q(id__in={claim.overruled_by for claim in claims} - {None})
    enders = [Claim(*row) for row in stored.filter(ending).values_list(*_CLAIM)]
    found = periods.ends(claims, enders, strategy)
    moved = [claim.id for claim, row in zip(claims, rows, strict=True) if found[claim.id] != End(*row[-2:])]
    op.update_each(
        (memory, {"ends_at": found[memory.id].at, "superseded_by": found[memory.id].by})
        for memory in stored.filter(id__in=moved)
    )
    if keys:
        _review(op, keys, list(periods.disputes(claims, found, op.now)) if strategy == "review" else [])


def _review(op: Writer, keys: Collection[str], pairs: Sequence[tuple[Claim, Claim]]) -> None:
    memories = kinds.of(Memory).stored(op.space).in_bulk({claim.id for pair in pairs for claim in pair})
    wanted = [[claim.id for claim in pair] for pair in pairs]
    known = Review.objects.filter(
        space=op.space,
        status=Review.Status.OPEN,
        kind=Review.Kind.CONFLICT,
        subject_kind="memory",
        details__key__in=list(keys),
    )
    reviews.withdraw(known.filter(id__in=[r.id for r in known if r.subject_ids not in wanted]))
    proposals = (
        conflicts.conflict(
            [memories[first.id], memories[second.id]],
            [f"Two agents give different values for the key {first.key!r}."],
            key=first.key,
        )
        for first, second in pairs
    )
    reviews.propose(op, Review.Kind.CONFLICT, proposals)


def history(actor: Actor, space: Space, memory: Memory) -> QuerySet[Memory]:
    """The memory, and all that share its key or that replaced, overruled or were folded with it."""
    visible = kinds.of(Memory).readable(actor, space)
    # As a column: given the space as a condition, the planner may read all of a new one at every step.
    readable = Case(When(visible.query.where, then=True), default=False)
    links = (
        Memory.objects.annotate(readable=readable)
        .order_by()
        .values(
            "id", "normal_key", "supersedes_id", "overruled_by_id", "folded_into_id", "space_id", "readable"
        )
    )
    seen, params = links.query.sql_with_params()
    return visible.filter(RawSQL(_LINKED.format(seen=seen), [*params, memory.id, space.id], BooleanField()))
