"""Groups the wordings of tasks by meaning. Uses no database."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import UUID

import numpy as np

from agents.memories.rewordings.vocabulary import ARTICLES, stem
from search.text.analysis import words

DRIFT = 0.15  # how much further a wording may be from its group's first than from its nearest member
FEWEST_ATTEMPTS = 3  # attempts from which a wording has a track record of its own
RECORDS_APART = 0.6  # the gap between two such success rates that marks different tasks

# An embedding puts "enable" nearer to "disable" than to most of its own rewordings.
_UNDOING_PREFIXES = ("un", "de", "dis")
_OPPOSITES = """
    enable disable; encrypt decrypt; encode decode; import export; upload download; upgrade downgrade;
    increase decrease; start stop; open close; add remove; add delete; create delete; create drop;
    backup restore; back restore; book cancel; place cancel; grant revoke; approve reject; accept reject;
    allow block; attach detach; read write; push pull; buy sell; login logout; deploy rollback
"""
_OPPOSED = [frozenset(map(stem, pair.split())) for pair in _OPPOSITES.split(";")]


@dataclass(eq=False)
class Wording:
    key: str
    text: str
    vector: np.ndarray | None = None
    good: int = 0  # its recent attempts with a high reward
    skill: UUID | None = None  # that it is already known to belong to
    attempts: int = 0
    successes: int = 0


@dataclass(eq=False)
class Group:
    first: Wording
    skill: UUID | None = None
    members: list[Wording] = field(default_factory=list)
    resembles: "Group | None" = None  # the group that its first wording was near to, and was kept apart from

    def similarity(self, member: Wording) -> float:
        return _cosine(member, self.first)


def _stems(text: str) -> set[str]:
    return {stem(word) for word in words(text)} - ARTICLES


def swapped(one: str, other: str) -> bool:
    """Whether one word stands in place of another. A number is only a parameter of the task.

    The words that two tasks share lift their cosine, so "Test the app" would pass for "Deploy the app".
    """
    ours, theirs = ({word for word in _stems(text) if word.isalpha()} for text in (one, other))
    return len(ours - theirs) == len(theirs - ours) == 1 and len(ours) > 1


def opposed(one: str, other: str) -> bool:
    """Whether one English task seems to undo what the other does."""
    ours, theirs = _stems(one), _stems(other)
    for a, b in ((ours, theirs), (theirs, ours)):
        only = a - b
        if any(
            word == prefix + root
            for word in only
            for prefix in _UNDOING_PREFIXES
            for root in b
            if len(root) > 3
        ):
            return True
    return any(pair & ours and pair & theirs and pair & ours != pair & theirs for pair in _OPPOSED)


def group(wordings: Sequence[Wording], threshold: float) -> list[Group]:
    """Wordings with a skill stay with it.

    Any other joins its nearest group. It starts one if it has good attempts, or if it has a track record and
    could be mistaken for another group's task.
    """
    placing = _Placing(wordings, threshold)
    of_skill: dict[UUID, Group] = {}
    for wording in wordings:
        if wording.skill:
            placing.put(wording, of_skill.setdefault(wording.skill, Group(wording, wording.skill)))
    groups = list(of_skill.values())
    for wording in sorted((one for one in wordings if not one.skill), key=lambda one: -one.good):
        home, resembled = placing.nearest(wording)
        if home:
            placing.put(wording, home)
        elif wording.good or (resembled and wording.attempts >= FEWEST_ATTEMPTS):
            groups.append(Group(wording, resembles=resembled))
            placing.put(wording, groups[-1])
    return groups


class _Placing:
    def __init__(self, wordings: Sequence[Wording], threshold: float) -> None:
        size = max((len(one.vector) for one in wordings if one.vector is not None), default=0)
        self.threshold = threshold
        self.vectors = np.empty((len(wordings), size), dtype=np.float32)
        self.placed: list[tuple[Wording, Group]] = []

    def put(self, wording: Wording, home: Group) -> None:
        home.members.append(wording)
        if wording.vector is not None:
            self.vectors[len(self.placed)] = wording.vector
            self.placed.append((wording, home))

    def nearest(self, wording: Wording) -> tuple[Group | None, Group | None]:
        """The group that it belongs to. Failing that, the nearest one that it only resembles."""
        if wording.vector is None:
            return None, None
        cosines = self.vectors[: len(self.placed)] @ wording.vector
        close = np.flatnonzero(cosines >= self.threshold)
        refused: dict[Group, None] = {}
        for at in close[np.argsort(-cosines[close], kind="stable")]:
            member, home = self.placed[at]
            if home not in refused:
                near = home.similarity(wording) >= self.threshold - DRIFT
                if near and not any(_apart(wording, other) for other in {member, home.first}):
                    return home, None
                refused[home] = None
        return None, next(iter(refused), None)


def _apart(one: Wording, other: Wording) -> bool:
    have_records = min(one.attempts, other.attempts) >= FEWEST_ATTEMPTS
    if have_records and abs(one.successes / one.attempts - other.successes / other.attempts) >= RECORDS_APART:
        return True
    return swapped(one.text, other.text) or opposed(one.text, other.text)


def _cosine(one: Wording, other: Wording) -> float:
    if one is other or one.vector is None or other.vector is None:
        return 1.0
    return float(one.vector @ other.vector)
