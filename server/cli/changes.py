"""`kartoteka changes`."""

import sys
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import click

from server.cli.options import Command, as_text, colour_option, json_option, url_option
from server.cli.terminal import Printer, harmless, print_json, tell

if TYPE_CHECKING:
    from indexer.api.changes import Changes

_SHORT_ID = 10


@click.command(cls=Command)
@click.argument("base", required=False, type=as_text)
@click.option("--path", type=as_text, metavar="PATH", help="Only the changes in this file, folder or root.")
@click.option("--tests", "only_tests", is_flag=True, help="Print only the tests' paths, for a test runner.")
@url_option
@json_option
@click.option("--cursor", help="next_cursor of a page that --json printed.")
@colour_option
def changes(base: str | None, path: str | None, only_tests: bool, **flags: Any) -> None:
    """Print what this branch has changed, the callers that it affects, and the tests that reach it.

    \b
    BASE is a branch, a tag or a commit; by default, the main branch. Examples:
      kartoteka changes
      kartoteka changes HEAD
      kartoteka changes v1.2 --tests
    """
    from indexer.api.changes import GetChanges
    from server.cli.calling import data_of, opened
    from server.tools.wording import hint_of

    with opened(flags) as call:
        path = path and call.place.from_root(path)
        if flags["as_json"]:
            envelope = call.envelope("get_changes", base=base, path=path, cursor=flags["cursor"])
            data_of(envelope)
            print_json(envelope)
        else:
            result = call.ask(GetChanges(base or None, chars=sys.maxsize, cursor=flags["cursor"], scope=path))
            printer, here = Printer(flags["color"]), call.place.from_here
            tests = (printer.paint("path", here(path)) for path in result["tests"])
            printer.print(tests if only_tests else _lines(result, printer, here))
            tell(hint_of(call.findings))
        found = call.result["tests"] or (not only_tests and (call.result["files"] or call.result["affected"]))
    sys.exit(2 if call.incomplete else 0 if found else 1)


def _lines(result: "Changes", printer: Printer, here: Callable[[str], str]) -> Iterator[str]:
    from server.tools.compact.changes import USE_LABELS, described

    if result["files"]:
        commit = f" ({result['commit'][:_SHORT_ID]})" if "commit" in result else ""
        yield printer.paint("strong", f"Changed since {result['base'] or 'the start'}{commit}")
    for row in result["files"]:
        paths = (printer.paint("path", here(path)) for path in (row.get("old_file"), row["file"]) if path)
        yield f"  {row['status']:<8}  {' -> '.join(paths)}{harmless(described('', row))}"
    if result["affected"]:
        yield from ("", printer.paint("strong", "Affected"))
    for use in result["affected"]:
        words = " ".join(filter(None, [use["within"], "uses", use["symbol"]]))
        line = f"  {printer.place(here(use['file']), use['line'])}: {harmless(words)}"
        yield (
            f"{line}  {printer.paint('fault', f'[{said}]')}" if (said := USE_LABELS[use["change"]]) else line
        )
    if result["tests"]:
        yield from ("", printer.paint("strong", "Tests"))
    yield from (f"  {printer.paint('path', here(path))}" for path in result["tests"])
