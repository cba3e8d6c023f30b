"""`kartoteka serve`."""

import gc
import os
import sys
from typing import Any

import click

from server.cli.options import with_settings

# Indexing threads make many short system calls, and each waits this long for the GIL.
_SWITCH_SECONDS = 0.001


@click.command()
@with_settings
def serve(**flags: Any) -> None:
    """Run the MCP server on stdio."""
    from server.call import open_project
    from server.log import log, start_log
    from server.settings import load_settings

    settings = load_settings(flags)
    start_log(settings.log_file)
    sys.setswitchinterval(_SWITCH_SECONDS)
    # Indexing starts before fastmcp's slow import, which makes no garbage worth collecting.
    gc.disable()
    project = open_project(settings, watch=True)
    try:
        from server.mcp.stdio import serve_stdio

        gc.freeze()
        gc.enable()
        log.info("start roots=%s role=%s", ",".join(map(str, settings.roots)), settings.role)
        serve_stdio(project, settings)
    finally:
        project.close()
    # Calls that the client abandoned may still run in threads, and nothing of theirs needs saving.
    os._exit(0)
