"""An MCP client for a server that is running, or for one that it starts."""

import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import server.mcp  # noqa: F401  (it keeps fastmcp from reading the project's .env)

# isort: split
from anyio.from_thread import start_blocking_portal
from fastmcp import Client
from fastmcp.client.transports import ClientTransport, SSETransport, StdioTransport, StreamableHttpTransport
from mcp.types import CallToolResult

from indexer.api import KartotekaError
from server.install.entry import serve_command
from server.settings import Flags, Settings

_PATIENCE_SECONDS = 90  # more than a call may wait for the index and then run


class Connection(NamedTuple):
    """It lasts as long as the stack that it was opened with."""

    tools: list[str]
    call: Callable[[str, dict[str, Any]], CallToolResult]


def to_url(stack: ExitStack, url: str, token: str) -> Connection:
    try:
        kind = SSETransport if urlsplit(url).path.rstrip("/").endswith("/sse") else StreamableHttpTransport
        return _connect(stack, kind(url, headers={"Authorization": f"Bearer {token}"} if token else {}))
    except Exception as error:
        cause = cause_of(error).replace(token, "***") if token else cause_of(error)
        raise KartotekaError(
            "unavailable",
            f"Cannot connect to {url}: {cause}. Check that the server runs there, that the URL ends "
            "in /mcp or /sse, and that --token is one of its tokens.",
        ) from error


def to_new_server(stack: ExitStack, flags: Flags, settings: Settings) -> Connection:
    """The server is started as an installed entry would start it, but on a copy of its memory."""
    scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
    if "memory" in settings.toolsets:
        flags = {**flags, "memory_file": str(scratch / "memory_data.json")}
        if settings.memory_file.exists():
            shutil.copyfile(settings.memory_file, scratch / "memory_data.json")
    program, *arguments = serve_command(flags, settings)
    stderr = stack.enter_context((scratch / "stderr").open("w+", encoding="utf-8", errors="replace"))
    transport = StdioTransport(program, arguments, dict(os.environ), keep_alive=False, log_file=stderr)
    try:
        return _connect(stack, transport)
    except Exception as error:
        stderr.seek(0)
        cause = stderr.read().strip().rpartition("\n")[2].removeprefix("kartoteka: ") or cause_of(error)
        raise KartotekaError("unavailable", f"The server did not start: {cause}") from error


def _connect(stack: ExitStack, transport: ClientTransport) -> Connection:
    portal = stack.enter_context(start_blocking_portal())
    client = Client(transport, timeout=_PATIENCE_SECONDS, init_timeout=_PATIENCE_SECONDS)
    stack.enter_context(portal.wrap_async_context_manager(client))
    tools = [tool.name for tool in portal.call(client.list_tools)]
    return Connection(tools, partial(portal.call, client.call_tool_mcp))


def cause_of(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    text = str(error).removeprefix("Client failed to connect:").strip()
    return text.partition("\n")[0].rstrip(".") or type(error).__name__
