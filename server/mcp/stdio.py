"""Serving one client on stdin and stdout.

The SDK's own streams hand each read, write and flush to a worker thread, which costs more than a
selective search. Here one thread reads, and an answer is written where it is made.
"""

import asyncio
import contextlib
import os
import sys
import threading
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, BinaryIO

from fastmcp import FastMCP
from fastmcp.server.context import set_transport
from mcp.server.stdio import stdio_server

from indexer.api.engine import Engine
from server.call import Caller
from server.mcp.app import build_app
from server.mcp.service import Service
from server.mcp.shortcut import Shortcut
from server.settings import Settings
from server.tools.registry import Tool, tools_of


def serve_stdio(project: Engine, settings: Settings) -> None:
    """Returns when stdin closes."""
    caller = Caller(settings.role, settings.toolsets)
    service = Service(project, settings, lambda: caller)
    asyncio.run(_serve(build_app(service, settings.toolsets), service, tools_of(settings.toolsets)))


async def _serve(app: FastMCP, service: Service, tools: Mapping[str, Tool]) -> None:
    incoming, outgoing = _claim_standard_streams()
    write = partial(_write, outgoing, threading.Lock())
    shortcut = Shortcut(service, tools, write)
    requests: Any = _Requests(incoming, shortcut)
    answers: Any = _Answers(write, shortcut)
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

    def __init__(self, stream: BinaryIO, shortcut: Shortcut) -> None:
        self._shortcut = shortcut
        self._lines: asyncio.Queue[bytes] = asyncio.Queue()
        threading.Thread(target=self._read, args=(stream, asyncio.get_running_loop()), daemon=True).start()

    def _read(self, stream: BinaryIO, loop: asyncio.AbstractEventLoop) -> None:
        try:
            for line in stream:
                if line.strip() and not self._shortcut.take(line):
                    loop.call_soon_threadsafe(self._lines.put_nowait, line)
        finally:
            loop.call_soon_threadsafe(self._lines.put_nowait, b"")

    def __aiter__(self) -> "_Requests":
        return self

    async def __anext__(self) -> str:
        if line := await self._lines.get():
            return line.decode("utf-8-sig", "replace")
        raise StopAsyncIteration


def _write(stream: BinaryIO, lock: threading.Lock, line: bytes) -> None:
    # A client that has gone also closes stdin, and that ends the server.
    with lock, contextlib.suppress(OSError):
        stream.write(line)
        stream.flush()


class _Answers:
    def __init__(self, write: Callable[[bytes], None], shortcut: Shortcut) -> None:
        self._write, self._shortcut = write, shortcut

    async def write(self, text: str) -> None:
        self._shortcut.observe(text)
        self._write(text.encode())

    async def flush(self) -> None:
        pass
