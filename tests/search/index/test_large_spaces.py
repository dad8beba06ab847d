"""The paths that large spaces take, with the thresholds lowered so that a few hundred passages reach them."""

import pytest
from django.db import connection

from core import erasure
from search.index import statistics
from search.models import SpaceIndex, Term, Vector
from search.retrievers import keyword
from tests.client import drain, traces
from tests.search.asking import found, matched, remember, say

CROPS = ["plum", "pear", "fig", "oat", "rye"]


@pytest.fixture(autouse=True)
def thresholds(monkeypatch, db):
    monkeypatch.setenv("MEMORY_SEARCH_SMALL_SPACE", "50")
    monkeypatch.setenv("MEMORY_SEARCH_EXACT_VECTORS", "50")
    monkeypatch.setattr(keyword, "BUDGET", 30)
    monkeypatch.setattr(statistics, "COMMON", 3)


def harvest(api, count=250):
    notes = [
        {
            "text": f"Harvest {n}: {CROPS[n % 5]} and {CROPS[n // 5 % 5]}",
            "tags": ["rare"] * (n % 20 == 1),
            "occurred_at": f"{2000 + n // 12}-{n % 12 + 1:02}-15",
        }
        for n in range(count)
    ]
    api.post("episodes", notes)


def retrievers(api, query, **options):
    return api.post("search", query=query, explain=True, **options)["plan"]["retrievers"][api.space]


def test_a_large_space_a_small_one_and_a_rare_tag_all_fill_the_limit(api, monkeypatch):
    harvest(api)
    harvest(small := api.at("small"), 40)
    assert retrievers(api, "harvest")["semantic"] == "exact"
    drain()
    assert Vector.objects.filter(indexed=True).count() == 250
    assert retrievers(api, "harvest")["semantic"] == "hnsw"
    assert (
        retrievers(small, "harvest")["semantic"]
        == retrievers(api, "harvest", tags=["rare"])["semantic"]
        == "exact"
    )

    for mode in ("hybrid", "keyword", "semantic"):
        for asker, filters in (
            (api, {}),
            (small, {}),
            (api, {"tags": ["rare"]}),
            (api, {"before": "2008-01-01"}),
        ):
            results = asker.post("search", query="harvest", mode=mode, **filters)["results"]
            assert [result["space"] for result in results] == [asker.space] * 10
        assert found(api, "harvest", mode=mode, tags=["absent"]) == []

    # What is not in HNSW yet is found, and so is a period that nothing else in the query points to.
    remember(api, "Has a cat")
    assert found(api, "kitten", mode="semantic")[0] == "Has a cat"
    assert found(api, "What happened in March 2003?")[0].startswith("Harvest 38:")

    approximate = found(api, "stone fruit", mode="semantic")
    monkeypatch.setenv("MEMORY_SEARCH_EXACT_VECTORS", "10000")
    assert len(set(found(api, "stone fruit", mode="semantic")) & set(approximate)) >= 9
    with connection.cursor() as cursor:
        cursor.execute("SELECT count(*) FROM pg_indexes WHERE indexname LIKE 'vector_hnsw_%'")
        assert cursor.fetchone() == (1,)


@pytest.mark.parametrize("counted", [False, True])
def test_capped_candidates_find_what_a_full_reading_finds(api, no_model, monkeypatch, counted):
    harvest(api)
    if counted:
        drain()
        assert Term.objects.get(term="harvest").passages == 250
    queries = ["plum fig", "harvest 77", "harvest rye oat zeppelin"]
    assert retrievers(api, queries[0])["keyword"] == "rarest terms"
    capped = [
        set(matched(api, query, limit=20 if "oat" in query or "fig" in query else 1)) for query in queries
    ]
    monkeypatch.setenv("MEMORY_SEARCH_SMALL_SPACE", "3000")
    assert capped == [
        set(matched(api, query, limit=len(top))) for query, top in zip(queries, capped, strict=True)
    ]


def test_the_net_widens_when_the_rare_term_finds_too_few(api, no_model):
    harvest(api)
    assert len(matched(api, "77 harvest")) == 10
    assert retrievers(api, "77 harvest")["keyword"] == "widened"


def test_statistics_hold_no_private_or_erased_word(api, actor, space, no_model):
    harvest(api)
    remember(api, *(f"Secret {n}" for n in range(5)), visibility="private")
    said = say(api, "chat", *["Quillon: xylograph"] * 3)
    drain()
    assert not Term.objects.filter(term="secret").exists()
    assert {"search_term", "search_spaceindex"} <= {*traces("quillon")}

    before = SpaceIndex.objects.get()
    api.delete(f"episodes/{said[0]['id']}")
    for episode in said:
        erasure.Request(actor, space, "episode", episode["id"]).erase()
    assert not statistics.refresh(before)
    assert traces("xylograph") == traces("quillon") == []
    assert len(matched(api, "harvest")) == 10
    drain()
    assert Term.objects.filter(term="harvest").exists()


def test_a_space_with_a_small_share_of_the_index_is_searched_exactly(api):
    harvest(api)
    drain()
    assert retrievers(api, "harvest")["semantic"] == "hnsw"
    remember(api.at("huge"), "Has a cat")
    indexed = SpaceIndex.objects.get(space__name=api.space).approximate_models
    SpaceIndex.objects.filter(space__name="huge").update(passages=10**6, approximate_models=indexed)
    assert retrievers(api, "harvest")["semantic"] == "exact"


@pytest.mark.parametrize(
    ("held", "query"),
    [
        ({"a": 900, "b": 1000, "c": 5000}, "'a' | 'b'"),
        ({"a": 10, "b": 10_000, "c": 30_000, "d": 500_000}, "'a' | 'b' & 'c'"),
        ({"a": 50_000, "b": 60_000, "c": 70_000, "d": 80_000}, "'a' & 'b' & 'c'"),
        ({"a": 50_000}, ""),
    ],
)
def test_common_terms_are_asked_for_together(held, query, monkeypatch):
    monkeypatch.setattr(keyword, "BUDGET", 2000)
    assert keyword.rare_query(held, 10**6) == query


def test_a_huge_space_gets_no_match_of_another(api, no_model, monkeypatch):
    monkeypatch.setattr(keyword, "HUGE_SPACE", 100)
    harvest(api)
    remember(api.at("other"), "Harvest 77 of another farm", "A zeppelin")
    assert matched(api, "77") == ["Harvest 77: fig and plum"]
    assert matched(api, "zeppelin") == []
