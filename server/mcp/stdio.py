"""Serving one client by lines: on stdin and stdout, or through a front.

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
from collections.abc import AsyncIterator, Callable, Iterable
from contextvars import copy_context
from functools import partial
from typing import Any

from fastmcp.server.context import set_transport
from mcp.server.stdio import stdio_server
from pydantic_core import to_json

from kartoteka.front.link import MAX_BACKLOG_BYTES
from server.mcp.app import build_app
from server.mcp.messages import Message, rejection
from server.mcp.service import Service
from server.mcp.shortcut import Shortcut
from server.mcp.stopping import stop, stopping_on_failure

_QUEUED_LINE_BYTES = 512  # what the event loop needs to hold a line, beside its text
_LAST_ANSWERS_SECONDS = 3.0


async def serve_stdio(service: Service) -> None:
    """Returns when stdin closes."""
    # From here on a stray print goes to stderr and a child reads nothing, so the protocol stays whole.
    sys.stdout.flush()
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    writing = threading.Lock()

    def write(line: bytes) -> None:
        with writing:
            outgoing.write(line)
            outgoing.flush()

    lines = iter(partial(incoming.readline, MAX_BACKLOG_BYTES), b"")
    await converse(service, lines, write, partial(stop, service))


async def converse(
    service: Service, lines: Iterable[bytes], write: Callable[[bytes], object], end: Callable[[int], object]
) -> None:
    """Returns after the last line. If it fails or is held up, another thread calls `end` with a status."""
    pipes: Any = _Pipes(service, lines, write, end)
    app = build_app(service, service.caller().toolsets)
    set_transport("stdio")
    async with app._lifespan_manager(), stdio_server(pipes.lines(), pipes) as (reading, writing):
        await app._mcp_server.run(reading, writing, app._mcp_server.create_initialization_options())


class _Pipes:
    def __init__(
        self,
        service: Service,
        incoming: Iterable[bytes],
        outgoing: Callable[[bytes], object],
        end: Callable[[int], object],
    ) -> None:
        self._incoming, self._outgoing, self._end = incoming, outgoing, end
        self._shortcut = Shortcut(service, self._send)
        self._backlog: asyncio.Queue[bytes] = asyncio.Queue()
        self._queued = self._taken = 0  # bytes; each is counted by one thread

    async def lines(self) -> AsyncIterator[str]:
        """The messages for the SDK."""
        reading = partial(self._read, asyncio.get_running_loop())
        threading.Thread(target=copy_context().run, args=[reading], daemon=True).start()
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
        with stopping_on_failure(self._end):
            for line in self._incoming:
                if self._queued - self._taken > MAX_BACKLOG_BYTES:
                    raise BufferError(f"Over {MAX_BACKLOG_BYTES >> 20} MB of requests wait. Read stdout.")
                if line.strip() and not self._shortcut.take(line):
                    self._queued += len(line) + _QUEUED_LINE_BYTES
                    loop.call_soon_threadsafe(self._backlog.put_nowait, line)
            loop.call_soon_threadsafe(self._backlog.put_nowait, b"")
        # The event loop ends the conversation, unless it is held up in a write.
        time.sleep(_LAST_ANSWERS_SECONDS)
        self._end(0)

    def _send(self, message: Message) -> None:
        self._write(to_json(message) + b"\n")

    def _write(self, line: bytes) -> None:
        # A client that has gone also closes stdin, and that ends the server.
        with contextlib.suppress(OSError):
            self._outgoing(line)
