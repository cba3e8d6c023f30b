"""The least MCP client that can call a tool over one loopback HTTP connection, in either protocol era."""

import asyncio
import json
from typing import Any

_MODERN, _LEGACY = "2026-07-28", "2025-11-25"
_CLIENT = {"name": "benchmark", "version": "1"}
_META = {
    "io.modelcontextprotocol/protocolVersion": _MODERN,
    "io.modelcontextprotocol/clientInfo": _CLIENT,
    "io.modelcontextprotocol/clientCapabilities": {},
}
_ANSWER_SECONDS = 30


class BareClient:
    def __init__(
        self,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        headers: dict[str, str],
        modern: bool,
    ) -> None:
        self._reader, self._writer, self._headers, self._modern = reader, writer, headers, modern
        self._id = 0

    @classmethod
    async def open(cls, port: int, token: str, *, modern: bool) -> "BareClient":
        headers = {
            "Host": f"127.0.0.1:{port}",
            "Authorization": f"Bearer {token}",
            "Accept": "application/json, text/event-stream",
            "Content-Type": "application/json",
            "MCP-Protocol-Version": _MODERN if modern else _LEGACY,
        }
        client = cls(*await asyncio.open_connection("127.0.0.1", port), headers, modern)
        if not modern:
            hello = {"protocolVersion": _LEGACY, "capabilities": {}, "clientInfo": _CLIENT}
            await client._post({"id": 0, "method": "initialize", "params": hello}, {})
            await client._post({"method": "notifications/initialized"}, {})
        return client

    async def call(self, tool: str, arguments: dict[str, Any]) -> Any:
        self._id += 1
        params = {"name": tool, "arguments": arguments} | ({"_meta": _META} if self._modern else {})
        routing = {"Mcp-Method": "tools/call", "Mcp-Name": tool} if self._modern else {}
        body = await self._post({"id": self._id, "method": "tools/call", "params": params}, routing)
        if not body.startswith(b"{"):
            body = body.rpartition(b"\ndata: ")[2].splitlines()[0]
        return json.loads(body)["result"]

    def close(self) -> None:
        self._writer.close()

    async def _post(self, message: dict[str, Any], extra: dict[str, str]) -> bytes:
        content = json.dumps({"jsonrpc": "2.0"} | message).encode()
        sent = self._headers | extra | {"Content-Length": str(len(content))}
        head = "".join(f"{name}: {value}\r\n" for name, value in sent.items())
        self._writer.write(f"POST /mcp HTTP/1.1\r\n{head}\r\n".encode() + content)
        async with asyncio.timeout(_ANSWER_SECONDS):
            status, *lines = (await self._reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
            headers = {name.lower(): value for name, _, value in (line.partition(": ") for line in lines)}
            length = headers.get("content-length")
            body = await (self._reader.readexactly(int(length)) if length else self._chunks())
        if status.split()[1] not in ("200", "202"):
            raise RuntimeError(f"{status}: {body[:500]!r}")
        if session := headers.get("mcp-session-id"):
            self._headers["Mcp-Session-Id"] = session
        return body

    async def _chunks(self) -> bytes:
        body = b""
        while size := int(await self._reader.readline(), 16):
            body += (await self._reader.readexactly(size + 2))[:-2]
        await self._reader.readline()
        return body
