"""A space's labels and quotas, and how much of those it uses."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from uuid import UUID

from django.db import connection
from django.db.models import (
    CharField,
    Count,
    Exists,
    Expression,
    F,
    Func,
    IntegerField,
    OuterRef,
    Q,
    QuerySet,
    Sum,
    TextField,
    Value,
)
from django.db.models.fields.json import KT
from django.db.models.functions import Coalesce
from rest_framework import serializers

from core import kinds
from core.access import limits
from core.access.actors import Actor
from core.errors import Conflict
from core.fields import MetadataField
from core.kinds import Kind
from core.kinds.columns import Holds
from core.models import Change, Review, SpaceSetting, SpaceUsage
from core.operations import Writer
from core.policy import Setting

_ANY_OPERATION = UUID(int=0)  # stands for the operation's id in a compiled statement
_TOUCHED = "SELECT DISTINCT kind, action = 'create' FROM core_change WHERE operation_id = %s"
_ADD = """
    UPDATE core_spaceusage SET items = items + %(items)s, bytes = bytes + %(bytes)s, operation_seq = %(seq)s
    WHERE space_id = %(space)s
      AND operation_seq = (SELECT max(seq) FROM core_operation WHERE space_id = %(space)s AND seq < %(seq)s)
    RETURNING items, bytes
"""

LABELS: Setting[dict[str, Any]] = Setting(
    "metadata",
    {},
    MetadataField(limit=limits.LABEL_BYTES, help_text="Your own labels, by which spaces can be listed."),
)


def _quota(name: str, help_text: str) -> Setting[int | None]:
    field = serializers.IntegerField(min_value=0, max_value=2**53, allow_null=True, help_text=help_text)
    return Setting(name, None, field, quota=True)


MAX_ITEMS = _quota("max_items", "The most items that the space may hold, as in `counts`. Null for no quota.")
MAX_BYTES = _quota("max_bytes", "The most bytes of text and JSON that it may hold. Null for no quota.")


@dataclass
class Usage:
    items: int = 0
    bytes: int = 0


def usage(actor: Actor, space_ids: Collection[int]) -> dict[int, Usage]:
    """What the actor sees in each space. This reads all that the spaces hold."""
    here = Q(space_id__in=space_ids)
    return _summed(
        _totals(kind, here & (Q() if actor.sees_all else kind.visible(actor))) for kind in _measured()
    )


def check(op: Writer) -> None:
    """Refuse an operation that adds to a space and leaves it over a quota. A full space can still shrink."""
    most_items, most_bytes = MAX_ITEMS.of(op.space), MAX_BYTES.of(op.space)
    if op.id is None or (most_items is None and most_bytes is None):
        return
    added = None if op.erasing else _added(op)  # an erasure journals no values
    total = _update_total(op, added)
    # The server's own work is bounded by what it was given, and a refusal would only make it try again.
    if added is None or (op.actor.unattended and op.actor.agent is None):
        return
    if most_items is not None and added.items > 0 and total.items + _unjournalled_items(op) > most_items:
        raise _exceeded(MAX_ITEMS.name, most_items, "items")
    if most_bytes is not None and added.bytes > 0 and total.bytes > most_bytes:
        raise _exceeded(MAX_BYTES.name, most_bytes, "bytes")


def _exceeded(name: str, most: int, unit: str) -> Conflict:
    detail = f"This would take the space over its quota of {most:,} {unit} ({name}). Delete something first."
    return Conflict(detail, code="quota_exceeded")


def _update_total(op: Writer, added: Usage | None) -> Usage:
    """Add to the space's running total. It is measured afresh if it lacks the operation before this one."""
    if added:
        with connection.cursor() as cursor:
            cursor.execute(_ADD, vars(added) | {"space": op.space.id, "seq": op.record.seq})
            if row := cursor.fetchone():
                return Usage(*row)
    total = _summed(_totals(kind, Q(space=op.space)) for kind in _journalled())[op.space.id]
    SpaceUsage.objects.update_or_create(
        space=op.space, defaults=vars(total) | {"operation_seq": op.record.seq}
    )
    return total


def _added(op: Writer) -> Usage:
    """By how much the operation has changed the space. It reads only the rows that were changed."""
    with connection.cursor() as cursor:
        cursor.execute(_TOUCHED, [op.id])
        if not (statement := _added_statement(frozenset(cursor.fetchall()))):
            return Usage()
        sql, params = statement
        cursor.execute(sql, [op.id if param == _ANY_OPERATION else param for param in params])
        rows = cursor.fetchall()
    return Usage(sum(row[1] for row in rows), sum(row[2] for row in rows))


@lru_cache(maxsize=256)  # the ORM takes longer to build it than Postgres takes to answer
def _added_statement(touched: frozenset[tuple[str, bool]]) -> tuple[str, tuple[Any, ...]] | None:
    """`touched` has the names of kinds, with True for creations and False for other changes."""
    changes = Change.objects.filter(operation=_ANY_OPERATION)
    creations = changes.filter(action=Change.Action.CREATE)
    # A creation journals no values. So the row counts as it is now, in place of its later changes.
    since_creation = Exists(creations.filter(subject_id=OuterRef("subject_id"), id__lte=OuterRef("id")))
    parts = []
    for kind in _journalled():
        if (kind.name, True) in touched:
            parts.append(_totals(kind, Q(id__in=creations.filter(kind=kind.name).values("subject_id"))))
        if (kind.name, False) in touched:
            parts.append(_differences(kind, changes.filter(~since_creation, kind=kind.name)))
    return parts[0].union(*parts[1:], all=True).query.sql_with_params() if parts else None


def _measured() -> list[Kind[Any]]:
    return [kind for kind in kinds.registry.values() if kind.model not in (SpaceSetting, Review)]


def _journalled() -> list[Kind[Any]]:
    """The kinds in the running total. Communities come and go without the journal, and hold no bytes."""
    return [kind for kind in _measured() if not kind.unlisted.keys() & kind.derived]


def _unjournalled_items(op: Writer) -> int:
    others = set(_measured()) - set(_journalled())
    return sum(kind.count(Actor.system("quota"), op.space) for kind in others)


def _content(kind: Kind[Any]) -> list[str]:
    """The columns that hold what a user wrote."""
    ours = (Holds.REFERENCE, Holds.DIGEST, Holds.OPAQUE)
    return [name for name in kind.fields if kind.declared[name].holds not in ours]


def _size(texts: Iterable[Expression | F]) -> Expression:
    lengths = (Func(text, function="octet_length", output_field=IntegerField()) for text in texts)
    return sum((Coalesce(length, 0) for length in lengths), Value(0))


def _as_text(kind: Kind[Any], name: str) -> Expression | F:
    """A column as `->>` reads it from the journal, so that both give the same size."""
    if isinstance(kind.fields[name], CharField | TextField):
        return F(name)
    return Func(name, template="(to_jsonb(%(expressions)s) #>> '{}')", output_field=TextField())


def _totals(kind: Kind[Any], rows: Q) -> QuerySet[Any]:
    """The space, items and bytes of these rows."""
    listed = Count("id", filter=~Q(**kind.unlisted) if kind.unlisted else None)
    size = _size(_as_text(kind, name) for name in _content(kind))
    return _by_space(kind, kind.model._default_manager.filter(rows), listed, size)


def _differences(kind: Kind[Any], changes: QuerySet[Change]) -> QuerySet[Any]:
    """The space, and the items and bytes that these updates and deletions add."""

    def listed(side: str) -> Count:
        hidden = Q(**{f"{side}__contains": kind.unlisted}) if kind.unlisted else Q()
        return Count("id", filter=Q(**{f"{side}__isnull": False}) & ~hidden)

    def size(side: str) -> Expression:
        return _size(KT(f"{side}__{name}") for name in _content(kind))

    return _by_space(kind, changes, listed("after") - listed("before"), size("after") - size("before"))


def _by_space(kind: Kind[Any], rows: QuerySet[Any], items: Expression, size: Expression) -> QuerySet[Any]:
    grouped = rows.order_by().values_list("space_id")
    return grouped.annotate(item_total=Value(0) if kind.internal else items, byte_total=Sum(size))


def _summed(parts: Iterable[QuerySet[Any]]) -> dict[int, Usage]:
    """By the id of the space, from one statement."""
    found: dict[int, Usage] = defaultdict(Usage)
    first, *others = parts
    for space_id, items, size in first.union(*others, all=True):
        found[space_id].items += items
        found[space_id].bytes += size
    return found
