"""Where a client connects, and how long it waits."""

import ipaddress
import os
import socket
from dataclasses import dataclass, field
from typing import Literal, Self, TypeAlias

import httpx

OnWriteError: TypeAlias = Literal["raise", "log"]

LOCAL_URL = "http://127.0.0.1:8765"
RETRY_SECONDS = {"raise": 30.0, "log": 2.0}  # who can do without a write will not wait long for it


@dataclass(frozen=True)
class Settings:
    url: str
    key: str = field(repr=False)
    space: str
    timeout: float | None
    retry_for: float
    on_write_error: OnWriteError

    @classmethod
    def of(
        cls,
        url: str | None,
        key: str | None,
        space: str | None,
        timeout: float | None,
        retry_for: float | None,
        on_write_error: OnWriteError,
    ) -> Self:
        """Check a client's arguments, and take from the environment those that are None."""
        if on_write_error not in RETRY_SECONDS:
            raise ValueError(f"on_write_error is 'raise' or 'log', not {on_write_error!r}.")
        return cls(
            _checked_url(_or_variable(url, "MEMORY_URL", LOCAL_URL)),
            _checked_key(_or_variable(key, "MEMORY_KEY", "")),
            _or_variable(space, "MEMORY_SPACE", "default"),
            timeout,
            RETRY_SECONDS[on_write_error] if retry_for is None else retry_for,
            on_write_error,
        )

    @property
    def is_local(self) -> bool:
        """Whether the server is on this machine. The proxy in HTTP_PROXY must then not get the key."""
        host = httpx.URL(self.url).host.removesuffix(".")
        try:
            address = ipaddress.ip_address(host)
        except ValueError:
            return host.rpartition(".")[2] == "localhost" or host == socket.gethostname().lower()
        return address.is_loopback or address.is_unspecified


def _or_variable(value: str | None, variable: str, default: str) -> str:
    # Only None falls back: an empty user id must not lead to a space that others share.
    return os.environ.get(variable) or default if value is None else value


def _checked_url(url: str) -> str:
    url = url.strip().rstrip("/").removesuffix("/api/v1")
    try:
        parts = httpx.URL(url)
    except httpx.InvalidURL:
        parts = httpx.URL()
    if (
        parts.scheme not in ("http", "https")
        or not parts.host
        or parts.userinfo
        or parts.query
        or parts.fragment
    ):
        # The value is not shown, as it may be a key in the wrong place.
        raise ValueError(
            f"The URL must be like {LOCAL_URL}: http or https, a host, and no password or query."
        )
    return url


def _checked_key(key: str) -> str:
    key = key.strip()
    if not key:
        raise ValueError("Give a key, or set MEMORY_KEY. `memoryproject key AGENT` makes one.")
    if not (key.isascii() and key.isprintable()):
        raise ValueError("The key holds characters that no key has. Copy it again.")
    return key
