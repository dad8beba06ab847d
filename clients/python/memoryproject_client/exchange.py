"""The life of one call over all its attempts. It does no I/O, so the sync and async clients share it."""

import logging
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any
from uuid import uuid4

import httpx

from memoryproject_client import errors
from memoryproject_client.calls import JSON, Call, given
from memoryproject_client.errors import ApiError, MemoryProjectError, RateLimited, Unavailable, Unreachable
from memoryproject_client.settings import Settings

logger = logging.getLogger("memoryproject_client")

FIRST_PAUSE, LONGEST_PAUSE = 0.1, 4.0
CONNECT_SECONDS = 5.0

_trackers: ContextVar[tuple[tuple[Settings, list[str]], ...]] = ContextVar("trackers", default=())


@contextmanager
def tracking(settings: Settings) -> Iterator[list[str]]:
    operations: list[str] = []
    token = _trackers.set((*_trackers.get(), (settings, operations)))
    try:
        yield operations
    finally:
        _trackers.reset(token)


def unreachable(settings: Settings, cause: httpx.RequestError) -> Unreachable:
    error = Unreachable(f"No whole answer from {settings.url}: {str(cause) or type(cause).__name__}")
    error.__cause__ = cause
    return error


class Exchange:
    def __init__(self, settings: Settings, call: Call) -> None:
        self._settings, self._call = settings, call
        self._headers = {name: str(value) for name, value in given(call.headers).items()}
        if call.writes and not self._headers.get("Idempotency-Key"):
            self._headers["Idempotency-Key"] = str(uuid4())
        self._content = call.content()
        self._deadline = time.monotonic() + settings.retry_for
        self._backoff = FIRST_PAUSE

    def request(
        self, http: httpx.Client | httpx.AsyncClient, chunks: Any = None, size: int | None = None
    ) -> httpx.Request:
        settings, call = self._settings, self._call
        headers = {"Authorization": f"Bearer {settings.key}", **self._headers}
        if chunks is not None:
            headers |= {"Content-Type": "application/octet-stream", "Content-Length": str(size)}
        elif self._content is not None:
            headers["Content-Type"] = call.content_type
        connect = min(settings.timeout or CONNECT_SECONDS, CONNECT_SECONDS)
        return http.build_request(
            call.method,
            settings.url + call.address(settings.space),
            params=call.params(),
            headers=headers,
            content=self._content if chunks is None else chunks,
            timeout=httpx.Timeout(settings.timeout, connect=connect),
        )

    def pause_after(self, failure: httpx.Response | httpx.RequestError) -> float:
        """The seconds until the next attempt. Raises the failure if there is to be none."""
        error: MemoryProjectError
        pause = self._backoff * random.uniform(0.5, 1)
        self._backoff = min(self._backoff * 2, LONGEST_PAUSE)
        if isinstance(failure, httpx.Response):
            error = errors.refusal(failure)
            passing = isinstance(error, RateLimited | Unavailable)
            pause = max(pause, error.retry_after or 0)
        else:
            error = unreachable(self._settings, failure)
            passing = isinstance(
                failure, httpx.NetworkError | httpx.TimeoutException | httpx.RemoteProtocolError
            )
        if not passing or time.monotonic() + pause > self._deadline:
            raise error
        return pause

    def answer(self, response: httpx.Response) -> Any:
        if operation := response.headers.get("Operation-Id"):
            for tracked, operations in _trackers.get():
                if (tracked.url, tracked.space) == (self._settings.url, self._space()):
                    operations.append(operation)
        if response.status_code == httpx.codes.NO_CONTENT:
            return None
        if self._headers.get("Accept", JSON) != JSON:
            return response.text
        try:
            return response.json()
        except ValueError:
            raise ApiError(response.status_code, [errors.foreign(response)]) from None

    def _space(self) -> object:
        return self._call.path.get("space", self._settings.space)


@contextmanager
def logging_write_errors(settings: Settings, call: Call) -> Iterator[None]:
    """Log a failed write, if the client is to go on. An admin's write, such as erasure, always raises."""
    try:
        yield
    except MemoryProjectError as error:
        if not (settings.on_write_error == "log" and call.writes and call.role != "admin"):
            raise
        # Not the error's own words, which may quote what was sent.
        cause = f"{error.status} {error.code}" if isinstance(error, ApiError) else "no answer"
        logger.warning("A write to memory failed: %s %s (%s)", call.method, call.route, cause)
