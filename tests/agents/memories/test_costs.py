import pytest

from search.models import Passage
from tests.costs import assert_alike, cost_of

pytestmark = pytest.mark.usefixtures("no_model")


def test_a_page_of_a_history_reads_as_much_however_long_its_chain_is(api):
    def first_page(length):
        last = None
        for number in range(length):
            last = api.post("memories", text=f"Version {number} of {length}", supersedes=last)["id"]
        assert len(api.list(f"memories/{last}/history")) == length
        return cost_of(lambda: api.get(f"memories/{last}/history", limit=1))

    assert_alike(first_page(3), first_page(15))


@pytest.mark.parametrize("strategy", ["most_recent", "trusted_agent", "review"])
@pytest.mark.parametrize("different", [2, 1000])
def test_one_more_value_reads_as_much_however_many_the_key_has_had(api, strategy, different):
    def one_more(key, size):
        texts = [f"{key} is {number % different}" for number in range(size + 1)]
        dated = [
            {"key": key, "text": text, "valid_from": f"{1800 + at}-01-01"} for at, text in enumerate(texts)
        ]
        api.post("memories", dated[:-1])
        return cost_of(lambda: api.post("memories", key=key, text=texts[-1]))

    api.patch("", conflict_strategy=strategy)
    assert_alike(one_more("mood", 10), one_more("load", 100))


def test_a_long_memory_s_entities_are_not_stored_with_each_passage(api):
    names = [f"Ship {number:03}" for number in range(300)]
    text = "The harbour was calm that day. " * 300 + "Then a quokka came aboard."
    api.post("memories", text=text, entities=names)

    stored = [len(entities) for entities in Passage.objects.values_list("entities", flat=True)]
    assert len(stored) > 5
    assert sum(stored) < 2 * len(names)
    assert len(api.post("search", query="quokka", entities=[names[-1]])["results"]) == 1
    assert api.post("search", query="quokka", entities=["Ship 300"])["results"] == []
