"""Lets requests into the web threads a few at a time, and each space in its turn. Uses no Django.

Threads take turns at Python's lock, so sixteen busy ones finish fewer requests than four. So a request needs
one of a few *places*. The other threads are there for requests that wait, for a space or a remote model: one
that takes long gives up its place.

For the same reason a free place is not enough for a quiet space: whatever runs beside its request slows that
down. So while the process is *shared* between spaces, each of them keeps to a share of the places.
"""

import asyncio
import sys
import time
from collections import Counter, deque
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Literal, NamedTuple
from weakref import WeakValueDictionary

from core import pacing

# The writes to a space queue in one lane, and its uploads in another, so that they hold up no other write.
Lane = Literal["writes", "uploads"] | None

THREADS = 16
SPACE_THREADS = 12  # the most that one space holds
WRITERS = 3  # in one lane: one holds the space's lock, while the others read and validate their requests
LARGE_BYTES = 100_000  # in a shared process, a space's writes of this size go one at a time
LONG_SECONDS = 0.3
SHARED_SECONDS = 300  # how long the process counts as shared after requests to two spaces
NO_SPACE = ""

# Beside a thread that computes without a pause, a request waits this long for Python's lock after each of
# its statements. The short interval costs throughput, so it holds only while there may be such a thread.
_USUAL_SWITCH, _SHORT_SWITCH = sys.getswitchinterval(), 0.0002  # seconds


class _Party(NamedTuple):
    """A space's reads and its writes take separate turns, so that no reader waits for a writer."""

    space: str
    writes: bool


class Gate:
    """Requests wait here, in the event loop, where they hold no thread."""

    def __init__(self, places: int, seconds: float = LONG_SECONDS) -> None:
        self._places, self._seconds = max(1, places), seconds
        self._lanes: WeakValueDictionary[tuple[str, str], asyncio.Semaphore] = WeakValueDictionary()
        self._queues: dict[_Party, deque[asyncio.Future[None]]] = {}  # in the order of their turns
        self._placed: list[_Party] = []
        self._threads: Counter[str] = Counter()  # by space
        self._heavy: dict[
            object, str
        ] = {}  # the requests that are large or have taken long, with their spaces
        self._latest_space, self._shared_until = NO_SPACE, 0.0

    @asynccontextmanager
    async def place(self, space: str = NO_SPACE, lane: Lane = None, size: int = 0) -> AsyncIterator[None]:
        """Wait for a request's turn, and keep it for the block. `size` is that of its body, in bytes."""
        self._note(space)
        party, request, is_placed = _Party(space, lane is not None), object(), True

        def leave_place() -> None:
            nonlocal is_placed
            is_placed = False
            self._placed.remove(party)
            self._heavy[request] = space
            self._admit()

        async with AsyncExitStack() as lanes:
            if lane == "writes" and size >= LARGE_BYTES and self._is_shared:
                await lanes.enter_async_context(self._lane(space, "large", 1))
            if lane:
                await lanes.enter_async_context(self._lane(space, lane, WRITERS))
            await self._turn(party)
            if size >= LARGE_BYTES:
                self._heavy[request] = space
                self._pace()
            # Requests that are slow only because they run side by side must not let in still more.
            seconds = self._seconds * (self._threads[space] if self._is_shared else 1)
            timer = asyncio.get_running_loop().call_later(seconds, leave_place)
            try:
                yield
            finally:
                timer.cancel()
                self._heavy.pop(request, None)
                self._leave(party, is_placed)

    @property
    def _is_shared(self) -> bool:
        return time.monotonic() < self._shared_until

    def _note(self, space: str) -> None:
        if space not in (NO_SPACE, self._latest_space):
            if self._latest_space:
                self._shared_until = time.monotonic() + SHARED_SECONDS
            self._latest_space = space

    def _lane(self, space: str, name: str, width: int) -> asyncio.Semaphore:
        """It exists only while somebody is in it."""
        return self._lanes.setdefault((space, name), asyncio.Semaphore(width))

    async def _turn(self, party: _Party) -> None:
        turn = asyncio.get_running_loop().create_future()
        self._queues.setdefault(party, deque()).append(turn)
        self._admit()
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():  # it had just been let in
                self._leave(party, True)
            raise

    def _leave(self, party: _Party, is_placed: bool) -> None:
        if is_placed:
            self._placed.remove(party)
        self._threads -= Counter([party.space])  # which also forgets a space that holds none
        self._admit()

    def _admit(self) -> None:
        while len(self._placed) < self._places and self._threads.total() < THREADS:
            if (party := next(filter(self._has_room, self._queues), None)) is None:
                break
            queue = self._queues.pop(party)
            turn = queue.popleft()
            if queue:
                self._queues[party] = queue
            if not turn.cancelled():
                self._placed.append(party)
                self._threads[party.space] += 1
                turn.set_result(None)
        self._pace()

    def _pace(self) -> None:
        sys.setswitchinterval(_SHORT_SWITCH if self._heavy and len(self._threads) > 1 else _USUAL_SWITCH)
        pacing.ask_for_way(bool(self._heavy and self._threads.keys() - self._heavy.values()))

    def _has_room(self, party: _Party) -> bool:
        """A share is half of the places, and a quarter while another space has one."""
        share = self._places
        if self._is_shared:
            share //= 4 if any(other.space != party.space for other in self._placed) else 2
        return self._placed.count(party) < max(1, share) and self._threads[party.space] < SPACE_THREADS
