"""What `benchmarks.upgrade` has the earlier release store, and its record of what that release showed."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx

from benchmarks.corpora import BATCH, Corpus

# Lists, each with the filters that make it complete.
LISTS = {
    **dict.fromkeys(("episodes", "sessions", "documents", "relation-types", "skill-links"), ""),
    **dict.fromkeys(("transitions", "causal-edges", "reviews", "jobs", "operations"), ""),
    **dict.fromkeys(("entities", "observations", "attempts", "skills", "patterns"), "include_archived=true"),
    "memories": "status=all",
    "relations": "history=true&include_archived=true",
}
TEAM, LATE = "team", "late"
PERSON, ERASED = "Zdenka", "Yorick"  # the first is erased after the upgrade, the second before it
QUERIES = ("Where is the depot?", "What does Zdenka drive?", "the long report on the flood", "gate code")

_GERMAN = (
    "Ich bin seit dem letzten Frühjahr allergisch gegen Haselnüsse.",
    "Meine Schwester wohnt jetzt in Leipzig, und ich besuche sie nächste Woche.",
    "Bitte antworte mir immer kurz und ohne Fachwörter.",
    "Gestern habe ich die Fahrradkette gewechselt, weil sie völlig verrostet war.",
    "Wir suchen eine Wohnung mit Balkon, die nicht zu weit von der Schule entfernt ist.",
    "Die Krankenversicherung hat den Antrag noch nicht bearbeitet.",
)


class Api:
    """Paths follow /api/v1/spaces/. A status other than success ends the benchmark."""

    def __init__(self, url: str, key: str) -> None:
        headers = {"Authorization": f"Bearer {key}"}
        self.http = httpx.Client(
            base_url=f"{url}/api/v1/spaces/", headers=headers, timeout=600, trust_env=False
        )
        self.operation = ""  # of the last request

    def __call__(self, method: str, path: str, body: Any = None, **headers: str) -> Any:
        sent = {"content": body} if isinstance(body, bytes) else {"json": body}
        answer = self.http.request(method, path, headers=headers, **sent)
        if not answer.is_success:
            raise SystemExit(f"{method} {path} answered {answer.status_code}: {answer.text[:500]}")
        self.operation = answer.headers.get("Operation-Id", "")
        return answer.json() if answer.content else None

    def post(self, path: str, /, **fields: Any) -> Any:
        return self("POST", path, fields)

    def rows(self, path: str, query: str = "") -> Iterator[dict[str, Any]]:
        query += "&limit=1000"
        while query:
            page = self("GET", f"{path}?{query}")
            yield from page["results"]
            query = urlsplit(page["next"] or "").query


def german() -> Corpus:
    turns = [
        {"session": f"tag-{day}", "speaker": speaker, "text": text, "occurred_at": f"2025-03-0{day}T10:00Z"}
        for day in range(1, 5)
        for said in _GERMAN
        for speaker, text in (("user", said), ("assistant", "Danke, das werde ich mir für später merken."))
    ]
    return Corpus("german", "episodes", turns, [])


def store(api: Api, space: str, corpus: Corpus) -> None:
    for at in range(0, len(corpus.items), BATCH):
        api("POST", f"{space}/{corpus.route}", corpus.items[at : at + BATCH])


def work_as_a_team(api: Api, bob: Api) -> dict[str, Any]:
    """Returns the operations that are to be undone later, and a write that is to be sent again."""
    memories, undoable = f"{TEAM}/memories", []
    [hit, *_] = api.post("demo/search", query="Where does Ines live?", explain=True)["results"]
    signals = dict.fromkeys(hit["signals"], 0.1)  # some may be gone in the next release
    api("PATCH", TEAM, {"time_zone": "Asia/Tokyo", "ranking_weights": signals})
    api.post(f"{TEAM}/entities", name=PERSON, type="person", observations=["Drives the night van"])
    said = api.post(f"{TEAM}/episodes", text=f"{PERSON} drives a blue van", speaker="Ola", session="rota")
    api.post(memories, text=f"{PERSON} works nights", entities=[PERSON], episodes=[said["id"]])
    api.post(f"{TEAM}/relations", source=PERSON, type="works_at", target="Depot")
    api("DELETE", f"{memories}/{api.post(memories, text=f'{PERSON} owes us a shift')['id']}")
    report = " ".join(f"On day {day} the flood reached street {day * 7}." for day in range(300))
    api.post(f"{TEAM}/episodes", text=report, name="Report", source="text")
    for year, town in ((2021, "Linz"), (2023, "Graz"), (2025, "Wels")):
        api.post(memories, text=f"The depot is in {town}", key="Depot", valid_from=f"{year}-01-01")
    api.post(memories, text="The yard is closed", key="yard", ttl_seconds=10**8)
    bob.post(memories, text="The gate code is 4711", visibility="private")
    bob.post(f"{memories}/{api.post(memories, text='Vans are washed on Fridays', pinned=True)['id']}/confirm")
    api.post(f"{memories}/{api.post(memories, text='The fax is in the hall')['id']}/archive")
    api.post(memories, text="Call the garage", kind="working", session="rota")
    for boxes in (1, 2):
        api("PUT", f"{TEAM}/documents/stock", {"boxes": boxes})
    api("PUT", f"{TEAM}/documents/gone", {"a": 1})
    api("DELETE", f"{TEAM}/documents/gone")

    gone = api.post(f"{TEAM}/entities", name=ERASED, observations=[f"{ERASED} was a jester"])
    api.post(f"{TEAM}/erase", kind="entity", id=gone["id"], include_mentions=True)
    api.post(memories, text="This was a mistake")
    api.post(f"{TEAM}/operations/{api.operation}/undo")

    def later_undone(method: str, path: str, body: Any = None) -> None:
        api(method, f"{TEAM}/{path}".rstrip("/"), body)
        undoable.append(api.operation)

    old = [api.post(memories, text=f"Shelf {n} is full", key=f"Shelf-{n}", tags=["hall"])["id"] for n in "ab"]
    later_undone("DELETE", f"memories/{old[0]}")
    later_undone("PATCH", f"memories/{old[1]}", {"text": "Shelf b is empty", "key": "Rack"})
    later_undone("POST", "memories", {"text": "Lunch is at noon"})
    api("POST", f"{TEAM}/entities", [{"name": name, "observations": [name]} for name in ("Acme", "Acme Ltd")])
    later_undone("POST", "entities/merge", {"entities": ["Acme", "Acme Ltd"]})
    api.post(f"{TEAM}/episodes", text="I never eat fish", speaker="user", session="chat")
    later_undone("DELETE", "sessions/chat")
    attempt = api.post(f"{TEAM}/attempts", task="Load the van", reward=1)
    later_undone("DELETE", f"attempts/{attempt['id']}")
    later_undone("PUT", "documents/stock", {"boxes": 3})
    later_undone("PATCH", "", {"ranking_weights": {name: 2 * value for name, value in signals.items()}})

    once = {"text": "Sent only once"}
    answer = api("POST", f"{TEAM}/episodes", once, **{"Idempotency-Key": "once"})
    return {"undoable": undoable, "once": [once, answer["id"]]}


def leave_work(api: Api) -> None:
    """Passages without vectors, and queued jobs. The worker must be stopped."""
    api("POST", f"{LATE}/episodes", [{"text": f"I watered bed {n}.", "speaker": "user"} for n in range(120)])
    line = json.dumps({"type": "entity", "name": "Shed", "entityType": "place", "observations": ["Leaks"]})
    api("POST", f"{LATE}/import", line.encode(), Prefer="respond-async")
    for name in ("duplicates", "communities", "decay", "consolidation"):
        api.post(f"{LATE}/jobs", name=name)


def recalls(api: Api, spaces: list[str]) -> list[dict[str, Any]]:
    found = []
    for space in spaces:
        for query in QUERIES:
            path = f"{space}/recalls/{api.post(f'{space}/recall', query=query, max_tokens=500)['id']}"
            found.append({"path": path, "query": query, "certificate": api("GET", path)})
    return found


def shown(api: Api, spaces: list[str]) -> dict[str, list[dict[str, Any]]]:
    return {
        f"{space}/{name}": list(api.rows(f"{space}/{name}", query))
        for space in spaces
        for name, query in LISTS.items()
    }


def export(api: Api, space: str, path: Path) -> None:
    path.write_bytes(api.http.get(f"{space}/export?format=archive").raise_for_status().content)
