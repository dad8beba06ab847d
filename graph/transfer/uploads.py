"""What an import is given, as the readers of a higher app see it."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import IO, Protocol, runtime_checkable

from core.operations import Writer
from graph.transfer.formats.context import Context, FormatError
from graph.transfer.formats.decoding import Text
from graph.transfer.formats.unpacking import unpack
from graph.transfer.outcome import Outcome, Progress, Strategy

HISTORY_FORMATS = {
    "chatgpt": "ChatGPT's export",
    "claude": "Claude's export",
    "claude_code": "a transcript of Claude Code",
    "codex": "a transcript of Codex",
    "mem0": "mem0's export",
    "messages": "a list of chat messages",
    "markdown": "a Markdown note",
}


class Work(Protocol):
    """A file that was read, and waits to be applied."""

    @property
    def is_long(self) -> bool: ...

    def apply(self, op: Writer, progress: Progress) -> None: ...


@runtime_checkable
class Divisible(Protocol):
    """Work that may be committed part by part, since each part is whole without the others."""

    def parts(self) -> Sequence[Work]: ...


@dataclass
class Upload:
    file: IO[bytes] | Path  # seekable, or a folder
    name: str  # empty if it came without one
    modified: datetime | None
    format: str | None
    encoding: str | None
    user: str | None
    strategy: Strategy
    context: Context
    outcome: Outcome
    progress: Progress  # of the reading
    stack: ExitStack  # is closed when the import is over
    folder: str = ""  # that the file came from, if that is known

    @cached_property
    def text(self) -> Text:
        if isinstance(self.file, Path):
            raise FormatError("A folder can hold a history, notes or documents. Import other files by name.")
        return unpack(self.file, self.context, self.stack, self.encoding)
