"""Importing a file: read and checked outside the space's lock, then applied as one operation."""

import gc
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import IO, Any

from rest_framework import serializers

from core import hooks, jobs, policy
from core.access import limits
from core.access.actors import Actor
from core.errors import Invalid, TooLarge
from core.fields import NameField, Params
from core.models import Job, Role, Space
from core.operations import operation, rehearsal
from graph.transfer.archive_import import ArchiveImport
from graph.transfer.archive_reader import StagedArchive
from graph.transfer.formats import readers
from graph.transfer.formats.context import Context, FormatError, Limits, OverLimit
from graph.transfer.graph_import import GraphImport
from graph.transfer.outcome import Outcome, Progress, Strategy
from graph.transfer.uploads import HISTORY_FORMATS, Divisible, Upload, Work

NAME = "import"  # of the operation, and of the job
FORMATS = (*readers.FORMATS, *HISTORY_FORMATS)

_READING = 0.2  # its share of the time
_USUAL_COLLECTING = gc.get_threshold()
_LIMITS = {
    "file_bytes": limits.IMPORT_BYTES,
    "row_bytes": limits.BODY_BYTES,
    "text_bytes": limits.TEXT_BYTES,
    "name_length": limits.NAME_LENGTH,
    "tags": limits.TAGS,
    "nesting": limits.NESTING,
}


class ImportOptions(Params):
    format = serializers.ChoiceField(FORMATS, required=False, help_text="Detected if absent.")
    strategy = serializers.ChoiceField(
        Strategy.values, default="add", help_text="What happens to things that the space already has."
    )
    encoding = serializers.CharField(required=False, help_text="Such as windows-1250. Detected if absent.")
    user = NameField(required=False, help_text="Of a mem0 export: the `user_id` whose memories are taken.")
    dry_run = serializers.BooleanField(
        default=False,
        help_text="Say what would happen, and change nothing. For a new space, this never becomes a job.",
    )


def _unwatched(share: float) -> None:
    pass


@dataclass
class Prepared:
    """A file that was read whole and found valid."""

    space: Space
    work: Work
    outcome: Outcome
    progress: Progress

    def apply(self, actor: Actor, *, dry_run: bool = False) -> Outcome:
        actor.require(Role.WRITE)
        earlier = len(actor.secrets_redacted)
        begin = rehearsal if dry_run else operation
        with _as_problems(), begin(actor, self.space, NAME, long=self.work.is_long) as op:
            self.work.apply(op, lambda share: self.progress(_READING + (0.99 - _READING) * share))
        self.outcome.secrets_redacted += len(actor.secrets_redacted) - earlier
        return self.outcome

    def preview(self, actor: Actor) -> Outcome:
        """A dry run of one part after the other."""
        for part in self.parts():
            part.apply(actor, dry_run=True)
        return self.outcome

    def parts(self) -> list["Prepared"]:
        """Each may have an operation of its own, so that other writers get a turn. They share `outcome`."""
        works = self.work.parts() if isinstance(self.work, Divisible) else [self.work]

        def progress(done: int, share: float) -> None:
            self.progress(_READING + (done * (1 - _READING) + share - _READING) / len(works))

        return [replace(self, work=work, progress=partial(progress, done)) for done, work in enumerate(works)]


@contextmanager
def _as_problems() -> Iterator[None]:
    try:
        yield
    except OverLimit as error:
        detail = str(error).removesuffix(" is over the limit.")
        raise TooLarge(f"{detail} is too large. {_LIMITS[error.limit].message()}") from None
    except FormatError as error:
        raise Invalid(str(error), code="parse_error") from None


@contextmanager
def prepare(
    space: Space,
    file: IO[bytes] | Path,
    *,
    name: str = "",
    folder: str = "",
    modified: datetime | None = None,
    user: str | None = None,
    format: str | None = None,
    strategy: str = Strategy.ADD,
    encoding: str | None = None,
    progress: Progress = _unwatched,
) -> Iterator[Prepared]:
    """Read a seekable file, or a folder. It takes no lock, and changes nothing."""
    context = Context(Limits(**{name: limit.value for name, limit in _LIMITS.items()}), policy.zone(space))
    with ExitStack() as stack:
        # Each batch holds many objects, and none in cycles. Collecting would take a fifth of the time.
        gc.set_threshold(100_000)
        stack.callback(gc.set_threshold, *_USUAL_COLLECTING)
        outcome = Outcome(context.warnings)
        upload = Upload(
            file=file,
            name=name,
            folder=folder,
            modified=modified,
            format=format,
            encoding=encoding,
            user=user,
            strategy=Strategy(strategy),
            context=context,
            outcome=outcome,
            progress=lambda share: progress(_READING * share),
            stack=stack,
        )
        with _as_problems():
            work = next(filter(None, (read(upload) for read in hooks.history_readers)), None) or _read(upload)
        yield Prepared(space, work, outcome, progress)


def _read(upload: Upload) -> Work:
    source, outcome = readers.recognise(upload.text, upload.context, upload.format), upload.outcome
    if source.format == "archive":
        outcome.of_archive = True
        archive = upload.stack.enter_context(closing(StagedArchive()))
        archive.load(source, upload.progress)
        return ArchiveImport(archive, upload.strategy, outcome)
    return GraphImport(upload.stack.enter_context(source.staged(upload.progress)), upload.strategy, outcome)


def import_file(
    actor: Actor, space: Space, file: IO[bytes], *, dry_run: bool = False, **options: Any
) -> dict[str, Any]:
    """Import a file now, all or nothing. Takes what `prepare` does."""
    with prepare(space, file, **options) as prepared:
        return (prepared.preview(actor) if dry_run else prepared.apply(actor)).as_answer()


def start_import(
    actor: Actor, space: Space, file: IO[bytes], *, name: str = "", dry_run: bool = False, **options: Any
) -> Job:
    """Queue an import, with validated `ImportOptions`. The file waits in the database, without its name."""
    if name.lower().endswith((".md", ".markdown")):
        options.setdefault("format", "markdown")
    actor.require(Role.WRITE)
    limits.IMPORT_BYTES.check(file.seek(0, 2))
    file.seek(0)
    return jobs.start(actor, space, NAME, options, dry_run=dry_run, upload=file)
