"""Writes a backup: one moment of the whole database. Readers and writers go on meanwhile."""

import time
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.db import connection

from core.jobs.chores import Chore
from core.options import Option
from core.tasks import PRUNE_SECONDS
from memoryproject import instance
from memoryproject.failure import Failure
from memoryproject.ops.backups.clients import Clients
from memoryproject.ops.files import DRAFTS, output_file
from memoryproject.ops.terminal import say

BEFORE_MIGRATING = Option("MEMORY_BACKUP_BEFORE_MIGRATING", True, "back the database up before an upgrade")
UPGRADE_BACKUP_DAYS = Option(
    "MEMORY_UPGRADE_BACKUP_DAYS", 30.0, "days for which the backup from before an upgrade is kept"
)


def back_up(path: Path) -> None:
    clients = Clients.find()
    options = ("--format=custom", "--no-owner", "--no-privileges", "--no-password", "--no-sync")
    with (
        output_file(path) as draft,
        clients.run("pg_dump", *options, f"--file={draft}", "--dbname", clients.address),
    ):
        pass


def holds_data() -> bool:
    """Whether a first start has ever got as far as making its agent."""
    if "core_agent" not in connection.introspection.table_names():
        return False
    with connection.cursor() as cursor:
        cursor.execute("SELECT EXISTS (SELECT FROM core_agent) OR EXISTS (SELECT FROM core_space)")
        return bool(cursor.fetchone()[0])


def back_up_before_migrating() -> None:
    if not BEFORE_MIGRATING.value or not holds_data():
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT max(applied), count(*) FROM django_migrations")
        since, count = cursor.fetchone()
    # Named for the schema: a start that keeps failing neither fills the disk nor replaces the last good one.
    path = instance.data_dir() / "backups" / f"before-upgrade-{since:%Y%m%d}-{count}.dump"
    path.parent.mkdir(mode=0o700, exist_ok=True)
    say(f"Backing the database up to {path}")
    try:
        back_up(path)
    except (Failure, OSError) as error:
        raise Failure(
            f"The database was not migrated, because it could not be backed up: {error}\n"
            f"If you have a backup of your own, set {BEFORE_MIGRATING.name}=off."
        ) from None


def expire_upgrade_backups() -> None:
    """They hold what has been erased since. No other file in the folder is ours to delete."""
    oldest = time.time() - timedelta(days=UPGRADE_BACKUP_DAYS.value).total_seconds()
    folder = instance.data_dir() / "backups"
    for path in (*folder.glob("before-upgrade-*.dump"), *folder.glob(DRAFTS)):  # a kill leaves its draft
        with suppress(FileNotFoundError):  # another process was quicker
            if path.stat().st_mtime < oldest:
                path.unlink()


EXPIRY = Chore("backup_expiry", expire_upgrade_backups, PRUNE_SECONDS)
