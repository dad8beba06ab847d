"""Every hook: the places where a lower app calls code of a higher one, which it may not import.

Each app adds its functions in `AppConfig.ready()`, in its `apps.py`. Where the order of the calls matters,
the hook is an `OrderedHook` and each addition gives its place as a number, so nothing depends on the order of
imports or of `INSTALLED_APPS`. The functions of a plain `Hook` must work in any order.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Generic, Protocol, TypeVar
from uuid import UUID

from django.core.exceptions import ImproperlyConfigured
from django.db.models import QuerySet

from core.access.actors import Actor
from core.kinds import IdsByKind, Kind
from core.kinds.names import Names
from core.kinds.writer import Writer
from core.models import Space, Thing

T = TypeVar("T")


class Hook(Generic[T]):
    def __init__(self) -> None:
        self._items: list[T] = []

    def add(self, *items: T) -> None:
        self._items += items

    def __iter__(self) -> Iterator[T]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)


class OrderedHook(Generic[T]):
    """Iterates from the lowest `order` up. Items that are added together keep the order they are given in."""

    def __init__(self) -> None:
        self._items: dict[int, tuple[T, ...]] = {}

    def add(self, *items: T, order: int) -> None:
        if order in self._items:
            raise ImproperlyConfigured(f"Order {order} of this hook is taken by {self._items[order]}.")
        self._items[order] = items

    def __iter__(self) -> Iterator[T]:
        return (item for order in sorted(self._items) for item in self._items[order])


# Writes

# (writer, kind, ids): inside an operation, for searchable things that were changed or deleted.
# Order: 10 the graph's texts of entities, 20 the outlines of communities, 30 the search index.
indexers: OrderedHook[Callable[[Writer, Kind[Any], set[UUID]], None]] = OrderedHook()

# (writer): as an operation ends, with all its changes written. It may refuse the operation.
operation_checks: Hook[Callable[[Writer], None]] = Hook()

# (space, kind): whether secrets are replaced in such things as they are written.
redaction_policies: Hook[Callable[[Space, Kind[Any]], bool]] = Hook()

# By the name of a space setting, (writer, old value, new value): inside the operation that changes it.
# The function may refuse the change by raising.
setting_watchers: dict[str, Callable[[Writer, Any, Any], None]] = {}

# (writer, `graph.merging.actions.Merged`): inside the operation, once entities have been merged.
# Order: 10 the merge is recorded, then open reviews of the absorbed entities move to the survivor.
merge_watchers: OrderedHook[Callable[[Writer, Any], None]] = OrderedHook()

# (writer): in the job `upgrade`, derives again what an earlier release derived by other rules.
upgraders: Hook[Callable[[Writer], None]] = Hook()

# (writer, `graph.transfer.formats.records.AgentMemoryRecord`s, `graph.transfer.outcome.Outcome`): inside an
# import, stores the rows of a graph file that are memories, because they are private or they expire.
memory_importers: Hook[Callable[[Writer, Sequence[Any], Any], None]] = Hook()

# (`graph.transfer.uploads.Upload`): reads it and gives the `Work` of its import, or None if it is no history.
history_readers: Hook[Callable[[Any], Any]] = Hook()


# Reads

# (space): before a search or recall reads a space, applies what has fallen due since the last write.
read_preparers: Hook[Callable[[Space], None]] = Hook()


# Between the features of `agents`

# (writer, session): inside the operation that ends a session. Memories are consolidated then.
session_end_watchers: Hook[Callable[[Writer, Any], object]] = Hook()

# (writer, session, names of agents): hands a session that has just ended over to those agents.
session_handers: Hook[Callable[[Writer, Any, Sequence[str]], object]] = Hook()

# (writer, sessions): just before sessions are deleted, deletes what belongs to them.
session_deleters: Hook[Callable[[Writer, Sequence[Any]], None]] = Hook()

# (writer, changes by id): inside any operation that created, changed or deleted episodes.
episode_watchers: Hook[Callable[[Writer, Any], None]] = Hook()

# (actor, space, openings, limit): of the newest recalls whose context has one of these openings, gives what
# `agents.conversations.echoes.fingerprint` made of it.
served_contexts: Hook[Callable[[Actor, Space, Collection[int], int], Iterable[tuple[int, bytes]]]] = Hook()

# (writer, memories): inside the operation that folded rewordings into these memories.
fold_watchers: Hook[Callable[[Writer, Sequence[Any]], None]] = Hook()

# (actor, space, ids): gives amounts to add to the scores in a search of attempts, skills or patterns.
experience_boosts: Hook[Callable[[Actor, Space, Iterable[UUID]], dict[UUID, float]]] = Hook()


# Erasure

# (space, ids by kind): gives further things, as (kind, id), that must be erased with these.
erasure_followers: Hook[Callable[[Space, IdsByKind], Iterable[tuple[str, UUID]]]] = Hook()

# The same, for things whose fate depends on all that is erased. They get that whole, once nothing follows.
late_erasure_followers: Hook[Callable[[Space, IdsByKind], Iterable[tuple[str, UUID]]]] = Hook()


@dataclass(frozen=True)
class Person:
    """Somebody, or anything else with a name, whose mentions are erased."""

    names: Names  # every name that they have had
    parts: Names  # those, and each word of them, such as a first name
    digests: Collection[str]  # keyed, of `names`


class PersonReader(Protocol):
    def read(self, space: Space, subjects: IdsByKind, recovered: Collection[str]) -> Person:
        """The person who has the names of these things, live or deleted, and the `recovered` ones."""

    def recover(self, texts: Iterable[str], digests: Collection[str]) -> set[str]:
        """The names in these texts that have one of the digests."""


# Exactly one, from the app that knows how names are written in text.
person_readers: Hook[PersonReader] = Hook()

# (writer, ids by kind): an entity was erased, and these things, which stay, still name it.
mention_watchers: Hook[Callable[[Writer, IdsByKind], None]] = Hook()

# (writer, ids by kind): just before these things are deleted, removes what other rows quote of them.
# Order: 5 tombstones, which read the things while they are whole;
# 10 summaries of sessions, which must be gone before 50 looks at whose words a folded memory has;
# 20 relations, 30 communities, 40 duplicates, 50 memories, 55 sessions, 60 documents, 70 experience,
# 80 extracted facts, 90 the search index's statistics.
erasers: OrderedHook[Callable[[Writer, IdsByKind], None]] = OrderedHook()

# (writer): words were taken out of things that stay. Drops what holds single words of the space's text.
word_erasers: Hook[Callable[[Writer], None]] = Hook()

# (space, ids): drops stored answers that quote these things, whether they were erased or only reworded.
answer_erasers: Hook[Callable[[Space, list[UUID]], None]] = Hook()

# (space): when a whole space is erased, deletes the rows that refer to it without a foreign key.
space_erasers: Hook[Callable[[Space], None]] = Hook()


# Background work

# (actor, space): gives the ids, as a `values_list`, of the visible things that wait for background work.
backlogs: Hook[Callable[[Actor, Space], QuerySet[Any, Any]]] = Hook()

# (): leases one piece of work for the language model and does it. Returns False if none is due.
# They take turns. Order: 10 summaries of communities, 20 extraction and then summaries of sessions.
llm_work: OrderedHook[Callable[[], bool]] = OrderedHook()

# (space, now, limit): for the newest mentions in shared, current text, the entities that each text names.
co_mentions: Hook[Callable[[Space, datetime, int], Iterable[Sequence[UUID]]]] = Hook()

# Models with the fields `id`, `space` and `model`, whose rows are deleted when an embedding model is retired.
# Order: 10 the queue of passages to embed (or it would refill the rest) and their vectors, 20 tasks' vectors.
embedding_tables: OrderedHook[Any] = OrderedHook()


# Health


@dataclass(frozen=True)
class ConsistencyCheck:
    """How `doctor` checks and rebuilds some derived data of a space."""

    faults: Callable[[Actor, Space], list[str]]  # only reads, from one snapshot, and quotes no user's text
    rebuild: Callable[[Actor, Space], None] | None = None  # opens its own operations
    covers: Collection[str] = ()  # kinds that it takes care of, so `doctor` does not replay their `repair`


# Order: what others are derived from comes first. 10 settings, 20 the graph, 30 the search index,
# 40 memories, 50 documents.
consistency_checks: OrderedHook[ConsistencyCheck] = OrderedHook()

# By the name under which /readyz shows it, (): gives at once, in one word, the state of a service
# without which the server still answers.
health_checks: dict[str, Callable[[], str]] = {}


# The admin

# (): imports an app's admin pages and adds to the three hooks below. It is called when the URLs are loaded,
# so that workers do not import the pages.
admin_loaders: Hook[Callable[[], None]] = Hook()


@dataclass(frozen=True)
class RelatedList:
    """A list of other things on the page of each thing of `model`."""

    model: type[Thing]
    title: str
    rows: Callable[[Any], QuerySet[Any]]  # called with the thing whose page it is


# Order: as on the page. 10 communities, 20 experience, 30 causal edges, 40 memories.
related_lists: OrderedHook[RelatedList] = OrderedHook()

# By a review's kind and the model of its subjects: the `core.reviews.admin.Presenter` that shows it.
review_presenters: dict[tuple[str, type[Thing]], Any] = {}

# (kind, space or None for all, text): gives the ids, as `values`, of the things that hold these words.
word_finders: Hook[Callable[[str, Space | None, str], QuerySet[Any, Any]]] = Hook()
