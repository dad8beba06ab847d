"""Finds base64 in text: data URLs, and files that were pasted bare. No reader gains from it. Pure."""

import re
from collections.abc import Iterator

SHORTEST_BARE = 1000  # characters. Public keys and tokens are shorter, and are wanted as they stand

_DIGIT = r"(?:[A-Za-z0-9+/_-]|\\/)"  # JSON may escape a slash
_BREAK = r"(?:\r?\n|(?:\\r)?\\n)"
_LAST_LINE = rf"(?:{_DIGIT}{{4}})*+(?:{_DIGIT}{{2}}==|{_DIGIT}{{3}}=)?(?={_BREAK}|[\"')]|\Z)"
_WRAPPED = rf"(?:{_DIGIT}{{60,80}}+{_BREAK}){{2,}}+(?:{_LAST_LINE})?"
_BLOB = re.compile(
    r"data:(?P<type>[\w.+-]{1,40}\\?/[\w.+-]{1,80})?(?:;[\w=.-]{1,40}){0,4};base64,"
    rf"(?:{_WRAPPED}|{_DIGIT}{{16,}}+={{0,2}})"
    rf"|(?<![A-Za-z0-9+/_-])(?P<bare>{_WRAPPED}|{_DIGIT}{{60,}}+={{0,2}})"
)


def find(text: str) -> Iterator[re.Match[str]]:
    if _may_hold(text):
        yield from (match for match in _BLOB.finditer(text) if not match["bare"] or _is_encoded(match[0]))


def marked(text: str) -> str:
    """The text with a short mark, such as `[image/png]`, in place of each blob."""
    if not _may_hold(text):
        return text
    pieces, done = [], 0
    for match in find(text):
        pieces += [text[done : match.start()], "[", (match["type"] or "binary data").replace("\\", ""), "]"]
        done = match.end()
    return "".join([*pieces, text[done:]])


def _may_hold(text: str) -> bool:
    """The pattern is slow, and a blob has no space within its first line."""
    return ";base64," in text or (len(text) >= SHORTEST_BARE and max(map(len, text.split(" "))) >= 60)


def _is_encoded(run: str) -> bool:
    """Hashes, gene sequences and rules of dashes have one letter case; paths have few capitals."""
    return len(run) >= SHORTEST_BARE and not run.isupper() and sum(map(str.isupper, run[:1000])) > 200
