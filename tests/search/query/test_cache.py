"""The copy of a small space in memory gives what SQL gives, and nothing that is no longer so."""

import random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from search.models import Passage, Vector
from search.query import cache, cached_space
from tests.agents.recall.chats import chat
from tests.search.asking import found, matched, remember, say

SAID = [
    "I live in Leeds with my sister.",
    "I have moved to Porto, so I no longer live in Leeds.",
    "I keep two beehives behind the shed.",
    "I sold the beehives and bought hens.",
    "Always answer me in metric units.",
    "My locker code is 4471.",
    "My locker code is now 9032.",
    "I work at Northwind as a welder.",
    "I left Northwind last week.",
    "O'Neill's ferry leaves at 7:40 from C:\\docks.",
]
QUERIES = [
    "Where do I live?",
    "locker code",
    "What does Ana keep?",
    "Northwind",
    "O'Neill's ferry",
    "hens in May 2024",
]


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch):
    monkeypatch.setattr(cache, "_entries", type(cache._entries)())


def scores(api, query, **options):
    results = api.post("search", query=query, limit=200, **options)["results"]
    return {hit["id"]: hit.pop("score") for hit in results}, {hit["id"]: hit for hit in results}


def passage_reads(api, query):
    with CaptureQueriesContext(connection) as statements:
        found(api, query)
    return sum("search_passage p" in one["sql"] for one in statements)


@pytest.mark.parametrize("seed", range(2))
def test_after_any_write_it_gives_what_sql_gives(api, bob, monkeypatch, seed):
    chance, memories = random.Random(seed), []
    for step in range(16):
        # No two texts are equal, since the order of equals is open.
        text, day = f"{chance.choice(SAID)} Note {step}.", f"2024-05-{chance.randint(1, 28):02}"
        match chance.choice(["chat", "chat", "say", "remember", "remember", "change", "delete"]):
            case "chat":
                chat(
                    api,
                    day,
                    text,
                    reply=" ".join(f"Point {step}.{n} on {text}" for n in range(chance.choice([1, 40]))),
                )
            case "say":
                say(api, f"talk {step % 2}", f"Ana: {text}", f"Ben: Really, {step}?", occurred_at=day)
            case "change" if memories:
                api.patch(f"memories/{chance.choice(memories)}", tags=[f"tag{step}"], metadata={"step": step})
            case "delete" if memories:
                api.delete(f"memories/{memories.pop()}")
            case _:
                seen = chance.choice(["shared", "private"])
                memories += [remember(api, text, visibility=seen, valid_from=day)[0]["id"]]
        reader, query = chance.choice([api, bob]), chance.choice(QUERIES)
        filters = chance.choice([{}, {}, {"role": "user"}, {"after": "2024-05-10"}, {"mode": "keyword"}])
        cached, cached_hits = scores(reader, query, **filters)
        with monkeypatch.context() as patch:
            patch.setattr(cache, "admits", lambda *_: False)
            plain, plain_hits = scores(reader, query, **filters)
        assert cached == pytest.approx(plain, abs=0.01)
        assert cached_hits == plain_hits
    assert cache._entries


def test_an_unchanged_space_is_only_listed(api):
    say(api, "chat", *(f"Ana: tea number {n}" for n in range(5)))
    assert passage_reads(api, "tea") > 1
    assert passage_reads(api, "number") == 1


def test_a_change_of_which_this_process_knows_nothing_is_seen(api, bob, actor):
    hidden, changed, gone = (one["id"] for one in remember(api, "Tea at one", "Tea at two", "Tea at three"))
    assert len(found(bob, "tea")) == 3

    Passage.objects.filter(thing_id=hidden).update(owner_id=actor.agent_id)
    Passage.objects.filter(thing_id=changed).update(metadata={"cup": 2})
    Passage.objects.filter(thing_id=gone).delete()

    assert [(hit["text"], hit["metadata"]) for hit in bob.post("search", query="tea")["results"]] == [
        ("Tea at two", {"cup": 2})
    ]
    assert sorted(found(api, "tea")) == ["Tea at one", "Tea at two"]


def test_a_removed_vector_is_not_compared(api):
    remember(api, "The kettle is in the cupboard")
    assert found(api, "kitchen", mode="semantic")
    Vector.objects.all().delete()
    assert not found(api, "kitchen", mode="semantic")


def test_an_edit_shows_in_the_chunks_that_it_did_not_touch(api, no_model):
    text = "Quince. " + " ".join(f"Step {n} needs care." for n in range(70))
    [memory] = remember(api, f"{text} Then bake.")
    assert matched(api, "quince") == [f"{text} Then bake."]
    api.patch(f"memories/{memory['id']}", text=f"{text} Then fry.")
    assert matched(api, "quince") == [f"{text} Then fry."]


def test_a_row_that_changes_while_it_is_read_is_still_found(api, monkeypatch):
    remember(api, "Tea at one")
    read = cached_space._read_passages

    def too_late(wanted):
        Passage.objects.update(importance=9)
        return read(wanted)

    monkeypatch.setattr(cached_space, "_read_passages", too_late)
    assert found(api, "tea") == ["Tea at one"]


def test_an_erasure_takes_the_copy_out_of_memory(make_api):
    admin = make_api(role="admin")
    [memory, _] = remember(admin, "Tea at one", "Tea at two")
    found(admin, "tea")
    assert cache._entries
    admin.post("erase", kind="memory", id=memory["id"])
    assert not cache._entries


def test_a_copy_that_is_not_used_leaves_memory(api, monkeypatch):
    remember(api, "Tea at one")
    found(api, "tea")
    monkeypatch.setattr(cache, "KEPT_SECONDS", 0)
    cache._sweep()
    assert not cache._entries


def test_a_busy_copy_is_not_pushed_out_but_an_idle_one_is(api, no_model, monkeypatch):
    monkeypatch.setenv("MEMORY_SEARCH_CACHE_MB", "1")
    monkeypatch.setattr(cache, "PASSAGE_BYTES", 600_000)
    monkeypatch.setattr(cached_space, "HIT_BYTES", 600_000)
    other = api.at("other")
    remember(api, "Tea at one")
    remember(other, "Tea at two")

    found(api, "tea")
    first = list(cache._entries)
    assert found(other, "tea") == ["Tea at two"]
    assert list(cache._entries) == first

    monkeypatch.setattr(cache, "PROTECTED_SECONDS", 0)
    assert found(other, "tea") == ["Tea at two"]
    assert len(cache._entries) == 1
    assert list(cache._entries) != first


def test_large_metadata_is_read_only_for_what_is_served(api, no_model):
    large = {"log": "x" * 100_000, "count": 10**30}
    remember(api, *(f"The kettle number {n} stands in room {n}" for n in range(12)), metadata=large)
    with CaptureQueriesContext(connection) as statements:
        items = api.post("recall", query="kettle", max_tokens=50)["items"]
    assert [item["metadata"] for item in items] == [large] * len(items)
    assert 0 < sum("SELECT metadata::text" in one["sql"] for one in statements) == len(items) < 4
