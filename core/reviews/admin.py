"""The inbox: duplicates, conflicts and approvals, decided one after another or in bulk."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, ClassVar
from uuid import UUID

from django.contrib import admin, messages
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.utils.html import format_html, format_html_join

from core import hooks, reviews
from core.access.actors import Actor
from core.admin import display, lists, missing_rows, pages
from core.admin.base import ReadOnlyAdmin, by_space, column
from core.admin.pages import may, operator, page
from core.errors import Invalid
from core.models import Change, Review, Space, Thing
from core.text import shorten, storable
from core.web.reporting import report


class Presenter:
    """How one type of review is put before a person. This one lists the subjects."""

    template: ClassVar[str] = "console/reviews/plain.html"
    question: ClassVar[str] = "Accept this?"
    accept: ClassVar[str] = "Accept"
    reject: ClassVar[str] = "Reject"
    choices: ClassVar[tuple[str, ...]] = ()  # its form's fields, which become the options of accepting

    def context(self, request: HttpRequest, review: Review, subjects: Sequence[Any]) -> dict[str, Any]:
        return {}


def inbox(space: Space | None) -> QuerySet[Review]:
    waiting = Review.objects.filter(reviews.current(), status=Review.Status.OPEN)
    return waiting.filter(space_id=space.id) if space else waiting


def open_reviews(request: HttpRequest, row: Thing) -> QuerySet[Review]:
    waiting = inbox(row.space) if may(request, "view", Review) else Review.objects.none()
    return waiting.filter(subject_ids__contains=[row.id]).order_by("seq")[:3]


@admin.register(Review)
class ReviewAdmin(ReadOnlyAdmin):
    list_display = (
        "about",
        "state",
        column("score", display.meter, sorted=True),
        column("reasons", lambda reasons: shorten("".join(reasons[:1])), "why"),
        "space",
        column("created_at", display.ago, "proposed", sorted=True),
    )
    list_select_related = ("space",)
    list_filter = (
        lists.choice_filter("kind", Review.Kind.values),
        lists.choice_filter("status", Review.Status.values, default=Review.Status.OPEN),
    )
    ordering = ("-score", "seq")
    carried = ("space", "kind")
    actions = ("accept_selected", "reject_selected")
    empty_text = "Likely duplicates, memories that disagree and writes that need approval come here."

    def get_queryset(self, request: HttpRequest) -> QuerySet[Review]:
        rows = super().get_queryset(request)
        # One whose subject has gone leaves the list, but its own page still says what happened.
        listing = request.path == display.address(Review)
        return rows.filter(reviews.current()) if listing else rows

    def has_decide_permission(self, request: HttpRequest) -> bool:
        return may(request, pages.DECIDE)

    def list_buttons(self, request: HttpRequest) -> list[pages.Button]:
        first = self._waiting(request.GET).first()
        if first is None:
            return []
        return [
            pages.Button("Start reviewing", self._address(first, request.GET), "play_arrow", tone="primary")
        ]

    def prepare(self, rows: list[Any]) -> None:
        subjects = reviews.subjects_of(rows)
        for review in rows:
            review.subjects = subjects[review.id]

    def about(self, review: Any) -> str:
        return "  ↔  ".join(shorten(subject.label or "(gone)", 60) for subject in review.subjects)

    @admin.display(description="kind")
    def state(self, review: Any) -> str:
        stale = reviews.staleness(review, review.subjects) and "stale"
        decided = review.status != Review.Status.OPEN and review.status
        return format_html("{} {}", display.badge(review.kind), display.badge(stale or decided or None))

    # One review

    def _waiting(self, query: QueryDict) -> QuerySet[Review]:
        """The open reviews among those that the list was narrowed to."""
        narrowed = {"space__name": query.get("space"), "kind": query.get("kind")}
        wanted = {name: storable(value) for name, value in narrowed.items() if value}
        return inbox(None).filter(**wanted).order_by(*self.ordering)

    def _address(self, review: Review | None, query: QueryDict) -> str:
        kept = {name: query.get(name) for name in self.carried}
        return (
            display.address(Review, "show", review.id, **kept) if review else display.address(Review, **kept)
        )

    def _following(self, review: Review, query: QueryDict) -> Review | None:
        """The next in the inbox's order, and after the last the first."""
        others = self._waiting(query).exclude(id=review.id)
        later = Q(score__lt=review.score) | Q(score=review.score, seq__gt=review.seq)
        return others.filter(later).first() or others.first()

    def _presenter(self, review: Review) -> Presenter:
        return hooks.review_presenters.get((review.kind, reviews.type_of(review).model), Presenter())

    @page("<row>/")
    def show(self, request: HttpRequest, row: Review) -> HttpResponse:
        pages.require(request, "view", reviews.type_of(row).model)
        subjects, presenter = reviews.subjects_of([row])[row.id], self._presenter(row)
        undecided = row.status == Review.Status.OPEN
        whole = undecided and all(subject.row for subject in subjects)
        following = self._following(row, request.GET)
        decision = Change.objects.filter(subject_id=row.id, after__has_key="status").order_by("id").last()
        return pages.render(
            request,
            "review",
            row.kind.capitalize(),
            under=Review,
            row=row,
            subjects=subjects,
            presenter=presenter,
            body=presenter.template if whole else Presenter.template,
            stale=_staleness(row, subjects),
            renewable=reviews.is_renewable(row, subjects),
            undecided=undecided,
            decision=decision and decision.operation,
            may_decide=undecided and may(request, pages.DECIDE),
            waiting=lists.written_count(lists.bounded_count(self._waiting(request.GET), 999), 999),
            following=following and self._address(following, request.GET),
            **presenter.context(request, row, [subject.row for subject in subjects]) if whole else {},
        )

    @page("<row>/decide/", pages.DECIDE, methods=["POST"])
    def decide(self, request: HttpRequest, row: Review) -> HttpResponse:
        try:
            if request.POST.get("verdict") == "accept":
                chosen = {name: request.POST.get(name, "").strip() for name in self._presenter(row).choices}
                options = {name: value for name, value in chosen.items() if value}
                decided = reviews.accept(
                    operator(request), row.space, row.id, options, renew="renew" in request.POST
                )
            elif request.POST.get("verdict") == "reject":
                decided = reviews.reject(operator(request), row.space, row.id)
            else:
                raise Invalid("Choose to accept or to reject.")
        except pages.REFUSALS as error:
            return pages.refuse(request, error, self._address(row, request.GET))
        then = self._address(self._following(row, request.GET), request.GET)
        return pages.done(request, f"The {row.kind} is {decided.status}.", then)

    # In bulk

    @admin.action(description="Accept selected, as proposed", permissions=["decide"])
    def accept_selected(self, request: HttpRequest, queryset: QuerySet[Review]) -> None:
        self._decide_all(request, queryset, reviews.accept, "accepted")

    @admin.action(description="Reject selected", permissions=["decide"])
    def reject_selected(self, request: HttpRequest, queryset: QuerySet[Review]) -> None:
        self._decide_all(request, queryset, reviews.reject, "rejected")

    def _decide_all(
        self,
        request: HttpRequest,
        rows: QuerySet[Review],
        decide: Callable[[Actor, Space, UUID], Review],
        word: str,
    ) -> None:
        """Each is an operation of its own, so one can be undone alone, and a refusal stops no other."""
        decided, refused = 0, defaultdict[str, list[UUID]](list)
        for space, ids in by_space(rows).items():
            for id in ids:
                try:
                    decide(operator(request), space, id)
                    decided += 1
                except pages.REFUSALS as error:
                    refused[report(error).errors[0].code.replace("_", " ")].append(id)
        if decided:
            pages.announce(request, f"Reviews {word}: {decided}.")
        for cause, ids in refused.items():
            some = enumerate(ids[: missing_rows.MOST_TOLD], 1)
            links = ((missing_rows.anchor(display.page_of(Review, id), f"Review {n}"),) for n, id in some)
            see = format_html_join(", ", "{}", links)
            messages.warning(request, format_html("Not {}: {} ({}). {}", word, len(ids), cause, see))


def _staleness(review: Review, subjects: Sequence[reviews.Subject]) -> str | None:
    """With the subjects named in words instead of by id."""
    why = reviews.staleness(review, subjects)
    for subject in subjects:
        why = why and why.replace(f" {subject.id}", f" “{shorten(subject.label)}”" if subject.label else "")
    return why
