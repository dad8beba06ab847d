"""The job `ranking`: fits a space's `ranking_weights` to the feedback on its recalls."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from django.db.models import Exists, Max, OuterRef, QuerySet

from agents.certificates import fitting, log
from agents.certificates.models import LoggedRecall
from agents.certificates.policy import LEARN_RANKING
from core import policy
from core.jobs.runs import Run
from core.models import Job, Operation, Role, Space
from search.policy import RANKING_WEIGHTS
from search.ranking import signals
from search.serializers import MOST_WEIGHT

JOB_NAME = "ranking"
FEWEST_RECALLS, MOST_RECALLS = 30, 2000
# The least share of its default weight that a signal keeps. At 0 it is not logged, and could not come back.
FLOOR = 0.02

_NAMES = [name for name in signals.WEIGHTS if name != "rerank"]
# A query that only names a period raises this weight, which a value in the setting would prevent.
_UNFITTED = ("period",)


def due(name: str) -> Iterator[Space]:
    """The spaces with enough feedback, of which some came after the last run."""
    seen = Job.objects.filter(
        space=OuterRef("pk"),
        name=name,
        dry_run=False,
        status=Job.Status.DONE,
        started_at__gt=OuterRef("last"),
    )
    judged = LoggedRecall.objects.exclude(judged_at=None)
    latest = judged.filter(space_name=OuterRef("name")).order_by("-judged_at").values("judged_at")[:1]
    spaces = Space.objects.filter(name__in=judged.values("space_name")).annotate(last=latest)
    for space in spaces.exclude(Exists(seen)):
        if LEARN_RANKING.of(space) and _judged(space)[FEWEST_RECALLS - 1 :].exists():
            yield space


def _judged(space: Space) -> QuerySet[LoggedRecall]:
    """Recalls with feedback, newest first.

    A key that may only read must not change what others are served, so its feedback is left out.
    Feedback from before an undo is left out too, or the job would learn the undone weights again.
    """
    rows = LoggedRecall.objects.filter(space_name=space.name).exclude(judged_at=None)
    rows = rows.exclude(rule__role=Role.READ.value)
    runs = Operation.objects.filter(job__space=space, job__name=JOB_NAME)
    if undone := runs.aggregate(at=Max("undone_by__created_at"))["at"]:
        rows = rows.filter(judged_at__gt=undone)
    return rows.order_by("-judged_at")


def _lessons(space: Space) -> list[fitting.Lesson]:
    rows = _judged(space).only("item_ids", "useful", "useless", "signals", "signal_names")[:MOST_RECALLS]
    found = []
    for recall in rows.iterator(200):
        verdicts = dict.fromkeys(recall.useful, 1) | dict.fromkeys(recall.useless, -1)
        said = np.array([verdicts.get(id, 0) for id in recall.item_ids])
        if lesson := fitting.lesson(log.signals_of(recall, _NAMES), said):
            found.append(lesson)
    return found[::-1]  # oldest first, so that new feedback does not move the old into the held-back part


def learn(run: Run) -> dict[str, Any]:
    if "result" in run.state:  # it was killed just after it adopted the weights
        return run.state["result"]
    lessons, setting = _lessons(run.space), RANKING_WEIGHTS.of(run.space)
    result: dict[str, Any] = {"adopted": False, "recalls": len(lessons)}
    if len(lessons) < FEWEST_RECALLS:
        return result | {"reason": f"It needs feedback on {FEWEST_RECALLS} recalls."}
    run.progress(0.5)

    present = np.array([(signals.WEIGHTS | setting)[name] for name in _NAMES], dtype=float)
    fixed = np.isin(_NAMES, _UNFITTED) | (present == 0)
    least = np.minimum(present, [FLOOR * signals.WEIGHTS[name] for name in _NAMES])
    contest = fitting.contest(
        lessons, present, np.where(fixed, present, least), np.where(fixed, present, MOST_WEIGHT)
    )
    pairs = zip(_NAMES, contest.weights.tolist(), present.round(fitting.DIGITS), strict=True)
    result |= {
        "held_back": contest.held_back,
        "agreement_before": round(contest.before, 4),
        "agreement_after": round(contest.after, 4),
        "weights": setting | {name: new for name, new, old in pairs if new != old},
    }
    if not contest.wins:
        return result | {"reason": "The fitted weights did not clearly win on the feedback held back."}
    result |= {"adopted": True, "reason": "The fitted weights won on the feedback held back."}
    if not run.dry_run:
        with run.operation("learn_ranking"):
            if RANKING_WEIGHTS.of(run.space) != setting:
                return result | {"adopted": False, "reason": "Somebody changed the weights meanwhile."}
            policy.change_settings(run.actor, run.space, {RANKING_WEIGHTS.name: result["weights"]})
            run.state["result"] = result
    return result
