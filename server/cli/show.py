"""`kartoteka show`."""

import re
import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from indexer.api import KartotekaError
from indexer.api.requests import LONGEST_SYMBOL, ReadSnippet
from indexer.api.results import Snippet
from server.cli.options import (
    Command,
    as_text,
    colour_option,
    complete_path,
    json_option,
    package_option,
    url_option,
)
from server.cli.terminal import Printer, harmless, print_json, tell

if TYPE_CHECKING:
    from server.cli.calling import CommandCall

# Names take many forms, such as `A::~A` and `my-task`. None has a folder or a line's number.
_NAME = re.compile(r"(?!\.)(?:::|(?!\(\d|#L\d)[^\s/:])+")
_FILE_NAME = re.compile(r"(?<![^.])[^A-Z.][^.]*\.[a-z]{1,4}(?:$|::)")
_NO_LIMIT = 2**40  # characters

_Meaning = tuple[str | None, str | None]  # a path and a symbol


@click.command(cls=Command)
@click.argument("what", metavar="SYMBOL|PATH[:LINES]", type=as_text, shell_complete=complete_path)
@package_option
@url_option
@json_option
@colour_option
def show(what: str, **flags: Any) -> None:
    """Print a definition, a file or some of its lines.

    PATH:LINE, or a frame of a stack trace, gives the definition around that line.

    \b
    Examples:
      kartoteka show QuerySet.filter
      kartoteka show src/app.py:10-40
      kartoteka show src/app.py::main
      kartoteka show 'File "/srv/src/app.py", line 25, in main'
    """
    from server.cli.calling import opened
    from server.tools.wording import hint_of

    with opened(flags) as call:
        errors = []
        for path, symbol in _meanings(what, call):
            try:
                _print(call, path, symbol, flags)
                break
            except KartotekaError as error:
                errors.append((error, symbol))
        else:
            likeliest, symbol = max(reversed(errors), key=lambda failure: _aptness(what, *failure))
            if flags["as_json"] or not symbol or likeliest.code != "not_found":
                raise likeliest
            tell(likeliest.message)
            sys.exit(1)
        tell(None if flags["as_json"] else hint_of(call.findings))
    sys.exit(2 if call.incomplete else 0)


def _meanings(what: str, call: "CommandCall") -> list[_Meaning]:
    """The likeliest first: in the current folder before elsewhere, and with a dot a file before a name."""
    folder = call.place.folder
    paths: list[_Meaning] = [(path, None) for path in dict.fromkeys([call.place.from_root(what), what])]
    if len(what) > LONGEST_SYMBOL or not _NAME.fullmatch(what):
        return paths
    symbols: list[_Meaning] = [(within, what) for within in dict.fromkeys([folder or None, None])]
    return [*paths, *symbols] if "." in what else [*symbols, *paths]


def _aptness(what: str, error: KartotekaError, symbol: str | None) -> tuple[bool, bool]:
    """A file that is there but not indexed was meant. Else `Cart.total` is a name, `cart.py` a file."""
    is_file = bool(_FILE_NAME.search(what))
    return error.code == "not_indexed", is_file != bool(symbol)


def _print(call: "CommandCall", path: str | None, symbol: str | None, flags: dict[str, Any]) -> None:
    from server.cli.calling import data_of

    if flags["as_json"]:
        data_of(envelope := call.envelope("read_file_snippet", path=path, symbol=symbol))
        print_json(envelope)
        return
    # For a line that is in no definition, only the compact answer has the lines on both sides.
    call.settings, call.full = replace(call.settings, compact=True), False
    snippet = call.ask(ReadSnippet(path, 1, None, symbol, _NO_LIMIT, _NO_LIMIT))
    printer = Printer(flags["color"])
    printer.print(_numbered(snippet, printer, call.place.from_here(snippet["file"])))


def _numbered(snippet: Snippet, printer: Printer, path: str) -> list[str]:
    """In the layout of `search --heading`."""
    numbers = range(snippet["start_line"], snippet["end_line"] + 1)
    lines = zip(numbers, snippet["content"].split("\n"), strict=False)
    return [
        printer.paint("path", path),
        *(f"{printer.paint('number', n)}:{harmless(text)}" for n, text in lines),
    ]
