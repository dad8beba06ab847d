"""What a call can raise."""

import math
import time
from collections.abc import Sequence
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import NamedTuple

import httpx

from memoryproject_client import types


class MemoryProjectError(Exception):
    """The base of every error here."""


class Unreachable(MemoryProjectError):
    """No whole answer came. A write may have been done all the same."""


class StillWaiting(MemoryProjectError, TimeoutError):
    """The time to wait ran out. The server's work goes on."""


class JobFailed(MemoryProjectError):
    """The job that was waited for failed, or was cancelled."""

    def __init__(self, job: types.Job) -> None:
        super().__init__(job)
        self.job = job

    def __str__(self) -> str:
        job = self.job
        return f"The job {job['name']} ({job['id']}) ended as {job['status']}. {job['error'] or ''}".strip()


class Fault(NamedTuple):
    code: str
    detail: str
    attr: str | None = None


class ApiError(MemoryProjectError):
    """A refusal. `errors` has every fault; `code`, `detail` and `attr` are those of the first."""

    def __init__(self, status: int, errors: Sequence[Fault], retry_after: float | None = None) -> None:
        super().__init__(status, errors, retry_after)
        self.status = status
        self.errors = list(errors)
        self.code, self.detail, self.attr = errors[0]
        self.retry_after = retry_after

    def __str__(self) -> str:
        faults = (f"{attr}: {detail}" if attr else detail for _, detail, attr in self.errors)
        return f"{' '.join(faults)} ({self.status} {self.code})"


class Invalid(ApiError):
    """400: the request makes no sense."""


class Unauthenticated(ApiError):
    """401: the key is unknown, expired or revoked."""


class Forbidden(ApiError):
    """403: the key's role is too low, or the space is not among its spaces."""


class NotFound(ApiError):
    """404: there is no such thing, or the key may not see it."""


class Conflict(ApiError):
    """409: the request clashes with what is stored."""


class Gone(ApiError):
    """410: what was asked for is erased or has expired."""


class PreconditionFailed(ApiError):
    """412: `if_match` or `if_none_match` did not hold."""


class TooLarge(ApiError):
    """413: over one of the server's limits."""


class RateLimited(ApiError):
    """429: the key has made too many requests."""


class ServerError(ApiError):
    """5xx: a fault of the server, or of a proxy before it."""


class Unavailable(ServerError):
    """502, 503 or 504: the server is busy or down for now."""


_BY_STATUS: dict[int, type[ApiError]] = {
    400: Invalid,
    401: Unauthenticated,
    403: Forbidden,
    404: NotFound,
    409: Conflict,
    410: Gone,
    412: PreconditionFailed,
    413: TooLarge,
    429: RateLimited,
    502: Unavailable,
    503: Unavailable,
    504: Unavailable,
}


def refusal(response: httpx.Response) -> ApiError:
    try:
        faults = [Fault(item["code"], item["detail"], item["attr"]) for item in response.json()["errors"]]
    except (ValueError, LookupError, TypeError):
        faults = []
    status = response.status_code
    kind = _BY_STATUS.get(status, ServerError if status >= 500 else ApiError)
    return kind(status, faults or [foreign(response)], _seconds(response.headers.get("Retry-After", "")))


def foreign(response: httpx.Response) -> Fault:
    """For an answer that is not in the API's form, such as a proxy's page."""
    if response.has_redirect_location:
        return Fault(
            "redirect", f"Redirects are not followed. This one leads to {response.headers['Location']}."
        )
    return Fault("unexpected_answer", "The answer is not memoryproject's. Check the URL, and any proxy.")


def _seconds(retry_after: str) -> float | None:
    try:
        seconds = float(retry_after)
    except ValueError:
        try:
            moment = parsedate_to_datetime(retry_after)
        except ValueError:
            return None
        seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time()
    return max(seconds, 0) if math.isfinite(seconds) else None
