"""The sample requests of the OpenAPI document. A test sends each of them."""

from typing import Any

SPACE = "sandbox"
AN_ID = "00000000-0000-0000-0000-000000000000"  # to be replaced, where a body must name a stored item

_PATH_VALUES = {"space": SPACE, "path": "plans/trip", "name": "trip-planning"}
_TASK = "Book a ferry to Bergen"
_OUTCOME = {"success": True, "reward": 0.9}

# By operation id. Where one needs what another stores, it names that by its name.
BODIES: dict[str, Any] = {
    "spaces_partial_update": {"time_zone": "Europe/Oslo"},
    "ask_create": {"question": "What should Ines not eat?"},
    "attempts_create": {"task": _TASK, **_OUTCOME, "critique": "Checking the forecast first saved a day."},
    "attempts_partial_update": {"critique": "The early sailing is the calmer one."},
    "attempts_search_create": {"task": "Book a ferry"},
    "causal_edges_create": {"from_id": AN_ID, "uplift": 0.2, "mechanism": "Fewer sailings are cancelled."},
    "causal_edges_partial_update": {"confidence": 0.8},
    "documents_update": {"destination": "Bergen", "tasks": ["Book the ferry"]},
    "documents_create": {"key": "tasks", "value": "Pack a raincoat"},
    "documents_partial_update": [{"op": "add", "path": "/travellers", "value": 2}],
    "entities_create": [
        {"name": "Ines Berg", "type": "person", "observations": ["Is allergic to peanuts"]},
        {"name": "I. Berg", "type": "person"},
    ],
    "entities_partial_update": {"tags": ["customer"]},
    "entities_merge_create": {"entities": ["Ines Berg", "I. Berg"], "dry_run": True},
    "episodes_create": {"text": "I moved to Bergen in May.", "speaker": "Ines", "session": "trip-planning"},
    "episodes_partial_update": {"tags": ["home"]},
    "erase_create": {"kind": "memory", "id": AN_ID, "details": True, "dry_run": True},
    "forget_create": {"about": "allergies"},
    "jobs_create": {"name": "decay", "dry_run": True},
    "keys_create": {"agent": "travel-assistant", "role": "write", "spaces": [SPACE]},
    "memories_create": {"text": "Ines is allergic to peanuts", "importance": 9},
    "memories_partial_update": {"pinned": True},
    "memories_promote_create": {"kind": "semantic"},
    "messages_create": {
        "session": "trip-planning",
        "messages": [
            {"role": "user", "content": "I get seasick on small boats."},
            {"role": "assistant", "content": "Then I will book the large ferry."},
        ],
    },
    "observations_create": {"entity": "Ines Berg", "text": "Prefers a window seat"},
    "observations_partial_update": {"text": "Prefers an aisle seat"},
    "operations_take_back": {"agent": "default", "dry_run": True},
    "patterns_create": {"task_type": "booking", "approach": "Check the forecast, then the timetable"},
    "patterns_partial_update": {"tags": ["travel"]},
    "patterns_outcomes_create": _OUTCOME,
    "patterns_search_create": {"query": _TASK},
    "recall_create": {"query": "What should Ines not eat?", "max_tokens": 500},
    "recalls_feedback_create": {"useful": [AN_ID]},
    "recalls_verify_create": {"query": "What should Ines not eat?"},
    "relation_types_create": {"name": "lives_in", "single_valued": True},
    "relation_types_partial_update": {"single_valued": False},
    "relations_create": {"source": "Ines Berg", "type": "lives_in", "target": "Bergen"},
    "relations_partial_update": {"confidence": 0.9},
    "reviews_accept_create": {},
    "search_create": {"query": "peanuts", "limit": 5},
    "sessions_create": {"name": "trip-planning", "goal": "Plan a trip to Bergen"},
    "sessions_partial_update": {"goal": "Plan a week in Bergen"},
    "sessions_consolidate_create": {"min_confirmations": 1},
    "sessions_end_create": {"summary": "The ferry is booked, and the hotel is not.", "outcome": "paused"},
    "skill_links_create": {"source": "book_ferry", "type": "prerequisite", "target": "check_forecast"},
    "skill_links_partial_update": {"weight": 0.8},
    "skills_create": [
        {"name": "book_ferry", "description": "Books seats on a ferry"},
        {"name": "check_forecast", "description": "Gets the marine forecast"},
    ],
    "skills_partial_update": {"tags": ["travel"]},
    "skills_outcomes_create": _OUTCOME,
    "skills_search_create": {"query": _TASK},
    "transitions_create": {"state": "A storm is forecast", "action": "Book a later ferry", "reward": 0.8},
    "transitions_partial_update": {"reward": 0.9},
    "transitions_suggest_create": {"state": "A storm is forecast"},
}

# What a reader must do before sending one.
PROVISOS = {
    "causal_edges_create": "Put a skill's id in place of the zeros.",
    "documents_partial_update": "Send the sample of PUT first.",
    "entities_merge_create": "Send the sample of POST /entities first.",
    "erase_create": "Put a memory's id in place of the zeros.",
    "jobs_create": "Store something in the space first.",
    "memories_promote_create": "The path must name a working memory.",
    "observations_create": "Send the sample of POST /entities first.",
    "operations_take_back": "Name your own agent, which GET /me gives.",
    "recalls_feedback_create": "Put the id of one of the recall's items in place of the zeros.",
    "skill_links_create": "Send the sample of POST /skills first.",
}


def add_to(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """A postprocessing hook of drf-spectacular. Without samples, Swagger UI makes up invalid ones."""
    for operation in (one for methods in result["paths"].values() for one in methods.values()):
        name = operation["operationId"]
        for parameter in operation.get("parameters", ()):
            if parameter["in"] == "path" and parameter["name"] in _PATH_VALUES:
                parameter["example"] = _PATH_VALUES[parameter["name"]]
        for content in operation["requestBody"]["content"].values() if name in BODIES else ():
            proviso = {"description": PROVISOS[name]} if name in PROVISOS else {}
            content["examples"] = {"sample": {"summary": "A sample", "value": BODIES[name], **proviso}}
    return result
