"""Finds the history in an upload: one file, or the files of a folder or zip."""

import re
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from agents.histories import files, formats
from agents.histories.files import File
from agents.histories.importer import HistoryImport
from agents.histories.staging import Stage
from graph.transfer.formats.context import Context, FormatError, OverLimit, quote
from graph.transfer.formats.decoding import Text
from graph.transfer.uploads import HISTORY_FORMATS, Upload

_MOST_NAMED = 5
_WORKBOOK_FILES = ("[Content_Types].xml", "mimetype")


def read(upload: Upload) -> HistoryImport | None:
    """None if it is no history, and so may be a graph or an archive."""
    # Like a file's name, `json` and `jsonl` say how it is written, and not what it holds.
    if upload.format not in (None, "json", "jsonl", *HISTORY_FORMATS):
        return None
    stage = upload.stack.enter_context(closing(Stage(upload.context)))
    named = upload.format if upload.format in HISTORY_FORMATS else None
    inside = _files(upload)
    stage.folder = (inside and inside[0].root) or upload.folder
    found = _Collection(upload, stage, named).load(inside) if inside else _load_one(upload, stage, named)
    if not found:
        return None
    if not stage.rows:
        what = " and ".join(HISTORY_FORMATS[format] for format in sorted(found))
        why = "".join(f" {warning}" for warning in upload.context.warnings.as_list()[:3])
        raise FormatError(f"This looks like {what}, but there is nothing in it to import.{why}")
    return HistoryImport(stage, upload.strategy, upload.outcome, upload.user)


def _files(upload: Upload) -> list[File]:
    """Empty if the upload is one file. A zip of one file is replaced by that file, which may be a graph."""
    context, stack = upload.context, upload.stack
    if isinstance(upload.file, Path):
        if not (found := files.with_parts(list(files.in_folder(upload.file)), context, stack)):
            raise FormatError("This folder is empty.")
        return found
    if not files.is_zip(upload.file):
        return []
    found = files.with_parts(list(files.in_zip(upload.file, context, stack)), context, stack)
    if any(file.path in _WORKBOOK_FILES for file in found):
        return []
    if len(found) != 1:
        return found
    files.check_size(found, context)
    upload.folder = found[0].root or upload.folder
    upload.file, upload.name, upload.modified = (
        stack.enter_context(found[0].open()),
        found[0].path,
        found[0].modified,
    )
    return []


def _load_one(upload: Upload, stage: Stage, named: str | None) -> set[str]:
    text, may_be_a_graph = upload.text, upload.format in ("json", "jsonl")
    try:
        detected = named if named == "markdown" else formats.detect(text, upload.name, upload.context)
    except formats.Lookalike:
        if may_be_a_graph:
            return set()
        raise
    if named and detected and detected != named:
        raise FormatError(f"This looks like {HISTORY_FORMATS[detected]}, not {HISTORY_FORMATS[named]}.")
    if not (format := detected or named) or (format == "markdown" and may_be_a_graph):
        return set()
    stage.load(text, format, upload.name, upload.modified, lambda done: upload.progress(done / text.size))
    if not (stage.rows or detected):
        raise FormatError(
            f"This is not {HISTORY_FORMATS[format]}. It starts with {quote(text.head.strip())}."
        )
    return {format}


def holds_conversations(folder: Path) -> bool:
    """Whether a folder is an export, whatever else is in it."""
    context = Context()
    for file in files.in_folder(folder):
        if file.is_json:
            try:
                with file.open() as content:
                    if formats.detect(Text(content, context), file.path, context):
                        return True
            except FormatError:
                continue
    return False


class _Collection:
    """An export also has files about the account, and whatever was attached to its conversations."""

    def __init__(self, upload: Upload, stage: Stage, named: str | None) -> None:
        self.upload, self.stage, self.named, self.context = upload, stage, named, upload.context
        self.found: set[str] = set()
        self.left_out: list[str] = []
        self.faults: list[str] = []

    def load(self, inside: list[File]) -> set[str]:
        notes = [file for file in inside if file.is_note]
        if self.named != "markdown":
            self._load_each([file for file in inside if file.is_json])
        if self.found:
            self.left_out += (file.path for file in notes)
        elif self.named in (None, "markdown"):
            self._load_each(notes)
        if not self.found:
            raise FormatError(self._nothing_found([file.path for file in inside]))
        if self.left_out:
            self.context.warnings.add("files left out", f"These files were left out: {_some(self.left_out)}.")
        return self.found

    def _load_each(self, wanted: list[File]) -> None:
        files.check_size(wanted, self.context)
        total, done = sum(file.size for file in wanted) or 1, 0

        def progress(read: int) -> None:
            self.upload.progress((done + read) / total)

        for file in wanted:
            try:
                self._load(file, progress)
            except OverLimit:
                raise
            except FormatError as error:
                fault = f"{quote(file.path)}: {error}"
                if _is_conversations(file.path):  # too much to pass over
                    raise FormatError(fault) from None
                self.faults.append(fault)
                if isinstance(error, formats.Lookalike):
                    self.left_out.append(file.path)
                else:
                    self.context.warnings.add("files passed over", f"{fault} It was passed over.")
            done += file.size
            progress(0)

    def _load(self, file: File, progress: Callable[[int], None]) -> None:
        with file.open() as content:
            text = Text(content, self.context, self.upload.encoding)
            format = "markdown" if file.is_note else formats.detect(text, file.path, self.context)
            if format and self.named in (None, format):
                self.stage.load(text, format, file.path, file.modified, progress, is_alone=False)
                self.found.add(format)
            else:
                self.left_out.append(file.path)

    def _nothing_found(self, paths: list[str]) -> str:
        what = "folder" if isinstance(self.upload.file, Path) else "zip"
        wanted = HISTORY_FORMATS[self.named] if self.named else "a history or a Markdown note"
        return " ".join(
            [
                f"This {what} holds {len(paths)} file{'s' * (len(paths) > 1)} ({_some(paths)}), "
                f"and none of them is {wanted}.",
                *self.faults[:3],
                "Import graph files one at a time.",
            ]
        )


def _is_conversations(path: str) -> bool:
    return bool(re.search(r"(?:^|/)conversations[-_\d]*\.json$", path))


def _some(paths: list[str]) -> str:
    more = f" and {len(paths) - _MOST_NAMED} more" if len(paths) > _MOST_NAMED else ""
    return ", ".join(map(quote, paths[:_MOST_NAMED])) + more
