"""A request that stores nothing makes no space."""

import pytest

from core.models import Space
from tests.client import at_once

pytestmark = pytest.mark.usefixtures("no_model")

KEYED = {"Idempotency-Key": "once"}


@pytest.mark.parametrize("headers", [None, KEYED])
@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("jobs", {"name": "decay", "dry_run": True}, 404),
        ("operations/undo", {"agent": "alice", "dry_run": True}, 200),
        ("operations/undo", {"agent": "alice"}, 200),
        ("messages", {"session": "chat", "messages": []}, 200),
    ],
)
def test_it_leaves_no_space(api, path, body, status, headers):
    first = api.post(path, body, expect=status, headers=headers)
    assert api.post(path, body, expect=status, headers=headers) == first
    assert not Space.objects.exists()


def test_the_first_write_to_a_space_is_done_once_and_its_answer_is_erased_with_it(api):
    def send(_):
        own = api.at("main")
        return own.post("episodes", text="Had tea", headers=KEYED)["id"], own.operation

    assert len(set(at_once(send, range(4)))) == len(api.list("episodes")) == 1
    api.delete("")
    api.post("episodes", text="Had tea", headers=KEYED, expect=410)
