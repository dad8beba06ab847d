"""The first page: what waits for a person, whether the background work runs, and how the memory grows."""

from collections import Counter
from datetime import timedelta
from typing import Any

from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from core import hooks, jobs, kinds
from core.admin import charts, display, lists, pages
from core.admin.pages import may, operator
from core.jobs import schedule
from core.models import Job, Operation, Review, Schedule, Space
from core.reviews.admin import inbox
from memoryproject.console import growth, hand_overs, services
from search.index import model_change
from search.models import Waiting

_CHARTED = 6
_GRACE = timedelta(minutes=2)  # beat ticks at least once a minute


def dashboard(request: HttpRequest) -> HttpResponse:
    space = pages.chosen_space(request)
    within = {"space_id": space.id} if space else {}
    grown = [growth.of(kind, space) for kind in kinds.public() if may(request, "view", kind.model)]
    held = sorted((one for one in grown if one.total), key=lambda one: -one.total)
    context: dict[str, Any] = {
        "services": services.states(),
        "is_new": bool(grown) and not held,
        "example": space.name if space else "default",
        "holdings": [_holding(one, space) for one in held],
        "chart": _chart(held[:_CHARTED]) if held else None,
    }
    if may(request, "view", Review):
        context["reviews"] = _reviews(space)
    if may(request, hand_overs.PERMISSION):
        context["hand_overs"] = hand_overs.tile(space)
    if may(request, "view", Job):
        context |= {"backlog": _backlog(request, space), **_jobs(space, within)}
        context["model_changes"] = model_change.changes()
    if may(request, "view", Operation):
        latest = Operation.objects.filter(**within).select_related("space")
        context["operations"] = latest.order_by("-seq" if space else "-created_at")[:7]
    return pages.render(request, "dashboard", "Dashboard", picks_space=True, **context)


def _reviews(space: Space | None) -> dict[str, Any]:
    kinds = Counter(inbox(space).values_list("kind", flat=True)[: lists.MOST_COUNTED + 1])
    return {
        "total": lists.written_count(kinds.total()),
        "kinds": ", ".join(f"{count:,} {kind}{'s' * (count != 1)}" for kind, count in kinds.most_common()),
        "url": display.address(Review, space=space),
    }


def _holding(grown: growth.Growth, space: Space | None) -> dict[str, Any]:
    model = grown.kind.model
    return {
        "name": model._meta.verbose_name_plural,
        "grown": grown,
        "url": display.address(model, space=space),
    }


def _chart(held: list[growth.Growth]) -> charts.Chart:
    series = {str(one.kind.model._meta.verbose_name_plural): one.totals for one in held}
    return charts.stacked(series, [f"{day.day} {day:%b}" for day in growth.days()[::14]])


def _backlog(request: HttpRequest, space: Space | None) -> str:
    if space:
        waiting = (backlog(operator(request), space)[: lists.MOST_COUNTED + 1] for backlog in hooks.backlogs)
        return lists.written_count(len({id for ids in waiting for id in ids}))
    return lists.written_count(lists.bounded_count(Waiting.objects.all()))


def _jobs(space: Space | None, within: dict[str, int]) -> dict[str, Any]:
    now, runs = timezone.now(), Job.objects.filter(**within)
    failed = Q(status=Job.Status.FAILED, finished_at__gt=now - timedelta(days=7))
    failures = dict(runs.filter(failed).values_list("name").annotate(Count("id")))
    intervals, turns = schedule.intervals(), dict(Schedule.objects.values_list("name", "last_run_at"))
    rows = []
    for name, job in sorted(jobs.registry.items()):
        if not (job.on_request or job.every or name in failures):
            continue
        every, turn = intervals.get(f"job:{name}"), turns.get(f"job:{name}")
        due = turn + timedelta(seconds=every) if every and turn else None
        rows.append(
            {
                "job": job,
                "last": runs.filter(name=name, dry_run=False).order_by("-id").first(),
                "scheduled": bool(every),
                "due": due if due and due > now else None,
                "overdue": due and due < now - _GRACE,
                "failures": failures.get(name),
                "failures_url": display.address(Job, space=space, name=name, status__exact="failed"),
                "run_url": display.address(Job, "run", space=space, name=name),
            }
        )
    return {
        "jobs": rows,
        "failures": sum(failures.values()),
        "failures_url": display.address(Job, space=space, status__exact="failed"),
        "open_jobs": runs.filter(status__in=Job.OPEN).count(),
    }
