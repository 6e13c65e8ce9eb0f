"""Uses Quern through the official MCP client, and prints what it was given as JSON.

Its arguments are a server's address and key, or else a command to start.
"""

import asyncio
import json
import os
import sys
from typing import Any

import httpx2
from mcp import Client, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

PLAN = {
    "steps": [
        {"name": "s", "kind": "sql", "code": "SELECT town, total FROM sales ORDER BY total DESC"},
        {"name": "p", "kind": "python", "code": "result = {'total': s.total.sum()}", "inputs": ["s"]},
    ],
    "answer": "{{s.town}} leads, with {{s.total}} of {{p.total}}.",
}
CALLS: dict[str, dict[str, Any]] = {
    "list_sources": {},
    "describe_source": {"source": "data"},
    "run_plan": {"plan": PLAN},
    "query_metrics": {"query": {"metrics": ["revenue"], "by": ["town"]}},
    "ask": {"question": "revenue"},
    "list_analyses": {},
    "run_analysis": {"name": "absent"},
}


def transport(arguments: list[str]) -> Any:
    if arguments[0].startswith("http"):
        http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {arguments[1]}"}, timeout=120, trust_env=False)
        return streamable_http_client(arguments[0], http_client=http)
    return stdio_client(StdioServerParameters(command=arguments[0], args=arguments[1:], env=dict(os.environ)))


async def main() -> None:
    progress: list[str | None] = []

    async def note(_done: float, _total: float | None, message: str | None) -> None:
        progress.append(message)

    async with Client(transport(sys.argv[1:])) as client:
        tools = [tool.name for tool in (await client.list_tools()).tools]
        results = {}
        for name, arguments in CALLS.items():
            result = await client.call_tool(name, arguments, progress_callback=note)
            kinds = [part.type for part in result.content]
            results[name] = {"failed": result.is_error, "text": result.content[0].text, "kinds": kinds}
        app = (await client.read_resource("ui://quern/chart")).contents[0].mime_type
    print(json.dumps({"tools": tools, "results": results, "progress": progress, "app": app}))


asyncio.run(main())
