import gzip
import io
import json

import pytest
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from core.jobs import runner
from core.models import Job, Upload
from graph.hierarchy import trees
from graph.transfer import outcome
from tests.client import error, traces
from tests.graph.transfer.formats.files import DATA
from tests.graph.transfer.moving import counts, detail, entities_of, fetch, graph_of, send

ASYNC = {"Prefer": "respond-async"}
FIRST = [
    {"name": "Team", "entityType": "team"},
    {
        "name": "Ada",
        "entityType": "person",
        "observations": ["one", "two"],
        "tags": ["a"],
        "importance": 3,
        "parentId": "Team",
    },
    {"from": "Ada", "to": "Team", "relationType": "leads", "weight": 1, "expiresAt": "2999-01-01"},
]
SECOND = [
    {"name": "Ada", "entityType": "lead", "observations": ["three", "two"], "tags": ["b"]},
    {"name": "Bo", "parentId": "Ada"},
    {"from": "Ada", "to": "Team", "relationType": "leads", "weight": 2},
]


def test_a_memoryjs_store_is_imported_found_and_undone(api):
    answer = send(api, (DATA / "replaced/memoryjs-3.3.0/backup.jsonl.br").read_bytes())
    operation = api.operation

    assert answer == {"entities": counts(25), "relations": counts(22), "warnings": []}
    for expected in json.loads((DATA / "replaced/expected.json").read_bytes())["entities"]:
        [entity] = api.list("entities", name=expected["name"])
        expected["type"] = expected.pop("entityType")
        assert {field: entity[field] for field in expected} == expected
    assert len(api.list("relations")) == 22
    assert api.post("search", query="walnuts", mode="keyword")["results"][0]["text"] == "Allergic to walnuts"

    api.undo(operation)
    assert graph_of(api) == {"entities": [], "relations": []}


@pytest.mark.parametrize("path", sorted(DATA.glob("dialects/*l")), ids=lambda path: path.name)
def test_each_dialect_imports_to_the_same_graph(api, path):
    expected = json.loads((DATA / "dialects/expected.json").read_bytes())
    send(api, path.read_bytes())
    for route, rows in expected.items():
        found = [{field: row[field] for field in rows[0]} for row in api.list(route)]
        assert sorted(found, key=str) == sorted(rows, key=str)


@pytest.mark.parametrize(
    ("strategy", "ada", "weight"),
    [
        ("skip", ("person", ["one", "two"], ["a"]), 1),
        ("replace", ("lead", ["three", "two"], ["b"]), 2),
        ("merge", ("lead", ["one", "two", "three"], ["a", "b"]), 2),
    ],
)
def test_strategies(api, strategy, ada, weight):
    send(api, FIRST)
    before = graph_of(api)
    rehearsed = send(api, SECOND, strategy=strategy, dry_run="true")
    assert graph_of(api) == before
    assert "Operation-Id" not in api.response

    answer = send(api, SECOND, strategy=strategy)
    operation = api.operation
    known = {"skipped" if strategy == "skip" else "updated": 1}
    assert (
        answer == rehearsed == {"entities": counts(1, **known), "relations": counts(**known), "warnings": []}
    )
    entities, [relation] = entities_of(api), graph_of(api)["relations"]
    assert tuple(entities["Ada"][field] for field in ("entityType", "observations", "tags")) == ada
    assert (entities["Ada"]["importance"], entities["Ada"]["parentId"]) == (3, "Team")
    assert entities["Bo"]["parentId"] == "Ada"
    assert (relation["weight"], relation["expiresAt"][:4]) == (weight, "2999")

    api.undo(operation)
    assert graph_of(api) == before


def test_fail_names_the_line_and_changes_nothing(api):
    send(api, FIRST, strategy="fail")
    before = graph_of(api)
    assert detail(send(api, [{"name": "New"}, *SECOND], strategy="fail", expect=409)).startswith("Line 2:")
    assert detail(send(api, SECOND[1:], strategy="fail", expect=409)).startswith("Line 2:")
    assert graph_of(api) == before


def test_replace_clears_what_the_file_gives_empty(api):
    send(api, FIRST)
    send(api, "name,tags,importance,parent\nAda,,,\n", strategy="replace")
    ada = entities_of(api)["Ada"]
    assert (ada["observations"], ada.keys() & {"tags", "importance", "parentId"}) == (["one", "two"], set())


def test_batches_do_not_show(api, space, monkeypatch):
    monkeypatch.setattr(outcome, "BATCH", 3)
    rows = [{"name": f"e{n}", "parentId": f"e{n + 1}", "observations": [str(n)]} for n in range(9)]
    rows += [{"name": "e9"}, *({"from": f"e{n}", "to": "ghost", "relationType": "r"} for n in range(7))]

    assert send(api, rows) == {"entities": counts(10), "relations": counts(7), "warnings": []}
    operation = api.operation
    assert [e.get("parentId") for e in graph_of(api)["entities"]] == [
        row.get("parentId") for row in rows[:10]
    ]
    assert trees.faults(space) == []
    api.undo(operation)
    assert graph_of(api) == {"entities": [], "relations": []}


def test_taken_aliases_and_missing_parents_are_kept_and_reported(api):
    answer = send(
        api, [{"name": "A", "aliases": ["B", "C"], "parentId": "Gone"}, {"name": "B", "aliases": ["C"]}]
    )
    entities = entities_of(api)
    assert entities["A"]["aliases"] == ["C"]
    assert entities["A"]["metadata"] == {"taken_aliases": ["B"], "missing_parent": "Gone"}
    assert (answer["entities"], len(answer["warnings"])) == (counts(2), 3)


def test_an_entity_under_its_name_and_its_alias_gains_both(api):
    api.post("entities", name="Ada", aliases=["A."])
    send(
        api,
        [{"name": "Ada", "observations": ["x"]}, {"name": "A.", "observations": ["y"]}],
        strategy="replace",
    )
    assert {name: row["observations"] for name, row in entities_of(api).items()} == {"Ada": ["x", "y"]}


@pytest.mark.parametrize(
    ("last", "code"), [('{"name": "B", "parentId": "A"}', "cycle_detected"), ('{"name": "B', "parse_error")]
)
def test_a_broken_file_changes_nothing(api, last, code):
    answer = send(api, '{"name": "A", "parentId": "B"}\n' + last, expect=400)
    assert (error(answer)[0], detail(answer)[:7]) == (code, "Line 2:")
    assert api.list("/api/v1/spaces") == []


def test_too_much_is_refused_with_the_limit(api, monkeypatch):
    monkeypatch.setenv("MEMORY_MAX_IMPORT_BYTES", "50000")
    for content in (b" " * 60_000, gzip.compress(b" " * 10_000_000)):
        assert "MEMORY_MAX_IMPORT_BYTES=50000" in detail(send(api, content, expect=413))


def test_a_form_carries_the_file_and_options(api):
    def post(**fields):
        body = encode_multipart(BOUNDARY, fields)
        return api.request("POST", "import", body, content_type=MULTIPART_CONTENT).json()

    assert post(file=io.BytesIO(b"name\nAda"), dry_run="true")["entities"] == counts(1)
    assert entities_of(api) == {}
    assert error(post(upload=io.BytesIO(b"name\nAda"))) == ("required", "file")


def test_an_idempotency_key_replays_the_answer(api):
    key = {"Idempotency-Key": "k"}
    first, operation = send(api, FIRST, headers=key), api.operation
    assert (send(api, FIRST, headers=key), api.operation) == (first, operation)
    send(api, SECOND, headers=key, expect=409)


def test_a_job_imports_once_and_keeps_none_of_the_file(make_api, api):
    writer = make_api("writer")
    job = send(writer, [{"name": "Quokka"}, {"name": "Quokka"}], headers=ASYNC, expect=202)
    runner.run_job(job["id"])

    job = writer.get(f"jobs/{job['id']}")
    assert (job["status"], job["progress"], job["result"]["entities"]) == ("done", 1, counts(1))
    assert (len(job["operations"]), len(job["result"]["warnings"]), Upload.objects.count()) == (1, 1, 0)
    [entity] = api.list("entities")
    assert entity["agent"] == "writer"
    api.post("erase", kind="entity", id=entity["id"])
    assert traces("Quokka") == []


def test_a_job_that_died_after_its_commit_does_not_import_again(api):
    job = send(api, FIRST, headers=ASYNC, expect=202)
    answer = {"entities": counts(2), "relations": counts(1), "warnings": []}
    Job.objects.update(state={"answer": answer})
    runner.run_job(job["id"])
    assert (api.get(f"jobs/{job['id']}")["result"], entities_of(api)) == (answer, {})


def test_a_job_with_a_broken_file_fails_with_the_line(api):
    job = send(api, '{"name": "A"}\nnonsense', headers=ASYNC, expect=202)
    runner.run_job(job["id"])
    job = api.get(f"jobs/{job['id']}")
    assert (job["status"], job["error"][:7], entities_of(api)) == ("failed", "Line 2:", {})


@pytest.mark.parametrize("name", ["Quokka", "O'Quokka", 'The "Quokka" of O\'Hara'])
def test_a_job_that_the_space_refuses_keeps_no_name_in_its_error(api, name):
    parent = api.post("entities", name=name)
    api.post("entities", name="Joey", parent=name)
    job = send(api, [{"name": name, "parentId": "Joey"}], strategy="merge", headers=ASYNC, expect=202)
    runner.run_job(job["id"])

    api.post("erase", kind="entity", id=parent["id"])
    assert traces("Quokka") == []
    assert api.get(f"jobs/{job['id']}")["error"] == "“…” would be its own ancestor, by way of “…”."


@pytest.mark.parametrize("start", [{}, {"valid_from": "2024-01-01"}])
def test_a_single_value_that_came_back_at_one_moment_still_holds_in_a_copy(api, start):
    api.post("relation-types", name="lives_in", single_valued=True)
    homes = ("Graz", "Lyon", "Graz")
    api.post("relations", [{"source": "Ada", "type": "lives_in", "target": home} | start for home in homes])
    copy = api.at("copy")

    assert send(copy, fetch(api))["relations"] == counts(3)
    assert send(copy, fetch(api))["relations"] == counts(skipped=3)
    for space in (api, copy):
        assert [row["target"] for row in space.list("relations")] == ["Graz"]


@pytest.mark.parametrize(
    ("nodes", "edges"),
    [
        ("Id,Label\n0,Ada\n1,Bo\n", "Source,Target,Type,Id\n0,1,Directed,0\n1,7,Directed,1\n"),
        ("personId:ID,name,:LABEL\n0,Ada,P\n1,Bo,P\n", ":START_ID,:END_ID,:TYPE\n0,1,KNOWS\n1,7,KNOWS\n"),
    ],
)
def test_a_table_of_edges_finds_the_nodes_imported_before_it(api, nodes, edges):
    send(api, nodes)
    assert send(api, edges)["warnings"] == []
    assert {(row["source"], row["target"]) for row in api.list("relations")} == {("Ada", "Bo"), ("Bo", "7")}


def test_an_id_that_several_entities_have_joins_none_of_them(api):
    send(api, "Id,Label\n0,Ada\n1,Bo\n")
    send(api, "Id,Label\n0,Cy\n")
    assert "Several entities" in send(api, "Source,Target\n0,1\n")["warnings"][0]
    assert [(row["source"], row["target"]) for row in api.list("relations")] == [("0", "Bo")]


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("cp932", "東京タワー"),
        ("cp1252", "Søren (£5) così"),
    ],
)
def test_one_name_shows_a_windows_code_page(api, encoding, name):
    send(api, f"name,type\n{name},thing\n".encode(encoding))
    assert list(entities_of(api)) == [name]


def test_a_list_that_python_printed_into_a_cell_is_a_list(api):
    texts = ["Rows; sings", "Can't swim", 'Says "hi"\n\\']
    cell = str(texts).replace('"', '""')
    send(api, f"name,observations\nAda,\"{cell}\"\nBo,['sic'] as said\n")
    assert [row["observations"] for row in entities_of(api).values()] == [texts, ["['sic'] as said"]]


def test_a_dry_run_warns_that_private_entities_would_be_shared(api):
    rows = [{"name": "hunch", "visibility": "private"}, {"name": "fact", "visibility": "shared"}]
    [warning] = send(api, rows, dry_run="true")["warnings"]
    assert "hunch" in warning
    assert "whole space" in warning
