"""Fills a budget of tokens with items, best first, and notes why the others were left out."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple
from uuid import UUID

from agents.recall import excerpts, tokens
from agents.recall.context import ContextFormatter, Written
from agents.recall.excerpts import Excerpter
from agents.recall.repeats import Repeats
from search.query.types import Hit

# Writing out all the rest, to find one that fits the last few tokens, would take a fifth of a recall.
MOST_MISSES, NEARLY_FULL = 8, 0.98


class Excluded(NamedTuple):
    hit: Hit
    reason: str  # budget, unrelated or duplicate
    duplicate_of: UUID | None = None

    def shown(self) -> dict[str, str]:
        body = {"kind": self.hit.kind, "id": str(self.hit.id), "reason": self.reason}
        return body | {"duplicate_of": str(self.duplicate_of)} if self.duplicate_of else body


class Pack:
    def __init__(self, formatter: ContextFormatter, excerpter: Excerpter, repeats: Repeats) -> None:
        self.items: dict[UUID, Hit] = {}  # with all that is served of each
        self.lines: list[Hit] = []  # the same, but a turn that is partly in the profile may have two
        self.written: list[Written] = []  # every line that has fitted
        self.excluded: dict[UUID, Excluded] = {}
        self.formatter, self._excerpter, self._repeats = formatter, excerpter, repeats
        self._used = -1  # the first line has no line break before it
        self._sections: set[object] = set()

    @property
    def share_used(self) -> float:
        return max(self._used, 0) / self._excerpter.budget

    def offer(
        self,
        hits: Sequence[Hit],
        share: float = 1.0,
        *,
        until_full: bool = False,
        ranked: bool = False,
        earlier: Mapping[UUID, Sequence[Hit]] | None = None,
    ) -> None:
        """Take the items that fit within that share of the budget.

        With `until_full`, a lesser item does not slip in where a better one no longer fitted. With `ranked`,
        the first is the best match to a query. An item brings its `earlier` values, as far back as they fit.
        """
        misses = 0
        for hit in hits:
            if taken := self.items.get(hit.id):
                if ranked and taken.excerpt and taken.section and taken.role:
                    self._extend(taken, hit, share)  # the profile has one of its sentences
            elif misses >= MOST_MISSES and self.share_used >= NEARLY_FULL:
                self.excluded[hit.id] = Excluded(hit, "budget")
            elif not (hit.disputed_by or hit.to) and (original := self._repeats.original(hit)):
                self.excluded[hit.id] = Excluded(hit, "duplicate", original.id)
            elif not self._take(hit, share, is_best=ranked and hit is hits[0]):
                if until_full:
                    return
                misses += 1
                self.excluded[hit.id] = Excluded(hit, "budget")
            if earlier and hit.id in self.items:
                self.offer(earlier.get(hit.id, ())[::-1], share, until_full=True)

    def reserve(self, line: str) -> bool:
        """Set room aside for a line that is no item, if there is any."""
        cost = tokens.count(line) + 1
        fits = self._used + cost <= self._excerpter.budget
        self._used += cost * fits
        return fits

    def _take(self, hit: Hit, share: float, *, is_best: bool) -> bool:
        count = len(self.lines)
        if hit.rivals:
            self._add_dispute(hit, share, is_best=is_best)
        else:
            self._add(self._excerpter.forms(hit, is_best=is_best), share)
        for line in self.lines[count:]:
            self.items[line.id] = line
            self.excluded.pop(line.id, None)
            self._repeats.take(line)
        return len(self.lines) > count

    def _add_dispute(self, hit: Hit, share: float, *, is_best: bool) -> None:
        """A disputed claim goes in with its rivals, or not at all."""
        used, sections, count = self._used, set(self._sections), len(self.lines)
        title = self.formatter.title(hit)
        rivals = [one.changed(section=title) for one in hit.rivals if one.id not in self.items]
        if not all(self._add(self._excerpter.forms(one, is_best=is_best), share) for one in (hit, *rivals)):
            self._used, self._sections = used, sections
            del self.lines[count:]

    def _extend(self, taken: Hit, hit: Hit, share: float) -> None:
        if (rest := self._excerpter.rest(hit, taken)) and self._add([rest], share):
            self.items[hit.id] = excerpts.of(taken, [*taken.pieces, *rest.pieces])

    def _add(self, forms: Iterable[Hit], share: float) -> bool:
        for form in forms:
            _, section, line = written = self.formatter.written(form)
            opening = 0 if section in self._sections else tokens.count(section[0]) + 1
            room = int(self._excerpter.budget * share) - self._used - opening - 1
            if tokens.at_least(line) <= room and (cost := tokens.count(line)) <= room:
                self._used += opening + cost + 1
                self._sections.add(section)
                self.lines.append(form)
                self.written.append(written)
                return True
        return False
