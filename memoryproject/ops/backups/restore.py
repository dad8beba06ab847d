"""Replaces the database with a backup, in one transaction. The server may be running."""

import json
import os
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from django.apps import apps
from django.contrib.auth.models import User
from django.db import connection

from core.access import keys
from core.models import Agent, Key
from core.policy import SPACE_DEFAULTS
from memoryproject import instance
from memoryproject.failure import Failure
from memoryproject.models import LastStart
from memoryproject.ops import last_run, versions
from memoryproject.ops.backups import carryover, secret_key
from memoryproject.ops.backups.clients import Clients
from search.sources.models import OutsideSource

# Extensions stay, since an outside database's owner may have no right to make them again.
_OURS = """
    SELECT oid::regclass::text AS name, relkind FROM pg_class c
    WHERE relnamespace = current_schema()::regnamespace AND relkind IN ('r', 'p', 'v', 'm', 'S')
        AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = c.oid AND deptype = 'e')
"""
# It gives way before Postgres would look for a deadlock, and so never costs a running write its life.
_TAKE_OVER = f"""
    BEGIN;
    SET LOCAL max_parallel_maintenance_workers = 0;  -- faulty for HNSW before pgvector 0.8.4
    DO $$
    DECLARE tables text := (SELECT string_agg(name, ', ') FROM ({_OURS}) r WHERE relkind IN ('r', 'p'));
    BEGIN
        PERFORM set_config('lock_timeout', '300ms', true);
        FOR attempt IN 1..60 LOOP
            BEGIN
                IF tables IS NOT NULL THEN EXECUTE 'LOCK TABLE ' || tables; END IF;
                RETURN;
            EXCEPTION WHEN lock_not_available OR deadlock_detected THEN PERFORM pg_sleep(0.2);
            END;
        END LOOP;
        RAISE 'The database is busy with a long change or a backup. Try again, or stop the server first.';
    END $$;
"""
_STILL_EMPTY = """
    DO $$ BEGIN
        IF to_regclass('core_space') IS NOT NULL THEN
            IF EXISTS (SELECT FROM core_space) THEN RAISE 'It was written to meanwhile.'; END IF;
        END IF;
    END $$;
"""
_CLEAR = f"""
    DO $$
    DECLARE old record;
    BEGIN
        FOR old IN {_OURS} ORDER BY relkind = 'S' LOOP  -- a column's own sequence goes with its table
            EXECUTE format('DROP %s IF EXISTS %s CASCADE', CASE old.relkind WHEN 'S' THEN 'SEQUENCE'
                WHEN 'v' THEN 'VIEW' WHEN 'm' THEN 'MATERIALIZED VIEW' ELSE 'TABLE' END, old.name);
        END LOOP;
        FOR old IN SELECT oid::regprocedure::text AS name FROM pg_proc p
            WHERE pronamespace = current_schema()::regnamespace
                AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = p.oid AND deptype = 'e')
        LOOP
            EXECUTE 'DROP ROUTINE IF EXISTS ' || old.name || ' CASCADE';
        END LOOP;
    END $$;
"""
# Whoever waits for us began with the old data, and must not go on with the new.
_COMMIT = """
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE usename = session_user AND pg_backend_pid() = ANY(pg_blocking_pids(pid));
    COMMIT;
"""


def restore(path: Path, *, force: bool = False, lost_secret_key: bool = False) -> list[str]:
    """Returns what the operator should know afterwards."""
    clients = Clients.find()
    versions.refuse_newer(_migrations(clients, path), str(path))
    if not force and (held := ", ".join(_holdings())):
        raise Failure(
            f"The instance is not empty: it has {held}. Nothing was changed. Restore into a new --data-dir, "
            "or give --force to replace all that it holds."
        )
    if not lost_secret_key:
        secret_key.require(clients, path)
    own_key, was_empty = _own_key(), not any(_holdings())
    try:
        _replace(clients, path, force=force)
    except Failure as failure:
        raise Failure(f"{path} could not be restored, and nothing was changed.\n{failure}") from None
    notes = []
    if count := versions.unapplied():
        versions.migrate()
        notes.append(f"It is from an older version, so {count} migrations were applied.")
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")
    if count := carryover.repeat_erasures():
        notes.append(f"Erasures that came after the backup were done again: {count:,}.")
    elif was_empty:
        notes.append("If you erased data or revoked keys after this backup was made, do that again here.")
    return [
        *notes,
        *_keep_key(own_key),
        *_drop_stale_password(),
        *_unreadable_tokens(),
        *_prepare_next_start(),
    ]


def _migrations(clients: Clients, path: Path) -> list[versions.Migration]:
    applied = [(row["app"], row["name"]) for row in clients.rows(path, "django_migrations")]
    if ("core", "0001_database") not in applied:
        raise Failure(f"{path} is not a backup of memoryproject. Nothing was changed.")
    return applied


def _holdings() -> Iterator[str]:
    """All that a first start does not make by itself. The schema may be of any version."""
    tables = set(connection.introspection.table_names())
    known = {model._meta.db_table for model in apps.get_models(include_auto_created=True)}
    if tables - known - {"django_migrations"}:
        yield "tables that this version does not know"
    for what, table, others in (
        ("spaces", "core_space", "true"),
        ("agents", "core_agent", "name <> 'default'"),
        ("operators", "auth_user", "username <> 'admin'"),
    ):
        if table in tables:
            with connection.cursor() as cursor:
                cursor.execute(f"SELECT count(*) FROM {table} WHERE {others}")
                if count := cursor.fetchone()[0]:
                    yield f"{what} ({count:,})"


def _replace(clients: Clients, path: Path, *, force: bool) -> None:
    """pg_restore's own transaction would leave tables that an older backup lacks, so we feed psql."""
    quiet = ("--no-psqlrc", "--no-password", "--quiet", "--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse")
    bare = ("--no-owner", "--no-privileges", "--no-comments", "--no-tablespaces")
    to_psql = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
    with clients.run("psql", *quiet, "--dbname", clients.address, **to_psql) as psql:
        assert psql.stdin
        psql.stdin.write(f"SET client_min_messages = error; {_TAKE_OVER}".encode())
        psql.stdin.write((("" if force else _STILL_EMPTY) + carryover.SET_ASIDE + _CLEAR).encode())
        with clients.run("pg_restore", *bare, "--file=-", str(path), stdout=subprocess.PIPE) as reader:
            assert reader.stdout
            # A server before version 17 does not know this setting, which stands in the script's head.
            psql.stdin.write(reader.stdout.read(4096).replace(b"\nSET transaction_timeout = 0;", b"", 1))
            shutil.copyfileobj(reader.stdout, psql.stdin)
        psql.stdin.write(carryover.BRING_BACK.encode())
        psql.stdin.write(_COMMIT.encode())  # only now that the whole file has been read without a fault


def _own_key() -> dict[str, object] | None:
    """The row of the key in the data folder's `agent-key`."""
    held = instance.read_secret(instance.AGENT_KEY)
    if not held or Key._meta.db_table not in connection.introspection.table_names():
        return None
    rows = Key.objects.filter(digest=keys.digest(held), agent__name="default")
    found = rows.values("digest", "prefix", "role", "spaces", "read_spaces", "expires_at", "revoked_at")[:1]
    return dict(found[0]) if found else None


def _keep_key(row: dict[str, object] | None) -> Iterator[str]:
    """Local clients hold that key. Without one, the next `up` issues it."""
    if row and not Key.objects.filter(digest=str(row["digest"])).exists():
        Key.objects.create(agent=Agent.objects.get_or_create(name="default")[0], **row)
        yield f"The backup's keys work, and the one in {instance.data_dir() / instance.AGENT_KEY} was kept."


def _drop_stale_password() -> Iterator[str]:
    held = instance.read_secret(instance.ADMIN_PASSWORD)
    if not User.objects.filter(is_superuser=True).exists():
        return  # the next `up` makes one
    admin = User.objects.filter(username="admin").first()
    if not (held and admin and admin.check_password(held)):
        (instance.data_dir() / instance.ADMIN_PASSWORD).unlink(missing_ok=True)
        yield "Operators have their old passwords. Set another with `memoryproject manage changepassword`."


def _unreadable_tokens() -> Iterator[str]:
    sources = OutsideSource.objects.exclude(sealed_token="").select_related("space")
    if lost := [
        f"{row.name} in {row.space.name}" for row in sources if not secret_key.opens(row.sealed_token)
    ]:
        yield (
            f"The tokens of these sources were stored under another secret key: {', '.join(lost)}. "
            "Enter them again in the admin."
        )


def _prepare_next_start() -> Iterator[str]:
    """The next `up` needs the secret key that was checked here, and the defaults that the spaces had."""
    with suppress(Failure):  # a container's data folder is read-only, and its variables are set outside
        if (key := os.environ.get("MEMORY_SECRET_KEY")) and key != instance.read_secret(instance.SECRET_KEY):
            last_run.amend("MEMORY_SECRET_KEY", key)
    start = LastStart.objects.first()
    if start and start.space_defaults != SPACE_DEFAULTS.value:
        defaults = json.dumps(start.space_defaults)
        yield f"The backup's instance ran with {SPACE_DEFAULTS.name}={shlex.quote(defaults)}."
        if not SPACE_DEFAULTS.value:
            with suppress(Failure):
                last_run.amend(SPACE_DEFAULTS.name, defaults)
                yield "That applies here too, from the next `memoryproject up`."
