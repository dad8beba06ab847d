import pytest

from core.models import Operation
from core.operations import feed, operation
from core.policy import change_settings
from tests.client import at_once, error, traces

CHANGES = "/api/v1/changes"

pytestmark = pytest.mark.usefixtures("no_model")


def follow(api, cursor=None, limit=3):
    found = []
    while True:
        page = api.get(CHANGES, limit=limit, **({"after": cursor} if cursor else {}))
        found, cursor = found + page["results"], page["cursor"]
        if len(page["results"]) < limit:
            return found, cursor


def test_the_feed_has_ids_and_no_text(api):
    _, cursor = follow(api)
    memory = api.post("memories", text="Likes quokkas")
    written = api.operation
    (entry,), cursor = follow(api, cursor)
    assert (entry["id"], entry["space"], entry["agent"]) == (written, "main", "alice")
    assert memory["id"] in entry["ids"]
    assert b"quokka" not in api.response.content
    assert follow(api, cursor)[0] == []


def test_the_feed_leaves_out_what_the_key_may_not_see(api, bob, outsider, monkeypatch):
    monkeypatch.setattr(feed, "_BATCH", 2)
    for n in range(5):
        bob.post("memories", text=f"Secret {n}", visibility="private")
    hidden, shared = bob.post("memories", [{"text": "Mine", "visibility": "private"}, {"text": "Ours"}])
    (entry,), _ = follow(api)
    assert (shared["id"] in entry["ids"], hidden["id"] in entry["ids"]) == (True, False)
    assert (len(follow(bob)[0]), follow(outsider)[0]) == (6, [])


def test_an_operation_that_commits_late_is_not_missed(api, actor, space):
    def overtake(_):
        api.at("other").post("episodes", text="Quick")
        return follow(api)

    with operation(actor, space):
        change_settings(actor, space, {"time_zone": "Asia/Tokyo"})
        ((early, cursor),) = at_once(overtake, [None])
    assert [entry["space"] for entry in early + follow(api, cursor)[0]] == ["other", "main"]


def test_parallel_readers_get_each_of_parallel_writes_once(api):
    def work(name):
        client, seen, cursor = api.at(name), [], None
        for n in range(5):
            client.post("episodes", text=f"Turn {n}")
            found, cursor = follow(client, cursor)
            seen += found
        return seen, cursor

    for seen, cursor in at_once(work, "abcd"):
        whole = seen + follow(api, cursor)[0]
        assert len({entry["id"] for entry in whole}) == len(whole) == Operation.objects.count()


def test_a_cursor_outlasts_the_erasure_of_the_newest_operations(api):
    api.post("episodes", text="One")
    _, cursor = follow(api)
    api.delete("")
    api.at("other").post("episodes", text="Two")
    assert [entry["space"] for entry in follow(api, cursor)[0]] == ["main", "other"]


def test_a_bad_or_expired_cursor_is_refused(api, wait):
    assert error(api.get(CHANGES, after="soon", expect=400))[1] == "after"
    _, cursor = follow(api)
    wait(days=31)
    assert error(api.get(CHANGES, after=cursor, expect=410))[0] == "cursor_expired"


def test_a_cursor_expires_with_the_operations_that_it_has_yet_to_give(api, wait):
    for text in ("One", "Two"):
        api.post("episodes", text=text)
    wait(days=20)
    behind, (_, caught_up) = api.get(CHANGES, limit=1)["cursor"], follow(api)
    wait(days=11)
    api.get(CHANGES, after=behind, expect=410)
    api.get(CHANGES, after=caught_up)
    assert len(follow(api, limit=1)[0]) == 2  # a new reader gets past what is about to be pruned


def test_the_erasure_of_a_space_comes_before_later_writes_to_its_name(api, make_api, outsider):
    api.post("episodes", text="One")
    api.delete("")
    episode = api.post("episodes", text="Two")
    for reader in (api, make_api("own", spaces=["main"]), make_api("some", spaces=[], read_spaces=["m*"])):
        erased, written = follow(reader, limit=1)[0]
        assert (erased["name"], erased["space"], erased["agent"]) == ("erase_space", "main", "alice")
        assert episode["id"] in written["ids"]
    assert follow(outsider)[0] == follow(make_api("others", spaces=["x*"]))[0] == []


def test_the_name_of_an_erased_space_is_kept_encrypted_and_expires(api, wait):
    api.at("marta@example.com").post("episodes", text="One")
    api.at("marta@example.com").delete("")
    assert ([entry["space"] for entry in follow(api)[0]], traces("marta")) == (["marta@example.com"], [])
    wait(days=31)
    feed.prune()
    assert follow(api)[0] == []
