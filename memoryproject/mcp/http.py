"""Streamable HTTP at /mcp/{space}. It keeps no session, so any web process can answer any request."""

import glob
import json
from urllib.parse import urlsplit

from django.conf import settings
from django.http.request import split_domain_port, validate_host
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import Message, Receive, Scope, Send

from core.access import keys, limits
from core.errors import Forbidden, Invalid
from core.models import Key, Role
from core.web.middleware import HOST_REFUSED
from core.web.parsing import parse_json
from core.web.reporting import report
from memoryproject.mcp import CONFINED_HEADER, tools
from memoryproject.mcp.server import in_thread, server_for

# The SDK's own check takes no wildcards, and the names must be those that Django accepts.
_CHECKED_BY_US = TransportSecuritySettings(enable_dns_rebinding_protection=False)


async def application(scope: Scope, receive: Receive, send: Send) -> None:
    request = Request(scope, receive)
    space_name = scope["path"].removeprefix("/mcp/").removesuffix("/")
    try:
        _check_names(request)
        key = await in_thread(space_name, lambda: _admit(request, space_name))
        chosen = _tools(request)
        body = await _body(request, space_name)
    except ClientDisconnect:
        return
    except Exception as error:
        found = report(error)
        await JSONResponse(found.body, found.status, found.headers)(scope, receive, send)
        return

    unread = [body]

    async def replay() -> Message:
        return {"type": "http.request", "body": unread.pop()} if unread else await receive()

    manager = StreamableHTTPSessionManager(
        server_for(key, space_name, chosen, len(body)),
        json_response=True,
        stateless=True,
        security_settings=_CHECKED_BY_US,
        max_request_body_size=max(len(body), limits.BODY_BYTES.value),
    )
    async with manager.run():
        await manager.handle_request(scope, replay, send)


def _check_names(request: Request) -> None:
    def is_ours(host: str) -> bool:
        return validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)

    if not is_ours(request.headers.get("host", "")):
        raise Invalid(HOST_REFUSED, code="host_not_allowed")
    origin = urlsplit(request.headers.get("origin", ""))
    if origin.scheme in ("http", "https") and not is_ours(origin.netloc):
        raise Forbidden("A page from another site may not call this server.")


def _admit(request: Request, space_name: str) -> Key:
    key = keys.authenticate(request.headers.get("authorization"))
    actor, _ = keys.enter(key, space_name)
    if CONFINED_HEADER in request.headers:  # the key is never saved
        key.role = Role.WRITE if actor.role.covers(Role.WRITE) else Role.READ
        key.spaces, key.read_spaces = [glob.escape(space_name)], []
    return key


def _tools(request: Request) -> dict[str, tools.Tool]:
    for name in request.query_params.keys() - {"tools"}:
        raise Invalid(f"Unknown query parameter {name!r}. Known: tools.", code="unknown", attr=name)
    return tools.chosen(",".join(request.query_params.getlist("tools")))


async def _body(request: Request, space_name: str) -> bytes:
    """Read as the REST API reads it. The SDK's parser would refuse half a surrogate pair."""
    if (length := request.headers.get("content-length", "")).isdecimal():
        limits.BODY_BYTES.check(int(length))
    body = bytearray()
    async for data in request.stream():
        body += data
        limits.BODY_BYTES.check(len(body))
    if request.method != "POST":
        return b""
    return await in_thread(
        space_name, lambda: json.dumps(parse_json(bytes(body)), ensure_ascii=False).encode()
    )
