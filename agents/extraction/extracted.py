"""Finds and creates entities for both passes of extraction, and records their source episodes."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any
from uuid import UUID

from agents.extraction.models import Find
from core import erasure, kinds
from core.access import sealing
from core.access.actors import Actor
from core.models import Space, Thing
from core.operations import Writer, provenance
from core.text import fingerprint
from graph import names
from graph.entities import actions as entity_actions
from graph.models import Entity
from search.models import Name
from search.text import spotting

DERIVED = (Entity.Origin.GUESSED, Entity.Origin.EXTRACTED)


def system() -> Actor:
    return Actor.system("extraction")


def resolve(space: Space, wanted: Collection[str]) -> dict[str, Entity]:
    """Find entities by name or alias, placeholders included.

    Failing that, take the only entity whose name differs just in case.
    """
    known = names.resolve(space, wanted, placeholders=True)
    if missing := [name for name in wanted if name not in known]:
        holders = defaultdict(set)
        alike = Name.objects.filter(space=space, key__in=[spotting.key(name) for name in missing])
        for name, id in alike.values_list("name", "node__thing_id"):
            holders[spotting.words(name)].add(id)
        # The index of names lags behind, and what was found a moment ago may be spelt otherwise now.
        by_fingerprint = {_digest(name): name for name in missing}
        for digest, id in _found_under(space, by_fingerprint):
            holders[spotting.words(by_fingerprint[digest])].add(id)
        rows = Entity.objects.in_bulk({id for ids in holders.values() for id in ids})
        for name in missing:
            if len(live := holders[spotting.words(name)] & rows.keys()) == 1:
                known[name] = rows[live.pop()]
    return known


def dismissed(space: Space, unknown: Collection[str]) -> set[str]:
    """Those of the names that were entities before, and that somebody has deleted or undone since."""
    if not unknown:
        return set()
    # Deleted entities that an agent created stay in the journal for as long as reusing their name would block
    # an undo.
    gone = erasure.gone(space, kinds.of(Entity)).exclude(operation__name__in=("undo", "undo_job"))
    gone = gone.filter(before__name__in=list(unknown), before__placeholder=False)
    deleted = set(gone.values_list("before__name", flat=True))
    before = {digest for digest, _ in _found_under(space, [_digest(name) for name in unknown])}
    return {name for name in unknown if name in deleted or _digest(name) in before}


def _digest(name: str) -> str:
    return sealing.keyed(fingerprint(name))


def _found_under(space: Space, digests: Collection[str]) -> list[tuple[Any, UUID]]:
    return list(
        Find.objects.filter(space=space, fingerprint__in=digests).values_list("fingerprint", "thing_id")
    )


def add_entities(op: Writer, items: Sequence[dict[str, Any]]) -> list[Entity]:
    if not items:
        return []
    rows = [written.row for written in entity_actions.add_entities(op, items)]
    mark_extracted(op, rows)
    # A source with no episode keeps erasure from removing the entity along with its episodes, which would
    # also remove what agents say about it later. `retraction.erased_entities` decides instead.
    provenance.add(op, [(row, []) for row in rows])
    return rows


def mark_extracted(op: Writer, rows: Iterable[Thing]) -> None:
    made = [
        Find(
            thing_id=row.id,
            space=op.space,
            fingerprint=_digest(row.name) if isinstance(row, Entity) else None,
        )
        for row in rows
    ]
    Find.objects.bulk_create(made, ignore_conflicts=True)


def add_sources(op: Writer, sources: Mapping[Any, Iterable[UUID]]) -> None:
    if claims := [(row, cited) for row, ids in sources.items() if (cited := [("episode", id) for id in ids])]:
        provenance.add(op, claims)
