"""From bytes to text, whatever encoding the file was saved in."""

import codecs
import re
from collections.abc import Iterator
from typing import IO

import chardet

from graph.transfer.formats.context import CHUNK, Context, FormatError, quote

# What chardet chooses from: Unicode, and the code pages in which spreadsheets save.
_ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1255", "cp1256"),
    *("cp932", "gb18030", "cp949", "big5hkscs", "mac-roman", "cp850"),
]
_NOT_ASCII = re.compile(rb"[\x80-\xff]")
_SAMPLE = 64 * 1024
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_XML_DECLARATION = re.compile(rb"""\s*<\?xml[^>]*encoding\s*=\s*["']((?!(?i:utf))[\w.-]+)""")


def is_binary(head: bytes) -> bool:
    return len(_CONTROL.findall(head)) > len(head) // 50


class Text:
    """A seekable file's text, which can be read any number of times, also side by side."""

    def __init__(self, file: IO[bytes], context: Context, encoding: str | None = None) -> None:
        self._file = file
        self.size = file.seek(0, 2)
        self.furthest = 0  # how far the latest reading has come, in bytes
        self.encoding = _known(encoding) if encoding else self._detected(context)
        self.head = next(self.chunks(), "")[: 64 * 1024]

    def chunks(self) -> Iterator[str]:
        errors = "surrogatepass" if self.encoding.startswith("utf") else "strict"
        decoder = codecs.getincrementaldecoder(self.encoding)(errors)
        line, first = 1, True
        for data in self._blocks():
            try:
                chunk = decoder.decode(data, final=not data)
            except UnicodeError as error:
                if isinstance(error, UnicodeDecodeError):
                    line += error.object[: error.start].count(b"\n")
                cause = (
                    f"This is not valid {self.encoding}. If the file has another encoding, give `encoding`."
                )
                raise FormatError(cause, line) from None
            line += chunk.count("\n")
            if chunk := chunk.lstrip("\ufeff") if first else chunk:
                yield chunk
            first = False

    def _blocks(self) -> Iterator[bytes]:
        """Ends with an empty block."""
        position = 0
        while True:
            self._file.seek(position)
            data = self._file.read(CHUNK)
            self.furthest = position = position + len(data)
            yield data
            if not data:
                return

    def _detected(self, context: Context) -> str:
        found = chardet.detect(
            self._sample(),
            max_bytes=_SAMPLE,
            compat_names=False,
            include_encodings=_ENCODINGS,
            no_match_encoding=None,
        )["encoding"]
        if found is None:
            raise FormatError(
                "This is not a text file, nor whole gzip or brotli data. If it is text, give `encoding`."
            )
        if found.startswith(("ascii", "utf")):
            return _known(found)
        if declared := _XML_DECLARATION.match(next(self._blocks())):
            return _known(declared[1].decode())
        note = f"The file is not UTF-8, and was read as {found}. If letters look wrong, give `encoding`."
        context.warnings.add("encodings", note)
        return _known(found)

    def _sample(self) -> bytes:
        """From just before the first byte that is not ASCII, since a file can be too large to hold."""
        start = 0
        for block in self._blocks():
            if found := _NOT_ASCII.search(block):
                start = max(self.furthest - len(block) + found.start() - 64, 0)
                break
        self._file.seek(start - start % 4)  # between two characters, also in UTF-16 and UTF-32
        return self._file.read(_SAMPLE + 1)


def _known(name: str) -> str:
    try:
        b"a".decode(name, "ignore")  # refuses codecs that are not text encodings, such as zlib
        return codecs.lookup(name).name
    except (LookupError, ValueError):
        raise FormatError(f"The encoding {quote(name)} is unknown.") from None
