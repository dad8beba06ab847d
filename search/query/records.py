"""The records in which passages travel from Postgres to the ranking, as numpy arrays.

Postgres packs all the records of an answer into one value, which costs far less than a row for each.
"""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np

from search.models import Statement
from search.query.arrays import first_of_each

MOST_SCOPES = 8

# Threads and things carry the scope's number, so that those of several spaces can stand in one array.
_COMMON = [
    ("id", ">i8", "int8send(p.id)"),
    ("thing", ">i8", f"int8send(p.seq * {MOST_SCOPES} + %(number)s)"),
    ("thread", ">i8", f"int8send(coalesce(p.thread, -p.id) * {MOST_SCOPES} + %(number)s)"),
    ("position", ">i4", "int4send(CASE WHEN p.thread IS NULL THEN 0 ELSE p.position END)"),
]
BY_ASSISTANT = ("by_assistant", "?", "boolsend(p.role IN ('assistant', 'tool') IS TRUE)")
LENGTH = ("length", ">i4", "int4send(p.length)")
TIME = ("time", ">i8", "timestamptz_send(p.time)")
# What the ranking reads of a passage, whatever the query.
SCORED = [
    LENGTH,
    TIME,
    BY_ASSISTANT,
    ("chunk", ">i4", "int4send(p.chunk)"),
    ("chunks", ">i4", "int4send(p.chunks)"),
    # Equal for passages in which one speaker says the same again in one thread.
    (
        "wording",
        ">i8",
        "int8send(hashtextextended(coalesce(p.speaker || p.text, p.id::text), coalesce(p.thread, p.id)))",
    ),
    ("size", ">i4", "int4send(octet_length(p.text))"),
    ("traits", ">i2", "int2send(p.traits)"),
]
_EPOCH = datetime(2000, 1, 1, tzinfo=UTC)  # from which Postgres counts microseconds


class Layout:
    """The fields of one type of record: for each its name, its type and the SQL that gives its bytes."""

    def __init__(self, *fields: tuple[str, str, str]) -> None:
        every = [*_COMMON, *fields]
        self.names = [name for name, _, _ in every]
        self.each = " || ".join(sql for _, _, sql in every)  # one record
        self.sql = f"string_agg({self.each}, '')"
        self._sent = np.dtype([(name, type) for name, type, _ in every])
        self.dtype = self._sent.newbyteorder("=")
        self.empty = np.empty(0, self.dtype)

    def read(self, rows: Sequence[tuple[Any, ...]]) -> np.ndarray:
        return np.frombuffer(b"".join(packed or b"" for (packed,) in rows), self._sent).astype(self.dtype)


PLACE = Layout()  # where a passage stands, and nothing else
_COSINE = ("cosine", ">f8", "float8send(-distance)")
_SENTENCE = [
    _COSINE,
    ("statement", ">i8", "int8send(statement)"),
    ("start", ">i4", "int4send(start)"),
    ("end", ">i4", 'int4send("end")'),
    *((name, ">f4", f"float4send({name}::real)") for name in Statement.CHANCES),
]
NEAR = Layout(_COSINE)
POSTING = Layout(
    LENGTH, TIME, BY_ASSISTANT, ("word", ">i4", "int4send(word)"), ("count", ">i4", "int4send(count)")
)
STATEMENT = Layout(*_SENTENCE)
SUCCESSOR = Layout(  # a statement that was made after another, its anchor, on a like subject
    *_SENTENCE,
    ("anchor", ">i8", "int8send(anchor)"),
    ("likeness", ">f8", "float8send(likeness)"),
    ("restates", "?", "boolsend(restates)"),
)


def project(records: np.ndarray, layout: Layout) -> np.ndarray:
    """The same records with only the fields of a layout with which theirs begins."""
    raw = np.ascontiguousarray(records).view(np.uint8).reshape(-1, records.itemsize)
    return np.frombuffer(raw[:, : layout.dtype.itemsize].tobytes(), layout.dtype)


def joined(*parts: np.ndarray) -> np.ndarray:
    """Records of one layout as one array. `np.concatenate` is slow to compare their fields."""
    filled = [part for part in parts if len(part)] or parts[:1]
    if len(filled) == 1:
        return filled[0]
    return np.frombuffer(b"".join([part.tobytes() for part in filled]), filled[0].dtype)


def places(*records: np.ndarray) -> np.ndarray:
    """Records of any layouts as one array of `PLACE`."""
    return joined(PLACE.empty, *(project(part, PLACE) for part in records if len(part)))


def microseconds(moment: datetime) -> int:
    """A moment as the field `time` holds it."""
    return (moment - _EPOCH) // timedelta(microseconds=1)


def of_scope(records: np.ndarray, number: int) -> np.ndarray:
    return records.compress(records["thing"] % MOST_SCOPES == number)


def has_no_thread(records: np.ndarray) -> np.ndarray:
    return records["thread"] // MOST_SCOPES == -records["id"]


def distinct(records: np.ndarray) -> np.ndarray:
    return records.take(first_of_each(records["id"])) if len(records) > 1 else records


def first_things(ordered: np.ndarray, count: int) -> np.ndarray:
    """The first passage of each of the first things, so that a long thing takes only one place."""
    return ordered.take(first_of_each(ordered["thing"])[:count])


def count_things(records: np.ndarray) -> int:
    return len(set(records["thing"].tolist()))
