"""Checking the index against the rows, and rebuilding it, for `doctor`."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet

from core import kinds, policy
from core.access.actors import Actor
from core.hooks import ConsistencyCheck
from core.kinds import Kind
from core.models import Space
from core.operations import Writer
from core.operations.consistency import batches, counted, step
from search import sql
from search.index import backlog, indexing, model_change, reindexing, segments, statistics, threads
from search.index.mentions import linking
from search.index.mentions.linking import LINKING
from search.models import Passage, SpaceIndex, Unlinked

_MISNUMBERED = """
    SELECT DISTINCT thread FROM (
        SELECT thread, position, row_number() OVER (PARTITION BY thread ORDER BY time, seq, chunk) - 1 AS due
        FROM search_passage WHERE space_id = %(space)s AND thread IS NOT NULL) p
    WHERE position <> due
"""
_MISCUT = """
    SELECT thing_id FROM search_passage WHERE space_id = %(space)s AND session IS NULL AND thread IN (
        SELECT unnest(ARRAY[thread, earlier]) FROM (
            SELECT thread, lag(thread) OVER turns AS earlier, time - lag(time) OVER turns AS pause
            FROM search_passage WHERE space_id = %(space)s AND session IS NULL AND thread > 0
            WINDOW turns AS (ORDER BY time)) p
        WHERE (pause > %(gap)s) = (thread = earlier))
"""
_UNNAMED = """
    SELECT count(*) FROM search_passage p JOIN graph_entity e ON e.id = p.thing_id
    WHERE p.space_id = %(space)s AND p.kind = 'entity' AND p.chunk = 0
        AND ARRAY(SELECT DISTINCT unnest(e.name || e.aliases)::text ORDER BY 1)
            <> ARRAY(SELECT DISTINCT name FROM search_name WHERE node_id = p.id ORDER BY 1)
"""
_UNLINKED = """
    SELECT count(DISTINCT p.id) FROM search_passage p, unnest(p.entities) AS stated, search_name n
    WHERE p.space_id = %(space)s AND n.space_id = %(space)s AND n.name = stated
        AND NOT EXISTS (SELECT FROM search_mention WHERE passage_id = p.id AND node_id = n.node_id)
"""
_LINK_AGAIN = """
    INSERT INTO search_unlinked (space_id, passage_id, is_text)
    SELECT space_id, id, kind <> 'entity' FROM search_passage p
    WHERE space_id = %(space)s AND NOT EXISTS (SELECT FROM search_unlinked WHERE passage_id = p.id)
"""


def _faults(actor: Actor, space: Space) -> list[str]:
    found = []
    language = _settled_language(space)
    for kind in () if reindexing.is_behind(space) else _searchable():  # until then, any passage may be old
        wrong = sum(len(indexing.differing(space, kind, ids, language)) for ids in batches(kind, space))
        found += counted(f"Things of the kind {kind.name} that the index lacks or holds wrongly", wrong)
    found += counted("Passages of things that are gone", sum(rows.count() for rows in _orphans(space)))
    found += counted("Threads in the wrong order", len(sql.rows(_MISNUMBERED, space=space.id)))
    found += counted(
        "Turns in a wrongly cut thread", len(sql.rows(_MISCUT, space=space.id, gap=segments.GAP))
    )
    index = SpaceIndex.objects.filter(pk=space.id).first()
    passages = Passage.objects.filter(space=space)
    has_entities = passages.filter(kind="entity").exists()
    if passages.count() != (index.passages if index else 0) or (index and has_entities > index.has_entities):
        found.append("The index's summary of itself is wrong.")
    if index and not model_change.spaces_behind().filter(pk=space.id).exists():
        found += counted("Passages that have no vector and wait for none", backlog.count_missing(space.id))
    if not Unlinked.objects.filter(space=space).exists():  # until then, any link may be yet to come
        found += counted("Entities whose names are not linked", sql.rows(_UNNAMED, space=space.id)[0][0])
        found += counted("Passages that lack a link to an entity", sql.rows(_UNLINKED, space=space.id)[0][0])
    return found


def _rebuild(actor: Actor, space: Space) -> None:
    step(actor, space, _drop_orphans)
    for kind in _searchable():
        for ids in batches(kind, space):
            step(actor, space, partial(_reindex, kind=kind, ids=ids))
    step(actor, space, _order_threads)
    step(actor, space, _summarise)


def _searchable() -> list[Kind[Any]]:
    return [kind for kind in kinds.registry.values() if kind.searchable]


def _settled_language(space: Space) -> str | None:
    """The language in which all passages are analysed, unless a change of it is under way."""
    settled = SpaceIndex.objects.filter(pk=space.id, stale_languages=[])
    return settled.values_list("language", flat=True).first()


def _orphans(space: Space) -> Iterator[QuerySet[Passage]]:
    passages = Passage.objects.filter(space=space)
    yield passages.exclude(kind__in=[kind.name for kind in _searchable()])
    for kind in _searchable():
        things = kind.model._default_manager.filter(space=space, id=OuterRef("thing_id"))
        yield passages.filter(~Exists(things), kind=kind.name)


def _drop_orphans(op: Writer) -> None:
    for rows in _orphans(op.space):
        rows.delete()


def _reindex(op: Writer, kind: Kind[Any], ids: Sequence[UUID]) -> None:
    # `index` trusts the terms of a passage whose text is right, so a wrong passage is made anew.
    wrong = indexing.differing(op.space, kind, ids, _settled_language(op.space))
    linking.hold_off(op.space)
    Passage.objects.filter(space=op.space, thing_id__in=wrong).delete()
    indexing.index(op, kind, set(ids))


def _order_threads(op: Writer) -> None:
    if miscut := {id for (id,) in sql.rows(_MISCUT, space=op.space.id, gap=segments.GAP)}:
        passages = Passage.objects.filter(space=op.space, thing_id__in=miscut)
        names = set(passages.values_list("kind", flat=True))
        passages.delete()
        for name in names:
            indexing.index(op, kinds.registry[name], miscut)
    threads.renumber(op.space.id, [thread for (thread,) in sql.rows(_MISNUMBERED, space=op.space.id)])


def _summarise(op: Writer) -> None:
    """Count afresh, and leave vectors, links and the statistics of terms to the workers."""
    passages = Passage.objects.filter(space=op.space)
    if not (count := passages.count()) and not SpaceIndex.objects.filter(pk=op.space.id).exists():
        return
    summary: dict[str, Any] = {"passages": count}
    if passages.filter(kind="entity").exists():
        summary |= {"has_entities": True}
        sql.run(_LINK_AGAIN, space=op.space.id)
        LINKING.hint()
    if passages.filter(role__in=["assistant", "tool"]).exists():
        summary |= {"has_assistant": True}
    first = {"changes": count, "version": indexing.VERSION, "language": policy.LANGUAGE.of(op.space)}
    SpaceIndex.objects.update_or_create(space=op.space, defaults=summary, create_defaults=summary | first)
    statistics.forget(op)
    if backlog.queue_missing(op.space.id):
        backlog.EMBEDDING.hint()


CHECK = ConsistencyCheck(_faults, _rebuild)
