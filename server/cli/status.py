"""`kartoteka status`."""

from typing import Any

import click

from server.cli.options import Command, colour_option, complete_path, json_option, with_settings
from server.cli.terminal import Printer, for_people, print_json


@click.command(cls=Command)
@click.option(
    "--why", metavar="PATH", shell_complete=complete_path, help="Is this file indexed, and if not, why?"
)
@json_option
@colour_option
@with_settings
def status(why: str | None, as_json: bool, color: str, **flags: Any) -> None:
    """Show what is indexed, where the index and the log are, and what is wrong.

    \b
    Examples:
      kartoteka status
      kartoteka status --why .env
    """
    from server.cli.calling import data_of, errors_as_envelope, opened
    from server.cli.place import find_place
    from server.cli.report import index_rows, status_rows, table

    with errors_as_envelope(as_json), opened(place := find_place(flags)) as call:
        envelope = call.envelope("index_status", path=why and place.from_root(why))
        data = data_of(envelope)
        if as_json:
            print_json(envelope)
            return
        rows = [*status_rows(data), *index_rows(call), ("Log", str(place.settings.log_file))]
        if path := data.get("path"):
            rows.append(("Path", f"{why!r} is indexed." if path["indexed"] else for_people(path["reason"])))
        printer = Printer(color)
        printer.print(table(printer, rows))
