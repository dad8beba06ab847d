"""What is asked of search, and what it answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import datetime
from operator import attrgetter
from typing import Any, NamedTuple, Self
from uuid import UUID

from core import kinds
from core.kinds.prompts import Item, PromptStyle
from search.text import blobs, blocks, structure

MODES = ("hybrid", "keyword", "semantic")
ORDERS = ("relevance", "newest")
ROLES = ("user", "assistant", "tool")
GAP = " … "  # between the pieces of an excerpt

Selection = tuple[str, Mapping[str, Any]]  # SQL that selects ids of things, and its parameters
Period = tuple[datetime | None, datetime | None]  # from its start until just before its end. None is open
ALWAYS: Period = (None, None)


@dataclass(frozen=True)
class Filters:
    kinds: Sequence[str] = ()
    memory_kinds: Sequence[str] = ()
    session: str | None = None
    exclude_session: str | None = None
    tags: Sequence[str] = ()
    tags_all: Sequence[str] = ()
    speaker: str | None = None
    role: str | None = None
    entities: Sequence[str] = ()
    metadata: Mapping[str, Any] | None = None
    min_importance: float | None = None
    max_importance: float | None = None
    agent: str | None = None
    min_confidence: float | None = None
    after: datetime | None = None
    before: datetime | None = None
    as_of: datetime | None = None
    include_archived: bool = False
    among: Selection | None = None
    without: Sequence[str] = ()  # texts that the caller has already
    also_during: Sequence[
        Period
    ] = ()  # what held or will hold then is found too, though it does not hold now


def pick(shape: type, data: Mapping[str, Any]) -> dict[str, Any]:
    """The values in validated input that are fields of a dataclass. A null stands for the default."""
    return {one.name: data[one.name] for one in fields(shape) if data.get(one.name) is not None}


@dataclass(frozen=True)
class Question:
    """What search and recall are both asked."""

    query: str = ""
    filters: Filters = Filters()
    now: datetime | None = None  # from which "last week" is read
    weights: Mapping[str, float] = field(default_factory=dict)
    rerank: bool = False
    explain: bool = False

    @classmethod
    def of(cls, data: Mapping[str, Any]) -> Self:
        """From the validated body of a request, in which the filters stand beside the rest."""
        return cls(**pick(cls, data), filters=Filters(**pick(Filters, data)))


@dataclass(frozen=True)
class Reserved:
    """Places for the best few of some things, which they get beyond the limit if they are related."""

    among: Selection
    count: int


@dataclass(frozen=True)
class SearchRequest(Question):
    mode: str = "hybrid"
    limit: int = 10
    order: str = "relevance"
    min_similarity: float | None = None
    reserved: Reserved | None = None
    phrases_required: bool = True  # if not, a phrase in quotes raises a match and excludes nothing
    chunks: int = 1  # of one long thing. Those after the best come in its hit's `more`


class Piece(NamedTuple):
    """A part of an excerpt."""

    chunk: int  # the number of a chunk of the thing
    start: int  # in that chunk, without the white space around it
    text: str


class Rival(NamedTuple):
    id: UUID
    agent: str | None


@dataclass(slots=True)
class Hit(Item):
    """A thing that was found."""

    score: float = 0.0
    signals: Mapping[str, float] = field(default_factory=dict)  # their shares of the score, if explained
    related: bool = True  # False if only the need to fill a limit speaks for it
    place: int = -1  # in the arrays of `Answer.shares`, if search scored it
    chunk_number: int = 0
    indent: int = 0  # characters of white space that `chunk` has lost at its start
    pieces: Sequence[Piece] = ()  # of which `text` is made, if it is an excerpt
    statements: Sequence[tuple[int, int]] = ()  # where in `chunk` its speaker says what bears on the query
    stated: Sequence[tuple[int, int]] = ()  # where in the passage's text its speaker tells of themselves
    successor: UUID | None = None  # another hit, said later, that may change what this one says
    more: Sequence["Hit"] = ()  # its other chunks that match, best first
    section: str | None = None  # under which a prompt lists it, in place of that of its kind
    marks: Sequence[str] = ()  # words that a prompt puts before its text, such as "outdated"
    agent: str | None = None  # who wrote it
    several_writers: bool = False  # its space has them
    confidence: float | None = None
    private: bool = False
    to: Sequence[str] = ()  # the agents to which it is addressed
    ends_at: datetime | None = None  # of its period, which begins at its `time`. An expiry is no such end
    ended: bool = False
    upcoming: bool = False
    disputed_by: Sequence["Rival"] = ()
    rivals: Sequence["Hit"] = ()  # all others in its dispute that meet the filters

    def changed(self, **changes: Any) -> "Hit":
        """As `dataclasses.replace`, in a fifth of the time."""
        copy = Hit(*_VALUES(self))
        for name, value in changes.items():
            setattr(copy, name, value)
        return copy

    def held_in(self, period: Period) -> bool:
        start, end = period
        return not (end and end <= self.time) and not (start and self.ends_at and self.ends_at <= start)

    def in_chunk(self, span: tuple[int, int]) -> tuple[int, int]:
        """A span of the passage's text as a span of `chunk`."""
        return span[0] - self.indent, span[1] - self.indent

    @property
    def prompt(self) -> PromptStyle:
        return kinds.registry[self.kind].prompt

    def readable(self) -> str:
        """Its text for a prompt: without base64 or the escapes of JSON, and rows under their header."""
        text = self.text
        if self.excerpt and self.header:
            text = self.prompt.under_header(self)
        elif self.excerpt and not self.json:
            text = blocks.under_header(text, self.chunk)
        text = blobs.marked(text)
        return structure.decoded(text) if self.json else text

    def shown(self, explain: bool = False) -> dict[str, Any]:
        """As the API gives it."""
        item = dict(zip(_SHOWN, _SHOWN_VALUES(self), strict=True))
        item["text"], item["metadata"] = blobs.marked(self.text), dict(self.metadata)
        item["disputed_by"] = [str(rival.id) for rival in self.disputed_by]
        item["id"], item["time"] = str(self.id), self.time.isoformat().replace("+00:00", "Z")
        return item | {"signals": self.signals} if explain else item


_SHOWN = (
    *("kind", "id", "space", "text", "score", "time", "memory_kind", "external_id"),
    *("session", "speaker", "role", "entity", "tags", "metadata", "agent"),
)
_SHOWN_VALUES, _VALUES = attrgetter(*_SHOWN), attrgetter(*(one.name for one in fields(Hit)))


@dataclass(frozen=True)
class Answer:
    results: list[Hit]
    degraded: list[str]
    plan: dict[str, Any] | None = None
    weights: Mapping[str, float] = field(default_factory=dict)
    shares: Mapping[str, Any] = field(default_factory=dict)  # by signal, an array over all candidates
    likeness: float = 0.0  # how far the highest cosine is on the way from its model's floor to 1
    whole_period: bool = False  # the query names a period, and asks for all of it
    speaker: str | None = None  # the only one that the query names

    def shown(self) -> dict[str, Any]:
        body = {
            "results": [hit.shown(self.plan is not None) for hit in self.results],
            "degraded": self.degraded,
        }
        return body if self.plan is None else body | {"plan": self.plan}
