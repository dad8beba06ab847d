import random
from itertools import permutations

import pytest

from agents.memories import timeline
from agents.memories.periods import STRATEGIES
from agents.models import Memory
from core.operations import rehearsal
from tests.client import drain, error

COFFEE = {"text": "Drinks coffee", "key": "drink", "valid_from": "2023-01-01"}
TEA = {"text": "Gave up coffee for tea", "key": "drink", "valid_from": "2025-01-01"}


def texts(api, path="memories", **filters):
    return [memory["text"] for memory in api.list(path, **filters)]


def found(api, query, **filters):
    results = api.post("search", query=query, mode="keyword", kinds=["memory"], **filters)["results"]
    return [result["text"] for result in results]


@pytest.mark.parametrize("items", [(COFFEE, TEA), (TEA, COFFEE)])
def test_a_later_value_of_a_key_ends_the_earlier_in_either_order(api, items):
    written = {item["text"]: api.post("memories", item) for item in items}

    assert texts(api) == found(api, "coffee") == [TEA["text"]]
    assert texts(api, as_of="2024-01-01") == found(api, "coffee", as_of="2024-01-01") == [COFFEE["text"]]
    assert texts(api, as_of="2022-01-01") == []
    for memory in written.values():
        coffee, tea = api.list(f"memories/{memory['id']}/history")
        assert (coffee["status"], coffee["valid_to"], coffee["stated_valid_to"], coffee["superseded_by"]) == (
            "superseded",
            "2025-01-01T00:00:00Z",
            None,
            tea["id"],
        )
    assert written[COFFEE["text"]]["status"] == ("active" if items[0] is COFFEE else "superseded")


def test_a_recall_as_of_a_date_holds_nothing_later(api):
    api.post("memories", [COFFEE, TEA, {"text": "Bought a coffee grinder", "valid_from": "2024-06-01"}])
    for day, text in (("2024-02-28", "More coffee, please"), ("2024-03-02", "No more coffee")):
        api.post("episodes", text=text, session="s", occurred_at=day)

    recalled = api.post("recall", query="coffee", as_of="2024-03-01")
    assert {item["text"] for item in recalled["items"]} == {"Drinks coffee", "More coffee, please"}


@pytest.mark.parametrize("link", ["key", "supersedes"])
@pytest.mark.parametrize("removal", ["delete", "archive", "undo", "erase", "unlink"])
def test_removing_the_later_value_reopens_the_earlier(api, link, removal):
    keyed = {"key": "drink" if link == "key" else None}
    coffee = api.post("memories", COFFEE | keyed)
    tea = api.post("memories", TEA | keyed | ({"supersedes": coffee["id"]} if link == "supersedes" else {}))
    writing, path = api.operation, f"memories/{tea['id']}"
    assert COFFEE["text"] not in texts(api)

    {
        "delete": lambda: api.delete(path),
        "archive": lambda: api.post(f"{path}/archive"),
        "undo": lambda: api.undo(writing),
        "erase": lambda: api.post("erase", kind="memory", id=tea["id"]),
        "unlink": lambda: api.patch(path, **{link: None}),
    }[removal]()
    removing = api.operation
    assert COFFEE["text"] in texts(api)
    assert COFFEE["text"] in found(api, "drinks")
    if removal != "erase":
        api.undo(removing)
        assert texts(api) == found(api, "coffee") == [TEA["text"]]


def test_a_value_that_comes_back_is_a_new_period(api):
    values = [{"text": text, "key": "drink"} for text in ("Coffee", "Tea", "Coffee", "Coffee")]
    for value in values:
        api.post("memories", value)
    batch = api.at("batch")
    assert [memory["created"] for memory in batch.post("memories", values)] == [True, True, True, False]
    for client in (api, batch):
        assert (texts(client), texts(client, status="superseded")) == (["Coffee"], ["Coffee", "Tea"])


def test_a_future_value_waits_for_its_time(api):
    api.post("memories", COFFEE)
    assert api.post("memories", TEA | {"valid_from": "2999-01-01"})["status"] == "pending"
    assert (texts(api), texts(api, as_of="3000-01-01")) == ([COFFEE["text"]], [TEA["text"]])


def test_a_correction_dated_before_what_it_supersedes_holds(api):
    wrong = api.post("memories", TEA)
    api.post("memories", COFFEE | {"supersedes": wrong["id"]})
    assert texts(api) == [COFFEE["text"]]


def test_supersedes_needs_a_visible_memory_and_no_cycle(api, bob):
    secret = bob.post("memories", text="Secret", visibility="private")
    first = api.post("memories", text="First")
    second = api.post("memories", text="Second", supersedes=first["id"])

    for id in (secret["id"], "x"):
        assert error(api.post("memories", text="x", supersedes=id, expect=400))[0] == "does_not_exist"
    for memory in (first, second):
        answer = api.patch(f"memories/{first['id']}", supersedes=memory["id"], expect=400)
        assert error(answer) == ("cycle_detected", "supersedes")
    assert texts(api, f"memories/{first['id']}/history") == ["First", "Second"]


def test_a_private_memory_never_ends_or_shows_through_a_shared_one(api, bob):
    coffee = bob.post("memories", COFFEE)
    writing = bob.operation
    refused = api.post("memories", TEA | {"visibility": "private", "supersedes": coffee["id"]}, expect=400)
    assert error(refused)[1] == "supersedes"
    tea = api.post("memories", TEA | {"visibility": "private"})
    unchanged = coffee | {"effective_importance": 0}
    assert coffee | bob.get(f"memories/{coffee['id']}") | {"effective_importance": 0} == unchanged
    assert texts(bob, f"memories/{coffee['id']}/history") == [COFFEE["text"]]
    bob.undo(writing)

    bob.post("memories", text="Juice", key="drink")
    assert api.get(f"memories/{tea['id']}")["status"] == "active"
    water = api.post("memories", text="Water", key="drink", supersedes=tea["id"], visibility="shared")
    assert texts(api) == ["Water"]
    assert (water["supersedes"], bob.get(f"memories/{water['id']}")["supersedes"]) == (tea["id"], None)


@pytest.mark.parametrize(
    ("strategy", "holding"),
    [
        ("most_recent", ["latest"]),
        ("highest_confidence", ["sure"]),
        ("most_confirmations", ["confirmed"]),
        ("trusted_agent", ["trusted"]),
        ("merge_all", ["confirmed", "latest", "sure", "trusted"]),
        ("review", ["confirmed", "latest", "sure", "trusted"]),
    ],
)
def test_the_strategy_decides_between_agents_and_the_losers_stay_in_history(api, make_api, strategy, holding):
    api.patch("", conflict_strategy=strategy)
    for year, name in enumerate(["sure", "confirmed", "trusted", "latest"], 2020):
        client = make_api(name, trust=0.9 if name == "trusted" else 0.5)
        memory = client.post(
            "memories",
            text=name,
            key="k",
            valid_from=f"{year}-01-01",
            confidence=0.9 if name == "sure" else 0.5,
        )
        if name == "confirmed":
            api.post(f"memories/{memory['id']}/confirm")

    assert sorted(texts(api)) == holding
    assert len(api.list(f"memories/{memory['id']}/history")) == 4
    assert len(api.list("reviews")) == (6 if strategy == "review" else 0)
    api.patch("", conflict_strategy="most_recent")
    assert (texts(api), api.list("reviews")) == (["latest"], [])


def test_an_agent_may_change_its_own_mind_under_any_strategy(api):
    for strategy in STRATEGIES:
        client = api.at(strategy)
        client.patch("", conflict_strategy=strategy)
        client.post("memories", [COFFEE | {"confidence": 1}, TEA | {"confidence": 0.1}])
        assert (texts(client), client.list("reviews")) == ([TEA["text"]], [])


def test_repeats_are_votes_for_a_value_that_lost(api, bob, make_api):
    api.patch("", conflict_strategy="most_confirmations")
    make_api("dan").post(f"memories/{api.post('memories', text='Blue', key='colour')['id']}/confirm")
    assert bob.post("memories", text="Red", key="colour")["status"] == "superseded"
    assert make_api("carol").post("memories", text="Red", key="colour", expect=200)["status"] == "active"
    assert texts(api) == ["Red"]


def test_every_order_of_arrival_gives_the_same_periods(api, bob):
    said = [(api, "A", 2019, 0.9), (bob, "B", 2020, 0.2), (api, "C", 2021, 0.3), (bob, "D", 2022, 0.4)]
    outcomes = set()
    api.patch("", conflict_strategy="highest_confidence")
    for number, order in enumerate(random.Random(1).sample(list(permutations(said)), 8)):
        for client, text, year, confidence in order:
            client.post(
                "memories", text=text, key=str(number), valid_from=f"{year}-01-01", confidence=confidence
            )
        memories = api.list("memories", key=str(number), status="all")
        outcomes.add(tuple(sorted((m["text"], (m["valid_to"] or "")[:4]) for m in memories)))
    assert outcomes == {(("A", "2021"), ("B", "2020"), ("C", "2022"), ("D", ""))}


@pytest.mark.parametrize("strategy", ["most_recent", "most_confirmations", "review"])
def test_after_any_changes_the_stored_ends_are_those_of_a_full_rebuild(api, bob, actor, space, strategy):
    chance, ids, operations = random.Random(strategy), [], []
    api.patch("", conflict_strategy=strategy)

    def fields():
        return {
            "key": chance.choice(["a", "a", "b", None]),
            "valid_from": f"{chance.randint(2015, 2020)}-01-01",
            "valid_to": chance.choice([None, None, "2021-01-01"]),
            "visibility": chance.choice(["shared", "shared", "private"]),
            "supersedes": chance.choice([None, None, *ids[-2:]]),
        }

    def session():
        name = chance.choice([None, None, "monday", "friday"])
        return {"kind": "working", "session": name} if name else {}

    def ends():
        return set(Memory.objects.values_list("id", "ends_at", "superseded_by"))

    for step in range(50):
        client, path = chance.choice([api, bob]), f"memories/{chance.choice(ids or ['none'])}"
        request = chance.choice(
            [("POST", "memories", fields() | session() | {"text": str(step)})] * 4
            + [("PATCH", path, dict([chance.choice(list(fields().items()))]))] * 2
            + [("POST", f"{path}/{verb}") for verb in ("archive", "restore", "confirm")]
            + [("DELETE", path), ("POST", f"operations/{chance.choice(operations[-3:] or ['none'])}/undo")]
        )
        answer = client.request(*request)
        assert answer.status_code < 500
        ids += [answer.json()["id"]] if answer.status_code == 201 else []
        operations += [client.operation] if "Operation-Id" in answer else []
        stored = ends()
        with rehearsal(actor, space, "check") as op:
            Memory.objects.update(ends_at=None, superseded_by=None)
            timeline._rebuild(op, ids, ["a", "b"])
            assert ends() == stored, request


@pytest.mark.parametrize("order", list(permutations(range(3))))
@pytest.mark.parametrize("by_episode", [False, True])
def test_an_undated_repeat_keeps_its_place_whenever_older_values_arrive(api, order, by_episode):
    again = {"text": COFFEE["text"], "key": "drink"}
    if by_episode:
        again["episodes"] = [api.post("episodes", text="Back on coffee", occurred_at="2025-06-01")["id"]]
    for at in order:
        api.post("memories", (COFFEE, TEA, again)[at])

    assert texts(api) == texts(api, as_of="2024-01-01") == [COFFEE["text"]]
    assert texts(api, as_of="2025-02-01") == [TEA["text"]]


def test_a_memory_that_supersedes_a_keyed_one_is_ended_by_the_next_value(api):
    red = api.post("memories", text="The car is red", key="car")
    assert api.post("memories", text="The car is blue", supersedes=red["id"])["key"] == "car"
    api.post("memories", text="The car is green", key="car")

    assert texts(api) == ["The car is green"]


@pytest.mark.parametrize("first", ["list", "search", "worker"])
def test_when_a_temporary_value_expires_the_one_before_it_holds_again(api, wait, first):
    api.post("memories", text="Sits in room 4", key="desk")
    api.post("memories", text="Sits in the annex", key="desk", ttl_seconds=600)
    assert texts(api) == ["Sits in the annex"]
    wait(minutes=11)
    if first == "worker":
        drain()
        assert api.list("operations")[0]["name"] == "expire"
    assert (found(api, "sits") if first == "search" else texts(api)) == ["Sits in room 4"]


def test_a_memory_that_was_superseded_by_name_stays_so_when_its_correction_expires(api, wait):
    wrong = api.post("memories", text="Sits in room 4", key="desk")
    api.post("memories", text="Sits in the annex", supersedes=wrong["id"], ttl_seconds=600)
    wait(minutes=11)
    drain()
    assert texts(api) == []


@pytest.mark.parametrize("visibility", ["private", "shared"])
def test_a_working_memory_s_key_is_its_session_s_own(api, visibility):
    note = {"key": "task", "kind": "working", "visibility": visibility}
    for session, text in (("a", "Order 1"), ("b", "Order 2"), ("b", "Order 3")):
        last = api.post("memories", note | {"text": text, "session": session})
    assert texts(api) == ["Order 1", "Order 3"]
    api.post(f"memories/{last['id']}/promote")
    assert texts(api) == ["Order 3"]


def test_restoring_a_superseded_memory_says_why_it_cannot_hold(api):
    old, _ = api.post("memories", [COFFEE, TEA])
    assert error(api.post(f"memories/{old['id']}/restore", expect=409))[0] == "memory_superseded"
