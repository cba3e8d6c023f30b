"""How much lies beyond a first page, and where. It must cost little beside the page."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from indexer.api import KartotekaError
from indexer.engine.inquiry import Inquiry
from indexer.engine.spread import spread_of
from indexer.search.exact.counting import Count, count
from indexer.search.exact.pattern.plan import ANYTHING
from indexer.search.exact.search import Hit, Search
from indexer.store.arrays import run_starts

# Of text that may match.
_COUNTED_BYTES = 2**20  # in more, going on would cost as much as the page did
_DENSE_BYTES = 2**18  # here any number of matches is counted
_MOST_HITS = 300
_MOST_PLACED = 3000  # files
_SECONDS = 1.0


def note_totals(inquiry: Inquiry, search: Search, hits: Iterator[Hit], *, of_lines: bool) -> bool:
    """`hits` repeats the page's, and goes on with its scan. False if there is no quick total or bound."""
    size, paths = _candidates(search)
    search.matcher.deadline = inquiry.deadline.sooner(_SECONDS)
    with suppress(KartotekaError):
        total = _total(search, hits, size) if len(paths) <= _MOST_PLACED else None
        if total and not search.unsearched:
            _note(inquiry, total.lines * of_lines, total.files)
            return True
    if search.matcher.plan == ANYTHING:
        return False
    if len(paths) > _MOST_PLACED:
        inquiry.note("very_many_files", _MOST_PLACED)
    else:
        inquiry.note("possible_files", len(paths), spread_of(paths))
    return True


def _total(search: Search, hits: Iterator[Hit], size: int) -> Count | None:
    if size <= _COUNTED_BYTES and len(seen := list(islice(hits, _MOST_HITS + 1))) <= _MOST_HITS:
        return Count(len(seen), [file.path for file in {hit.file for hit in seen}])
    return count(search) if size <= _DENSE_BYTES or search.snapshot.is_small else None


def _note(inquiry: Inquiry, lines: int, files: list[str]) -> None:
    if not lines:
        inquiry.note("total_files", len(files), spread_of(files))
    elif len(files) == 1:
        inquiry.note("total_in_file", lines)
    else:
        inquiry.note("totals", lines, len(files), spread_of(files))


def _candidates(search: Search) -> tuple[int, list[str]]:
    """The bytes that may match, and their files, until those are too many to place."""
    size, paths = 0, list[str]()
    for view in search.snapshot.views:
        if len(paths) <= _MOST_PLACED and len(blocks := search.indexed_blocks(view)):
            offsets, numbers = view.files.arrays["block_offsets"], view.files.block_files[blocks]
            size += int((offsets[blocks + 1] - offsets[blocks]).sum())
            paths += map(view.paths.__getitem__, numbers[run_starts(numbers)][: _MOST_PLACED + 1].tolist())
    return size, paths
