"""The profile: what an assistant should know whatever it is asked.

It is derived when it is read, from what the caller may see. It ignores decay and records no use, or it would
reinforce itself; so it stays the same from turn to turn, and a model's prompt cache holds.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from agents.recall import excerpts
from agents.recall.context import HANDED_OVER
from core.access import presence
from core.access.actors import Actor
from core.models import Space
from search import hydration, vectors
from search.query.scopes import Scope, scopes
from search.query.types import Filters, Hit
from search.text.english.rewriting import ROLE_NAMES
from search.text.english.traits import Trait
from search.text.sentences import Span

HEADING = "Profile"
MOST = 200  # memories, and as many statements, that are considered
IMPORTANT = 7.0
LEAST_PERSONAL = 0.6
LONG_SENTENCE = 160  # characters, beyond which a statement loses weight: it is mostly a request by then
SAME_SUBJECT, SAME_WORDS = 0.5, 0.9  # cosines between two statements
EARLIER_SHARE = 0.6  # of its weight that a statement keeps when there is a later one on its subject

_PINNED, _WAITING = 10.0, 20.0
_WAITS = """(m."to" IS NOT NULL AND %(me)s = ANY(m."to") AND (%(me)s = ANY(m.acknowledged_by)) IS NOT TRUE)"""
# Statements weigh from 0.3 to 1.5, so keyed and important memories rank among the weightiest of them.
_MEMORIES = f"""
    SELECT p.id, CASE WHEN {_WAITS} THEN {_WAITING} WHEN m.pinned THEN {_PINNED}
        WHEN m.key IS NOT NULL OR m.importance >= {IMPORTANT} THEN 1 ELSE 0 END + m.importance / 20 AS weight
    FROM agents_memory m, LATERAL (
        SELECT id FROM search_passage p
        WHERE thing_id = m.id AND chunk = 0 AND {{check}}
            AND (traits & {Trait.FADED.value} = 0 OR {_WAITS}) OFFSET 0) p
    WHERE m.space_id = %(space)s AND {{which}} ORDER BY weight DESC, m.seq DESC LIMIT %(most)s
"""
_STATEMENTS = f"""
    SELECT passage_id, start, "end", weight, speaker, halfvec_send(embedding) FROM (
        SELECT s.*, p.* FROM (
            SELECT *, (personal / 2 + vital + rule + taste / 4)
                * least(1, {LONG_SENTENCE}.0 / ("end" - start)) AS weight
            FROM search_statement WHERE space_id = %(space)s AND model = %(model)s AND personal >= %(least)s
            ORDER BY weight DESC, id DESC OFFSET 0) s,
        LATERAL (
            SELECT time, seq, speaker FROM search_passage p
            WHERE id = s.passage_id AND role = 'user' AND {{check}} OFFSET 0) p
        ORDER BY weight DESC, id DESC LIMIT %(most)s) s
    ORDER BY time, seq, passage_id, start
"""


class _Statement(NamedTuple):
    passage: int
    span: Span
    weight: float


def pinned(actor: Actor, spaces: Sequence[Space], filters: Filters) -> list[Hit]:
    """The hand-overs that wait for the actor, and the pinned memories, the most important first."""
    spaces = [space for space in spaces if presence.has(space, "agents_memory", 'pinned OR "to" IS NOT NULL')]
    found = [hit for scope in scopes(actor, spaces, filters) for hit in _memories(scope, "m.pinned")]
    return _weightiest_first(found)


def candidates(
    actor: Actor, spaces: Sequence[Space], filters: Filters, speaker: str | None = None
) -> list[Hit]:
    """The hand-overs that wait for the actor, and what the profile may hold, weightiest first.

    With `speaker`, nothing that is only of someone else.
    """
    found: list[Hit] = []
    for scope in scopes(actor, spaces, filters):
        memories = _memories(scope, """m.pinned OR (m.kind <> 'working' AND m."to" IS NULL)""")
        if speaker:
            scope.survey()
            memories = [hit for hit in memories if not _tells_of_others(hit, speaker, scope.speakers)]
            scope.condition.add("lower(p.speaker) = lower(%(whose)s)", whose=speaker)
        found += memories + (_statements(scope) if scope.has_statements else [])
    return [hit.changed(section=hit.section or HEADING) for hit in _weightiest_first(found)]


def is_waiting(candidate: Hit) -> bool:
    return candidate.section == HANDED_OVER


def is_pinned(candidate: Hit) -> bool:
    return candidate.score >= _PINNED


def why(candidate: Hit) -> str:
    """What put it into the profile, in words for an operator."""
    if candidate.role:
        return "said in a chat"
    if is_pinned(candidate):
        return "pinned memory"
    return "keyed or important memory" if candidate.score >= 1 else "memory"


def in_order(hits: Sequence[Hit]) -> list[Hit]:
    """As the profile lists them: what is pinned, then oldest first, so that news only adds to its end."""
    return sorted(hits, key=lambda hit: (not is_pinned(hit), hit.time, hit.seq))


def _weightiest_first(hits: Sequence[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: (hit.score, hit.time, hit.seq), reverse=True)


def _memories(scope: Scope, which: str) -> list[Hit]:
    statement = _MEMORIES.format(check=scope.check, which=f"({which} OR {_WAITS})")
    weights = dict(scope.rows(statement, most=MOST, me=scope.actor.agent and scope.actor.name))
    hits = [
        hit.changed(score=round(weights[id], 6)) for id, hit in hydration.by_id(scope, list(weights)).items()
    ]
    return [_handed_over(scope, hit) if hit.score >= _WAITING else hit for hit in hits]


def _handed_over(scope: Scope, hit: Hit) -> Hit:
    """No query picks a part of a long one, so all of it is offered."""
    more = hydration.chunks(scope, hit.id)[1:] if hit.excerpt else ()
    return hit.changed(section=HANDED_OVER, more=more)


def _tells_of_others(memory: Hit, speaker: str, speakers: Sequence[str]) -> bool:
    words = set(re.findall(r"\w+", " ".join([memory.text, *memory.entities]).lower()))
    people = {name.lower() for name in speakers} - ROLE_NAMES
    named = {name for name in people if name.split()[0] in words}
    return bool(named) and speaker.lower() not in named


def _statements(scope: Scope) -> list[Hit]:
    statement = _STATEMENTS.format(check=scope.check)
    weighed = _weighed(scope.rows(statement, model=scope.model, least=LEAST_PERSONAL, most=MOST))
    hits = hydration.by_id(scope, [one.passage for one in weighed])
    by_turn: dict[object, dict[int, list[_Statement]]] = defaultdict(lambda: defaultdict(list))
    for one in weighed:
        if one.passage in hits:
            by_turn[hits[one.passage].id][one.passage].append(one)
    found = []
    for by_passage in by_turn.values():
        parts = [(hits[id], _spans(hits[id], own)) for id, own in by_passage.items()]
        weight = max(one.weight for own in by_passage.values() for one in own)
        found.append(replace(excerpts.cut(parts), score=round(weight, 6)))
    return found


def _spans(hit: Hit, statements: Sequence[_Statement]) -> list[Span]:
    """A clause such as "so I avoid them" comes with what it follows."""
    spans = [hit.in_chunk(one.span) for one in statements]
    follows = [span for span in spans if hit.chunk[: span[0]].rstrip().endswith((",", ";"))]
    return [*spans, *excerpts.continued(hit, follows)]


def _weighed(rows: Sequence[tuple[int, int, int, float, str | None, bytes]]) -> list[_Statement]:
    """`rows` run from the oldest to the newest. The latest statement on each subject comes to weigh most.

    An earlier one is not dropped, since two allergies are as alike as an old address and a new one.
    """
    if not rows:
        return []
    passages, starts, ends, own, speakers, packed = zip(*rows, strict=True)
    matrix, weights = np.array([vectors.unpack(one) for one in packed]), np.array(own)
    # A row for each statement, with its likeness to the later ones by the same speaker.
    likeness = np.triu(matrix @ matrix.T, 1) * np.equal.outer(*[np.array(speakers, object)] * 2).astype(bool)
    likeness *= np.not_equal.outer(passages, passages)
    followed = likeness >= SAME_SUBJECT
    inherited = np.maximum(weights, (followed * weights[:, None]).max(axis=0) + 0.001)
    is_vital = weights >= 1
    final = np.where(followed.any(axis=1), weights * np.where(is_vital, 1, EARLIER_SHARE), inherited)
    return [
        _Statement(passages[at], (starts[at], ends[at]), float(final[at]))
        for at in np.flatnonzero(likeness.max(axis=1) < SAME_WORDS)
    ]
