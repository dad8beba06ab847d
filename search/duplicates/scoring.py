"""The judgement of a pair: evidence in log-odds, which becomes a score from 0 to 1 with its reasons.

There are two ways to be a duplicate. By name: the names match and nothing known contradicts, since two
agents rarely observe the same things. By record: the two are far more like each other than like the
rest, even if the names are garbled.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from rapidfuzz import fuzz

from search.duplicates import names
from search.duplicates.calibration import Calibration, differing
from search.duplicates.features import Record
from search.duplicates.index import Near
from search.duplicates.names import Clash, Match

# Weights, in log-odds, which benchmarks/duplicates.py measures. Zero is even odds.
BY_NAME = {
    Match.SAME: 4.0,
    Match.AFFIX: 3.3,
    Match.REORDERED: 3.0,
    Match.INITIALS: 1.2,
    Match.SPELLING: 1.2,
    Match.ACRONYM: 0.6,
    Match.MIDDLE: 0.6,
    Match.CODE: 0.8,
    Match.VARIANT: -0.4,
    Match.PART: -1.0,
    Match.NONE: -8.0,
}
CLASHES = {Clash.NUMBER: 6.0, Clash.DESIGNATOR: 6.0, Clash.QUALIFIERS: 5.0, Clash.ONE_SIDED: 1.5}
INCIDENTAL = 0.1  # what is left of a clash between names that differ in many words anyway
OBSERVATIONS, TAGS, NEIGHBOURS = 2.5, 0.5, 1.5  # each times its likeness
OTHER_TYPE = RELATED = 4.5
CONTRADICTION = 1.8
RIVALS = 1.5
LIFT_SLOPE, EVEN_LIFT = 14.0, 0.22
MOST_BY_RECORD = 4.5
OUTRANKED_BOTH, OUTRANKED_ONE = 8.0, 2.0  # times the likeness by which a third entity is nearer
ENOUGH_EVIDENCE = 110.0  # of shared text, to outweigh names that have nothing in common
# These weigh the space's `Calibration`.
UNUSUAL, IMPOSTOR, IDENTIFIER, TOPIC, MUTUAL = 2.5, 5.0, 1.5, 5.0, 3.0


@dataclass(frozen=True)
class Neighbourhood:
    """How similar an entity's nearest neighbours are to it."""

    best: float  # the likeness of the nearest
    background: float  # the likeness that unrelated entities reach by chance
    namesakes: int  # how many other names share a form of its name


@dataclass(frozen=True)
class Verdict:
    score: float
    parts: dict[str, float | None]
    reasons: list[str]
    safe: bool  # whether it may be merged with no review


def lift(likeness: float, ours: Neighbourhood, theirs: Neighbourhood) -> float:
    """How far a likeness rises from the background towards 1."""
    background = (ours.background + theirs.background) / 2
    return (likeness - background) / (1 - background)


def _overlap(ours: Collection[object], theirs: Collection[object]) -> tuple[int, float | None]:
    shared = len(set(ours) & set(theirs))
    return shared, shared / (len(ours) + len(theirs) - shared) if ours and theirs else None


def _contradict(ours: str, theirs: str) -> bool:
    return ours != theirs and fuzz.token_set_ratio(ours, theirs) < 80


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _score(odds: float) -> float:
    return round(1 / (1 + math.exp(-max(odds, -30))), 3)


def judge(
    a: Record,
    b: Record,
    near: Near,
    neighbourhoods: tuple[Neighbourhood, Neighbourhood],
    calibration: Calibration,
    threshold: float,
) -> Verdict | None:
    """None if the score is below the threshold."""
    evidence = _Evidence(a, b, near, neighbourhoods, calibration)
    # Most pairs miss the threshold even without penalties, which are slow to compute.
    if (
        _score(evidence.odds(contradictions=0)) < threshold
        or (score := _score(evidence.final_odds())) < threshold
    ):
        return None
    return Verdict(score, evidence.parts(), evidence.reasons(), evidence.safe())


class _Evidence:
    """The evidence on one pair."""

    def __init__(
        self,
        a: Record,
        b: Record,
        near: Near,
        neighbourhoods: tuple[Neighbourhood, Neighbourhood],
        calibration: Calibration,
    ) -> None:
        self.a, self.b, self.near = a, b, near
        self.neighbourhoods, self.calibration = neighbourhoods, calibration
        self.name_pairs = [(ours, theirs) for ours in a.names for theirs in b.names]
        matches = [names.match(*pair) for pair in self.name_pairs]
        self.closest = names.closest(matches)
        self.match = matches[self.closest]
        self.observed = near.observations or 0.0
        self.labels, self.unequal = differing(a, b)
        self.shared_tags, self.tags = _overlap(a.tags, b.tags)
        self.shared_links, self.links = _overlap(a.links - {b.id}, b.links - {a.id})
        self.related = b.id in a.links
        self.same_type = a.type.casefold() == b.type.casefold()
        self.other_type = bool(a.type and b.type) and not self.same_type
        # "J. Smith" is less surely John where there is a Jane too.
        vague = BY_NAME[self.match] < BY_NAME[Match.REORDERED]
        self.rivals = (
            max(0, neighbourhoods[len(b.name) < len(a.name)].namesakes - near.namesake) if vague else 0
        )

    @cached_property
    def contradictions(self) -> int:
        return sum(_contradict(self.a.fields[label], self.b.fields[label]) for label in self.unequal)

    @cached_property
    def clash(self) -> Clash | None:
        return names.clash(*self.name_pairs[self.closest])

    @property
    def incidental(self) -> bool:
        return self.match is Match.CODE or (self.clash is Clash.ONE_SIDED and self.match is Match.NONE)

    @cached_property
    def unusual(self) -> float:
        calibration = self.calibration
        named = calibration.against_name(self.near.name) if self.match is Match.NONE else 0
        return (
            named
            + calibration.against_labels(self.unequal)
            + calibration.against_observations(self.near.observations)
        )

    def odds(self, contradictions: int) -> float:
        by_name = BY_NAME[self.match] + OBSERVATIONS * self.observed - RIVALS * math.log1p(self.rivals)
        by_name -= CONTRADICTION * contradictions
        # Garbled records contradict each other here and there, so only a clear majority counts.
        by_record = self._by_record - CONTRADICTION * max(0, 2 * contradictions - len(self.labels) - 1)
        return max(by_name, by_record) + TAGS * (self.tags or 0) + NEIGHBOURS * (self.links or 0)

    def final_odds(self) -> float:
        outranked = min(neighbourhood.best for neighbourhood in self.neighbourhoods) - self.near.likeness
        odds = self.odds(self.contradictions) - UNUSUAL * self.unusual
        odds -= IMPOSTOR * self.calibration.impostors * min(1, max(0, outranked) * 20)
        if self.clash:
            # However much else agrees, "Pier 7" is not "Pier 8".
            odds = min(odds, BY_NAME[Match.SAME]) - CLASHES[self.clash] * (
                INCIDENTAL if self.incidental else 1
            )
        return odds - OTHER_TYPE * self.other_type - RELATED * self.related

    @cached_property
    def _by_record(self) -> float:
        near, paired = self.near, self.calibration.paired
        odds = LIFT_SLOPE * (lift(near.likeness, *self.neighbourhoods) - EVEN_LIFT)
        nearer, further = sorted(
            max(0.0, neighbourhood.best - near.likeness) for neighbourhood in self.neighbourhoods
        )
        odds -= OUTRANKED_BOTH * nearer + OUTRANKED_ONE * further
        if further < 1e-6:
            odds += MUTUAL * paired
        # Colleagues share an employer and a city. The less alike the names, the more else it takes.
        odds = min(odds, MOST_BY_RECORD, 8 * (near.evidence / ENOUGH_EVIDENCE - self._doubt()) + 0.8)
        if (identified := self.calibration.identified(self.labels, self.unequal)) is not None:
            return odds + IDENTIFIER * (identified - 1)
        if self.match is Match.NONE and len(self.labels) - len(self.unequal) < 3:
            # Two texts on one topic are alike too. That is the likelier cause where duplicates are few.
            return odds - TOPIC * (1 - near.name) * max(0, 1 - 4 * paired)
        return odds

    def _doubt(self) -> float:
        """How much the names leave for other evidence to make up, from 0 to 1."""
        if self.match is not Match.NONE:
            return max((1 - self.near.name) / 2, 0.2 * (BY_NAME[self.match] < 0))
        # In a short name, one other word makes a relative or a sister product, however long the rest is.
        short = all(len(name.words) <= 3 for name in self.name_pairs[self.closest])
        return max(1 - self.near.name, 0.8 * short)

    def safe(self) -> bool:
        return (
            self.same_type
            and not (self.related or self.contradictions)
            and not any(names.clash(*pair) for pair in self.name_pairs)
            and names.interchangeable(*self.name_pairs[0], corroborated=self.observed >= 0.8)
        )

    def parts(self) -> dict[str, float | None]:
        parts = {
            "name": 1.0 if self.match is Match.SAME and not self.clash else self.near.name,
            "type": float(self.same_type) if self.a.type and self.b.type else None,
            "observations": self.near.observations,
            "tags": self.tags,
            "neighbours": self.links,
        }
        return {name: None if value is None else round(value, 3) for name, value in parts.items()}

    def reasons(self) -> list[str]:
        """They quote no text, so erasing an observation or a neighbour need not look here."""
        if self.clash and not self.incidental:
            named = self.clash.value
        elif self.match is Match.NONE:
            named = f"The names are {self.near.name:.0%} alike."
        else:
            named = self.match.value + (" This counts an alias." if self.closest else "")
        agreeing = len(self.labels) - len(self.unequal)
        notes = {
            named: True,
            f"Their observations are {self.observed:.0%} alike.": self.near.observations is not None,
            f"They agree in {agreeing} of {_count(len(self.labels), 'labelled value')}.": self.labels,
            f"They share {_count(self.shared_tags, 'tag')}.": self.shared_tags,
            f"They share {_count(self.shared_links, 'neighbour')}.": self.shared_links,
            "Their types differ.": self.other_type,
            "They are linked to each other, which speaks for two things.": self.related,
            "The name would fit other entities as well.": self.rivals,
            "They differ in a way that clear duplicates in this space rarely do.": self.unusual > 0.3,
        }
        return [note for note, holds in notes.items() if holds]
