import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from search.ranking import signals
from tests.client import at_once, drain, error
from tests.search.asking import found, matched, remember, say

MODES = ["hybrid", "keyword", "semantic"]


def test_a_write_is_found_by_meaning_at_once(api):
    [cat, _] = remember(
        api, "Has a cat called Miso", "Drives a red van", tags=["Home"], metadata={"n": 10**30}
    )
    answer = api.post("search", query="feline companion")
    first = answer["results"][0]
    assert answer.keys() == {"results", "degraded"}
    assert (answer["degraded"], api.get("")["pending"]) == ([], 0)
    assert first.pop("score") > answer["results"][1]["score"]
    assert first == {
        "kind": "memory",
        "id": cat["id"],
        "space": "main",
        "text": "Has a cat called Miso",
        "time": cat["valid_from"],
        "memory_kind": "semantic",
        "external_id": None,
        "session": None,
        "speaker": None,
        "role": None,
        "entity": None,
        "tags": ["home"],
        "metadata": {"n": 10**30},
        "agent": "alice",
        "disputed_by": [],
    }


def test_a_space_that_does_not_exist_is_empty(api):
    assert api.post("search", query="anything") == {"results": [], "degraded": []}


@pytest.mark.parametrize("mode", MODES)
def test_filters_apply_before_the_limit(api, mode):
    remember(api, *(f"tea {n}" for n in range(12)), importance=5, valid_from="2023-06-01")
    api.post(
        "memories", text="tea a", kind="procedural", tags=["x", "y"], importance=9, valid_from="2020-01-01"
    )
    api.post(
        "memories", text="tea b", tags=["x"], importance=0, metadata={"a": {"b": [1, 2]}}, entities=["Ines"]
    )
    say(api, "chat", "Ana: tea c", occurred_at="2021-05-05")

    def only(**filters):
        return sorted(text[-1] for text in found(api, "tea", mode=mode, limit=3, **filters))

    assert only(kinds=["episode"]) == only(session="chat") == only(speaker="ana") == ["c"]
    assert only(memory_kinds=["procedural"]) == only(tags_all=["X", "y"]) == only(min_importance=9) == ["a"]
    assert only(metadata={"a": {"b": [2]}}) == only(entities=["Ines"]) == only(max_importance=0) == ["b"]
    assert only(tags=["x", "z"]) == ["a", "b"]
    assert (
        only(kinds=["memory", "episode"], memory_kinds=["procedural"])
        == only(as_of="2022-01-01")
        == ["a", "c"]
    )
    assert only(after="2021-05-05", before="2023-06-01") == ["c"]
    assert only(as_of="2021-01-01") == ["a"]


def test_what_has_ended_is_found_only_as_of_its_time(api, no_model):
    api.post("memories", text="Lives in Porto", valid_from="2019-01-01", valid_to="2021-01-01")
    assert matched(api, "Porto") == matched(api, "Porto", as_of="2021-01-01") == []
    assert matched(api, "Porto", as_of="2020-01-01") == ["Lives in Porto"]


def test_neighbours_obey_the_filters(api):
    say(api, "chat", "Ana: Where did you hike?", occurred_at="2024-01-01")
    say(api, "chat", "Ben: Around Triglav", occurred_at="2024-02-01")
    assert (
        found(api, "hike", as_of="2024-01-15") == found(api, "hike", speaker="Ana") == ["Where did you hike?"]
    )


def test_a_private_memory_leaves_no_trace_in_anothers_search(api, bob):
    remember(api, "Meeting about budgets", "Lunch on Friday")
    before = bob.post("search", query="budget layoffs", explain=True)
    remember(api, "Layoffs follow the budget", "More layoffs", visibility="private")
    assert bob.post("search", query="budget layoffs", explain=True) == before
    assert matched(bob, "the") == []
    assert found(api, "budget layoffs")[0] == "Layoffs follow the budget"


def test_spaces_written_at_once_share_nothing(api):
    def fill(name):
        say(api.at(name), "chat", f"Ana: My locker code is in the {name} drawer", "Ben: Noted")

    at_once(fill, ["left", "right"])
    alone = api.at("left").post("search", query="locker code", explain=True)
    assert [result["space"] for result in alone["results"]] == ["left", "left"]
    remember(api.at("right"), *(f"locker {n}" for n in range(5)))
    assert api.at("left").post("search", query="locker code", explain=True) == alone
    api.at("right").delete("")
    assert api.at("left").post("search", query="locker code", explain=True) == alone
    assert found(api.at("right"), "locker") == []


def test_also_ranks_several_spaces_as_one(api, make_api):
    remember(api, "Likes long walks", "Asked about refunds once")
    remember(api.at("handbook"), "Refunds take five working days", "Offices close at six")
    results = api.post("search", query="how many days do refunds take", also=["handbook", "new", "main"])[
        "results"
    ]
    assert [(result["space"], result["text"][:7]) for result in results[:2]] == [
        ("handbook", "Refunds"),
        ("main", "Asked a"),
    ]
    assert len(results) == 4
    narrow = make_api("narrow", spaces=["main"], read_spaces=["handbook"])
    assert found(narrow, "refunds", also=["handbook"])
    assert error(narrow.post("search", query="x", also=["handbook", "other"], expect=403))[1] == "also.1"


def test_explain_gives_shares_that_add_up_and_weights_change_them(api):
    say(api, "chat", "Ana: I moved to Graz last week", "Ben: Nice", occurred_at="2023-05-10")
    answer = api.post("search", query="When did Ana move in May 2023?", explain=True, weights={"period": 1})
    first, plan = answer["results"][0], answer["plan"]
    assert first["score"] == pytest.approx(sum(first["signals"].values()), abs=1e-4)
    assert [first["signals"][name] for name in ("period", "speaker", "when")] == [
        1,
        signals.WEIGHTS["speaker"],
        signals.WEIGHTS["when"],
    ]
    assert plan["periods"] == [{"start": "2023-05-01T00:00:00Z", "end": "2023-06-01T00:00:00Z"}]
    assert plan["speaker"] == "Ana"


def test_newest_orders_what_is_related_by_time(api):
    for year, text in enumerate(["Tea, tea and more tea", "Bought some tea at a market", "Paid rent"], 2020):
        api.post("episodes", text=text, occurred_at=f"{year}-01-01")
    for mode in MODES:
        assert found(api, "tea", mode=mode, order="newest") == [
            "Bought some tea at a market",
            "Tea, tea and more tea",
        ]


def test_min_similarity_leaves_out_what_is_far(api):
    remember(api, "Has a cat called Miso", "Taxes are due in April")
    for mode in ("hybrid", "semantic"):
        assert len(found(api, "pet kitten", mode=mode)) == 2
        assert found(api, "pet kitten", mode=mode, min_similarity=0.25) == ["Has a cat called Miso"]


@pytest.mark.parametrize(
    ("body", "attr"),
    [
        ({"query": " "}, "query"),
        ({"limit": 201}, "limit"),
        ({"mode": "fuzzy"}, "mode"),
        ({"kinds": ["fact"]}, "kinds.0"),
        ({"weights": {"luck": 1}}, "weights.luck"),
        ({"also": list("abcde")}, "also"),
        ({"also": ["no spaces"]}, "also.0"),
        ({"after": "soon"}, "after"),
        ({"top_k": 3}, "top_k"),
    ],
)
def test_a_bad_request_names_its_field(api, body, attr):
    assert error(api.post("search", {"query": "tea"} | body, expect=400))[1] == attr


def test_a_long_text_is_found_anywhere_and_takes_one_place(api, monkeypatch):
    monkeypatch.setattr("search.ranking.scaling.SCALED_OVER", 6)
    filler = " ".join(f"Harbour crane {n} was inspected and greased." for n in range(200))
    api.post("episodes", text=f"{filler} The spare key is under the geranium. {filler}", metadata={"a": 1})
    remember(api, "A crane is a bird", "Grease the bike chain")
    drain()
    [first] = api.post("search", query="geranium", metadata={"a": 1})["results"]
    assert "under the geranium" in first["text"]
    assert (len(first["text"]) < 1000, first["metadata"]) == (True, {"a": 1})
    for mode in MODES:
        assert len(found(api, "harbour crane greased", mode=mode, limit=3)) == 3


def test_a_text_of_a_few_chunks_is_shown_whole(api, no_model):
    text = " ".join(f"Step {n} needs care." for n in range(70)) + " Then bake."
    remember(api, text)
    assert matched(api, "bake") == [text]


def test_a_search_takes_the_same_few_statements_however_much_it_finds(api, monkeypatch):
    monkeypatch.setenv("MEMORY_SEARCH_CACHE_MB", "0")
    say(api, "chat", *(f"Ana: tea number {n}" for n in range(15)))
    found(api, "tea")
    with CaptureQueriesContext(connection) as statements:
        assert len(found(api, "tea", limit=50)) == 15
    assert len([one for one in statements if "search_" in one["sql"]]) == 6
