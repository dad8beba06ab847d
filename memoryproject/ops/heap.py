"""Gives freed memory back to the system. glibc would keep what a loading model or a large request needed."""

import ctypes
import threading
import time

_EVERY = 10  # seconds


def keep_trimmed() -> None:
    """From now on, in the background. Other C libraries have no such call."""

    def trim() -> None:
        while True:
            time.sleep(_EVERY)
            malloc_trim(0)

    if hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        malloc_trim = libc.malloc_trim
        threading.Thread(target=trim, name="trim", daemon=True).start()
