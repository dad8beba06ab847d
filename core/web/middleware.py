"""What happens to a request before it is routed, and to one that no route takes."""

from collections.abc import Callable
from functools import lru_cache

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.template.response import SimpleTemplateResponse
from django.urls import resolve
from django.views.decorators.csrf import csrf_exempt

from core.errors import Invalid, NotFound, Problem
from core.web.reporting import report

Handler = Callable[[HttpRequest], HttpResponseBase]

_LONGEST_REMEMBERED = 300  # characters of a path
_resolved = lru_cache(maxsize=512)(resolve)

HOST_REFUSED = "The server does not answer to this host name. Add it to MEMORY_ALLOWED_HOSTS."


def name_a_refused_host(respond: Handler) -> Handler:
    """Django's own refusal is a bare 400, which leaves whoever set up the proxy guessing."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        try:
            request.get_host()
        except DisallowedHost:
            return _refuse(Invalid(HOST_REFUSED, code="host_not_allowed"))
        return respond(request)

    return middleware


def ignore_trailing_slash(respond: Handler) -> Handler:
    """Outside the admin a route answers with or without the slash. A redirect would lose a POST's body."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if request.path_info.endswith("/") and not request.path_info.startswith("/admin/"):
            request.path_info = request.path_info[:-1] or "/"
            request.path = request.path[:-1] or "/"
        return respond(request)

    return middleware


def serve_api(respond: Handler) -> Handler:
    """Calls the view of an API route at once. The middleware after this one serves only browsers."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if not request.path_info.startswith("/api/v1/"):
            return respond(request)
        path = request.path_info
        request.resolver_match = match = (_resolved if len(path) <= _LONGEST_REMEMBERED else resolve)(path)
        response = match.func(request, *match.args, **match.kwargs)
        if isinstance(response, SimpleTemplateResponse):
            response.render()
        if not response.streaming:
            response.headers.setdefault("Content-Length", len(response.content))
        response["X-Frame-Options"] = "DENY"
        return response

    return middleware


@csrf_exempt
def no_such_route(request: HttpRequest) -> JsonResponse:
    return _refuse(NotFound("There is no such route. /api/docs/ lists them."))


def _refuse(problem: Problem) -> JsonResponse:
    found = report(problem)
    return JsonResponse(found.body, status=found.status)
