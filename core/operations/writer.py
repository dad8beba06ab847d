"""The `Writer` of an operation: it writes rows, journals the changes, and has derived data repaired."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar
from uuid import UUID

from django.db import models, transaction
from django.utils import timezone

from core import hooks, kinds
from core.access.actors import Actor
from core.credentials import Redactor
from core.kinds import Kind
from core.kinds.deltas import Delta, same
from core.kinds.writer import Writer
from core.models import Authored, Operation, Source, Space, Thing
from core.operations import journal
from core.postgres import bulk

T = TypeVar("T", bound=Thing)

_MANY = 100  # changes, which can make a small table a large one


class JournallingWriter(Writer):
    def __init__(self, actor: Actor, space: Space, name: str) -> None:
        self.actor = actor
        self.space = space
        self.now = timezone.now()
        self.erasing = False
        self.record = Operation(
            space=space, name=name, agent=actor.agent, actor=actor.name, job=actor.job, created_at=self.now
        )
        self._changed: dict[Kind[Any], dict[UUID, Delta]] = defaultdict(dict)
        self._stale: dict[Kind[Any], set[UUID]] = defaultdict(set)
        self._redactor = Redactor(lambda secret: actor.secrets_redacted.add(hash(secret)))
        self._spare_arrival: int | None = None  # for the record, which then needs no query of its own
        self.added: set[UUID] = set()
        self.last_steps: list[Callable[[], object]] = []

    @property
    def id(self) -> UUID | None:
        return None if self.record._state.adding else self.record.id

    def redacted(self, model: type[Thing], values: Mapping[str, Any]) -> dict[str, Any]:
        return {**values, **self._redactions(kinds.of(model), values)}

    def _redactions(self, kind: Kind[Any], values: Mapping[str, Any]) -> dict[str, Any]:
        return kind.redacted(values, self._redactor) if self._redacts(kind) else {}

    def _redacts(self, kind: Kind[Any]) -> bool:
        return bool(kind.redactable) and any(covers(self.space, kind) for covers in hooks.redaction_policies)

    def create(self, row: T) -> T:
        return self.create_all([row])[0]

    def create_all(self, rows: Sequence[T], *, copies: bool = False) -> Sequence[T]:
        if rows:
            kind = kinds.of(type(rows[0]))
            redacts = self._redacts(kind)
            *arrivals, self._spare_arrival = bulk.next_arrivals(len(rows) + 1)
            for row, seq in zip(rows, arrivals, strict=True):
                row.seq = seq
                if redacts:
                    vars(row).update(kind.redacted(vars(row), self._redactor))
                if isinstance(row, Authored) and row.agent_id is None and not copies:
                    row.agent = self.actor.agent
            # An id that was deleted a moment ago, and now comes back from an archive, still has passages.
            self.added |= {row.id for row in rows}.difference(self._changed[kind], self._stale[kind])
            self.restore_all(rows)
        return rows

    def restore_all(self, rows: Sequence[Thing]) -> None:
        kind = kinds.of(type(rows[0]))
        for row in rows:
            row.space_id = self.space.id
        bulk.insert(kind.model, rows)
        for row in rows:
            after = journal.snapshot(kind, row) if row.id in self._changed[kind] else {}
            self._note(kind, row.id, Delta(None, after, kind.owner(row)))

    def update(self, row: Thing, **values: Any) -> bool:
        return bool(self.update_each([(row, values)]))

    def update_all(self, rows: Iterable[Thing], **values: Any) -> int:
        return self.update_each((row, values) for row in rows)

    def update_each(self, changes: Iterable[tuple[Thing, Mapping[str, Any]]]) -> int:
        alike: dict[tuple[Kind[Any], tuple[str, ...]], list[Thing]] = defaultdict(list)
        for row, values in changes:
            kind = kinds.of(type(row))
            if names := self._assign(kind, row, values):
                alike[kind, names].append(row)
        for (kind, names), rows in alike.items():
            bulk.update(kind.model, rows, names)
        return sum(map(len, alike.values()))

    def _assign(self, kind: Kind[Any], row: Thing, values: Mapping[str, Any]) -> tuple[str, ...]:
        was_owner = kind.owner(row)
        before = {}
        if reworded := [
            name for name in kind.redactable if values.get(name) not in (None, vars(row).get(name))
        ]:
            digests = [name for name in values if name in kind.declared and kind.declared[name].along]
            values = {**values, **self._redactions(kind, {name: values[name] for name in reworded + digests})}
        for name, value in values.items():
            column = kind.model._meta.get_field(name).attname
            old = getattr(row, column)
            setattr(row, name, value)
            if not same(old, getattr(row, column)):
                before[column] = old
        if "seq" in before:
            self.added.discard(row.id)
        if journalled := [name for name in before if name in kind.fields]:
            if "updated_at" not in values:
                before["updated_at"], row.updated_at = row.updated_at, self.now
                journalled.append("updated_at")
            owner = kind.owner(row)
            if owner and not was_owner:
                journal.hide_history(row.id, owner)
            old_values = {name: before[name] for name in journalled}
            new_values = {name: getattr(row, name) for name in journalled}
            self._note(kind, row.id, Delta(old_values, new_values, owner or was_owner))
        elif before:
            self._stale[kind].add(row.id)
        return tuple(before)

    def delete(self, *rows: Thing) -> None:
        if not rows:
            return
        kind, ids = kinds.of(type(rows[0])), [row.id for row in rows]
        self.remove(rows)
        for other, link in kind.referrers:
            pointing = other.model._default_manager.filter(**{f"{link.attname}__in": ids})
            dependants = list(pointing.order_by("seq"))
            if link.remote_field.on_delete is models.CASCADE:
                self.delete(*dependants)
            elif link.remote_field.on_delete is models.SET_NULL:
                self.update_all(dependants, **{link.name: None})
        if kind.model is not Source:
            self.delete(*Source.objects.filter(space=self.space, subject_id__in=ids))

    def remove(self, rows: Sequence[Thing]) -> None:
        kind, ids = kinds.of(type(rows[0])), [row.id for row in rows]
        for row in rows:
            self._note(kind, row.id, Delta(journal.snapshot(kind, row), None, kind.owner(row)))
        for relation in kind.model._meta.get_fields(include_hidden=True):
            if isinstance(relation, models.ManyToOneRel) and not issubclass(relation.field.model, Thing):
                attached = relation.field.model._base_manager.filter(**{f"{relation.field.name}__in": ids})
                if relation.on_delete is models.CASCADE:
                    attached.delete()
                elif relation.on_delete is models.SET_NULL:
                    attached.update(**{relation.field.name: None})
        bulk.delete(kind.model, ids)

    def reindex(self, model: type[Thing], ids: Iterable[UUID]) -> None:
        self._stale[kinds.of(model)].update(ids)

    def after_commit(self, action: Callable[[], object]) -> None:
        transaction.on_commit(action, robust=True)

    def flush(self) -> None:
        if self.erasing:
            self._save_record()  # an erasure is on record even if it found only deleted rows
        while changed := {kind: deltas for kind, deltas in self._changed.items() if deltas}:
            self._changed = defaultdict(dict)
            self._save_record()
            if sum(map(len, changed.values())) >= _MANY:
                bulk.replan()
            for kind, deltas in changed.items():
                journal.write(self.record, kind, deltas, blank=self.erasing)
                self._stale[kind].update(deltas)
            for kind, deltas in changed.items():
                kind.repair(self, deltas)
        stale, self._stale = self._stale, defaultdict(set)
        for kind, ids in stale.items():
            if kind.searchable and ids:
                for index in hooks.indexers:
                    index(self, kind, ids)
        self.added.clear()

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        self.flush()
        unsaved, settings = self.id is None, self.space.settings
        try:
            with transaction.atomic():
                yield
        except Exception:
            self._changed.clear()
            self._stale.clear()
            self.added.clear()
            self.record._state.adding, self.space.settings = unsaved, settings
            raise

    def _note(self, kind: Kind[Any], id: UUID, delta: Delta) -> None:
        earlier = self._changed[kind].get(id)
        self._changed[kind][id] = earlier.then(delta) if earlier else delta

    def _save_record(self) -> None:
        if self.id is None:
            self.record.seq = self._spare_arrival or bulk.next_arrivals(1)[0]
            self.record.undoable = not self.erasing
            bulk.insert(Operation, [self.record])
