"""An edited message replaces its earlier wording, and a trimmed or summarised list replaces nothing."""

import pytest

from tests.agents.conversations.test_alignment import send

PEANUTS, WALNUTS, CASHEWS = (f"u:I am allergic to {nuts}" for nuts in ("peanuts", "walnuts", "cashews"))
STOCK = "a:Thank you, I will keep that in mind from now on"
LONG = "u:Please plan a week of dinners for four people who like fish and rice"

# The requests, and the turns that are gone after them.
STORIES = {
    "the last message": (
        [f"u:hi|a:A|{PEANUTS}|a:No peanuts", f"u:hi|a:A|{WALNUTS}", f"u:hi|a:A|{WALNUTS}|a:B"],
        f"{PEANUTS}|a:No peanuts",
    ),
    "what the user said later stays": (
        [f"u:hi|a:A|{PEANUTS}|a:B|u:I row|a:C", f"u:hi|a:A|{WALNUTS}|a:D"],
        f"{PEANUTS}|a:B",
    ),
    "in place, twice": (
        [f"{nuts}|a:A|u:go|a:B" for nuts in (PEANUTS, WALNUTS, CASHEWS, CASHEWS)],
        f"{PEANUTS}|{WALNUTS}",
    ),
    "the only message, by its id": ([f"{PEANUTS}#1|a:A", f"{WALNUTS}#1"], f"{PEANUTS}|a:A"),
    "and back again": (
        [f"u:hi|a:A|{PEANUTS}|a:B", f"u:hi|a:A|{WALNUTS}|a:C", f"u:hi|a:A|{PEANUTS}|a:B"],
        f"{WALNUTS}|a:C",
    ),
    "a second allergy": ([f"u:hi|a:A|{PEANUTS}|a:B", f"u:hi|a:A|{PEANUTS}|a:B|{WALNUTS}"], ""),
    "a window": ([f"u:hi|a:A|{PEANUTS}|{STOCK}", f"{STOCK}|{WALNUTS}"], ""),
    "only new turns, with a stock answer": ([f"{PEANUTS}|{STOCK}", f"{WALNUTS}|{STOCK}"], ""),
    "a greeting before each message": ([f"{STOCK}|u:hi", f"{STOCK}|{PEANUTS}", f"{STOCK}|{WALNUTS}"], ""),
    "the opening and the end": ([f"u:hi|a:A|{PEANUTS}|a:B", "u:hi|a:A|u:What is for dinner?"], ""),
    "a summary": ([f"{PEANUTS}|a:A|u:go|a:B", "u:So far we spoke of an allergy to peanuts|a:A|u:go|a:B"], ""),
    "a message that was cut": ([f"{LONG}|a:A|u:go|a:B", f"{LONG[:44]} [cut]|a:A|u:go|a:B"], ""),
    "ids that count places": ([f"{PEANUTS}#0|a:A#1", "u:What is for dinner?#0"], ""),
}


@pytest.mark.parametrize("story", STORIES)
def test_only_an_edit_takes_turns_back(api, no_model, story):
    requests, gone = STORIES[story]
    for request in requests:
        send(api, request)
    said = {line.partition("#")[0] for request in requests for line in request.split("|")}
    stored = [f"{row['role'][0]}:{row['text']}" for row in api.list("episodes")]
    assert said - set(stored) == set(filter(None, gone.split("|")))
    assert not gone or len(stored) == len(set(stored))


def test_the_profile_and_a_recall_have_only_the_new_wording_until_an_undo(api):
    send(api, f"u:hi|a:A|{PEANUTS}|a:No peanuts, then")
    send(api, f"u:hi|a:A|{WALNUTS}")
    edit = api.operation
    for context in (api.get("profile")["context"], api.post("recall", query="allergic")["context"]):
        assert ("walnuts" in context, "peanuts" in context) == (True, False)
    api.undo(edit)
    assert [row["text"] for row in api.list("episodes")] == ["hi", "A", PEANUTS[2:], "No peanuts, then"]


def test_another_agent_s_message_is_not_replaced(api, bob, no_model):
    send(api, f"{PEANUTS}#1")
    send(bob, f"{WALNUTS}#1")
    assert len(api.list("episodes")) == 2
