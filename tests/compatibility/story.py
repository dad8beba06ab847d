"""Invented data of every kind, written through the API, and what the API then shows of it."""

import pytest

from core.access import keys
from core.models import Agent, Key
from tests.client import Api, drain
from tests.language_model import serving, settle

KEY, SPACE = "the-key-of-the-fixtures", "orchard"
WORD, QUESTION = "quince", "When is the quince picked?"
FORGOTTEN = {
    "session": "gossip",
    "messages": [{"role": "user", "content": "Ulf waters his cider", "id": "g"}],
}

_COLLECTIONS = "episodes memories sessions entities observations relations relation-types documents attempts"
_COLLECTIONS += " skills skill-links patterns transitions causal-edges"
# What was asserted, and so must never change. Other fields may move with the clock or with a formula.
_ASSERTED = {
    *("text", "name", "speaker", "session", "key", "tags", "metadata", "parent", "aliases", "source", "type"),
    *("target", "valid_from", "valid_to", "occurred_at", "path", "task", "approach", "state", "action"),
    *("mechanism", "role", "external_id", "visibility", "pinned", "to", "acknowledged_by"),
    *("goal", "summary", "outcome"),
}


def tell():
    Key.objects.create(agent=Agent.objects.create(name="keeper"), digest=keys.digest(KEY), role="admin")
    api = Api(KEY, SPACE)
    api.patch("", time_zone="Europe/Vienna")
    _conversation(api)
    _graph(api)
    _experience(api)
    assert api.request("PUT", "documents/plans/harvest", {"first": "quince", "crates": 40}).status_code == 201
    drain()
    for job in ("communities", "skills", "causal"):
        api.run_job(job)
    recall = api.post("recall", query=QUESTION)
    api.get(f"recalls/{recall['id']}")  # it makes the signing key
    _assistant(api, recall["context"])
    _team(api)
    _revisions(api)
    _removals(api)
    _extraction(api)
    _other_space(api.at("auth0|5f7c8ec7"))
    api.delete("/api/v1/spaces/nursery")
    api.get("/api/v1/changes")
    api.patch("", require_approval=True)
    api.post("memories", text="The press needs a new belt")
    api.delete(f"observations/{api.post('observations', entity='Odile', text='Fears wasps')['id']}")
    drain()


def _conversation(api):
    turn = {"session": "autumn", "occurred_at": "2025-10-02T09:00:00Z"}
    said = api.post("episodes", text="We pick the quince next week", speaker="Odile", **turn)
    api.post("episodes", text="Then Bram brings the ladders", speaker="Bram", tags=["tools"], **turn)
    api.post("memories", text="The quince ripens in October", episodes=[said["id"]], entities=["Odile"])
    api.post("memories", text="Bram may leave in spring", visibility="private", metadata={"sure": False})
    for year, count in ((2023, "two"), (2025, "three")):
        api.post("memories", text=f"There are {count} hives", key="hives", valid_from=f"{year}-05-01")


def _graph(api):
    people = [{"name": name, "type": "person", "parent": "Crew"} for name in ("Odile", "Bram", "Odile V.")]
    api.post("entities", [{"name": "Crew"}, *people, {"name": "Press", "observations": ["Built of oak"]}])
    api.post("entities/merge", entities=["Odile", "Odile V."])
    api.post("relation-types", name="tends", single_valued=True)
    for year, target in ((2022, "Hives"), (2024, "Press")):
        api.post("relations", source="Odile", type="tends", target=target, valid_from=f"{year}-03-01")
    api.post("relations", [{"source": "Bram", "type": "helps", "target": one} for one in ("Odile", "Press")])


def _experience(api):
    prune, _ = api.post("skills", [{"name": "prune", "description": "Cut back a tree"}, {"name": "sharpen"}])
    api.post("skill-links", source="prune", type="prerequisite", target="sharpen")
    api.post(f"skills/{prune['id']}/outcomes", success=True)
    api.post("causal-edges", from_id=prune["id"], uplift=0.2, mechanism="More light reaches the fruit")
    pattern = api.post("patterns", task_type="frost", approach="Cover the young trees")
    api.post(f"patterns/{pattern['id']}/outcomes", success=True)
    api.post("attempts", [{"task": "Graft a pear", "output": "It took", "reward": 0.9}] * 3)
    api.post("transitions", state="Blossom, and frost is due", action="light the burners", reward=1)


def _assistant(api, recalled):
    messages = [
        {"role": "user", "content": "I am allergic to bee stings. Always answer briefly.", "id": "m1"},
        {"role": "assistant", "content": "I will keep that in mind."},
    ]
    api.post("messages", session="chat", messages=messages)
    api.post("messages", session="chat", messages=[*messages, {"role": "user", "content": "No, thanks"}])
    api.post("episodes", text=f"This is what I know:\n{recalled}", speaker="assistant")
    api.post("episodes", text="Frost: none", speaker="gauge", role="tool", occurred_at="2025-10-03T06:00")


def _team(api):
    picker = Api(api.post("/api/v1/keys", agent="picker", role="write", spaces=[SPACE])["key"], SPACE)
    note = api.post("memories", text="Start with the north row", to=["picker"])
    picker.post(f"memories/{note['id']}/acknowledge")
    rule = api.post("memories", text="Ladders stay in the barn", pinned=True)
    picker.post(f"memories/{rule['id']}/confirm")
    api.post("sessions", name="pressing", goal="Fill ten barrels")
    api.post("sessions/pressing/end", summary="Eight are full", outcome="Two remain", to=["picker"])
    api.post("recall", query="How do I prune a tree?")


def _revisions(api):
    said = api.post("episodes", text="The cellar holds nine casks", speaker="Bram", external_id="casks")
    noted = api.post("memories", text="The cellar holds nine casks", episodes=[said["id"]])
    api.patch(f"memories/{noted['id']}", text="The cellar holds twelve casks")
    api.patch(f"entities/{api.post('entities', name='Shed')['id']}", name="Barn")
    api.post("observations", entity="Barn", text="Has a new roof", valid_from="2024-08-01")
    api.patch(f"skills/{api.post('skills', name='mow', code='cut()')['id']}", code="cut(height=5)")
    api.post("attempts", task="Mend the fence", reward=0.5, external_id="fence", occurred_at="2025-04-01")
    api.post("memories", text="The lane is closed", key="Lane", ttl_seconds=10**9)
    api.run_job("decay", dry_run=True, options={"threshold": 9})


def _removals(api):
    api.post("memories", text="This was a slip", headers={"Idempotency-Key": "slip"})
    api.undo()
    api.post("forget", items=[turn["id"] for turn in api.post("messages", FORGOTTEN)["episodes"]])
    api.request("PUT", "documents/rota", {"Wilma Tesk": "Monday", "Bram": "Friday"})
    api.post("erase", kind="entity", id=api.post("entities", name="Wilma Tesk")["id"], include_mentions=True)


def _extraction(api):
    lives = {"source": "Ilse", "type": "lives_in", "target": "Melk", "fact": "Ilse lives in Melk"}
    drain()
    with pytest.MonkeyPatch.context() as monkeypatch, serving(monkeypatch) as model:
        model.usual = {"summary": "People and things of an orchard."}
        settle()  # the model first words the communities
        for year, text, more in ((2021, "I live in Melk", {}), (2024, "I left Melk", {"ended": True})):
            model.finds(relations=[lives | more | {"quote": text}])
            api.post("episodes", text=text, speaker="Ilse", session="moves", occurred_at=f"{year}-06-01")
            settle()


def _other_space(api):
    api.patch("", metadata={"plan": "free"}, max_items=1000, max_bytes=10**7, redact_secrets="all")
    text = "Wir haben die Äpfel im Keller gelagert, weil es dort auch im Winter nicht zu kalt wird. "
    api.post("episodes", [{"text": f"{text}Das war am Tag {day}.", "speaker": "user"} for day in range(12)])
    source = api.at("nursery")
    source.post("memories", text="Seedlings need shade")
    archive = source.request("GET", "export").getvalue()
    assert api.request("POST", "import", archive, content_type="application/octet-stream").status_code == 200


def shown(space=SPACE):
    api = Api(KEY, space)
    hits = api.post("search", query=WORD, mode="keyword", kinds=["episode", "memory", "document"])["results"]
    lists = {
        name: [{field: row[field] for field in sorted(_ASSERTED & row.keys())} for row in api.list(name)]
        for name in _COLLECTIONS.split()
    }
    return lists | {"search": [{"text": text} for text in sorted(hit["text"] for hit in hits)]}
