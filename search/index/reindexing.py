"""Indexes a space's things again, a batch at a time, while it stays searchable.

That is needed when its language or time zone changes, and when an earlier release built its index. A passage
whose text stays the same keeps its vector. During a change of language, queries are stemmed both ways.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from core import kinds, policy
from core.access.actors import Actor
from core.errors import Busy, NotFound
from core.models import Space
from core.operations import Writer, operation
from search import sql
from search.index import indexing, statistics
from search.models import SPACES_AMONG, Passage, SpaceIndex

BATCH = 1000  # passages for each turn at the space's lock

# An inherited setting changes with the server's defaults, and then no operation tells us.
_BEHIND = f"""
    SELECT s.id FROM {SPACES_AMONG}
    WHERE i.version < %(version)s OR i.language <> coalesce(
            s.settings ->> 'language', %(inherited)s, nullif(s.detected_language, ''), %(language)s)
        OR i.time_zone <> coalesce(s.settings ->> 'time_zone', %(time_zone)s)
    ORDER BY s.changed_at DESC LIMIT 3
"""


def restart(op: Writer, *changed: object) -> None:
    """A setting that the index depends on has changed. A small space is done at once."""
    _advance(op)


def continue_next(among: Sequence[int] | None = None) -> bool:
    """Do a batch in a space that is behind, those in use first. Returns whether there was one."""
    defaults = {one.name: one.of(Space()) for one in (policy.LANGUAGE, policy.TIME_ZONE)}
    behind = sql.rows(
        _BEHIND, defaults, inherited=policy.inherited().get("language"), version=indexing.VERSION, among=among
    )
    for space in Space.objects.filter(id__in=[id for (id,) in behind]).order_by("-changed_at"):
        try:
            with operation(Actor.system("reindex"), space, "reindex") as op:
                _advance(op)
        except (Busy, NotFound):
            continue
        return True
    return False


def is_behind(space: Space) -> bool:
    return SpaceIndex.objects.filter(pk=space.id, version__lt=indexing.VERSION).exists()


def waiting_things(actor: Actor, space: Space) -> QuerySet[Any, Any]:
    behind = SpaceIndex.objects.filter(pk=space.id, version__lt=indexing.VERSION).first()
    if behind is None:
        return Passage.objects.none().values_list("thing_id")
    waiting = Passage.objects.filter(space_id=space.id, id__gt=behind.reanalysed_to)
    if not actor.sees_all:
        waiting = waiting.filter(Q(owner_id=None) | Q(owner_id=actor.agent_id))
    return waiting.values_list("thing_id")


def _advance(op: Writer) -> None:
    index = SpaceIndex.objects.select_for_update().filter(pk=op.space.id).first()
    if index is None:
        return
    language, zone = policy.LANGUAGE.of(op.space), policy.TIME_ZONE.of(op.space)
    if (index.language, index.time_zone) != (language, zone):
        index.stale_languages = sorted({*index.stale_languages, index.language} - {language})
        index.language, index.time_zone, index.version, index.reanalysed_to = language, zone, 0, 0
        index.save(update_fields=["language", "time_zone"])
    elif index.version >= indexing.VERSION:
        return
    waiting = Passage.objects.filter(space_id=index.pk, id__gt=index.reanalysed_to).order_by("id")
    batch = list(waiting.values_list("id", "kind", "thing_id")[:BATCH])
    by_kind: dict[str, set[UUID]] = defaultdict(set)
    for _, kind, thing in batch:
        by_kind[kind].add(thing)
    for kind, things in by_kind.items():
        indexing.index(op, kinds.registry[kind], things, reanalyse=True)
    if len(batch) == BATCH:
        index.reanalysed_to = batch[-1][0]
    else:
        index.version, index.stale_languages, index.reanalysed_to = indexing.VERSION, [], 0
        statistics.forget(op)
    index.save(update_fields=["version", "stale_languages", "reanalysed_to"])
