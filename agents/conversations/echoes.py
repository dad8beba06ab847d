"""Cuts echoes out of a text. An echo is the answer of one of our recalls, sent back to be stored.

Indexed again, it would be served again, also after its memories were deleted. A recall's context is known by
keyed digests of its lines in the recall log, so nothing here depends on how a context looks.
"""

import ast
import hashlib
import json
import re
import struct
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise
from typing import Any, NamedTuple

from django.conf import settings

from core import hooks, kinds
from core.access.actors import Actor
from core.models import Space

_LINE = struct.Struct("<I8s")  # of each served line, the length and the digest
_RECALLS_COMPARED = 100  # the newest that open alike, and two more for each text that is stored
_JSON_STRING = re.compile(r'"(?<!\\")(?:[^"\\\n]|\\.)*+"')
_JSON_START = re.compile(r"""(?:\[\s*)?\{\s*["'](?:id|context|degraded|kind|results)["']\s*:""")
_MOST_JSON_VALUES = 50  # that are tried in one text, since each try may read to its end


class _Line(NamedTuple):
    text: str  # without indentation or the marks of a quotation
    start: int
    end: int


def _bare(line: str) -> str:
    return line.rstrip().lstrip("> \t")


def _lines(text: str) -> list[_Line]:
    """The lines that are not blank."""
    found, start = [], 0
    for line in text.splitlines(keepends=True):
        if bare := _bare(line):
            end = start + len(line.rstrip())
            found.append(_Line(bare, end - len(bare), end))
        start += len(line)
    return found


def _digest(text: str) -> bytes:
    return hashlib.blake2b(f"{settings.SECRET_KEY}\n{text}".encode(errors="replace"), digest_size=8).digest()


def _opening(first: _Line, second: _Line) -> int:
    """Only what is around the line break counts, as a prompt may have words before and after a context."""
    return int.from_bytes(_digest(f"{first.text[-6:]}\n{second.text[:16]}"), signed=True)


def fingerprint(context: str) -> tuple[int | None, bytes]:
    """What the recall log keeps of a context: a key to find it by, and the digests of its lines."""
    if len(texts := list(filter(None, map(_bare, context.splitlines())))) < 2:
        return None, b""
    first, second = (_Line(text, 0, 0) for text in texts[:2])
    return _opening(first, second), b"".join([_LINE.pack(len(text), _digest(text)) for text in texts])


class _Contexts:
    """Contexts that were served. One counts only from its first two lines on, and for as long as it lasts,
    so a person's own line stays, even if a recall once served the same.
    """

    def __init__(self, fingerprints: Iterable[tuple[int, bytes]]) -> None:
        self._firsts: dict[int, set[tuple[int, bytes]]] = defaultdict(set)  # by opening
        self._pairs: set[tuple[bytes, bytes]] = set()
        self._lasts: dict[bytes, set[int]] = defaultdict(set)  # their lengths, by the line before
        for opening, packed in fingerprints:
            lines = list(_LINE.iter_unpack(packed))
            self._firsts[opening].add(lines[0])
            self._pairs.update(pairwise(digest for _, digest in lines))
            self._lasts[lines[-2][1]].add(lines[-1][0])

    def cut(self, text: str) -> str:
        if not self._firsts:
            return text
        return _JSON_STRING.sub(self._cut_string, _without(text, self._spans(_lines(text))))

    def _cut_string(self, literal: re.Match[str]) -> str:
        inner = _decoded(literal[0])
        rest = _without(inner, self._spans(_lines(inner)))
        return literal[0] if rest == inner else json.dumps(rest, ensure_ascii=False)

    def _spans(self, lines: Sequence[_Line]) -> Iterator[tuple[int, int]]:
        at = 0
        while at + 1 < len(lines):
            first, at = lines[at], at + 1
            for length, digest in self._firsts.get(_opening(first, lines[at]), ()):
                if _digest(first.text[-length:]) == digest and (last := self._follow(digest, lines, at)):
                    at, end = last
                    yield first.end - length, end
                    break

    def _follow(self, previous: bytes, lines: Sequence[_Line], start: int) -> tuple[int, int] | None:
        """The first line after the context, and the context's end. None if it does not go on at `start`."""
        at = start
        while at < len(lines) and (previous, digest := _digest(lines[at].text)) in self._pairs:
            previous, at = digest, at + 1
        for length in sorted(self._lasts.get(previous, ()), reverse=True) if at < len(lines) else ():
            if (previous, _digest(lines[at].text[:length])) in self._pairs:
                return at + 1, lines[at].start + length
        return (at, lines[at - 1].end) if at > start else None


def _without(text: str, spans: Iterable[tuple[int, int]]) -> str:
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    return "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def _decoded(literal: str) -> str:
    """A JSON string, if it has several lines. A tool may have put a context into its own JSON."""
    with suppress(ValueError):
        return json.loads(literal) if "\\n" in literal else ""
    return ""


def _is_answer(value: Any) -> bool:
    """Whether it is the JSON of a recall, or a list of results such as MCP's `with_ids` gives."""
    if isinstance(value, list):
        return all(map(_is_result, value))
    if value.keys() >= {"results", "degraded"} and isinstance(value["results"], list):
        return _is_answer(value["results"])
    return "total_tokens" in value and len(value.keys() & {"context", "items", "degraded"}) >= 2


def _is_result(value: Any) -> bool:
    shaped = isinstance(value, dict) and value.keys() >= {"kind", "id", "text"}
    return shaped and str(value["kind"]) in kinds.registry and len(str(value["id"])) == 36  # a UUID


def _answers(text: str) -> Iterator[tuple[int, int]]:
    done = 0
    for found in islice(_JSON_START.finditer(text), _MOST_JSON_VALUES):
        if (start := found.start()) < done:
            continue
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            if start == 0 and "'total_tokens'" in text and "'" in found[0]:
                value, end = ast.literal_eval(text), len(text)  # Python's frameworks store `str(answer)`
            else:
                value, end = json.JSONDecoder().raw_decode(text, start)
            if isinstance(value, dict | list) and _is_answer(value):
                yield start, (done := end)


def own_texts(actor: Actor, space: Space, texts: Sequence[str]) -> list[str | None]:
    """For each text, what is left of it without its echoes. None if it has none."""
    rests = [_without(text, _answers(text)) for text in texts]
    openings = {
        _opening(*pair)
        for text in rests
        for part in (text, *(map(_decoded, _JSON_STRING.findall(text)) if "\\n" in text else ()))
        for pair in pairwise(_lines(part))
    }
    if openings:
        most = _RECALLS_COMPARED + 2 * len(texts)
        served = _Contexts(
            one for find in hooks.served_contexts for one in find(actor, space, openings, most)
        )
        rests = [served.cut(text) for text in rests]
    return [None if rest == text else rest.strip() for rest, text in zip(rests, texts, strict=True)]
