"""The web process's gate, which REST and MCP share, and what it needs to know of a REST request."""

import re
from contextlib import AbstractAsyncContextManager
from functools import lru_cache
from typing import Any

from django.urls import Resolver404, resolve
from rest_framework.permissions import SAFE_METHODS

from core.options import Option
from core.web.views import SpaceView
from memoryproject.http.gate import NO_SPACE, Gate, Lane

AT_ONCE = Option("MEMORY_WEB_AT_ONCE", 4, "how many short requests one web process works on at a time")

gate = Gate(AT_ONCE.value)


def place(scope: Any) -> AbstractAsyncContextManager[None]:
    """The turn of a request that Django is to answer."""
    if scope["type"] != "http":
        return gate.place()
    space, lane = destination(scope["method"], scope["path"])
    length = dict(scope["headers"]).get(b"content-length", b"")[:20]
    return gate.place(space, lane, int(length) if length.isdigit() else 0)


def destination(method: str, path: str) -> tuple[str, Lane]:
    found = re.fullmatch(r"/api/v1/spaces/([^/]+)(.*)", path, re.DOTALL)
    if found is None:
        return NO_SPACE, None
    space, route = found[1], found[2].rstrip("/")
    if method in SAFE_METHODS or not _writes(method, route):
        return space, None
    return space, "uploads" if route == "/import" else "writes"


@lru_cache(maxsize=256)
def _writes(method: str, route: str) -> bool:
    try:
        handler = vars(resolve(f"/api/v1/spaces/any{route}").func)
    except Resolver404:
        return False
    if not issubclass(handler.get("cls", object), SpaceView):
        return False
    view = handler["cls"](action=handler.get("actions", {}).get(method.lower()))
    return bool(view.writes(method))
