"""Takes back the earlier wording of a message that the user has edited, and the replies to it.

A trimmed or summarised list also has a new turn where the session has another. So a turn counts as an edit
only if it both stands in the other's place and has most of its words. In doubt both stay.
"""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from django.db.models import QuerySet
from rapidfuzz.distance import LCSseq

from agents.conversations import alignment, roles
from agents.conversations.alignment import History, Key, NewTurn
from agents.conversations.messages import Message
from agents.conversations.models import DeletedTurn, Episode, Session
from core.operations import Writer
from search.text.spotting import words

_LEAST_SHARED = 0.6  # of the words of both, in order
_MOST_SHORTER = 2  # words. Beyond that, the client may have cut the message to save room
_LONGEST = 20_000  # characters that are compared
_MOST_EDITS = 20  # of a list's new turns, the last so many are looked at
_MOST_READ = 200  # turns of the session


def replace_earlier(
    op: Writer, session: Session, sent: Sequence[Message], history: History, new: Sequence[NewTurn]
) -> list[NewTurn]:
    """Returns the new turns. An edit between known turns takes the number of the turn that it replaces."""
    turns, of_user = list(new), [at for at, turn in enumerate(new) if turn.message.role == roles.USER]
    if history.last < 0 or not of_user:
        return turns
    known = alignment.known_turns(sent, history)
    places = {id(message): at for at, message in enumerate(sent)}
    digests = {Key.of(message).digest for message in sent}
    stored = Episode.objects.filter(session=session, agent=op.actor.agent).order_by("message_number")
    gone: set[Episode] = set()
    for at in of_user[-_MOST_EDITS:]:
        turn = turns[at]
        for old in _in_its_place(stored, turn, places[id(turn.message)], sent, known, history.last):
            if old.message_digest not in digests and old not in gone and _is_edit(old, turn.message):
                gone.update(
                    [old, *(row for row in _replies(stored, old) if row.message_digest not in digests)]
                )
                if turn.number is None:
                    turns[at] = turn._replace(number=old.message_number, follows=old.message_follows)
                break
    if gone:
        ids = [row.id for row in gone]
        op.delete(*gone)
        op.flush()
        # Unlike a turn that somebody deleted, these come back if the user returns to them.
        DeletedTurn.objects.filter(id__in=ids).delete()
    return turns


def _in_its_place(
    stored: QuerySet[Episode],
    turn: NewTurn,
    at: int,
    sent: Sequence[Message],
    known: dict[int, int],
    last: int,
) -> Iterator[Episode]:
    """The user's turns that have its id, or its neighbour. An assistant's turns alone fix no place, since a
    greeting or a stock answer can come with every request.
    """
    said = stored.filter(role=roles.USER).reverse()
    if turn.message.id:
        yield from said.filter(message_number__gt=last - _MOST_READ, message_mark=turn.key.mark)[:1]
    anchors = [place for place in known if sent[place].role == roles.USER]
    if at - 1 in known and anchors and anchors[0] < at:
        if (previous := known[at - 1]) < last:
            yield from said.filter(message_number__gt=previous, message_follows=previous)[:1]
    elif anchors and anchors[-1] > at:
        following = next(place for place in range(at + 1, len(sent)) if sent[place].role == roles.USER)
        if following in known:
            yield from said.filter(message_number__lt=known[following])[:1]


def _is_edit(old: Episode, new: Message) -> bool:
    if old.speaker != (new.name or new.role) or max(len(old.text), len(new.text)) > _LONGEST:
        return False
    before, after = words(old.text), words(new.text)
    shared = LCSseq.similarity(before, after)
    is_cut = shared == len(after) < len(before) or len(after) < len(before) - _MOST_SHORTER
    return not is_cut and 0 < 2 * shared >= _LEAST_SHARED * (len(before) + len(after))


def _replies(stored: QuerySet[Episode], turn: Episode) -> Iterator[Episode]:
    """What the assistant and its tools said before the user spoke again."""
    later = stored.filter(message_number__gt=turn.message_number)[:_MOST_READ]
    branch = {turn.message_number}
    for row in takewhile(lambda row: row.role != roles.USER, later):
        if row.message_follows in branch:
            branch.add(row.message_number)
            yield row
