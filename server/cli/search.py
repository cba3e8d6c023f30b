"""`kartoteka search`."""

import sys
from typing import Any

import click

from server.cli.options import Command, as_text, colour_option, complete_path, glob_option, json_option
from server.cli.terminal import Printer

_COUNT = click.IntRange(min=0)


@click.command(cls=Command)
@click.argument("pattern", type=as_text)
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
def search(pattern: str, paths: tuple[str, ...], color: str, **flags: Any) -> None:
    """Print the lines that match a regex, as ripgrep does.

    The exit status is 0 for a match, 1 for none and 2 for an error.

    \b
    Examples:
      kartoteka search 'def \\w+_url' -g '*.py'
      kartoteka search -F 'load(' src -C 2
      kartoteka search -il todo
    """
    from indexer.api.requests import StreamLines
    from server.cli.calling import opened
    from server.cli.matches import print_envelope, print_matches

    if flags["cursor"] and not flags["as_json"]:
        raise click.UsageError("--cursor needs --json. Without it, all matches are printed.")
    printer, lines = Printer(color), not (flags["count"] or flags["files_with_matches"])
    before, after = (
        flags["context"] if flags[side] is None else flags[side]
        for side in ("before_context", "after_context")
    )
    with opened(flags) as call:
        call.paths = [call.place.from_root(path) for path in paths or ["."] * bool(call.place.folder)]
        request = StreamLines(
            query=pattern,
            literal=flags["fixed_strings"],
            ignore_case=flags["ignore_case"],
            whole_word=flags["word_regexp"],
            multiline=flags["multiline"],
            globs=call.place.globs(flags["globs"]),
            output="lines" if lines else "count" if flags["count"] else "files",
            before=before * lines,
            after=after * lines,
            most=flags["max_count"],
            spans=printer.coloured,
        )
        if flags["as_json"]:
            found = print_envelope(call, request, flags["cursor"])
        else:
            found = print_matches(call, request, printer)
    sys.exit(2 if call.incomplete else 0 if found else 1)
