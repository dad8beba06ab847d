import re
from datetime import timedelta
from functools import cache
from types import SimpleNamespace

import pytest
from django.utils import timezone
from drf_spectacular.generators import SchemaGenerator

from core.access import keys, rates
from core.errors import Invalid, RateLimited
from core.ids import new_id
from core.models import Key, KeyUse
from tests.client import Api, error

# The only routes other than GET that the role read may call, and those that need admin.
READING = re.compile(r"/(search|recall|ask|feedback|verify|suggest|forget)$")
ADMINISTERING = re.compile(r"(PATCH|DELETE) .*/main$|POST .*/(erase|jobs|accept|reject)$")


@cache
def routes():
    paths = SchemaGenerator().get_schema(public=True)["paths"]
    return [
        (method.upper(), re.sub(r"{\w+}", "x", path.replace("{space}", "main")), operation["x-role"])
        for path, methods in paths.items()
        for method, operation in methods.items()
    ]


def test_every_route_refuses_a_missing_key_another_space_and_too_low_a_role(make_api, outsider, space):
    reader, writer = make_api("reader", role="read"), make_api("writer")
    guest = make_api("guest", role="admin", spaces=["elsewhere"], read_spaces=["main"])
    assert len(routes()) > 25
    for method, path, role in routes():
        route = f"{method} {path}"

        def status(client, method=method, path=path):
            return client.request(method, path, {}).status_code

        assert status(Api(None, "main")) == 401, route
        assert status(Api("mp_wrong", "main")) == 401, route
        if "/spaces/main" in path:
            assert status(outsider) == 403, route
        if path.startswith("/api/v1/keys"):  # they belong to no space
            assert status(reader) == status(writer) == 403, route
        elif method != "GET" and not READING.search(path):
            assert status(reader) == status(guest) == 403, route
        else:
            assert status(reader) in (200, 400, 404), route
        if role == "admin" or ADMINISTERING.match(route):
            assert status(writer) == 403, route


def test_a_refusal_does_not_tell_whether_the_space_exists(api, outsider):
    api.post("memories", text="A secret")
    assert error(outsider.at("main").get("", expect=403)) == error(outsider.at("nothing").get("", expect=403))


def test_an_id_from_another_space_is_not_found(api, outsider):
    path = f"episodes/{api.post('episodes', text='Ours')['id']}"
    operation = api.operation
    outsider.post("episodes", text="Theirs")

    outsider.get(path, expect=404)
    outsider.patch(path, tags=["x"], expect=404)
    outsider.delete(path, expect=404)
    outsider.undo(operation, expect=404)
    outsider.get("episodes/not-an-id", expect=404)


def test_only_a_hash_of_a_key_is_kept(api):
    assert api.key not in str(list(Key.objects.values()))
    assert api.get("/api/v1/me") | {"agent": "alice", "role": "admin", "spaces": ["*"]} == api.response.json()
    assert KeyUse.objects.count() == 1


def test_expired_and_revoked_keys_are_refused(make_api):
    expired = make_api("old", expires_at=timezone.now() - timedelta(seconds=1))
    revoked = make_api("gone")
    keys.revoke(Key.objects.filter(agent__name="gone"))

    assert "expired" in expired.get("", expect=401)["errors"][0]["detail"]
    assert "revoked" in revoked.get("", expect=401)["errors"][0]["detail"]


@pytest.mark.parametrize("bad", [{"trust": 2}, {"trust": float("nan")}, {"role": "root"}])
def test_a_key_is_not_issued_on_bad_terms(db, bad):
    with pytest.raises(Invalid):
        keys.issue_key("someone", **bad)
    assert not Key.objects.exists()


def test_a_key_lists_just_the_spaces_that_its_globs_match(api, make_api):
    for name in ("user-1", "user-22", "a.b@x.org", "aXb@x.org", "company", "t-1-prod", "t-1-dev"):
        api.at(name).patch("")
    limited = make_api("limited", spaces=["user-?", "a.b@*", "t-*-p*"], read_spaces=["[bc]ompany"])

    names = [space["name"] for space in limited.list("/api/v1/spaces")]
    assert names == ["a.b@x.org", "company", "t-1-prod", "user-1"]


def test_too_many_requests_get_429(api, bob, monkeypatch):
    monkeypatch.setenv("MEMORY_MAX_REQUESTS_PER_MINUTE", "2")
    # The count starts again each minute, which may happen once among these.
    refused = [answer for _ in range(6) if (answer := api.request("GET", "")).status_code == 429]

    assert 1 <= int(refused[0]["Retry-After"]) <= 60
    assert "MEMORY_MAX_REQUESTS_PER_MINUTE=2" in refused[0].json()["errors"][0]["detail"]
    bob.get("")


def test_requests_that_are_counted_in_batches_still_meet_the_limit_exactly(monkeypatch):
    monkeypatch.setenv("MEMORY_MAX_REQUESTS_PER_MINUTE", "105")
    monkeypatch.setattr(rates, "time", SimpleNamespace(time=lambda: 1_000_000.0))
    key = new_id()
    for _ in range(105):
        rates.count_request(key)
    with pytest.raises(RateLimited):
        rates.count_request(key)
