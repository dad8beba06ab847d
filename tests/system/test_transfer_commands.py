import json

from tests.graph.transfer.formats.files import DATA


def test_a_space_is_imported_exported_and_copied(live_instance, tmp_path):
    run, archive = live_instance.run, tmp_path / "space.br"
    (tmp_path / "broken.jsonl").write_text('{"name": "A"}\n{"name"')

    done = run(
        "import", DATA / "replaced/mcp-memory/memory.jsonl", tmp_path / "broken.jsonl", "--space", "cli"
    )
    assert "entities: 25 created" in done.stdout
    assert (done.returncode, "broken.jsonl: Line 2:" in done.stderr) == (1, True)

    run("export", "--space", "cli", "--compress", "br", "-o", archive, check=True)
    (tmp_path / "state.yaml").write_text("sprint: 4")
    assert "documents: 1 created" in run("import", tmp_path / "state.yaml", "--space", "cli").stdout
    run("import", archive, "--space", "cli-copy", check=True)
    exported = run("export", "--space", "cli-copy", "--filter", "type=service", check=True).stdout
    assert [entity["name"] for entity in json.loads(exported)["entities"]] == ["bobbin-db", "bobbin-cache"]


def test_a_command_logs_its_warnings_as_text(live_instance, tmp_path):
    (tmp_path / "chat.jsonl").write_text('{"role": "user", "content": "Hello"}')
    no_redis = live_instance.environment | {"REDIS_URL": f"unix://{tmp_path}/none"}
    done = live_instance.run("import", tmp_path / "chat.jsonl", "--space", "cli-log", env=no_redis)
    assert "WARNING core.services.broker: Redis is out of reach" in done.stderr
