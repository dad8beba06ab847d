"""The real command, with all its processes."""

import json
import signal
import subprocess

import httpx
import psutil
import psycopg
import pytest

from memoryproject import instance
from memoryproject.ops.embedded.child import has_ended
from tests.services import eventually
from tests.system.instances import Instance
from tests.template import MIGRATED, copy_cluster


def get(server, path, key=None):
    headers = {"Authorization": f"Bearer {key or server.key}"}
    return httpx.get(server.url + path, headers=headers, timeout=60, trust_env=False)


def processes(server):
    supervisor = psutil.Process(instance.running(server.data_dir).pid)
    return [supervisor, *supervisor.children(recursive=True)]


def children(server):
    return {name: pid for name, (pid, _) in instance.running(server.data_dir).children.items()}


@pytest.fixture
def server(tmp_path):
    own = Instance(tmp_path / "my data")
    yield own
    own.stop()
    own.run("down")


def test_the_printed_curl_line_stores_a_memory(live_instance):
    line = next(line for line in live_instance.output.splitlines() if line.strip().startswith("curl "))

    assert json.loads(subprocess.check_output(f"{line} -sS --noproxy '*'", shell=True))["created"]
    assert "allergic to peanuts" in get(live_instance, "/api/v1/spaces/demo/memories").text


def test_secrets_are_private_and_never_shown(live_instance):

    for name in (instance.AGENT_KEY, instance.ADMIN_PASSWORD, instance.SECRET_KEY, instance.STATE):
        file = live_instance.data_dir / name
        assert file.stat().st_mode & 0o777 == 0o600
        assert file.read_text().strip() not in live_instance.output


def test_the_operator_logs_in_with_the_written_password(live_instance):
    with httpx.Client(base_url=live_instance.url, trust_env=False, timeout=60) as browser:
        browser.get("/admin/login/")
        form = {"username": "admin", "password": live_instance.admin_password, "next": "/admin/"}
        browser.post("/admin/login/", data={**form, "csrfmiddlewaretoken": browser.cookies["csrftoken"]})

        assert browser.get("/admin/").status_code == 200
        assert browser.get("/static/admin/js/core.js").status_code == 200


def test_key_prints_a_key_alone_that_keeps_to_its_spaces(live_instance):
    result = live_instance.run(
        "key", "scout", "--spaces", "team-*", "--role", "read", "--read-spaces", "wiki"
    )
    (key,) = result.stdout.splitlines()

    statuses = [
        get(live_instance, f"/api/v1/spaces/{space}/memories", key).status_code
        for space in ("team-a", "wiki", "other")
    ]
    assert statuses == [200, 200, 403]


def test_a_key_with_only_read_spaces_reaches_no_other_space(live_instance):
    key = live_instance.run("key", "reader", "--read-spaces", "wiki").stdout.strip()

    assert [
        get(live_instance, f"/api/v1/spaces/{space}", key).status_code for space in ("wiki", "other")
    ] == [200, 403]


def test_key_reports_bad_input_plainly(live_instance):
    result = live_instance.run("key", "scout", "--trust", "7")

    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr == "memoryproject: Trust runs from 0 to 1.\n"


def test_a_second_up_is_refused_and_disturbs_nothing(live_instance):
    result = live_instance.run("up", "--port", 0)

    assert result.returncode == 1
    assert "already running" in result.stderr
    assert live_instance.url in result.stderr
    assert get(live_instance, "/readyz").status_code == 200


def test_an_instance_outlives_kills_and_leaves_nothing_behind(server):
    copy_cluster(server.data_dir)
    assert server.run("up", "--port", 0, "--detach").returncode == 0
    key, before = server.key, children(server)
    assert set(before) == {"PostgreSQL", "Redis", "web", "worker"}

    for pid in before.values():
        psutil.Process(pid).kill()
    eventually(lambda: not set(before.values()) & set(children(server).values()))
    eventually(lambda: get(server, "/api/v1/me").status_code == 200)

    orphans = processes(server)
    orphans[0].kill()
    eventually(lambda: has_ended(orphans[0]))
    server.start()
    assert all(map(has_ended, orphans))
    assert server.key == key
    assert get(server, "/api/v1/me").status_code == 200

    last = processes(server)
    server.supervisor.process.send_signal(signal.SIGINT)
    assert server.supervisor.process.wait(90) == 0
    assert all(map(has_ended, last))
    assert "Traceback" not in server.output


def test_outside_services_replace_the_embedded_ones_also_when_mcp_starts_it_again(server):
    with psycopg.connect(instance.database_url(), autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE outside TEMPLATE {MIGRATED}")
    server.settings = {
        "DATABASE_URL": instance.database_url().replace("/memoryproject?", "/outside?"),
        "REDIS_URL": instance.redis_url().replace("db=0", "db=5"),
        "MEMORY_SPACE_DEFAULTS": '{"default_visibility": "private"}',
        "MEMORY_EMBEDDING": "off",
    }
    server.start()
    assert set(children(server)) == {"web", "worker"}
    assert not (server.data_dir / "postgres").exists()

    another_shell = Instance(server.data_dir)
    key = another_shell.run("key", "scout").stdout.strip()
    assert "scout" in get(server, "/api/v1/me", key).text

    running = processes(server)
    assert another_shell.run("down").stdout == "Stopped.\n"
    assert all(map(has_ended, running))

    call = {"name": "remember", "arguments": {"text": "Takes insulin"}}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    another_shell.run("mcp", input=json.dumps(request), check=True)
    assert set(children(server)) == {"web", "worker"}
    memories = "/api/v1/spaces/default/memories"
    assert [len(get(server, memories, reader).json()["results"]) for reader in (server.key, key)] == [1, 0]
