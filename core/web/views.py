"""The base of every API view: key, role, space, parameters, idempotency and errors."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, TypeVar

from django.http import HttpResponseBase, QueryDict
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from core.access import keys, limits
from core.access.actors import Actor
from core.access.limits import Limit
from core.errors import Invalid
from core.fields import Params, Strict
from core.models import Key, Role, Space
from core.operations import idempotency
from core.text import storable
from core.validation import validate
from core.web.parsing import bound_body, parse_json
from core.web.rendering import JSONRenderer
from core.web.reporting import report

F = TypeVar("F", bound=Callable[..., Any])

_LIST_FILTERS = ("tags", "tags_all")  # every other filter takes one value
_IDENTIFYING_FILTERS = ("external_id", "key", "name", "session", "agent", "entity", "speaker", "episode")


def needs(role: Role) -> Callable[[F], F]:
    """The role that a handler needs. Without this it is read for GET, and write for the rest."""

    def mark(handler: F) -> F:
        vars(handler)["role"] = role
        return handler

    return mark


def takes(params: type[Params]) -> Callable[[F], F]:
    """The query parameters of a handler, which finds them validated in `self.params`."""

    def mark(handler: F) -> F:
        vars(handler)["params"] = params
        return extend_schema(parameters=[params])(handler)

    return mark


def takes_no_body(handler: F) -> F:
    """A handler of POST that reads no body. Like one of GET or DELETE, it then refuses any field."""
    vars(handler)["bodiless"] = True
    return extend_schema(request=None)(handler)


def handle_exception(error: Exception, context: dict[str, Any]) -> Response:
    found = report(error)
    return Response(found.body, found.status, headers=found.headers)


class KeyView(APIView):
    """A view for callers with a key."""

    body_limit: ClassVar[Limit] = limits.BODY_BYTES

    key: Key
    params: dict[str, Any]

    def handler_for(self, method: str) -> Callable[..., Any] | None:
        return getattr(self, getattr(self, "action", None) or method.lower(), None)

    def role_for(self, method: str) -> Role:
        return getattr(self.handler_for(method), "role", Role.READ if method in SAFE_METHODS else Role.WRITE)

    def params_for(self, method: str) -> type[Params]:
        return getattr(self.handler_for(method), "params", Params)

    def other_params(self) -> set[str]:
        """Query parameters that `takes` does not declare, such as filters and paging."""
        return set()

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        self.format_kwarg = None
        request.accepted_renderer, request.accepted_media_type = self.perform_content_negotiation(request)
        self.kwargs = {name: storable(value) for name, value in kwargs.items()}
        self.key, found = keys.authenticate_in(
            request.META.get("HTTP_AUTHORIZATION"), self.kwargs.get("space", "")
        )
        method = str(request.method)
        if not hasattr(self, method.lower()):
            raise exceptions.MethodNotAllowed(method)
        space = self.admit(self.role_for(method), found)
        bound_body(request._request, self.body_limit)
        bodiless = method in (*SAFE_METHODS, "DELETE") or hasattr(self.handler_for(method), "bodiless")
        # Unread, a field such as `dry_run` would be dropped while the request succeeds.
        if bodiless and request.body.strip() and (sent := parse_json(request.body)) is not None:
            validate(Strict, sent, space)
        self.params = self._read_params(self.params_for(method), space)

    def admit(self, role: Role, found: Space | None) -> Space | None:
        return None

    def _read_params(self, serializer_class: type[Params], space: Space | None) -> dict[str, Any]:
        sent = self.request.query_params
        if not sent and serializer_class is Params:
            return {}
        cleaned, own = QueryDict(mutable=True), {}
        fields, others = serializer_class().fields, self.other_params()
        for name, values in sent.lists():
            cleaned.setlist(name, values := [storable(value) for value in values])
            many = isinstance(fields.get(name), serializers.ListField) or name in _LIST_FILTERS
            if len(set(values)) > 1 and not many and (name in fields or name in others):
                raise Invalid(f"The query parameter `{name}` takes one value, and has several.", attr=name)
            if name in _IDENTIFYING_FILTERS and name in others and not values[-1].strip():
                # It is usually an unset variable, and must not select everything.
                raise Invalid(f"The filter `{name}` is empty. Give it a value, or leave it out.", attr=name)
            if name not in others:
                own[name] = values if isinstance(fields.get(name), serializers.ListField) else values[-1]
        vars(self.request._request)["GET"] = cleaned
        return validate(serializer_class, own, space, also_known=others)


class SpaceView(KeyView):
    """A view under /spaces/{space}. Its handlers read path parameters from `self.kwargs`."""

    # Off for a view that must read its body outside the lock, and so calls `once` itself.
    idempotent_by_body: ClassVar[bool] = True

    actor: Actor
    space: Space

    def admit(self, role: Role, found: Space | None) -> Space:
        self.actor, self.space = keys.enter(self.key, self.kwargs["space"], role, found)
        return self.space

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        method = str(request.method)
        if "HTTP_IDEMPOTENCY_KEY" in request.META and self.idempotent_by_body and self.writes(method):
            body = request.body
            _ = request.data  # parsed before the lock is taken
            handler = getattr(self, method.lower())
            setattr(self, method.lower(), lambda *a, **k: self.once(partial(handler, *a, **k), body))

    def writes(self, method: str) -> bool:
        return method not in SAFE_METHODS and self.role_for(method) != Role.READ

    def validated(self, serializer_class: type[serializers.Serializer], **options: Any) -> Any:
        return validate(serializer_class, self.request.data, self.space, **options)

    def once(self, write: Callable[[], Response], content: bytes) -> Response:
        """Do a write, unless the request's Idempotency-Key has done it. `content` stands for the body."""
        key = self.request.headers.get("Idempotency-Key", "").strip()
        if not key:
            return write()

        def answer() -> idempotency.Answer:
            response = write()
            kept = {name: response[name] for name in ("ETag", "Location") if name in response}
            kept |= self._redaction_header()
            return idempotency.Answer(
                response.status_code, JSONRenderer().render(response.data).decode(), kept
            )

        line = f"{self.request.method} {self.request.get_full_path()}".encode()
        found = idempotency.once(self.actor, self.space, key, idempotency.digest(line, content), answer)
        return Response(json.loads(found.body) if found.body else None, found.status, headers=found.headers)

    def finalize_response(
        self, request: Request, response: HttpResponseBase, *args: Any, **kwargs: Any
    ) -> Response:
        if response.status_code < 400 and hasattr(self, "actor") and self.actor.operations:
            response["Operation-Id"] = str(self.actor.operations[-1])
        if response.status_code < 400 and hasattr(self, "actor"):
            for name, value in self._redaction_header().items():
                response[name] = value
        return super().finalize_response(request, response, *args, **kwargs)  # type: ignore[arg-type]

    def _redaction_header(self) -> dict[str, str]:
        count = len(self.actor.secrets_redacted)
        return {"Secrets-Redacted": str(count)} if count else {}
