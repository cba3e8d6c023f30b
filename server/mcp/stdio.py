"""Serving one client on stdin and stdout.

The SDK's own streams hand each read, write and flush to a worker thread, which costs more than a
selective search. Here one thread reads, and an answer is written where it is made. A client that
doesn't read holds up the writers, and so the work. The reader never waits, so it sees stdin close.
"""

import asyncio
import contextlib
import os
import sys
import threading
import time
from collections.abc import AsyncIterator
from functools import partial
from typing import Any

from fastmcp.server.context import set_transport
from mcp.server.stdio import stdio_server
from pydantic_core import to_json

from server.mcp.app import build_app
from server.mcp.messages import Message, rejection
from server.mcp.service import Service
from server.mcp.shortcut import Shortcut
from server.mcp.stopping import stop, stopping_on_failure

MAX_BACKLOG_BYTES = 64 * 2**20

_QUEUED_LINE_BYTES = 512  # what the event loop needs to hold a line, beside its text
_LAST_ANSWERS_SECONDS = 3.0


async def serve_stdio(service: Service) -> None:
    """Returns when stdin closes."""
    pipes: Any = _Pipes(service)
    app = build_app(service, service.caller().toolsets)
    set_transport("stdio")
    async with app._lifespan_manager(), stdio_server(pipes.lines(), pipes) as (reading, writing):
        await app._mcp_server.run(reading, writing, app._mcp_server.create_initialization_options())


class _Pipes:
    def __init__(self, service: Service) -> None:
        # From here on a stray print goes to stderr and a child reads nothing, so the protocol stays whole.
        sys.stdout.flush()
        self._incoming, self._outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        self._service, self._shortcut = service, Shortcut(service, self._send)
        self._writing = threading.Lock()
        self._backlog: asyncio.Queue[bytes] = asyncio.Queue()
        self._queued = self._taken = 0  # bytes; each is counted by one thread

    async def lines(self) -> AsyncIterator[str]:
        """The messages for the SDK."""
        threading.Thread(target=self._read, args=[asyncio.get_running_loop()], daemon=True).start()
        while line := await self._backlog.get():
            self._taken += len(line) + _QUEUED_LINE_BYTES
            if reply := rejection(text := line.decode("utf-8-sig", "replace")):
                self._send(reply)
            else:
                yield text

    async def write(self, text: str) -> None:
        self._shortcut.observe(text)
        self._write(text.encode())

    async def flush(self) -> None:
        pass

    def _read(self, loop: asyncio.AbstractEventLoop) -> None:
        with stopping_on_failure(self._service):
            for line in iter(partial(self._incoming.readline, MAX_BACKLOG_BYTES), b""):
                if self._queued - self._taken > MAX_BACKLOG_BYTES:
                    raise BufferError(f"Over {MAX_BACKLOG_BYTES >> 20} MB of requests wait. Read stdout.")
                if line.strip() and not self._shortcut.take(line):
                    self._queued += len(line) + _QUEUED_LINE_BYTES
                    loop.call_soon_threadsafe(self._backlog.put_nowait, line)
            loop.call_soon_threadsafe(self._backlog.put_nowait, b"")
        # The event loop ends the process, unless it is held up in a write.
        time.sleep(_LAST_ANSWERS_SECONDS)
        stop(self._service)

    def _send(self, message: Message) -> None:
        self._write(to_json(message) + b"\n")

    def _write(self, line: bytes) -> None:
        # A client that has gone also closes stdin, and that ends the server.
        with self._writing, contextlib.suppress(OSError):
            self._outgoing.write(line)
            self._outgoing.flush()
