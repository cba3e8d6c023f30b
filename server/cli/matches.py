"""The output of exact search, in ripgrep's layout."""

from collections.abc import Iterator
from itertools import cycle, pairwise

from indexer.api.requests import StreamLines
from indexer.api.results import FileLines
from server.cli.calling import CommandCall, data_of
from server.cli.terminal import Printer, harmless, print_json, tell
from server.tools.wording import hint_of


def print_envelope(call: CommandCall, request: StreamLines, cursor: str | None) -> bool:
    """One page, as an agent would get it. True if it holds a match."""
    envelope = call.envelope(
        "search_project_files" if request.literal else "search_in_files",
        query=request.query,
        file_glob=request.globs,
        max_results=request.most,
        ignore_case=request.ignore_case,
        whole_word=request.whole_word,
        multiline=request.multiline,
        before=request.before,
        after=request.after,
        output=request.output,
        cursor=cursor,
    )
    data_of(envelope)
    print_json(envelope)
    return bool(call.result["results_count"])


def print_matches(call: CommandCall, request: StreamLines, printer: Printer) -> bool:
    """All the matches, as they come. True if there was any."""
    last = None  # the file and number of the last line
    for batch in call.stream(request):
        name = printer.paint("path", call.place.from_here(batch["file"]))
        if request.output != "lines":
            printer.print([f"{name}:{batch['count']}" if request.output == "count" else name])
        else:
            printer.print(_lines(batch, name, printer, last, separated=bool(request.before or request.after)))
        last = batch["file"], max(batch["numbers"], default=0)
    tell(hint_of(call.findings))
    return last is not None


def _lines(
    batch: FileLines, name: str, printer: Printer, last: tuple[str, int] | None, *, separated: bool
) -> Iterator[str]:
    for number, text, spans in zip(batch["numbers"], batch["texts"], batch["spans"], strict=True):
        if separated:
            yield from ["--"] * (last not in (None, (batch["file"], number - 1)))
            last = batch["file"], number
        mark = "-" if spans is None else ":"
        if printer.coloured:
            yield f"{name}{mark}{printer.paint('number', number)}{mark}{_painted(printer, text, spans or [])}"
        else:
            yield f"{name}{mark}{number}{mark}{harmless(text)}"


def _painted(printer: Printer, text: str, spans: list[int]) -> str:
    parts = zip(pairwise([0, *spans, len(text)]), cycle((False, True)))
    return "".join(
        printer.paint("match", text[a:b]) if matches else harmless(text[a:b]) for (a, b), matches in parts
    )
