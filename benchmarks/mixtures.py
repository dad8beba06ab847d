"""Makes as many turns as a benchmark needs out of a few thousand real ones.

A made turn is the start of one real turn and the end of another, and its vector is the same mixture of their
real vectors. So the vocabulary does not grow with the size, which is the hard case for keyword search.
"""

import json
import random
import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness import Server
from search import embedding, sql

BATCH = 1000
SESSION = 20
FIRST_DAY, DAYS = datetime.fromisoformat("2022-01-01T00:00:00Z"), 730
TAGS = {"third": 0.3, "twentieth": 0.05, "few": 0.001}  # with the share of turns that carry each

Turn = tuple[dict[str, Any], np.ndarray]  # as the API takes it, with its vector

_VECTORS = """
    INSERT INTO search_vector (passage_id, space_id, model, embedding)
    SELECT p.id, p.space_id, %s, made::halfvec
    FROM ROWS FROM (unnest(%s::uuid[]), string_to_table(%s, ';')) AS v (thing, made),
        LATERAL (SELECT id, space_id FROM search_passage WHERE thing_id = thing OFFSET 0) p
"""


class Mixer:
    """Reads conversations in the format of `benchmarks.locomo`."""

    def __init__(self, file: Path) -> None:
        conversations = json.loads(file.read_bytes())
        self.questions = sorted({one["question"] for talk in conversations for one in talk["questions"]})
        random.Random(0).shuffle(self.questions)
        self._turns = [turn for talk in conversations for day in talk["sessions"] for turn in day["turns"]]

    @cached_property
    def _real(self) -> np.ndarray:
        return embedding.embed_texts([f"{one['speaker']}: {one['text']}" for one in self._turns])

    def fill(self, server: Server, space: str, made: Iterator[Turn], size: int) -> None:
        """Write so many turns through the API, to a server whose model is paused, and vectors by SQL."""
        with server.database() as database:
            for at in range(0, size, BATCH):
                turns, vectors = zip(*(next(made) for _ in range(min(BATCH, size - at))), strict=True)
                ids = [row["id"] for row in server.call("POST", f"spaces/{space}/episodes", turns)]
                database.execute(_VECTORS, [embedding.model_name(), ids, ";".join(map(sql.vector, vectors))])
            # Entities that are guessed meanwhile go without a vector.
            while server.call("GET", f"spaces/{space}")["pending"]:
                database.execute("DELETE FROM search_waiting")
                time.sleep(1)

    def made(self, size: int) -> Iterator[Turn]:
        chance, count = random.Random(size), len(self._turns)
        for at in range(size):
            session, place = divmod(at, SESSION)
            if not place:
                start = chance.randrange(count - SESSION)
            first, second, share = start + place, chance.randrange(count), chance.uniform(0.4, 0.8)
            head, tail = (self._turns[one]["text"].split() for one in (first, second))
            vector = share * self._real[first] + (1 - share) * self._real[second]
            turn = {
                "text": " ".join(head[: 1 + int(share * len(head))] + tail[int(share * len(tail)) :]),
                "speaker": self._turns[first]["speaker"],
                "session": f"session-{session}",
                "occurred_at": (FIRST_DAY + timedelta(days=DAYS * session * SESSION / size)).isoformat(),
                "tags": [tag for tag, part in TAGS.items() if chance.random() < part],
            }
            yield turn, vector / np.linalg.norm(vector)
