"""Writes files that appear whole or not at all, and that only their owner can read."""

import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from memoryproject import instance
from memoryproject.failure import Failure

_PREFIX, _SUFFIX = ".memoryproject-", ".partial"
DRAFTS = f"{_PREFIX}*{_SUFFIX}"


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yield a temporary file to write, which replaces `path` if the block ends without an error."""
    try:
        descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=_PREFIX, suffix=_SUFFIX)
    except OSError as error:
        raise Failure(f"Cannot write in {path.parent}: {error.strerror}.") from None
    draft = Path(name)
    try:
        yield draft
        os.fsync(descriptor)
        draft.replace(path)
    finally:
        os.close(descriptor)
        draft.unlink(missing_ok=True)


def write_private(path: Path, text: str) -> None:
    with atomic_write(path) as draft:
        draft.write_text(text, encoding="utf-8")


def private_folder(name: str) -> Path:
    """A folder in the data folder. Both are made if they are missing."""
    instance.data_dir().mkdir(mode=0o700, parents=True, exist_ok=True)
    (folder := instance.data_dir() / name).mkdir(mode=0o700, exist_ok=True)
    return folder


def provide_secret_key() -> None:
    """Give the data folder a secret key, unless there is one there or in MEMORY_SECRET_KEY."""
    if not os.environ.get("MEMORY_SECRET_KEY") and not instance.read_secret(instance.SECRET_KEY):
        instance.data_dir().mkdir(mode=0o700, parents=True, exist_ok=True)
        write_private(instance.data_dir() / instance.SECRET_KEY, secrets.token_urlsafe(50) + "\n")


def output_file(path: Path) -> AbstractContextManager[Path]:
    """`atomic_write` for a path that the user named: a link is followed, and a pipe is written directly."""
    return nullcontext(path) if path.exists() and not path.is_file() else atomic_write(path.resolve())
