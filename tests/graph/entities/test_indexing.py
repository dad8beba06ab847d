import random

import pytest

from core.operations import rehearsal
from graph.entities import indexing
from graph.models import EntityText, Spelling
from tests.costs import assert_alike, cost_of

pytestmark = pytest.mark.usefixtures("no_model")


def test_one_more_observation_reads_as_much_however_many_the_entity_has(api):
    def one_more(name, size):
        api.post("entities", name=name, observations=[f"Has tram {number}" for number in range(size)])
        api.post("observations", entity=name, text="Has a river")
        return cost_of(lambda: api.post("observations", entity=name, text=f"Has a tower of {name}"))

    assert_alike(one_more("Graz", 10), one_more("Linz", 200))


def test_after_any_changes_entity_search_holds_what_a_rebuild_gives(api, actor, space):
    chance, names, ids, operations = random.Random(1), ["Graz", "Linz"], [], []
    entities = [api.post("entities", name=name)["id"] for name in names]

    def text():
        return " ".join(chance.choices(["Graz", "tram", "river,", "Straße", "C++", "long" * 12], k=3))

    def held():
        texts = dict(Spelling.objects.values_list("id", "text"))
        return set(Spelling.objects.values_list("text", "uses")), {
            row.id: (
                row.tags_text,
                row.observations_text,
                sorted((id < 0, texts[abs(id)]) for id in row.spellings),
            )
            for row in EntityText.objects.all()
        }

    for _ in range(30):
        added = [{"entity": chance.choice(names), "text": text()} for _ in range(chance.randint(1, 3))]
        request = chance.choice(
            [("POST", "observations", added)] * 4
            + [("POST", "entities", {"name": "Graz", "tags": [text()[:4]], "observations": [text()]})]
            + [("PATCH", f"entities/{chance.choice(entities)}", {"observations": [text(), text()]})]
            + [("DELETE", f"observations/{chance.choice(ids or ['none'])}")] * 2
            + [("POST", f"operations/{chance.choice(operations[-2:] or ['none'])}/undo")] * 2
        )
        answer = api.request(*request)
        assert answer.status_code < 500
        ids += [one["id"] for one in answer.json()] if request[1] == "observations" else []
        operations += [api.operation] if "Operation-Id" in answer else []
        stored = held()
        with rehearsal(actor, space, "check") as op:
            indexing.rebuild(op)
            assert held() == stored, request
