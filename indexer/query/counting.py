"""Counting matching lines and files on all cores, without building the lines."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from indexer.query.candidates import runs_of
from indexer.query.matcher import Matcher, Run
from indexer.query.pattern.engine import Scan, compile_scan
from indexer.query.pattern.needles import Needles
from indexer.query.search import Search, grouped
from indexer.query.threads import ahead
from indexer.store.arrays import Array, Mask, run_starts
from indexer.store.files import Files

# A call into RE2 costs as much as scanning a kilobyte. So where matches lie closer than that, one
# call steps over a stride of matching lines, and the rest is counted in ever shorter strides.
_SPARSE_HITS = 8
_DENSE_BYTES = 1024
_STRIDES = (32, 4, 1)
_CASE_BIT = 0x20


class Count(NamedTuple):
    lines: int
    files: int


def count(search: Search) -> Count:
    if search.matcher.query.multiline:
        hits = [hit.file for hit in search.hits()]
        return Count(len(hits), len(set(hits)))
    counter = _Counter(search.matcher)
    lines = files = 0
    for shard in search.snapshot.shards:
        groups = grouped(runs_of(shard.files, search.blocks(shard)))
        numbers: set[int] = set()
        for found, where in ahead(partial(counter.in_runs, shard.files), groups):
            lines += found
            numbers.update(where)
        files += len(numbers)
    return Count(lines, files)


class _Counter:
    def __init__(self, matcher: Matcher) -> None:
        self._matcher = matcher

    def in_runs(self, files: Files, runs: list[Run]) -> tuple[int, list[int]]:
        """The number of matching lines, and the files that hold them."""
        self._matcher.deadline.check()
        counts = []
        for ascii_only in (True, False):
            needles, alike = (
                self._matcher.needles(ascii_only),
                [run for run in runs if run.ascii == ascii_only],
            )
            if alike and needles and needles.exact:
                counts.append(_count_needles(files, alike, needles))
            else:
                counts += [self._in_run(files, run) for run in alike]
        return sum(lines for lines, _ in counts), [number for _, numbers in counts for number in numbers]

    def _in_run(self, files: Files, run: Run) -> tuple[int, list[int]]:
        lines = self._matcher.lines(files.text, run)
        ends = [end for _, end in islice(lines, _SPARSE_HITS)]
        dense = len(ends) == _SPARSE_HITS and ends[-1] - ends[0] < _SPARSE_HITS * _DENSE_BYTES
        if dense and run.ascii and self._strides:
            rest = run._replace(start=ends[-1] + 1)
            return len(ends) + self._stride(files, rest), [*_files_at(files, ends), *self._files(files, rest)]
        ends += [end for _, end in lines]
        return len(ends), _files_at(files, ends)

    @cached_property
    def _strides(self) -> list[tuple[int, Scan]]:
        form = self._matcher.ascii_form
        scans = [(n, compile_scan(rf"(?:(?s:.*?){form.source}.*\n){{{n}}}", anchored=True)) for n in _STRIDES]
        return [(n, scan) for n, scan in scans if scan] if form.exact else []

    def _stride(self, files: Files, run: Run) -> int:
        text, position, lines = files.text, run.start, 0
        for length, scan in self._strides:
            while (end := scan(text, position, run.end)[0][1]) >= 0:
                position, lines = end, lines + length
        return lines

    def _files(self, files: Files, run: Run) -> Iterator[int]:
        while first := next(self._matcher.lines(files.text, run), None):
            number = bisect_right(files.offsets, first[0]) - 1
            yield number
            run = run._replace(start=files.offsets[number + 1])


def _files_at(files: Files, places: list[int]) -> list[int]:
    return [bisect_right(files.offsets, place) - 1 for place in places]


def _places(text: Array, needle: bytes, folded: bool) -> Array:
    """Where a needle starts: its two ends are compared everywhere, and the rest only where they agree."""

    def equal(view: Array, byte: int) -> Mask:
        same: Mask = (view | _CASE_BIT if folded and bytes([byte]).isalpha() else view) == byte
        return same

    last = len(needle) - 1
    places = np.flatnonzero(
        equal(text[: max(0, len(text) - last)], needle[0]) & equal(text[last:], needle[last])
    )
    for index in range(1, last):
        places = places.compress(equal(text[index:].take(places), needle[index]))
    return places


def _count_needles(files: Files, runs: list[Run], needles: Needles) -> tuple[int, list[int]]:
    whole = np.frombuffer(files.text, np.uint8)
    text = np.concatenate([whole[run.start : run.end] for run in runs])
    places = np.sort(np.concatenate([_places(text, needle, needles.folded) for needle in needles.texts]))
    if not len(places):
        return 0, []
    lines = np.flatnonzero(text == ord("\n")).searchsorted(places)
    # Back from places in the joined runs to places in the segment.
    joined_ends = np.cumsum([run.end - run.start for run in runs])
    places += (np.array([run.end for run in runs]) - joined_ends)[joined_ends.searchsorted(places, "right")]
    numbers = files.arrays["offsets"].searchsorted(places.astype(np.uint32), "right") - 1
    return int(np.count_nonzero(run_starts(lines))), numbers[run_starts(numbers)].tolist()
