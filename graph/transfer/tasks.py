"""An import as a job. It commits a history in parts, so that other writers need not wait for all of it."""

import re
import tempfile
import time
from dataclasses import asdict, replace
from typing import Any

from django.db import IntegrityError, transaction
from django.utils import timezone

from core import jobs
from core.access.actors import Actor
from core.errors import Busy, Conflict, Problem
from core.jobs.runs import Run, Stopped, lease_end
from core.models import Job, Space, Upload
from graph.transfer import importer
from graph.transfer.formats.context import without_quotations
from graph.transfer.importer import Prepared
from graph.transfer.outcome import Counts, Outcome

_BUSY_SECONDS = 2
# A text as `repr` writes it, which is how the refusals of a write name things.
_NAMED = re.compile(r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")""")


def run_import(run: Run) -> dict[str, Any]:
    if "answer" in run.state:  # it was committed, and then the worker died
        return run.state["answer"]
    try:
        return _import(run)
    except Problem as problem:
        problem.detail = without_quotations(problem.detail)
        if problem.code != "parse_error":  # where such quotes hold only syntax
            problem.detail = _NAMED.sub("“…”", problem.detail)
        raise


def _import(run: Run) -> dict[str, Any]:
    if not Upload.objects.filter(job=run.job).exists():
        raise Conflict("The command that ran this import was stopped. Run it again to import the rest.")
    with tempfile.TemporaryFile() as file:
        jobs.read_upload(run.job, file)
        with importer.prepare(run.space, file, progress=run.progress, **run.options) as prepared:
            outcome = prepared.preview(run.requester) if run.dry_run else _apply(run, prepared)
            return outcome.as_answer(stored=True)


def _apply(run: Run, prepared: Prepared) -> Outcome:
    """Apply the parts that the run has not committed yet."""
    actor, outcome, parts = run.requester, prepared.outcome, prepared.parts()
    outcome.counts.update({kind: Counts(**counts) for kind, counts in run.state.get("counts", {}).items()})
    outcome.secrets_redacted = run.state.get("secrets_redacted", 0)
    while (done := run.state.get("parts", 0)) < len(parts):
        try:
            with run.operation(importer.NAME, actor=actor, long=parts[done].work.is_long):
                parts[done].apply(actor)
                counts = {kind: asdict(counts) for kind, counts in outcome.counts.items()}
                run.state.update(parts=done + 1, counts=counts, secrets_redacted=outcome.secrets_redacted)
                if done + 1 == len(parts):
                    run.state["answer"] = outcome.as_answer(stored=True)
        except Busy:
            if not done:
                raise
            time.sleep(_BUSY_SECONDS)  # a job that was put off would read the whole file again
        except Problem as problem:
            if done:
                problem.detail += (
                    f" The job {run.job.id} has imported a part, which stays unless it is undone."
                )
            raise
    return outcome


def apply_as_job(actor: Actor, prepared: Prepared) -> tuple[Outcome, Job]:
    """Apply an import in this process, as a job: that is what lets its operations be undone together."""
    run = Run(_start_here(actor, prepared.space))

    def progress(share: float) -> None:
        run.progress(share)
        prepared.progress(share)

    try:
        with run.leased():
            outcome = _apply(run, replace(prepared, progress=progress))
    except BaseException as error:
        jobs.end(run.held, Job.Status.FAILED, error="The command stopped. Run it again to import the rest.")
        if isinstance(error, Stopped):
            raise Conflict(f"The job {run.job.id} was cancelled.") from None
        raise
    jobs.end(run.held, Job.Status.DONE, progress=1, result=outcome.as_answer(stored=True))
    return outcome, run.job


def _start_here(actor: Actor, space: Space) -> Job:
    """A job that has its lease from the start, so that no worker takes it."""
    try:
        with transaction.atomic():
            job = jobs.start(actor, space, importer.NAME, hint=False)
            Job.objects.filter(id=job.id).update(
                status=Job.Status.RUNNING, started_at=timezone.now(), leased_until=lease_end()
            )
    except IntegrityError:
        raise Busy("Another import is running in this space. Try again when it has ended.") from None
    return job


IMPORT = jobs.JobType(importer.NAME, run_import, "Imports an uploaded file.", on_request=False)
