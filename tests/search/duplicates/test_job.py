import pytest

from core import jobs
from core.jobs import runner, schedule
from core.models import Job, Review
from search.duplicates import detection, store
from search.duplicates.matcher import Matcher
from search.duplicates.models import Profile
from tests.client import error


def create(api, *names, **fields):
    return api.post("entities", [{"name": name, "type": "person", **fields} for name in names])


def find(api, **fields):
    job = api.run_job("duplicates", **fields)
    assert job["status"] == "done", job["error"]
    return job["result"]


def waiting(api):
    return api.list("reviews", kind="duplicate", status="open")


def pairs(api):
    return sorted(tuple(subject["label"] for subject in review["subjects"]) for review in waiting(api))


def names(api):
    return [row["name"] for row in api.list("entities")]


def test_a_review_shows_the_score_its_parts_and_reasons(api):
    create(api, "José Núñez", observations=["Plays the cello"], tags=["music"])
    create(api, "jose nunez", observations=["Plays cello"], tags=["music", "madrid"])
    create(api, "Maria Lopez")
    api.post(
        "relations", [{"source": s, "type": "in", "target": "Trio"} for s in ("José Núñez", "jose nunez")]
    )

    assert find(api) == {"entities": 3, "compared": 3, "proposed": 1, "withdrawn": 0, "merged": 0}

    (review,) = waiting(api)
    parts = review["details"]["parts"]
    assert review["score"] > 0.95
    assert 0.5 < parts.pop("observations") < 1
    assert parts == {"name": 1, "type": 1, "tags": 0.5, "neighbours": 1}
    assert "accents" in review["reasons"][0]
    assert "They share 1 neighbour." in review["reasons"]
    assert len(names(api)) == 3


def test_placeholders_archived_and_linked_entities_are_left_out(api, outsider):
    create(outsider, "ADA LOVELACE")
    _, archived, *_ = create(api, "Ada Lovelace", "ada lovelace", "Acme", "Acme Ltd", "Tom Hale")
    create(api, "tom hale", parent="Tom Hale")
    api.post(f"entities/{archived['id']}/archive")
    api.post("relations", source="Acme", type="owns", target="Acme Ltd")
    api.post("relations", source="Acme", type="pays", target="Ada  Lovelace.")
    find(api)
    assert pairs(api) == []


def test_only_what_changed_is_compared_again(api):
    first, *_ = create(api, "Ada Lovelace", "Alan Turing", "Grace Hopper")
    assert [find(api)["compared"], find(api)["compared"]] == [3, 0]
    create(api, "Lovelace, Ada")
    assert find(api)["compared"] == 1
    assert pairs(api) == [("Ada Lovelace", "Lovelace, Ada")]
    api.post("observations", entity="Alan Turing", text="Runs")
    observing = api.operation
    assert find(api)["compared"] == 1
    api.undo(observing)
    assert find(api)["compared"] == 1
    api.patch(f"entities/{first['id']}", name="Charles Babbage")
    assert (find(api)["withdrawn"], pairs(api)) == (1, [])
    assert find(api, options={"full": True})["compared"] == 4


def test_a_few_changes_reuse_what_was_learnt_of_the_space(api, monkeypatch):
    create(api, *(f"Pier {number}" for number in range(20)))
    find(api)
    lessons, learn = [], Matcher.learn
    monkeypatch.setattr(Matcher, "learn", lambda matcher: lessons.append(1) or learn(matcher))
    create(api, "pier #7", "Ada")
    find(api)
    assert (lessons, pairs(api)) == ([], [("Pier 7", "pier #7")])
    create(api, "Alan")
    find(api)
    assert lessons == [1]


def test_the_threshold_is_an_option_and_a_setting(api):
    create(api, "Jon Smith", "John Smith")
    find(api, options={"threshold": 0.95})
    assert pairs(api) == []
    find(api)
    assert len(pairs(api)) == 1
    api.patch("", duplicate_threshold=0.95)
    find(api)
    assert pairs(api) == []
    refusal = api.post("jobs", name="duplicates", options={"threshold": 2}, expect=400)
    assert error(refusal) == ("max_value", "options.threshold")


def test_a_dry_run_lists_pairs_and_stores_nothing(api):
    api.patch("", auto_merge_threshold=0.9)
    create(api, "Acme Ltd", "ACME Ltd.", "Jon Smith", "John Smith")
    result = find(api, dry_run=True)
    assert [([one["name"] for one in pair["entities"]], pair["merge"]) for pair in result["pairs"]] == [
        (["Acme Ltd", "ACME Ltd."], True),
        (["Jon Smith", "John Smith"], False),
    ]
    assert (Review.objects.count(), Profile.objects.count(), len(names(api))) == (0, 0, 4)
    assert find(api) | {"pairs": result["pairs"]} == result


def test_accepting_merges_with_a_choice_of_survivor_and_name(api):
    _, second = create(api, "Acme", "Acme Ltd")
    find(api)
    accept = f"reviews/{waiting(api)[0]['id']}/accept"
    assert error(api.post(accept, survivor="Other", expect=400)) == ("invalid_choice", "survivor")

    assert api.post(accept, survivor=second["id"], name="Acme Limited")["status"] == "accepted"
    accepting = api.operation
    assert [(row["id"], row["name"]) for row in api.list("entities")] == [(second["id"], "Acme Limited")]
    api.undo(accepting)
    assert pairs(api) == [("Acme", "Acme Ltd")]


def test_other_reviews_follow_a_merge(api):
    create(api, "Ada Lovelace", "ada lovelace", "Lovelace, Ada")
    find(api)
    api.post("entities/merge", entities=["ada lovelace", "Ada Lovelace"], name="Ada King")
    (review,) = waiting(api)
    assert (pairs(api), review["stale"]) == ([("Ada King", "Lovelace, Ada")], None)
    find(api)
    api.post(f"reviews/{review['id']}/accept")
    assert names(api) == ["Ada King"]


def test_a_review_of_a_renamed_entity_is_stale(api):
    first, _ = create(api, "Acme", "ACME")
    find(api)
    api.patch(f"entities/{first['id']}", name="Zenith")
    assert error(api.post(f"reviews/{waiting(api)[0]['id']}/accept", expect=409))[0] == "stale_review"


def test_a_rejected_pair_stays_rejected(api):
    create(api, "Ada Lovelace", "ada lovelace")
    find(api)
    api.post(f"reviews/{waiting(api)[0]['id']}/reject")
    api.post("observations", entity="ada lovelace", text="Writes")
    create(api, "A. King")
    api.patch("", auto_merge_threshold=0.5)
    find(api, options={"full": True})
    assert (pairs(api), len(names(api))) == ([], 3)

    api.post("entities/merge", entities=["A. King", "ada lovelace"], name="ADA LOVELACE")
    find(api)
    assert (pairs(api), len(names(api))) == ([], 2)


def test_no_job_merges_names_that_may_be_two_things(api):
    api.patch("", auto_merge_threshold=0)
    same = {"observations": ["Opened in spring", "Is painted blue and stands by the harbour"], "tags": ["x"]}
    apart = ["Pier 7", "Pier 8", "QX410", "QX411", "Oman", "Roman", "Daniel Smith", "Danielle Smith"]
    create(api, *apart, "Georgia", "Mercury", "Acme", "Acme Ltd", "Acme GmbH", **same)
    create(api, "Georgia (country)", "mercury", type="place", **same)
    assert find(api)["merged"] == 0
    assert len(names(api)) == 15
    assert not {("Pier 7", "Pier 8"), ("QX410", "QX411"), ("Georgia", "Georgia (country)")} & set(pairs(api))


def test_an_automatic_merge_that_was_undone_is_left_to_a_person(api):
    create(api, "Acme Ltd", "ACME Ltd.", "acme limited")
    assert find(api)["merged"] == 0
    api.patch("", auto_merge_threshold=0.9)
    job = api.run_job("duplicates")
    assert (job["result"]["merged"], names(api), pairs(api)) == (2, ["Acme Ltd"], [])

    api.post(f"jobs/{job['id']}/undo")
    assert (find(api)["merged"], len(names(api)), len(pairs(api))) == (0, 3, 3)


def test_a_cancelled_run_keeps_its_batches_and_the_next_goes_on(api, monkeypatch):
    create(api, "Ada Lovelace", "ada lovelace", "Alan Turing", "alan turing")
    monkeypatch.setattr(detection, "_BATCH", 2)
    job = api.post("jobs", name="duplicates")
    write = detection._Search._write

    def write_then_cancel(*arguments):
        write(*arguments)
        api.post(f"jobs/{job['id']}/cancel")

    with monkeypatch.context() as patch:
        patch.setattr(detection._Search, "_write", write_then_cancel)
        runner.run_job(job["id"])
    assert (api.get(f"jobs/{job['id']}")["status"], len(pairs(api))) == ("cancelled", 1)
    assert (find(api)["compared"], len(pairs(api))) == (2, 2)


@pytest.mark.parametrize("erase", [False, True])
def test_an_entity_that_changes_during_a_run_waits_for_the_next(api, monkeypatch, erase):
    api.patch("", auto_merge_threshold=0.9)
    first, _ = create(api, "Acme", "ACME")
    read = store.records

    def read_then_change(ids):
        found = read(ids)
        if erase:
            api.post("erase", kind="entity", id=first["id"])
        else:
            api.patch(f"entities/{first['id']}", name="Zenith")
        return found

    monkeypatch.setattr(store, "records", read_then_change)
    result = find(api)
    assert (result["proposed"], result["merged"], Profile.objects.count()) == (0, 0, 1)


def test_erasing_an_observation_drops_the_features_made_of_it(api):
    first, second = create(api, "Ada", "Alan", observations=["secret", "other"])
    find(api)
    api.delete(f"observations/{second['observation_ids'][0]}")
    for entity in (first, second):
        api.post("erase", kind="observation", id=entity["observation_ids"][0])
    assert Profile.objects.count() == 0


def test_beat_runs_it_where_something_changed(api):
    assert "job:duplicates" in schedule.intervals()
    create(api, "Acme", "ACME")
    for _ in range(2):
        jobs.start_scheduled("duplicates")
        for id in runner.waiting().values_list("id", flat=True):
            runner.run_job(id)
    assert (Job.objects.filter(name="duplicates").count(), len(pairs(api))) == (1, 1)


def test_an_accepted_review_still_names_the_absorbed_entity(api):
    create(api, "José Núñez", "jose nunez")
    find(api)
    api.post(f"reviews/{waiting(api)[0]['id']}/accept")

    (review,) = api.list("reviews", status="accepted")
    assert {subject["label"] for subject in review["subjects"]} == {"José Núñez", "jose nunez"}
