"""`kartoteka status`."""

from typing import Any

import click

from server.cli.options import Command, colour_option, complete_path, json_option
from server.cli.terminal import Printer, for_people, print_json


@click.command(cls=Command)
@click.option(
    "--why", metavar="PATH", shell_complete=complete_path, help="Is this file indexed, and if not, why?"
)
@json_option
@colour_option
def status(why: str | None, color: str, **flags: Any) -> None:
    """Show what is indexed, where the index and the log are, and what is wrong.

    \b
    Examples:
      kartoteka status
      kartoteka status --why .env
    """
    from server.cli.calling import data_of, opened
    from server.cli.report import print_report

    with opened(flags) as call:
        envelope = call.envelope("index_status", path=why and call.place.from_root(why))
        data = data_of(envelope)
        if flags["as_json"]:
            print_json(envelope)
            return
        rows = [("Log", str(call.settings.log_file))]
        if path := data.get("path"):
            rows.append(("Path", f"{why!r} is indexed." if path["indexed"] else for_people(path["reason"])))
        print_report(call, Printer(color), data, rows)
