"""Stating and changing relations, and declaring their types."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import Any

from core import kinds
from core.access.actors import Actor
from core.errors import Conflict, Invalid, at_item
from core.kinds.prompts import unnamed
from core.models import Source, Space
from core.operations import Writer, Written, local_times, operation, provenance
from core.postgres import bulk
from core.timelines import earliest
from graph import names, sql
from graph.models import Relation, RelationType
from graph.relations import periods
from graph.relations.types import DeclaredTypes, plain

Item = dict[str, Any]
Matcher = Callable[[Relation, Relation], bool]  # given a stored relation, and one that is being stated

_EDITABLE = (
    "type",
    "fact",
    "weight",
    "confidence",
    "method",
    "valid_from",
    "valid_to",
    "expires_at",
    "metadata",
)
_ENDS = ("source", "target")

# OFFSET 0 keeps it one index probe for each triple, whatever the statistics say in the middle of an import.
_CANDIDATES = """
    SELECT found.*
    FROM (SELECT DISTINCT source, type, CASE WHEN type <> ALL(%s::text[]) THEN target END AS target
          FROM unnest(%s::uuid[], %s::text[], %s::uuid[]) AS given(source, type, target)) AS wanted,
         LATERAL (SELECT * FROM graph_relation
                  WHERE source_id = wanted.source AND type = wanted.type AND target_id = wanted.target
                  UNION ALL
                  SELECT * FROM graph_relation
                  WHERE source_id = wanted.source AND type = wanted.type AND wanted.target IS NULL
                  OFFSET 0) AS found
    ORDER BY found.seq"""


def create_relations(actor: Actor, space: Space, items: Sequence[Item]) -> list[Written[Relation]]:
    """State relations, all or nothing. A repeat creates nothing, and adds what else it says."""
    with operation(actor, space, "create_relations") as op:
        written = add_relations(op, items)
        op.flush()
        periods.reload_ends(item.row for item in written)
    return written


def add_relations(
    op: Writer, items: Sequence[Item], *, same: Matcher | None = None
) -> list[Written[Relation]]:
    """State relations in bulk. Their `ends_at` is settled, in the database, by the next flush.

    Besides the fields of `NewRelation`, an item may hold `updated_at` and `created_at`, which is
    then its default start. A caller that gives `same` decides which further relations with the same ends,
    type and period count as repeats, and settles the fields of all repeats itself.
    """
    if not items:
        return []
    batch = _Batch(op, items, same)
    written = []
    for index, item in enumerate(items):
        with at_item(index):
            written.append(batch.add(item))
    batch.save()
    return written


class _Batch:
    """Reads what a batch needs in a few queries, and writes it in a few more."""

    def __init__(self, op: Writer, items: Sequence[Item], same: Matcher | None) -> None:
        self.op, self.same = op, same
        self.ends = names.resolve_ends(op, (item[end] for item in items for end in _ENDS))
        self.types = DeclaredTypes(op.space)
        self.evidence = provenance.Evidence(op, (id for item in items for id in item.get("episodes", ())))
        self.alike: dict[object, list[Relation]] = defaultdict(list)
        self.timelines: dict[object, list[Relation]] = defaultdict(list)  # in order of arrival
        self.stated: set[Relation] = set()  # the rows that this batch created or repeated
        self.new: dict[Relation, None] = {}
        self.repeats: dict[Relation, Item] = defaultdict(dict)  # what each gains from being repeated
        self.details: dict[Relation, Relation] = {}  # each one's fact and metadata, with its repeats'
        self.claims: list[tuple[Relation, list[provenance.Reference]]] = []
        for row in self._candidates(items):
            self._file(row)

    def _candidates(self, items: Sequence[Item]) -> list[Relation]:
        """What the items could repeat, and whole timelines where the type is single-valued."""
        spellings = defaultdict(list)
        for type in self.types.spellings(item["type"] for item in items):
            spellings[self.types.key(type)].append(type)
        triples = {
            (self.ends[item["source"]].id, type, self.ends[item["target"]].id)
            for item in items
            for type in spellings[self.types.key(item["type"])]
        }
        source_ids, types, target_ids = (list(column) for column in zip(*triples, strict=True))
        single = [type for type in set(types) if self.types.is_single_valued(type)]
        asked = [single, sql.array(source_ids), types, sql.array(target_ids)]
        return list(Relation.objects.raw(_CANDIDATES, asked))

    def _alike(self, row: Relation) -> list[Relation]:
        return self.alike[row.source_id, self.types.key(row.type), row.target_id]

    def _file(self, row: Relation) -> None:
        self._alike(row).append(row)
        if self.types.is_single_valued(row.type):
            self.timelines[row.source_id, self.types.key(row.type)].append(row)

    def add(self, item: Item) -> Written[Relation]:
        evidence = self.evidence.references(item.get("episodes", ()))
        said = self.evidence.earliest(evidence)
        draft = self._draft(item, said)
        row = self._repeated(draft) or draft
        if row is draft:
            _check(draft)
            self.new[draft] = None
            self._file(draft)
        else:
            row.source, row.target = draft.source, draft.target
            self._gain(row, draft, said)
        self.stated.add(row)
        self.claims.append((row, evidence))
        return Written(row, row is draft)

    def _draft(self, item: Item, said: datetime | None) -> Relation:
        given = {
            name: item[name]
            for name in (*_EDITABLE, "created_at", "updated_at")
            if item.get(name) is not None
        }
        given.setdefault("created_at", self.op.now)
        given.setdefault("updated_at", given["created_at"])
        given["start_stated"] = "valid_from" in given
        given.setdefault("valid_from", said or given["created_at"])
        ends = {end: self.ends[item[end]] for end in _ENDS}
        given["local_times"] = local_times.noted(given)
        return bulk.draft(Relation, **given, **ends, agent=self.op.actor.agent, ends_at=given.get("valid_to"))

    def _repeated(self, draft: Relation) -> Relation | None:
        agreeing = (row for row in self._alike(draft) if self._as_gained(row).agrees_with(draft))
        found = next((row for row in agreeing if self._has_period_of(row, draft)), None)
        if found or not self.same:
            return found
        others = (row for row in self._alike(draft) if row not in self.stated and self.same(row, draft))
        return next((row for row in others if self._has_period_of(row, draft)), None)

    def _as_gained(self, row: Relation) -> Relation:
        return self.details.get(row, row)

    def _has_period_of(self, row: Relation, draft: Relation) -> bool:
        start, now = draft.valid_from, self.op.now
        dated = draft.start_stated or start != now
        same_end = row.valid_to == draft.valid_to
        if dated and same_end and row.valid_from == start and not self._overruled(row):
            return True
        # Each dated value of a single-valued type is kept: another may yet arrive between two that agree.
        if draft.start_stated or (dated and self.types.is_single_valued(draft.type)):
            return False
        return (same_end or not draft.valid_to) and self._holds(row, max(start, min(row.valid_from, now)))

    def _successors(self, row: Relation) -> Iterator[Relation]:
        """The rows of its timeline, if it has one, that end this one."""
        arrived = False
        for other in self.timelines.get((row.source_id, self.types.key(row.type)), ()):
            follows = other.valid_from > row.valid_from or (arrived and other.valid_from == row.valid_from)
            if follows and periods.displaces(other, row):
                yield other
            arrived |= other is row

    def _overruled(self, row: Relation) -> bool:
        """Whether a later row of this batch has the same start. Stating this one again is then no repeat."""
        rivals = self._successors(row)
        return any(rival.valid_from == row.valid_from and rival in self.stated for rival in rivals)

    def _holds(self, row: Relation, moment: datetime) -> bool:
        end = earliest(row.valid_to, row.expires_at)
        if row.valid_from > moment or (end and end <= moment):
            return False
        return all(other.valid_from > moment for other in self._successors(row))

    def _gain(self, row: Relation, draft: Relation, said: datetime | None) -> None:
        """A repeat takes nothing away: the relation lasts as long, and starts as early, as either says."""
        gains = self.repeats[row]
        expiry = gains.get("expires_at", row.expires_at)
        gains["expires_at"] = expiry and draft.expires_at and max(expiry, draft.expires_at)
        if said and not row.start_stated and not draft.start_stated:
            gains["valid_from"] = min(said, gains.get("valid_from", row.valid_from))
        had = self._as_gained(row)
        self.details[row] = Relation(fact=draft.fact or had.fact, metadata=had.metadata | draft.metadata)
        if not self.same:
            given = {name: getattr(draft, name) for name in ("fact", "weight", "confidence", "method")}
            gains |= {name: value for name, value in given.items() if value not in (None, "")}
            gains["metadata"] = self.details[row].metadata

    def save(self) -> None:
        self.op.create_all(list(self.new))
        self.op.update_each(self.repeats.items())
        self._save_sources()

    def _save_sources(self) -> None:
        """A relation that cites nothing needs no row to say so, until it also cites something."""
        old = {row.id for row, _ in self.claims if row not in self.new}
        sourced = set(Source.objects.filter(subject_id__in=old).values_list("subject_id", flat=True))
        citing = {row.id: row for row, evidence in self.claims if evidence}
        claims = [claim for claim in self.claims if claim[0].id in citing or claim[0].id in sourced]
        claims += [(row, []) for id, row in citing.items() if id in old and id not in sourced]
        if claims:
            provenance.add(self.op, claims)
        provenance.restate(self.op, {row for row, _ in self.claims if row.id in old and row.id not in citing})


def change_relation(actor: Actor, space: Space, id: object, fields: Item) -> Relation:
    """Correct a relation, or end it by stating `valid_to`."""
    with operation(actor, space, "change_relation") as op:
        relation = kinds.of(Relation).get(actor, space, id)
        values = {name: fields[name] for name in _EDITABLE if name in fields}
        ends = names.resolve_ends(op, (fields[end] for end in _ENDS if end in fields))
        values |= {end: ends[fields[end]] for end in _ENDS if end in fields}
        if "fact" not in fields and _names_a_former_end(relation, values):
            values["fact"] = None
        if "valid_from" in fields:
            values["start_stated"] = True
        op.update(relation, **values, local_times=local_times.noted(values, relation))
        _check(relation)
        op.flush()
        periods.reload_ends([relation])
    return relation


def _names_a_former_end(relation: Relation, values: Item) -> bool:
    """Whether its fact has a word of the name of an end that it is about to lose."""
    for end in _ENDS:
        old = getattr(relation, end)
        if relation.fact and (new := values.get(end, old)) != old:
            words = {word for name in (old.name, *old.aliases) for word in name.split()} - set(
                new.name.split()
            )
            if len(unnamed(words or [old.name], relation.fact)) < len(words or [old.name]):
                return True
    return False


def _check(relation: Relation) -> None:
    if relation.valid_to and relation.valid_to <= relation.valid_from:
        default = "" if relation.start_stated else ", which by default is when the relation was stated"
        raise Invalid(f"valid_to must be later than valid_from{default}.", attr="valid_to")


def create_relation_types(
    actor: Actor, space: Space, items: Sequence[dict[str, Any]]
) -> list[Written[RelationType]]:
    """A known name, in any spelling, creates nothing, and is refused if it is declared otherwise."""
    with operation(actor, space, "create_relation_types") as op:
        declared = DeclaredTypes(space)
        new: dict[str, RelationType] = {}
        written = []
        for index, item in enumerate(items):
            draft = RelationType(**item)
            row = declared.declaration(draft.name) or new.setdefault(plain(draft.name), draft)
            if item.get("single_valued", row.single_valued) != row.single_valued:
                with at_item(index):
                    detail = (
                        f"{row.name!r} is declared otherwise. Change it with PATCH /relation-types/{row.id}."
                    )
                    raise Conflict(detail, attr="single_valued")
            written.append(Written(row, row is draft))
        op.create_all([item.row for item in written if item.created])
    return written


def change_relation_type(actor: Actor, space: Space, id: object, fields: dict[str, Any]) -> RelationType:
    with operation(actor, space, "change_relation_type") as op:
        row = kinds.of(RelationType).get(actor, space, id)
        op.update(row, **fields)
    return row
