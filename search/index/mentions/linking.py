"""Links passages to entities, in the background: new passages to known names, and new names to old text."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from django.db import IntegrityError, OperationalError, transaction
from django.db.models import Q, QuerySet
from psycopg.errors import LockNotAvailable

from core.access.actors import Actor
from core.jobs.chores import Chore
from core.jobs.fair_queue import FairQueue
from core.models import Space
from core.operations.locking import IDLE_SECONDS
from search import sql
from search.models import Role, Unlinked
from search.text import analysis, spotting, stemming
from search.text.spotting import Spotter

BATCH = 1000
TURN_SECONDS = 5  # after which other chores get the thread
_LINKERS = 0x6D6C  # the class of the advisory locks that keep a space to one linker

_NEXT_SPACE = "SELECT space_id FROM search_unlinked WHERE space_id > %(after)s ORDER BY space_id LIMIT 1"
# Writers may be waiting for a linker, so it waits long for nothing, and one that is frozen is ended.
_ENTER = f"""
    SET LOCAL lock_timeout = 100; SET LOCAL idle_in_transaction_session_timeout = %(idle)s;
    SELECT pg_try_advisory_xact_lock({_LINKERS}, %(key)s)
"""
_HOLD_OFF = f"SELECT pg_advisory_xact_lock({_LINKERS}, %(key)s)"
_TAKE = """
    WITH taken AS (
        DELETE FROM search_unlinked WHERE id = ANY(ARRAY(
            SELECT id FROM search_unlinked WHERE space_id = %(space)s ORDER BY is_text, id LIMIT %(batch)s))
        RETURNING passage_id, is_text)
    SELECT id, kind, chunk, coalesce(reading, text), speaker, entity, entities,
        id IN (SELECT passage_id FROM taken WHERE NOT is_text)
    FROM search_passage WHERE id = ANY(ARRAY(SELECT passage_id FROM taken))
"""
_NAMES_OF = """
    SELECT p.id, unnest(e.name || e.aliases) FROM search_passage p JOIN graph_entity e ON e.id = p.thing_id
    WHERE p.id = ANY(%(nodes)s)
"""
_ADD_NAMES = """
    DELETE FROM search_name WHERE node_id = ANY(%(nodes)s);
    INSERT INTO search_name (space_id, node_id, name, key)
    SELECT %(space)s, * FROM json_to_recordset(%(names)s) AS given (node bigint, name text, key text)
"""
_KNOWN = """
    SELECT name, node_id FROM json_array_elements_text(%(keys)s) AS wanted,
        LATERAL (SELECT * FROM search_name WHERE space_id = %(space)s AND key = wanted OFFSET 0) known
"""
_ALL_KNOWN = "SELECT name, node_id FROM search_name WHERE space_id = %(space)s LIMIT %(most)s"
_LINK = """
    DELETE FROM search_mention WHERE passage_id = ANY(%(ids)s);
    INSERT INTO search_mention (space_id, passage_id, node_id, role)
    SELECT %(space)s, * FROM unnest(%(passages)s::bigint[], %(nodes)s::bigint[], %(roles)s::smallint[])
"""
_LANGUAGES = "SELECT unnest(language || stale_languages) FROM search_spaceindex WHERE space_id = %(space)s"
HOLDING = """
    SELECT p.id FROM unnest(%(queries)s::tsquery[]) AS query, LATERAL (
        SELECT id FROM search_passage WHERE space_id = %(space)s AND terms @@ query OFFSET 0) p
    UNION
    SELECT id FROM search_passage p WHERE space_id = %(space)s AND (
        kind NOT IN ('entity', 'observation', 'relation')  -- whose terms hold their entities' names
            AND EXISTS (SELECT FROM unnest(entities) AS stated WHERE stated = ANY(%(names)s::text[]))
        OR cardinality(%(patterns)s::text[]) > 0
            AND heading || ' ' || coalesce(reading, text) ILIKE ANY(%(patterns)s::text[]))
"""
_QUEUE_AGAIN = f"""
    INSERT INTO search_unlinked (space_id, passage_id, is_text)
    SELECT %(space)s, id, true FROM ({HOLDING}) p
    WHERE id <> ALL(%(taken)s::bigint[])
        AND NOT EXISTS (SELECT FROM search_unlinked WHERE passage_id = p.id OFFSET 0)
"""
_QUEUE = """
    INSERT INTO search_unlinked (space_id, passage_id, is_text)
    SELECT %(space)s, unnest(%(ids)s::bigint[]), %(is_text)s
"""


_queue = FairQueue()


def queue(space: Space, passages: Collection[int], *, is_text: bool) -> None:
    """For passages that are new, or are stated to be about other entities than before."""
    if passages:
        sql.run(_QUEUE, space=space.id, ids=sql.integers(passages), is_text=is_text)
        LINKING.hint()


def hold_off(space: Space) -> None:
    """For a write that is about to delete passages: wait for the space's linker, and keep the next one out.

    A linker locks passages in many steps and in no order, so the two could deadlock.
    """
    sql.run(_HOLD_OFF, key=space.id & 0x7FFFFFFF)


def waiting_things(actor: Actor, space: Space) -> QuerySet[Any, Any]:
    waiting = Unlinked.objects.filter(space_id=space.id)
    if not actor.sees_all:
        waiting = waiting.filter(Q(passage__owner_id=None) | Q(passage__owner_id=actor.agent_id))
    return waiting.values_list("passage__thing_id")


def link_waiting() -> bool:
    """A batch of each space in turn, for a while. Returns whether more may be waiting."""
    return _queue.drain(_next_space, link_batch, TURN_SECONDS)


def _next_space(after: int) -> int | None:
    found = sql.rows(_NEXT_SPACE, after=after)
    return found[0][0] if found else None


def link_batch(space_id: int) -> bool:
    """False if another linker or a writer was in the way: the batch then waits for the next sweep."""
    try:
        with transaction.atomic():
            [(entered,)] = sql.rows(_ENTER, key=space_id & 0x7FFFFFFF, idle=round(IDLE_SECONDS.value * 1000))
            if entered and (taken := sql.rows(_TAKE, space=space_id, batch=BATCH)):
                _learn_names(space_id, taken)
                _link(space_id, taken)
            return entered
    except IntegrityError:  # a passage went meanwhile
        return False
    except OperationalError as error:
        if isinstance(error.__cause__, LockNotAvailable):
            return False
        raise


def holding(space_id: int, names: Collection[str]) -> dict[str, Any]:
    """The parameters of HOLDING, which gives the ids of all the passages that may hold one of the names."""
    forms = {spotting.short_form(name) or name for name in names}
    words = {form: [word for word in analysis.written_words(form) if word.isalnum()] for form in forms}
    queries, patterns = set(), set()
    for (language,) in sql.rows(_LANGUAGES, space=space_id):
        stems = stemming.stems((word for own in words.values() for word in own), language)
        for form, own in words.items():
            alike = [" | ".join(map(analysis.quote, stems[word])) for word in own if stems[word]]
            # A lone character of a script with no spaces is not always a term.
            if alike and len(form) > 1:
                queries.add(" & ".join(f"({terms})" for terms in alike))
            elif spelt := spotting.words(form):
                patterns.add(f"%{'%'.join(spelt)}%")
    return {"space": space_id, "queries": list(queries), "names": list(names), "patterns": list(patterns)}


def _learn_names(space_id: int, taken: Sequence[tuple[Any, ...]]) -> None:
    # Not from an entity that was only queued again: two with words in common would queue each other for ever.
    nodes = sql.integers(id for id, _, chunk, *_, has_names in taken if has_names and not chunk)
    if nodes != "{}" and (names := sql.rows(_NAMES_OF, nodes=nodes)):
        records = [{"node": node, "name": name, "key": spotting.key(name)} for node, name in names]
        sql.run(_ADD_NAMES, space=space_id, nodes=nodes, names=sql.json(records))
        params = holding(space_id, {name for _, name in names})
        sql.run(_QUEUE_AGAIN, params, taken=sql.integers(row[0] for row in taken))


def _link(space_id: int, taken: Sequence[tuple[Any, ...]]) -> None:
    known = _names_for(space_id, taken)
    by_name = dict(known)
    spotter = Spotter[int](by_name.items())
    links: dict[tuple[int, int], Role] = {}
    for id, *passage, _ in taken:
        for node, role in _roles(spotter, by_name, *passage):
            if node is not None:
                links.setdefault((id, node), role)
    sql.run(
        _LINK,
        space=space_id,
        ids=sql.integers(row[0] for row in taken),
        passages=sql.integers(id for id, _ in links),
        nodes=sql.integers(node for _, node in links),
        roles=sql.integers(map(int, links.values())),
    )


def _names_for(space_id: int, taken: Sequence[tuple[Any, ...]]) -> list[tuple[Any, ...]]:
    """All the space's names if that is less work than asking for those that the passages could hold."""
    if len(known := sql.rows(_ALL_KNOWN, space=space_id, most=2 * len(taken))) < 2 * len(taken):
        return known
    keys = set()
    for _, kind, _, text, speaker, _, entities, _ in taken:
        keys |= spotting.keys(text) if kind != "entity" else set()
        keys.update(spotting.key(name) for name in (speaker, *(entities or ())) if name)
    return sql.rows(_KNOWN, space=space_id, keys=sql.json(list(keys)))


def _roles(
    spotter: Spotter[int],
    by_name: dict[str, int],
    kind: str,
    chunk: int,
    text: str,
    speaker: str | None,
    entity: str | None,
    entities: list[str] | None,
) -> Iterator[tuple[int | None, Role]]:
    """A passage's links, the closest first."""
    if entity:
        yield by_name.get(entity), Role.ITSELF if kind == "entity" else Role.OWN
    yield from ((by_name.get(name), Role.STATED) for name in entities or ())
    if speaker:
        yield from ((node, Role.SPOKEN) for node in spotter.called(speaker))
    if kind != "entity":
        yield from ((spot.holder, Role.MENTIONED) for spot in spotter.spot(text))


LINKING = Chore("linking", link_waiting, queue=Unlinked.objects.all(), gap=1)
