"""Doing an erasure again on older data. A rolled-back erasure stands for the one in a replaced database."""

import os
import time

from django.db import transaction

from core.erasure import replay
from core.models import Erasure
from memoryproject.ops.backups import dump
from tests.client import traces


def test_names_are_cut_again_although_the_backup_has_no_entity(no_model, api):
    api.post("documents/customers", value=[{"name": "Marta Quill", "phone": "555-0142"}, {"name": "Bob"}])
    kept = api.post("episodes", text="The ship marta quill sank")
    with transaction.atomic():
        id = api.post("entities", name="Marta Quill")["id"]
        api.post("erase", kind="entity", id=id, include_mentions=True, keep=[kept["id"]])
        later = Erasure.objects.get()
        transaction.set_rollback(True)
    assert "quill" not in str(vars(later)).lower()

    assert (replay.repeat(later), replay.repeat(later)) == (True, False)
    assert (traces("555-0142"), len(api.list("episodes"))) == ([], 1)
    assert "Bob" in str(api.get("documents/customers"))


def test_a_space_that_only_has_the_same_id_is_left_alone(no_model, api, space):
    api.post("episodes", text="Stays")
    assert not replay.repeat(Erasure(space_number=space.id, space_created_at="2020-01-01T00:00Z"))
    assert len(api.list("episodes")) == 1


def test_only_old_backups_from_before_an_upgrade_expire(tmp_path, monkeypatch):
    monkeypatch.setenv("MEMORY_DATA_DIR", str(tmp_path))
    (folder := tmp_path / "backups").mkdir()
    expired = {"before-upgrade-1.dump": 31, ".memoryproject-killed.partial": 31}
    for name, days in (expired | {"before-upgrade-2.dump": 29, "own.dump": 99}).items():
        (folder / name).touch()
        os.utime(folder / name, (0, time.time() - days * 86400))
    dump.EXPIRY.work()
    assert sorted(path.name for path in folder.iterdir()) == ["before-upgrade-2.dump", "own.dump"]
