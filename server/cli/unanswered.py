"""`kartoteka docs --unanswered`: what was asked of the documents in vain."""

import sys
from typing import Any

from indexer.api.requests import GatherContext
from server.cli.calling import opened
from server.cli.terminal import Printer, harmless, print_json, tell
from server.tools.answers import ROOM
from server.tools.docs import LEAST_CHARS
from server.unanswered import unanswered_in

ASKED_AGAIN = 200  # of the most asked; each costs a search


def list_unanswered(flags: dict[str, Any]) -> None:
    """Exits with 0 if there are any, and with 1 if not."""
    with opened(flags) as call:
        log_file, root = call.settings.log_file, call.settings.places[0]
        rows = [
            {
                **row,
                "answered_now": None if place >= ASKED_AGAIN else call.ask(_again(row["question"]))["found"],
            }
            for place, row in enumerate(unanswered_in(log_file, root))
        ]
        if flags["as_json"]:
            print_json({"status": "success", "data": {"questions": rows}, "error": None})
        elif rows:
            printer = Printer(flags["color"])
            printer.print(_line(row, printer) for row in rows)
        else:
            tell(f"{log_file} lists no question about {root}. Give the server's --root and --log-file.")
    sys.exit(0 if rows else 1)


def _again(question: str) -> GatherContext:
    return GatherContext(question, None, LEAST_CHARS, ROOM)


def _line(row: dict[str, Any], printer: Printer) -> str:
    mark = printer.paint("faint", "[answered now] " * bool(row["answered_now"]))
    return (
        f"{row['count']:>4}  {printer.paint('faint', row['last_asked'])}  {mark}{harmless(row['question'])}"
    )
