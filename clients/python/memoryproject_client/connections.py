"""Sending calls, with and without `await`."""

import asyncio
import time
from collections.abc import AsyncGenerator, Generator
from dataclasses import dataclass
from typing import Any

import httpx

from memoryproject_client.calls import Call
from memoryproject_client.exchange import Exchange, logging_write_errors, unreachable
from memoryproject_client.settings import Settings
from memoryproject_client.uploads import Upload, opened


def new_http(settings: Settings) -> httpx.Client:
    # Given a transport, httpx ignores the proxy variables.
    return httpx.Client(transport=httpx.HTTPTransport() if settings.is_local else None)


@dataclass(frozen=True)
class Connection:
    settings: Settings
    http: httpx.Client

    def send(self, call: Call) -> Any:
        with logging_write_errors(self.settings, call), opened(call.file) as upload:
            exchange = Exchange(self.settings, call)
            return exchange.answer(self._attempts(exchange, upload))
        return None

    def stream(self, call: Call) -> Generator[bytes, None, None]:
        response = self._attempts(Exchange(self.settings, call), stream=True)
        try:
            yield from response.iter_bytes()
        except httpx.RequestError as error:
            raise unreachable(self.settings, error) from error
        finally:
            response.close()

    def _attempts(
        self, exchange: Exchange, upload: Upload | None = None, stream: bool = False
    ) -> httpx.Response:
        while True:
            request = exchange.request(self.http, *((upload.chunks(), upload.size) if upload else ()))
            try:
                response = self.http.send(request, stream=stream, follow_redirects=False)
                if response.is_success:
                    return response
                response.read()
                pause = exchange.pause_after(response)
            except httpx.RequestError as error:
                pause = exchange.pause_after(error)
            time.sleep(pause)


class Pools:
    """An HTTP client for each event loop: sockets die with their loop, and `asyncio.run` makes a new one."""

    def __init__(self, settings: Settings, fixed: httpx.AsyncClient | None) -> None:
        self._settings = settings
        self._fixed = fixed
        self._clients: dict[asyncio.AbstractEventLoop, httpx.AsyncClient] = {}

    def current(self) -> httpx.AsyncClient:
        if self._fixed:
            return self._fixed
        loop = asyncio.get_running_loop()
        if loop not in self._clients:
            for other in list(self._clients):
                if other.is_closed():
                    self._clients.pop(other, None)
            direct = httpx.AsyncHTTPTransport() if self._settings.is_local else None
            self._clients[loop] = httpx.AsyncClient(transport=direct)
        return self._clients[loop]

    async def close(self) -> None:
        if client := self._clients.pop(asyncio.get_running_loop(), None):
            await client.aclose()


@dataclass(frozen=True)
class AsyncConnection:
    settings: Settings
    pools: Pools

    async def send(self, call: Call) -> Any:
        with logging_write_errors(self.settings, call), opened(call.file) as upload:
            exchange = Exchange(self.settings, call)
            return exchange.answer(await self._attempts(exchange, upload))
        return None

    async def stream(self, call: Call) -> AsyncGenerator[bytes, None]:
        response = await self._attempts(Exchange(self.settings, call), stream=True)
        try:
            async for chunk in response.aiter_bytes():
                yield chunk
        except httpx.RequestError as error:
            raise unreachable(self.settings, error) from error
        finally:
            await response.aclose()

    async def _attempts(
        self, exchange: Exchange, upload: Upload | None = None, stream: bool = False
    ) -> httpx.Response:
        http = self.pools.current()
        while True:
            request = exchange.request(http, *((upload.async_chunks(), upload.size) if upload else ()))
            try:
                response = await http.send(request, stream=stream, follow_redirects=False)
                if response.is_success:
                    return response
                await response.aread()
                pause = exchange.pause_after(response)
            except httpx.RequestError as error:
                pause = exchange.pause_after(error)
            await asyncio.sleep(pause)


class Resource:
    """The base of the generated classes."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection


class AsyncResource:
    def __init__(self, connection: AsyncConnection) -> None:
        self._connection = connection
