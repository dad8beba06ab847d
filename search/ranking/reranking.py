"""Lets a cross-encoder read the best results beside the query. It is loaded when it is first asked for."""

import logging
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future
from typing import TYPE_CHECKING

import numpy as np

from core.options import Option
from search.embedding.config import RETRY
from search.query.types import Hit
from search.text import analysis, blobs, languages

if TYPE_CHECKING:
    from search.embedding.local import CrossEncoder

logger = logging.getLogger(__name__)

MODEL = Option(
    "MEMORY_RERANK_MODEL",
    "cross-encoder/ms-marco-MiniLM-L6-v2",
    "A cross-encoder on the Hugging Face hub or in a folder, or `off`.",
)
COUNT = Option("MEMORY_RERANK_COUNT", 30, "How many of the best results the reranker reads.")
DEADLINE = Option("MEMORY_RERANK_DEADLINE", 2.0, "Seconds that a request waits for the reranker.")

QUERY_CHARACTERS = 500
LOGIT_SPAN = 16  # under the best logit, at which the signal is 0
SESSION_SHARE = 0.3

_loads: dict[str, tuple["Future[CrossEncoder]", float]] = {}  # by model, with when each began
_starting = threading.Lock()


def rerank(query: str, hits: Sequence[Hit], weight: float) -> list[Hit] | None:
    """The hits in their new order, with new scores. None, and the hits untouched, if it could not be done."""
    read = hits[: max(0, COUNT.value)]
    if not read:
        return list(hits)
    texts = [analysis.indexed_text(hit.speaker or hit.entity or "", blobs.marked(hit.chunk)) for hit in read]
    if (logits := _score(query[:QUERY_CHARACTERS], texts)) is None:
        return None
    keys = [(hit.space, hit.session) if hit.prompt.conversational and hit.session else hit.id for hit in read]
    shares = np.zeros(len(hits))
    shares[: len(read)] = weight * _approval(logits, np.array([keys.index(key) for key in keys]))
    for hit, share in zip(hits, shares.round(6).tolist(), strict=True):
        hit.score = round(hit.score + share, 6)
        if hit.signals:
            hit.signals = {**hit.signals, "rerank": share}
    return sorted(hits, key=lambda hit: -hit.score)


def readable(query: str) -> float:
    """How much of a query the reranker can read. The default one reads only English."""
    return languages.english_share(query) if MODEL.value == MODEL.default else 1


def _approval(logits: np.ndarray, sessions: np.ndarray) -> np.ndarray:
    """The signal `rerank`. The model reads a turn without its context, so its session's best counts too."""
    own = np.clip(1 + (logits - logits.max()) / LOGIT_SPAN, 0, 1)
    best = np.zeros(sessions.max() + 1)
    np.maximum.at(best, sessions, own)
    return (1 - SESSION_SHARE) * own + SESSION_SHARE * best[sessions]


def _score(query: str, texts: Sequence[str]) -> np.ndarray | None:
    if MODEL.value == "off":
        return None
    deadline = time.monotonic() + DEADLINE.value
    load = _loading(MODEL.value)
    try:
        if load.exception(DEADLINE.value) is None:
            logits = load.result().score(query, texts, deadline - time.monotonic())
            return logits if np.isfinite(logits).all() else None
    except TimeoutError:
        pass
    except Exception as error:
        logger.warning("The reranker raised %s.", type(error).__name__)
    return None


def _loading(model: str) -> "Future[CrossEncoder]":
    """It goes on after the request that began it has given up. One that failed is tried again later."""
    with _starting:
        if model in _loads:
            load, began = _loads[model]
            if not (load.done() and load.exception() and time.monotonic() - began > RETRY.value):
                return load
        load = Future()
        _loads[model] = load, time.monotonic()
        threading.Thread(target=_load, args=(model, load), name="reranker", daemon=True).start()
        return load


def _load(model: str, load: "Future[CrossEncoder]") -> None:
    try:
        from search.embedding.local import CrossEncoder

        load.set_result(CrossEncoder(model))
    except Exception as error:  # the hub, the converter and the runtime each have their own kinds
        logger.warning("The reranker did not load: %s", error)
        load.set_exception(error)
