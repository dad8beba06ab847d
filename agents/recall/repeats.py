"""Lets items that say the same take one place in a prompt. Uses no database."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable
from datetime import tzinfo
from itertools import chain

from agents.memories import sameness
from agents.memories.rewordings import Verdict, judge, parse
from search.query.types import Hit, Period

MOST_COMPARED = 8
_ROOT = re.compile(r"\b(?:\w{4}|\d+)")


class Repeats:
    """Facts are judged as consolidation judges them. Other kinds say which of their items are the same."""

    def __init__(self, zone: tzinfo, english: bool) -> None:
        self._zone, self._english = zone, english
        self._by_key: dict[Hashable, Hit] = {}
        self._latest: tuple[Hit | None, Hashable] = None, None
        self._facts: list[tuple[Hit, int]] = []  # each with its number of roots
        self._by_root: dict[str, list[int]] = defaultdict(list)

    def original(self, hit: Hit) -> Hit | None:
        """The item already taken that says what this one does."""
        if not hit.prompt.factual:
            return self._by_key.get(self._key(hit))
        # Judging every item would double a recall's time, so only those that share most words are.
        roots = _roots(hit)
        shared = Counter(chain.from_iterable(self._by_root.get(root, ()) for root in roots))
        for at, count in shared.most_common(MOST_COMPARED):
            taken, size = self._facts[at]
            if 2 * count >= max(size, len(roots)) and self._same(taken, hit):
                return taken
        return None

    def take(self, hit: Hit) -> None:
        if not hit.prompt.factual:
            self._by_key[self._key(hit)] = hit
            return
        roots = _roots(hit)
        for root in roots:
            self._by_root[root].append(len(self._facts))
        self._facts.append((hit, len(roots)))

    def _key(self, hit: Hit) -> Hashable:
        """Most items are taken right after they were looked for."""
        if hit is not self._latest[0]:
            self._latest = hit, hit.prompt.repeat_key(hit, self._zone)
        return self._latest[1]

    def _same(self, one: Hit, other: Hit) -> bool:
        if (one.space, one.entity) != (other.space, other.entity):
            return False
        if (one.ends_at or one.upcoming or other.ends_at or other.upcoming) and _period(one) != _period(
            other
        ):
            return False
        if not sameness.same_subject(one.text, one.entities, other.text, other.entities):
            return False
        if not one.entity and one.prompt.subjects(one) != other.prompt.subjects(other):
            return False
        said = parse(one.text, self._english)
        event = "episodic" in (one.memory_kind, other.memory_kind)
        timeless = said.is_state and not (event or said.dated_by_speech)
        if not timeless and not sameness.same_occasion(one.time, other.time, self._zone, event=event):
            return False
        # Metadata comes last, since large metadata is read only when it is used.
        return (
            judge(said, parse(other.text, self._english)).verdict is Verdict.SAME
            and one.metadata == other.metadata
        )


def _period(hit: Hit) -> Period:
    return hit.time, hit.ends_at


def _roots(hit: Hit) -> set[str]:
    text = hit.text.casefold()
    return set(_ROOT.findall(text)) or {text}
