"""Exact search for a terminal: every match, uncut, a batch at a time. And what a page of it shares."""

from collections.abc import Iterator, Sequence
from itertools import chain, groupby, islice
from operator import attrgetter

from indexer.api.requests import ExactQuery, StreamLines
from indexer.api.results import FileLines
from indexer.api.sizes import clipped
from indexer.engine.inquiry import Inquiry, chosen_by
from indexer.engine.probes import why_no_match
from indexer.search.exact.matcher import Matcher, Query
from indexer.search.exact.search import PAST_ANY_LINE, Hit, Search
from indexer.store.snapshot import File

_BATCH_LINES = 2000
_MOST_NAMED = 3

_Line = tuple[int, str, bool]  # its number, its text and whether it matches


def search_for(inquiry: Inquiry, asked: ExactQuery) -> Search:
    """A bad pattern is refused before any wait for the index."""
    query = Query(asked.query, asked.literal, asked.ignore_case, asked.whole_word, asked.multiline)
    matcher, globs = Matcher(query, inquiry.deadline), inquiry.globs(asked.globs)
    return Search(inquiry.snapshot(reads=chosen_by(globs)), matcher, globs)


def tell_unsearched(inquiry: Inquiry, search: Search) -> None:
    if lines := sorted(set(search.unsearched)):
        named = ", ".join(f"{clipped(path, 100)}:{line}" for path, line in lines[:_MOST_NAMED])
        more = f" and {len(lines) - _MOST_NAMED:,} more" * (len(lines) > _MOST_NAMED)
        gap = f"Not searched, as the regex is too slow there: {named}{more}. Simplify it to cover them."
        inquiry.incomplete = " ".join(filter(None, [inquiry.incomplete, gap]))


def stream_lines(inquiry: Inquiry, request: StreamLines) -> Iterator[FileLines]:
    search, found = search_for(inquiry, request), False
    if request.most == 0:
        return
    most = min(request.most or PAST_ANY_LINE, PAST_ANY_LINE)
    hits = search.hits(one_per_file=request.output == "files" or (most == 1 and not request.after))
    for file, own in groupby(hits, attrgetter("file")):
        found = True
        if request.output != "lines":
            count = sum(1 for _ in islice(own, 1 if request.output == "files" else most))
            yield FileLines(file=file.path, count=count, numbers=[], texts=[], spans=[])
        elif request.before or request.after:
            yield from _batches(search, request, file, _with_context(request, file, own, most))
        else:
            yield from _batches(
                search, request, file, ((hit.line, hit.text, True) for hit in islice(own, most))
            )
    tell_unsearched(inquiry, search)
    if not found:
        why_no_match(inquiry, search)


def _batches(search: Search, request: StreamLines, file: File, lines: Iterator[_Line]) -> Iterator[FileLines]:
    while batch := list(islice(lines, _BATCH_LINES)):
        numbers, texts, _ = zip(*batch, strict=True)
        spans = [
            (list(chain(*search.matcher.spans(text))) if request.spans else []) if matches else None
            for _, text, matches in batch
        ]
        yield FileLines(file=file.path, count=0, numbers=list(numbers), texts=list(texts), spans=spans)


def _with_context(request: StreamLines, file: File, hits: Iterator[Hit], most: int) -> Iterator[_Line]:
    numbers = [hit.line for hit in islice(hits, most)]
    # A match beyond `most` is still marked as one where it falls in the last match's context.
    matching = {*numbers, *(hit.line for hit in islice(hits, min(request.after, PAST_ANY_LINE)))}
    for first, last in _stretches(numbers, request.before, request.after):
        for number, text in enumerate(file.lines(first, min(last, file.line_count)), first):
            yield number, text, number in matching


def _stretches(numbers: Sequence[int], before: int, after: int) -> Iterator[tuple[int, int]]:
    """The first and last line of each run of matches and their context."""
    first, last = max(1, numbers[0] - before), numbers[0] + after
    for number in numbers:
        if number - before > last + 1:
            yield first, last
            first = number - before
        last = number + after
    yield first, last
