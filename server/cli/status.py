"""`kartoteka status`."""

import os
from typing import Any

import click

from server.cli.options import Command, colour_option, complete_path, json_option, url_option
from server.cli.terminal import Printer, for_people, print_json


@click.command(cls=Command)
@click.option(
    "--why", metavar="PATH", shell_complete=complete_path, help="Is this file indexed, and if not, why?"
)
@url_option
@json_option
@colour_option
def status(why: str | None, color: str, **flags: Any) -> None:
    """Show what is indexed, where the index, the engine and the log are, and what is wrong.

    \b
    Examples:
      kartoteka status
      kartoteka status --why .env
    """
    from server.cli.calling import Lent, data_of, opened
    from server.cli.report import print_report

    with opened(flags) as call:
        envelope = call.envelope("index_status", path=why and call.place.from_root(why))
        data = data_of(envelope)
        is_resident = isinstance(click.get_current_context().obj, Lent)
        if flags["as_json"]:
            print_json(
                envelope | {"data": data | {"engine": {"pid": os.getpid()}}} if is_resident else envelope
            )
            return
        engine = f"process {os.getpid()}; `kartoteka stop` ends it" if is_resident else "none is running"
        rows = [("Engine", "not asked (--no-daemon)" if call.settings.no_daemon else engine)]
        rows = [("Server", flags["url"])] if flags["url"] else [*rows, ("Log", str(call.settings.log_file))]
        if path := data.get("path"):
            rows.append(("Path", f"{why!r} is indexed." if path["indexed"] else for_people(path["reason"])))
        print_report(None if flags["url"] else call, Printer(color), data, rows)
