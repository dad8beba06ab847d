"""Finds which turns of a list are new, by lining it up with the turns that a session has.

A caller may send a whole history, its last turns, or only what was just said, and does not tell which. Words
alone do not tell either, since a second "yes" is a new turn. So a turn is known only as part of a run of
turns that the session has in the same order. In doubt a turn is new: a copy does less harm than a loss.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from agents.conversations import roles
from agents.conversations.messages import Message
from core.access import sealing

DISTINCTIVE = 40  # bytes of text, from which equal turns are taken to be the same turn
DISTINCTIVE_OPENING = 12  # the same for a session's first turn, while it is also the user's last
_MOST_TRIED = 200  # of the places that have a turn's words


def _digest(*words: str) -> str:
    """Keyed, because it outlasts the words when they are erased."""
    return sealing.keyed("\n".join(words))[:24]


@dataclass(frozen=True, slots=True)
class Key:
    """What is compared of a turn."""

    digest: str  # of its role, its text, and a user's name
    mark: str | None  # "i" and a digest of the sender's id for it, or else "t" and one of its own time

    @classmethod
    def of(cls, turn: Message) -> "Key":
        named = turn.role == roles.USER and not roles.is_role_name(turn.name)
        digest = _digest(turn.role, (named and turn.name) or "", turn.text.strip())
        if turn.id:
            return cls(digest, f"i{_digest(turn.id)}")
        return cls(digest, f"t{_digest(turn.occurred_at.isoformat())}" if turn.occurred_at else None)

    def confirms(self, other: "Key") -> bool:
        return self.mark is not None and self == other

    def contradicts(self, other: "Key") -> bool:
        return bool(self.mark and other.mark and self.mark[0] == other.mark[0] and self.mark != other.mark)


@dataclass(frozen=True)
class History:
    """The part of a session that bears on a list of turns."""

    numbered: dict[int, Key]  # by their number in the session, which counts from 0
    follows: dict[int, int]  # for each, the turn that it was sent after. A redone answer starts a branch
    inserted: list[Key]  # they came between or before known turns, as an edit does, and have no number
    last: int  # the highest number, or -1
    last_of_user: int  # the number of the user's last turn, or -1


NO_HISTORY = History({}, {}, [], -1, -1)


class NewTurn(NamedTuple):
    message: Message
    key: Key
    number: int | None  # None if a known turn comes after it
    follows: int | None


def known_turns(turns: Sequence[Message], history: History) -> dict[int, int]:
    """By its place in the list, the number of each turn that the session has."""
    return _Alignment(turns, [Key.of(turn) for turn in turns], history).known()


def new_turns(turns: Sequence[Message], history: History) -> list[NewTurn]:
    """The turns that the session does not have yet, in their order."""
    keys = [Key.of(turn) for turn in turns]
    known = _Alignment(turns, keys, history).known()
    last_known = max(known, default=-1)
    inserted = Counter(key.digest for key in history.inserted)
    marked = {key for key in history.inserted if key.mark}
    new, number, previous = [], history.last, known.get(last_known, history.last)
    for at, (turn, key) in enumerate(zip(turns, keys, strict=True)):
        if at in known:
            continue
        if inserted[key.digest] and (at < last_known or key in marked or _size([turn]) >= DISTINCTIVE):
            inserted[key.digest] -= 1
        elif at < last_known:
            new.append(NewTurn(turn, key, None, None))
        else:
            new.append(NewTurn(turn, key, number := number + 1, previous))
            previous = number
    return new


def _size(turns: Sequence[Message]) -> int:
    return sum(len(turn.text[:DISTINCTIVE].encode()) for turn in turns[:DISTINCTIVE])


class _Alignment:
    """Walks forward through the list and the session. A run is a list of numbers of the session's turns."""

    def __init__(self, turns: Sequence[Message], keys: Sequence[Key], history: History) -> None:
        self.turns, self.keys, self.history = turns, keys, history
        self.places: dict[str, list[int]] = defaultdict(list)
        self.successors: dict[tuple[int, str], list[int]] = defaultdict(list)
        for number, key in sorted(history.numbered.items(), key=lambda item: item[0]):
            self.places[key.digest].append(number)
            self.successors[history.follows.get(number, number - 1), key.digest].append(number)

    def known(self) -> dict[int, int]:
        known: dict[int, int] = {}
        at, cursor = 0, None
        while at < len(self.turns):
            run = self._first_run(at) if cursor is None else self._next_run(at, cursor, at - 1 in known)
            if run:
                known.update(enumerate(run, at))
                cursor = run[-1] + 1
            at += len(run) or 1
        return known

    def _first_run(self, at: int) -> list[int]:
        """Where the list joins the session: the longest run that is no coincidence, and then the latest."""
        places = self.places.get(self.keys[at].digest, [])
        runs = (self._run(at, start) for start in (*places[:-_MOST_TRIED:-1], *places[:1]))
        return max((run for run in runs if run and self._joins(at, run)), key=len, default=[])

    def _joins(self, at: int, run: list[int]) -> bool:
        size, opens = _size(self.turns[at : at + len(run)]), run[0] == 0
        # At most the answer to the user's last turn is missing, as when that answer is generated again.
        recent = run[-1] >= self.history.last_of_user
        if self._confirmed(at, run) or len(run) >= 3 or (at == 0 and run[-1] == self.history.last):
            return True
        if len(run) == 2:
            return size >= DISTINCTIVE or (at == 0 and (opens or recent))
        return recent and size >= (DISTINCTIVE_OPENING if opens and at == 0 else DISTINCTIVE)

    def _next_run(self, at: int, cursor: int, continues: bool) -> list[int]:
        """After an edit or a gap: the longest run from the cursor on, and then the earliest."""
        run = max((self._run(at, start) for start in self._places_from(at, cursor)), key=len, default=[])
        if len(run) != 1 or self._confirmed(at, run):
            return run
        # It must not jump over the place of the next turn.
        following = self._places_from(at + 1, cursor) if at + 1 < len(self.turns) else []
        if following and following[-1] < run[0]:
            return []
        return run if continues or _size([self.turns[at]]) >= DISTINCTIVE else []

    def _places_from(self, at: int, cursor: int) -> list[int]:
        places = self.places.get(self.keys[at].digest, [])
        first = bisect_left(places, cursor)
        return places[first : first + _MOST_TRIED]

    def _run(self, at: int, start: int) -> list[int]:
        """The stored turns from `start` on that equal the sent ones from `at` on."""
        stored = self.history.numbered
        if self.keys[at].contradicts(stored[start]):
            return []
        run = [start]
        for sent in range(at + 1, len(self.keys)):
            key = self.keys[sent]
            alike = self.successors.get((run[-1], key.digest), [])
            fitting = [number for number in alike if not key.contradicts(stored[number])]
            # A browser and its server often give one answer two ids, so inside a run only a user's counts.
            if not (fitting := fitting or (alike if self.turns[sent].role != roles.USER else [])):
                break
            run.append(fitting[-1])
        return run

    def _confirmed(self, at: int, run: list[int]) -> bool:
        return any(
            self.keys[sent].confirms(self.history.numbered[number]) for sent, number in enumerate(run, at)
        )
