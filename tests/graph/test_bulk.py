from datetime import UTC, datetime

from django.db import connection

from core.operations import operation
from graph import consistency, names
from graph.entities import observations
from graph.entities.actions import add_entities
from graph.hierarchy import trees
from graph.models import Entity, Observation, Relation
from graph.relations.actions import add_relations

THEN = datetime(2020, 1, 2, tzinfo=UTC)
LATER = datetime(2021, 1, 2, tzinfo=UTC)


def test_a_bulk_write_keeps_given_times_across_flushes(actor, space):
    times = {"created_at": THEN, "updated_at": LATER}
    with operation(actor, space, "import") as op:
        add_relations(op, [{"source": "a", "type": "knows", "target": "b", **times}] * 2)
        op.flush()
        add_entities(
            op, [{"name": name, "observations": ["x"], "aliases": [name * 2], **times} for name in "abc"]
        )
        op.flush()
        known = names.resolve(space, ["aa", "b", "c", "nobody"])
        trees.set_parents(op, [(known["aa"], known["b"]), (known["b"], known["c"])], touch=False)
        added = observations.add_observations(
            op, [Observation(entity=known["b"], text=text) for text in "xy"]
        )
        again = add_relations(op, [{"source": "aa", "type": "knows", "target": "b"}])

    assert [item.created for item in (*added, *again)] == [False, True, False]
    assert set(Entity.objects.values_list("created_at", "updated_at", "placeholder")) == {
        (THEN, LATER, False)
    }
    assert list(Relation.objects.values_list("valid_from", "updated_at")) == [(THEN, LATER)]
    assert [entity.name for entity in trees.descendants(known["c"])] == ["b", "a"]
    assert consistency.check(actor, space) == []


def test_a_bulk_write_does_not_scan_a_table_that_was_small_for_each_row(api, actor, space):
    def state(names):
        with operation(actor, space, "import") as op, connection.cursor() as cursor:
            add_entities(op, [{"name": name, "observations": ["x"]} for name in names])
            op.flush()
            cursor.execute(scans)
            [before] = cursor.fetchone()
            cursor.execute(f"SET CONSTRAINTS ALL IMMEDIATE; {scans}")
            cursor.nextset()
            return cursor.fetchone()[0] - before

    scans = "SELECT pg_stat_get_xact_numscans('graph_entity'::regclass)"
    api.post("entities", name="Graz")
    with connection.cursor() as cursor:
        cursor.execute("VACUUM FULL ANALYZE graph_entity")
    assert state(list("abcdefgh")) >= 8  # by now the connection keeps a plan that scans
    assert state([f"Town {number}" for number in range(600)]) == 0
