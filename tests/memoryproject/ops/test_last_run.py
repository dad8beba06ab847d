import os

import pytest

from core import options
from memoryproject import instance
from memoryproject.failure import Failure
from memoryproject.mcp import local
from memoryproject.ops import last_run

LAST = {"DATABASE_URL": "ours", "MEMORY_SPACE_DEFAULTS": "private", "MEMORY_LLM_URL": "a model"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {"MEMORY_DATA_DIR": str(tmp_path)})
    return tmp_path


def test_a_start_keeps_what_it_would_be_harmful_to_forget_unless_told_otherwise():
    last_run.save(last_run.Run(variables=LAST))
    os.environ["DATABASE_URL"] = ""

    assert last_run.keep_lasting() == ["MEMORY_SPACE_DEFAULTS"]
    assert last_run.variables().keys() == {"MEMORY_DATA_DIR", "MEMORY_SPACE_DEFAULTS"}


def test_the_record_is_private_and_holds_no_unsafe_switch_or_clients_key(folder):
    last_run.save(last_run.Run(variables=LAST | {"MEMORY_LOG_UNSAFE": "on", "MEMORY_KEY": "mp_x"}))

    assert last_run.load().variables == LAST
    assert (folder / last_run.FILE).stat().st_mode & 0o777 == 0o600


def test_a_damaged_record_stops_the_start(folder):
    (folder / last_run.FILE).write_text("{")

    with pytest.raises(Failure, match="damaged"):
        last_run.keep_lasting()


def test_an_mcp_client_may_add_variables_but_not_its_projects_database():
    own = {"DATABASE_URL": "theirs", "REDIS_URL": "theirs", "MEMORY_LOG_LEVEL": "DEBUG"}

    assert local._environment(own, last_run.Run(variables=LAST)) == LAST | {"MEMORY_LOG_LEVEL": "DEBUG"}


def test_an_mcp_client_starts_no_empty_database_in_place_of_an_unrecorded_outside_one(folder):
    (folder / instance.AGENT_KEY).write_text("mp_x")

    with pytest.raises(Failure, match="DATABASE_URL"):
        local._environment({}, None)


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ({}, ["MODEL", "URL", "KEY"]),
        ({"MODEL": "e5"}, ["URL", "KEY"]),
        ({"MODEL": ""}, []),
        ({"MODEL": "/models/other"}, []),
        ({"URL": "elsewhere"}, []),
    ],
)
def test_the_embedding_model_lasts_until_another_is_named(given, kept):
    last = {"MODEL": "e5", "URL": "ours", "KEY": "secret"}
    last_run.save(last_run.Run(variables={f"MEMORY_EMBEDDING_{name}": last[name] for name in last}))
    os.environ.update({f"MEMORY_EMBEDDING_{name}": given[name] for name in given})

    assert last_run.keep_lasting() == [f"MEMORY_EMBEDDING_{name}" for name in kept]


def test_a_start_keeps_what_decides_the_vectors_or_how_long_data_stays():
    endings = ("_DAYS", "_HOURS", "_POOLING", "_PREFIX", "DECAY_SECONDS", "PRUNING_SECONDS")
    last = {name: "0" for name in options.declared if name.endswith(endings)}
    assert {"MEMORY_EMBEDDING_POOLING", "MEMORY_UPGRADE_BACKUP_DAYS"} <= last.keys()
    last_run.save(last_run.Run(variables=last))

    assert set(last_run.keep_lasting()) == last.keys()
