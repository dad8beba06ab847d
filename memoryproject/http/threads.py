"""Runs Django in threads, with as few hand-overs between them and the event loop as will do.

a2wsgi hands over for each piece of a request and of its answer: five times for a search, which is a tenth of
its cost. Here a small body is read before the thread starts, and a small answer is sent after it ends.
"""

import asyncio
from contextlib import suppress
from contextvars import copy_context
from typing import Any

from a2wsgi.wsgi import Body, WSGIMiddleware, WSGIResponder, build_environ

SMALL = 64 * 1024  # bytes
BODY_SECONDS = 0.1  # for which a small body is awaited before Django starts without it


class Threads(WSGIMiddleware):
    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        if scope["type"] != "http":
            return await super().__call__(scope, receive, send)
        await _Responder(self.app, self.executor, self.send_queue_size)(scope, receive, send)


class _Responder(WSGIResponder):
    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        self._send, self._bytes = send, 0
        self._unsent: list[Any] = []
        environ = build_environ(scope, body := Body(self.loop, receive))
        length = environ.get("CONTENT_LENGTH", "")
        if length.isdecimal() and 0 < int(length) <= SMALL and "HTTP_EXPECT" not in environ:
            await _read_ahead(body)
        await self.loop.run_in_executor(
            self.executor, copy_context().run, self.wsgi, environ, self.start_response
        )
        await self._flush()

    def send(self, message: Any) -> None:
        """In the thread. A long answer goes in pieces, and waits until the caller has taken each."""
        self._unsent.append(message)
        self._bytes += len(message.get("body", b""))
        if self._bytes > SMALL:
            asyncio.run_coroutine_threadsafe(self._flush(), self.loop).result()

    async def _flush(self) -> None:
        unsent, self._unsent, self._bytes = self._unsent, [], 0
        for message in unsent:
            await self._send(message)


async def _read_ahead(body: Body) -> None:
    """A body that is cut short fails when Django reads on, as a large one does.

    One that does not come must not keep a request's turn, which a caller with no key gets too.
    """
    with suppress(ConnectionResetError, TimeoutError):
        async with asyncio.timeout(BODY_SECONDS):
            message: Any = await body.receive()
        body.buffer += message.get("body", b"")
