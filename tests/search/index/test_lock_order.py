"""A write that removes passages never deadlocks with the background work on them."""

import io
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from django.db import connection, transaction

from core import jobs
from core.models import Job, Upload
from search import sql
from search.embedding.config import ModelSpec
from search.index import backlog, statistics
from search.index.mentions import linking
from search.models import Passage, SpaceIndex, Vector
from tests.client import traces
from tests.search.asking import remember

pytestmark = pytest.mark.usefixtures("no_model")


@pytest.fixture
def beside():
    """Starts a call with a connection of its own, and comes back once that has ended or waits for a lock."""

    def run(action):
        try:
            return action()
        finally:
            connection.close()

    def start(action):
        started = pool.submit(run, action)
        while not (started.done() or sql.rows("SELECT 1 FROM pg_locks WHERE NOT granted")):
            time.sleep(0.005)
        return started

    with ThreadPoolExecutor(1) as pool:
        yield start


@pytest.mark.parametrize("how", ["erase the space", "undo"])
def test_a_removal_waits_for_the_linker_before_it_takes_a_passage(api, space, beside, monkeypatch, how):
    api.post("entities", [{"name": "Petrel", "observations": ["Petrel is a ferry"]}, {"name": "Skua"}])
    made, link, writes = api.operation, linking._link, []

    def link_late(*batch):
        writes.append(beside(lambda: api.undo(made) if how == "undo" else api.delete("")))
        assert sql.rows("SELECT locktype FROM pg_locks WHERE NOT granted") == [("advisory",)]
        link(*batch)

    monkeypatch.setattr(linking, "_link", link_late)
    assert linking.link_batch(space.id)
    writes[0].result()
    assert not Passage.objects.exists()


def test_vectors_are_stored_around_a_write_that_changes_and_then_removes_passages(api, beside):
    remember(api, "Tea at one", "Tea at two", "Tea at three")
    first, second, kept = ids = sorted(Passage.objects.values_list("id", flat=True))
    batch = backlog.Batch(ModelSpec.configured(), dict.fromkeys(ids, "Tea"), has_turns=False)
    with transaction.atomic():
        Passage.objects.filter(id=second).update(position=7)
        Passage.objects.filter(id=second).delete()
        storing = beside(lambda: backlog._store(batch, np.ones((3, 4))))
        Passage.objects.filter(id=first).delete()
    storing.result()
    assert list(Vector.objects.values_list("passage", flat=True)) == [kept]


def test_terms_that_are_being_counted_go_with_their_space(api, space, beside, monkeypatch):
    monkeypatch.setattr(statistics, "COMMON", 1)
    remember(api, "Marzipan at one")
    with transaction.atomic():
        assert statistics.refresh(SpaceIndex.objects.get())
        erasing = beside(lambda: api.delete(""))
    erasing.result()
    assert traces("marzipan") == []


def test_a_job_can_end_while_its_space_is_erased(api, actor, space, beside):
    jobs.start(actor, space, "import", upload=io.BytesIO(b"[]"))
    with transaction.atomic():
        assert Job.objects.select_for_update(no_key=True)
        erasing = beside(lambda: api.delete(""))
        assert jobs.end(Job.objects.all(), Job.Status.DONE)
    erasing.result()
    assert not Upload.objects.exists()
