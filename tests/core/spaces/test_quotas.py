import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from core.models import SpaceUsage
from tests.client import at_once, drain, error, traces
from tests.graph.transfer.moving import fetch

SPACES = "/api/v1/spaces"

pytestmark = pytest.mark.usefixtures("no_model")


def names(api, **params):
    return [space["name"] for space in api.list(SPACES, **params)]


def test_a_login_provider_s_id_names_a_space(api):
    user = api.at("auth0%7C5f7c8ec7")
    user.post("memories", text="Likes tea")
    user.post("jobs", name="decay")
    assert "/auth0%7C5f7c8ec7/jobs/" in user.response["Location"]
    assert names(api) == ["auth0|5f7c8ec7"]


def test_spaces_are_listed_by_prefix_label_and_age(api):
    for name, seats in (("u_b", 1), ("u_a", 5), ("ux", 9)):
        api.at(name).patch("", metadata={"plan": "free", "seats": seats})
    api.patch("")
    assert names(api, prefix="u_") == ["u_a", "u_b"]
    assert names(api, metadata='{"plan": "free", "seats": {"$gt": 1}}', order="newest") == ["ux", "u_a"]
    assert names(api, order="oldest", limit=1) == ["u_b"]
    assert error(api.get(SPACES, metadata="free", expect=400))[1] == "metadata"
    assert error(api.patch("", metadata={"a": "x" * 20_000}, expect=413))[1] == "metadata"


def test_erasing_a_person_takes_them_out_of_the_labels(api):
    api.patch("", metadata={"owner": "Quentin Zarb", "plan": "free"})
    person = api.post("entities", name="Quentin Zarb", type="person")
    api.post("erase", kind="entity", id=person["id"], include_mentions=True)
    assert (traces("Zarb"), api.get("")["metadata"]) == ([], {"plan": "free"})


def test_usage_is_that_of_what_the_key_sees(api, bob):
    api.post("episodes", text="ü" * 5000, session="s")
    api.post("relations", source="Petrel", type="serves", target="Halden")
    bob.post("memories", text="secret " * 1000, visibility="private")
    usage = api.list(SPACES, usage="true")[0]["usage"]
    assert usage["items"] == sum(api.get("")["counts"].values())
    assert 10_000 < usage["bytes"] < 10_500
    assert "usage" not in api.list(SPACES)[0]


def test_parallel_writes_stop_at_the_quota(api):
    api.patch("", max_items=3)
    at_once(lambda n: api.at("main").request("POST", "episodes", {"text": f"Turn {n}"}), range(6))
    assert api.get("")["counts"]["episode"] == 3
    refused = api.post("memories", text="More", headers={"Idempotency-Key": "k"}, expect=409)
    assert error(refused)[0] == "quota_exceeded"


def test_a_space_over_its_quotas_can_only_shrink(api):
    first, second, _ = api.post("memories", [{"text": f"{word} " * 200} for word in ("tea", "sea", "pea")])
    api.patch("", max_items=1, max_bytes=100)
    api.patch(f"memories/{first['id']}", text="tea " * 400, expect=409)
    api.patch(f"memories/{first['id']}", text="tea")
    api.delete(f"memories/{second['id']}")
    assert error(api.undo(expect=409))[0] == "quota_exceeded"
    api.post("erase", kind="memory", id=first["id"])
    api.patch("", max_items=None, max_bytes=None)
    api.post("memories", text="More")


def test_bytes_count_metadata_and_documents(api):
    api.patch("", max_bytes=2000)
    api.post("memories", text="Small")
    api.post("memories", text="Large", metadata={"a": "x" * 2000}, expect=409)
    assert api.request("PUT", "documents/state", {"a": "x" * 2000}).status_code == 409


def test_a_key_for_some_spaces_cannot_lift_a_quota(api, make_api):
    tenant = make_api("tenant", role="admin", spaces=["main"])
    api.patch("", max_items=5)
    tenant.undo(api.operation, expect=403)
    assert error(tenant.patch("", max_items=None, expect=403))[1] == "max_items"
    tenant.patch("", metadata={"plan": "gold"})
    tenant.delete("")
    assert (api.get("")["max_items"], api.get("")["metadata"]) == (5, {})
    api.delete("")
    assert names(api) == []


def test_an_archive_neither_lifts_nor_passes_a_quota(api, make_api):
    source = api.at("source")
    source.patch("", max_items=100)
    source.post("episodes", [{"text": "One"}, {"text": "Two"}])
    archive = fetch(source, "archive")
    tenant = make_api("tenant", role="admin", spaces=["main"])
    for most, status in ((1, 409), (2, 200)):
        api.patch("", max_items=most)
        answer = tenant.request("POST", "import", archive, content_type="application/octet-stream")
        assert (answer.status_code, api.get("")["max_items"]) == (status, most), answer.content


def test_metadata_over_the_limit_is_refused(api):
    refused = api.post("memories", text="Tea", metadata={"a": "x" * 2**22}, expect=413)
    assert "MEMORY_MAX_METADATA_BYTES" in refused["errors"][0]["detail"]


def test_the_running_total_equals_the_measured_usage_after_each_write(api):
    def agree(answer):
        total, reader = SpaceUsage.objects.get(), api.at("main")
        items = total.items + reader.get("")["counts"]["community"]
        assert reader.list(SPACES, usage="true")[0]["usage"] == {"items": items, "bytes": total.bytes}
        return answer

    episode = api.post("episodes", text="Marta Quill sails to Halden", session="s")
    agree(api.patch("", max_items=1000))
    memory = agree(api.post("memories", text="Tëa", tags=["a b", "c"], metadata={"tiny": 1e-7, "n": None}))
    agree(api.patch(f"memories/{memory['id']}", text="Green tea", tags=[]))
    agree(api.delete(f"memories/{memory['id']}"))
    agree(api.undo())
    agree(api.post("relations", source="Petrel", type="serves", target="Halden"))
    petrel = agree(api.post("entities", name="Petrel", type="ship", observations=["Is blue"]))
    agree(api.undo())
    agree(api.request("PUT", "documents/state", {"a": [1, "ü"]}))
    agree(drain())
    agree(api.run_job("communities"))
    agree(api.post("erase", kind="episode", id=episode["id"]))
    api.patch("", max_items=None)
    api.request("DELETE", f"entities/{petrel['id']}")
    api.post("episodes", text="Written without a quota")
    agree(api.patch("", max_bytes=10**6))


def test_a_write_under_a_quota_does_not_measure_the_space(api):
    api.patch("", max_items=1, max_bytes=10**6)
    with CaptureQueriesContext(connection) as queries:
        for status in (201, 409):
            api.post("episodes", text="One", expect=status)
    sums = [query["sql"] for query in queries if "octet_length" in query["sql"]]
    assert sums
    assert all(sql.count("SUM(") == sql.count('"operation_id" =') for sql in sums)


@pytest.mark.parametrize("headers", [{}, {"Prefer": "respond-async"}])
def test_a_dry_run_of_an_import_creates_no_space(api, headers):
    file, sent = {"entities": [{"name": "Petrel"}]}, headers | {"Idempotency-Key": "k"}
    answer = api.request("POST", "import", file, params={"dry_run": "true"}, headers=sent)
    assert (answer.status_code, names(api)) == (200, [])
