"""The output of exact search, in ripgrep's layout."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, islice
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from indexer.search.exact.matcher import Matcher, Query
from indexer.search.exact.search import PAST_ANY_LINE, Hit, Search
from indexer.store.snapshot import File
from indexer.text.globs import Globs
from server.cli.calling import CommandCall, data_of
from server.cli.place import Place
from server.cli.terminal import Printer, harmless, print_json, tell


class Layout(NamedTuple):
    output: Literal["lines", "files", "count"]
    before: int
    after: int
    most: int | None  # matching lines of one file


def layout_of(flags: Mapping[str, Any]) -> Layout:
    before, after = (
        flags["context"] if flags[side] is None else flags[side]
        for side in ("before_context", "after_context")
    )
    if flags["files_with_matches"] or flags["count"]:
        return Layout("count" if flags["count"] else "files", 0, 0, flags["max_count"])
    return Layout("lines", before, after, flags["max_count"])


def print_envelope(
    call: CommandCall, query: Query, globs: Sequence[str], layout: Layout, cursor: str | None
) -> bool:
    """One page, as an agent would get it. True if it holds a match."""
    envelope = call.envelope(
        "search_project_files" if query.literal else "search_in_files",
        query=query.text,
        file_glob=list(globs),
        max_results=layout.most,
        ignore_case=query.ignore_case,
        whole_word=query.whole_word,
        multiline=query.multiline,
        context=max(layout.before, layout.after),
        output=layout.output,
        cursor=cursor,
    )
    found = data_of(envelope)["results_count"]
    print_json(envelope)
    return bool(found)


def print_matches(
    call: CommandCall, matcher: Matcher, globs: Sequence[str], layout: Layout, place: Place, printer: Printer
) -> bool:
    """All the matches, a file at a time. True if there was any."""
    if layout.most == 0:
        return False
    search = Search(call.snapshot(), matcher, Globs(globs) if globs else None)
    hits = search.hits(one_per_file=layout.output == "files" or (layout.most == 1 and not layout.after))
    lines = _Lines(matcher, layout, printer)
    found = False
    for file, own in groupby(hits, attrgetter("file")):
        printer.print(lines.of(file, place.from_here(file.path), own))
        found = True
    if not found:
        from server.tools.hints import why_no_match

        tell(why_no_match(search))
    return found


class _Lines:
    def __init__(self, matcher: Matcher, layout: Layout, printer: Printer) -> None:
        self._matcher, self._layout, self._printer = matcher, layout, printer
        self._most = min(layout.most or PAST_ANY_LINE, PAST_ANY_LINE)
        self._separator: list[str] = []  # none before the first group

    def of(self, file: File, path: str, hits: Iterator[Hit]) -> Iterable[str]:
        name = self._printer.paint("path", path)
        if self._layout.output == "files":
            return [name]
        if self._layout.output == "count":
            return [f"{name}:{sum(1 for _ in islice(hits, self._most))}"]
        if self._layout.before or self._layout.after:
            return self._with_context(file, name, hits)
        return [self._match(name, hit.line, hit.text) for hit in islice(hits, self._most)]

    def _with_context(self, file: File, name: str, hits: Iterator[Hit]) -> Iterator[str]:
        numbers = [hit.line for hit in islice(hits, self._most)]
        # A match beyond -m is still marked as one where it falls in the last match's context.
        matching = {*numbers, *(hit.line for hit in islice(hits, min(self._layout.after, PAST_ANY_LINE)))}
        for first, last in _stretches(numbers, self._layout):
            yield from self._separator
            self._separator = ["--"]
            for number, text in enumerate(file.lines(first, min(last, file.line_count)), first):
                if number in matching:
                    yield self._match(name, number, text)
                else:
                    yield f"{name}-{self._printer.paint('number', number)}-{harmless(text)}"

    def _match(self, name: str, number: int, text: str) -> str:
        if not self._printer.coloured:
            return f"{name}:{number}:{harmless(text)}"
        return f"{name}:{self._printer.paint('number', number)}:{''.join(self._highlighted(text))}"

    def _highlighted(self, text: str) -> Iterator[str]:
        done = position = 0
        while position < len(text) and (match := self._matcher.search(text, position)):
            yield harmless(text[done : match.start()]) + self._printer.paint("match", match[0])
            done = match.end()
            position = done + (not match[0])
        yield harmless(text[done:])


def _stretches(numbers: Sequence[int], layout: Layout) -> Iterator[tuple[int, int]]:
    """The first and last line of each run of matches and their context."""
    first, last = max(1, numbers[0] - layout.before), numbers[0] + layout.after
    for number in numbers:
        if number - layout.before > last + 1:
            yield first, last
            first = number - layout.before
        last = number + layout.after
    yield first, last
