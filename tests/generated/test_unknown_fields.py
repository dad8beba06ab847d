"""No route and no MCP tool drops a field that it does not know."""

import json
import re
from uuid import uuid4

from rest_framework import serializers

from clients.python.generator.files import openapi_document
from core.fields import Strict
from core.models import Key
from memoryproject.mcp import tools
from memoryproject.mcp.server import call_tool
from tests.generated.real_values import RealValues, collection_of

# Their body is the user's own value or file, in which any name may stand.
FREE_FORM = {"PUT documents", "PATCH documents", "POST import"}


def furnish(api, bob):
    """One of each thing whose routes look it up before they read the body."""
    api.post("episodes", text="The ferry is late", session="work")
    api.post("entities", name="Petrel", observations=["Is a ferry"])
    api.post("relations", source="Petrel", type="serves", target="Halden")
    api.post("relation-types", name="serves")
    skills = api.post("skills", [{"name": "moor"}, {"name": "signal"}])
    api.post("skill-links", source="moor", type="prerequisite", target="signal")
    api.post("attempts", task="Dock the ferry", reward=1)
    api.post("patterns", task_type="docking", approach="Slow down early")
    api.post("transitions", state="Near the pier", action="reverse", reward=1)
    api.post("causal-edges", from_id=skills[0]["id"], to_id=skills[1]["id"], uplift=0.2)
    api.post("memories", text="The ferry leaves at nine")
    api.patch("", require_approval=True)
    bob.post("memories", text="The ferry is blue")


def real_values(api, paths):
    real = RealValues(0)
    real.learn("recall", api.post("recall", query="ferry"))
    for path, methods in paths.items():
        path = path.replace("{space}", api.space)
        if "get" in methods and "{" not in path and not path.endswith("export"):
            real.learn(collection_of(path.replace(api.space, "{space}")), api.request("GET", path).json())
    return real


def address(path, space, real):
    def value(name):
        known = real.of(collection_of(path), name[1])
        return space if name[1] == "space" else known[0] if known else str(uuid4())

    return re.sub(r"{(\w+)}", value, path)


def test_every_route_refuses_an_unknown_field_by_name(api, bob, no_model):
    furnish(api, bob)
    paths = openapi_document()["paths"]
    real, answers = real_values(api, paths), {}
    for path, methods in paths.items():
        for method in map(str.upper, methods):
            if f"{method} {collection_of(path)}" not in FREE_FORM:
                answer = api.request(method, address(path, api.space, real), {"colour": "red"})
                named = answer.status_code == 400 and "colour" in answer.json()["errors"][0]["detail"]
                answers[f"{method} {path}"] = "named" if named else answer.status_code

    assert len(answers) > 100
    assert {route: answer for route, answer in answers.items() if answer != "named"} == {}


def test_a_route_that_takes_no_body_accepts_an_empty_one(api):
    for name, body in enumerate((b"", b"{}", b"null", b"\n")):
        api.post("sessions", name=str(name))
        assert api.request("POST", f"sessions/{name}/end", body).status_code == 200


def objects_in(field):
    if isinstance(field, serializers.Serializer):
        yield field
        for inner in field.fields.values():
            yield from objects_in(inner)
    elif hasattr(field, "child"):
        yield from objects_in(field.child)


def test_every_tool_refuses_an_unknown_argument_by_name(api):
    key = Key.objects.get()
    for name, tool in tools.chosen(" ".join(tools.groups())).items():
        result = call_tool(key, "main", tool, name, {"colour": "red"})

        assert (result.is_error, "colour" in result.content[0].text) == (True, True), name
        assert all(isinstance(nested, Strict) for nested in objects_in(tool.serializer())), name


def test_a_record_may_keep_the_label_that_the_reference_server_gave_it(api):
    def create(label):
        entity = {"type": label, "name": "Ines", "entityType": "", "observations": []}
        tool = tools.chosen("")["create_entities"]
        return call_tool(Key.objects.get(), "main", tool, "create_entities", {"entities": [entity]})

    assert create("person").is_error
    assert json.loads(create("entity").content[0].text)[0]["name"] == "Ines"
