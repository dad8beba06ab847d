import pytest
from django.utils import timezone

from core.ids import new_id
from core.postgres import bulk
from graph.models import Entity, Observation, Relation

GRAZ = Entity(name="Graz")


@pytest.mark.parametrize(
    ("model", "values"),
    [
        (Entity, {"name": "Linz", "tags": ["town"], "agent": None}),
        (Observation, {"entity": GRAZ, "text": "Has a river"}),
        (Relation, {"source": GRAZ, "target": GRAZ, "type": "is"}),
    ],
)
def test_a_draft_is_what_the_model_s_constructor_gives(model, values):
    values = values | {"id": new_id(), "created_at": timezone.now(), "updated_at": timezone.now()}
    ours, theirs = vars(bulk.draft(model, **values)), vars(model(**values))
    assert ours.pop("_state").fields_cache == theirs.pop("_state").fields_cache
    assert ours == theirs


def test_drafts_share_no_default_that_can_change():
    one, other = (bulk.draft(Entity, name=name) for name in "ab")
    assert one.id != other.id
    assert one.tags is not other.tags
