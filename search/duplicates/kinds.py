"""Mergers as a kind, and which profiles an erasure drops."""

from collections.abc import Iterable, Mapping
from typing import Any
from uuid import UUID

from django.db.models import Q

from core.kinds import IdsByKind, Kind
from core.kinds.columns import OPAQUE, REFERENCE
from core.models import Space
from core.operations import Writer, journal
from graph.models import Observation
from search.duplicates import mergers
from search.duplicates.models import Merger, Profile


class MergerKind(Kind[Merger]):
    name = "merger"
    model = Merger
    internal = True
    audited = False  # it would give away the ids of private things
    records_merges = True
    columns = {"carried_ids": REFERENCE.set(), "brought": OPAQUE.set()}
    natural_key = ("survivor_id", "absorbed_id")
    permission = "memoryproject.merge"

    def references(self, values: Mapping[str, Any]) -> list[Any]:
        return [values["survivor_id"], values["absorbed_id"]]

    def heir(self, id: UUID) -> UUID | None:
        return (
            Merger.objects.filter(absorbed_id=id).order_by("seq").values_list("survivor_id", flat=True).last()
        )

    def erased_with(self, space: Space, to_erase: IdsByKind) -> Iterable[UUID]:
        return [row.id for row in mergers.naming(space, to_erase.get("entity", ()))]


def forget_profiles(op: Writer, to_erase: IdsByKind) -> None:
    """Features are hashed, but they are made of the text. The next run makes them again."""
    observed, entities = to_erase.get("observation", set()), to_erase.get("entity", set())
    if observed or entities:
        hosts = [row.survivor_id for row in mergers.naming(op.space, entities)]
        hosts += [id for line in mergers.heirs(op.space, hosts).values() for id in line]
        gone = journal.deleted(op.space).filter(kind="observation", subject_id__in=observed)
        hosts += gone.values_list("before__entity_id", flat=True)
        holders = Observation.objects.filter(id__in=observed).values("entity")
        Profile.objects.filter(Q(entity__in=hosts) | Q(entity__in=holders), space=op.space).delete()
