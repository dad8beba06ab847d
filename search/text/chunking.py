"""Cuts long text into chunks that an embedding model reads whole. Pure."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice, pairwise

from search.text import blobs

CHUNK_SIZE = 150  # in pieces; small sentence models are trained on 128 to 256 tokens

# About one token each, without needing the model: a write must not wait for it.
# An escape of JSON is one piece, so that no cut falls inside it.
_ESCAPE = r'(?:\\u[dD][89abAB]\w\w)?\\u[0-9a-fA-F]{4}|\\[\\"/bfnrt]'
_PIECE = re.compile(rf"[A-Za-z]{{1,7}}|\d{{1,3}}|{_ESCAPE}|\S|\s{{16}}")
# Where a chunk may end, best first. The text is cut after each match.
_SECTION = re.compile(r"\n(?=#{1,6}[ \t])")
_PARAGRAPH = re.compile(r"\n[ \t\r]*\n\s*")
_SENTENCE = re.compile(
    r"(?<!\b[A-Z])(?<!\b(?:Mr|Ms|Dr|St|vs))(?<!\bMrs)(?<!\be\.g)(?<!\bi\.e)[.!?…][\"'”’)\]]?\s+(?![a-z\s])"
    r"|[。！？।؟][」』”）]?\s*"
    r"|\n(?=[ \t]{0,8}(?:[-*+|>]|\d{1,3}[.)])[ \t])"
)
_LINE = re.compile(r"\n\s*")
_CLAUSE = re.compile(r"[.!?;:,]\s+|[，、；]")
_SPACE = re.compile(r"\s+")
_PLAIN = (_PARAGRAPH, _SENTENCE, _LINE, _CLAUSE, _SPACE)
_ROWS = (_PARAGRAPH, _LINE, _SENTENCE, _CLAUSE, _SPACE)
_FENCE = re.compile(r"^(```|~~~).*?(?:^\1|\Z)", re.MULTILINE | re.DOTALL)


def size(text: str) -> int:
    return _size(blobs.marked(text))


def fits(text: str, limit: float) -> bool:
    """Whether its size is within the limit. Most texts need not be measured for that."""
    text = blobs.marked(text)
    return len(text) <= limit or _size_up_to(text, int(limit)) <= limit


def chunks(text: str, *, markdown: bool = False, rows: bool = False, limit: int = CHUNK_SIZE) -> list[str]:
    """Consecutive slices of the text: joined, they are the text again.

    With `rows`, a line is kept whole rather than a sentence. Base64 is never cut, and takes no room.
    """
    spans = [blob.span() for blob in blobs.find(text)]
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    between = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    made = _chunks("\0".join(between), markdown, _ROWS if rows else _PLAIN, limit)
    if not spans:
        return made
    # Stored text has no NUL, so each one stands for the next blob.
    hidden = iter(spans)
    lengths = (
        len(chunk) + sum(end - start - 1 for start, end in islice(hidden, chunk.count("\0")))
        for chunk in made
    )
    return _slices(text, list(accumulate(lengths)))


def _size(text: str) -> int:
    return len(_PIECE.findall(text))


def _size_up_to(text: str, limit: int) -> int:
    """Any number over the limit for a larger text. Measuring a megabyte would hold up all other threads."""
    if len(text) <= 8 * limit:
        return _size(text)
    return sum(1 for _ in islice(_PIECE.finditer(text), limit + 1))


def _chunks(text: str, markdown: bool, boundaries: Sequence[re.Pattern[str]], limit: int) -> list[str]:
    if len(text) <= limit or _size_up_to(text, limit) <= limit:
        return [text]
    made: list[str] = []
    for section in _sections(text) if markdown else [text]:
        # A section opens a chunk, unless the one before is little more than a heading.
        filled = _size(made[-1]) if made else limit
        if filled > limit // 5:
            filled = limit + 1
        for unit, length in _units(section, boundaries, limit):
            if made and filled + length <= limit:
                made[-1] += unit
                filled += length
            else:
                made.append(unit)
                filled = length
    return made


def without_code(text: str) -> str:
    """Markdown with its code blocks blanked: a comment in one is no heading."""
    return _FENCE.sub(lambda block: " " * len(block[0]), text)


def _sections(text: str) -> list[str]:
    return _slices(text, [match.end() for match in _SECTION.finditer(without_code(text))])


def _slices(text: str, cuts: list[int]) -> list[str]:
    return [text[start:end] for start, end in pairwise([0, *cuts, len(text)]) if start < end]


def _units(text: str, boundaries: Sequence[re.Pattern[str]], limit: int) -> Iterator[tuple[str, int]]:
    """The largest natural parts that fit, each with its size."""
    length = _size_up_to(text, limit)
    if length <= limit:
        yield text, length
    elif boundaries:
        for part in _slices(text, [match.end() for match in boundaries[0].finditer(text)]):
            yield from _units(part, boundaries[1:], limit)
    else:
        starts = [match.start() for match in _PIECE.finditer(text)]
        yield from ((part, _size(part)) for part in _slices(text, starts[limit::limit]))
