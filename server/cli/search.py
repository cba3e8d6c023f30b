"""`kartoteka search`."""

import sys
from typing import Any

import click

from server.cli.options import Command, colour_option, complete_path, glob_option, json_option, with_settings
from server.cli.terminal import Printer

_COUNT = click.IntRange(min=0)


@click.command(cls=Command)
@click.argument("pattern")
@click.argument("paths", metavar="[PATH]...", nargs=-1, shell_complete=complete_path)
@click.option("-F", "--fixed-strings", is_flag=True, help="The pattern is literal text.")
@click.option("-i", "--ignore-case", is_flag=True, help="Match either case.")
@click.option("-w", "--word-regexp", is_flag=True, help="Match whole words only.")
@click.option("-U", "--multiline", is_flag=True, help="Let a match span lines.")
@glob_option
@click.option("-A", "--after-context", type=_COUNT, metavar="N", help="Lines to show after each match.")
@click.option("-B", "--before-context", type=_COUNT, metavar="N", help="Lines to show before each match.")
@click.option("-C", "--context", type=_COUNT, metavar="N", default=0, help="Lines to show on both sides.")
@click.option("-l", "--files-with-matches", is_flag=True, help="Print only the files' paths.")
@click.option("-c", "--count", is_flag=True, help="Print each file's number of matching lines.")
@click.option(
    "-m", "--max-count", type=_COUNT, metavar="N", help="At most N lines a file; with --json, N a page."
)
@click.option("-n", "--line-number", is_flag=True, expose_value=False, help="Always on.")
@json_option
@click.option("--cursor", help="With --json: next_cursor of the previous page.")
@colour_option
@with_settings
def search(pattern: str, paths: tuple[str, ...], as_json: bool, color: str, **flags: Any) -> None:
    """Print the lines that match a regex, as ripgrep does.

    The exit status is 0 for a match, 1 for none and 2 for an error.

    \b
    Examples:
      kartoteka search 'def \\w+_url' -g '*.py'
      kartoteka search -F 'load(' src -C 2
      kartoteka search -il todo
    """
    from indexer.search.exact.matcher import Matcher, Query
    from server.cli.calling import errors_as_envelope, opened
    from server.cli.matches import layout_of, print_envelope, print_matches
    from server.cli.place import find_place

    if flags["cursor"] and not as_json:
        raise click.UsageError("--cursor needs --json. Without it, all matches are printed.")
    query = Query(
        pattern, flags["fixed_strings"], flags["ignore_case"], flags["word_regexp"], flags["multiline"]
    )
    with errors_as_envelope(as_json), opened(place := find_place(flags)) as call:
        matcher = Matcher(query, call.deadline)  # a bad pattern is refused before any wait for the index
        globs, layout = place.globs(flags["globs"]), layout_of(flags)
        call.narrow([place.from_root(path) for path in paths or ["."] * bool(place.folder)])
        if as_json:
            found = print_envelope(call, query, globs, layout, flags["cursor"])
        else:
            found = print_matches(call, matcher, globs, layout, place, Printer(color))
    sys.exit(2 if call.incomplete else 0 if found else 1)
