"""Lets a long computation stand aside for other spaces' requests, with which it shares Python's lock."""

import threading
import time

LONGEST_PAUSE = 0.1  # seconds

_clear = threading.Event()
_clear.set()
_working_until = 0.0


def ask_for_way(wanted: bool) -> None:
    """The web server's gate says whether such a request is running."""
    if wanted:
        _clear.clear()
    else:
        _clear.set()


def give_way() -> None:
    """Call it between small steps. After a pause it works at least half as long, so it never starves."""
    global _working_until
    if not _clear.is_set() and (start := time.monotonic()) > _working_until:
        _clear.wait(LONGEST_PAUSE)
        end = time.monotonic()
        _working_until = end + (end - start) / 2
