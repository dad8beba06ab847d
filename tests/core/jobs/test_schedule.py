from datetime import timedelta
from functools import partial

import pytest
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext

from core import jobs, tasks
from core.access.spaces import find_space
from core.jobs import chores, runner, schedule
from core.jobs.chores import Chore
from core.models import Job, Operation, Schedule, Space
from core.services import broker
from search.index import backlog
from search.models import SpaceIndex
from tests.client import drain
from tests.search.asking import remember


def test_spaces_with_one_new_memory_get_no_job(api, no_model):
    for kind in ("semantic", "episodic"):
        api.at(kind).post("memories", text="Likes tea", kind=kind)
    for name, job in jobs.registry.items():
        if job.every:
            jobs.start_scheduled(name)
    assert list(Job.objects.values_list("name", flat=True)) == []


def test_a_space_with_its_own_decay_settings_is_not_passed_over(api, no_model):
    api.patch("", decay_threshold=9)
    api.post("memories", text="Had tea", kind="episodic")
    jobs.start_scheduled("decay")
    assert Job.objects.filter(name="decay").count() == 1


def test_a_turn_of_many_jobs_keeps_other_work_ahead(api, no_model, monkeypatch):
    for number in range(7):
        api.at(f"user-{number}").post("entities", name="Petrel")
    hints = []
    monkeypatch.setattr(broker, "hint", lambda task, *args, **options: hints.append(args))
    jobs.start_scheduled("duplicates")
    assert (Job.objects.count(), len(hints)) == (7, 4)

    asked = api.post("jobs", name="decay")
    runner.sweep(1)
    assert hints[-1] == (asked["id"],)


def pass_time(seconds):
    Schedule.objects.update(last_run_at=F("last_run_at") - timedelta(seconds=seconds))
    Operation.objects.update(created_at=F("created_at") - timedelta(seconds=seconds))


@pytest.fixture
def swept(monkeypatch):
    """Gives the names of the chores that a sweep runs so many seconds later."""
    ran = []

    def work(name, among=None):
        ran.append(name if among is None else (name, among))
        if name == "broken":
            raise ValueError

    names = ("broken", "plain", "scanning")
    ours = {name: Chore(name, partial(work, name), scans_spaces=name == "scanning") for name in names}
    monkeypatch.setattr(chores, "registry", ours)

    def sweep(seconds):
        pass_time(seconds)
        ran.clear()
        tasks.tick(schedule.SWEEP)
        return list(ran)

    return sweep


def test_a_sweep_runs_every_chore_though_one_fails(db, swept):
    assert swept(5) == ["broken", "plain", "scanning"]


def test_a_chore_with_a_queue_is_swept_only_while_that_has_rows(api, no_model, swept):
    ran = []
    chores.register(Chore("queued", lambda: ran.append(1), queue=Job.objects.filter(name="decay")))
    swept(5)
    assert not ran
    api.post("jobs", name="decay")
    swept(5)
    assert ran


def test_a_second_beat_adds_no_sweep(db, swept):
    assert (len(swept(5)), swept(0)) == (3, [])


def test_many_spaces_are_scanned_seldom_and_a_written_one_at_once(api, no_model, swept, monkeypatch):
    api.post("memories", text="Likes tea")
    monkeypatch.setattr(schedule, "SCANNED_SPACES", Operation.objects.get().space_id / 100)
    assert ["scanning" in swept(seconds) for seconds in (20, 5, 5, 100)] == [True, False, False, True]
    api.at("other").post("memories", text="Keeps bees")
    assert swept(5) == ["broken", "plain", ("scanning", [find_space("other").id])]
    assert "scanning" in swept(100)


def test_the_chores_of_the_index_keep_to_the_spaces_that_they_are_given(api, no_model):
    for name in ("one", "other"):
        remember(api.at(name), *(f"Ich wohne seit {n} Jahren in diesen Häusern" for n in range(6)))
    among = [find_space("one").id]
    chores.registry["languages"].work(among)
    assert list(Space.objects.filter(detected_language="german").values_list("id", flat=True)) == among
    chores.registry["languages"].work()
    chores.registry["index"].work(among)
    assert list(SpaceIndex.objects.filter(language="german").values_list("pk", flat=True)) == among


def test_all_spaces_are_looked_at_after_a_bulk_was_embedded(api, monkeypatch):
    monkeypatch.setattr(backlog, "IN_REQUEST", 0)
    monkeypatch.setattr(backlog, "SMALL_WRITE", 1)
    hints = []
    monkeypatch.setattr(broker, "hint", lambda task, *args, **options: hints.extend(args))
    for texts, expected in [(["Likes tea"], []), (["Keeps bees", "Has a cat"], ["index", "languages"])]:
        remember(api, *texts)
        hints.clear()
        backlog.drain()
        assert hints == expected


def test_a_turn_of_everything_makes_no_query_for_each_space(api, no_model, monkeypatch):
    monkeypatch.setenv("MEMORY_SPACE_DEFAULTS", '{"retention_days": 30}')

    def queries(spaces):
        for name in spaces:
            api.at(name).post("episodes", text="Had tea")
            api.at(name).post("memories", text="Likes tea")
        drain()
        Schedule.objects.all().delete()
        with CaptureQueriesContext(connection) as made:
            tasks.tick(*schedule.intervals())
        return len(made)

    assert queries("a") == queries("bcd")
    assert not Job.objects.exists()


def test_retention_is_due_by_each_spaces_own_or_inherited_days(api, no_model, monkeypatch):
    monkeypatch.setenv("MEMORY_SPACE_DEFAULTS", '{"retention_days": 30}')
    for name in ("inherits", "keeps", "long", "deleted"):
        episode = api.at(name).post("episodes", text="Old", occurred_at="2020-01-01")
    api.at("deleted").delete(f"episodes/{episode['id']}")
    api.at("keeps").patch("", retention_days=None)
    api.at("long").patch("", retention_days=36_000.5)
    assert {space.name for space in jobs.registry["retention"].due("retention")} == {"inherits", "deleted"}
