"""How a database, or a backup of one, stands to this version of the code, and how it is brought up to it."""

import gc
from collections.abc import Iterable
from typing import Any

from django.core.management import call_command
from django.core.management.commands.migrate import Command
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from memoryproject.failure import Failure

Migration = tuple[str, str]  # the app and the name


def unapplied() -> int:
    """How many migrations the database lacks. One from a newer version is refused."""
    executor = MigrationExecutor(connection)
    refuse_newer(executor.loader.applied_migrations, "The database", executor.loader)
    return len(executor.migration_plan(executor.loader.graph.leaf_nodes()))


class _Migrate(Command):
    def migration_progress_callback(self, action: str, *details: Any, **options: Any) -> None:
        """Postgres will not alter a table whose rows still wait for a deferred check."""
        if action == "apply_success":
            connection.check_constraints()


def migrate() -> None:
    """In one transaction. Half-way, neither this version nor the one before could use the database."""
    gc.set_threshold(100_000)  # each step of a migration builds the models anew
    with transaction.atomic():
        call_command(_Migrate(), interactive=False, verbosity=0)


def refuse_newer(applied: Iterable[Migration], what: str, loader: MigrationLoader | None = None) -> None:
    ours = (loader or MigrationLoader(None)).disk_migrations
    squashed = {tuple(old) for migration in ours.values() for old in migration.replaces}
    if unknown := sorted(set(applied) - ours.keys() - squashed):
        raise Failure(
            f"{what} is from a newer version of memoryproject: this one does not know its migration "
            f"{'.'.join(unknown[0])}. Nothing was changed. Install the newer version, or restore a backup "
            "from before the upgrade."
        )
