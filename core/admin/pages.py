"""Pages of our own inside the admin: how one is declared, guarded and drawn."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, TypeVar
from urllib.parse import urlsplit

from django.contrib import admin, messages
from django.contrib.messages.storage.base import Message
from django.db import models
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.http import url_has_allowed_host_and_scheme
from rest_framework.exceptions import ValidationError

from core import credentials, kinds, policy
from core.access.actors import Actor
from core.access.spaces import find_space
from core.admin import display, missing_rows, preconditions
from core.admin.permissions import may as may
from core.admin.permissions import require as require
from core.errors import Invalid, Problem
from core.models import Operation, Space
from core.undo import Blocked
from core.web.reporting import report

F = TypeVar("F", bound=Callable[..., Any])

REFUSALS = (Problem, ValidationError)

# What no model's own permissions cover. memoryproject.models declares them.
DECIDE, ERASE, EXPORT, IMPORT, MERGE, RUN_JOBS, SEARCH, UNDO = (
    f"memoryproject.{name}"
    for name in ("decide", "erase", "export", "import", "merge", "run_jobs", "search", "undo")
)


@dataclass(frozen=True)
class Route:
    path: str
    needs: tuple[str, ...]
    methods: tuple[str, ...]


def page(path: str, *needs: str, methods: Sequence[str] = ("GET",)) -> Callable[[F], F]:
    """Makes a method of a `BaseAdmin` a page, whose address is named after the method.

    It needs the right to view the model, and `needs`: each a permission, or a verb such as "change".
    `<row>` in the path stands for a primary key, and the method is given that row.
    """

    def declare(method: F) -> F:
        method.route = Route(path, ("view", *needs), tuple(methods))  # type: ignore[attr-defined]
        return method

    return declare


@dataclass(frozen=True)
class Button:
    label: str
    url: str
    icon: str
    post: bool = False
    tone: str = ""


# By the name of its URL: a page's title, its icon and what it needs.
_SHORTCUTS = {
    "profile": ("Profile", "badge", SEARCH),
    "hand_overs": ("Hand-overs", "forward_to_inbox", "agents.view_memory"),
    "forget_topic": ("Forget a topic", "ink_eraser", SEARCH),
    "import_file": ("Import chats or a file", "upload", IMPORT),
    "export_file": ("Export", "download", EXPORT),
}


def shortcuts(request: HttpRequest, *routes: str) -> list[Button]:
    """Buttons to pages that span apps, for the space that this page is about."""
    query = {"space": space.name} if (space := chosen_space(request)) else {}
    return [
        Button(title, reverse(route, query=query), icon)
        for route, (title, icon, need) in _SHORTCUTS.items()
        if route in routes and may(request, need)
    ]


def viewable_kinds(request: HttpRequest) -> list[str]:
    return [kind.name for kind in kinds.public() if may(request, "view", kind.model)]


def operator(request: HttpRequest) -> Actor:
    if "actor" not in vars(request):
        actor = Actor.operator(request.user.get_username(), request.user.has_perm)
        vars(request)["actor"] = replace(actor, precondition=preconditions.of(request))
    return vars(request)["actor"]


def note_write(request: HttpRequest) -> None:
    """For a write that is no operation."""
    vars(request)["wrote"] = True


def has_written(request: HttpRequest) -> bool:
    return "wrote" in vars(request) or bool(operator(request).operations)


def sent_from(request: HttpRequest) -> str:
    """The page that a form was on."""
    referrer = request.headers.get("Referer", "")
    if url_has_allowed_host_and_scheme(referrer, request.get_host()):
        parts = urlsplit(referrer)
        if parts.path.startswith(reverse("admin:index")):
            return f"{parts.path}?{parts.query}".removesuffix("?")
    return request.get_full_path()


def pending_messages(request: HttpRequest) -> list[Message]:
    storage: Any = messages.get_messages(request)
    shown, found = storage.used, list(storage)
    storage.used = shown
    return [] if shown else found


def chosen_space(request: HttpRequest) -> Space | None:
    """The space that the page is about: its row's, or the one in `?space=`. None stands for all."""
    if "space" not in vars(request):
        choose_space(request, None)
        if name := request.GET.get("space", "").strip():
            with suppress(Invalid):
                choose_space(request, find_space(name))
    return vars(request)["space"]


def choose_space(request: HttpRequest, space: Space | None) -> None:
    vars(request)["space"] = space


def one_space(request: HttpRequest) -> Space:
    """For a page that needs a space: without a choice, the one that changed last. A form names its own."""
    if request.method == "POST" or request.GET.get("space"):
        space = find_space(request.POST.get("space", request.GET.get("space", "")).strip())
    else:
        space = Space.objects.order_by("-changed_at").first() or find_space("default")
    choose_space(request, space)
    return space


def render(
    request: HttpRequest,
    template: str,
    title: str,
    *,
    under: type[models.Model] | None = None,
    **context: Any,
) -> TemplateResponse:
    """Draw a page, with times in its space's zone. `under` is the model whose list it belongs to."""
    space = chosen_space(request)
    request.current_app = admin.site.name
    frame = admin.site.each_context(request) | {"title": title, "space": space}
    if under:
        listed = display.address(under, space=space if has_space(under) else None)
        frame["parent"] = {"title": under._meta.verbose_name_plural, "url": listed}
    response = TemplateResponse(request, f"console/{template}.html", frame | context)
    with timezone.override(policy.zone(space) if space else None):
        response.render()
    return response


@cache
def has_space(model: type[models.Model]) -> bool:
    return any(field.attname == "space_id" for field in model._meta.concrete_fields)


def done(request: HttpRequest, text: str, then: str) -> HttpResponse:
    announce(request, text)
    return HttpResponseRedirect(then)


def announce(request: HttpRequest, text: str) -> None:
    """Say what was done, and where it can be undone. A message is stored, so it quotes no user's text."""
    made = operator(request).operations
    if made and may(request, "view", Operation):
        url = display.page_of(Operation, made[0]) if len(made) == 1 else display.address(Operation)
        text = format_html('{} <a class="underline" href="{}">See the change, or undo it</a>', text, url)
    messages.success(request, text)
    if count := len(operator(request).secrets_redacted):
        messages.warning(request, credentials.notice(count))


def refuse(request: HttpRequest, error: Exception, then: str) -> HttpResponse:
    """Say why, and what became of the things that the request named. drafts.js refills the form."""
    told = [in_words(request, error), *missing_rows.of_those_gone(request, preconditions.named_ids(request))]
    if isinstance(error, Blocked):
        told.append(_ways_out(error))
    elif isinstance(error, preconditions.Overtaken) and error.operation and len(told) == 1:
        told.append(missing_rows.anchor(display.page_of(Operation, error.operation), "See the change"))
    text = format_html_join(" ", "{}", ((part,) for part in told))
    if text not in [one.message for one in pending_messages(request)]:  # the page may refuse as its form did
        messages.error(request, text)
    return HttpResponseRedirect(then)


def in_words(request: HttpRequest, error: Exception) -> str:
    """A refusal with fields by their titles and things by their labels, where the API has paths and ids."""
    lines = []
    for found in report(error).errors:
        name = next((part for part in (found.attr or "").split(".")[::-1] if not part.isdigit()), "")
        lines.append(f"{display.words(name)}: {found.detail}" if name else found.detail)
    return missing_rows.with_labels(request, "\n".join(lines))


def _ways_out(refusal: Blocked) -> str:
    ids = dict.fromkeys(one.blocked_by for one in refusal.named if one.blocked_by)
    later = Operation.objects.filter(id__in=ids).order_by("-seq")
    links = ((display.page_of(Operation, row.id), display.words(row.name), row.actor) for row in later)
    return format_html_join(" ", '<a class="underline" href="{}">In the way: {}, by {}.</a>', links)
