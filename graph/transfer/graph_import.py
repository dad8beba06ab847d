"""Writes a staged graph into a space, in batches, inside one operation."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any
from uuid import UUID

from core import hooks
from core.access import limits
from core.errors import Invalid
from core.operations import Writer
from core.postgres import bulk
from graph import names
from graph.entities import additions, observations
from graph.entities.actions import add_entities
from graph.hierarchy import nested_sets, trees
from graph.models import Entity, Observation, Relation, RelationType
from graph.relations.actions import add_relations
from graph.relations.types import DeclaredTypes, plain
from graph.transfer.forgotten import Forgotten
from graph.transfer.formats.context import OverLimit, quote
from graph.transfer.formats.records import EntityRecord, RelationRecord
from graph.transfer.formats.staging import Stage
from graph.transfer.node_ids import NodeIds
from graph.transfer.outcome import BATCH, Outcome, Progress, Strategy, already_there, batches

_ENTITY_FIELDS = ("type", "tags", "importance", "aliases", "metadata", "archived")
_RELATION_FIELDS = ("fact", "weight", "confidence", "method", "expires_at", "metadata")
_TIMES = ("created_at", "updated_at")
_ENTITY_COST = 3  # the time to write an entity with a few observations, in relations


class GraphImport:
    """Made outside the lock, and applied once under it."""

    def __init__(self, stage: Stage, strategy: Strategy, outcome: Outcome) -> None:
        self.stage, self.strategy, self.outcome = stage, strategy, outcome
        self.is_long = stage.entity_count + stage.relation_count + stage.memory_count > BATCH
        self._refuse_cycles()

    def _refuse_cycles(self) -> None:
        links: dict[Any, Any] = {name: parent for name, parent, _ in self.stage.parents()}
        try:
            nested_sets.number(links)
        except nested_sets.Cycle as cycle:
            line = next(line for name, _, line in self.stage.parents() if name == str(cycle.child))
            detail = f"Line {line}: {quote(cycle.child)} would be its own ancestor."
            raise Invalid(detail, code="cycle_detected") from None

    def apply(self, op: Writer, progress: Progress) -> None:
        self.op, self.start = op, bulk.next_arrivals(1)[0]  # rows with a later `seq` are this import's
        self.had_entities = Entity.objects.filter(space=op.space, placeholder=False).exists()
        self.had_expiring = Relation.objects.filter(space=op.space, expires_at__isnull=False).exists()
        self.just_written: set[Relation] = set()
        forgotten = Forgotten(op, self.outcome, self.start)
        self._relation_types()
        done, total = 0, _ENTITY_COST * self.stage.entity_count + self.stage.relation_count
        for entities in batches(self.stage.entities(), _weight):
            if done:
                op.flush()
            self._entities(forgotten.entities(entities), self.strategy)
            progress((done := done + _ENTITY_COST * len(entities)) / total)
        # With no flush in between: each one renumbers whole trees, and half the moves could form a cycle.
        for links in batches(self.stage.parents()):
            self._parents(links)
        node_ids = NodeIds(op.space, self.outcome.warnings)
        for relations in batches(self.stage.relations(), lambda row: 1 + len(row.fact or "") // 500):
            op.flush()
            if self.had_entities and not self.stage.entity_count:
                node_ids.follow(relations)
            self._relations(forgotten.relations(relations))
            progress((done := done + len(relations)) / total)
        for memories in batches(self.stage.memories(), lambda memory: _weight(memory.entity)):
            op.flush()
            for store in hooks.memory_importers:
                store(op, memories, self.outcome)

    def _warn(self, sort: str, text: str, line: int) -> None:
        self.outcome.warnings.add(sort, text, line)

    def _relation_types(self) -> None:
        declared = DeclaredTypes(self.op.space)
        new: dict[str, RelationType] = {}
        for name, wanted in self.stage.relation_types.items():
            if (row := declared.declaration(name)) is None:
                new.setdefault(plain(name), RelationType(name=name, single_valued=wanted.single_valued))
            elif row.single_valued != wanted.single_valued:
                what = f"The relation type {quote(name)}"
                if self.strategy == Strategy.FAIL:
                    raise already_there(what, wanted.line)
                if self.strategy in (Strategy.ADD, Strategy.SKIP):
                    note = f"{what} is declared otherwise here, and stays so."
                    self._warn("relation types", note, wanted.line)
                else:
                    self.op.update(row, single_valued=wanted.single_valued)
        self.op.create_all(list(new.values()))

    def _entities(self, records: Sequence[EntityRecord], strategy: Strategy) -> None:
        mentioned = [alias for row in records for alias in row.aliases]
        if self.had_entities:
            mentioned += [name for row in records for name in (row.name, row.parent) if name]
        known = names.resolve(self.op.space, mentioned)
        claimed: set[str] = set()
        new, again = [], []
        present: dict[Entity, EntityRecord] = {}
        for record in records:
            row = known.get(record.name)
            is_new = row is None or row.origin == Entity.Origin.GUESSED != record.origin
            if not is_new and strategy == Strategy.FAIL:
                raise already_there(f"The entity {quote(record.name)}", record.line)
            if not is_new and strategy == Strategy.SKIP:
                self.outcome.counts["entity"].skipped += 1
            elif row in present:  # the file has it under its name and under an alias
                again.append(record)
            else:
                self._check_names(record, row, known, claimed)
                if row and not is_new:
                    present[row] = record
                else:
                    new.append(record)
        self._create(new)
        self._update(present, known, strategy)
        if again:
            self._entities(again, Strategy.ADD if strategy == Strategy.ADD else Strategy.MERGE)

    def _check_names(
        self, record: EntityRecord, row: Entity | None, known: dict[str, Entity], claimed: set[str]
    ) -> None:
        """Sets aside the aliases that are taken, and a parent that is nowhere."""
        own = {record.name, row.name if row else ""}
        aliases = [alias for alias in record.aliases if alias not in own]
        taken = [
            alias
            for alias in aliases
            if known.get(alias, row) != row
            or alias in claimed
            or (alias not in known and self.stage.has_entity(alias))
        ]
        record.aliases = [alias for alias in aliases if alias not in taken]
        claimed.update(record.aliases)
        if taken:
            record.metadata["taken_aliases"] = taken
            note = f"The alias {quote(taken[0])} names another entity, so it is kept in the metadata."
            self._warn("aliases that are taken", note, record.line)
        if record.parent and record.parent not in known and not self.stage.has_entity(record.parent):
            record.metadata["missing_parent"] = record.parent
            note = f"The parent {quote(record.parent)} does not exist, so it is kept in the metadata."
            self._warn("missing parents", note, record.line)

    def _create(self, records: Sequence[EntityRecord]) -> None:
        items = [
            {name: getattr(record, name) for name in ("name", "origin", *_ENTITY_FIELDS, *_TIMES)}
            | {"type": record.type or "", "observations": () if record.observed_at else record.observations}
            for record in records
        ]
        dated = []
        for record, written in zip(records, add_entities(self.op, items), strict=True):
            if record.metadata.get("visibility") in ("private", "team", "org"):
                note = f"{quote(record.name)} has no `agentId`, so it is an entity, seen by the whole space."
                self._warn("entities that were not for all agents", note, record.line)
            if record.observed_at:
                dated += _drafts(written.row, record, written.row.created_at)
        observations.add_observations(self.op, dated)
        self.outcome.counts["entity"].created += len(records)

    def _update(
        self, present: dict[Entity, EntityRecord], known: dict[str, Entity], strategy: Strategy
    ) -> None:
        if not present:
            return
        changed, changes = set(), []
        merge = strategy != Strategy.REPLACE
        for row, record in present.items():
            if strategy == Strategy.ADD:
                values = self._added(row, record, known)
            else:
                values = _merged(row, record) if merge else _replaced(row, record)
            if record.parent and not (strategy == Strategy.ADD and row.parent_id):
                parent = known.get(record.parent)
                moves = parent.id != row.parent_id if parent else self.stage.has_entity(record.parent)
                changed |= {row} if moves else set()
            elif "parent" in record.stated and not merge:
                values["parent_id"] = None
            if values := {name: value for name, value in values.items() if getattr(row, name) != value}:
                changes.append((row, values))
                changed.add(row)
        self.op.update_each(changes)
        if merge:
            drafts = [draft for row, record in present.items() for draft in _drafts(row, record, self.op.now)]
            added = {
                item.row.entity_id for item in observations.add_observations(self.op, drafts) if item.created
            }
            changed |= {row for row in present if row.id in added}
        else:
            stated = {
                row: record.observations
                for row, record in present.items()
                if record.observations or "observations" in record.stated
            }
            changed |= observations.replace_observations(self.op, stated)
        observations.touch(self.op, changed)
        self.outcome.counts["entity"].updated += len(changed)
        self.outcome.counts["entity"].skipped += len(present) - len(changed)

    def _added(self, row: Entity, record: EntityRecord, known: dict[str, Entity]) -> dict[str, Any]:
        values = additions.gains(row, {name: getattr(record, name) for name in _ENTITY_FIELDS})
        if len(values["tags"]) > limits.TAGS.value:
            raise OverLimit("The number of tags, once merged,", "tags", record.line)
        parent = known.get(record.parent or "")
        if row.parent_id and record.parent and not (parent and parent.id == row.parent_id):
            values["metadata"] = additions.with_other_value(values["metadata"], "parent", record.parent)
        if values["metadata"].get(additions.OTHER_VALUES) != row.metadata.get(additions.OTHER_VALUES):
            note = (
                f"{quote(record.name)} has other values here, which stay. "
                f"The file's are kept in metadata.{additions.OTHER_VALUES}."
            )
            self._warn("entities with other values", note, record.line)
        return values

    def _parents(self, links: Sequence[tuple[str, str, int]]) -> None:
        known = names.resolve(self.op.space, (name for link in links for name in link[:2]))
        moves = [
            (known[name], known[parent])
            for name, parent, _ in links
            if name in known and parent in known and self._may_move(known[name])
        ]
        trees.set_parents(self.op, moves, touch=False)

    def _may_move(self, entity: Entity) -> bool:
        if self.strategy == Strategy.ADD:
            return entity.parent_id is None
        return self.strategy != Strategy.SKIP or entity.seq > self.start

    def _is_same(self, row: Relation, draft: Relation) -> bool:
        """Whether the file means a stored relation that it differs from. Only `replace` changes a fact."""
        if self.strategy == Strategy.ADD or row.seq > self.start or row in self.just_written:
            return False
        return self.strategy == Strategy.REPLACE or not (row.fact and draft.fact) or row.fact == draft.fact

    def _relations(self, records: Sequence[RelationRecord]) -> None:
        counts, changes = self.outcome.counts["relation"], []
        before = self._expiries(records)
        written = add_relations(self.op, [self._item(record) for record in records], same=self._is_same)
        self.just_written = {item.row for item in written}  # the next batch may have more facts of these
        for record, item in zip(records, written, strict=True):
            row = item.row
            if item.created:
                counts.created += 1
                continue
            if self.strategy == Strategy.FAIL and row.seq < self.start:
                raise already_there("This relation", record.line)
            kept = before.get(row.id, {})
            values = {}
            if self.strategy != Strategy.SKIP or row.seq > self.start:
                given = {name: getattr(record, name) for name in _RELATION_FIELDS}
                if self.strategy != Strategy.REPLACE:
                    given["metadata"] = row.metadata | record.metadata
                values = {
                    name: value
                    for name, value in given.items()
                    if value not in (None, "", {}, kept.get(name, getattr(row, name)))
                }
                if self.strategy == Strategy.ADD:
                    values = _only_additions(row, kept, values)
            changes.append((row, kept | values | ({"updated_at": self.op.now} if values else {})))
            counts.updated += bool(values)
            counts.skipped += not values
        self.op.update_each(changes)

    def _expiries(self, records: Sequence[RelationRecord]) -> dict[UUID, dict[str, Any]]:
        """What to put back: stating a relation again prolongs it, and importing it must not."""
        if not self.had_expiring:
            return {}
        sources = names.resolve(self.op.space, (record.source for record in records), placeholders=True)
        rows = Relation.objects.filter(source__in=sources.values(), expires_at__isnull=False)
        found = rows.values_list("id", "expires_at", "updated_at")
        return {id: {"expires_at": expiry, "updated_at": updated} for id, expiry, updated in found}

    def _item(self, record: RelationRecord) -> dict[str, Any]:
        fields = ("source", "type", "target", "valid_from", "valid_to", *_RELATION_FIELDS, *_TIMES)
        item = {name: getattr(record, name) for name in fields}
        if not record.valid_from:
            # It starts when it was created, and the clock that wrote the file may be ahead of ours.
            start = item["created_at"] = min(record.created_at or self.op.now, self.op.now)
            if record.valid_to and record.valid_to <= start:
                item["valid_from"] = record.valid_to - timedelta(seconds=1)
                note = "This relation has ended and has no start, so it starts a second before its end."
                self._warn("relations with no start", note, record.line)
        return item


def _only_additions(row: Relation, kept: dict[str, Any], values: dict[str, Any]) -> dict[str, Any]:
    """A field that has a value keeps it, and the file's goes to the metadata. An expiry is only put off."""
    added = {"metadata": values.pop("metadata", row.metadata)}
    if (expiry := values.pop("expires_at", None)) and expiry > kept.get("expires_at", expiry):
        added["expires_at"] = expiry
    for name, value in values.items():
        if getattr(row, name) in (None, ""):
            added[name] = value
        else:
            added["metadata"] = additions.with_other_value(added["metadata"], name, value)
    return {name: value for name, value in added.items() if name != "metadata" or value != row.metadata}


def _weight(record: EntityRecord) -> int:
    return 1 + sum(1 + len(text) // 500 for text in record.observations)


def _drafts(entity: Entity, record: EntityRecord, default_time: Any) -> list[Observation]:
    times = ((text, record.observed_at.get(text, default_time)) for text in record.observations)
    return [Observation(entity_id=entity.id, text=text, created_at=at, updated_at=at) for text, at in times]


def _replaced(row: Entity, record: EntityRecord) -> dict[str, Any]:
    """The fields that the file gives, also where it gives them empty."""
    empty = {"type": row.type, "archived": False}
    values = {name: getattr(record, name) for name in _ENTITY_FIELDS}
    return {
        name: empty.get(name) if value is None else value
        for name, value in values.items()
        if name in record.stated or value not in (None, [], {})
    }


def _merged(row: Entity, record: EntityRecord) -> dict[str, Any]:
    values = {name: getattr(record, name) for name in _ENTITY_FIELDS if getattr(record, name) is not None}
    values["tags"] = list(dict.fromkeys(row.tags + record.tags))
    if len(values["tags"]) > limits.TAGS.value:
        raise OverLimit("The number of tags, once merged,", "tags", record.line)
    values["aliases"] = list(dict.fromkeys(row.aliases + record.aliases))
    return values | {"metadata": row.metadata | record.metadata}
