"""The state of an index as a table for people."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from indexer.api.requests import MeasureIndex
from server.call import Call
from server.cli.terminal import Printer, for_people, harmless

Row = tuple[str, str]


def status_rows(status: Mapping[str, Any]) -> Iterator[Row]:
    """From the data of `index_status`."""
    yield from (("Root", root) for root in status["roots"])
    yield "State", status["state"]
    yield "Role", status["role"]
    yield "Files", f"{status['files']:,}"
    skipped = [f"{number:,} {reason.replace('_', ' ')}" for reason, number in status["skipped"].items()]
    yield "Skipped", ", ".join(skipped) or "none"
    yield from (("Problem", for_people(problem)) for problem in status["problems"])
    if "hint" in status:
        yield "Note", for_people(status["hint"])


def index_rows(call: Call) -> list[Row]:
    call.engine.save()  # so that the size is the saved index's
    folders = call.ask(MeasureIndex())["folders"]
    return [("Index", f"{folder} ({size / 2**20:.1f} MB)") for folder, size in folders.items()]


def table(printer: Printer, rows: Sequence[Row]) -> list[str]:
    width = max(len(label) for label, _ in rows)
    return [
        f"{printer.paint('fault' if label == 'Problem' else 'strong', label.ljust(width))}  {harmless(value)}"
        for label, value in rows
    ]
