"""Keeps the copies of the small spaces that this process has searched lately, within a limit of memory."""

import threading
import time
from collections import OrderedDict
from typing import NamedTuple

from core.models import Space
from core.options import Option
from search.query.cached_space import CachedSpace, Listing, Unsettled

MEGABYTES = Option(
    "MEMORY_SEARCH_CACHE_MB",
    64,
    "the memory for copies of the index of small spaces, in each process",
)
# No copy is pushed out this soon after its use, or with many busy spaces each search would load one.
PROTECTED_SECONDS = 60
KEPT_SECONDS = 1800  # after its last use, so that what another process erased does not stay in memory
PASSAGE_BYTES = 5000  # about what one takes


class _Entry(NamedTuple):
    copy: CachedSpace
    used_at: float


_entries: OrderedDict[tuple[int, str], _Entry] = OrderedDict()  # by space and model, the last used last
_lock = threading.Lock()
_sweeper: threading.Timer | None = None


def admits(space: Space, model: str, passages: int) -> bool:
    """Whether the space has a copy, or there is room for one."""
    if (space.id, model) in _entries:
        return True
    since = time.monotonic() - PROTECTED_SECONDS
    with _lock:
        protected = sum(entry.copy.size for entry in _entries.values() if entry.used_at > since)
    return protected + passages * PASSAGE_BYTES < MEGABYTES.value * 10**6


def current(space: Space, model: str, listing: Listing) -> CachedSpace | None:
    """A copy that has exactly the listed rows."""
    key, limit = (space.id, model), MEGABYTES.value * 10**6
    before = entry.copy if (entry := _entries.get(key)) else CachedSpace()
    try:
        copy = before.refreshed(listing) if listing.passages else None
    except Unsettled:
        return None
    with _lock:
        _entries.pop(key, None)
        if copy is not None:
            _entries[key] = _Entry(copy, time.monotonic())
            excess = 0 if copy is before else sum(entry.copy.size for entry in _entries.values()) - limit
            while excess > 0:
                excess -= _entries.popitem(last=False)[1].copy.size
            _sweep_later()
    return copy


def forget(space: Space) -> None:
    """After an erasure, so that the text does not wait in memory for the space's next search."""
    with _lock:
        for key in [key for key in _entries if key[0] == space.id]:
            del _entries[key]


def _sweep_later() -> None:
    global _sweeper
    if _entries and _sweeper is None:
        oldest = next(iter(_entries.values()))
        _sweeper = threading.Timer(oldest.used_at + KEPT_SECONDS - time.monotonic(), _sweep)
        _sweeper.daemon = True
        _sweeper.start()


def _sweep() -> None:
    global _sweeper
    since = time.monotonic() - KEPT_SECONDS
    with _lock:
        for key in [key for key, entry in _entries.items() if entry.used_at <= since]:
            del _entries[key]
        _sweeper = None
        _sweep_later()
