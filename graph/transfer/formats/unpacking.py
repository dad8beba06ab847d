"""Takes off a file's wrappings: gzip, brotli, zip, base64, and MemoryJS's export envelope."""

import base64
import binascii
import gzip
import json
import os
import re
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import accumulate
from typing import IO

import brotli
import regex

from graph.transfer.formats.context import CHUNK, Context, FormatError, OverLimit
from graph.transfer.formats.decoding import Text, is_binary

MOST_WRAPPINGS = 5
ZIP_MARK = b"PK\x03\x04"
_HEAD = 4096
_BASE64 = re.compile(r"\s*[A-Za-z0-9+/]{40}[A-Za-z0-9+/\r\n]*={0,2}\s*")
_MEMBER = r'\s*"(?:format|\w+Count|compress\w+|encoding|originalSize)"\s*:\s*(?:"[^"\\]*"|[\w.+-]+)\s*'
_ENVELOPE_START = re.compile(rf'\s*\{{(?:{_MEMBER},)*\s*"content"\s*:\s*"')
_ENVELOPE_FORMAT = re.compile(r'"format"\s*:\s*"')
# As much of a JSON string as can be decoded alone: never half an escape, nor half a surrogate pair.
# Before Python 3.11.5, `re` matches a possessive group wrongly.
_STRING_PART = regex.compile(
    r'(?:[^"\\]++|\\[^u]|\\u[dD][89abAB]..\\u....|\\u(?![dD][89abAB])....|\\u....(?=[^\\]|\\[^u]))*+'
)


def unpack(file: IO[bytes], context: Context, stack: ExitStack, encoding: str | None = None) -> Text:
    """The text inside a seekable file. Each layer goes to a temporary file, which `stack` removes."""
    if file.seek(0, os.SEEK_END) > context.limits.file_bytes:
        raise OverLimit("The file", "file_bytes")
    for _ in range(MOST_WRAPPINGS + 1):
        inner = _decompressed(file, context, stack)
        if inner is None:
            text = Text(file, context, encoding)
            if _BASE64.fullmatch(text.head[:_HEAD]):
                inner = _spool(_unbase64(text), stack)
            elif _is_envelope(text):
                inner, encoding = _spool(_content(text), stack), None
            else:
                return text
        file = inner
    raise FormatError(f"The file is packed more than {MOST_WRAPPINGS} times over.")


def _decompressed(file: IO[bytes], context: Context, stack: ExitStack) -> IO[bytes] | None:
    file.seek(0)
    head = file.read(_HEAD)
    file.seek(0)
    if head.startswith(b"\x1f\x8b"):
        return _expanded(_gunzip, file, context, stack)
    if head.startswith(ZIP_MARK):
        return _expanded(_unzip, file, context, stack)
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        raise FormatError("This is an Excel workbook. Save its sheet as CSV, and import that.")
    if len(head) > 8 and head.isascii() and not is_binary(head):
        return None
    try:  # brotli has no signature: the only test is to try
        return _expanded(_unbrotli, file, context, stack)
    except brotli.error:
        return None


def _expanded(
    expand: Callable[[IO[bytes]], Iterator[bytes]], file: IO[bytes], context: Context, stack: ExitStack
) -> IO[bytes]:
    """Measured before it is written, so that a bomb never reaches the disk."""
    if any(size > context.limits.file_bytes for size in accumulate(map(len, expand(file)))):
        raise OverLimit("The file, once decompressed,", "file_bytes")
    file.seek(0)
    return _spool(expand(file), stack)


def _spool(chunks: Iterable[bytes], stack: ExitStack) -> IO[bytes]:
    file = stack.enter_context(tempfile.SpooledTemporaryFile(CHUNK))  # noqa: SIM115
    for chunk in chunks:
        file.write(chunk)
    return file


def _gunzip(file: IO[bytes]) -> Iterator[bytes]:
    try:
        with gzip.GzipFile(fileobj=file, mode="rb") as stream:
            yield from iter(lambda: stream.read(CHUNK), b"")
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise FormatError("The gzip data is damaged or cut short.") from None


def _unzip(file: IO[bytes]) -> Iterator[bytes]:
    try:
        with zipfile.ZipFile(file) as archive:
            names = [name for name in archive.namelist() if not re.search(r"/$|^__MACOSX/", name)]
            if {"[Content_Types].xml", "mimetype"} & set(names):
                raise FormatError("This is a spreadsheet workbook. Save its sheet as CSV, and import that.")
            if len(names) != 1:
                raise FormatError(f"This zip holds {len(names)} files. Import them one at a time.")
            # zipfile bounds its output for these two methods only.
            if archive.getinfo(names[0]).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise FormatError("This zip is not compressed with deflate. Unpack it first.")
            with archive.open(names[0]) as stream:
                yield from iter(lambda: stream.read(CHUNK), b"")
    except FormatError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError, OverflowError):
        raise FormatError("The zip data is damaged, encrypted or cut short.") from None


def _unbrotli(file: IO[bytes]) -> Iterator[bytes]:
    stream = brotli.Decompressor()
    while data := file.read(CHUNK):
        yield stream.process(data, output_buffer_limit=CHUNK)
        while not stream.is_finished():
            more = stream.process(b"", output_buffer_limit=CHUNK)
            if not more and stream.can_accept_more_data():
                break
            yield more
    if not stream.is_finished():
        raise brotli.error


def _unbase64(text: Text) -> Iterator[bytes]:
    rest = ""
    try:
        for chunk in text.chunks():
            rest += "".join(chunk.split())
            whole = len(rest) - len(rest) % 4
            yield base64.b64decode(rest[:whole], validate=True)
            rest = rest[whole:]
        yield base64.b64decode(rest + "=" * (-len(rest) % 4), validate=True)
    except (binascii.Error, ValueError):
        raise FormatError("The base64 data is damaged or cut short.") from None


def _is_envelope(text: Text) -> bool:
    if not _ENVELOPE_START.match(text.head):
        return False
    return any(_ENVELOPE_FORMAT.search(chunk) for chunk in text.chunks())


def _content(text: Text) -> Iterator[bytes]:
    """The envelope's `content`, which can be too large to hold."""
    rest = None
    try:
        for chunk in text.chunks():
            rest = _ENVELOPE_START.sub("", chunk, count=1) if rest is None else rest + chunk
            end = part.end() if (part := _STRING_PART.match(rest)) else 0
            yield json.loads(f'"{rest[:end]}"').encode("utf-8", "surrogatepass")
            if len(rest := rest[end:]) > _HEAD:
                raise ValueError
        if not (rest and rest.startswith('"') and rest.rstrip().endswith("}")):
            raise ValueError
    except ValueError:
        raise FormatError("The `content` of this export envelope is damaged or cut short.") from None
