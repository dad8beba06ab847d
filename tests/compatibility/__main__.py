"""Writes the fixtures of this version, on throw-away services: `python -m tests.compatibility`."""

import gzip
import json
import os
import sys
import tempfile
from pathlib import Path

from memoryproject.ops.attach import set_up_django
from memoryproject.ops.embedded.services import run_services
from tests.compatibility import SECRET_KEY
from tests.services import point_environment_at


def write():
    from django.core.management import call_command

    from core import kinds
    from core.access.actors import Actor
    from core.access.spaces import find_space
    from graph.transfer.exporter import export_space
    from memoryproject.ops.backups.dump import back_up
    from tests.compatibility import contracts, story

    call_command("migrate", verbosity=0)
    story.tell()
    folder = contracts.DATA / contracts.VERSION
    folder.mkdir(parents=True, exist_ok=True)
    back_up(folder / "database.dump")
    archive = export_space(Actor.operator("fixtures"), find_space(story.SPACE), "archive")
    (folder / "archive.jsonl").write_bytes(b"".join(archive.content))
    expected = {"shown": story.shown()}
    (folder / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")
    interface = json.dumps(contracts.interface(), indent=1).encode()
    (folder / "interface.json.gz").write_bytes(gzip.compress(interface, mtime=0))
    print(f"Wrote {folder}.")  # noqa: T201
    if missing := [name for name, kind in kinds.registry.items() if not kind.model.objects.exists()]:
        sys.exit(f"They hold nothing of these kinds: {', '.join(missing)}. Add some in story.py.")


with tempfile.TemporaryDirectory(prefix="memoryproject-test-") as name:
    point_environment_at(Path(name).resolve())
    os.environ.update(
        MEMORY_ALLOWED_HOSTS="testserver", MEMORY_LOG_LEVEL="WARNING", MEMORY_SECRET_KEY=SECRET_KEY
    )
    with run_services(Path(name).resolve(), durable=False):
        set_up_django()
        write()
