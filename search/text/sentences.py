"""Cuts text into sentences and lines, as people type them. Pure."""

import re
from itertools import pairwise

Span = tuple[int, int]

LONGEST_WORD = 60
PROSE_SHARE = 0.6  # of a sentence's characters that are letters or spaces

# People often go on in lower case, so unlike in chunking a capital need not follow.
# It looks back only once it has found a mark, which is many times faster.
_END = re.compile(
    r"[.!?…。！？।؟\n](?:"
    r"(?<=[.!?…])(?<!\b[A-Za-z].)(?<!\b(?:Mr|Ms|Dr|St|vs|No|ca).)(?<!\b(?:Mrs|etc|Inc|Ltd).)(?<!\bProf.)"
    r"(?<!^\d.)(?<!^\d\d.)[.!?…]*[\"'”’)\]*]*[ \t]+"
    r"|(?<=[。！？।؟])[」』”）]?\s*"
    r"|(?<=\n)\s*)",
    re.MULTILINE,
)
_CODE = re.compile(rf"[{{}}=]|\w\(|\S{{{LONGEST_WORD}}}(?<=[ -~])")


def spans(text: str) -> list[Span]:
    """Where each sentence or line starts and ends, without the white space around it."""
    found = []
    for start, end in pairwise([0, *(match.end() for match in _END.finditer(text)), len(text)]):
        piece = text[start:end]
        if piece.strip():
            found.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
    return found


def is_prose(sentence: str) -> bool:
    """Whether it is made of words, and is neither code, nor data, nor a single word."""
    letters = sum(letter.isalpha() or letter == " " for letter in sentence)
    several = " " in sentence or not sentence.isascii()
    return several and letters >= PROSE_SHARE * len(sentence) and not _CODE.search(sentence)
