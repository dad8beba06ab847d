"""The service programs, fetched once from conda-forge and shared by all data folders."""

import os
import shutil
from pathlib import Path

import platformdirs

from memoryproject.failure import Failure
from memoryproject.ops.embedded import disk
from memoryproject.ops.embedded.child import python_child
from memoryproject.ops.terminal import say

POSTGRES_MAJOR = 18  # for new data folders; an existing one keeps its own
_COMPLETE = ".complete"
_ROOM_MB = 600  # the channel's index, the archives and the unpacked programs


def programs_dir() -> Path:
    if chosen := os.environ.get("MEMORY_PROGRAMS_DIR"):
        return Path(chosen).expanduser().resolve()
    if os.geteuid() == 0:  # the services' account cannot enter root's home
        return Path("/var/cache/memoryproject")
    return platformdirs.user_cache_path("memoryproject") / "programs"


def postgres(major: int = POSTGRES_MAJOR) -> Path:
    """The folder with `postgres`, `pg_dump` and the rest, installed if need be."""
    specs = [f"postgresql {major}.*", "pgvector"]
    return _provide(f"postgres-{major}", f"PostgreSQL {major} with pgvector", specs, "DATABASE_URL")


def redis() -> Path:
    """The folder with `redis-server`, installed if need be."""
    return _provide("redis", "Redis", ["redis-server"], "REDIS_URL")


def _provide(name: str, title: str, specs: list[str], alternative: str) -> Path:
    # Programs hold their own path, so they are installed in place and a marker says that they are whole.
    prefix = programs_dir() / name
    if (prefix / _COMPLETE).exists():
        return prefix / "bin"
    from filelock import FileLock, Timeout  # it brings asyncio, which the supervisor would keep in memory

    umask = os.umask(0o022)  # another account may have to run them
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(prefix.parent / "install.lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            say("Waiting for another process that is installing the services...")
            lock.acquire()
        try:
            if not (prefix / _COMPLETE).exists():
                _install(prefix, title, specs, alternative)
        finally:
            lock.release()
    except PermissionError as error:
        raise Failure(
            f"Cannot install {title} in {prefix.parent}: {error.strerror}. "
            "Set MEMORY_PROGRAMS_DIR to a folder that you can write."
        ) from error
    finally:
        os.umask(umask)
    return prefix / "bin"


def _install(prefix: Path, title: str, specs: list[str], alternative: str) -> None:
    shutil.rmtree(prefix, ignore_errors=True)
    disk.require_room(prefix.parent, _ROOM_MB, f"installing {title}")
    say(f"Installing {title} from conda-forge into {prefix} (once)")
    # In a child, so that the solver's memory is given back.
    if python_child("installer", "memoryproject.ops.embedded.installer", str(prefix), *specs).run() != 0:
        raise Failure(
            f"{title} could not be installed.{disk.full_disk_note(prefix.parent)} The first start needs to "
            f"reach conda-forge. To use a server of your own instead, set {alternative}."
        )
    (prefix / _COMPLETE).touch()
