"""Writes items as text for a prompt: dated, attributed, and each conversation in its order. Uses no database.

Every heading starts with `## ` and every item with `- `. Stored text never starts a line,
so it can pose as neither.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, time, tzinfo
from typing import NamedTuple

from core.kinds.prompts import quoted
from search.query.types import Hit

CONTINUED = "\n  | "
HANDED_OVER = "Handed over to you (acknowledge each by its id)"
LOW_CONFIDENCE = 0.5


class Written(NamedTuple):
    hit: Hit
    section: tuple[str, str | None]
    line: str


@dataclass(frozen=True)
class ContextFormatter:
    zone: tzinfo
    home: str  # the space that was asked; headings name any other
    clock: bool = False  # lines give the time of day too

    def title(self, hit: Hit) -> str:
        return hit.section or hit.prompt.heading(hit, self.zone)

    def heading(self, hit: Hit) -> str:
        title = self.title(hit)
        return f"## {title}" if hit.space == self.home else f"## {title} (from {hit.space})"

    def line(self, hit: Hit) -> str:
        text = CONTINUED.join(filter(None, map(str.rstrip, hit.readable().splitlines())))
        marks = [*hit.marks, *["archived"] * hit.archived]
        # With a section, a turn is whole sentences that stand away from their session.
        if hit.excerpt and not (hit.section and hit.prompt.conversational):
            marks.append("excerpt")
        # All that the server vouches for is in the first brackets, where no stored text can stand.
        stamp, label = ", ".join([*self._when(hit), *_who(hit)]), hit.prompt.label(hit)
        if not (label or (hit.agent and hit.several_writers)) and hit.prompt.conversational:
            label = "(no speaker)"
        return " ".join(filter(None, ["-", stamp and f"({stamp})", label, *map("({})".format, marks), text]))

    def _when(self, hit: Hit) -> list[str]:
        if hit.prompt.conversational and not hit.section:  # its day is in the heading
            return [f"{hit.time.astimezone(self.zone):%H:%M}"] if self.clock else []
        start = hit.time.astimezone(self.zone)
        end = hit.ends_at and hit.ends_at.astimezone(self.zone)
        brief = end is not None and end.date() == start.date()
        when = (
            f"{start.date()} {start:%H:%M}"
            if brief or (self.clock and start.time() != time())
            else f"{start.date()}"
        )
        if end:
            when += (
                f" to {end:%H:%M}"
                if brief
                else f" to {end.date()}" + f" {end:%H:%M}" * (self.clock and end.time() != time())
            )
        elif hit.upcoming:
            when = f"from {when}"
        return [when, *["ended"] * hit.ended, *["still to come"] * hit.upcoming]

    def section(self, hit: Hit) -> tuple[str, str | None]:
        """What tells sections apart: two long session names may be shortened alike."""
        return self.heading(hit), hit.session if hit.prompt.conversational and not hit.section else None

    def written(self, hit: Hit) -> Written:
        return Written(hit, self.section(hit), self.line(hit))

    def context(
        self, leading: Iterable[Hit], hits: Iterable[Hit], notice: str = "", known: Iterable[Written] = ()
    ) -> str:
        """After what leads comes what is believed, best first; then what was said, oldest first.

        Those that are `known` are not written again.
        """
        by_object = {id(one.hit): one for one in known}
        hits = list(hits)
        said = sorted((hit for hit in hits if hit.prompt.conversational), key=_when_said)
        sections = defaultdict(list)
        for hit in [*leading, *(hit for hit in hits if not hit.prompt.conversational), *said]:
            _, section, line = by_object.get(id(hit)) or self.written(hit)
            sections[section].append(line)
        body = (line for (heading, _), lines in sections.items() for line in (heading, *lines))
        return "\n".join([*filter(None, [notice]), *body])


def _who(hit: Hit) -> list[str]:
    """Whose word it is, and what speaks against it. With one writer, only a hand-over says any of this."""
    agent = quoted(hit.agent or "")
    if hit.section == HANDED_OVER:
        return [f"from {agent}", f"id {hit.id}"]
    if hit.to:
        return [f"from {agent} to {_listed(hit.to)}"]
    if not hit.several_writers:
        return []
    notes = [f"{hit.prompt.byline} {agent}"] if hit.agent and hit.agent != hit.speaker else []
    notes += ["private"] * hit.private
    if hit.confidence is not None and hit.confidence < LOW_CONFIDENCE:
        notes.append("low confidence")
    if hit.disputed_by:
        others = [one.agent for one in hit.disputed_by if one.agent and one.agent != hit.agent]
        notes.append(f"disputed by {_listed(others)}" if others else "disputed")
    return notes


def _listed(names: Iterable[str]) -> str:
    return " and ".join(map(quoted, dict.fromkeys(names)))


def _when_said(hit: Hit) -> tuple[bool, datetime, int]:
    return not hit.section, hit.time, hit.seq
