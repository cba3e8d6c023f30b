"""`kartoteka search`."""

import sys
from typing import Any

import click

from server.cli.options import json_option, package_option, url_option
from server.cli.ripgrep.file_types import types_after
from server.cli.ripgrep.flags import Choices
from server.cli.ripgrep.parsing import RipgrepCommand
from server.cli.terminal import Printer, harmless, tell
from server.console import console

# What follows grep's -r, as in -rn.
_GREP_LETTERS = frozenset("nliIHEwFoc")


@click.command(cls=RipgrepCommand)
@package_option
@url_option
@json_option
@click.option("--cursor", help="With --json: next_cursor of the previous page.")
def search(choices: Choices, **flags: Any) -> None:
    """Print the lines that match a regex, as ripgrep does.

    The exit status is 0 for a match, 1 for none and 2 for an error.

    \b
    Examples:
      kartoteka search 'def \\w+_url' -t py
      kartoteka search -F 'load(' src -C 2
      kartoteka search -il -e todo -e fixme
    """
    from server.cli.calling import opened
    from server.cli.matches import print_envelope, print_matches
    from server.cli.ripgrep.request import request_for

    if flags["cursor"] and not flags["as_json"]:
        raise click.UsageError("--cursor needs --json. Without it, all matches are printed.")
    printer = Printer(choices.color)
    if choices.type_list:
        types = sorted(types_after(choices.types).items())
        printer.print(harmless(f"{name}: {', '.join(sorted(globs))}") for name, globs in types)
        return
    if choices.replacement and _GREP_LETTERS.issuperset(choices.replacement):
        tell(f"As in ripgrep, -r replaces each match, here by {choices.replacement!r}. Folders need no -r.")
    # Ripgrep would search the pipe. A loop such as `while read` only passes its own on, so this is no error.
    if console().is_piped and not choices.paths and choices.report != "names":
        tell("Piped input is not searched; the project is. Use rg for a pipe. A path silences this.")
    with opened(flags) as call:
        request = request_for(choices, call.place, coloured=printer.coloured)
        if flags["as_json"]:
            status = print_envelope(call, choices, request, flags["cursor"])
        else:
            status = print_matches(call, choices, request, printer)
    sys.exit(status)
