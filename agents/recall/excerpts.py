"""The forms in which an item can go into a prompt, from the fullest that is worth its tokens down. Pure."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain

from search.query.types import GAP, Hit, Piece
from search.text import analysis, chunking, sentences
from search.text.sentences import Span

# Sizes are in the chunker's pieces, of about one token each.
REPLY = 60  # of an assistant's or a tool's turn that is served, unless it is the best match
SMALLEST = 12
WHOLE_TURN_SHARE = 1 / 25  # of the budget, up to which a person's turn is served whole
SHORT_TURN = 14
TURN_SHARE = 1 / 12  # of the budget, up to which the other matching sentences of a person's turn are served
CONTINUED = 240  # characters of statements either side of one, which may be what it means
STATEMENTS = "Said earlier"  # the heading of statements, which stand without their sessions
_STEM = 5  # letters that stand for a word when sentences are compared with the query


@dataclass(frozen=True)
class Excerpter:
    words: Collection[str]  # of the query, without its stop words
    budget: int

    def forms(self, hit: Hit, *, is_best: bool) -> Iterator[Hit]:
        """The best match is served at length if that fits, and is cut down as far as it must be."""
        if hit.section and hit.pieces and hit.role:  # the profile has chosen its sentences
            yield hit
        elif hit.statements:
            if not hit.excerpt and chunking.fits(hit.text, max(SHORT_TURN, WHOLE_TURN_SHARE * self.budget)):
                yield hit.changed(section=STATEMENTS)
            chunks = (hit, *hit.more) if is_best else (hit,)
            yield cut((one, self._relevant(one)) for one in chunks).changed(section=STATEMENTS)
        elif hit.role in ("assistant", "tool") and not is_best and not chunking.fits(hit.text, REPLY):
            yield cut([(hit, self._matching(hit.chunk, REPLY))])
        else:
            if not hit.excerpt:
                yield hit
            if hit.excerpt or hit.chunk != hit.text.strip():
                for count in range(len(hit.more), -1, -1):
                    yield cut((one, [(0, len(one.chunk))]) for one in (hit, *hit.more[:count]))
        if is_best and (hit.role or hit.excerpt or hit.chunk != hit.text.strip()):
            size = chunking.size(hit.chunk) // 2
            while size >= SMALLEST:
                yield cut([(hit, self._matching(hit.chunk, size))])
                size //= 2

    def rest(self, hit: Hit, served: Hit) -> Hit | None:
        """What the query wants of a turn, besides the sentences of it that are served already."""
        taken = [
            (one.start, one.start + len(one.text)) for one in served.pieces if one.chunk == hit.chunk_number
        ]
        spans = [
            (start, end)
            for start, end in self._relevant(hit)
            if not any(start < until and since < end for since, until in taken)
        ]
        return cut([(hit, spans)]).changed(section=STATEMENTS) if spans else None

    def _relevant(self, hit: Hit) -> list[Span]:
        """A person's statements, and their other sentences that have words of the query."""
        limit = max(SMALLEST, int(TURN_SHARE * self.budget))
        spans = [
            piece for span in sentences.spans(hit.chunk) for piece in _pieces(hit.chunk, span, 2 * limit)
        ]
        overlaps = {span: self._overlap(hit.chunk[slice(*span)]) for span in spans}
        best = max(overlaps.values(), default=0)
        matching = sorted(
            (span for span in spans if 2 * overlaps[span] > best), key=lambda one: -overlaps[one]
        )
        taken: list[Span] = []
        for span in [*hit.statements, *matching]:
            size = chunking.size(hit.chunk[slice(*span)])
            if not taken and size > 2 * limit:  # a paste with no full stops
                return [
                    max(
                        _pieces(hit.chunk, span, limit), key=lambda one: self._overlap(hit.chunk[slice(*one)])
                    )
                ]
            if taken and size > limit:
                continue
            limit -= size
            taken.append(span)
        return continued(hit, taken)

    def _matching(self, text: str, limit: int) -> list[Span]:
        """The sentences that match best, each with the one after it, as far as they fit the limit."""
        spans = [piece for span in sentences.spans(text) for piece in _pieces(text, span, limit)]
        overlaps = [self._overlap(text[slice(*span)]) for span in spans]
        best = sorted(filter(overlaps.__getitem__, range(len(spans))), key=lambda at: -overlaps[at])
        wanted = [near for at in best for near in (at, at + 1) if near < len(spans)] or range(len(spans))
        taken: list[Span] = []
        for at in dict.fromkeys(wanted):
            limit -= chunking.size(text[slice(*spans[at])])
            if taken and limit < 0:
                break
            taken.append(spans[at])
        return taken

    def _overlap(self, text: str) -> int:
        return sum(map(len, self._asked.intersection(_stems(text))))

    @cached_property
    def _asked(self) -> set[str]:
        return {word[:_STEM] for word in self.words}


def shared_words(words: Collection[str], text: str) -> set[str]:
    """Those that the text has, each by its first letters."""
    return {word[:_STEM] for word in words}.intersection(_stems(text))


def _stems(text: str) -> Iterable[str]:
    runs = text.split()
    is_words = max(map(len, runs), default=0) <= sentences.LONGEST_WORD
    return chain.from_iterable(map(_stems_of_word, runs)) if is_words else _stems_of_word.__wrapped__(text)


@lru_cache(maxsize=16384)
def _stems_of_word(written: str) -> tuple[str, ...]:
    return tuple(word[:_STEM] for word in analysis.words(written))


def continued(hit: Hit, spans: Sequence[Span]) -> list[Span]:
    """Those spans of a person's turn, with the statements that run on from them or into them."""
    stated, found = [hit.in_chunk(span) for span in hit.stated], list(spans)
    for start, end in spans:
        before = [one for one in stated if start - CONTINUED <= one[0] < start]
        for one in reversed(before):
            if _touch(hit.chunk, one[1], start):
                start = one[0]
        for one in [one for one in stated if end < one[1] <= end + CONTINUED]:
            if _touch(hit.chunk, end, one[0]):
                end = one[1]
        found.append((start, end))
    return found


def _touch(text: str, end: int, start: int) -> bool:
    return not text[end:start].strip(",;-–— \t")


def cut(parts: Iterable[tuple[Hit, Sequence[Span]]]) -> Hit:
    """One hit that shows these spans of chunks of one thing, in their order. It is a copy of the first."""
    parts = list(parts)
    hit = parts[0][0]
    pieces = [
        Piece(one.chunk_number, start, one.chunk[start:end])
        for one, spans in parts
        for start, end in _joined(one.chunk, spans)
    ]
    return hit if not hit.excerpt and [one.text for one in pieces] == [hit.text.strip()] else of(hit, pieces)


def of(hit: Hit, pieces: Iterable[Piece]) -> Hit:
    pieces = sorted(pieces)
    return hit.changed(text=GAP.join(one.text for one in pieces), excerpt=True, pieces=pieces)


def _joined(text: str, spans: Iterable[Span]) -> list[Span]:
    """Spans with only white space or a comma between them become one."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and not text[joined[-1][1] : start].strip(",;-–— \t\r\n"):
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def _pieces(text: str, span: Span, limit: int) -> Iterator[Span]:
    start = span[0]
    if span[1] - start <= limit:
        yield start, start + len(text[slice(*span)].rstrip())
        return
    for piece in chunking.chunks(text[slice(*span)], limit=limit):
        yield start, start + len(piece.rstrip())
        start += len(piece)
