"""Counting matching lines and files on all cores, without building the lines."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, partial
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from indexer.search.exact.boundaries import BEYOND_ASCII, BYTE_KINDS, stands_alone
from indexer.search.exact.candidates import Run, runs_of
from indexer.search.exact.matcher import Matcher
from indexer.search.exact.multiline import files_of, line_ranges
from indexer.search.exact.pattern.needles import Needles, needles_of
from indexer.search.exact.pattern.relaxing import Relaxed, Scan, compile_scan, within_plane
from indexer.search.exact.search import Search
from indexer.search.exact.threads import ahead
from indexer.store.arrays import Array, Mask, run_starts
from indexer.store.files import Files
from indexer.store.snapshot import SegmentView

# A call into RE2 costs as much as scanning a kilobyte. So where matches lie closer than that, one
# call steps over a whole stride of matching lines.
_STRIDES = (1, 8, 64)
_DENSE_BYTES = 768  # for each line of a stride
_CASE_BIT = 0x20
_BYTE_KINDS = np.array(BYTE_KINDS, np.uint8)

Tally = tuple[int, list[int]]
"""A number of matching lines, and the numbers of the files that hold them."""


class Count(NamedTuple):
    lines: int
    files: list[str]  # their paths, in no fixed order


def count(search: Search) -> Count:
    counter = _Counter(search)
    lines, files = 0, list[str]()
    for view in search.snapshot.views:
        numbers: set[int] = set()
        for found, where in counter.in_view(view):
            lines += found
            numbers.update(where)
        files += map(view.paths.__getitem__, numbers)
    if not lines:
        search.refuse_if_unsearched()
    return Count(lines, files)


class _Counter:
    def __init__(self, search: Search) -> None:
        self._search, self._matcher = search, search.matcher
        self._strides = cache(_strides)

    def in_view(self, view: SegmentView) -> Iterator[Tally]:
        search, blocks = self._search, self._search.blocks(view)
        if not self._matcher.multiline:
            for tallies in ahead(partial(self._in_runs, view), runs_of(view.files, blocks)):
                yield from tallies
            return
        for file in files_of(view, blocks):
            if lines := sum(map(len, line_ranges(self._matcher, file, partial(search.give_up, file)))):
                yield lines, [file.number]

    def _in_runs(self, view: SegmentView, runs: list[Run]) -> list[Tally]:
        self._matcher.deadline.check()
        tallies, word = [], self._matcher.word
        for ascii_only in (True, False):
            needles = exact_needles(self._matcher, ascii_only)
            alike = [run for run in runs if run.ascii == ascii_only]
            if alike and needles and not alike[-1].is_huge:  # a huge run ends its group
                tallies.append(_count_needles(view.files, alike, needles, alone=word is not None))
            elif alike:
                tallies += self._scanned(view, alike)
        return tallies

    def _scanned(self, view: SegmentView, alike: list[Run]) -> Iterator[Tally]:
        matcher, files, give_up = self._matcher, view.files, partial(self._search.give_up_at, view)
        scans = self._strides(matcher.engines.form(alike[0].ascii))
        for run in alike:
            matcher.deadline.check()
            lines = matcher.lines(files.text, run, give_up)
            if not (first := next(lines, None)):  # a needle may rule the run out quickly
                continue
            if scans and not run.is_huge and (run.ascii or within_plane(files.text, run.start, run.end)):
                yield _stride(scans, files, run._replace(start=first[0]))
            else:
                ends = [first[1], *(end for _, end in lines)]
                yield len(ends), [bisect_right(files.offsets, end) - 1 for end in ends]


def _strides(form: Relaxed) -> list[Scan]:
    sources = [rf"(?:(?s:.*?){form.source}.*\n){{{length}}}" for length in _STRIDES if form.exact]
    return list(filter(None, takewhile(bool, (compile_scan(source, anchored=True) for source in sources))))


def _stride(scans: list[Scan], files: Files, run: Run) -> Tally:
    """Takes a longer stride after each short step, and a shorter one after each that fails.

    A long stride stays within one file, so that no file with a match is stepped over.
    """
    text, offsets = files.text, files.offsets
    position, lines, level, file_end = run.start, 0, 0, 0
    numbers: list[int] = []
    barred = [0] * len(scans) + [run.end]  # up to here, a stride of this level is known to fail
    while True:
        reach = position + _STRIDES[level] * _DENSE_BYTES
        limit = min(reach, file_end, run.end) if level else run.end
        end = scans[level](text, position, limit)[0][1]
        if end < 0 and not level:
            return lines, numbers
        if end < 0:
            barred[level] = limit
            level -= 1
            continue
        lines += _STRIDES[level]
        if end > file_end:
            numbers.append(bisect_right(offsets, end - 1) - 1)
            file_end = offsets[numbers[-1] + 1]
        elif end < reach and end > barred[level + 1]:
            level += 1
        position = end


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


def _standing_alone(text: Array, places: Array, length: int) -> Array:
    # Before the first byte comes the last, which is a line end.
    sides = _BYTE_KINDS[text[places - 1]] | _BYTE_KINDS[text[places + length]]
    if len(doubtful := np.flatnonzero(sides == BEYOND_ASCII)):
        joined = text.tobytes()
        sides[doubtful] = [
            not stands_alone(joined, place, place + length) for place in places[doubtful].tolist()
        ]
    return places.compress(sides == 0)


def exact_needles(matcher: Matcher, ascii_only: bool) -> Needles | None:
    """Texts that make any line a match; for a whole word, where they stand alone."""
    needles = needles_of(matcher.word, ascii_only) if matcher.word else matcher.needles(ascii_only)
    return needles if needles and needles.exact else None


def needle_places(text: Array, needles: Needles, *, alone: bool) -> Array:
    places = np.sort(np.concatenate([_places(text, needle, needles.folded) for needle in needles.texts]))
    return _standing_alone(text, places, len(needles.texts[0])) if alone else places


def _count_needles(files: Files, runs: list[Run], needles: Needles, *, alone: bool) -> Tally:
    whole = np.frombuffer(files.text, np.uint8)
    text = np.concatenate([whole[run.start : run.end] for run in runs])
    places = needle_places(text, needles, alone=alone)
    if not len(places):
        return 0, []
    lines = np.flatnonzero(text == ord("\n")).searchsorted(places)
    # Back from places in the joined runs to places in the segment.
    joined_ends = np.cumsum([run.end - run.start for run in runs])
    places += (np.array([run.end for run in runs]) - joined_ends)[joined_ends.searchsorted(places, "right")]
    numbers = files.arrays["offsets"].searchsorted(places.astype(np.uint32), "right") - 1
    return int(np.count_nonzero(run_starts(lines))), numbers[run_starts(numbers)].tolist()
