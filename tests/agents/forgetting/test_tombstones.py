"""What was forgotten or erased does not come back with a history or a file."""

import pytest

from tests.client import traces
from tests.graph.transfer.moving import entities_of, fetch, send

HISTORY = [
    "I take sertraline every morning.",
    "Noted.",
    "yes",
    "Fine.",
    "What is the capital of Peru?",
    "Lima.",
]
each_way = pytest.mark.parametrize("erase", [False, True])


def texts(rows):
    return [row["text"] for row in rows]


@each_way
def test_a_history_does_not_bring_back_a_turn(api, say, erase):
    api.post("forget", items=[say(*HISTORY)[0]["id"]], erase=erase)
    assert texts(say(*HISTORY, "Thanks")) == ["Thanks"]
    assert texts(say(*HISTORY, session="fork")) == HISTORY[1:]
    assert say(*HISTORY, session="fork") == []
    assert not erase or traces("sertraline") == []


@each_way
def test_a_history_does_not_bring_back_its_session(api, say, erase):
    say(*HISTORY)
    api.post("forget", items=[api.get("sessions/chat")["id"]], erase=erase)

    assert (say(*HISTORY), api.list("sessions")) == ([], [])
    assert texts(say(*HISTORY, "yes")) == ["yes"]
    assert texts(say(*HISTORY, "yes", "Good.")) == ["Good."]


def test_an_erased_person_does_not_come_back_with_a_session_that_had_their_name(api, say):
    history = ["Hi, this is Marta Quill.", "How can I help?"]
    say(*history, session="marta-quill")
    api.post("erase", kind="entity", id=api.post("entities", name="Marta Quill")["id"], include_mentions=True)
    assert (say(*history, session="marta-quill"), traces("marta")) == ([], [])
    assert history[0] not in texts(say(*history, "Hello again", session="marta-quill"))


@pytest.mark.parametrize("session", ["chat", "another"])
def test_the_user_may_say_it_again(api, say, session):
    api.post("forget", items=[say(*HISTORY)[0]["id"]])
    earlier = HISTORY * (session == "chat")
    assert texts(say(*earlier, HISTORY[0], session=session)) == HISTORY[:1]


@each_way
def test_an_episode_does_not_come_back_with_its_external_id(api, say, erase):
    sent = [
        {"text": text, "speaker": "user", "session": "chat", "external_id": text[:4]} for text in HISTORY[::4]
    ]
    first, _ = api.post("episodes", sent)
    api.post("forget", items=[first["id"]], erase=erase)

    again, _ = api.post("episodes", sent, headers={"Idempotency-Key": "a"})
    assert (again["id"], again["created"], again["text"]) == (first["id"], False, "")
    assert say(HISTORY[0]) == []
    assert not erase or traces("sertraline") == []
    assert api.post("episodes", sent[0] | {"text": "Something else"})["created"]


@pytest.fixture
def told(api):
    turn = api.post("episodes", text="Ada takes sertraline")["id"]
    ada = api.post("entities", name="Ada", observations=["Takes sertraline", "Rows"])
    relation = api.post("relations", source="Ada", type="takes", target="sertraline")["id"]
    memory = api.post("memories", text="Is on sertraline", episodes=[turn])["id"]
    return [turn, ada["observation_ids"][0], relation, memory]


@each_way
@pytest.mark.parametrize("format", ["archive", "csv"])
def test_a_file_does_not_bring_it_back(api, told, format, erase):
    file, copy = fetch(api, format), api.at("copy")
    send(copy, file)
    copied = fetch(copy, format)
    api.post("forget", items=told, erase=erase)

    for content in (file, copied):
        assert "forgotten or erased" in send(api, content, strategy="replace")["warnings"][0]
    assert b"sertraline" not in fetch(api, "archive")
    assert entities_of(api)["Ada"]["observations"] == ["Rows"]


def test_an_archive_does_not_bring_back_what_its_copy_forgot(api, told):
    archive, copy = fetch(api, "archive"), api.at("copy")
    send(copy, archive)
    copy.post("forget", items=[copy.list("episodes")[0]["id"]], erase=True)
    send(copy, archive)
    assert (copy.list("episodes"), copy.list("memories")) == ([], [])


def test_an_undo_lifts_the_tombstones(api, told):
    archive = fetch(api, "archive")
    api.post("forget", items=told)
    api.undo()
    api.delete(f"memories/{told[-1]}")
    assert send(api, archive)["kinds"]["memory"]["created"] == 1


@pytest.mark.parametrize("format", ["archive", "json"])
def test_a_file_does_not_bring_back_an_erased_person(api, format):
    marta = api.post("entities", name="Marta Quill", observations=["Rows"])["id"]
    api.post("entities", name="Tom", parent="Marta Quill", observations=["Met Marta Quill", "Sings"])
    api.post("relations", source="Tom", type="knows", target="Marta Quill")
    api.request("PUT", "documents/customers", [{"name": "Marta Quill"}, {"name": "Ines Roth"}])
    file = fetch(api, format)
    api.patch(f"entities/{marta}", name="Marta Roth")
    api.post("erase", kind="entity", id=marta, include_mentions=True)

    send(api, file, strategy="replace")

    assert traces("Marta") == []
    assert entities_of(api)["Tom"]["observations"] == ["Sings"]


@pytest.mark.parametrize("strategy", ["add", "replace"])
@pytest.mark.parametrize("name", ["Marta Quill", "Marta"])
def test_a_graph_file_does_not_bring_their_name_into_what_stayed(api, name, strategy):
    marta = api.post("entities", name=name)["id"]
    details = {"tags": [f"friend-of-{name}", "choir"], "metadata": {"boss": name, "desk": 4}}
    tom = api.post("entities", name="Tom", observations=[f"Met {name}"], **details)["id"]
    api.post("entities", name="Ada")
    api.post("relations", source="Tom", type="knows", target="Ada", metadata={"through": name})
    file = fetch(api, "json")
    api.patch(f"entities/{tom}", observations=["Sings"])
    api.post("erase", kind="entity", id=marta, include_mentions=True)

    assert any("name of somebody" in warning for warning in send(api, file, strategy=strategy)["warnings"])

    assert traces("Marta") == []
    assert [api.get(f"entities/{tom}")[field] for field in details] == [["choir"], {"desk": 4}]


def test_a_graph_file_does_not_bring_back_an_entity_that_was_named_after_them(api):
    marta = api.post("entities", name="Marta Quill")["id"]
    api.post("entities", name="Marta Quill's laptop")
    api.post("relations", source="Tom", type="fixed", target="Marta Quill's laptop")
    file = fetch(api, "json")
    api.post("erase", kind="entity", id=marta, include_mentions=True)
    send(api, file)
    assert traces("Marta") == []


def test_a_graph_file_may_name_somebody_else(api):
    for name in ("Ana", "Marta Quill"):
        api.post("erase", kind="entity", id=api.post("entities", name=name)["id"], include_mentions=True)
    api.post("entities", name="Marta Quill")
    send(api, [{"name": "Ana Silva", "tags": ["marta quill"], "observations": ["Ana rows"]}])
    row = entities_of(api)["Ana Silva"]
    assert (row["tags"], row["observations"]) == (["marta quill"], ["Ana rows"])


def test_a_document_that_was_cut_can_be_restored_from_a_later_archive(api):
    api.request("PUT", "documents/customers", [{"name": "Marta Quill"}, {"name": "Ines Roth"}])
    api.post("erase", kind="entity", id=api.post("entities", name="Marta Quill")["id"], include_mentions=True)
    archive = fetch(api, "archive")
    api.delete("documents/customers")
    send(api, archive)
    assert api.get("documents/customers")["data"] == [{"name": "Ines Roth"}]


def test_a_file_does_not_bring_back_an_agents_memory(api):
    said = ["Takes sertraline", "Rows"]
    file = [
        {"type": "entity", "name": "Ada", "observations": said, "agentId": "alice", "visibility": "private"}
    ]
    send(api, file)
    api.post("forget", items=[item["id"] for item in api.post("forget", about="sertraline")["items"]])
    send(api, file)
    assert texts(api.list("memories")) == ["Rows"]
