"""The MCP server for one request: its key, its space, and the tools that it asked for."""

import json
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import anyio
from django.db import connection
from mcp import MCPError, types
from mcp.server.lowlevel import Server

from core import credentials
from core.access import keys
from core.errors import NotFound
from core.models import Key, Role
from core.validation import validate
from core.web.reporting import report
from memoryproject.http import admission
from memoryproject.http.gate import Lane
from memoryproject.mcp import INSTRUCTIONS, NAME, sizes, version
from memoryproject.mcp.arguments import understood
from memoryproject.mcp.tools import Call, Tool

T = TypeVar("T")

GRAPH_URI = "memory://knowledge-graph"

_VERSION = version()


async def in_thread(space_name: str, work: Callable[[], T], lane: Lane = None, size: int = 0) -> T:
    """Run what uses the ORM in the space's turn, and give its connection back to the pool."""

    def run() -> T:
        try:
            return work()
        finally:
            connection.close()

    async with admission.gate.place(space_name, lane, size):
        return await anyio.to_thread.run_sync(run)


def call_tool(
    key: Key, space_name: str, tool: Tool | None, name: str, arguments: Any
) -> types.CallToolResult:
    """A failure is a result, worded as the REST API words it, so that the model can mend its call."""
    try:
        if tool is None:
            raise NotFound(f"There is no tool {name!r} on this connection.")
        actor, space = keys.enter(key, space_name, tool.role)
        valid = validate(tool.serializer, understood(tool.form, arguments or {}), space)
        result = tool.run(Call(key, actor, space, dict(valid)))
    except Exception as error:
        cause = sizes.cut_text(str(report(error)), "The call failed.")
        return types.CallToolResult(content=[types.TextContent(text=cause)], is_error=True)
    data = sizes.as_json(sizes.cut_data(result.data))
    texts = [data if result.text is None else sizes.cut_text(result.text)]
    structured = json.loads(data)
    if count := len(actor.secrets_redacted):
        texts.append(credentials.notice(count))
        structured["secrets_redacted"] = count
    return types.CallToolResult(
        content=[types.TextContent(text=text) for text in texts], structured_content=structured
    )


def server_for(key: Key, space_name: str, tools: Mapping[str, Tool], size: int) -> Server[Any]:
    """`size` is that of the request, in bytes."""

    async def call(name: str, arguments: Any) -> types.CallToolResult:
        tool = tools.get(name)
        lane: Lane = "writes" if tool and tool.role != Role.READ else None
        return await in_thread(
            space_name, lambda: call_tool(key, space_name, tool, name, arguments), lane, size
        )

    async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[types.Tool.model_validate(tool.description) for tool in tools.values()]
        )

    async def on_call(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        return await call(params.name, params.arguments)

    async def list_resources(context: Any, params: Any) -> types.ListResourcesResult:
        graph = types.Resource(uri=GRAPH_URI, name="knowledge-graph", mime_type="application/json")
        return types.ListResourcesResult(resources=[graph] if "read_graph" in tools else [])

    async def read_resource(
        context: Any, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        if str(params.uri) != GRAPH_URI:
            raise MCPError(types.INVALID_PARAMS, "There is no such resource.")
        result = await call("read_graph", {})
        text = "".join(block.text for block in result.content if isinstance(block, types.TextContent))
        if result.is_error:
            raise MCPError(types.INTERNAL_ERROR, text)
        contents = types.TextResourceContents(uri=GRAPH_URI, mime_type="application/json", text=text)
        return types.ReadResourceResult(contents=[contents])

    return Server(
        NAME,
        version=_VERSION,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=on_call,
        on_list_resources=list_resources,
        on_read_resource=read_resource,
    )
