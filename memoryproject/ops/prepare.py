"""What `up` does before it serves: migrate, create the first key and operator, and fetch the model.

It runs as a child, so that the supervisor never loads Django.
"""

import io
import secrets
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
import redis
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, call_command
from django.db import DatabaseError, transaction

from memoryproject import instance
from memoryproject.failure import Failure
from memoryproject.ops import latency, versions
from memoryproject.ops.attach import require_database, set_up_django
from memoryproject.ops.embedded import disk
from memoryproject.ops.files import write_private
from memoryproject.ops.terminal import say

_LOCK = (0x6D656D6F, 0x6D696772)  # "memo", "migr"


def prepare() -> None:
    require_database()
    _check_redis()
    latency.start_afresh()
    set_up_django(may_finish_restore=True)
    call_command("check", databases=["default"], stdout=io.StringIO())
    with one_host_at_a_time():
        _quieten_database_log()
        _migrate()
        _finish_restore()
        _provide_key()
        _provide_operator()
        _note_start()
    _fetch_model()


def _check_redis() -> None:
    try:
        redis.Redis.from_url(instance.redis_url(), socket_connect_timeout=5, socket_timeout=5).ping()
    except (ValueError, TypeError):
        raise Failure(
            "REDIS_URL is not a Redis address. Write it as redis://:PASSWORD@HOST:PORT/0."
        ) from None
    except redis.RedisError as error:
        say(
            f"Cannot use the Redis in REDIS_URL: {error}\n"
            "Starting without it. Reads and writes work; background work waits until it answers."
        )


@contextmanager
def one_host_at_a_time() -> Iterator[None]:
    # A transaction's lock works through PgBouncer.
    with psycopg.connect(instance.database_url(), prepare_threshold=None) as holder:
        holder.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        waited = False
        while holder.execute("SELECT pg_try_advisory_xact_lock(%s, %s)", _LOCK).fetchone() != (True,):
            if not waited:
                say("Waiting for another host that is migrating the database...")
            waited = True
            time.sleep(0.2)
        yield


def _quieten_database_log() -> None:
    from memoryproject.ops import database_log

    database_log.quieten()
    if advice := database_log.advice():
        say(advice)


def _migrate() -> None:
    from memoryproject.ops.backups.dump import back_up_before_migrating, expire_upgrade_backups

    expire_upgrade_backups()
    if count := versions.unapplied():
        back_up_before_migrating()
        say(f"Applying {count} database migrations")
        versions.migrate()


def _finish_restore() -> None:
    from memoryproject.ops.backups.carryover import repeat_erasures

    if count := repeat_erasures():
        say(f"A restore was interrupted. Erasures that came after its backup were done again: {count:,}.")


def _provide_key() -> None:
    """Issue a key unless the data folder holds one that this database knows. A revoked key stays revoked."""
    from core.access.keys import issue_key
    from core.models import Key

    held = instance.read_secret(instance.AGENT_KEY)
    if not held.startswith(tuple(Key.objects.values_list("prefix", flat=True))):
        with transaction.atomic():  # no key is left behind that nobody holds
            write_private(instance.data_dir() / instance.AGENT_KEY, issue_key("default", role="admin") + "\n")


def _provide_operator() -> None:
    from django.contrib.auth.models import User

    if User.objects.filter(is_superuser=True).exists() or User.objects.filter(username="admin").exists():
        return
    password = instance.read_secret(instance.ADMIN_PASSWORD) or secrets.token_urlsafe(18)
    write_private(instance.data_dir() / instance.ADMIN_PASSWORD, password + "\n")
    User.objects.create_superuser("admin", password=password)


def _note_start() -> None:
    from agents.certificates.models import SigningKey
    from agents.certificates.signing import Signer
    from core.policy import SPACE_DEFAULTS
    from memoryproject.models import LastStart

    LastStart.objects.update_or_create(id=1, defaults={"space_defaults": SPACE_DEFAULTS.value})
    known = SigningKey.objects.count()
    Signer()  # made now, so that every backup has something by which a restore can check the secret key
    if 0 < known < SigningKey.objects.count():
        say(
            "This database was used with another secret key. Without that key, its earlier recalls have no "
            "certificate, and the stored tokens of its sources cannot be read."
        )


def _fetch_model() -> None:
    from search import embedding

    try:
        embedding.fetch()
    except embedding.Unavailable as error:
        say(f"The embedding model is not available: {error}\nSearch goes on without it.")


def main() -> int:
    try:
        prepare()
    except (Failure, ImproperlyConfigured, CommandError) as error:
        message = str(error)
    except (DatabaseError, psycopg.Error, OSError) as error:
        message = f"Could not prepare the instance: {error}"
    else:
        return 0
    say(f"memoryproject: {message}{disk.full_disk_note(instance.data_dir())}")
    return 1


if __name__ == "__main__":
    sys.exit(main())
