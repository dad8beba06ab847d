"""The recall log: written without the space's lock, and found again by the agent that recalled."""

import logging
import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import fields
from typing import Any
from uuid import UUID

import numpy as np
from django.db import DatabaseError, transaction
from django.db.models import Q
from django.db.models.expressions import RawSQL
from django.utils import timezone

from agents.certificates import leaves
from agents.certificates.models import LoggedRecall
from agents.certificates.policy import LOG_RECALLS
from agents.conversations import echoes
from core import kinds, policy
from core.access import sealing
from core.access.actors import Actor
from core.errors import NotFound
from core.ids import parse_id
from core.models import Key, Space
from core.postgres import prepared
from graph.sql import array
from search import sql
from search.query import planning
from search.query.access import with_others
from search.query.types import Answer, Filters, Hit, Question
from search.text import focus, stemming

logger = logging.getLogger(__name__)

_UNLISTED = ("as_of", "include_archived", "without", "also_during")
_FILTERS = [field.name for field in fields(Filters) if field.name not in _UNLISTED]

# Commit asynchronously: waiting for the disk would dominate the cost. A crash may lose the latest recalls.
_INSERT = """
    INSERT INTO certificates_loggedrecall (
        id, space_name, "also", agent_id, rule, created_at, item_ids, item_kinds, item_spaces, excerpts,
        seed, leaves, requirements, language, signal_names, signals, opening, lines, standing)
    VALUES (
        %(id)s, %(space)s, %(also)s, %(agent)s, %(rule)s, %(now)s, %(ids)s, %(kinds)s, %(spaces)s,
        %(excerpts)s, %(seed)s, %(leaves)s, %(requirements)s, %(language)s, %(names)s, %(signals)s,
        %(opening)s, %(lines)s, %(standing)s)
    RETURNING set_config('synchronous_commit', 'off', true)
"""


def record(
    id: UUID,
    actor: Actor,
    spaces: Sequence[Space],
    question: Question,
    items: Sequence[Hit],
    found: Answer,
    context: str,
) -> None:
    """Log an agent's recall, unless its transaction is rolled back. It never fails the recall."""
    if actor.agent is None or not LOG_RECALLS.of(spaces[0]):
        return
    seed, language = os.urandom(leaves.SEED_BYTES), policy.LANGUAGE.of(spaces[0])
    first, *salts = leaves.salts(seed, len(items) + 1)
    names = list(dict.fromkeys(space.name for space in spaces))
    opening, lines = echoes.fingerprint(context)
    row = {
        "id": id,
        "space": names[0],
        "also": names[1:],
        "agent": actor.agent_id,
        "rule": sql.json(_rule(actor, question.filters)),
        "now": timezone.now(),
        "ids": array(hit.id for hit in items),
        "kinds": _array(hit.kind for hit in items),
        "spaces": sql.integers(names.index(hit.space) for hit in items),
        "excerpts": sql.json({str(hit.id): _spans(hit) for hit in items if hit.excerpt}),
        "seed": sealing.seal(seed),
        "leaves": leaves.of_query(first, question.query) + b"".join(map(leaves.of_item, salts, items)),
        "requirements": b"".join(leaves.marks(seed, requirements(question.query, language))),
        "language": language,
        "names": _array(found.shares),
        "signals": _signals(items, found).tobytes(),
        "opening": opening,
        "lines": lines,
        "standing": sql.json({str(hit.id): noted for hit in items if (noted := _standing(hit))}),
    }
    transaction.on_commit(lambda: _insert(row))


def _insert(row: dict[str, Any]) -> None:
    try:
        prepared.rows(_INSERT, row)
    except DatabaseError as error:
        logger.warning("A recall was not logged: %s", type(error).__name__)


def _array(plain_words: Iterable[str]) -> str:
    return "{" + ",".join(plain_words) + "}"


def _rule(actor: Actor, filters: Filters) -> dict[str, Any]:
    """The access rule to log. For most filters it keeps only the name, since their values are users' text."""
    return {
        "role": actor.role.value,
        "as_of": filters.as_of and filters.as_of.isoformat().replace("+00:00", "Z"),
        "include_archived": filters.include_archived,
        "filters": [name for name in _FILTERS if getattr(filters, name) not in (None, (), [], {})],
    }


def _standing(hit: Hit) -> dict[str, Any]:
    counted = kinds.registry[hit.kind].counted
    if not (counted or hit.disputed_by or hit.ended or hit.upcoming):
        return {}
    found: dict[str, Any] = {
        "disputed_by": [one.id for one in hit.disputed_by],
        "ended": hit.ended,
        "upcoming": hit.upcoming,
    }
    found["counts"] = {name: hit.metadata[name] for name in counted if name in hit.metadata}
    return {name: value for name, value in found.items() if value}


def _spans(hit: Hit) -> list[tuple[int, int, int]]:
    return [(one.chunk, one.start, one.start + len(one.text)) for one in hit.pieces]


def requirements(query: str, language: str) -> list[str]:
    """The distinct terms that a query looks for: its words, stemmed, less the stop words."""
    words = list(focus.words(query).items())[: planning.MOST_WORDS]
    whole = [word for word, weight in words if weight == 1]
    stems = stemming.stems(whole, language)
    return list(dict.fromkeys(stems[word][0] for word in whole if stems[word]))


def _signals(items: Sequence[Hit], found: Answer) -> np.ndarray:
    """The items' signals before weighting.

    NaN for an item that search did not score, such as working memory.
    """
    places = np.array([hit.place for hit in items])
    if not (places >= 0).any():
        return np.full((len(items), len(found.shares)), np.nan, "<f2")
    values = np.array(list(found.shares.values()))[:, places].T
    values /= [found.weights[name] or 1 for name in found.shares]
    values[places < 0] = np.nan
    return values.astype("<f2")


def signals_of(recall: LoggedRecall, names: Sequence[str]) -> np.ndarray:
    """A row for each item and a column for each name. A signal that took no part is 0."""
    stored = np.frombuffer(recall.signals, "<f2").reshape(len(recall.item_ids), -1)
    by_name, absent = dict(zip(recall.signal_names, stored.T, strict=True)), np.zeros(len(stored))
    return np.column_stack([by_name.get(name, absent) for name in names]).astype(float)


def find(actor: Actor, space: Space, id: object, *, lock: bool = False) -> LoggedRecall:
    rows = LoggedRecall.objects.select_for_update() if lock else LoggedRecall.objects.all()
    recall = rows.filter(id=parse_id(id), space_name=space.name).first()
    if recall is None or not actor.may_see(recall.agent_id):
        raise NotFound(
            "This agent has no such recall here. One goes when it is old, or what it served is erased."
        )
    return recall


def with_spaces(key: Key, actor: Actor, space: Space, id: object) -> tuple[LoggedRecall, list[Space]]:
    """A recall and the spaces that it read. The key must still be able to read each."""
    recall = find(actor, space, id)
    return recall, with_others(key, space, recall.also)


def latest(actor: Actor, space: Space, serving: Sequence[UUID] = ()) -> UUID | None:
    """The id of the agent's last recall, of those that served all these items."""
    rows = LoggedRecall.objects.filter(space_name=space.name, agent=actor.agent)
    rows = rows.filter(item_ids__contains=list(serving)) if serving else rows
    return rows.order_by("-created_at").values_list("id", flat=True).first()


def served(actor: Actor, space: Space, ids: Collection[UUID]) -> dict[UUID, list[tuple[str, UUID]]]:
    """For each of these recalls that the actor may see: the kind and id of its items from this space."""
    rows = LoggedRecall.objects.filter(id__in=ids, space_name=space.name)
    return {
        id: [(kind, item) for kind, item, place in zip(*items, strict=True) if place == 0]
        for id, agent, *items in rows.values_list("id", "agent_id", "item_kinds", "item_ids", "item_spaces")
        if actor.may_see(agent)
    }


def contexts(actor: Actor, space: Space, openings: Collection[int], limit: int) -> list[tuple[int, bytes]]:
    """The fingerprints of the newest contexts with these openings that the actor got from this space."""
    rows = LoggedRecall.objects.filter(Q(space_name=space.name) | Q(also__contains=[space.name]))
    rows = rows if actor.sees_all else rows.filter(agent=actor.agent)
    among = RawSQL("SELECT unnest(%s::bigint[])", [sql.integers(openings)])
    newest = rows.filter(opening__in=among).order_by("-created_at").values_list("opening", "lines")
    return [(opening or 0, bytes(lines)) for opening, lines in newest[:limit]]
