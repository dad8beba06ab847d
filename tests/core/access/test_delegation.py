from datetime import timedelta
from fnmatch import fnmatchcase
from itertools import product

import pytest
from django.utils import timezone

from core.access.delegation import covers, make_key, revoke_with_descendants
from core.errors import Unauthenticated
from core.models import Key
from tests.client import Api, error, traces

KEYS = "/api/v1/keys"


def made(maker, agent, **fields):
    return Api(maker.post(KEYS, agent=agent, **fields)["key"], "main")


def test_a_key_works_in_its_space_until_it_is_revoked(api):
    issued = api.post(KEYS, agent="ann", spaces=["auth0|5f7c8ec7"], expect=201)
    ann = Api(issued["key"], "auth0%7C5f7c8ec7")
    ann.post("memories", text="Likes tea")
    ann.at("main").get("memories", expect=403)
    (listed,) = api.list(KEYS, agent="ann")
    assert (listed["id"], "key" in listed, bool(listed["last_used_at"])) == (issued["id"], False, True)
    assert traces(issued["key"]) == []

    api.delete(f"{KEYS}/{issued['id']}")
    ann.get("memories", expect=401)


def test_keys_need_the_role_admin(make_api):
    writer = make_api("writer")
    writer.get(KEYS, expect=403)
    writer.post(KEYS, agent="ann", expect=403)


def test_a_key_gives_no_further_spaces(make_api):
    tenant = make_api("tenant", role="admin", spaces=["a-*"], read_spaces=["docs"])
    for attr, glob in [("spaces", "*"), ("spaces", "a*"), ("spaces", "docs"), ("read_spaces", "b")]:
        assert error(tenant.post(KEYS, {"agent": "ann", attr: [glob]}, expect=403))[1] == attr
    assert tenant.post(KEYS, agent="ann")["spaces"] == ["a-*"]
    assert tenant.post(KEYS, agent="ann", read_spaces=["docs", "a-1*"])["spaces"] == []
    tenant.post(KEYS, agent="ann", role="read", spaces=["docs"])


def test_a_covered_glob_matches_no_further_name():
    def words(parts, longest):
        return ["".join(word) for size in range(1, longest + 1) for word in product(parts, repeat=size)]

    names = words("ab", 4)
    matched = {
        glob: {name for name in names if fnmatchcase(name, glob)}
        for glob in words(["a", "b", "*", "?", "[ab]"], 3)
    }
    wider = [pair for pair in product(matched, matched) if not matched[pair[1]] <= matched[pair[0]]]
    assert [pair for pair in wider if covers(*pair)] == []


def test_a_key_lasts_no_longer_than_its_maker(make_api):
    end = timezone.now() + timedelta(days=1)
    brief = make_api("brief", role="admin", expires_at=end)
    assert brief.post(KEYS, agent="ann")["expires_at"] == brief.get("/api/v1/me")["expires_at"]
    assert error(brief.post(KEYS, agent="ann", expires_at="2999-01-01", expect=403))[1] == "expires_at"


@pytest.mark.parametrize(
    "bad", [{"agent": "a" * 201}, {"role": "root"}, {"spaces": ["a b"]}, {"expires_at": "2001-01-01"}]
)
def test_bad_input_is_named(api, bad):
    assert error(api.post(KEYS, {"agent": "ann"} | bad, expect=400))[1].split(".")[0] in bad


def test_nobody_manages_the_keys_of_an_agent_that_another_made(api, bob):
    issued = api.post(KEYS, agent="ann")
    for agent in ("ann", "alice"):
        assert error(bob.post(KEYS, agent=agent, expect=403))[1] == "agent"
    assert bob.list(KEYS) == []
    bob.delete(f"{KEYS}/{issued['id']}", expect=404)


def test_a_maker_manages_its_whole_line_within_its_spaces(api, make_api):
    made(made(api, "tenant", role="admin"), "ann", spaces=["a-1"])
    assert [key["agent"] for key in api.list(KEYS)].count("ann") == 1
    assert [key["agent"] for key in make_api("alice", role="admin", spaces=["a-*"]).list(KEYS)] == ["ann"]


def test_made_agents_count_as_their_maker_for_approval(api, bob):
    api.patch("", require_approval=True)
    ann, cy = made(api, "ann", role="admin"), made(api, "cy", role="admin")
    api.post("memories", text="The gate is open")
    ann.post("memories", text="Ferries leave at nine")
    reviews = api.list("reviews")
    assert len(reviews) == 2
    for review in reviews:
        for partial in (api, ann, cy):
            partial.post(f"reviews/{review['id']}/accept", expect=403)
        bob.post(f"reviews/{review['id']}/accept")


def test_a_key_shows_its_maker_and_is_listed_by_it(api):
    tenant = made(api, "tenant", role="admin")
    maker = tenant.get("/api/v1/me")["id"]
    assert tenant.post(KEYS, agent="ann")["made_by"] == maker
    assert [key["agent"] for key in api.list(KEYS, made_by=maker)] == ["ann"]


def test_made_keys_outlive_their_maker_unless_the_revocation_cascades(api):
    tenant, bystander = made(api, "tenant", role="admin"), made(api, "cy")
    branch = made(tenant, "branch", role="admin")
    ann, address = made(branch, "ann"), f"{KEYS}/{tenant.get('/api/v1/me')['id']}"
    api.delete(f"{KEYS}/{branch.get('/api/v1/me')['id']}")
    api.delete(address)
    ann.get("memories")
    api.request("DELETE", address, params={"cascade": "true"})
    ann.get("memories", expect=401)
    bystander.get("memories")


def test_a_key_that_is_revoked_during_its_request_makes_none(api):
    giver = Key.objects.get()
    revoke_with_descendants(Key.objects.all())
    with pytest.raises(Unauthenticated):
        make_key(giver, "ann", "write")


def test_an_operator_is_told_of_made_keys_and_can_revoke_them(api, bob, operator):
    ann, maker = made(api, "ann"), api.get("/api/v1/me")["id"]
    made(bob, "cy")
    listed = operator.get("/admin/core/key/", {"made_by": maker}).context["cl"].result_list
    assert [key.agent.name for key in listed] == ["ann"]
    assert "still work: 1" in operator.post(f"/admin/core/key/{maker}/revoke/", follow=True).text
    assert "1 working key<" in operator.get(f"/admin/core/key/{maker}/change/").text
    operator.post(f"/admin/core/key/{maker}/revoke/", {"cascade": "1"})
    ann.get("memories", expect=401)
