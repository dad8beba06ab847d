"""A process's copy of the index of a small space, in which a search needs almost no SQL.

The copy decides nothing. For each search, Postgres lists the version of every row and says which passages
the search may see. Rows that are not on that list leave the copy, and new ones are read. So nothing that was
changed, hidden or erased can be served from here, whichever process wrote it.
"""

from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from core.postgres import prepared
from search import sql
from search.models import Statement
from search.query import records
from search.query.arrays import is_among
from search.query.records import Layout
from search.text import analysis

Columns = Mapping[str, np.ndarray]
Field = tuple[str, str, str]  # as in a `Layout`

# Any write to a row gives it a new place, a new transaction id, or both.
VERSION = "hashtidextended(p.ctid, p.xmin::text::bigint)"
BY_ID = f"id = ANY({prepared.array('ids')})"
STATEMENT_REACH = 5000  # the newest statements that are compared. Older ones are found through their turns
HIT_BYTES = 2000  # about what a remembered hit takes, besides its text

_NONE = np.empty(0, np.int64)
_LISTED = np.dtype([("id", ">i8"), ("version", ">i8")])
_OF_MODEL = f"{prepared.in_space()} AND model = %(model)s"
LISTING = f"""
    SELECT string_agg(int8send(p.id) || int8send({VERSION}), ''),
        string_agg(int8send(p.id), '') FILTER (WHERE ({{condition}}) IS NOT TRUE),
        (SELECT string_agg(int8send(id), '') FROM search_vector WHERE {_OF_MODEL}),
        (SELECT string_agg(int8send(id), '') FROM search_statement WHERE {_OF_MODEL})
    FROM search_passage p WHERE {prepared.in_space("p.space_id")}
"""

_PASSAGE = Layout(
    *records.SCORED,
    ("version", ">i8", f"int8send({VERSION})"),
    ("by_user", "?", "boolsend(p.role = 'user' IS TRUE)"),
)
_PASSAGES = f"""
    SELECT {_PASSAGE.each}, textsend(terms::text), speaker, entity, entities
    FROM search_passage p WHERE {BY_ID}
"""
_VECTOR = [("id", ">i8", "int8send(id)"), ("passage", ">i8", "int8send(passage_id)")]
_STATEMENT = [
    *_VECTOR,
    ("start", ">i4", "int4send(start)"),
    ("end", ">i4", 'int4send("end")'),
    *((name, ">f4", f"float4send({name}::real)") for name in Statement.CHANCES),
]


class Listing(NamedTuple):
    """The answer to `LISTING`."""

    passages: bytes | None
    hidden: bytes | None
    vectors: bytes | None
    statements: bytes | None


class Subject(NamedTuple):
    """Whom or what a passage is of."""

    speaker: str | None
    entity: str | None
    entities: list[str] | None


class Unsettled(Exception):
    """The rows changed while they were read, or their vectors differ in size. SQL then does the search."""


@dataclass(frozen=True)
class CachedSpace:
    """Never changed, but for `hits`: `refreshed` gives a new one."""

    listed: tuple[bytes | None, ...] = ()
    passages: Columns = field(default_factory=dict)  # in order of thread and position
    vectors: Columns = field(default_factory=dict)
    statements: Columns = field(default_factory=dict)
    hits: dict[int, Any] = field(default_factory=dict)  # what hydration has read, by the id of the passage

    def refreshed(self, listing: Listing) -> "CachedSpace":
        listed = listing.passages, listing.vectors, listing.statements
        if listed == self.listed:
            return self
        wanted = np.frombuffer(listing.passages or b"", _LISTED).astype(_LISTED.newbyteorder("="))
        kept, gone = _split(self.passages, "version", wanted["version"])
        new = _read_passages(wanted[~is_among(wanted["version"], kept.get("version", _NONE))])
        passages = _join(kept, new)
        passages = _take(passages, np.lexsort((passages["position"], passages["thread"])))

        def brought_up(held: Columns, ids: np.ndarray, table: str, fields: Sequence[Field]) -> Columns:
            """Those of a passage that has changed are read again: after a restore, ids are given out anew."""
            held = _split(held, "passage", kept.get("id", _NONE))[0] if gone else held
            return _with_missing(_split(held, "id", ids)[0], ids, table, fields)

        vectors = brought_up(self.vectors, _ids(listing.vectors), "search_vector", _VECTOR)
        newest = np.sort(_ids(listing.statements))[-STATEMENT_REACH:]
        fresh = CachedSpace(
            listed, passages, vectors, brought_up(self.statements, newest, "search_statement", _STATEMENT)
        )

        # A hit is also made of the other passages of its thing, and of its statements.
        changed = [table.get("thing", _NONE) for table in (gone, new)]
        for one, other in ((self, fresh), (fresh, self)):
            if restated := _split(one.statements, "id", other.statements.get("id", _NONE))[1]:
                changed.append(one.passages["thing"][one.rows_of(restated["passage"])])
        fresh.hits.update(self.hits)
        for table in (gone, passages) if fresh.hits else ():
            for id in _split(table, "thing", np.concatenate(changed))[0].get("id", _NONE).tolist():
                fresh.hits.pop(id, None)
        return fresh

    @cached_property
    def size(self) -> int:
        """In bytes, once all its hits are remembered."""
        tables = self.passages, self.vectors, self.statements
        arrays = sum(column.nbytes for table in tables for column in table.values())
        arrays += 2 * sum(column.nbytes for column in self.postings)
        return arrays + HIT_BYTES * len(self.passages["id"]) + 2 * int(self.passages["size"].sum())

    @cached_property
    def _by_id(self) -> tuple[np.ndarray, np.ndarray]:
        order = self.passages["id"].argsort()
        return self.passages["id"][order], order

    def rows_of(self, ids: np.ndarray) -> np.ndarray:
        """The places of these passages. For one that is not here it is -1."""
        known, order = self._by_id
        at = known.searchsorted(ids)
        return np.where(known.take(at, mode="clip") == ids, order.take(at, mode="clip"), -1)

    def terms_of(self, row: int) -> set[int]:
        return set(memoryview(self.passages["terms"][row]).cast("q"))

    @cached_property
    def postings(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each term of each passage: the passage's place, the term's hash, and how often it has it."""
        terms, counts = self.passages["terms"].tolist(), self.passages["counts"].tolist()
        rows = np.arange(len(terms), dtype=np.int32).repeat([len(own) for own in counts])
        return rows, np.frombuffer(b"".join(terms), np.int64), np.frombuffer(b"".join(counts), np.uint8)

    @cached_property
    def vector_rows(self) -> np.ndarray:
        return self.rows_of(self.vectors.get("passage", _NONE))

    @cached_property
    def statement_rows(self) -> np.ndarray:
        return self.rows_of(self.statements.get("passage", _NONE))

    @cached_property
    def slots(self) -> np.ndarray:
        """Rising numbers, which for neighbours differ by one."""
        threads = self.passages["thread"]
        return (threads.searchsorted(threads) << 32) + self.passages["position"]

    @cached_property
    def thread_sizes(self) -> np.ndarray:
        threads = self.passages["thread"]
        return self.passages["position"][threads.searchsorted(threads, side="right") - 1] + 1


@dataclass(frozen=True)
class Visible:
    """What one search may see of a cached space."""

    space: CachedSpace
    number: int  # of its scope
    allowed: np.ndarray  # for each passage. One more, which is false, stands for those that are not there

    @classmethod
    def of(cls, space: CachedSpace, listing: Listing, number: int) -> "Visible":
        allowed = np.ones(len(space.passages["id"]) + 1, dtype=bool)
        allowed[space.rows_of(_ids(listing.hidden))] = allowed[-1] = False
        return cls(space, number, allowed)

    def where(self, also: np.ndarray) -> "Visible":
        return Visible(self.space, self.number, self.allowed & np.append(also, False))

    def column(self, name: str) -> np.ndarray:
        return self.space.passages[name][self.allowed[:-1]]

    def records(self, layout: Layout, rows: np.ndarray, **others: Any) -> np.ndarray:
        """The passages in these places. `others` are the values of the fields that a passage lacks."""
        found, own = np.empty(len(rows), layout.dtype), self.space.passages
        for name in layout.names:
            found[name] = others[name] if name in others else own[name][rows]
        if self.number:
            found["thing"] += self.number
            found["thread"] += self.number
        return found

    def holding(self, terms: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each of the terms in each passage: the passage's place, the term's, and how often it has it."""
        rows, hashes, counts = self.space.postings
        each = [(hashes == one).nonzero()[0] for one in hashed(terms)]
        at = np.concatenate([_NONE, *each])
        which, seen = np.arange(len(each)).repeat([len(one) for one in each]), self.allowed[rows[at]]
        return rows[at[seen]], which[seen], counts[at[seen]]


def hashed(terms: Sequence[str]) -> list[int]:
    return [hash(analysis.quote(term).encode()) for term in terms]


def _ids(packed: bytes | None) -> np.ndarray:
    return np.frombuffer(packed or b"", ">i8").astype(np.int64)


def _take(table: Columns, rows: np.ndarray) -> Columns:
    return {name: column[rows] for name, column in table.items()}


def _split(table: Columns, name: str, values: np.ndarray) -> tuple[Columns, Columns]:
    """The rows whose column has one of the values, and the others. A table with no rows has no columns."""
    has = is_among(table.get(name, _NONE), values)
    if has.all() or not has.any():
        return (table, {}) if has.all() else ({}, table)
    return _take(table, has), _take(table, ~has)


def _join(first: Columns, second: Columns) -> Columns:
    if not (first and second):
        return first or second
    return {name: np.concatenate([first[name], column]) for name, column in second.items()}


def _read_passages(wanted: np.ndarray) -> Columns:
    if not len(wanted):
        return {}
    found = prepared.rows(_PASSAGES, {"ids": sql.integers(wanted["id"].tolist()), "number": 0})
    read = _PASSAGE.read([row[:1] for row in found])
    if not np.array_equal(np.sort(read["version"]), np.sort(wanted["version"])):
        raise Unsettled
    terms, counts = [], []
    for row in found:
        # A tsvector reads `'term':1,4 'other':2`. No term has white space.
        parts = [entry.rpartition(b":") for entry in row[1].split()]
        terms.append(array("q", [hash(term) for term, _, _ in parts]).tobytes())
        counts.append(bytes([min(positions.count(b",") + 1, 255) for _, _, positions in parts]))
    others = {
        "terms": terms,
        "counts": counts,
        "speaker": [row[2] for row in found],
        "subject": [Subject(*row[2:]) for row in found],
    }
    columns = {name: read[name].copy() for name in _PASSAGE.names}
    return columns | {name: np.fromiter(values, object, len(found)) for name, values in others.items()}


def _with_missing(held: Columns, ids: np.ndarray, table: str, fields: Sequence[Field]) -> Columns:
    """Adds the rows with these ids, of a table of vectors. Such a row never changes."""
    if not len(missing := ids[~is_among(ids, held.get("id", _NONE))]):
        return held
    sent = " || ".join(expression for _, _, expression in fields)
    statement = f"SELECT {sent} || halfvec_send(embedding) FROM {table} WHERE {BY_ID}"
    found = [packed for (packed,) in prepared.rows(statement, {"ids": sql.integers(missing.tolist())})]
    head = np.dtype([*((name, type) for name, type, _ in fields), ("header", ">i4")])
    sizes = {(len(packed) - head.itemsize) // 2 for packed in found}
    sizes |= {held["embedding"].shape[1]} if held else set()
    if len(found) < len(missing) or len(sizes) > 1:
        raise Unsettled
    read = np.frombuffer(b"".join(found), [*head.descr, ("embedding", ">f2", tuple(sizes))])
    new = {name: read[name].astype(type.removeprefix(">")) for name, type, _ in fields}
    new["embedding"] = read["embedding"].astype(np.float32)
    return _join(held, new)
