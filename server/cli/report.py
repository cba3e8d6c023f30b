"""The state of an index as a table for people."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from indexer.api.requests import MeasureIndex
from server.call import Call
from server.cli.terminal import Printer, for_people, harmless

Row = tuple[str, str]


def print_report(
    call: Call | None, printer: Printer, status: Mapping[str, Any], more: Sequence[Row] = ()
) -> None:
    """`status` is the data of `index_status`. With a call, the index's folders are told too."""
    rows = [*_rows(status), *(_folders(call) if call else ()), *more]
    width = max(len(label) for label, _ in rows)
    printer.print(
        f"{printer.paint('fault' if label == 'Problem' else 'strong', label.ljust(width))}  {harmless(value)}"
        for label, value in rows
    )


def _rows(status: Mapping[str, Any]) -> Iterator[Row]:
    yield from (("Root", root) for root in status["roots"])
    yield "State", status["state"]
    yield "Role", status["role"]
    yield "Files", f"{status['files']:,}"
    skipped = [f"{number:,} {reason.replace('_', ' ')}" for reason, number in status["skipped"].items()]
    yield "Skipped", ", ".join(skipped) or "none"
    if own := status.get("embeddings"):
        yield "Embedded", f"{own['embedded']:,} of {own['passages']:,} passages, by {own['model']}"
    yield from (("Unread", f"{name}: {reason}") for name, reason in status.get("unread", {}).items())
    yield from (("Problem", for_people(problem)) for problem in status["problems"])
    if "hint" in status:
        yield "Note", for_people(status["hint"])


def _folders(call: Call) -> Iterator[Row]:
    call.engine.save()  # so that the size is the saved index's
    for folder, size in call.ask(MeasureIndex())["folders"].items():
        yield "Index", f"{folder} ({size / 2**20:.1f} MB)"
