"""Writing for people: colour where it is wanted, and no control character that came from a file."""

import json
import re
from collections.abc import Iterable

from server.console import console

# A pipe often ends at a terminal too, so these are never passed on. A tab and a form feed do no harm.
_CONTROLS = re.compile("[\x00-\x08\x0a\x0b\x0d-\x1f\x7f-\x9f\ud800-\udfff]")
_LEFT_BY_JSON = re.compile("[\x7f-\x9f\ud800-\udfff]")
_STYLES = {"path": "35", "number": "32", "match": "1;31", "strong": "1", "faint": "2", "fault": "31"}

# Hints and errors are worded for agents, who know tools and arguments where people know flags.
_FOR_PEOPLE = {
    "with search_project_files (-F on the command line)": "with -F",
    "(search_project_files)": "(-F)",
    "(search_in_files)": "(without -F)",
    "(ignore_case)": "(-i)",
    "set multiline": "add -U",
    " Find its path with list_project_files.": "",
    " List its files with list_project_files.": "",
    ", such as those that list_project_files returns": "",
    "with file_glob": "with -g",
    "search_project_files": "`kartoteka search -F`",
    "search_in_files": "`kartoteka search`",
    "search_code": "`kartoteka find`",
    "find_symbol_usages": "`kartoteka symbol`",
    "read_file_snippet": "`kartoteka show`",
    "get_file_outline": "`kartoteka outline`",
    "get_doc_context": "`kartoteka docs`",
    "index_status": "`kartoteka status`",
}


def harmless(text: str) -> str:
    """One line, with each control character spelt out as in a Python string."""
    return text if text.isprintable() else _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


class Printer:
    """Standard output. Lines given to it are already harmless or painted."""

    def __init__(self, when: str = "auto") -> None:
        environment = console().environment
        wanted = not environment.get("NO_COLOR") and environment.get("TERM") != "dumb"
        self.coloured = when == "always" or (when == "auto" and wanted and console().is_terminal())

    def paint(self, style: str, text: object) -> str:
        plain = harmless(str(text))
        return f"\x1b[{_STYLES[style]}m{plain}\x1b[0m" if self.coloured and plain else plain

    def place(self, path: str, line: int) -> str:
        return f"{self.paint('path', path)}:{self.paint('number', line)}"

    def print(self, lines: Iterable[str]) -> None:
        self.write("".join(line + "\n" for line in lines))

    def write(self, text: str) -> None:
        console().write(text)


def print_json(value: object) -> None:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    console().write(_LEFT_BY_JSON.sub(lambda match: json.dumps(match[0])[1:-1], text) + "\n")


def for_people(message: str) -> str:
    for wording, plain in _FOR_PEOPLE.items():
        message = message.replace(wording, plain)
    return harmless(message)


def tell(message: str | None) -> None:
    """A hint, a warning or an error. It goes to stderr, so that a pipe gets only results."""
    if message:
        console().write(f"kartoteka: {for_people(message)}\n", err=True)
