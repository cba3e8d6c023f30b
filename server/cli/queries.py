"""`kartoteka find`, `docs`, `symbol` and `outline`: each asks one tool, and lays its answer out."""

import sys
from collections.abc import Callable, Iterator
from typing import Any

import click

from server.cli import layouts
from server.cli.options import (
    Command,
    as_text,
    colour_option,
    complete_path,
    glob_option,
    json_option,
    package_option,
    url_option,
)
from server.cli.terminal import Printer, print_json, tell

# Without --json every page is printed, so the pages are as large as they come.
_LARGEST_PAGE = 1000
_PIPED_BYTES = 1 << 20  # well over the longest query, so that more is refused and not cut

_cursor_option = click.option("--cursor", help="next_cursor of a page that --json printed.")


@click.command(cls=Command)
@click.argument("question", type=as_text, nargs=-1, required=True)
@glob_option
@click.option("-m", "--max-results", type=int, metavar="N", help="How many results. Default: 10.")
@package_option
@url_option
@json_option
@colour_option
def find(question: tuple[str, ...], max_results: int | None, **flags: Any) -> None:
    """Find code by what it does, best first.

    \b
    Examples:
      kartoteka find where are passwords hashed
      kartoteka find 'retry with backoff' -g '*.go' -m 3
      kartoteka find - < report.md
    """
    query = _piped_text() if question == ("-",) else " ".join(question)
    _ask("search_code", layouts.ranked_code, flags, query=query, max_results=max_results)


def _piped_text() -> str:
    from indexer.api.settings import decode

    if not (text := decode(sys.stdin.buffer.read(_PIPED_BYTES))):
        raise click.UsageError("With -, give the question or the report as text on stdin.")
    return text.decode()


@click.command(cls=Command)
@click.argument("topic", type=as_text, nargs=-1)
@click.option("--max-chars", type=int, metavar="N", help="The longest answer. Default: 5000.")
@click.option(
    "--where", type=as_text, metavar="QUERY", help="Only the documents that match. Alone, it lists them."
)
@click.option("--unanswered", is_flag=True, help="List the questions that the server had no source for.")
@package_option
@url_option
@json_option
@colour_option
def docs(
    topic: tuple[str, ...], max_chars: int | None, where: str | None, unanswered: bool, **flags: Any
) -> None:
    """Print the sections of the documents that answer a question.

    \b
    Examples:
      kartoteka docs how to write a management command
      kartoteka docs caching --max-chars 2000
      kartoteka docs install --where 'version:9 AND lang:ru'
      kartoteka docs --where 'tag:billing NOT "credit card"'
      kartoteka docs --unanswered
    """
    if unanswered and (topic or where or flags["url"]):
        raise click.UsageError("--unanswered takes no TOPIC, no --where and no --url.")
    if unanswered:
        from server.cli.unanswered import list_unanswered

        list_unanswered(flags)
    elif topic:
        _ask(
            "get_doc_context",
            layouts.doc_context,
            flags,
            topic=" ".join(topic),
            max_chars=max_chars,
            where=where,
        )
    elif where:
        _ask("search_docs", layouts.doc_list, flags, where=where, max_results=_LARGEST_PAGE)
    else:
        raise click.UsageError("Give a TOPIC, --where or both.")


@click.command(cls=Command)
@click.argument("name", type=as_text)
@glob_option
@click.option(
    "--kind", metavar="KIND", help="Only usages of one kind, such as call, callee or implementation."
)
@click.option("--depth", type=int, metavar="N", help="Follow call or callee through N levels, up to 5.")
@package_option
@url_option
@json_option
@_cursor_option
@colour_option
def symbol(name: str, kind: str | None, depth: int | None, **flags: Any) -> None:
    """Print a name's definitions, then its usages.

    \b
    Examples:
      kartoteka symbol QuerySet.filter
      kartoteka symbol load_settings --kind call
    """
    most = None if flags["as_json"] else _LARGEST_PAGE
    possible: list[str | None] = []

    def layout(data: layouts.Data, printer: Printer, here: layouts.Paths) -> Iterator[str]:
        possible.append(layouts.first_possible(data, here))
        return layouts.usages(data, printer, here)

    def note() -> str | None:
        first = next(filter(None, possible), None)
        return first and f"From {first} on, the usages are only possible: they may be of another symbol."

    _ask("find_symbol_usages", layout, flags, note, symbol=name, kind=kind, depth=depth, max_results=most)


@click.command(cls=Command)
@click.argument("path", default=".", shell_complete=complete_path)
@click.option("--overview", is_flag=True, help="Print an overview of the whole project instead.")
@package_option
@url_option
@json_option
@_cursor_option
@colour_option
def outline(path: str, overview: bool, **flags: Any) -> None:
    """Print what a file defines, or a map of a folder.

    \b
    Examples:
      kartoteka outline src/app.py
      kartoteka outline src
      kartoteka outline --overview
    """
    if not overview:
        _ask("get_file_outline", layouts.outline, flags, path=path)
    elif path == ".":
        _ask("get_file_outline", layouts.overview, flags, path=None)
    else:
        raise click.UsageError("--overview is of the whole project. Leave the path out.")


def _ask(
    tool: str,
    layout: layouts.Layout,
    flags: dict[str, Any],
    note: Callable[[], str | None] = lambda: None,
    **arguments: Any,
) -> None:
    """Exits as `search` does: 0 if something was found, 1 if not, 2 on an error."""
    from server.cli.calling import data_of, opened

    printer, found = Printer(flags["color"]), False
    with opened(flags) as call:
        if "path" in arguments:
            arguments["path"] = None if arguments["path"] is None else call.place.from_root(arguments["path"])
        else:
            call.folder = call.place.folder
        if flags.get("globs"):
            arguments["file_glob"] = call.place.globs(flags["globs"])
        for envelope in call.pages(tool, arguments, flags.get("cursor")):
            data = data_of(envelope)
            lines = list(layout(call.result, printer, call.place.from_here))
            found = found or bool(lines) or "folds" in call.result
            if flags["as_json"]:
                print_json(envelope)
                break
            printer.print(lines)
        else:
            tell(note())
            tell(data.get("hint"))
            tell("From {name} {version}.".format(**data["package"]) if "package" in data else None)
            if call.folder and not found:
                tell(f"Only {call.folder}/ was searched. Run it in {call.settings.places[0]} to search all.")
    sys.exit(2 if call.incomplete else 0 if found else 1)
