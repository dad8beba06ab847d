"""Keeps what was forgotten or erased in a space out of a graph file that is imported into it."""

from collections.abc import Sequence
from typing import Any

from core import hooks, tombstones
from core.kinds import Signature
from core.kinds.names import Names, named_in, prune, strings
from core.models import Erasure
from core.operations import Writer
from graph import names, signatures
from graph.models import Entity, Observation, Relation
from graph.transfer.formats.records import EntityRecord, RelationRecord
from graph.transfer.outcome import Outcome

_CUT = "The name of somebody who was erased in this space was left out."


class ErasedNames:
    """The names, in one batch of a file, of those who were erased with their mentions."""

    def __init__(self, op: Writer, start: int) -> None:
        self.space, self.start = op.space, start
        erasures = Erasure.objects.filter(space_number=op.space.id, space_created_at=op.space.created_at)
        rows = (
            erasures.filter(scope__include_mentions=True) if tombstones.any_in(op.space) else erasures.none()
        )
        scopes = list(rows.values_list("scope__digests", "scope__keep"))
        self.digests = {digest for digests, _ in scopes for digest in digests}
        self.kept = {id for _, ids in scopes for id in ids}
        self.all: Names | None = None
        self.full: Names | None = None  # those of several words

    def read(self, values: list[Any], entity_names: set[str]) -> None:
        (reader,) = hooks.person_readers
        found = reader.recover(strings(values), self.digests) if self.digests else set()
        stated = Entity.objects.filter(space=self.space, placeholder=False, origin=Entity.Origin.STATED)
        found = {name.title() for name in found if not stated.filter(name__iexact=name).exists()}
        full = {name for name in found if " " in name}
        self.all, self.full = (
            reader.read(self.space, {}, some).names if some else None for some in (found, full)
        )
        self.known = names.resolve(self.space, entity_names) if found else {}

    def barred_from(self, *entity_names: str) -> Names | None:
        """In what is new to the space, one word is too likely to be somebody else's name."""
        if self.all is None:
            return None
        rows = [self.known.get(name) for name in entity_names]
        if all(row and str(row.id) in self.kept for row in rows):
            return None
        return self.all if all(row and row.seq < self.start for row in rows) else self.full


class Forgotten:
    def __init__(self, op: Writer, outcome: Outcome, start: int) -> None:
        """Rows with a `seq` from `start` on are this import's."""
        self.op, self.space, self.outcome, self.any = op, op.space, outcome, tombstones.any_in(op.space)
        self.erased = ErasedNames(op, start)

    def entities(self, records: Sequence[EntityRecord]) -> Sequence[EntityRecord]:
        """Those that may come in, without forgotten aliases and observations, and without erased names."""
        if not self.any:
            return records
        fields = ("name", "type", "parent", "aliases", "tags", "metadata", "observations")
        values = [getattr(row, field) for row in records for field in fields]
        self.erased.read(values, {row.name for row in records})
        gone = self._gone({name for row in records for name in (row.name, *row.aliases, row.parent) if name})
        derived = self._gone({row.name for row in records if row.origin}, stated=False)
        said = (self._observation(row, text) for row in records for text in row.observations)
        unsaid = set(tombstones.find(self.space, said))
        for row in records:
            if barred := self.erased.barred_from(row.name):
                unsaid.update(
                    self._observation(row, text) for text in filter(barred.found_in, row.observations)
                )
        again = Observation.objects.filter(space=self.space, text__in=[text for *_, text in unsaid])
        unsaid -= {signatures.observation(*row) for row in again.values_list("entity__name", "text")}
        kept = []
        for row in records:
            if row.name in gone or (row.origin and row.name in derived):
                self.outcome.forgotten("entity", row.line)
                continue
            row.aliases = [alias for alias in row.aliases if alias not in gone]
            row.parent = None if row.parent in gone else row.parent
            texts = [text for text in row.observations if self._observation(row, text) not in unsaid]
            if texts != row.observations:
                self.outcome.forgotten("observation", row.line)
            row.observations = texts
            if barred := self.erased.barred_from(row.name):
                self._cut(row, barred)
            kept.append(row)
        return kept

    def _cut(self, row: EntityRecord | RelationRecord, barred: Names) -> None:
        left: dict[str, Any] = {"metadata": prune(row.metadata, barred) or {}}
        if isinstance(row, EntityRecord):
            left["type"] = None if named_in(row.type, barred) else row.type
            left["tags"] = [tag for tag in row.tags if not barred.found_in(tag)]
            left["aliases"] = [one for one in row.aliases if one in barred.taken or not barred.found_in(one)]
        if any(value != getattr(row, field) for field, value in left.items()):
            self.outcome.warnings.add("erased names", _CUT, row.line)
        for field, value in left.items():
            setattr(row, field, value)

    def relations(self, records: Sequence[RelationRecord]) -> Sequence[RelationRecord]:
        if not self.any:
            return records
        ends = {name for row in records for name in (row.source, row.target)}
        self.erased.read([*ends, *([row.type, row.fact, row.metadata] for row in records)], ends)
        gone = self._gone(ends)
        said = [self._relation(row) for row in records]
        unsaid, kept = tombstones.find(self.space, said), []
        for row, signature in zip(records, said, strict=True):
            barred = self.erased.barred_from(row.source, row.target)
            names_them = barred and named_in([row.type, row.fact], barred)
            if names_them or signature in unsaid or row.source in gone or row.target in gone:
                self.outcome.forgotten("relation", row.line)
                continue
            if barred:
                self._cut(row, barred)
            kept.append(row)
        return kept

    def _observation(self, row: EntityRecord, text: str) -> Signature:
        """A tombstone is of what was stored, which may have lost a secret."""
        return signatures.observation(row.name, self.op.redacted(Observation, {"text": text})["text"])

    def _relation(self, row: RelationRecord) -> Signature:
        fact = self.op.redacted(Relation, {"fact": row.fact})["fact"]
        return signatures.relation(row.source, row.type, row.target, fact)

    def _gone(self, wanted: set[str], *, stated: bool = True) -> set[str]:
        """The names that were forgotten or hold an erased one, unless an entity has them now."""
        found = tombstones.find(self.space, (signatures.entity(name, stated=stated) for name in wanted))
        gone = {name for name in wanted if signatures.entity(name, stated=stated) in found}
        if self.erased.full:
            gone.update(filter(self.erased.full.found_in, wanted))
        return gone - names.resolve(self.space, gone).keys()
