"""When each memory holds, worked out from stated facts alone, so that order of arrival does not matter."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import combinations
from typing import NamedTuple
from uuid import UUID

from core.timelines import earliest


class Claim(NamedTuple):
    """What a memory says about time, and what gives it weight. Tuples sort in the order of a timeline."""

    start: datetime
    seq: int
    id: UUID
    stated_end: datetime | None
    key: str | None
    words: str  # a digest of its text
    agent: UUID | None
    private: bool
    counts: bool  # false while it is pending or withdrawn: it then ends nothing
    lapsed: bool  # it was folded into another, or has expired: it is no value of its key
    supersedes: UUID | None
    overruled_by: UUID | None
    trust: float
    confidence: float
    votes: int
    session: UUID | None  # of a working memory, whose key is its session's own


class End(NamedTuple):
    at: datetime | None
    by: UUID | None = None


# Between two agents the higher rank holds, and of equal ranks the later.
RANKS: dict[str, Callable[[Claim], float]] = {
    "most_recent": lambda claim: 0,
    "highest_confidence": lambda claim: claim.confidence,
    "most_confirmations": lambda claim: claim.votes,
    "trusted_agent": lambda claim: claim.trust,
}
# With the others, each agent's latest value holds beside those of the other agents.
STRATEGIES = (*RANKS, "merge_all", "review")


def ends(claims: Sequence[Claim], enders: Iterable[Claim], strategy: str) -> dict[UUID, End]:
    """The end of each claim. `enders` are all that supersede or overruled one.

    `claims` hold whole keys, or all of a key's claims that last until some moment.
    """
    by_id = {claim.id: claim for claim in claims}
    found = {claim.id: End(claim.stated_end) for claim in claims}
    counting = {ender.id: ender for ender in sorted(enders) if ender.counts}
    for ender in counting.values():
        if ender.supersedes in by_id:
            _cut(found, by_id[ender.supersedes], ender)
    before_verdicts = dict(found)
    for claim in claims:
        if claim.overruled_by in counting:
            _cut(found, claim, counting[claim.overruled_by])

    # Side by side, an overruled value must still end its agent's earlier ones, or they would come back.
    explicit = dict(found) if strategy in RANKS else before_verdicts
    defeats = [
        (winner, loser)
        for timeline, private in _timelines(claims, together=strategy in RANKS)
        for loser, winner in _defeats(timeline, explicit, RANKS.get(strategy, RANKS["most_recent"]))
        # A private timeline holds its agent's shared memories only to be ended by them.
        if loser.private == private
    ]
    for winner, loser in sorted(defeats):  # of several that end one at the same moment, the first counts
        _cut(found, loser, winner)
    return found


def weighs(strategy: str) -> bool:
    """Whether an earlier value can hold against a later one."""
    return strategy in RANKS and strategy != "most_recent"


def _cut(found: dict[UUID, End], loser: Claim, winner: Claim) -> None:
    if winner.private and not (loser.private and loser.agent == winner.agent):
        return
    at, known = max(loser.start, winner.start), found[loser.id].at
    if known is None or at < known:
        found[loser.id] = End(at, winner.id)


def _timelines(claims: Iterable[Claim], *, together: bool) -> Iterator[tuple[list[Claim], bool]]:
    """Each timeline, and whether it decides the ends of private claims or of shared ones."""
    shared, own = defaultdict(list), defaultdict(list)
    for claim in sorted(claims):
        if claim.key is not None and claim.counts and not claim.lapsed:
            own[claim.key, claim.agent].append(claim)
            if not claim.private:
                shared[claim.key, None if together else claim.agent].append(claim)
    for timeline in (*shared.values(), *(one for one in own.values() if any(c.private for c in one))):
        private = any(claim.private for claim in timeline)
        yield from ((part, private) for part in _by_session(timeline))


def _by_session(timeline: list[Claim]) -> list[list[Claim]]:
    """Each session's working values, together with the long-term ones. Sessions do not end each other's."""
    working = defaultdict(list)
    for claim in timeline:
        working[claim.session].append(claim)
    lasting = working.pop(None, [])
    return [sorted([*lasting, *claims]) for claims in working.values()] or [lasting]


def _defeats(
    timeline: Sequence[Claim], explicit: Mapping[UUID, End], rank: Callable[[Claim], float]
) -> Iterator[tuple[Claim, Claim]]:
    """Compare each claim with the value that holds when it begins. An agent may always replace its own."""
    holder = None
    for claim in timeline:
        if explicit[claim.id].at == claim.start:
            continue  # it never held
        if holder and ((until := explicit[holder.id].at) is None or until > claim.start):
            if holder.agent != claim.agent and rank(holder) > rank(claim):
                yield claim, holder
                continue
            yield holder, claim
        holder = claim


def disputes(
    claims: Iterable[Claim], found: Mapping[UUID, End], now: datetime
) -> Iterator[tuple[Claim, Claim]]:
    """Pairs of shared values of one key that differ, and hold together now or later."""
    by_key = defaultdict(list)
    for claim in sorted(claims):
        end = found[claim.id].at
        if (
            claim.key is not None
            and claim.counts
            and not (claim.private or claim.lapsed)
            and (end is None or end > now)
        ):
            by_key[claim.key].append(claim)
    for holding in by_key.values():
        for first, second in combinations(holding, 2):
            if first.session and second.session and first.session != second.session:
                continue
            end = earliest(found[first.id].at, found[second.id].at)
            if first.words != second.words and (end is None or end > second.start):
                yield first, second
