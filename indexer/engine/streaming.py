"""Exact search for a terminal: every match, uncut, a batch at a time."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, filterfalse, groupby, islice
from operator import itemgetter

from indexer.api.requests import StreamLines
from indexer.api.results import FileLines
from indexer.engine.exact import matcher_for, tell_unsearched
from indexer.engine.inquiry import Inquiry
from indexer.engine.probes import why_no_file, why_no_match
from indexer.engine.selecting import Selection
from indexer.search.exact.multiline import files_of
from indexer.search.exact.search import PAST_ANY_LINE, Search
from indexer.search.exact.spans import Marker
from indexer.search.exact.sweeping import Swept, can_sweep, sweep
from indexer.store.snapshot import File

_BATCH_LINES = 2000
_FILE, _LINE = itemgetter(0), itemgetter(1, 2)  # of a `Hit`

_Line = tuple[int, str]


def stream_lines(inquiry: Inquiry, request: StreamLines) -> Iterator[FileLines]:
    matcher = matcher_for(inquiry, request)
    marker = Marker(matcher, request.replacement)
    if request.most == 0:
        return
    selection, found = Selection(inquiry, request), False
    search = Search(selection.snapshot, matcher, selection.globs)
    for batch in islice(_Stream(request, selection, search, marker).batches(), 1 if request.quiet else None):
        found = True
        yield batch
    search.unsearched += marker.unsearched
    tell_unsearched(inquiry, search)
    if selection.faults:
        inquiry.note("bad_paths", selection.faults)
    if found or request.quiet or selection.is_void:
        return
    if request.invert or request.report in ("names", "without"):
        why_no_file(inquiry, search.snapshot, search.globs)
    else:
        why_no_match(inquiry, search)


class _Stream:
    def __init__(self, request: StreamLines, selection: Selection, search: Search, marker: Marker) -> None:
        self._request, self._selection, self._search, self._marker = request, selection, search, marker
        self._most = min(request.most or PAST_ANY_LINE, PAST_ANY_LINE)

    def batches(self) -> Iterator[FileLines]:
        request = self._request
        if request.report == "names":
            yield from (_counted(file, 0) for file in self._selection.files(textless=True))
            return
        for file, matching in self._by_file():
            lines = self._others(file, matching) if request.invert else matching
            if request.report == "lines":
                yield from self._listed(file, lines)
                continue
            count = self._count(file, islice(lines, 1 if self._needs_one else self._most))
            if not count if request.report == "without" else count or request.every_file:
                yield _counted(file, count)

    @property
    def _needs_one(self) -> bool:
        return self._request.report in ("files", "without")

    def _by_file(self) -> Iterable[tuple[File, Iterator[_Line]]]:
        """The files that may be reported, each with its matching lines."""
        request, search = self._request, self._search
        if request.invert or request.every_file or request.report == "without":
            files = self._selection.files()
        elif request.order != "index":
            candidates = (files_of(view, search.blocks(view)) for view in search.snapshot.views)
            files = self._selection.ordered(candidates)
        else:
            first_only = self._needs_one or (self._most == 1 and not request.after)
            if first_only or request.quiet or not can_sweep(search):
                hits = groupby(search.hits(one_per_file=first_only), _FILE)
                return ((file, map(_LINE, own)) for file, own in hits)
            return (
                (file, chain.from_iterable(map(_lines_of, own)))
                for file, own in groupby(sweep(search), _FILE)
            )
        return ((file, map(_LINE, search.hits_in(file))) for file in files)

    def _others(self, file: File, lines: Iterator[_Line]) -> Iterator[_Line]:
        matching = {number for number, _ in lines}
        return filterfalse(lambda line: line[0] in matching, self._between(file, 1, file.line_count))

    def _count(self, file: File, lines: Iterator[_Line]) -> int:
        if self._request.report != "matches":
            return sum(1 for _ in lines)
        batches = self._batches(file, lines, None, spans=True)
        return sum(len(spans) // 2 for batch in batches for spans in batch["spans"])

    def _listed(self, file: File, lines: Iterator[_Line]) -> Iterator[FileLines]:
        request = self._request
        if not (request.before or request.after or request.every_file):
            return self._batches(file, islice(lines, self._most), None, spans=request.spans)
        numbers = [number for number, _ in islice(lines, self._most)]
        # A match beyond `most` is still marked as one where it falls in the last match's context.
        chosen = {*numbers, *(number for number, _ in islice(lines, min(request.after, PAST_ANY_LINE)))}
        stretches = [(1, file.line_count)] if request.every_file else _stretches(numbers, request)
        shown = chain.from_iterable(self._between(file, first, last) for first, last in stretches)
        return self._batches(file, shown, chosen, spans=request.spans)

    def _between(self, file: File, first: int, last: int) -> Iterator[_Line]:
        last = min(last, file.line_count)
        for start in range(first, last + 1, _BATCH_LINES):
            self._search.matcher.deadline.check()
            yield from enumerate(file.lines(start, min(last, start + _BATCH_LINES - 1)), start)

    def _batches(
        self, file: File, lines: Iterator[_Line], chosen: set[int] | None, *, spans: bool
    ) -> Iterator[FileLines]:
        """Lines that are not `chosen` are context. A match across lines must not be split between batches."""
        invert, across = self._request.invert, spans and self._search.matcher.multiline
        while batch := list(islice(lines, None if across and not invert else _BATCH_LINES)):
            numbers, texts = map(list, zip(*batch, strict=True))
            found: list[list[int]] = []
            if spans and across and not invert:
                numbers, texts, found = self._marker.across_lines(file, numbers, texts, chosen)
            elif spans:
                matching = [(chosen is None or number in chosen) != invert for number in numbers]
                texts, found = self._marker.in_lines(file, numbers, texts, matching)
            context = [] if chosen is None else [number not in chosen for number in numbers]
            yield FileLines(
                file=file.path, count=0, numbers=numbers, texts=texts, context=context, spans=found
            )


def _lines_of(swept: Swept) -> Iterator[_Line]:
    return zip(swept.numbers, swept.texts, strict=True)


def _counted(file: File, count: int) -> FileLines:
    return FileLines(file=file.path, count=count, numbers=[], texts=[], context=[], spans=[])


def _stretches(numbers: Sequence[int], request: StreamLines) -> list[tuple[int, int]]:
    """The first and last line of each run of matches and their context."""
    stretches: list[tuple[int, int]] = []
    for number in numbers:
        first = max(1, number - request.before)
        if stretches and first <= stretches[-1][1] + 1:
            first = stretches.pop()[0]
        stretches.append((first, number + request.after))
    return stretches
