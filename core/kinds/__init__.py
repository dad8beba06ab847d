"""The registry of kinds: each kind of data says here, once, how the shared machinery treats it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar
from uuid import UUID

from django.db import models
from django.db.models import Q, QuerySet

from core.access.actors import Actor
from core.credentials import Redactor
from core.errors import NotFound
from core.ids import parse_id
from core.kinds.columns import Column, Holds, implied
from core.kinds.deltas import Delta
from core.kinds.entries import Entry
from core.kinds.names import Names, prune
from core.kinds.prompts import PromptStyle
from core.kinds.writer import Writer
from core.models import Role, Space, Thing
from core.postgres import bulk
from core.text import fingerprint

T = TypeVar("T", bound=Thing)

IdsByKind = Mapping[str, set[UUID]]  # ids by the name of their kind
Signature = tuple[str, ...]  # words by which a thing is known without its id

registry: dict[str, "Kind[Any]"] = {}
_by_model: dict[type[Thing], "Kind[Any]"] = {}
_order: dict[str, tuple[int, int]] = {}


class Kind(Generic[T]):
    """Subclass this, override what differs, and `register` it in the app's `ready()`."""

    name: ClassVar[str]
    model: type[T]
    searchable: ClassVar[bool] = False  # if so, override `entry`
    internal: ClassVar[bool] = False  # a part of other things: not counted or erased by itself
    audited: ClassVar[bool] = True  # its changes show in an operation's answer
    portable: ClassVar[bool] = True  # an archive holds it
    incidental: ClassVar[bool] = False  # naming one in another thing's write creates it
    records_merges: ClassVar[bool] = False  # an operation that merges things creates one
    captured: ClassVar[bool] = False  # its text is recorded as it comes, and nobody chose to store it
    related: ClassVar[tuple[str, ...]] = ()  # foreign keys that `entry` and `label` follow
    time_field: ClassVar[str] = "created_at"  # when it happened, for what cites it as a source
    derived: ClassVar[tuple[str, ...]] = ()  # fields that can be rebuilt: they are not journalled
    usage: ClassVar[type[models.Model] | None] = None  # has a row's `count` of recalls and `last_used_at`

    # What its columns hold

    columns: ClassVar[Mapping[str, Column]] = {}  # by column attribute; each that can hold text needs a line
    natural_key: ClassVar[tuple[str, ...]] = ()  # rows with equal values here are one thing, whatever the ids

    def key_of(self, row: T) -> tuple[Any, ...] | None:
        """The row's natural key, or None if it has none. A private row's key is its owner's alone."""
        values = [getattr(row, name) for name in self.natural_key]
        return (self.owner(row), *values) if values and values[0] is not None else None

    # Who may change it, be it by undo or import

    role: ClassVar[Role] = Role.WRITE  # what a key needs
    permission: ClassVar[str | None] = None  # what an operator needs, if not the model's own permissions

    receipts: ClassVar[tuple[str, ...]] = ()  # columns that one who may only read a row sets, and so may undo

    def further_permissions(self, values: Mapping[str, Any]) -> Iterable[str]:
        """What an operator needs besides `permission` to give a row these values."""
        return ()

    # Who may see it

    unlisted: ClassVar[Mapping[str, Any]] = {}  # a row with these values is a stand-in, which nobody sees

    def owner(self, row: T) -> UUID | None:
        """The only agent that may see the row, or None if it is shared. `visible` must agree."""
        return None

    def visible(self, actor: Actor) -> Q:
        return Q()

    def rows(self, actor: Actor, space: Space) -> QuerySet[T]:
        """Where every read on behalf of a caller starts."""
        rows = self.stored(space).exclude(**self.unlisted) if self.unlisted else self.stored(space)
        return rows if actor.sees_all else rows.filter(self.visible(actor))

    def readable(self, actor: Actor, space: Space) -> QuerySet[T]:
        """`rows`, and those that their owners let the caller read but not change."""
        return self.rows(actor, space)

    def stored(self, space: Space) -> QuerySet[T]:
        rows = self.model._default_manager.filter(space_id=space.id)
        return rows.select_related(*self.related) if self.related else rows

    def having(self, space: Space, column: str, values: Collection[Any]) -> list[T]:
        """Those of `stored` that have one of the values in a column. It takes half the time of a filter."""
        return bulk.select(self.model, space.id, column, values, self.related)

    def get(self, actor: Actor, space: Space, id: object) -> T:
        row = self.rows(actor, space).filter(id=parse_id(id)).first()
        if row is None:
            raise NotFound(f"There is no such {self.model._meta.verbose_name} in this space.")
        return row

    def count(self, actor: Actor, space: Space) -> int:
        return self.readable(actor, space).count()

    def label(self, row: T) -> str:
        return str(row)

    # How it is indexed, and written into a prompt

    prompt: ClassVar[PromptStyle] = PromptStyle()
    reads_dates: ClassVar[bool] = (
        False  # its time is when it was said, so "last week" in its text has a meaning
    )
    mentionable: ClassVar[bool] = False  # its things have names, and texts that use those are linked to them
    present_only: ClassVar[bool] = False  # it sums up the present, so a search of the past leaves it out
    counted: ClassVar[tuple[str, ...]] = ()  # keys of an entry's metadata that its use changes, and no edit

    def entry(self, row: T) -> Entry | None:
        """What search holds and shows of the row. None keeps it out of the index."""
        return None

    def entries(self, space: Space, ids: Collection[UUID]) -> list[Entry]:
        found = []
        for row in self.having(space, "id", ids):
            if entry := self.entry(row):
                entry.agent_id = getattr(row, "agent_id", None)
                found.append(entry)
        return found

    def texts_at(self, space: Space, ids: list[UUID], moment: datetime) -> Mapping[UUID, str | None]:
        """For `as_of`: the earlier `Entry.text` of those that have changed since. None leaves one out."""
        return {}

    def disputes(self, space: Space, ids: Collection[UUID], moment: datetime) -> Iterable[tuple[UUID, UUID]]:
        """Pairs of shared things that contradict each other, of which one at least is among these."""
        return ()

    def earlier_values(
        self, actor: Actor, space: Space, ids: Collection[UUID], until: datetime, most: int
    ) -> Mapping[UUID, Sequence[UUID]]:
        """For each of these things, the last few that held before it and began by `until`, oldest first."""
        return {}

    # How it is deleted, repaired, undone and erased

    def delete(self, op: Writer, rows: Sequence[T]) -> None:
        """What a caller's request to delete these rows does."""
        op.delete(*rows)

    def repair(self, op: Writer, changed: Mapping[UUID, Delta]) -> None:
        """Rebuild what is derived from these rows. Every operation calls this, undo and erasure too."""

    def repoint(self, op: Writer, renamed: Mapping[str, str]) -> None:
        """Entities were merged or renamed: make rows that hold an old name hold the new one."""

    def heir(self, id: UUID) -> UUID | None:
        """For a kind that records merges, what the thing with this id was merged into."""
        return None

    def names_in_use(self, space: Space, wanted: Collection[str]) -> Collection[str]:
        """For a mentionable kind, those of the names that one of its things has."""
        return ()

    def kept_while_used(self, row: T) -> bool:
        """Whether undo keeps this row, rather than refuse, when later things depend on it."""
        return False

    def implied(self, row: T) -> bool:
        """Whether the row exists only while others point at it. Undo leaves it to `supply`."""
        return False

    def supply(self, op: Writer, rows: Sequence[T]) -> dict[UUID, UUID]:
        """Undo needs these implied rows again. Restore each, or give the id of what now has its place."""
        return {}

    def erased_with(self, space: Space, to_erase: IdsByKind) -> Iterable[UUID]:
        """Rows of this kind to erase with `to_erase`, beyond what foreign keys and sources imply."""
        return ()

    def signatures(self, space: Space, ids: Collection[UUID]) -> Iterable[tuple[UUID, Signature]]:
        """For their tombstones, how a file or a list of messages would state these live or deleted things."""
        return ()

    def belongs_to(self, values: Mapping[str, Any], names: Names) -> bool:
        """Whether the whole row is of the person with these names, although its columns would only be cut."""
        return False

    def pruned(self, column: str, value: Any, names: Names) -> Any:
        """A value of a TREE column without that person's entries. None empties the column."""
        return prune(value, names)

    # How secrets are kept out of it

    def redacted(
        self, values: Mapping[str, Any], redactor: Redactor, columns: Iterable[str] | None = None
    ) -> dict[str, Any]:
        """Those of the values that change when their secrets are replaced. They may be only some columns."""
        changed = {}
        for name in self.redactable if columns is None else columns:
            if (value := values.get(name)) and (left := self.redacted_value(name, value, redactor)) != value:
                changed[name] = left
        for name, column in self.declared.items() if changed else ():
            follows = column.holds is Holds.DIGEST and name in values and column.along
            if follows and follows in changed and self.declared[follows].holds is Holds.PROSE:
                changed[name] = fingerprint(changed[follows])
        return changed

    def redacted_value(self, column: str, value: Any, redactor: Redactor) -> Any:
        return redactor.value(value)

    @cached_property
    def redactable(self) -> list[str]:
        """The columns that are searched for secrets. A name by which things are found again is not."""
        return [
            name
            for name, column in self.declared.items()
            if column.holds in (Holds.PROSE, Holds.NOTE, Holds.TREE)
            or (
                column.holds is Holds.LABEL
                and name not in self.natural_key
                and (self.captured or name == "tags")
            )
        ]

    # What the machinery reads from the model

    @cached_property
    def fields(self) -> dict[str, "models.Field[Any, Any]"]:
        """The journalled fields, by column attribute."""
        unjournalled = {"id", "space", *self.derived}
        return {
            field.attname: field
            for field in self.model._meta.concrete_fields
            if field.name not in unjournalled and not field.generated
        }

    @cached_property
    def declared(self) -> dict[str, Column]:
        """Every column, derived ones too, with its line in `columns` or what its type implies."""
        fields = (field for field in self.model._meta.concrete_fields if field.name not in ("id", "space"))
        found = {field.attname: self.columns.get(field.attname) or implied(field) for field in fields}
        return {name: column for name, column in found.items() if column}

    @cached_property
    def groups(self) -> dict[str, tuple[str, ...]]:
        """For each journalled column, all that change as one with it, itself included."""
        leader = {name: self.declared[name].along or name for name in self.fields}
        return {name: tuple(other for other in leader if leader[other] == leader[name]) for name in leader}

    @cached_property
    def links(self) -> list["models.ForeignKey[Any, Any]"]:
        """Its foreign keys to other things."""
        return [
            field
            for field in self.fields.values()
            if isinstance(field, models.ForeignKey) and field.related_model in _by_model
        ]

    @cached_property
    def place(self) -> list[str]:
        """The links that say which thing a row is. A change to one of them moves the row."""
        return [link.attname for link in self.links if link.attname in self.natural_key]

    @cached_property
    def referrers(self) -> list[tuple["Kind[Any]", "models.ForeignKey[Any, Any]"]]:
        """The foreign keys of things that point at it."""
        return [
            (kind, link)
            for kind in registry.values()
            for link in kind.links
            if link.related_model is self.model
        ]

    @cached_property
    def loose_references(self) -> list[str]:
        """The columns that hold ids without a foreign key, and so may name what is gone."""
        return [
            name
            for name, field in self.fields.items()
            if self.declared[name].holds is Holds.REFERENCE and not field.is_relation
        ]

    def references(self, values: Mapping[str, Any]) -> list[Any]:
        """Ids of the things that a journalled row names."""
        return [values[link.attname] for link in self.links if values.get(link.attname)]


def register(*declarations: type[Kind[Any]], order: int) -> None:
    """Add kinds to the registry, which is sorted by `order` and then as they are given here.

    An archive is written and read in the registry's order, so a kind comes after those that it refers to.
    """
    for place, declaration in enumerate(declarations):
        kind = declaration()
        registry[kind.name] = _by_model[kind.model] = kind
        _order[kind.name] = (order, place)
    for name in sorted(registry, key=_order.__getitem__):
        registry[name] = registry.pop(name)


def of(model: type[T]) -> Kind[T]:
    return _by_model[model]


def public() -> list[Kind[Any]]:
    return [kind for kind in registry.values() if not kind.internal]
