"""`kartoteka serve`."""

import gc
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from indexer.errors import KartotekaError
from server.cli.options import Command, with_settings

if TYPE_CHECKING:
    from indexer.api.engine import Engine
    from server.listening import Listener
    from server.mcp.routing import Transport
    from server.settings import Settings

_HOST, _PORT = "127.0.0.1", 8000
# Indexing threads make many short system calls, and each waits this long for the GIL.
_SWITCH_SECONDS = 0.001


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
@with_settings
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
        asked: dict[Transport, bool] = {"http": http, "sse": sse}
        _run(settings, lambda: _over_http(settings, listener, [name for name in asked if asked[name]], flags))
    elif host or port is not None or allow_host:
        raise KartotekaError(
            "invalid_argument", "--host, --port and --allow-host mean nothing on stdio. Add --http or --sse."
        )
    else:
        settings = load_settings(flags)
        _run(settings, lambda: _over_stdio(settings))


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


def _over_stdio(settings: "Settings") -> Callable[["Engine"], None]:
    from server.mcp.stdio import serve_stdio

    return lambda project: serve_stdio(project, settings)


def _over_http(
    settings: "Settings", listener: "Listener", transports: list["Transport"], flags: dict[str, Any]
) -> Callable[["Engine"], None]:
    from server.log import log
    from server.mcp.http import serve_http

    if listener.keyring is not None:
        log.info(
            "tokens file=%s count=%d; each has its own role", settings.tokens, len(listener.keyring.tokens)
        )
    if listener.keyring is not None and flags["role"]:
        log.warning("--role has no effect with --tokens: each token has its own role.")
    if listener.keyring is not None and not len(listener.keyring.tokens):
        log.warning("There are no tokens yet, so no one can come in. Add one with `kartoteka token add`.")
    return lambda project: serve_http(project, settings, listener, transports)


def _run(settings: "Settings", load_transport: Callable[[], Callable[["Engine"], None]]) -> None:
    from server.call import open_project
    from server.log import log, start_log
    from server.stopping import stop, stop_on_signals

    if settings.commands:
        from server.ops.allowlist import load_allowlist

        load_allowlist(settings.commands)
    start_log(settings.log_file)
    sys.setswitchinterval(_SWITCH_SECONDS)
    # Indexing starts before fastmcp's slow import, which makes no garbage worth collecting.
    gc.disable()
    project = open_project(settings, watch=True)
    stop_on_signals(project)
    try:
        transport = load_transport()
        gc.freeze()
        gc.enable()
        roots, toolsets = ",".join(map(str, settings.roots)), ",".join(sorted(settings.toolsets))
        log.info("start roots=%s role=%s toolsets=%s", roots, settings.role, toolsets)
        transport(project)
    except Exception:
        log.exception("The server failed.")
        stop(project, 1)
    stop(project)
