"""A job commits a long history some conversations at a time."""

import io
import json
from contextlib import contextmanager

import pytest

from agents.conversations.models import Episode, Session
from agents.histories import importer
from core.access.actors import Actor
from core.access.spaces import find_space
from core.errors import Busy, Invalid
from core.jobs import runner
from core.jobs.runs import Run
from core.models import Job
from core.undo import undo_job
from graph.models import Entity
from graph.transfer import tasks
from graph.transfer.importer import prepare
from tests.agents.histories.samples import chatgpt, lines, transcript, zipped
from tests.client import drain
from tests.graph.transfer.moving import counts, send

EXPORT = json.dumps([chatgpt(f"c{n}", f"Chat {n}", f"We met Ines on day {n}", "Nice") for n in range(3)])
OPERATOR = Actor.operator("root")


@pytest.fixture(autouse=True)
def one_conversation_at_a_time(monkeypatch):
    monkeypatch.setattr(importer, "PART_WEIGHT", 10)


def start(api, content=EXPORT, **options):
    return send(api, content, expect=202, headers={"Prefer": "respond-async"}, **options)["id"]


def finished(api, id):
    drain()
    return api.get(f"jobs/{id}")


def before_the_second_part(monkeypatch, error):
    """The error comes once, as the lock is asked for."""
    operation, errors = Run.operation, [error]

    @contextmanager
    def failing(run, *args, **options):
        if run.state.get("parts") == 1 and errors:
            raise errors.pop()
        with operation(run, *args, **options) as op:
            yield op

    monkeypatch.setattr(Run, "operation", failing)


def by_the_command():
    with prepare(find_space("main"), io.BytesIO(EXPORT.encode())) as prepared:
        return tasks.apply_as_job(OPERATOR, prepared)


def test_each_part_is_an_operation_and_the_answer_counts_all(api):
    job = finished(api, start(api))
    assert len(job["operations"]) == 3
    assert (job["result"]["sessions"], job["result"]["episodes"]) == (counts(3), counts(6))


def test_undoing_the_job_takes_every_part_and_the_names_guessed_from_it(api):
    job = finished(api, start(api))
    assert Entity.objects.get().name == "Ines"
    api.post(f"jobs/{job['id']}/undo")
    assert [model.objects.count() for model in (Episode, Session, Entity)] == [0, 0, 0]
    assert finished(api, start(api))["result"]["episodes"] == counts(6)
    assert Entity.objects.get().name == "Ines"


def test_a_resumed_job_counts_each_turn_once(api, monkeypatch):
    id = start(api)
    before_the_second_part(monkeypatch, KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        runner.run_job(id)
    assert Episode.objects.count() == 2
    Job.objects.update(leased_until="2020-01-01T00:00Z")
    assert finished(api, id)["result"]["episodes"] == counts(6)


def test_a_job_waits_for_a_busy_space_between_parts(api, monkeypatch):
    monkeypatch.setattr(tasks, "_BUSY_SECONDS", 0)
    before_the_second_part(monkeypatch, Busy("Busy."))
    assert by_the_command()[0].as_answer()["episodes"] == counts(6)


def test_a_refusal_half_way_says_that_a_part_stays(api, monkeypatch):
    before_the_second_part(monkeypatch, Invalid("No room."))
    assert "has imported a part" in finished(api, start(api))["error"]
    assert finished(api, start(api))["result"]["episodes"] == counts(4, skipped=2)


def test_the_strategy_fail_imports_nothing(api):
    api.post("sessions", name="c2")
    assert "already exists" in finished(api, start(api, strategy="fail"))["error"]
    assert not Episode.objects.exists()


def test_a_preview_counts_a_session_that_two_files_repeat_as_the_import_does(api):
    sessions = [
        transcript("s", "Use tabs"),
        transcript("t", "Hi", "Yes"),
        transcript("s", "Use tabs", "Ok"),
    ]
    content = zipped({f"{n}.jsonl": lines(session) for n, session in enumerate(sessions)})
    preview = send(api, content, dry_run="true")
    assert not Episode.objects.exists()
    assert preview == finished(api, start(api, content))["result"]
    assert preview["episodes"] == counts(4, skipped=1)


def test_the_command_s_import_is_undone_as_one_job(api):
    _, job = by_the_command()
    assert (Episode.objects.count(), Job.objects.get().status) == (6, "done")
    undo_job(OPERATOR, find_space("main"), job)
    assert not Episode.objects.exists()


def test_the_job_of_a_killed_command_says_what_to_do(api):
    by_the_command()
    Job.objects.update(status="running", leased_until="2020-01-01T00:00Z")
    drain()
    assert "Run it again" in Job.objects.get().error


def test_the_command_is_refused_while_another_import_runs(api):
    start(api)
    Job.objects.update(status="running")
    with pytest.raises(Busy, match="Another import"):
        by_the_command()
