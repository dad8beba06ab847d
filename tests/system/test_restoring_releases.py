"""Today's code on the database of each release."""

import json

from memoryproject.ops.backups.clients import Clients
from tests.compatibility import SECRET_KEY, contracts
from tests.compatibility.releases import each_release, lost
from tests.system.databases import connect, outside, tables

READ_AND_WRITE = """
import json
from agents.certificates.models import LoggedRecall, SigningKey
from core.models import Job, Tombstone
from memoryproject.ops import doctor
from tests.client import Api, drain
from tests.compatibility import story

print(json.dumps(story.shown()))
api = Api(story.KEY, story.SPACE)
drain()
assert not Job.objects.exclude(status="done").exists()
assert len(api.list("memories", key="HIVES")) == 1
recall = f"recalls/{LoggedRecall.objects.earliest('created_at').id}"
assert api.post(f"{recall}/verify", query=story.QUESTION)["mismatched"] == []
assert "intact" in [item["state"] for item in api.get(recall)["items"]]
assert SigningKey.objects.count() == 1  # the stored one could be opened
api.undo(next(one["id"] for one in api.list("operations") if one["name"] == "delete_observation"))
api.post("episodes", text="The harvest is in", session="autumn")
assert api.post("search", query="wasps", mode="keyword")["results"]
if Tombstone.objects.exists():
    assert api.post("messages", story.FORGOTTEN)["episodes"] == []
assert not (faults := list(doctor.data_faults(repair=True))), faults
"""


@each_release
def test_its_database_is_restored_read_and_written(release, tmp_path):
    settings = {"MEMORY_ALLOWED_HOSTS": "testserver", "MEMORY_EMBEDDING": "off"}
    server = outside(tmp_path, MEMORY_SECRET_KEY=SECRET_KEY, **settings)

    restored = server.run("restore", release / "database.dump")
    assert restored.returncode == 0, restored.stderr
    used = server.run("manage", "shell", "--no-imports", "-c", READ_AND_WRITE)
    assert used.returncode == 0, used.stderr
    assert lost(release, json.loads(used.stdout)) == []


def test_an_upgrade_that_fails_half_way_changes_nothing(tmp_path):
    server = outside(tmp_path, MEMORY_EMBEDDING="off", MEMORY_BACKUP_BEFORE_MIGRATING="off")
    dump, url = contracts.DATA / "0.1.0" / "database.dump", server.settings["DATABASE_URL"]
    with Clients.find().run("pg_restore", "--no-owner", "--dbname", url, str(dump)):
        pass
    with connect(server) as database:
        database.execute("CREATE TABLE search_statement ()")  # a late migration makes it
    before = tables(server)

    failed = server.run("serve", "migrate")

    assert (failed.returncode, "search_statement" in failed.stderr) == (1, True), failed.stderr
    after = tables(server)
    assert after.keys() == before.keys()
    assert [name for name in after if after[name] != before[name] and not name.endswith("seq")] == []
