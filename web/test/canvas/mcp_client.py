"""The official Python client pushes a form, waits for a click, looks and resets. It prints a line for each."""

import asyncio
import json
import sys

from mcp import Client, StdioServerParameters


async def main(form: str, command: str, *arguments: str) -> None:
    async with Client(StdioServerParameters(command=command, args=list(arguments))) as client:
        print(json.dumps(client.protocol_version), flush=True)
        calls = [("push", {"content": form}), ("wait", {}), ("snapshot", {"width": 400}), ("reset", {})]
        for name, given in calls:
            result = await client.call_tool(f"canvas_{name}", {"canvas": "python", **given})
            print(result.model_dump_json(by_alias=True), flush=True)


asyncio.run(main(*sys.argv[1:]))
