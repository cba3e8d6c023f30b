"""Saves a few facts through a Kartoteka server, lists them and reads them back.

    python examples/memory_client.py

The facts go to a temporary file. Leave out --memory-file to keep them in the project's own memory.
"""

import asyncio
import json
import os
import sys
import tempfile
from typing import Any

from fastmcp import Client
from fastmcp.client.transports import StdioTransport


async def main(folder: str) -> None:
    memory = os.path.join(folder, "memory.json")
    serve = ["-m", "kartoteka", "serve", "--root", folder, "--toolsets", "memory", "--memory-file", memory]
    async with Client(StdioTransport(sys.executable, serve, dict(os.environ), keep_alive=False)) as client:

        async def call(tool: str, **arguments: object) -> Any:
            """The envelope's data. An error raises `ToolError`."""
            result = await client.call_tool(tool, arguments)
            assert result.structured_content
            return result.structured_content["data"]

        await call("save", key="user_name", value="Ann")
        await call("save_with_namespace", namespace="agent_1", key="plan", value={"steps": ["test", "ship"]})
        for key in await call("list_keys"):
            fact = await call("get", key=key)
            print(key, "=", json.dumps(fact["value"]))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        asyncio.run(main(temporary))
