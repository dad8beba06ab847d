"""Changing the embedding model in place. One side is an endpoint that gives 128 dimensions, not 384."""

import gc
import threading
import weakref
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.db.models import F
from django.test.utils import CaptureQueriesContext

from search import embedding, sql
from search.embedding import registry
from search.embedding.config import MODEL, ModelSpec
from search.index import backlog, hnsw, model_change
from search.models import EmbeddingModel, Vector, Waiting
from tests.client import at_once, drain, traces
from tests.search.asking import remember

LOCAL, SERVED = MODEL.default, "api:served"


@pytest.fixture
def configure(endpoint, monkeypatch):
    """Makes this process one that was started for that model."""
    url, endpoint.dimensions = ModelSpec.configured().url, 128
    monkeypatch.setenv("MEMORY_EMBEDDING_GRACE", "3600")  # so that only `wait` lets it go by

    def configure(name):
        monkeypatch.setenv("MEMORY_EMBEDDING_URL", url if name == SERVED else "")
        monkeypatch.setenv("MEMORY_EMBEDDING_MODEL", name.removeprefix("api:"))
        registry.attend()

    return configure


@pytest.fixture
def settle(api, configure):
    """Fills the space while that model is the only one."""

    def settle(name, notes=6):
        configure(name)
        remember(api, "Has a cat", *(f"Invoice {n} is paid" for n in range(notes - 1)))
        drain()

    return settle


@pytest.fixture
def wait(configure):
    """Lets the period of grace go by, with a host running for each of these models."""

    def wait(*names):
        for _ in range(4):
            earlier = {at: F(at) - timedelta(minutes=18) for at in ("wanted_at", "wanted_since", "ready_at")}
            EmbeddingModel.objects.update(**earlier)
            for name in names:
                configure(name)

    return wait


def nearest(api, query="kitten"):
    answer = api.post("search", query=query, mode="semantic")
    assert answer["degraded"] == []
    return answer["results"][0]["text"]


def stored():
    rows = sql.rows("SELECT model, vector_dims(embedding), count(*) FROM search_vector GROUP BY 1, 2")
    return {model: (dimensions, count) for model, dimensions, count in rows}


def kept():
    return set(EmbeddingModel.objects.values_list("name", flat=True))


def test_searches_never_fail_or_come_back_empty_during_a_change(api, settle, configure, wait, monkeypatch):
    monkeypatch.setattr(backlog, "BATCH", 4)
    settle(LOCAL, 20)
    api.post("entities", name="Tom", observations=["A tabby cat"])
    done, answers = threading.Event(), []

    def change():
        try:
            drain()
            wait(SERVED)
            drain()
        finally:
            done.set()

    def ask():
        asker = api.at(api.space)
        while not done.is_set() or not answers:
            entities = asker.get("entities/search", q="kitten", mode="semantic")
            answers.append(("cat" in nearest(asker), len(entities["results"]), *entities["degraded"]))

    configure(SERVED)  # before the threads: two variables cannot be set at one instant
    at_once(lambda work: work(), [change, ask])
    assert set(answers) == {(True, 1)}
    assert stored() == {SERVED: (128, 22)}
    assert nearest(api, "a bill").startswith("Invoice")


def test_the_old_model_answers_until_the_new_vectors_are_complete(
    api, space, operator, settle, configure, monkeypatch
):
    settle(LOCAL)
    monkeypatch.setattr(backlog, "BATCH", 4)
    configure(SERVED)
    model_change.advance()
    backlog.embed_next(space.id, ModelSpec.configured())
    model_change.advance()
    assert (embedding.model_name(), nearest(api), api.get("")["pending"]) == (LOCAL, "Has a cat", 2)
    assert "4 of 6 passages" in operator.get("/admin/").text

    remember(api, "Keeps bees")
    assert nearest(api, "honey") == "Keeps bees"
    backlog.embed_next(space.id, ModelSpec.configured())
    model_change.advance()
    assert (embedding.model_name(), nearest(api, "honey")) == (SERVED, "Keeps bees")
    assert "Changing the embedding model" not in operator.get("/admin/").text


def test_the_old_vectors_outlast_a_slow_change_until_every_process_knows_of_it(api, settle, configure, wait):
    settle(LOCAL)
    wait(SERVED)
    drain()
    assert (embedding.model_name(), set(stored())) == (SERVED, {LOCAL, SERVED})
    wait(SERVED)
    drain()
    assert set(stored()) == {SERVED}


def test_all_that_compares_vectors_follows_the_change(api, settle, configure, wait):
    def uses(person):
        remember(api, f"{person} is allergic to peanuts", f"{person} has a peanut allergy")
        recalled = api.post("recall", query=f"What must {person} not eat?")
        answers = [
            recalled,
            api.post("ask", question="kitten"),
            api.post("attempts/search", task="Ship invoicing"),
            suggested := api.post("transitions/suggest", state="The disk has filled up"),
        ]
        assert [answer["degraded"] for answer in answers] == [[]] * 4
        assert (recalled["context"].count(person), suggested["action"]) == (1, "rotate logs")
        assert api.run_job("consolidation")["result"]["merged"] == 1
        assert not api.run_job("skills")["result"].get("degraded")

    settle(SERVED)
    api.post("attempts", [{"task": "Deploy billing", "reward": 1}] * 3)
    api.post("transitions", state="The disk is full", action="rotate logs", reward=1)
    configure(LOCAL)
    uses("Maria")
    assert embedding.model_name() == SERVED
    drain()
    wait(LOCAL)
    drain()
    uses("Jonas")
    assert traces(SERVED) == []


def test_a_search_makes_no_query_to_learn_of_the_models(api, settle, configure):
    settle(LOCAL)
    configure(SERVED)
    with CaptureQueriesContext(connection) as queries:
        nearest(api)
    assert not [query for query in queries if "search_embeddingmodel" in query["sql"]]


def test_a_switch_does_not_fall_in_the_middle_of_a_search(api, settle, configure, monkeypatch):
    settle(LOCAL)
    configure(SERVED)
    start_query = embedding.start_query

    def switch_meanwhile(query):
        coming = start_query(query)
        at_once(lambda _: drain(), [0])
        return coming

    monkeypatch.setattr(embedding, "start_query", switch_meanwhile)
    assert (nearest(api), embedding.model_name()) == ("Has a cat", SERVED)


def test_a_large_space_switches_with_its_index_and_the_old_one_goes(
    api, settle, configure, wait, monkeypatch
):
    def way():
        answer = api.post("search", query="kitten", explain=True, limit=1)
        return embedding.model_name(), answer["plan"]["retrievers"][api.space]["semantic"]

    monkeypatch.setenv("MEMORY_SEARCH_SMALL_SPACE", "50")
    monkeypatch.setenv("MEMORY_SEARCH_EXACT_VECTORS", "50")
    monkeypatch.setattr(model_change, "REMOVED", 50)
    settle(SERVED, 110)
    old = weakref.ref(embedding._embedders[ModelSpec.configured()])
    configure(LOCAL)
    model_change.advance()
    backlog.drain()
    model_change.advance()
    assert (api.get("")["pending"], way()) == (0, (SERVED, "hnsw"))
    drain()
    assert way() == (LOCAL, "hnsw")
    assert len(sql.rows(hnsw.NAMES)) == 2

    wait(LOCAL)
    drain()
    gc.collect()
    assert (stored(), len(sql.rows(hnsw.NAMES)), old()) == ({LOCAL: (384, 110)}, 1, None)
    assert traces(SERVED) == []


def test_a_change_resumes_after_a_kill_and_a_long_stop(api, space, endpoint, settle, configure, monkeypatch):
    settle(LOCAL)
    monkeypatch.setattr(backlog, "BATCH", 2)
    configure(SERVED)
    model_change.advance()
    backlog.embed_next(space.id, ModelSpec.configured())
    backlog._lease(embedding.in_use())  # and is killed
    EmbeddingModel.objects.update(wanted_at="2020-01-01T00:00Z", wanted_since="2020-01-01T00:00Z")

    configure(LOCAL)  # the host that comes back first has not been changed yet
    configure(SERVED)
    drain()
    assert (embedding.model_name(), nearest(api)) == (LOCAL, "Has a cat")
    Waiting.objects.update(due_at="2020-01-01T00:00Z")
    drain()
    assert embedding.model_name() == SERVED
    assert sum("Invoice" in text for *_, asked in endpoint.requests for text in asked["input"]) == 5


def test_changing_back_half_way_keeps_what_was_written_meanwhile(
    api, space, settle, configure, wait, monkeypatch
):
    settle(LOCAL)
    monkeypatch.setattr(backlog, "BATCH", 2)
    configure(SERVED)
    model_change.advance()
    backlog.embed_next(space.id, ModelSpec.configured())
    remember(api, "Keeps bees")

    configure(LOCAL)
    assert (nearest(api, "honey"), api.get("")["pending"]) == ("Keeps bees", 0)
    wait(LOCAL)
    drain()
    assert (stored(), kept(), Waiting.objects.count()) == ({LOCAL: (384, 7)}, {LOCAL}, 0)


def test_a_model_that_is_wanted_again_while_it_is_removed_is_filled_in_first(
    api, settle, configure, wait, monkeypatch
):
    settle(LOCAL)
    configure(SERVED)
    drain()
    wait(SERVED)
    monkeypatch.setattr(model_change, "REMOVED", 2)
    model_change.advance()
    configure(LOCAL)
    assert (embedding.model_name(), stored()[LOCAL]) == (SERVED, (384, 4))
    drain()
    assert (embedding.model_name(), stored()[LOCAL]) == (LOCAL, (384, 6))


def test_hosts_with_different_settings_each_keep_their_model(api, settle, configure, wait):
    settle(LOCAL)
    for name, text, query in [(SERVED, "Keeps bees", "honey"), (LOCAL, "Plays the cello", "music")] * 2:
        configure(name)
        remember(api, text)
        drain()
        wait(LOCAL, SERVED)
        for asked in (LOCAL, SERVED):
            configure(asked)
            assert (embedding.model_name(), nearest(api, query)) == (asked, text)
    wait(SERVED)
    assert kept() == {SERVED}


def test_a_write_that_began_before_the_change_gets_both_vectors(api, settle, configure, monkeypatch):
    settle(LOCAL)
    monkeypatch.setattr(backlog, "IN_REQUEST", 0)
    with transaction.atomic():
        remember(api, "Keeps bees")
        at_once(lambda _: (configure(SERVED), drain()), [0])
        assert embedding.model_name() == LOCAL
    drain()
    assert (embedding.model_name(), nearest(api, "honey")) == (SERVED, "Keeps bees")


def test_without_the_old_model_search_degrades_and_the_change_goes_on(api, endpoint, settle, configure):
    settle(SERVED)
    endpoint.fault = 503
    configure(LOCAL)
    remember(api, "Keeps bees")
    answer = api.post("search", query="cat")
    assert (answer["results"][0]["text"], answer["degraded"]) == ("Has a cat", ["semantic"])
    assert api.request("GET", "/readyz").json()["model"] == "unavailable"
    drain()
    assert (nearest(api, "honey"), api.get("")["pending"]) == ("Keeps bees", 0)


@pytest.mark.parametrize(("fault", "shown"), [(401, "answered 401"), (400, "refused 6 passages")])
def test_a_new_model_that_does_not_work_never_takes_over(
    api, operator, endpoint, settle, configure, wait, fault, shown
):
    settle(LOCAL)
    endpoint.fault = fault
    configure(SERVED)
    for _ in range(2):
        drain()
        wait(SERVED)
    assert (embedding.model_name(), nearest(api)) == (LOCAL, "Has a cat")
    assert shown in operator.get("/admin/").text


def test_one_refused_text_does_not_hold_up_the_change(api, settle, configure):
    settle(LOCAL)
    remember(api, "poison")
    configure(SERVED)
    drain()
    assert (embedding.model_name(), api.get("")["pending"]) == (SERVED, 1)


def test_a_first_model_that_never_worked_is_not_waited_for(api, endpoint, settle, configure):
    endpoint.fault = 404
    settle(SERVED)
    configure(LOCAL)
    remember(api, "Keeps bees")
    assert nearest(api, "honey") == "Keeps bees"


def test_the_old_model_is_remembered_without_secrets(api, endpoint, monkeypatch):
    url = ModelSpec.configured().url
    monkeypatch.setenv("MEMORY_EMBEDDING_URL", f"{url}?api-version=1&token=hushhush")
    monkeypatch.setenv("MEMORY_EMBEDDING_KEY", "hushhush")
    monkeypatch.setenv("MEMORY_EMBEDDING_QUERY_PREFIX", "query:")
    monkeypatch.setenv("MEMORY_EMBEDDING_FLOOR", "0.1")
    remember(api, "Has a cat")
    drain()
    assert traces("hushhush") == []
    assert registry._without_secrets("https://ana:hushhush@host:8/v1") == "https://host:8/v1"

    for name in ("URL", "MODEL", "QUERY_PREFIX", "FLOOR"):
        monkeypatch.delenv(f"MEMORY_EMBEDDING_{name}")
    monkeypatch.setenv("MEMORY_EMBEDDING_KEY", "meant for another endpoint")
    for key, sent in [("", None), ("hushhush", "hushhush")]:
        monkeypatch.setenv("MEMORY_EMBEDDING_PREVIOUS_KEY", key)
        registry.attend()
        nearest(api)
        asked = {"model": "served", "input": ["query: kitten"]}
        assert endpoint.requests[-1] == ("/v1/embeddings?api-version=1", None, asked)
        assert endpoint.headers["api-key"] == sent
    assert embedding.answering().floor == 0.1


def test_two_models_at_one_endpoint_share_its_key(api, endpoint, settle, configure, monkeypatch):
    monkeypatch.setenv("MEMORY_EMBEDDING_KEY", "secret")
    settle(SERVED)
    monkeypatch.setenv("MEMORY_EMBEDDING_MODEL", "newer")
    registry.attend()
    nearest(api)
    assert ("/v1/embeddings", "Bearer secret", {"model": "served", "input": ["kitten"]}) in endpoint.requests


def test_the_job_fills_its_space_in_and_switches_after_the_last(api, endpoint, settle, configure):
    settle(LOCAL)
    remember(other := api.at("other"), "Keeps bees")
    configure(SERVED)
    before = {"model": SERVED, "answering": LOCAL, "passages": 6, "missing": 6, "refused": 0}
    assert api.run_job("embeddings", dry_run=True)["result"] == before

    endpoint.fault = 500
    failed = api.run_job("embeddings")
    assert (failed["status"], failed["error"]) == ("failed", "The embedding endpoint answered 500.")
    endpoint.fault = None
    job = api.run_job("embeddings")
    assert (job["progress"], job["result"]) == (1, before | {"missing": 0})
    assert other.run_job("embeddings")["result"]["answering"] == SERVED
    assert Vector.objects.count() == 14
