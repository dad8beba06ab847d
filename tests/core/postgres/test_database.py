import time

import pytest
from django.db import DatabaseError, connection, transaction
from django.test.utils import CaptureQueriesContext

from core.errors import Busy
from core.operations import operation
from core.operations.locking import lock_space
from core.web.reporting import report
from graph.models import Entity
from tests.client import at_once
from tests.services import eventually


def test_no_request_fails_after_postgres_dropped_every_connection(api):
    at_once(lambda _: api.at("main").get(""), range(8))
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT count(pg_terminate_backend(pid, 5000)) FROM pg_stat_activity"
            " WHERE datname = current_database() AND pid <> pg_backend_pid() AND usename = user"
        )
        assert cursor.fetchone()[0] > 0

    assert at_once(lambda _: api.at("main").request("GET", "").status_code, range(8)) == [200] * 8


def test_a_slow_statement_is_not_taken_for_a_silent_server(db, monkeypatch):
    monkeypatch.setenv("MEMORY_DATABASE_SILENCE_SECONDS", "2")
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM pg_sleep(2.5)")
        assert cursor.fetchall() == [(1,)]


def test_a_writer_that_stands_still_loses_its_space_and_is_told_to_try_again(api, actor, space, monkeypatch):
    def stand_still():
        with operation(actor, space, "stand_still") as op:
            op.create(Entity(name="Never"))
            with monkeypatch.context() as patch:
                patch.setenv("MEMORY_LOCK_IDLE_SECONDS", "0.05")
                lock_space("main")
            at_once(lambda _: eventually(lambda: api.request("PATCH", "", {}).status_code == 200), [0])

    with pytest.raises(DatabaseError) as lost:
        stand_still()
    connection.close()

    assert report(lost.value).status == 503
    assert api.list("entities") == []


def test_nobody_queues_behind_a_writer_that_has_stood_still_for_a_whole_wait(actor, space, monkeypatch):
    def try_to_write(_):
        with CaptureQueriesContext(connection) as queries, pytest.raises(Busy), transaction.atomic():
            lock_space("main")
        return any("pg_advisory_xact_lock" in query["sql"] for query in queries)

    monkeypatch.setenv("MEMORY_LOCK_WAIT_SECONDS", "0.05")
    with operation(actor, space):
        time.sleep(0.1)
        assert at_once(try_to_write, [0]) == [False]


def test_a_writer_that_stands_still_while_it_sends_rows_loses_its_space_too(api, actor, space, monkeypatch):
    def stand_still():
        with (
            operation(actor, space, "stand_still"),
            connection.wrap_database_errors,
            connection.connection.cursor().copy("COPY graph_entity (name) FROM STDIN"),
        ):
            monkeypatch.setenv("MEMORY_LOCK_IDLE_SECONDS", "0.05")
            monkeypatch.setenv("MEMORY_LOCK_WAIT_SECONDS", "0.1")
            at_once(lambda _: eventually(lambda: api.request("PATCH", "", {}).status_code == 200), [0])

    with pytest.raises(DatabaseError):
        stand_still()
    connection.close()
