"""`backup` and `restore` as their user runs them, and what `up` does about another version's data."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import pytest

from memoryproject import instance
from memoryproject.ops import last_run
from tests.services import eventually
from tests.system.databases import connect, outside, tables
from tests.system.instances import Instance

SPACE = "/api/v1/spaces/backed-up"
# A connection for each request, so that any web process may take it.
CLIENT = httpx.Client(timeout=60, trust_env=False, limits=httpx.Limits(max_keepalive_connections=0))
QUESTION = {"query": "Who mends the ferry?"}
SOURCE = """
    INSERT INTO sources_outsidesource
        (space_id, name, type, url, username, sealed_token, token_variable, scope, deadline_seconds, enabled,
        failures, last_failure)
    SELECT id, 'jira', 'jira', 'http://localhost', '', 'sealed elsewhere', '', '', 1, false, 0, ''
    FROM core_space WHERE name = 'backed-up'
"""


def ask(server, key, method, path, body=None):
    headers = {"Authorization": f"Bearer {key}"}
    return CLIENT.request(method, server.url + path, json=body, headers=headers)


def succeeds(result):
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def backup(live_instance, tmp_path_factory):
    """A backup of the running instance, and the search results that it had."""
    texts = [{"text": text} for text in ("Halden repairs the Petrel", "Ines sells tickets", "Fog at noon")]
    ask(live_instance, live_instance.key, "POST", f"{SPACE}/episodes", texts).raise_for_status()
    eventually(lambda: ask(live_instance, live_instance.key, "GET", SPACE).json()["pending"] == 0)
    with connect(live_instance) as database:
        database.execute(SOURCE)
    file = tmp_path_factory.mktemp("backup") / "memory.dump"
    succeeds(live_instance.run("backup", file))
    assert ([*file.parent.iterdir()], file.stat().st_mode & 0o777) == ([file], 0o600)
    return file, ask(live_instance, live_instance.key, "POST", f"{SPACE}/search", QUESTION).json()


def test_a_new_running_instance_takes_over_with_the_same_keys_and_answers(live_instance, backup, tmp_path):
    file, answer = backup
    server = Instance.migrated(
        tmp_path / "new", {"MEMORY_WEB_PROCESSES": "2", "MEMORY_EMBEDDING_DEADLINE": "60"}
    )
    with ExitStack() as stack:
        stack.callback(server.stop)
        shutil.copy(live_instance.data_dir / instance.SECRET_KEY, server.data_dir)
        server.start()
        said = succeeds(server.run("restore", file))

        for key in (live_instance.key, server.key):
            assert ask(server, key, "POST", f"{SPACE}/search", QUESTION).json() == answer
        assert ask(server, server.key, "POST", f"{SPACE}/episodes", {"text": "Later"}).status_code == 201
        assert ask(server, server.key, "GET", "/healthz").headers["X-Request-ID"]
        assert "jira in backed-up" in said
        assert not (server.data_dir / instance.ADMIN_PASSWORD).exists()

        # While two web processes are at hand: each scrape counts the requests of both.
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda _: ask(server, "none", "GET", "/api/v1/me"), range(20)))
        counted = 'seconds_count{method="GET",route="/api/v1/me",status="401"} 20.0'
        eventually(lambda: counted in ask(server, server.key, "GET", "/metrics").text)
        assert all(counted in ask(server, server.key, "GET", "/metrics").text for _ in range(4))


@pytest.fixture(scope="module")
def original(live_instance, backup, tmp_path_factory):
    """An outside database with that data, in which nothing runs."""
    secret = (live_instance.data_dir / instance.SECRET_KEY).read_text().strip()
    server = outside(tmp_path_factory.mktemp("original"), MEMORY_SECRET_KEY=secret)
    succeeds(server.run("restore", backup[0]))
    return server


def test_every_table_is_equal_after_a_trip_through_a_stopped_instance(original, tmp_path):
    stopped, last, file = (
        Instance(tmp_path / "stopped"),
        outside(tmp_path, like=original),
        tmp_path / "a.dump",
    )
    assert "no database" in stopped.run("backup", file).stderr
    with connect(last) as database:
        database.execute("DELETE FROM search_vector; CREATE TABLE later (id int)")

    succeeds(original.run("backup", file))
    succeeds(stopped.run("restore", file, "--lost-secret-key"))
    succeeds(stopped.run("backup", file))
    succeeds(last.run("restore", file, "--force"))

    assert not instance.is_locked(stopped.data_dir)
    assert len(tables(original)["search_vector"]) >= 3
    assert tables(last) == tables(original)


def test_a_new_machine_is_asked_for_the_secret_key_and_takes_over_private_defaults(original, tmp_path):
    old, new, file = outside(tmp_path, like=original), outside(tmp_path), tmp_path / "a.dump"
    private = '{"default_visibility": "private"}'
    with connect(old) as database:
        database.execute("UPDATE memoryproject_laststart SET space_defaults = %s", [private])
    succeeds(old.run("backup", file))
    del new.settings["MEMORY_SECRET_KEY"]

    refused = new.run("restore", file)
    assert (refused.returncode, "needs the secret key" in refused.stderr, tables(new)) == (1, True, {})

    (new.data_dir / instance.SECRET_KEY).write_text(old.settings["MEMORY_SECRET_KEY"])
    assert "erased data or revoked keys after this backup" in succeeds(new.run("restore", file))
    next_start = json.loads((new.data_dir / last_run.FILE).read_text())["variables"]
    assert next_start["MEMORY_SPACE_DEFAULTS"] == private


def test_nothing_is_overwritten_unless_told_nor_by_a_broken_file(backup, original, tmp_path):
    server, file, broken = outside(tmp_path, like=original), backup[0], tmp_path / "broken.dump"
    with connect(server) as database:
        database.execute("UPDATE agents_episode SET text = 'Changed since'")
    changed = tables(server)

    refused = server.run("restore", file)
    assert (refused.returncode, "--force" in refused.stderr) == (1, True)
    for content, words in ((file.read_bytes()[:-200], "could not be restored"), (b"{}", "not a backup")):
        broken.write_bytes(content)
        failed = server.run("restore", broken, "--force", "--lost-secret-key")  # so that loading begins
        assert (failed.returncode, words in failed.stderr) == (1, True), failed.stderr
    assert tables(server) == changed


ERASING = """
from core import erasure
from core.access.actors import Actor
from core.access.spaces import find_space
from core.models import Key
from django.utils import timezone
from graph.entities.actions import create_entities

actor, space = Actor.operator("ada"), find_space("backed-up")
[halden] = create_entities(actor, space, [{"name": "Halden"}])
erasure.Request(actor, space, "entity", halden.row.id).erase(include_mentions=True)
Key.objects.update(revoked_at=timezone.now())
"""


def test_a_restore_brings_back_nothing_that_was_erased_or_revoked(backup, original, tmp_path):
    server = outside(tmp_path, like=original, MEMORY_EMBEDDING="off")
    succeeds(server.run("manage", "shell", "--command", ERASING))

    assert "done again: 1" in succeeds(server.run("restore", backup[0], "--force"))

    restored = tables(server)
    assert ("halden" in str(restored).lower(), "Fog at noon" in str(restored)) == (False, True)
    with connect(server) as database:
        assert database.execute("SELECT bool_and(revoked_at IS NOT NULL) FROM core_key").fetchone() == (True,)


def test_a_start_finishes_the_erasures_of_a_restore_that_was_killed(original, tmp_path):
    server = outside(tmp_path, like=original, MEMORY_EMBEDDING="off")
    with connect(server) as database:
        database.execute(
            """CREATE TABLE restore_erasure AS SELECT jsonb_build_object('id', gen_random_uuid(),
                'space_number', id, 'space_created_at', created_at, 'created_at', now()) AS erasure
            FROM core_space WHERE name = 'backed-up'"""
        )
    succeeds(server.run("serve", "migrate"))
    left = tables(server)
    assert ("Fog at noon" in str(left), "restore_erasure" in left) == (False, False)


def test_a_start_backs_up_before_it_migrates_and_refuses_newer_data(original, tmp_path):
    server = outside(tmp_path, like=original, MEMORY_EMBEDDING="off")
    with connect(server) as database:
        database.execute("DROP TABLE django_session; DELETE FROM django_migrations WHERE app = 'sessions'")

    succeeds(server.run("serve", "migrate"))
    (kept,) = (server.data_dir / "backups").iterdir()
    assert "django_session" in tables(server)
    assert "1 migrations were applied" in succeeds(server.run("restore", kept, "--force"))

    with connect(server) as database:
        database.execute("INSERT INTO django_migrations VALUES (DEFAULT, 'core', '9999_later', now())")
    succeeds(server.run("backup", tmp_path / "newer.dump"))
    for command in (("serve", "migrate"), ("restore", tmp_path / "newer.dump", "--force")):
        refused = server.run(*command)
        assert (refused.returncode, "newer version" in refused.stderr) == (1, True), refused.stderr


def test_nothing_is_served_while_the_erasures_of_a_restore_wait(live_instance, backup):
    def statuses():
        paths = (f"{SPACE}/episodes", "/readyz")
        return {ask(live_instance, live_instance.key, "GET", path).status_code for path in paths}

    with connect(live_instance) as database:
        database.execute("CREATE TABLE restore_erasure (erasure jsonb)")
    try:
        assert statuses() == {503}
        assert "restore has not finished" in ask(live_instance, live_instance.key, "GET", SPACE).text
        assert "restore has not finished" in live_instance.run("export", "--space", "backed-up").stderr
    finally:
        with connect(live_instance) as database:
            database.execute("DROP TABLE restore_erasure")
    assert statuses() == {200}
