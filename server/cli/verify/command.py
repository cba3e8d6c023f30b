"""The command itself, which stays light: fastmcp is imported only when it runs."""

import os
import sys
from contextlib import ExitStack
from typing import Any

import click

from indexer.api import KartotekaError
from server.cli.options import Command
from server.cli.terminal import Printer, tell
from server.options import TOKEN_VARIABLE


@click.command(cls=Command)
@click.option("--url", metavar="URL", help="A running server's /mcp or /sse. Default: start one on stdio.")
@click.option(
    "--token", metavar="TOKEN", help="For --url. With -, it is read from stdin. Default: KARTOTEKA_TOKEN."
)
def verify(url: str | None, token: str | None, **flags: Any) -> None:
    """Call each tool of a real server as an MCP client does.

    Prints the trace, and exits with status 1 on a failure. It leaves nothing in the project or in memory.

    \b
    Examples:
      kartoteka verify
      kartoteka verify --role editor --toolsets all
      kartoteka verify --url http://127.0.0.1:8000/mcp --token "$TOKEN"
    """
    from server.cli.place import find_place
    from server.cli.verify.connection import to_new_server, to_url
    from server.cli.verify.probes import probe_all
    from server.cli.verify.trace import Trace

    if token and not url:
        raise click.UsageError("--token needs --url.")
    if url and not url.lower().startswith(("http://", "https://")):
        raise click.UsageError("--url starts with http:// or https://, as in http://127.0.0.1:8000/mcp.")
    if url and any(flags.values()):
        tell("The settings have no effect with --url: a running server has its own.")
    token = (sys.stdin.readline() if token == "-" else token or os.environ.get(TOKEN_VARIABLE, "")).strip()
    settings = None if url else find_place(flags).settings
    try:
        with ExitStack() as stack:
            connection = to_new_server(stack, flags, settings) if settings else to_url(stack, str(url), token)
            trace = Trace(connection, Printer())
            probe_all(trace)
    except KartotekaError as error:
        tell(error.message)
        sys.exit(1)
    sys.exit(0 if trace.conclude() else 1)
