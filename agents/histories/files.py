"""The files of a folder or a zip that may hold a history. Pictures and the like are never unpacked."""

import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from agents.histories import notes
from graph.transfer.formats.context import CHUNK, Context, FormatError, OverLimit
from graph.transfer.formats.unpacking import ZIP_MARK

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")


@dataclass(frozen=True)
class File:
    path: str  # within the folder or zip
    size: int
    modified: datetime | None
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    root: str = ""  # the folder's own path, or the name of the one folder in a zip

    @property
    def is_note(self) -> bool:
        return self.path.lower().endswith(notes.SUFFIXES)

    @property
    def is_json(self) -> bool:
        return self.path.lower().endswith(JSON_SUFFIXES)

    @property
    def is_zipped_part(self) -> bool:
        """Large exports come as zips within a zip."""
        name = PurePosixPath(self.path).name.lower()
        return name.startswith("conversations") and name.endswith(".zip")


def _is_passed_over(name: str) -> bool:
    """Claude Code keeps its side chains in `subagents`, and long results in `tool-results`."""
    hidden = name.startswith(".") and name not in (".claude", ".codex")
    return hidden or name in ("__MACOSX", "node_modules", "subagents", "tool-results")


def in_folder(root: Path) -> Iterator[File]:
    def refuse(error: OSError) -> None:
        raise FormatError(f"{error.filename} cannot be read: {error.strerror}.")

    for folder, folders, names in os.walk(root, onerror=refuse):
        folders[:] = sorted(name for name in folders if not _is_passed_over(name))
        for path in (Path(folder, name) for name in sorted(names) if not _is_passed_over(name)):
            if path.is_file() and path.resolve().is_relative_to(root.resolve()):
                status = path.stat()
                modified = datetime.fromtimestamp(status.st_mtime, UTC)
                yield File(
                    path.relative_to(root).as_posix(),
                    status.st_size,
                    modified,
                    partial(_open, path),
                    str(root.resolve()),
                )


def _open(path: Path) -> IO[bytes]:
    try:
        return path.open("rb")
    except OSError as error:
        raise FormatError(f"It cannot be read: {error.strerror}.") from None


@contextmanager
def _as_damage() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError, OverflowError):
        raise FormatError("The zip data is damaged, encrypted or cut short.") from None


def is_zip(file: IO[bytes]) -> bool:
    file.seek(0)
    return file.read(len(ZIP_MARK)) == ZIP_MARK


def in_zip(file: IO[bytes], context: Context, stack: ExitStack) -> Iterator[File]:
    """With the paths that they had in the folder that was zipped."""
    with _as_damage():
        archive = stack.enter_context(zipfile.ZipFile(file))
    paths = {entry: entry.filename.replace("\\", "/").split("/") for entry in archive.infolist()}
    paths = {entry: path for entry, path in paths.items() if path[-1] and not any(map(_is_passed_over, path))}
    in_one_folder = len({path[0] if path[1:] else "" for path in paths.values()}) == 1
    for entry, path in sorted(paths.items(), key=lambda item: item[1]):
        modified = None
        with suppress(ValueError):
            if entry.date_time[0] > 1980:  # which stands for none
                modified = datetime(*entry.date_time, tzinfo=context.zone)
        root, *inner = path if in_one_folder and path[1:] else ["", *path]
        yield File("/".join(inner), entry.file_size, modified, partial(_unpacked, archive, entry), root)


@contextmanager
def _unpacked(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
    # With these two methods, zipfile gives no more than the size that the entry states.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise FormatError("This zip is not compressed with deflate. Unpack it first.")
    with tempfile.SpooledTemporaryFile(CHUNK) as copy:
        with _as_damage(), archive.open(entry) as stream:
            shutil.copyfileobj(stream, copy)
        yield copy


def check_size(files: list[File], context: Context) -> None:
    if sum(file.size for file in files) > context.limits.file_bytes:
        raise OverLimit("What is to be read, once decompressed,", "file_bytes")


def with_parts(files: list[File], context: Context, stack: ExitStack) -> list[File]:
    """With the files of each zipped part in place of that part."""
    parts = [file for file in files if file.is_zipped_part]
    check_size(parts, context)
    inner = (file for part in parts for file in in_zip(stack.enter_context(part.open()), context, stack))
    return [*(file for file in files if not file.is_zipped_part), *inner]
