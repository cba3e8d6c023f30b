"""An MCP client for a server that is running, or for one that it starts."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import server.mcp  # noqa: F401  (it keeps fastmcp from reading the project's .env)

# isort: split
from anyio.from_thread import BlockingPortal, start_blocking_portal
from fastmcp import Client
from fastmcp.client.transports import ClientTransport, SSETransport, StdioTransport, StreamableHttpTransport
from mcp.types import CallToolResult

from indexer.api import KartotekaError
from server.install.entry import serve_command
from server.settings import Flags, Settings

_PATIENCE_SECONDS = 90  # more than a call may wait for the index and then run


class Connection:
    def __init__(self, portal: BlockingPortal, client: Client[ClientTransport]) -> None:
        self._portal, self._client = portal, client
        self.tools = [tool.name for tool in portal.call(client.list_tools)]

    def call(self, tool: str, arguments: Mapping[str, object]) -> CallToolResult:
        result: CallToolResult = self._portal.call(self._client.call_tool_mcp, tool, dict(arguments))
        return result


@contextmanager
def to_url(url: str, token: str) -> Iterator[Connection]:
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    with ExitStack() as stack:
        try:
            kind = (
                SSETransport if urlsplit(url).path.rstrip("/").endswith("/sse") else StreamableHttpTransport
            )
            connection = _connect(stack, kind(url, headers=headers))
        except Exception as error:
            cause = cause_of(error).replace(token, "***") if token else cause_of(error)
            raise KartotekaError(
                "unavailable",
                f"Cannot connect to {url}: {cause}. Check that the server runs there, that the URL ends "
                "in /mcp or /sse, and that --token is one of its tokens.",
            ) from error
        yield connection


@contextmanager
def to_new_server(flags: Flags, settings: Settings) -> Iterator[Connection]:
    """The server is started as an installed entry would start it, but on a copy of its memory."""
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        if "memory" in settings.toolsets:
            flags = {**flags, "memory_file": _copy(settings.memory_file, scratch)}
        program, *arguments = serve_command(flags, settings)
        stderr = stack.enter_context(open(scratch / "stderr", "w+", encoding="utf-8", errors="replace"))
        transport = StdioTransport(program, arguments, dict(os.environ), keep_alive=False, log_file=stderr)
        try:
            connection = _connect(stack, transport)
        except Exception as error:
            stderr.seek(0)
            last_words = stderr.read().strip().rpartition("\n")[2].removeprefix("kartoteka: ")
            raise KartotekaError(
                "unavailable", f"The server did not start: {last_words or cause_of(error)}"
            ) from error
        yield connection


def _copy(memory_file: Path, scratch: Path) -> str:
    copy = scratch / "memory_data.json"
    if memory_file.exists():
        shutil.copyfile(memory_file, copy)
    return str(copy)


def _connect(stack: ExitStack, transport: ClientTransport) -> Connection:
    portal = stack.enter_context(start_blocking_portal())
    client = Client(transport, timeout=_PATIENCE_SECONDS, init_timeout=_PATIENCE_SECONDS)
    return Connection(portal, stack.enter_context(portal.wrap_async_context_manager(client)))


def cause_of(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    text = str(error).removeprefix("Client failed to connect:").strip()
    return text.partition("\n")[0].rstrip(".") or type(error).__name__
