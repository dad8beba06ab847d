"""Follows links: from a query or from passages to entities, and from entities to passages.

Every step obeys what the caller may see, and what held at the time. Other filters choose only among results.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.postgres.prepared import array
from search import sql
from search.models import Role
from search.query.records import Layout
from search.query.scopes import Scope
from search.text import spotting
from search.text.spotting import Spotter

NAMED_CHARACTERS = 2000  # of a query that are read for names
MOST_ENTITIES = 16  # that one step follows
REACH = 60  # an entity's newest links in each role that are followed

LINK = Layout(
    ("node", ">i8", "int8send(node)"),
    ("role", ">i2", "int2send(role)"),
    ("wanted", "?", "boolsend(wanted)"),
)

_NAMED = f"""
    SELECT n.name, p.id, p.entity FROM search_name n,
        LATERAL (SELECT id, entity FROM search_passage p WHERE id = n.node_id AND {{passable}} OFFSET 0) p
    WHERE n.space_id = %(space)s AND n.key = ANY({array("keys", "text")})
"""
_MENTIONED = f"""
    SELECT m.passage_id, m.role, p.id, p.entity FROM search_mention m,
        LATERAL (SELECT id, entity FROM search_passage p WHERE id = m.node_id AND {{passable}} OFFSET 0) p
    WHERE m.passage_id = ANY({array("ids")}) AND m.role <> {Role.SPOKEN.value} ORDER BY m.role, p.id
"""
_LINKED = f"""
    SELECT {LINK.sql} FROM unnest({array("nodes")}, {array("roles", "smallint")}) AS asked (node, role),
    LATERAL (
        SELECT p.* FROM (
            SELECT passage_id FROM search_mention m WHERE m.node_id = asked.node AND m.role = asked.role
            ORDER BY passage_id DESC OFFSET 0) m,
        LATERAL (
            SELECT id, seq, thread, position, {{check}} AS wanted FROM search_passage p
            WHERE id = m.passage_id AND {{passable}} OFFSET 0) p
        LIMIT {REACH}) p
"""


@dataclass(frozen=True)
class Node:
    """An entity of one scope."""

    scope: int
    id: int
    name: str
    speaks: bool  # it is a speaker, and so is named in turns that say nothing of it


def named(scope: Scope, query: str) -> list[Node]:
    """The entities that a query names."""
    query = query[:NAMED_CHARACTERS]
    if not (scope.has_entities and (keys := spotting.keys(query))):
        return []
    known = scope.prepared_rows(_NAMED.format(passable=scope.passable), keys=list(keys))
    spotter = Spotter((name, _node(scope, id, entity)) for name, id, entity in known)
    return list(dict.fromkeys(spot.holder for spot in spotter.spot(query)))[:MOST_ENTITIES] if known else []


def mentioned(scope: Scope, passages: Sequence[int]) -> list[tuple[int, Role, Node]]:
    """The entities that passages are about or mention."""
    if not (scope.has_entities and passages):
        return []
    rows = scope.prepared_rows(_MENTIONED.format(passable=scope.passable), ids=sql.integers(passages))
    return [(passage, Role(role), _node(scope, id, entity)) for passage, role, id, entity in rows]


def linked(scope: Scope, nodes: Sequence[Node]) -> np.ndarray:
    """The passages that tell of these entities. `wanted` says which of them meet the filters too."""
    asked = [
        (node.id, role.value)
        for node in nodes
        for role in (Role.OWN, Role.STATED, Role.MENTIONED)
        if not (node.speaks and role is Role.MENTIONED)
    ]
    if not asked:
        return LINK.empty
    ids, roles = zip(*asked, strict=True)
    statement = _LINKED.format(check=scope.check, passable=scope.passable)
    return LINK.read(scope.prepared_rows(statement, nodes=sql.integers(ids), roles=sql.integers(roles)))


def _node(scope: Scope, id: int, name: str) -> Node:
    return Node(scope.number, id, name, any(name.lower() == speaker.lower() for speaker in scope.speakers))
