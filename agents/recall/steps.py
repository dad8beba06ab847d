"""Serves the answer that an assistant reached with tools, in place of most of its steps towards it.

The steps are its calls, their results and its remarks between them. They repeat the words of the request, so
they match a query better than the answer does, which names the cause and the cure.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from uuid import UUID

from agents.recall.excerpts import shared_words
from core.access import presence
from core.access.actors import Actor
from core.models import Space
from core.postgres import prepared
from graph.sql import array
from search import hydration
from search.index import indexing
from search.query.scopes import scopes
from search.query.types import Filters, Hit
from search.text.english import traits

REACH = 500  # turns, within which an answer must follow

# The last turn before the person speaks again, if it follows a use of tools and is no call.
# A call has a `name`.
# An index that is being built again learns of its assistant with no write to the space.
_MAY_HAVE_ASSISTANT = f"has_assistant OR version < {indexing.VERSION}"
_ANSWERS = f"""
    SELECT e.id, answer.id FROM agents_episode e,
    LATERAL (
        SELECT coalesce(min(message_number), e.message_number + {REACH}) AS number FROM agents_episode
        WHERE session_id = e.session_id AND role = 'user'
            AND message_number BETWEEN e.message_number + 1 AND e.message_number + {REACH}) next,
    LATERAL (
        SELECT id, role, name, message_number FROM agents_episode
        WHERE session_id = e.session_id AND message_number BETWEEN e.message_number + 1 AND next.number - 1
        ORDER BY message_number DESC LIMIT 1) answer
    WHERE e.id = ANY({prepared.array("ids", "uuid")}) AND answer.role = 'assistant' AND answer.name IS NULL
        AND answer.message_number < e.message_number + {REACH} - 1 AND EXISTS (
            SELECT FROM agents_episode WHERE session_id = e.session_id AND (role = 'tool' OR name IS NOT NULL)
                AND message_number BETWEEN e.message_number AND answer.message_number)
"""


def with_answers(
    actor: Actor, spaces: Sequence[Space], filters: Filters, hits: Sequence[Hit], words: Collection[str]
) -> list[Hit]:
    """`hits` are search's, best first. An answer ranks as the best of its steps, or as its request if that is
    the best match of all. Steps stay as they are if their answer is hidden, filtered out or "I don't know".
    """
    if not any(presence.has(space, "search_spaceindex", _MAY_HAVE_ASSISTANT) for space in spaces):
        return list(hits)
    leading = {
        hit.id: hit
        for hit in hits
        if hit.related and (hit.role in ("assistant", "tool") or (hit.role and hit is hits[0]))
    }
    if not (leading and (answer_of := dict(prepared.rows(_ANSWERS, {"ids": array(leading)})))):
        return list(hits)
    by_answer: dict[UUID, list[Hit]] = defaultdict(list)
    for id, hit in leading.items():
        if id in answer_of:
            by_answer[answer_of[id]].append(hit)
    found = {hit.id: hit for hit in hits}
    if missing := by_answer.keys() - found.keys():
        for scope in scopes(actor, spaces, filters):
            found |= hydration.by_thing(scope, missing)
    for id, turns in by_answer.items():
        if (answer := found.get(id)) and not traits.of_text(answer.text) & traits.Trait.DENIAL:
            answer.related = True
            if answer.score < turns[0].score:
                answer.score, answer.signals = turns[0].score, dict(turns[0].signals)
            for step in _needless([turn for turn in turns if turn.role != "user"], answer, words):
                step.related = False
    return sorted(found.values(), key=lambda hit: -hit.score)


def _needless(steps: Sequence[Hit], answer: Hit, words: Collection[str]) -> Iterator[Hit]:
    """All but the best result, and those that have a word of the query which is still lacking."""
    result = next((step for step in steps if step.role == "tool"), None)
    lacking = shared_words(words, " ".join(words)) - shared_words(words, answer.text)
    adds = {step.id: lacking & shared_words(words, step.text) for step in steps}
    for step in sorted(steps, key=lambda step: (-len(adds[step.id]), step.role == "tool")):
        if step is not result and not lacking & adds[step.id]:
            yield step
        lacking -= adds[step.id]
