"""A fact with a second source does not keep the words of an erased episode."""

import pytest

from agents.memories import states
from agents.models import Memory
from core.operations import journal, operation
from tests.client import traces


@pytest.fixture
def said(api):
    texts = ["I drink tea, and my code word is quokka", "I drink tea every day"]
    return [row["id"] for row in api.post("episodes", [{"text": text, "speaker": "Ines"} for text in texts])]


def texts(api):
    return [memory["text"] for memory in api.list("memories")]


@pytest.mark.parametrize("deleted", [False, True])
@pytest.mark.parametrize("together", [False, True])
def test_a_memory_goes_if_only_the_erased_episode_has_one_of_its_words(api, said, together, deleted):
    for cited in [said] if together else [said[1:], said[:1]]:
        memory = api.post("memories", text="Ines drinks tea and says quokkas", episodes=cited)
    api.post("memories", text="Ines drinks tea", episodes=said)
    if deleted:
        api.delete(f"memories/{memory['id']}")

    assert api.post("erase", kind="episode", id=said[0], dry_run=True) == {"episode": 1, "memory": 1}
    api.post("erase", kind="episode", id=said[0])

    assert (traces("quokka"), texts(api)) == ([], ["Ines drinks tea"])


def test_a_word_stays_until_its_last_episode_is_erased(api, said):
    again = api.post("episodes", text="Quokka, as I said")["id"]
    api.post("memories", text="Drinks tea and says quokka", episodes=[*said, again])
    assert api.post("erase", kind="episode", id=said[0]) == {"episode": 1}
    api.post("erase", kind="episode", id=again)
    assert traces("quokka") == []


def test_episodes_that_are_erased_together_do_not_vouch_for_each_other(api, said):
    again = api.post("episodes", text="Quokka, as I said", session="s")["id"]
    api.post("memories", text="Drinks tea and says quokka", episodes=[*said, again])
    api.post("forget", items=[said[0], api.get("sessions/s")["id"]], erase=True)
    assert traces("quokka") == []


def test_an_episode_whose_text_is_no_longer_known_may_have_had_any_word(api, said, monkeypatch):
    api.post("memories", [{"text": text, "episodes": said} for text in ("Says quokka", "Drinks tea")])
    api.delete(f"episodes/{said[0]}")
    monkeypatch.setenv("MEMORY_JOURNAL_DAYS", "0")
    journal.prune()
    api.post("erase", kind="episode", id=said[0])
    assert texts(api) == ["Drinks tea"]


def test_the_caller_may_keep_such_a_memory(api, said):
    memory = api.post("memories", text="Says quokka", episodes=said, tags=["quokka"])
    api.post("erase", kind="episode", id=said[0], keep=[memory["id"]])
    assert api.get(f"memories/{memory['id']}")["tags"] == ["quokka"]


def test_tags_and_metadata_lose_the_words(api, said):
    details = {"tags": ["tea", "quokka"], "metadata": {"quote": "it is quokka", "cups": 3}}
    api.post("memories", text="Drinks tea", episodes=said, headers={"Idempotency-Key": "k"}, **details)
    api.post("erase", kind="episode", id=said[0])
    [memory] = api.list("memories")
    assert (traces("quokka"), memory["tags"], memory["metadata"]) == ([], ["tea"], {"cups": 3})


def test_relations_lose_the_words(api, said):
    api.post("relations", source="Ines", type="drinks", target="tea", fact="Tea, with quokka", episodes=said)
    api.post("relations", source="Ines", type="says", target="quokka", episodes=said)
    api.post("erase", kind="episode", id=said[0])
    assert [(row["target"], row["fact"]) for row in api.list("relations")] == [("tea", None)]
    assert traces("quokka") == []


def test_a_folded_memory_takes_the_text_of_an_original(api, actor, space, said):
    api.post("memories", text="Drinks quokka tea", episodes=said[::-1])
    api.post("memories", text="Drinks tea", episodes=said[1:])
    with operation(actor, space, "fold") as op:
        survivor, original = Memory.objects.order_by("seq")
        states.archive(op, [original], Memory.ArchiveReason.FOLDED, into=survivor)
    api.post("erase", kind="episode", id=said[0])
    assert (traces("quokka"), texts(api)) == ([], ["Drinks tea"])
