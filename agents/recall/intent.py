"""Reads what a recall is asked for: a question, the last turns of a conversation, or nothing at all."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from agents.conversations.messages import Message
from search import embedding
from search.embedding import classifiers

LONGEST_CLASSIFIED = 200  # characters. A longer request has a subject of its own
SURE = 0.7  # the chance from which a request counts as a courtesy, or as asking for an overview
LIKELY = 0.4  # the same for a follow-up, where a wrong guess costs little
EARLIER_TURNS = 4
TURN_CHARACTERS = 300  # of each earlier turn that join a follow-up


@dataclass(frozen=True)
class Intent:
    query: str  # what to search for
    searches: bool = True  # false for "thanks" and for "what do you know about me?"
    overview: bool = False  # it asks what is known in general


def of_query(query: str) -> Intent:
    return _of(query, _chances(query))


def of_messages(messages: Sequence[Message]) -> Intent:
    """The person's last turn is the query. One like "book it" is read with the turns before it."""
    turns = [one for one in messages if one.role != "tool" and not one.calls]
    last = max((at for at, one in enumerate(turns) if one.role == "user"), default=len(turns) - 1)
    if last < 0:
        return Intent("", searches=False)
    text = turns[last].text
    chances = _chances(text)
    # Without the model, a turn of a few words is taken to lean on those before it.
    if chances.get("follow_up", len(text.split()) <= 4) >= LIKELY and last:
        earlier = [one.text[:TURN_CHARACTERS] for one in turns[max(0, last - EARLIER_TURNS) : last]]
        return Intent("\n".join([*earlier, text]))
    return _of(text, chances)


def _of(query: str, chances: dict[str, float]) -> Intent:
    overview = chances.get("overview", 0) >= SURE
    return Intent(query, searches=not overview and chances.get("courtesy", 0) < SURE, overview=overview)


def _chances(text: str) -> dict[str, float]:
    """By label. Empty if the model cannot be had. A search of the same text shares its vector."""
    if not text.strip() or len(text) > LONGEST_CLASSIFIED:
        return {"follow_up": 0}
    with suppress(embedding.Unavailable):
        vector, source = embedding.embed_query(text), embedding.answering()
        if not embedding.readable(text):
            return {"follow_up": 0}
        chances = classifiers.REQUESTS.chances([text], vector[None], source, wait=False)
        return {label: float(chance[0]) for label, chance in chances.items()}
    return {}
