"""What became of a row that a page named, and that is no longer where the page had it."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django.db.models import Model
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.safestring import SafeString

from core import kinds
from core.admin import display
from core.admin.permissions import may
from core.ids import parse_id, quoted_ids
from core.models import Change, Operation, Review

MOST_TOLD = 5  # in one answer, since messages travel in a cookie


def anchor(url: str, text: str) -> SafeString:
    return format_html('<a class="underline" href="{}">{}</a>', url, text)


def of_missing(request: HttpRequest, model: type[Model], pk: Any) -> SafeString:
    """For a row that is no longer stored."""
    name, id = model._meta.verbose_name, parse_id(pk)
    for kind in kinds.registry.values():
        if heir := kind.heir(id):
            survivor = anchor(display.page_of(model, heir), f"See the {name} that it became")
            return format_html("The {} was merged into another. {}", name, survivor)
    last = Change.objects.filter(subject_id=id).select_related("operation").order_by("id").last()
    if last is None or last.action != Change.Action.DELETE:
        why = " An open one goes when its cause does." if model is Review else ""
        rest = anchor(display.address(model), f"See all {model._meta.verbose_name_plural}")
        return format_html("The {} is no longer there.{} {}", name, why, rest)
    verb, by = "erased" if last.erased else "deleted", last.operation
    who = f" by {by.actor}" if may(request, "view", Operation) else ""
    change = anchor(display.page_of(Operation, by.id), "See the change")
    return format_html("The {} was {}{}. {}", name, verb, who, change)


def of_unlisted(row: Model) -> SafeString:
    """For a row that is stored, but has left the list on which it was ticked."""
    name, link = row._meta.verbose_name, anchor(display.page_of(type(row), row.pk), "See it")
    if isinstance(row, Review) and row.status != Review.Status.OPEN:
        return format_html("The {} was already {}, by {}. {}", name, row.status, row.decided_by, link)
    return format_html("The {} has changed, and is no longer in this list. {}", name, link)


def of_those_gone(request: HttpRequest, ids: Iterable[UUID]) -> list[SafeString]:
    """For those of the ids, of any kinds, whose things were removed."""
    latest = Change.objects.filter(subject_id__in=ids).order_by("subject_id", "-id").distinct("subject_id")
    gone = [row for row in latest.only("kind", "action", "subject_id") if row.action == Change.Action.DELETE]
    return [
        of_missing(request, kinds.registry[row.kind].model, row.subject_id)
        for row in gone[:MOST_TOLD]
        if row.kind in kinds.registry
    ]


def with_labels(request: HttpRequest, text: str) -> str:
    """The API's refusals name things by id, which an operator never typed."""
    ids = quoted_ids(text)[:MOST_TOLD]
    viewable = [kind.name for kind in kinds.public() if may(request, "view", kind.model)]
    for id, row in display.things(None, ((name, id) for name in viewable for id in ids)).items():
        text = text.replace(str(id), f"“{display.label(row)}”")
    return text
