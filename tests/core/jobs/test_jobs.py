import threading
import time
from datetime import timedelta

import pytest
from django.db import OperationalError, connection, transaction
from django.utils import timezone

from agents.models import Episode
from core import jobs, tasks
from core.fields import NameField, Strict
from core.jobs import chores, runner, schedule
from core.models import Job
from core.options import Option
from core.services import broker
from tests.client import at_once, drain, error
from tests.services import eventually


class Options(Strict):
    tag = NameField(default="seen")


class Killed(BaseException):
    pass


@pytest.fixture
def tagging(api):
    """A job that tags each episode in an operation of its own, and calls a hook after each."""
    hooks = {}

    def run(run):
        for episode in Episode.objects.filter(space=run.space).exclude(id__in=run.vetoed).order_by("seq"):
            if episode.seq > run.state.get("seq", 0):
                with run.operation("tag") as op:
                    op.update(episode, tags=[*episode.tags, run.options.get("tag", "seen")])
                    run.state = {"seq": episode.seq, "tagged": run.state.get("tagged", 0) + 1}
                hooks.pop("after", lambda run: None)(run)
        return {"tagged": run.state.get("tagged", 0)}

    every = Option("TAGGING_SECONDS", 3600.0, "")
    jobs.register(jobs.JobType("tagging", run, "Tags episodes.", Options, every=every))
    api.post("episodes", [{"text": "One"}, {"text": "Two"}])
    yield hooks
    del jobs.registry["tagging"]


def tags(api):
    return [episode["tags"] for episode in api.list("episodes")]


def test_a_job_runs_and_can_be_undone_for_good(api, tagging):
    job = api.run_job("tagging", options={"tag": "x"})
    assert (job["status"], job["progress"], job["result"], len(job["operations"])) == (
        "done",
        1,
        {"tagged": 2},
        2,
    )
    assert tags(api) == [["x"], ["x"]]

    api.post(f"jobs/{job['id']}/undo")
    assert api.run_job("tagging")["result"] == {"tagged": 0}
    assert tags(api) == [[], []]


def test_bad_requests_for_a_job_are_named(api, tagging):
    assert error(api.post("jobs", name="nothing", expect=400))[1] == "name"
    assert error(api.post("jobs", name="tagging", options={"x": 1}, expect=400))[1] == "options.x"
    assert error(api.post("jobs", name="tagging", at="2030-01-01", expect=400))[1] == "at"


def test_a_killed_job_is_resumed_where_it_was(api, tagging):
    def die(run):
        raise Killed

    tagging["after"] = die
    with pytest.raises(Killed):
        api.run_job("tagging")
    assert not runner.waiting().exists()

    Job.objects.update(leased_until=timezone.now() - timedelta(seconds=1))
    drain()
    assert api.list("jobs", name="tagging")[0]["result"] == {"tagged": 2}
    assert tags(api) == [["seen"], ["seen"]]


def test_a_worker_that_lost_its_lease_commits_nothing_more(api, tagging):
    def overtake(run):
        Job.objects.update(leased_until=timezone.now() - timedelta(seconds=1))
        at_once(runner.run_job, [run.job.id])

    tagging["after"] = overtake
    assert api.run_job("tagging")["status"] == "done"
    assert tags(api) == [["seen"], ["seen"]]


def test_a_cancelled_job_commits_nothing_more(api, tagging):
    tagging["after"] = lambda run: api.post(f"jobs/{run.job.id}/cancel")
    assert api.run_job("tagging")["status"] == "cancelled"
    assert tags(api) == [["seen"], []]


def test_a_job_never_runs_twice_at_once_in_a_space(api, tagging):
    second = []
    tagging["after"] = lambda run: second.append(api.run_job("tagging")["status"])
    api.run_job("tagging")
    assert second == ["queued"]


def test_a_full_worker_leaves_a_job_queued_and_a_free_one_takes_the_oldest(api, tagging, monkeypatch):
    monkeypatch.setattr(runner, "_places", threading.Semaphore(1))
    later = []
    tagging["after"] = lambda run: later.extend(api.at(name).run_job("tagging") for name in ("b", "c"))
    first = api.run_job("tagging")
    assert [job["status"] for job in (first, *later)] == ["done", "queued", "queued"]

    runner.run_job(first["id"], or_next=True)
    assert [api.at(name).list("jobs")[0]["status"] for name in ("b", "c")] == ["done", "queued"]


def test_a_failure_is_shown_without_its_text(api, tagging):
    tagging["after"] = lambda run: {}["a user's words"]
    job = api.run_job("tagging")
    assert (job["status"], job["error"]) == ("failed", "KeyError. The worker's log has more.")


def test_a_job_does_not_bring_a_deleted_space_back(api, tagging):
    tagging["after"] = lambda run: api.delete("")
    runner.run_job(api.post("jobs", name="tagging")["id"])
    assert api.list("/api/v1/spaces") == []


def test_the_schedule_takes_each_turn_once_and_skips_idle_spaces(api, tagging):
    assert "job:tagging" in schedule.ticks()[60]
    tasks.tick("job:tagging")
    taken = schedule.last_turn("job:tagging")
    tasks.tick("job:tagging")
    assert taken
    assert schedule.last_turn("job:tagging") == taken
    Episode.objects.all().delete()
    drain()

    jobs.start_scheduled("tagging")
    assert [job["status"] for job in api.list("jobs", name="tagging")] == ["done"]


def test_a_stream_of_hints_is_thinned_and_the_last_is_not_lost(db, monkeypatch):
    timers = []
    monkeypatch.setattr(threading.Timer, "start", lambda timer: timers.append(timer))
    for _ in range(20):
        broker.hint("thinned", gap=3600)
        eventually(lambda: timers or not broker._unsent)

    [held] = timers
    assert (held.function, held.args) == (broker._send, [("thinned",)])
    broker._unsent.clear()


def test_no_chore_prunes_what_is_recent(api):
    first = api.post("memories", text="Keeps bees", headers={"Idempotency-Key": "k"})
    recall = api.post("recall", query="bees")
    api.run_job("decay", dry_run=True)
    before = [api.list(path) for path in ("operations", "jobs")]
    assert all(before)

    for chore in chores.registry.values():
        chore.work()

    assert [api.list(path) for path in ("operations", "jobs")] == before
    assert api.post("memories", text="Keeps bees", headers={"Idempotency-Key": "k"}) == first
    assert api.post(f"recalls/{recall['id']}/verify")["valid"]


def test_a_worker_that_freezes_while_it_ends_a_job_does_not_keep_it(space, tagging, monkeypatch):
    job = Job.objects.create(space=space, name="tagging", requested_by="alice", role="write")
    monkeypatch.setenv("MEMORY_LOCK_IDLE_SECONDS", "0.05")

    @transaction.atomic
    def freeze():
        jobs.end(Job.objects.filter(id=job.id), Job.Status.DONE)
        time.sleep(0.3)

    with pytest.raises(OperationalError):
        freeze()
    connection.close()
    assert runner.waiting().get() == job
