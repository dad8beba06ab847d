"""The embedded PostgreSQL: its cluster, its settings and its process."""

import json
import os
import shutil
import signal
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from memoryproject import instance
from memoryproject.failure import Failure
from memoryproject.ops.embedded import disk, programs
from memoryproject.ops.embedded.account import Account, hand_over, path_for, require_access
from memoryproject.ops.embedded.child import Child, end_orphans, working_in
from memoryproject.ops.files import write_private
from memoryproject.ops.terminal import say

# Statements and their errors quote users' text, which no log may hold.
QUIET_LOG = {"log_min_messages": "log", "log_min_error_statement": "panic", "log_error_verbosity": "terse"}
# Written at every start. ALTER SYSTEM overrides them.
SETTINGS = {
    "max_connections": "200",
    "shared_buffers": "128MB",
    "effective_cache_size": "2GB",
    "work_mem": "16MB",
    "maintenance_work_mem": "256MB",
    "random_page_cost": "1.1",
    "jit": "off",  # compiling takes longer than our queries run
    "max_parallel_workers_per_gather": "0",  # as does starting workers
    "dynamic_shared_memory_type": "mmap",  # a container's /dev/shm is too small for an index build
    "max_wal_size": "1GB",
    "default_toast_compression": "lz4",
    "wal_compression": "lz4",
    "timezone": "UTC",
    "log_timezone": "UTC",
    "log_checkpoints": "off",
    **QUIET_LOG,
}
SAFE_PGVECTOR = (0, 8, 4)
_THROWAWAY = {"fsync": "off", "synchronous_commit": "off", "full_page_writes": "off"}
_SETTINGS_FILE = "memoryproject.conf"
_LOCALE = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
_ENVIRONMENT = {"PATH": os.defpath, "LC_ALL": _LOCALE}  # none of the user's PGDATA, PGPORT and so on
_ROOM_MB = 150


def cluster_dir(folder: Path) -> Path:
    return folder / "postgres"


def bin_dir(folder: Path) -> Path:
    """The programs of the major version that this data folder was created with."""
    cluster = cluster_dir(folder)
    if not cluster.exists():
        return programs.postgres()
    try:
        major = int((cluster / "PG_VERSION").read_text())
    except (FileNotFoundError, ValueError):
        raise Failure(
            f"{cluster} is not a PostgreSQL database. Move it away, or choose another --data-dir."
        ) from None
    return programs.postgres(major)


def server(folder: Path, sockets_fd: int, account: Account | None, *, durable: bool) -> Child:
    """The server of a data folder, not yet started. Its cluster is created if there is none."""
    cluster, sockets, log = cluster_dir(folder), instance.socket_dir(folder), folder / "logs" / "postgres.log"
    if not cluster.exists():
        disk.require_room(folder, _ROOM_MB, "a new database")
    binaries = bin_dir(folder)
    require_access(binaries, account, "Set MEMORY_PROGRAMS_DIR to a folder that it can reach.")
    if not cluster.exists():
        _create_cluster(cluster, binaries, account, log, durable=durable)
    hand_over(cluster, account)
    _write_settings(cluster, binaries, account, durable=durable)
    child = Child(
        "PostgreSQL",
        [
            *(binaries / "postgres", "-D", path_for(account, cluster, "cwd")),
            *("-k", path_for(account, sockets, f"fd/{sockets_fd}"), "-h", "", "-p", "5432"),
        ],
        _ENVIRONMENT,
        log=log,
        cwd=cluster,
        account=account,
        inherit=[sockets_fd],
        stop_signal=signal.SIGINT,  # "fast": roll back, write a checkpoint, stop
        grace=60,
        before_start=lambda: _clear_remains(cluster, sockets),
        is_ready=lambda: _accepts_connections(cluster, child.pid),
    )
    return child


def _create_cluster(
    cluster: Path, binaries: Path, account: Account | None, log: Path, *, durable: bool
) -> None:
    """Build it beside its place and rename, so that a cluster is either whole or absent."""
    if durable:
        say(f"Creating the database in {cluster}")
    draft = cluster.with_name("postgres.new")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    hand_over(draft, account)
    place = path_for(account, draft, "cwd")
    initdb = [
        *(str(binaries / "initdb"), "-D", place, "-U", instance.DATABASE_USER, "-E", "UTF8"),
        # pg_trgm finds no trigrams outside ASCII unless the C library's locale is UTF-8 too.
        *("--locale-provider=builtin", "--builtin-locale=C.UTF-8", f"--locale={_LOCALE}"),
        # The socket's folder is what keeps others out.
        *("--auth-local=trust", "--auth-host=reject", "--no-instructions"),
        *([] if durable else ["--no-sync"]),
    ]
    create_database = [
        *("/bin/sh", "-c", f'echo "CREATE DATABASE {instance.DATABASE_NAME}" | "$@"', "sh"),
        *(str(binaries / "postgres"), "--single", "-D", place, "-c", "exit_on_error=on"),
        *([] if durable else ["-F"]),
        "postgres",
    ]
    try:
        for command in (initdb, create_database):
            step = Child("PostgreSQL", command, _ENVIRONMENT, log=log, cwd=draft, account=account)
            if step.run() != 0:
                raise step.failure()
        with (draft / "postgresql.conf").open("a") as file:
            file.write(f"\ninclude_if_exists = '{_SETTINGS_FILE}'\n")
            file.flush()
            os.fsync(file.fileno())
        draft.rename(cluster)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _write_settings(cluster: Path, binaries: Path, account: Account | None, *, durable: bool) -> None:
    settings = SETTINGS | ({} if durable else _THROWAWAY)
    if _pgvector_version(binaries) < SAFE_PGVECTOR:  # its parallel HNSW build is faulty
        settings["max_parallel_maintenance_workers"] = "0"
    lines = "".join(f"{name} = '{value}'\n" for name, value in settings.items())
    path = cluster / _SETTINGS_FILE
    write_private(path, f"# Rewritten at every start. Use ALTER SYSTEM to change a setting.\n{lines}")
    if account:
        os.chown(path, account.pw_uid, account.pw_gid, follow_symlinks=False)


def _pgvector_version(binaries: Path) -> tuple[int, ...]:
    for record in (binaries.parent / "conda-meta").glob("pgvector-[0-9]*.json"):
        version = json.loads(record.read_bytes())["version"]
        return tuple(int(part) for part in version.split(".") if part.isdigit())
    return ()


def _clear_remains(cluster: Path, sockets: Path) -> None:
    """After a kill, backends may linger, and the lock files may name an id that is now another's."""
    end_orphans(working_in(cluster, "postgres"), signal.SIGINT)
    with suppress(OSError, ValueError, IndexError, psutil.Error):
        holder = psutil.Process(int((cluster / "postmaster.pid").read_text().split()[0]))
        if holder.name() == "postgres" and holder.status() != psutil.STATUS_ZOMBIE:
            try:
                holder.cwd()
            except psutil.AccessDenied:
                return  # it may be using this cluster: let PostgreSQL judge
    (cluster / "postmaster.pid").unlink(missing_ok=True)
    (sockets / ".s.PGSQL.5432.lock").unlink(missing_ok=True)


def _accepts_connections(cluster: Path, pid: int) -> bool:
    try:
        lines = (cluster / "postmaster.pid").read_text().splitlines()
    except FileNotFoundError:
        return False
    return len(lines) >= 8 and lines[0] == str(pid) and lines[7].strip() == "ready"
