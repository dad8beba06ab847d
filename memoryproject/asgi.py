"""The web application. Django runs as WSGI in threads, which costs half the CPU of its own ASGI handler."""

import asyncio
import os
from functools import cache
from importlib import import_module
from typing import Any

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memoryproject.settings")
_django = get_wsgi_application()

from memoryproject.http import admission, gate  # noqa: E402 (they need the apps loaded)
from memoryproject.http.middleware import observed  # noqa: E402
from memoryproject.http.request_limits import whole_body  # noqa: E402
from memoryproject.http.threads import Threads  # noqa: E402
from memoryproject.http.warmup import warm_up  # noqa: E402

django_application = Threads(_django, workers=gate.THREADS)  # type: ignore[arg-type]
warm_up()


@cache
def _mcp_application() -> Any:
    """Loaded on first use: the SDK costs a second and 40 MB, which a server without MCP clients is spared."""
    return import_module("memoryproject.mcp.http").application


@observed
async def application(scope: Any, receive: Any, send: Any) -> None:
    if scope["type"] == "http" and scope["path"].startswith("/mcp/"):
        await (await asyncio.to_thread(_mcp_application))(scope, receive, send)
    else:
        async with admission.place(scope):
            await django_application(scope, whole_body(receive), send)
