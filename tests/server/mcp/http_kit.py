"""A real HTTP server on a free loopback port, and two ways to talk to it."""

import asyncio
import http.client
import json
import os
import re
import subprocess
from typing import NamedTuple

import fastmcp

from server.options import OPTIONS
from tests.support import COMMAND, wait_until

HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
LIBRARY = {
    "corpus/manifest.json": json.dumps(
        [
            {"id": "guide", "title": "Guide", "url": "/guide", "file": "guide.md", "public": True},
            {"id": "plans", "title": "Plans", "url": "/plans", "file": "plans.md", "public": False},
        ]
    ),
    "corpus/guide.md": "# Guide\n\nquokka in public\n",
    "corpus/plans.md": "# Plans\n\nquokka secret one\nquokka secret two\n",
}

_HOMES = ("HOME", "USERPROFILE", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME")


def environment(home):
    """For a server with a home of its own, which can therefore outlive one test."""
    settings = {option.variable for option in OPTIONS}
    inherited = {name: value for name, value in os.environ.items() if name not in settings}
    return inherited | dict.fromkeys([*_HOMES, "WIN_PD_OVERRIDE_LOCAL_APPDATA"], str(home))


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def message(self):
        """The JSON-RPC message, whether it came as JSON or as the last event of a stream."""
        return json.loads(self.text.rpartition("\ndata: ")[2].splitlines()[0])


class HttpServer:
    def __init__(self, home, root, *args, env=None):
        self._stderr = home / "stderr"
        with self._stderr.open("wb") as stderr:
            self.process = subprocess.Popen(
                [
                    *COMMAND,
                    "serve",
                    "--port=0",
                    *([f"--root={root}"] if root else []),
                    f"--env-file={os.devnull}",
                    *map(str, args),
                ],
                env=environment(home) | (env or {}),
                stderr=stderr,
            )
        try:
            self.port = int(wait_until(self._announced, 60)[1])
        except BaseException:
            self.close()
            raise

    def _announced(self):
        assert self.process.poll() is None, self.log
        return re.search(r"listening url=http://127\.0\.0\.1:(\d+)/", self.log)

    @property
    def log(self):
        return self._stderr.read_text("utf-8")

    def send(self, method, path, token=None, body=None, headers=None):
        """The connection, with its response still to come."""
        sent = {"Accept": "application/json, text/event-stream", "Content-Type": "application/json"}
        sent |= {"Authorization": f"Bearer {token}"} if token else {}
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)
        connection.request(method, path, body, sent | {"Connection": "close"} | (headers or {}))
        return connection

    def open(self, *args, **kwargs):
        """The response, with its body still to be read."""
        return self.send(*args, **kwargs).getresponse()

    def request(self, *args, **kwargs):
        with self.open(*args, **kwargs) as response:
            return Reply(response.status, response.headers, response.read().decode())

    def post(self, token, method, params, path="/mcp", headers=None):
        number = {} if method.startswith("notifications/") else {"id": 1}
        body = json.dumps({"jsonrpc": "2.0", **number, "method": method, "params": params})
        return self.request("POST", path, token, body, headers)

    def session(self, token):
        """The headers of a new session of the `initialize` era."""
        headers = {"Mcp-Session-Id": self.post(token, "initialize", HELLO).headers["Mcp-Session-Id"]}
        self.post(token, "notifications/initialized", {}, headers=headers)
        return headers

    def call(self, token, tool, /, **arguments):
        """The envelope, by one request of the 2026-07-28 era."""
        meta = {
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        }
        headers = {"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/call", "Mcp-Name": tool}
        params = {"name": tool, "arguments": arguments, "_meta": meta}
        return self.post(token, "tools/call", params, headers=headers).message["result"]["structuredContent"]

    def with_client(self, way, token, work):
        """Awaits `work` on the SDK's client; `way` is `modern`, `legacy` or `sse`."""

        async def connect():
            url = f"http://127.0.0.1:{self.port}/{'sse' if way == 'sse' else 'mcp'}"
            async with fastmcp.Client(
                url, auth=token, mode="auto" if way == "modern" else "legacy"
            ) as client:
                assert (client.protocol_version == "2026-07-28") == (way == "modern")
                return await work(client)

        return asyncio.run(connect())

    def close(self):
        self.process.terminate()
        self.process.wait(30)


def next_event(stream):
    """The data of the next event of an SSE stream."""
    return next(line for line in stream if line.startswith(b"data: "))[6:].decode().strip()
