"""Run any Django command, such as `manage changepassword admin`."""

import argparse
import os

from memoryproject import instance
from memoryproject.ops.attach import adopt_settings, require_database, use_our_settings
from memoryproject.ops.files import provide_secret_key

# Django's commands that are of no use without the database. Others, such as `check`, run without an instance.
NEED_DATABASE = {
    "changepassword",
    "clearsessions",
    "createsuperuser",
    "dbshell",
    "dumpdata",
    "flush",
    "inspectdb",
    "loaddata",
    "migrate",
    "runserver",
    "showmigrations",
    "sqlmigrate",
}


def run(options: argparse.Namespace) -> None:
    adopt_settings()
    if options.arguments[:1] == ["migrate"]:
        provide_secret_key()  # migrations encrypt with it
    use_our_settings()
    from django.core.management import execute_from_command_line
    from django.db import OperationalError

    arguments = options.arguments
    if NEED_DATABASE.intersection(arguments[:1]) and not {"-h", "--help"}.intersection(arguments):
        require_database()
    if arguments[:1] == ["dbshell"]:
        _offer_psql()
    try:
        execute_from_command_line(["memoryproject manage", *arguments])
    except OperationalError:
        require_database()  # says it plainly if that is the cause
        raise


def _offer_psql() -> None:
    from memoryproject.ops.embedded import postgres

    if not os.environ.get("DATABASE_URL"):
        path = [str(postgres.bin_dir(instance.data_dir())), os.environ.get("PATH", os.defpath)]
        os.environ["PATH"] = os.pathsep.join(path)
