"""Serving one client on stdin and stdout.

The SDK's own streams hand each read, write and flush to a worker thread, which costs more than a
selective search. Here one thread reads, and an answer is written where it is made.
"""

import asyncio
import contextlib
import os
import sys
import threading
from typing import Any, BinaryIO

from fastmcp import FastMCP
from fastmcp.server.context import set_transport
from mcp.server.stdio import stdio_server

from indexer.live.project import Project
from server.call import Caller
from server.mcp.app import build_app
from server.mcp.service import Service
from server.settings import Settings


def serve_stdio(project: Project, settings: Settings) -> None:
    """Returns when stdin closes."""
    caller = Caller(settings.role, settings.toolsets)
    service = Service(project, settings, lambda: caller)
    asyncio.run(_serve(build_app(service, settings.toolsets)))


async def _serve(app: FastMCP) -> None:
    incoming, outgoing = _claim_standard_streams()
    requests: Any = _Requests(incoming)
    answers: Any = _Answers(outgoing)
    set_transport("stdio")
    async with app._lifespan_manager(), stdio_server(requests, answers) as (reading, writing):
        await app._mcp_server.run(reading, writing, app._mcp_server.create_initialization_options())


def _claim_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """From here on a stray print goes to stderr and a child reads nothing, so the protocol stays whole."""
    sys.stdout.flush()
    streams = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return streams


class _Requests:
    """Reading never waits for answers, so a client that writes before it reads cannot block us both."""

    def __init__(self, stream: BinaryIO) -> None:
        self._lines: asyncio.Queue[bytes] = asyncio.Queue()
        threading.Thread(target=self._read, args=(stream, asyncio.get_running_loop()), daemon=True).start()

    def _read(self, stream: BinaryIO, loop: asyncio.AbstractEventLoop) -> None:
        try:
            for line in stream:
                if line.strip():
                    loop.call_soon_threadsafe(self._lines.put_nowait, line)
        finally:
            loop.call_soon_threadsafe(self._lines.put_nowait, b"")

    def __aiter__(self) -> "_Requests":
        return self

    async def __anext__(self) -> str:
        if line := await self._lines.get():
            return line.decode("utf-8-sig", "replace")
        raise StopAsyncIteration


class _Answers:
    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream

    async def write(self, text: str) -> None:
        # A client that has gone also closes stdin, and that ends the server.
        with contextlib.suppress(OSError):
            self._stream.write(text.encode())
            self._stream.flush()

    async def flush(self) -> None:
        pass
