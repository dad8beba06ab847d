"""Import histories, notes, graph files, archives or YAML documents into a space.

Each file or folder is one operation, all or nothing, that can be undone. A long history is one job instead,
which commits some conversations at a time. The first that fails stops the command.
"""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from memoryproject.cli.progress import progress_bar
from memoryproject.failure import Failure
from memoryproject.integrations.repositories import space_for
from memoryproject.ops.attach import attach

if TYPE_CHECKING:
    from core.access.actors import Actor
    from core.models import Job, Space

FORMATS = (
    *("json", "jsonl", "csv", "graphml", "gexf", "archive"),
    *("chatgpt", "claude", "claude_code", "codex", "mem0", "messages", "markdown"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", type=Path, metavar="FILE", help="or a folder; - is standard input"
    )
    parser.add_argument(
        "--space", required=True, metavar="S", help="or auto, for that of this git repository"
    )
    parser.add_argument("--format", choices=FORMATS, help="default: detected")
    parser.add_argument("--user", help="of a mem0 export: take this user (default: a space for each)")
    parser.add_argument(
        "--strategy",
        choices=["add", "skip", "replace", "merge", "fail"],
        default="add",
        help="what happens to things that the space already has (default: add)",
    )
    parser.add_argument("--encoding", help="such as windows-1250 (default: detected)")
    parser.add_argument("--prefix", default="", help="for YAML documents: what goes before each path")
    parser.add_argument("--dry-run", action="store_true", help="say what would happen, and change nothing")


def run(options: argparse.Namespace) -> None:
    for path in options.files:
        if str(path) != "-":
            path.stat()  # a mistyped name stops it before anything is imported
    attach()
    from core.access.spaces import find_space
    from core.errors import Problem

    space = find_space(space_for(options.space))
    for path in options.files:
        try:
            _import(space, path, options)
        except Problem as problem:
            raise Failure(f"{path}: {problem.detail.removeprefix(f'{path}: ')}") from None


def _import(space: "Space", path: Path, options: argparse.Namespace) -> None:
    from agents.documents.importer import holds_documents, import_documents
    from agents.histories.importer import for_each_user
    from agents.histories.sources import holds_conversations
    from core.access.actors import Actor
    from graph.transfer.importer import prepare
    from graph.transfer.tasks import apply_as_job

    title, dry_run = f"{path}{' (dry run)' if options.dry_run else ''}", options.dry_run
    if not options.format and holds_documents(path) and not (path.is_dir() and holds_conversations(path)):
        actor = Actor.operator("command line")
        chosen = {"strategy": options.strategy, "dry_run": dry_run, "prefix": options.prefix}
        answer = import_documents(actor, space, [path], **chosen)
        if path.is_dir() and any(path.rglob("*.md")):
            answer["warnings"].append(
                "To import its Markdown notes too, run this again with --format markdown."
            )
        return _report(path, title, answer, actor)

    chosen = {name: getattr(options, name) for name in ("format", "strategy", "encoding", "user")}
    if path.is_file():
        chosen |= {"name": path.name, "modified": datetime.fromtimestamp(path.stat().st_mtime, UTC)}
        chosen["folder"] = str(path.resolve().parent)
    done = []
    try:
        with (
            _opened(path) as file,
            progress_bar(path.name) as progress,
            prepare(space, file, progress=progress, **chosen) as prepared,
        ):
            for part in for_each_user(prepared):
                actor = Actor.operator("command line")
                where = "" if part is prepared else f", into the space {part.space.name}"
                job = None
                if dry_run:
                    outcome = part.preview(actor)
                elif len(part.parts()) > 1:
                    outcome, job = apply_as_job(actor, part)
                else:
                    outcome = part.apply(actor)
                done.append((title + where, outcome.as_answer(), actor, job))
    finally:  # once the bar is gone, and also if a later user's import failed
        for report in done:
            _report(path, *report)


def _report(path: Path, title: str, answer: dict[str, Any], actor: "Actor", job: "Job | None" = None) -> None:
    from graph.transfer.outcome import shown_counts

    for warning in answer["warnings"]:
        print(f"{path}: warning: {warning.removeprefix(f'{path}: ')}", file=sys.stderr)
    print(f"{title}:")
    for kind, counts in shown_counts(answer).items():
        print(f"  {kind}: " + ", ".join(f"{count:,} {what}" for what, count in counts.items()))
    if job:
        print(f"  job: {job.id}")
    elif actor.operations:
        print(f"  operation: {actor.operations[-1]}")


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes] | Path]:
    """A seekable file, or the folder."""
    if path.is_dir():
        yield path
        return
    with sys.stdin.buffer if str(path) == "-" else path.open("rb") as file:
        if file.seekable():
            yield file
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(file, copy)
            yield copy
