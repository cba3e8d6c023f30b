"""Running an exact search for a command, and printing what it finds."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import cast

import click

from indexer.api.requests import Report, StreamLines
from server.cli.calling import CommandCall, data_of
from server.cli.ripgrep.flags import Choices
from server.cli.ripgrep.layout import Layout
from server.cli.terminal import Printer, print_json, tell
from server.tools.wording import hint_of

_OF_TYPES = {"glob_matches_nothing": "no_file_of_type", "outside_glob": "in_other_types"}
_WRITE_EVERY = 0.005  # seconds; a write for each file would cost more than finding its lines


def print_envelope(call: CommandCall, choices: Choices, request: StreamLines, cursor: str | None) -> int:
    """One page, as an agent would get it. Gives the exit status."""
    if unfit := _unfit_for_json(choices, request):
        raise click.UsageError(
            f"--json prints the search tool's envelope, which has no {unfit}. Leave one out."
        )
    call.paths = request.within
    envelope = call.envelope(
        "search_project_files" if request.literal else "search_in_files",
        query=request.query,
        file_glob=[*request.names, *(request.globs or ())],
        max_results=request.most,
        ignore_case=request.ignore_case,
        whole_word=request.whole_word,
        multiline=request.multiline,
        before=request.before,
        after=request.after,
        output=request.report,
        cursor=cursor,
    )
    data_of(envelope)
    print_json(envelope)
    return 2 if call.incomplete else 0 if call.result["results_count"] else 1


def _unfit_for_json(choices: Choices, request: StreamLines) -> str:
    given = {
        "-v": request.invert,
        "-o": choices.only_matching,
        "-r": choices.replacement is not None,
        "-q": request.quiet,
        "-d": request.depth is not None,
        "--sort": request.order != "index",
        "--column": choices.column or choices.vimgrep,
        "--stats": choices.stats,
        "--passthru or --include-zero": request.every_file,
        "--files": request.report == "names",
        "--files-without-match": request.report == "without",
        "--count-matches": request.report == "matches",
    }
    return next((flag for flag, is_given in given.items() if is_given), "")


def print_matches(call: CommandCall, choices: Choices, request: StreamLines, printer: Printer) -> int:
    """All the matches, as they come. Gives the exit status."""
    layout, found = Layout(choices, request, printer), False
    with _gathering(printer, 0 if choices.line_buffered or printer.coloured else _WRITE_EVERY) as write:
        for batch in call.stream(request):
            found = found or not request.every_file or bool(batch["count"]) or not all(batch["context"])
            if not request.quiet:
                write(layout.text_of(batch, call.place.from_here(batch["file"])))
    findings = dict(call.findings)
    [faults] = cast(list[list[str]], findings.pop("bad_paths", [[]]))
    if request.names and not request.globs:
        findings = {_OF_TYPES.get(name, name): details for name, details in findings.items()}
    # Ripgrep's status. For -g alone, 1 is promised.
    no_file = findings.keys() & {"no_file_of_type", "glob_matches_nothing"} and not choices.paths
    failed = faults or (no_file and (choices.types or choices.iglobs) and request.report != "names")
    if choices.stats and request.report != "names":
        printer.print(_statistics(call, request))
    for message in [*faults, hint_of(findings)] if choices.messages else ():
        tell(message)
    return 0 if found and request.quiet else 2 if failed or call.incomplete else 0 if found else 1


@contextmanager
def _gathering(printer: Printer, seconds: float) -> Iterator[Callable[[str], None]]:
    """Texts that follow a write within these seconds go out together, with the next one or at the end."""
    waiting: list[str] = []
    due = 0.0

    def write(text: str) -> None:
        nonlocal due
        waiting.append(text)
        if time.monotonic() >= due:
            gathered = "".join(waiting)
            waiting.clear()
            printer.write(gathered)
            due = time.monotonic() + seconds

    yield write
    # Not after Ctrl-C or a closed pipe: that write could wait for ever.
    printer.write("".join(waiting))


def _statistics(call: CommandCall, request: StreamLines) -> list[str]:
    """Ripgrep's, without those of bytes and time."""

    def counts(report: Report) -> list[int]:
        counting = replace(request, report=report, every_file=True, quiet=False, replacement=None)
        return [batch["count"] for batch in call.stream(counting)]

    lines = counts("count")
    return [
        "",
        f"{sum(counts('matches'))} matches",
        f"{sum(lines)} matched lines",
        f"{sum(map(bool, lines))} files contained matches",
        f"{len(lines)} files searched",
    ]
