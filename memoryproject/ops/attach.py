"""Sets Django up against the instance that runs on the data folder."""

import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from memoryproject import instance
from memoryproject.failure import Failure
from memoryproject.ops import last_run
from memoryproject.ops.files import provide_secret_key


def attach(*, as_server: bool = False) -> None:
    """Make the ORM usable, or fail with a plain message."""
    if not as_server:  # a person reads a command's warnings, even through a pipe
        os.environ.setdefault("MEMORY_LOG_FORMAT", "text")
    adopt_settings()
    require_database()
    set_up_django()
    from core.postgres.base import RestoreUnfinished
    from memoryproject.ops import versions

    try:
        unapplied = versions.unapplied()
    except RestoreUnfinished as error:
        raise Failure(str(error)) from None
    if unapplied:
        raise Failure(
            "The database is not migrated to this version yet. Run `memoryproject up`, or restart it."
        )


@contextmanager
def database_at_hand(*, create: bool) -> Iterator[None]:
    """Set Django up, whatever the schema. A stopped instance's database runs for as long as the block."""
    for number in (signal.SIGTERM, signal.SIGHUP):  # clean up as after Ctrl-C
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    instance.require_access()
    adopt_settings()
    with ExitStack() as stack:
        if not os.environ.get("DATABASE_URL") and not instance.is_locked():
            _start_database(stack, create=create)
        require_database()
        if create:
            provide_secret_key()  # migrations encrypt with it
        set_up_django(may_finish_restore=True)
        from django.db import connection

        stack.callback(connection.close_pool)  # type: ignore[attr-defined]
        stack.callback(connection.close)
        yield


def _start_database(stack: ExitStack, *, create: bool) -> None:
    import psutil

    from memoryproject.ops.embedded import ownership, postgres
    from memoryproject.ops.embedded.services import run_services

    folder = instance.data_dir()
    if not create and not postgres.cluster_dir(folder).exists():
        raise Failure(
            f"There is no database in {folder}. Name its folder with --data-dir, or set DATABASE_URL."
        )
    stack.enter_context(ownership.own(folder))
    ownership.publish(folder, instance.State(os.getpid(), psutil.Process().create_time()))
    stack.enter_context(run_services(folder, redis=False))


def adopt_settings() -> None:
    """Take the settings that `up` has, or had when it last ran, except those that this shell sets."""
    if state := instance.running():
        for name, value in state.environment.items():
            if not os.environ.get(name):
                os.environ[name] = value
    else:
        last_run.keep_lasting()


def set_up_django(*, may_finish_restore: bool = False) -> None:
    import django

    use_our_settings()
    # Where it can, httpx loads its own command line, with 3 MB of libraries that a server never uses.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    gc.disable()  # all that is loaded stays, so looking for garbage in it only takes time
    try:
        django.setup()
    finally:
        gc.freeze()
        gc.enable()
    if may_finish_restore:
        from core.postgres.base import DatabaseWrapper

        DatabaseWrapper.may_finish_restore = True


def use_our_settings() -> None:
    # Not setdefault: the shell may be set up for another Django project.
    os.environ["DJANGO_SETTINGS_MODULE"] = "memoryproject.settings"


def require_database() -> None:
    """Fail at once and with the cause, where Django's pool would wait and then report a time-out."""
    import psycopg
    from psycopg.conninfo import conninfo_to_dict

    try:
        parameters = {"connect_timeout": 10, **conninfo_to_dict(instance.database_url())}
    except psycopg.Error:
        # The parser's own message can quote the password.
        raise Failure(
            "DATABASE_URL is not a PostgreSQL address. "
            "Write it as postgresql://USER:PASSWORD@HOST:PORT/NAME, "
            "with special characters in the password percent-encoded."
        ) from None
    try:
        psycopg.connect(**parameters).close()  # type: ignore[arg-type]
    except psycopg.Error as error:
        reason = str(error).strip().partition("\n")[0]
        if os.environ.get("DATABASE_URL"):
            raise Failure(f"Cannot connect to the database in DATABASE_URL: {reason}") from None
        instance.require_access()
        if instance.is_locked():
            raise Failure(f"The instance's database does not answer; it may be starting: {reason}") from None
        raise Failure(
            f"No instance is running on {instance.data_dir()}. Start one with `memoryproject up`, "
            "or name its folder with --data-dir."
        ) from None
