"""A tool's answer says what happened, and its write stores what was said."""

import pytest

from core.validation import validate
from memoryproject.mcp.tools import Call, chosen

ADA = {"name": "Ada", "entityType": "person", "observations": ["Rows"]}
KNOWS = {"from": "Ada", "relationType": "knows", "to": "Bo"}


@pytest.fixture
def call(actor, space):
    def run(name, **arguments):
        tool = chosen("documents")[name]
        return tool.run(Call(None, actor, space, validate(tool.serializer, arguments, space)))

    return run


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("delete_entities", {"entityNames": ["Ada"]}, "Entities deleted successfully"),
        ("delete_entities", {"entityNames": ["Ada", "Eda"]}, "Deleted 1 of 2 entities. Not found: Eda"),
        (
            "delete_observations",
            {"deletions": [{"entityName": "Ada", "observations": ["Sings"]}]},
            'Deleted 0 of 1 observations. Not found: "Sings" of Ada',
        ),
        (
            "delete_relations",
            {"relations": [KNOWS, KNOWS | {"to": "Cy"}]},
            "Deleted 1 of 2 relations. Not found: Ada knows Cy",
        ),
    ],
)
def test_a_delete_names_what_it_did_not_find(call, tool, arguments, message):
    call("create_entities", entities=[ADA])
    call("create_relations", relations=[KNOWS])
    assert call(tool, **arguments).text == message


def test_a_known_entity_gains_the_observation(api, call):
    for text in ("Rows", "Sings"):
        call("create_entities", entities=[ADA | {"observations": [text]}])
    assert api.list("entities")[0]["observations"] == ["Rows", "Sings"]


def test_undeclared_spellings_of_a_type_are_two_relations(api, call):
    call("create_relations", relations=[KNOWS, KNOWS | {"relationType": "Knows"}])
    call("delete_relations", relations=[KNOWS])
    assert [row["type"] for row in api.list("relations")] == ["Knows"]


def test_an_update_reaches_into_a_list_with_the_value_as_written(api, call):
    call("memory_write", key="work", content="tasks: [{zip: 1}, {zip: 2}]")
    call("memory_update", key="work", path="tasks[0].zip", value="01234")
    assert api.get("documents/work")["data"] == {"tasks": [{"zip": "01234"}, {"zip": 2}]}


@pytest.mark.parametrize(
    ("item", "stored"), [("Fixed: see #12", "Fixed: see #12"), ("title: 'see #12'", {"title": "see #12"})]
)
def test_an_appended_sentence_keeps_what_follows_a_hash(api, call, item, stored):
    call("memory_append", key="log", item=item)
    assert api.get("documents/log")["data"] == [stored]


def test_forget_lists_a_topic_and_then_takes_its_ids(call, api):
    api.post("memories", [{"text": "Takes sertraline"}, {"text": "Plays the cello"}])
    [item] = call("forget", about="my medication").data["items"]
    assert (item["text"], item["reason"]) == ("Takes sertraline", "It tells of the topic.")

    assert call("forget", items=[item["id"]]).data["counts"] == {"memory": 1}
    assert call("forget", id=api.list("memories")[0]["id"]).data["kind"] == "memory"
    assert api.list("memories") == []
