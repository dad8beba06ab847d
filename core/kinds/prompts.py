"""How things are written into a prompt. Each searchable kind has a `PromptStyle`. Pure."""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, tzinfo
from typing import Any
from uuid import UUID

import regex

from core.text import shorten

MOST_SUBJECTS = 4

_WORDS = r"[\p{L}\p{M}\p{N}.,'’_/@+#&-]+"
_HARMLESS = regex.compile(rf"{_WORDS}(?:(?: {_WORDS})*|(?::{_WORDS})*)…?")
_SYNTAX = re.compile(r'["\\:()\[\]]')
_SPACED = r"[\p{Cased}\p{N}\p{Arabic}\p{Hebrew}\p{Devanagari}]"  # in scripts that end a word with a space
_INSIDE_WORD = regex.compile(rf"(?<={_SPACED}){_SPACED}")


def quoted(name: str, width: int = 80) -> str:
    """A name for a label. One that could be taken for the prompt's own syntax is quoted and escaped."""
    if len(name) <= width and name.isalnum():
        return name
    name = shorten(name, width)
    return name if _HARMLESS.fullmatch(name) else '"' + _SYNTAX.sub(r"\\\g<0>", name) + '"'


def unnamed(names: Iterable[str], text: str) -> list[str]:
    """Those of the names that the text does not have as whole words."""
    return [name for name in names if not _names(text.casefold(), name.casefold())]


def _names(text: str, name: str) -> bool:
    for match in re.finditer(re.escape(name), text) if name in text else ():
        if not any(_INSIDE_WORD.match(text, at) for at in match.span()):
            return True
    return False


def _opens_with(text: str, name: str) -> bool:
    """The name Dan opens "Dan is tall", but neither "Dangerous" nor "Dan Brown is his hero"."""
    return text.startswith(name) and bool(regex.match(r"$|[:,]| [(\p{Ll}]|['’]s ", text[len(name) :][:3]))


@dataclass(slots=True)
class Item:
    """A thing as the index gives it back."""

    kind: str
    id: UUID
    space: str
    text: str
    time: datetime
    memory_kind: str | None
    external_id: str | None
    session: str | None
    speaker: str | None
    entity: str | None
    tags: list[str]
    metadata: Mapping[str, Any]
    importance: float | None
    seq: int
    chunk: str  # the passage that matched; all of the text unless the thing is long
    excerpt: bool  # whether `text` is only a part of the thing
    archived: bool = False
    heading: str = ""  # as in `Entry`
    entities: Sequence[str] = ()  # the names of those that it is stated to be about
    header: str = ""  # what the chunk stands under: the header of its table, or the text before an appendix
    json: bool = False
    role: str | None = None

    def day(self, zone: tzinfo) -> date:
        return self.time.astimezone(zone).date()


@dataclass(frozen=True)
class PromptStyle:
    """An item is a dated line under the heading of its kind. Subclass this for a kind that differs."""

    title: str = ""
    # Its items are turns: they come last in a prompt, in the order in which they were said.
    conversational: bool = False
    # Its items are facts, so of two that say the same in other words, one is enough.
    factual: bool = False
    byline: str = "by"  # what stands before the name of its agent

    def heading(self, item: Item, zone: tzinfo) -> str:
        return self.title

    def label(self, item: Item) -> str:
        """What stands between the date and the text."""
        parts = [self.outcome(item)]
        if subjects := self.subjects(item):
            parts.append(f"{', '.join(map(quoted, subjects[:MOST_SUBJECTS]))}:")
        return " ".join(filter(None, parts))

    def outcome(self, item: Item) -> str:
        """How it has gone so far, for something that was tried."""
        return ""

    def name(self, item: Item) -> str | None:
        """The title of one item, if things of this kind have one."""
        return None

    def subjects(self, item: Item) -> list[str]:
        """Whom or what the text is about, where it does not say so itself."""
        if subject := self.name(item) or item.entity:
            return [] if _opens_with(item.text, subject) else [subject]
        return unnamed(item.entities, item.text) if self.factual else []

    def under_header(self, item: Item) -> str:
        """The text of an excerpt that has a `header`."""
        return f"{item.header}\n{item.text}"

    def repeat_key(self, item: Item, zone: tzinfo) -> Hashable:
        """Items with equal keys say the same, and take one place in a prompt."""
        return item.id
