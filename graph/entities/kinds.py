"""Entities and observations as kinds."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any
from uuid import UUID

from django.db.models import Q

from core import erasure
from core.erasure import former_names
from core.errors import Conflict
from core.kinds import IdsByKind, Kind, Signature
from core.kinds.columns import LABEL, METADATA, OPAQUE, PROSE, TAGS
from core.kinds.deltas import Delta
from core.kinds.entries import Entry
from core.kinds.names import Names
from core.kinds.prompts import PromptStyle
from core.models import Change, Space
from core.operations import Writer
from graph import names, signatures, sql
from graph.entities import entries, indexing, observations
from graph.hierarchy import trees
from graph.models import Entity, Observation, Relation

_NAMES_AND_PARENTS = (
    f"SELECT id, name, aliases, parent_id, placeholder FROM {sql.by_ids('graph_entity', 'e')}"
)
_OBSERVED = f"SELECT DISTINCT entity_id FROM {sql.by_ids('graph_observation', 'o')}"


def _touching(changed: Mapping[UUID, Delta], *fields: str) -> list[UUID]:
    """The rows in which one of these fields was updated."""
    return [
        id
        for id, delta in changed.items()
        if delta.before and delta.after and not delta.before.keys().isdisjoint(fields)
    ]


class EntityKind(Kind[Entity]):
    name = "entity"
    model = Entity
    unlisted = {"placeholder": True}
    searchable = True
    mentionable = True
    prompt = PromptStyle("Entities", byline="added by")
    related = ("parent", "agent")
    columns = {"name": LABEL, "type": LABEL, "aliases": LABEL.set(), "tags": TAGS, "metadata": METADATA}
    natural_key = ("name",)

    def entries(self, space: Space, ids: Collection[UUID]) -> list[Entry]:
        return entries.of_entities(space, ids)

    def signatures(self, space: Space, ids: Collection[UUID]) -> Iterable[tuple[UUID, Signature]]:
        return signatures.of_entities(space, ids)

    def repair(self, op: Writer, changed: Mapping[UUID, Delta]) -> None:
        created = [id for id, delta in changed.items() if delta.before is None and delta.after is not None]
        gone = [id for id, delta in changed.items() if delta.after is None]
        moved = {*gone, *_touching(changed, "parent_id")}
        claims, emptied = {}, []
        if ids := {*created, *_touching(changed, "name", "aliases", "parent_id", "seq", "placeholder")}:
            for id, name, aliases, parent_id, placeholder in sql.rows(
                _NAMES_AND_PARENTS, {"ids": sql.array(ids)}
            ):
                claims[id] = name, aliases
                moved.update((id, parent_id) if parent_id else ())
                if placeholder:
                    emptied.append(id)
        if claims:
            names.check_unambiguous(op.space, claims)
        if moved:
            trees.renumber(op, moved)
        if emptied:
            self._check_empty(emptied)
            names.drop_unused_placeholders(op, emptied)
        self._reindex_what_shows(op, changed)
        if not op.erasing:
            self._note_former_names(op, changed)

    def _note_former_names(self, op: Writer, changed: Mapping[UUID, Delta]) -> None:
        befores = {id: changed[id].before or {} for id in _touching(changed, "name", "aliases")}
        had = [
            (id, name)
            for id, before in befores.items()
            for name in (before.get("name"), *before.get("aliases", ()))
            if name
        ]
        # One that another entity has now was given back to it, as when a merge is undone.
        held = names.resolve(op.space, (name for _, name in had))
        former_names.note(op, ((id, name) for id, name in had if name not in held))

    def _check_empty(self, placeholder_ids: list[UUID]) -> None:
        """Undoing a creation turns an entity back into the placeholder that it took over."""
        rows = Entity.objects.filter(id__in=placeholder_ids)
        if row := rows.filter(
            Q(observations__isnull=False) | Q(children__isnull=False) | ~Q(parent=None)
        ).first():
            detail = (
                f"It cannot be undone: entity {row.id} ({row.name!r}) has later observations or relatives."
            )
            raise Conflict(detail, code="undo_conflict")

    def _reindex_what_shows(self, op: Writer, changed: Mapping[UUID, Delta]) -> None:
        if ids := _touching(changed, "name", "archived", "tags", "importance"):
            op.reindex(Observation, Observation.objects.filter(entity__in=ids).values_list("id", flat=True))
        if ids := _touching(changed, "name", "archived"):
            relations = Relation.objects.filter(Q(source__in=ids) | Q(target__in=ids))
            op.reindex(Relation, relations.values_list("id", flat=True))

    def names_in_use(self, space: Space, wanted: Collection[str]) -> Collection[str]:
        return names.resolve(space, wanted)

    def kept_while_used(self, row: Entity) -> bool:
        """Undoing a relation leaves its placeholder to later relations, or to an entity that took it."""
        if row.placeholder:
            return True
        history = Change.objects.filter(subject_id=row.id)
        births = history.filter(action=Change.Action.CREATE).values("operation")
        takeovers = history.filter(action=Change.Action.UPDATE, before__placeholder=True)
        return takeovers.exclude(operation__in=births).exists()

    def implied(self, row: Entity) -> bool:
        return row.placeholder

    def supply(self, op: Writer, rows: Sequence[Entity]) -> dict[UUID, UUID]:
        """A placeholder is only a name, so whatever has that name now serves."""
        holders = names.resolve(op.space, (row.name for row in rows), placeholders=True)
        if free := [row for row in rows if holders.setdefault(row.name, row) is row]:
            op.restore_all(free)
        return {row.id: holders[row.name].id for row in rows}

    def erased_with(self, space: Space, to_erase: IdsByKind) -> Iterable[UUID]:
        """Deleted entities and placeholders whose name it took as an alias."""
        if not (ids := to_erase.get(self.name)):
            return ()
        namesakes = erasure.gone(space, self).filter(before__name__in=list(names.of(space, ids)))
        return namesakes.values_list("subject_id", flat=True)

    def belongs_to(self, values: Mapping[str, Any], names: Names) -> bool:
        """An entity that nobody stated is no more than its name."""
        name = values.get("name", "")
        unstated = values.get("placeholder") or values.get("origin", "stated") != Entity.Origin.STATED
        return bool(unstated) and name not in names.taken and names.found_in(name)


class ObservationKind(Kind[Observation]):
    name = "observation"
    model = Observation
    searchable = True
    prompt = PromptStyle("Observations", factual=True)
    related = ("entity", "agent")
    columns = {"text": PROSE, "local_times": OPAQUE.map()}
    natural_key = ("entity_id", "text")

    def label(self, row: Observation) -> str:
        return row.text

    def entries(self, space: Space, ids: Collection[UUID]) -> list[Entry]:
        return entries.of_observations(space, ids)

    def signatures(self, space: Space, ids: Collection[UUID]) -> Iterable[tuple[UUID, Signature]]:
        return signatures.of_observations(space, ids)

    def delete(self, op: Writer, rows: Sequence[Observation]) -> None:
        op.delete(*rows)
        observations.touch(op, (row.entity for row in rows))

    def repair(self, op: Writer, changed: Mapping[UUID, Delta]) -> None:
        indexing.note_observations(op, changed)
        befores = (delta.before or {} for delta in changed.values())
        op.reindex(Entity, (before["entity_id"] for before in befores if "entity_id" in before))
        op.reindex(Entity, (id for (id,) in sql.rows(_OBSERVED, {"ids": sql.array(changed)})))
