"""`kartoteka links`."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from server.cli.options import Command, colour_option, complete_path, json_option, url_option
from server.cli.terminal import Printer, harmless, print_json, tell

if TYPE_CHECKING:
    from indexer.api.links import LinkKind, LinkRow
    from server.cli.calling import CommandCall


@click.command(cls=Command)
@click.argument("path", required=False, shell_complete=complete_path)
@click.option(
    "--kind",
    type=click.Choice(["incoming", "outgoing", "broken", "private"]),
    metavar="KIND",
    help="incoming, outgoing, broken, or private: from a public page to a private one, for editors.",
)
@url_option
@json_option
@click.option("--cursor", help="next_cursor of a page that --json printed.")
@colour_option
def links(path: str | None, kind: "LinkKind | None", **flags: Any) -> None:
    """Print the links to and from a page, or without a path the broken ones.

    \b
    Examples:
      kartoteka links docs/install.md
      kartoteka links docs/install.md#windows --kind incoming
      kartoteka links --kind private --role editor
    """
    from server.cli.calling import data_of, opened
    from server.tools.wording import hint_of

    with opened(flags) as call:
        kind = kind or (None if path else "broken")
        path = call.place.from_root(path) if path else call.place.folder or None
        if flags["as_json"]:
            envelope = call.envelope("find_links", path=path, kind=kind, cursor=flags["cursor"])
            rows = data_of(envelope)["links"]
            print_json(envelope)
        else:
            printer, rows = Printer(flags["color"]), every_link(call, path, kind, flags["cursor"])
            printer.print(link_lines(rows, printer, call))
            tell(hint_of(call.findings))
            if call.place.folder and path == call.place.folder and not rows:
                tell(f"Only {path}/ was looked at. Run it in {call.settings.places[0]} to look at all.")
    sys.exit(2 if call.incomplete else 0 if rows else 1)


def every_link(
    call: "CommandCall", path: str | None, kind: "LinkKind | None", cursor: str | None = None
) -> "list[LinkRow]":
    from indexer.api.links import FindLinks

    return call.ask(FindLinks(path, kind, limit=sys.maxsize, chars=sys.maxsize, cursor=cursor))["links"]


def link_lines(rows: "list[LinkRow]", printer: Printer, call: "CommandCall") -> Iterator[str]:
    from server.tools.links import remarks

    here = call.place.from_here
    for row in rows:
        line = f"{printer.place(here(row['file']), row['line'])}: {harmless(row['target'])}"
        if "resolved" in row and row["target"].partition("#")[0] not in ("", here(row["resolved"])):
            line += printer.paint("faint", f" -> {here(row['resolved'])}")
        yield f"{line}  {printer.paint('fault', f'[{said}]')}" if (said := remarks(row)) else line
