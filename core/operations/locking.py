"""One writer at a time in each space. The locks end with the transaction, so PgBouncer can pool us."""

import hashlib

from django.db import OperationalError, connection
from psycopg.errors import LockNotAvailable

from core.errors import Busy
from core.options import Option

WAIT_SECONDS = Option(
    "MEMORY_LOCK_WAIT_SECONDS", 5.0, "how long a write waits for other writes to its space before it gets 503"
)
IDLE_SECONDS = Option(
    "MEMORY_LOCK_IDLE_SECONDS", 60.0, "how long a write may send Postgres nothing before it is rolled back"
)

_LONG_WRITERS = 0x6D70  # the class of the advisory locks by which a long writer announces itself

_WAIT = "SET LOCAL lock_timeout = %s; SELECT pg_advisory_xact_lock(%s); SET LOCAL lock_timeout = 0"
_BOUND = "set_config('idle_in_transaction_session_timeout', %s, true)"
_TRY = f"SELECT pg_try_advisory_xact_lock(%s), {_BOUND}"
# Whether the holder has announced a long change, and whether it has been idle for a whole lock wait.
# It also ends a holder that froze while it was sending rows, which Postgres does not count as idle.
_HOLDER = """
    SELECT bool_or(objsubid = 2), bool_or(state_change < clock_timestamp() - %s * interval '1 ms'),
        bool_or(CASE WHEN wait_event = 'ClientRead' AND state_change < clock_timestamp() - %s * interval '1 s'
            THEN pg_terminate_backend(held.pid) END)
    FROM pg_locks held LEFT JOIN pg_stat_get_activity(held.pid) holder ON true
    WHERE locktype = 'advisory' AND granted AND (classid, objid, objsubid) IN ((%s, %s, 2), (%s, %s, 1))
      AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
"""
# The keys of the spaces that have a writer now.
HELD = """
    SELECT classid::bigint << 32 | objid::bigint FROM pg_locks
    WHERE locktype = 'advisory' AND granted AND objsubid = 1
      AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
"""
_OTHER_WRITES = "The space is busy with other writes. Try again shortly."


def key_of(name: str) -> int:
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=8).digest(), signed=True)


def end_if_frozen() -> None:
    """For a transaction that locks rows which others need. If this process freezes, Postgres ends it."""
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {_BOUND}", [str(round(IDLE_SECONDS.value * 1000))])


def lock_space(name: str, *, long: bool = False, wait: bool = True) -> None:
    """Take the lock, by name so that it also covers creating and deleting the space.

    Nobody queues behind a `long` or a stuck holder: the waiting would use up the web server's threads.
    """
    key = key_of(name)
    announcement = [_LONG_WRITERS, key & 0x7FFFFFFF]
    with connection.cursor() as cursor:
        cursor.execute(_TRY, [key, str(round(IDLE_SECONDS.value * 1000))])
        if not cursor.fetchone()[0]:
            if not wait:
                raise Busy(_OTHER_WRITES)
            most = max(1, round(WAIT_SECONDS.value * 1000))
            cursor.execute(_HOLDER, [most, IDLE_SECONDS.value, *announcement, *divmod(key % 2**64, 2**32)])
            is_long, is_stuck, _ = cursor.fetchone()
            if is_long:
                raise Busy("The space is busy with a large change, such as an import. Try again shortly.")
            if is_stuck:
                raise Busy(_OTHER_WRITES)
            try:
                cursor.execute(_WAIT, [most, key])
            except OperationalError as error:
                if isinstance(error.__cause__, LockNotAvailable):
                    raise Busy(_OTHER_WRITES) from None
                raise
        if long:
            cursor.execute("SELECT pg_advisory_xact_lock(%s, %s)", announcement)
