"""What an erasure reaches: it follows foreign keys and sources, through live rows and deleted ones."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any
from uuid import UUID

from django.db import models
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.fields.json import KT

from core import hooks, kinds
from core.access.actors import Actor
from core.errors import Invalid, NotFound
from core.ids import parse_id
from core.kinds import IdsByKind, Kind
from core.kinds.columns import Holds
from core.models import Change, Source, Space
from core.operations import journal
from core.text import shorten


def count(actor: Actor, space: Space, to_erase: IdsByKind) -> dict[str, int]:
    counts = {
        kind.name: len(visible(actor, space, kind.name, to_erase.get(kind.name))) for kind in kinds.public()
    }
    return {name: number for name, number in counts.items() if number}


def visible(actor: Actor, space: Space, kind_name: str, ids: set[UUID] | None) -> set[UUID]:
    if not ids:
        return set()
    kind = kinds.registry[kind_name]
    live = set(kind.rows(actor, space).filter(id__in=ids).values_list("id", flat=True))
    deleted = journal.deleted(space).filter(kind=kind_name, subject_id__in=ids)
    found = live | {id for id, owner in deleted.values_list("subject_id", "owner_id") if actor.may_see(owner)}
    # It may be deleted and pruned from the journal, yet still be the source of something.
    cited = Source.objects.filter(space=space, source_kind=kind_name, source_id__in=ids - found)
    cited = cited.exclude(source_id__in=kind.stored(space).values("id"))
    cited = cited.exclude(source_id__in=deleted.values("subject_id"))
    return found | {id for id in cited.values_list("source_id", flat=True) if id}


def closure(space: Space, seeds: IdsByKind, keep: Collection[UUID] = ()) -> IdsByKind:
    """The seeds and all that goes with them, among live rows and the deleted ones in the journal."""
    to_erase: dict[str, set[UUID]] = defaultdict(set)
    everything: set[UUID] = set()
    fresh = seeds
    while any(fresh.values()):
        for name, ids in fresh.items():
            to_erase[name] |= ids
            everything |= ids
        found: dict[str, set[UUID]] = defaultdict(set)
        following = (thing for follow in hooks.erasure_followers for thing in follow(space, fresh))
        for name, id in _dependants(space, fresh):
            if id in keep:
                raise Invalid(f"The {name} {id} cannot be kept: it is part of what is erased.", attr="keep")
            found[name].add(id)
        for name, id in (*_unsupported(space, fresh, everything), *_namesakes(space, fresh), *following):
            found[name].add(id)
        for kind in kinds.registry.values():
            found[kind.name].update(kind.erased_with(space, fresh))
        if not any(ids.difference(everything, keep) for ids in found.values()):
            for follow in hooks.late_erasure_followers:
                for name, id in follow(space, to_erase):
                    found[name].add(id)
        fresh = {name: new for name, ids in found.items() if (new := ids.difference(everything, keep))}
    return dict(to_erase)


def all_ids(to_erase: IdsByKind) -> list[UUID]:
    return [id for ids in to_erase.values() for id in ids]


def gone(space: Space, kind: Kind[Any]) -> QuerySet[Change]:
    """The journal's rows of things that are deleted. One that was brought back is judged as it is now."""
    back = kind.model._default_manager.filter(id=OuterRef("subject_id"))
    return journal.deleted(space).filter(~Exists(back), kind=kind.name)


def pointing_at(
    space: Space, kind: Kind[Any], link: str, ids: Collection[UUID], /, **alike: Any
) -> set[UUID]:
    """Live and deleted things whose foreign key `link` names one of `ids`. `alike` are further values."""
    if not ids:
        return set()
    written = [str(id) for id in ids]
    live = kind.stored(space).filter(**{f"{link}__in": ids}, **alike)
    deleted = gone(space, kind).filter(refers_to__overlap=list(ids), before__contains=alike)
    deleted = deleted.annotate(target=KT(f"before__{link}")).filter(target__in=written)
    return {*live.values_list("id", flat=True), *deleted.values_list("subject_id", flat=True)}


def cut_from(space: Space, kind: Kind[Any], link: str, target: Kind[Any], ids: Collection[UUID]) -> set[UUID]:
    """Things whose optional `link` named one of `ids` until that was deleted."""
    deletions = gone(space, target).filter(subject_id__in=ids)
    cuts = Change.objects.filter(
        operation__in=deletions.values("operation"), kind=kind.name, after__contains={link: None}
    )
    cuts = cuts.annotate(target=KT(f"before__{link}")).filter(target__in=[str(id) for id in ids])
    return set(cuts.values_list("subject_id", flat=True))


def _dependants(space: Space, fresh: IdsByKind) -> Iterator[tuple[str, UUID]]:
    for name, ids in fresh.items():
        for other, link in kinds.registry[name].referrers:
            if link.remote_field.on_delete is models.CASCADE:
                yield from ((other.name, id) for id in pointing_at(space, other, link.attname, ids))


def _namesakes(space: Space, fresh: IdsByKind) -> Iterator[tuple[str, UUID]]:
    """Deleted things with the name, path or external id of an erased one. They are earlier lives of it."""
    for name, ids in fresh.items():
        kind = kinds.registry[name]
        if [kind.declared[column].holds for column in kind.natural_key] != [Holds.LABEL]:
            continue
        (column,) = kind.natural_key
        rows = kind.stored(space).filter(id__in=ids, **{f"{column}__isnull": False})
        deleted = gone(space, kind).annotate(label=KT(f"before__{column}")).filter(label__isnull=False)
        keys = {(kind.owner(row), getattr(row, column)) for row in rows}
        keys.update(deleted.filter(subject_id__in=ids).values_list("owner_id", "label"))
        alike = deleted.filter(label__in=[label for _, label in keys])
        for id, *key in alike.values_list("subject_id", "owner_id", "label"):
            if tuple(key) in keys:
                yield name, id


def _unsupported(space: Space, fresh: IdsByKind, everything: set[UUID]) -> Iterator[tuple[str, UUID]]:
    """The rows of the sources table that name an erased thing, and the things left with no source."""
    shaken = {}
    for row in sources_naming(space, all_ids(fresh)):
        yield "source", row["id"]
        if row["subject_id"] not in everything:
            shaken[row["subject_id"]] = row["subject_kind"]
    supports: dict[UUID, list[Mapping[str, Any]]] = defaultdict(list)
    for row in sources_naming(space, list(shaken)):
        supports[row["subject_id"]].append(row)
    live: set[UUID] = set()
    for name in set(shaken.values()):
        live.update(kinds.registry[name].stored(space).filter(id__in=shaken).values_list("id", flat=True))
    for id, name in shaken.items():
        # For an existing thing, only existing source rows count: one that was undone does not.
        # For a deleted thing, the source rows that were deleted with it count.
        last = None if id in live else max((row["deleted_in"] or 0 for row in supports[id]), default=0)
        rows = [row for row in supports[id] if row["deleted_in"] in (None, last)]
        if rows and all(row["source_id"] in everything for row in rows):
            yield name, id


def sources_naming(space: Space, ids: list[UUID]) -> Iterator[Mapping[str, Any]]:
    if not ids:
        return
    live = Source.objects.filter(Q(subject_id__in=ids) | Q(source_id__in=ids), space=space)
    for row in live.values("id", "subject_kind", "subject_id", "source_id"):
        yield {**row, "deleted_in": None}
    deleted = gone(space, kinds.of(Source)).filter(refers_to__overlap=ids)
    for id, before, seq in deleted.values_list("subject_id", "before", "operation__seq"):
        yield {**(journal.decode(kinds.of(Source), before) or {}), "id": id, "deleted_in": seq}


def identify(actor: Actor, space: Space, ids: Iterable[object], attr: str = "items") -> IdsByKind:
    """Sort ids of mixed kinds by kind. Each must be of a thing, live or deleted, that the actor may see."""
    wanted = {parse_id(id): id for id in ids}
    found = {kind.name: visible(actor, space, kind.name, set(wanted)) for kind in kinds.public()}
    if unknown := wanted.keys() - all_ids(found):
        first = next(given for id, given in wanted.items() if id in unknown)
        raise NotFound(f"There is nothing with the id {shorten(str(first))} in this space.", attr=attr)
    return {name: of_kind for name, of_kind in found.items() if of_kind}
