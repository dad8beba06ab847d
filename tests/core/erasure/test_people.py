"""Erasing an entity with its mentions."""

import pytest
from django.contrib.postgres.fields import ArrayField
from django.db.models import JSONField

from core import erasure, kinds
from core.access.actors import Actor
from core.access.spaces import find_space
from core.erasure import former_names, ledger
from core.erasure.scrubbing import readable
from core.kinds.columns import Holds
from core.models import FormerName, Job, Operation
from core.operations import journal, operation
from graph.entities.actions import create_entities
from tests.client import drain, error, traces
from tests.compatibility import story

pytestmark = pytest.mark.usefixtures("no_model")

CUSTOMERS = """# Our customers
customers:
  - name: Bob Ray  # pays late
    referred_by: Marta Quill
  - name: Marta Quill
    phone: 555-0142
  # Marta Quill knows her
  - name: Ines Lund
"""


@pytest.fixture
def marta(api):
    return api.post("entities", name="Marta Quill", type="person")["id"]


def erase(api, id, **fields):
    """With a key, as the Python client sends it, so that the answer is stored."""
    body = {"kind": "entity", "id": id, "include_mentions": True, **fields}
    return api.post("erase", body, headers={"Idempotency-Key": str(hash(str(body)))})


def say(api, session, *turns):
    rows = [{"session": session, "speaker": who, "text": text} for who, text in turns]
    return [row["id"] for row in api.post("episodes", rows)]


def put(api, path, text):
    response = api.request("PUT", f"documents/{path}", text.encode(), content_type="application/yaml")
    assert response.status_code < 300, response.content
    return api.operation


def as_yaml(api, path):
    return api.request("GET", f"documents/{path}", headers={"Accept": "application/yaml"}).content.decode()


def texts(api, path):
    return [row["text"] for row in api.list(path)]


def test_a_former_name_goes_although_the_journal_has_forgotten_it(api, marta):
    say(api, "s", ("Ben", "Marta Quill called"), ("Ben", "So did Zorblat"), ("Ben", "It rained"))
    api.patch(f"entities/{marta}", name="Zorblat")
    Operation.objects.all().delete()
    former_names.prune()
    erase(api, marta)
    assert (traces("quill"), traces("zorblat"), texts(api, "episodes")) == ([], [], ["It rained"])


def test_a_former_name_that_is_now_somebody_else_s_stays(api, marta):
    api.patch(f"entities/{marta}", name="Zorblat")
    api.post("entities", name="Marta Quill")
    say(api, "s", ("Ben", "Marta Quill called"))
    assert erase(api, marta) == {"entity": 1}


def test_the_former_names_of_a_deleted_entity_expire_with_the_journal(api, marta):
    api.patch(f"entities/{marta}", name="Zorblat")
    api.delete(f"entities/{marta}")
    former_names.prune()
    assert FormerName.objects.count() == 1
    Operation.objects.all().delete()
    former_names.prune()
    assert traces("quill") == []


def test_a_name_goes_from_labels_notes_and_json_while_their_rows_stay(api, marta):
    session = "support-marta-quill"
    api.post("sessions", name=session, goal="Help Marta Quill", metadata={"for": "Marta Quill", "desk": 4})
    api.post("episodes", text="It rained", session=session, name="marta_quill.txt", tags=["Marta Quill", "a"])
    for key, text in (("MartaQuill:plan", "Basic"), ("martaquill:plan", "Premium")):
        api.post("memories", text=text, key=key, metadata={"by": "marta.quill@example.com"})
    api.post("attempts", task="Send a bill", input="To Marta Quill", reward=1, skills=["billMartaQuill"])
    api.post("transitions", state={"caller": "Marta Quill"}, action="answer", reward=1)
    api.post("skills", name="billing", code="bill(MARTA_QUILL)")
    put(api, "calls/Marta%20Quill%20and%20Bob", "topic: rain  # says Marta Quill\n")
    drain()

    assert erase(api, marta)["transition"] == 1
    drain()

    assert traces("quill") == traces("marta") == []
    [left] = api.list("sessions")
    assert (left["name"][:7], left["goal"], left["metadata"]) == ("erased-", None, {"desk": 4})
    [hit] = api.post("search", query="rained", kinds=["episode"])["results"]
    assert (hit["session"], hit["tags"]) == (left["name"], ["a"])
    assert texts(api, "memories") == ["Premium"]
    assert [len(api.list(path)) for path in ("attempts", "skills", "documents")] == [1, 1, 1]


def planted(field, number):
    if isinstance(field, ArrayField):
        return [f"marta-quill-{number}"]
    if isinstance(field, JSONField):
        return {"for": "Marta Quill"}
    return f'"Ask Marta Quill {number}"'  # in quotes, it is JSON and YAML too


def one_row_for_each_column(op, kind):
    """With a name in two columns of one row, the one that removes the row would hide a fault in the other."""
    first = kind.stored(op.space).earliest("seq")
    for number, name in enumerate(readable(kind)):
        labels = {
            column: f"copy {number}"
            for column in kind.natural_key
            if kind.declared[column].holds is Holds.LABEL
        }
        values = journal.snapshot(kind, first) | labels
        yield name, op.create(kind.model(**values)) if number else first


@pytest.mark.parametrize("state", ["live", "deleted", "overwritten"])
def test_a_name_planted_in_every_column_is_in_no_table_afterwards(db, state):
    story.tell()
    space, operator = find_space(story.SPACE), Actor.operator("ada")
    # A setting holds no user's text.
    readables = [kind for kind in kinds.registry.values() if readable(kind) and kind.name != "setting"]
    with operation(operator, space, "copy") as op:
        targets = [(kind, *pair) for kind in readables for pair in one_row_for_each_column(op, kind)]
    with operation(operator, space, "plant") as op:
        old = [getattr(row, name) for _, name, row in targets]
        for number, (kind, name, row) in enumerate(targets):
            op.update(row, **{name: planted(kind.model._meta.get_field(name), number)})
    assert {kind.model._meta.db_table for kind in readables} <= set(traces("quill"))
    with operation(operator, space, "change") as op:
        for (kind, name, row), value in zip(targets, old, strict=True):
            if state == "overwritten":
                op.update(row, **{name: value})
            elif state == "deleted":
                op.delete(*kind.stored(space).filter(id=row.id))
    [marta] = create_entities(operator, space, [{"name": "Marta Quill"}])

    erasure.Request(operator, space, "entity", marta.row.id).erase(include_mentions=True)

    assert traces("quill") == []


def test_the_preview_offers_her_session_and_mentions_by_first_name(api, marta):
    api.post("entities", name="Marta Lopez")
    hello, _, reply = say(
        api, "call", ("user", "Hi, this is Marta Quill"), ("user", "555-0142"), ("assistant", "Thanks, Marta")
    )
    elsewhere, _ = say(api, "staff", ("Ben", "Marta was upset"), ("Ben", "Marta Lopez is in"))
    session = api.get("sessions/call")["id"]

    preview = erase(api, marta, dry_run=True, details=True)
    assert [(it["id"], it["text"]) for it in preview["items"]] == [
        (marta, "Marta Quill"),
        (hello, "Hi, this is Marta Quill"),
    ]
    assert {it["id"] for it in preview["remaining"]} == {session, reply, elsewhere}

    done = erase(api, marta, details=True, include=[session])
    assert done["counts"] == {"entity": 1, "session": 1, "episode": 3}
    assert [(it["id"], it["text"]) for it in done["remaining"]] == [(elsewhere, "Marta was upset")]
    assert traces("quill") == traces("555-0142") == []


def test_including_a_shared_document_cuts_only_the_first_name(api, marta):
    put(api, "rota", "monday: Marta\ntuesday: Bob\n")
    [offer] = erase(api, marta, dry_run=True, details=True)["remaining"]
    erase(api, marta, include=[offer["id"]])
    assert (offer["action"], as_yaml(api, "rota"), traces("marta")) == ("cut", "tuesday: Bob\n", [])


def test_what_is_kept_stays_as_it_is_and_is_reported(api, marta):
    kept, _ = say(api, "s", ("Ben", "The ship Marta Quill sank"), ("Ben", "Marta Quill called"))
    done = erase(api, marta, keep=[kept], details=True)
    assert texts(api, "episodes") == ["The ship Marta Quill sank"]
    assert kept in [it["id"] for it in done["remaining"]]


def test_choices_that_cannot_be_met_erase_nothing(api, marta):
    [part] = api.patch(f"entities/{marta}", observations=["Sings"])["observation_ids"]
    for fields, status in (({"keep": [part]}, 400), ({"keep": [marta]}, 400), ({"include": ["x"]}, 404)):
        refusal = api.post("erase", kind="entity", id=marta, expect=status, **fields)
        assert error(refusal)[1] in fields
    assert len(api.list("entities")) == 1


def test_a_shared_document_loses_only_her_entry_in_every_version(api, marta):
    put(api, "customers", CUSTOMERS)
    edit = put(api, "customers", f"{CUSTOMERS}  - name: Carl Berg\n")

    assert erase(api, marta) == {"entity": 1}

    assert traces("quill") == traces("555-0142") == []
    left = "# Our customers\ncustomers:\n  - name: Bob Ray  # pays late\n  - name: Ines Lund\n"
    assert as_yaml(api, "customers") == f"{left}  - name: Carl Berg\n"
    api.undo(edit)
    assert as_yaml(api, "customers") == left


def test_a_document_at_her_name_goes_whole(api, marta):
    put(api, "customers/marta-quill.yaml", "phone: 555-0142\n")
    assert (erase(api, marta)["document"], traces("555-0142")) == (1, [])


def test_erasing_a_document_reaches_the_deleted_ones_at_its_path(api):
    put(api, "notes", "a: quokka\n")
    api.delete("documents/notes")
    deletion = api.operation
    put(api, "notes", "a: wombat\n")
    api.post("erase", kind="document", id=api.get("documents/notes")["id"])
    api.undo(deletion, expect=409)
    assert traces("quokka") == []


def test_no_stored_answer_replays_the_name_of_an_erased_session(api):
    write = {"text": "Lasting", "session": "quokka", "headers": {"Idempotency-Key": "k"}}
    api.post("memories", **write)
    api.post("erase", kind="session", id=api.get("sessions/quokka")["id"])
    api.post("memories", **write, expect=410)
    assert traces("quokka") == []


def test_it_must_be_said_whether_mentions_go(api, bob, marta):
    say(api, "s", ("Marta Quill", "Hello"), ("Marta Quill", "Goodbye"))
    api.post("memories", text="Marta Quill sings")
    bob.post("memories", text="Marta Quill hums", visibility="private")

    refusal = api.post("erase", kind="entity", id=marta, expect=409)
    assert error(refusal) == ("mentions_found", "include_mentions")
    assert "(episode: 2, memory: 1)" in refusal["errors"][0]["detail"]
    assert erase(api, marta, include_mentions=False) == {"entity": 1}


def test_another_agent_s_private_mention_goes_unseen(api, bob, marta):
    bob.post("memories", text="Marta Quill hums", visibility="private")
    bob.post("memories", text="Marta hums", visibility="private")
    done = erase(api, marta, details=True)
    assert (len(done["items"]), done["remaining"], traces("quill")) == (1, [], [])


def test_a_job_loses_the_name(api, space, marta):
    job = api.run_job("decay")
    Job.objects.update(
        result={"names": ["Marta Quill"]}, error="No Marta Quill", options={"a": "Marta Quill"}
    )
    erase(api, marta)
    assert (traces("quill"), api.get(f"jobs/{job['id']}")["status"]) == ([], "done")


def test_what_is_written_between_the_search_and_the_lock_goes_too(api, space, marta):
    request = erasure.Request(Actor.operator("ada"), space, "entity", marta)
    api.post("episodes", text="Zorblat and rain")
    api.post("memories", text="Marta Quill sings", headers={"Idempotency-Key": "k"})
    api.patch(f"entities/{marta}", aliases=["Zorblat"])
    request.erase(include_mentions=True)
    assert traces("quill") == traces("zorblat") == []


def test_an_erasure_that_dies_at_its_last_step_changes_nothing(api, space, marta, monkeypatch):
    say(api, "s", ("Ben", "Marta Quill called"))
    put(api, "customers", CUSTOMERS)
    before = traces("quill")

    def die(*args):
        raise SystemExit

    monkeypatch.setattr(ledger, "record", die)
    with pytest.raises(SystemExit):
        erasure.Request(Actor.operator("ada"), space, "entity", marta).erase(include_mentions=True)
    assert (traces("quill"), as_yaml(api, "customers")) == (before, CUSTOMERS)
