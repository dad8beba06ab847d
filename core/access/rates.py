"""The limit on requests for each key, counted in Redis so that all hosts share it."""

import threading
import time
from collections import Counter
from uuid import UUID

from redis import Redis

from core.access import limits
from core.errors import RateLimited
from core.services import broker

BATCH = (
    20  # requests that a process counts by itself before it tells Redis, while a key is far from its limit
)
FAR = 0.5  # the share of the limit up to which it is

_lock = threading.Lock()
_minute = 0
_told: dict[UUID, int] = {}  # by key: the count that Redis last gave in this minute
_untold: Counter[UUID] = Counter()


def count(name: str, window: int, events: int = 1) -> int:
    """Count events, and return how many the current window has seen. Without Redis that is 0."""
    counter = f"rate:{name}:{int(time.time() // window)}"

    def increment(client: Redis) -> int:
        pipeline = client.pipeline(transaction=False)
        pipeline.incr(counter, events)
        pipeline.expire(counter, window)
        return pipeline.execute()[0]

    return broker.ask(increment) or 0


def count_request(key_id: UUID) -> None:
    global _minute
    limit = limits.REQUESTS_PER_MINUTE.value
    with _lock:
        if _minute != (minute := int(time.time() // 60)):
            _minute = minute
            _told.clear()
            _untold.clear()
        _untold[key_id] += 1
        if _untold[key_id] < BATCH and _told.get(key_id, 0) + BATCH <= FAR * limit:
            return
        events = _untold.pop(key_id)
    total = count(f"key:{key_id}", 60, events)
    if minute == _minute:
        _told[key_id] = total
    if total > limit:
        refusal = RateLimited(limits.REQUESTS_PER_MINUTE.message())
        refusal.retry_after = 60 - int(time.time() % 60)
        raise refusal
