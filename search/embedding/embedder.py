"""One model in this process: its loading, its deadline, its failures and its calibration."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from search.embedding import config
from search.embedding.config import Model, ModelSpec, Rejected, Unavailable, Vectors

if TYPE_CHECKING:
    from search.embedding.calibration import Calibration

logger = logging.getLogger(__name__)

SPELT_PIECES = 3  # a word that takes so many tokens, of at most so many letters each, is only spelt out


class Embedder:
    """One model in this process: loaded once, and left alone for a while after it fails."""

    def __init__(self, source: ModelSpec) -> None:
        self.source = source
        self.failure = ""
        self._failed_at = self._asked_until = 0.0
        self._model: Model | None = None
        self._loading = threading.Lock()
        self._warming: threading.Thread | None = None
        self._loads_until = 0.0
        self._calibrating: Future[Calibration] | None = None
        self._calibration_due = 0.0
        self._waiters = ThreadPoolExecutor(16, "embed")

    @property
    def loaded(self) -> bool:
        return self._model is not None

    def load(self) -> Model:
        with self._loading:
            if self._model is None:
                self._refuse_while_resting()
                try:
                    self._model = _open(self.source)
                except Exception as error:
                    known = isinstance(error, Unavailable)
                    raise self._fail(str(error) if known else f"The model did not load: {error}") from error
                self.failure = ""
            return self._model

    def warm_up(self, *, again: bool = False) -> threading.Thread:
        """Load it in the background: once, or `again` if the last try has ended."""

        def load() -> None:
            with suppress(Unavailable):
                self.load()
                if not self.source.url:  # an endpoint may be paid by the call, so it waits for its first use
                    self.calibration()

        if self._warming is None or (again and not self._warming.is_alive()):
            thread = threading.Thread(target=load, name="warm-up", daemon=True)
            thread.start()
            self._warming = thread
        return self._warming

    def prepare(self, seconds: float) -> bool:
        """Whether it works, after waiting so long for it to load. Raises `Unavailable` if it has failed."""
        if not self.loaded:
            self.warm_up(again=True).join(0 if self.failure else seconds)
        if self.loaded:
            self.embed(["Is it still there?"])
        elif self.failure:
            raise Unavailable(self.failure)
        return self.loaded

    def allow_for_loading(self, seconds: float) -> None:
        """Let the requests that find it unloaded wait beyond their deadline, for so long in all."""
        self._loads_until = self._loads_until or time.monotonic() + seconds

    def calibration(self) -> "Calibration":
        """Measured once, as soon as the model works. A caller waits for that until the deadline."""
        from search.embedding import calibration

        if self.source.name == config.MODEL.default:
            return calibration.OF_DEFAULT_MODEL
        begun = self._calibrating
        failed = begun and begun.done() and begun.exception()
        is_due = not begun or (failed and time.monotonic() > self._calibration_due + config.RETRY.value)
        if is_due and self.loaded and not self.failure:
            prefixes = self.source.text_prefix, self.source.query_prefix
            self._calibration_due = time.monotonic() + config.DEADLINE.value
            self._calibrating = begun = self._waiters.submit(
                calibration.measure, *(partial(self.embed, prefix=prefix) for prefix in prefixes)
            )
        with suppress(TimeoutError, Unavailable):
            if begun:
                return begun.result(max(0, self._calibration_due - time.monotonic()))
        return calibration.UNKNOWN

    def only_spells(self, text: str) -> bool:
        """Whether the words are strange to it. An endpoint cannot tell, and other scripts split anyway."""
        count, words = getattr(self._model, "pieces", None), text.split()
        if count is None or not text.isascii():
            return False
        pieces: int = count(text)
        return pieces >= SPELT_PIECES * len(words) and sum(map(len, words)) <= SPELT_PIECES * pieces

    def knows(self, word: str) -> bool:
        """Whether the word, or its singular, is in the model's vocabulary. An endpoint cannot tell."""
        count = getattr(self._model, "pieces", None)
        return count is not None and (count(word) == 1 or (word[-1] == "s" and count(word[:-1]) == 1))

    def embed(self, texts: Sequence[str], prefix: str = "") -> Vectors:
        self._refuse_while_resting()
        return self._embed([f"{prefix} {text}".lstrip() for text in texts])

    def start(self, work: Callable[[], Vectors]) -> Callable[[], Vectors]:
        """Begin in another thread. The function that is returned waits, until the deadline from now."""
        self._refuse_while_resting()
        future, seconds = self._waiters.submit(work), config.DEADLINE.value
        deadline = max(time.monotonic() + seconds, 0 if self.loaded else self._loads_until)

        def wait() -> Vectors:
            try:
                return future.result(max(0, deadline - time.monotonic()))
            except TimeoutError:
                future.cancel()
                reason = f"The model did not answer within {seconds:g} s."
                # A local model that is late is only busy; the next request may well be in time.
                raise (
                    self._fail(reason) if self.source.url or not self.loaded else Unavailable(reason)
                ) from None

        return wait

    def _embed(self, texts: Sequence[str]) -> Vectors:
        import numpy as np

        model = self.load()
        try:
            vectors = model.encode(texts)
        except Rejected:
            raise
        except Unavailable as error:
            raise self._fail(str(error), error.wait) from None
        except Exception as error:
            raise self._fail(f"The model raised {type(error).__name__}.") from None
        if vectors.ndim != 2 or len(vectors) != len(texts):
            raise self._fail("The model did not give one vector for each text.")
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        if not (np.isfinite(lengths).all() and lengths.all()):
            raise Rejected("The model gave an empty vector.")
        self.failure = ""
        return vectors / lengths

    def _refuse_while_resting(self) -> None:
        now = time.monotonic()
        if self.failure and (now - self._failed_at < config.RETRY.value or now < self._asked_until):
            raise Unavailable(self.failure)

    def _fail(self, reason: str, wait: float = 0) -> Unavailable:
        if reason != self.failure:
            logger.warning("No vectors can be had from %s. %s", self.source.name, reason)
        self.failure, self._failed_at = reason, time.monotonic()
        self._asked_until = max(self._asked_until, self._failed_at + wait)
        return Unavailable(reason)


def _open(source: ModelSpec) -> Model:
    if source.url:
        from search.embedding.endpoint import Endpoint

        return Endpoint(source)
    from search.embedding.local import LocalModel

    return LocalModel(source.model, source.pooling)
