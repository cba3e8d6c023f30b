"""`kartoteka serve`."""

import gc
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from indexer.api import KartotekaError
from server.cli.options import Command
from server.cli.terminal import tell

if TYPE_CHECKING:
    from server.listening import Listener
    from server.settings import Settings

_HOST, _PORT = "127.0.0.1", 8000


@click.command(cls=Command)
@click.option("--http", is_flag=True, help="Serve streamable HTTP at /mcp instead of stdio.")
@click.option("--sse", is_flag=True, help="Serve the older SSE transport at /sse, alone or beside --http.")
@click.option("--host", metavar="ADDRESS", help=f"Any but loopback needs --tokens. Default: {_HOST}.")
@click.option(
    "--port", type=click.IntRange(0, 65535), metavar="PORT", help=f"0 picks a free one. Default: {_PORT}."
)
@click.option(
    "--allow-host",
    metavar="NAME",
    multiple=True,
    help="A public name to accept as Host and Origin. Needs --tokens.",
)
def serve(
    http: bool, sse: bool, host: str | None, port: int | None, allow_host: tuple[str, ...], **flags: Any
) -> None:
    """Run the MCP server, on stdio or over HTTP.

    \b
    Examples:
      kartoteka serve --root ~/src/api
      kartoteka serve --toolsets code,docs,memory
      kartoteka serve --http --port 8000 --tokens tokens.json
    """
    from server.settings import load_settings

    if http or sse:
        from server.listening import listen

        settings = _http_settings(flags)
        listener = listen(host or _HOST, _PORT if port is None else port, allow_host, settings.tokens)
        if listener.keyring and flags["role"]:
            tell("--role has no effect with --tokens: each token has its own role.")
        _run(settings, listener, ["http"] * http + ["sse"] * sse)
    elif host or port is not None or allow_host:
        raise KartotekaError(
            "invalid_argument", "--host, --port and --allow-host mean nothing on stdio. Add --http or --sse."
        )
    else:
        _run(load_settings(flags), None, [])


def _http_settings(flags: dict[str, Any]) -> "Settings":
    from server.settings import Sources, load_settings, parse_role

    given = Sources(flags)
    role = parse_role(flags["role"] or "reader")
    if given.path("tokens") is None:
        # Every local user can reach a port, so a role meant for one's own stdio server does not carry over.
        return load_settings(flags | {"role": role})
    # Tokens bring their own roles, and the toolsets here only bound theirs.
    widest = load_settings(flags | {"role": "editor", "toolsets": given.text("toolsets") or "all"})
    return replace(widest, role="reader")


def _run(settings: "Settings", listener: "Listener | None", transports: list[Any]) -> None:
    import asyncio

    from server.call import Caller, open_project
    from server.log import end_log, start_log
    from server.mcp.service import Service
    from server.mcp.stopping import stop, stop_on_signals, stopping_on_failure
    from server.threads import tune_threads

    if settings.commands:
        from server.ops.allowlist import load_allowlist

        load_allowlist(settings.commands)
    tune_threads()
    start_log(settings.log_file)
    # Indexing starts before fastmcp's slow import, which makes no garbage worth collecting.
    gc.disable()
    caller = Caller(settings.role, settings.toolsets)
    try:
        service = Service(open_project(settings, watch=True), settings, lambda: caller)
    except BaseException:
        end_log()  # the cause goes to the real stderr
        raise
    stop_on_signals(service)
    with stopping_on_failure(partial(stop, service)):
        if listener:
            from server.mcp.http import serve_http
        else:
            from server.mcp.stdio import serve_stdio
        gc.freeze()
        gc.enable()
        service.log_start()
        asyncio.run(serve_http(service, listener, transports) if listener else serve_stdio(service))
    stop(service)
