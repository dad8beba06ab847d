"""Requests to one outside address: JSON of bounded size, and no redirects."""

import asyncio
import json
import math
import time
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import httpx

from core.access.limits import MIB, Limit
from core.services import proxies, retry_after

REPLY_BYTES = Limit("MEMORY_MAX_SOURCE_REPLY_BYTES", 8 * MIB, "bytes in one reply of an outside source")

MOST_REQUESTS = 20  # for one question, whatever the pages promise
_USUAL_WAIT, _LONGEST_WAIT = 60, 3600

_tls = cache(httpx.create_ssl_context)  # loading the certificates takes longer than a request


class SourceError(Exception):
    """A failure in words for the caller. `http_status` is set if the source answered with an error."""

    def __init__(
        self, code: str, detail: str, *, http_status: int | None = None, retry_after: int | None = None
    ) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail
        self.http_status = http_status
        self.retry_after = retry_after


@dataclass(frozen=True)
class Reply:
    data: Any
    headers: Mapping[str, str]  # in any letter case


class Http:
    """Paths are relative to the source's address, so its credentials can go nowhere else."""

    def __init__(self, url: str, headers: Mapping[str, str], deadline: float) -> None:
        self._url = url.rstrip("/")
        self._deadline = deadline
        self._requests = 0
        usual = {"Accept": "application/json", "Accept-Encoding": "gzip", "User-Agent": "memoryproject"}
        self._client = httpx.AsyncClient(
            headers={**usual, **headers},
            verify=_tls(),
            timeout=None,
            follow_redirects=False,
            trust_env=not proxies.is_local(url),
        )

    async def get(self, path: str, params: Mapping[str, Any] | None = None) -> Reply:
        return await self._request("GET", path, params=params)

    async def post(self, path: str, body: Any) -> Reply:
        return await self._request("POST", path, json=body)

    async def aclose(self) -> None:
        await self._client.aclose()

    async def _request(self, method: str, path: str, **sent: Any) -> Reply:
        try:
            return await self._send(method, path, sent)
        except SourceError as error:
            # Wait out a rate limit once, if half of the time is then still left.
            if error.retry_after is None or error.retry_after > (self._deadline - time.monotonic()) / 2:
                raise
            await asyncio.sleep(error.retry_after)
        return await self._send(method, path, sent)

    async def _send(self, method: str, path: str, sent: Mapping[str, Any]) -> Reply:
        self._requests += 1
        if self._requests > MOST_REQUESTS:
            raise SourceError("bad_reply", f"Its pages did not end within {MOST_REQUESTS} requests.")
        try:
            async with self._client.stream(method, f"{self._url}/{path.lstrip('/')}", **sent) as response:
                body = await _read(response)
        except httpx.HTTPError as error:  # its message can quote a header
            cause = "its certificate is not trusted" if "CERTIFICATE" in str(error) else type(error).__name__
            raise SourceError("unreachable", f"It could not be reached ({cause}).") from None
        try:
            data = json.loads(body)
        except (ValueError, RecursionError):
            data = None
        if not response.is_success:
            raise _refusal(response, data)
        if data is None:
            raise SourceError("bad_reply", "It did not answer with JSON. Is the address that of the service?")
        return Reply(data, response.headers)


async def _read(response: httpx.Response) -> bytes:
    """httpx would unpack each piece whole, before it could be measured."""
    most, body = REPLY_BYTES.value, bytearray()
    zipped = response.headers.get("Content-Encoding", "").lower() == "gzip"
    unzip = zlib.decompressobj(zlib.MAX_WBITS | 16)
    async for piece in response.aiter_raw():
        try:
            body += unzip.decompress(piece, most + 1 - len(body)) if zipped else piece
        except zlib.error:
            raise SourceError("bad_reply", "Its reply is not valid gzip.") from None
        if len(body) + len(unzip.unused_data) > most:
            raise SourceError("too_large", REPLY_BYTES.message())
    return bytes(body)


def _refusal(response: httpx.Response, data: Any) -> SourceError:
    status, wait = response.status_code, None
    if status < 400:
        code, detail = (
            "redirected",
            "It redirects, which is not followed. An operator must correct its address",
        )
    elif status in (401, 403):
        code, detail = "unauthorized", "It refused the credentials"
    elif status == 429:
        code, detail, wait = "rate_limited", "Its rate limit is used up", _wait(response.headers)
    elif status >= 500:
        code, detail = "unavailable", "It failed"
        wait = _wait(response.headers) if "Retry-After" in response.headers else None
    else:
        code, detail = "refused", "It refused the request"
    said = " ".join(_messages(data))
    return SourceError(
        code, f"{detail} (HTTP {status}). {said}".strip(), http_status=status, retry_after=wait
    )


def _messages(data: Any) -> Iterator[str]:
    for name in ("errorMessages", "errors", "message", "error_description", "error"):
        found = data.get(name) if isinstance(data, dict) else None
        parts = found.values() if isinstance(found, dict) else found if isinstance(found, list) else [found]
        yield from (part for part in parts if isinstance(part, str))


def _wait(headers: Mapping[str, str]) -> int:
    """Retry-After is seconds or a date; GitLab's RateLimit-Reset is Unix time."""
    seconds = retry_after.seconds(headers.get("Retry-After", ""))
    if seconds is None and (reset := retry_after.seconds(headers.get("RateLimit-Reset", ""))) is not None:
        seconds = max(reset - time.time(), 0)
    return min(_USUAL_WAIT if seconds is None else math.ceil(seconds), _LONGEST_WAIT)
