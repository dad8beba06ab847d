"""What is remembered of a space's contents does not outlive a change of them."""

import pytest

from agents.recall import steps
from core.access import presence
from core.access.spaces import find_space
from core.models import SpaceSetting
from core.operations import operation
from search.models import SpaceIndex
from tests.client import drain

pytestmark = pytest.mark.usefixtures("no_model")


def test_a_space_that_is_held_sees_its_own_writes_and_those_before_them(api, actor, space):
    def contents():
        return [presence.has(space, table) for table in ("agents_memory", "core_spacesetting")]

    assert contents() == [False, False]
    api.post("memories", text="Likes tea")
    with operation(actor, space, "nothing"):
        pass
    assert contents() == [True, False]
    with operation(actor, space, "set") as op:
        op.create(SpaceSetting(name="retention_days", value=9))
    assert contents() == [True, True]


def test_an_assistant_that_only_a_new_index_knows_of_is_not_missed(api):
    def may_have():
        return presence.has(find_space("main"), "search_spaceindex", steps._MAY_HAVE_ASSISTANT)

    api.post("episodes", text="It is in the shed.", role="assistant")
    drain()
    SpaceIndex.objects.update(version=1, has_assistant=False)
    may_have()
    drain()
    assert SpaceIndex.objects.get().has_assistant
    assert may_have()
