"""Counts tokens without knowing the reader's tokenizer, so it errs high. Uses no database.

The costs were set against GPT-2's and BERT's tokenizers, which spend more than those of today's models.
"""

import math
import re
from functools import lru_cache
from itertools import repeat

_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+|(?<=[a-z])'(?:s|t|m|d|re|ve|ll)\b| (?= )|[^ ]")
_CLUSTER = re.compile(
    r"(?=[^aeiouy]{4}|[bcdfgkmpv][^aeiouyrlhs]{2}|^(?:[^aeiouys][^aeiouyrlhwn]|[^aeiouysk]n)|[aeiou]{3}|[jqvwxz][^aeiouyh]|[^aeiouy][jqxz])"
)
# Signs of an ordinary English word, which is one token however long.
_ENDING = re.compile(r"(?:ing|ed|ly|tion|sion|ness|ment|ful|able|ity|ive|ous|[ae]nce|[ae]nt|er|al|ie)?s?$")
_DIGRAPH = re.compile("ght|[tcsp]h|ck|ng")
# One token in any tokenizer. Their share also tells English, whose other words are cheap too, from the rest.
_COMMON = frozenset(
    """about after all also always and any are back been before being but can could did does doing even for
    from get going good got great had has have hello her here hey him his how into its just know like love
    made make more much need never not now one only other our out over really see she should some something
    such than thanks that the their them then there these they thing things think this those time too very
    want was way well were what when where which who why will with would yes you your i it is of to my we be
    at by or if up
    monday tuesday wednesday thursday friday saturday sunday""".split()  # noqa: SIM905
)
ENGLISH_SHARE = 0.2
MOST_COUNTED = 20_000

_counted: dict[int, int] = {}


def count(text: str) -> int:
    """At least the tokens of the text, and never fewer than one for four characters."""
    return sum(map(_line, text.split("\n"))) + text.count("\n")


def at_least(text: str) -> float:
    """A bound under `count` that costs nothing to work out."""
    return len(text) / 4


def _line(line: str) -> int:
    """The same lines are served again and again. Only a line's hash is kept, so that erased text is not."""
    if (known := _counted.get(key := hash(line))) is None:
        if len(_counted) >= MOST_COUNTED:
            _counted.clear()
        known = _counted[key] = _count_line(line)
    return known


def _count_line(line: str) -> int:
    pieces = _PIECE.findall(line)
    words = list(map(str.lower, filter(str.isalpha, pieces)))
    english = sum(map(_COMMON.__contains__, words)) >= ENGLISH_SHARE * len(words)
    return math.ceil(max(sum(map(_cost, pieces, repeat(english))), at_least(line)))


@lru_cache(maxsize=16384)
def _cost(piece: str, english: bool) -> float:
    if not piece.isascii():
        return len(piece.encode(errors="replace"))  # a byte-level tokenizer's worst case
    if piece.isdigit():
        return 0.8 + len(piece) / 2 if len(piece) > 2 else 1.2
    if piece[0] == "'":
        return min(len(piece), 2)
    if len(piece) == 1 or piece.lower() in _COMMON:
        return 1
    oddness = len(_CLUSTER.findall(piece.lower()))
    if piece.isupper():
        return min(len(piece), 0.6 + len(piece) / 1.8 + oddness / 2)
    if english and piece.islower():
        root = _ENDING.sub("", piece)
        oddness = len(_CLUSTER.findall(_DIGRAPH.sub("t", root)))
        return 1.05 + max(0, len(root) - 6) / 3 + max(0, len(root) - 9) / 2 + oddness * 0.8
    return min(len(piece), 0.6 + len(piece) / 2.8 + oddness * 0.8)
