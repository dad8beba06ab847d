"""The vector of a query. The model computes it in another thread while the first SQL statements run."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import orjson
from django.db import DataError

from search import embedding

PASTED_WEIGHT = 0.5  # of the vector of a whole long query, beside that of its question


@dataclass(frozen=True)
class Probe:
    """A unit vector, to be compared with the stored ones of a model."""

    numbers: np.ndarray
    model: str
    _compared: list[tuple[np.ndarray, np.ndarray]] = field(
        default_factory=list
    )  # vectors, with their cosines

    @classmethod
    def of(cls, vector: np.ndarray) -> "Probe":
        return cls(vector.astype(np.float16).astype(np.float32), embedding.model_name())  # as Postgres has it

    @cached_property
    def vector(self) -> str:
        """As SQL takes it."""
        return orjson.dumps(self.numbers, option=orjson.OPT_SERIALIZE_NUMPY).decode()

    def cosines(self, vectors: np.ndarray) -> np.ndarray:
        for known, cosines in self._compared:
            if known is vectors:
                return cosines
        if vectors.shape[1:] != self.numbers.shape:
            raise DataError("The vectors differ in size.")  # as Postgres does
        self._compared.append((vectors, cosines := np.vecdot(vectors, self.numbers)))
        return cosines


class QueryVector:
    def __init__(
        self, text: str, pasted: str = "", *, wanted: bool = True, language: str | None = None
    ) -> None:
        """`pasted` is the long query of which `text` is the question. In one vector it would drown that.

        With the space's `language`, the vector counts only as far as the model can read the query.
        """
        self.text, self._language = text, language
        self._wanted = wanted
        self.vote = 1.0  # how far it counts. That is known with `probe`
        self._coming: list[Callable[[], np.ndarray]] = []
        if wanted:
            with suppress(embedding.Unavailable):
                self._coming = [embedding.start_query(one) for one in [text, *filter(None, [pasted])]]

    @cached_property
    def probe(self) -> Probe | None:
        """Waits for the model. None if no vector is wanted, none can be had, or it would mean nothing."""
        with suppress(embedding.Unavailable):
            vectors = [wait() for wait in self._coming]
            if vectors and self._language:
                self.vote = embedding.readable(self.text, self._language)
            if vectors and self.vote:
                blend = vectors[0] + PASTED_WEIGHT * sum(vectors[1:])
                return Probe.of(blend / (np.linalg.norm(blend) or 1))
        return None

    @property
    def failed(self) -> bool:
        return self._wanted and self.probe is None and self.vote > 0

    def discard(self) -> None:
        """The vector turned out to be of no use, so the search goes on without it."""
        self.probe = None
