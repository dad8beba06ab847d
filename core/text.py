"""The forms in which users' text is stored and compared."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    """Postgres holds neither NUL nor half a surrogate pair: each becomes U+FFFD."""
    return text if text.isascii() and "\0" not in text else _UNSTORABLE.sub("\ufffd", text)


def normal_name(name: str) -> str:
    return unicodedata.normalize("NFC", storable(name).strip())


def normal_tags(tags: Iterable[str]) -> list[str]:
    """Split at commas, as filters are. Trimmed and lower-cased, in order, without blanks or repeats."""
    return [
        tag for tag in dict.fromkeys(normal_name(tag).lower() for tag in ",".join(tags).split(",")) if tag
    ]


def fingerprint(text: str) -> str:
    """Equal for texts that differ only in letter case and spacing."""
    folded = " ".join(unicodedata.normalize("NFC", text).casefold().split())
    return hashlib.blake2b(folded.encode(), digest_size=16).hexdigest()


def shorten(text: str, width: int = 80) -> str:
    """The start of a text on one line, for a label."""
    line = " ".join(text[: width * 4].split())
    return line if len(line) <= width else line[: width - 1] + "…"
