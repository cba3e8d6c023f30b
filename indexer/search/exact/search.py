"""Exact search: the matching lines of a snapshot, lazily, in the fixed order of files."""

from bisect import bisect_right
from collections.abc import Iterator
from heapq import heapify, heappop, heappush
from itertools import islice
from typing import NamedTuple

import numpy as np

from indexer.search.exact.candidates import Candidates, runs_of
from indexer.search.exact.matcher import Matcher, Run
from indexer.search.exact.threads import ahead
from indexer.sources.worktree.tiers import FileKey
from indexer.store.arrays import Array
from indexer.store.snapshot import File, SegmentView, Snapshot
from indexer.text.globs import Globs

Place = tuple[FileKey, int]
"""A file's key and a line."""

PAST_ANY_LINE = 2**31

_SERIAL_BYTES = 1024 * 1024  # a scan shorter than this is over before threads would help


class Hit(NamedTuple):
    file: File
    line: int
    text: str
    offset: int  # of the line's start in its file, in bytes; 0 for `multiline`


class Search:
    def __init__(self, snapshot: Snapshot, matcher: Matcher, globs: Globs | None = None) -> None:
        self.snapshot, self.matcher, self.globs = snapshot, matcher, globs
        self.unsearched: list[tuple[str, int]] = []  # the path and number of each line given up as too slow
        self._candidates = Candidates(matcher)
        self._blocks: dict[SegmentView, Array] = {}

    def varied(self, matcher: Matcher, globs: Globs | None) -> "Search":
        """Another search of the same snapshot, which reuses our candidates if it has the same."""
        other = Search(self.snapshot, matcher, globs)
        other.unsearched = self.unsearched
        if (matcher.plan, globs) == (self.matcher.plan, self.globs):
            other._blocks = self._blocks
        return other

    def blocks(self, view: SegmentView) -> Array:
        """The numbers of the view's visible blocks that may hold a match."""
        if view not in self._blocks:
            mask = self._candidates.blocks(view.files)
            blocks = np.empty(0, np.intp) if mask is None else (mask & view.visible_blocks).nonzero()[0]
            if self.globs and len(blocks):
                blocks = blocks[view.chosen(self.globs, view.files.block_files[blocks])]
            self._blocks[view] = blocks
        return self._blocks[view]

    def hits(self, after: Place | None = None, *, one_per_file: bool = False) -> Iterator[Hit]:
        """A view is not touched until the order reaches its first file."""
        heap: list[tuple[FileKey, int, Hit | None, Iterator[Hit]]] = [
            (view.first_key, number, None, self.view_hits(view, after, one_per_file))
            for number, view in enumerate(self.snapshot.views)
        ]
        heapify(heap)
        while heap:
            _, number, hit, rest = heappop(heap)
            current = hit and hit.file
            if hit:
                yield hit
            for hit in rest:
                if hit.file is not current:
                    current = hit.file
                    if heap and heap[0][0] < current.key:
                        heappush(heap, (current.key, number, hit, rest))
                        break
                yield hit

    def view_hits(
        self, view: SegmentView, after: Place | None = None, one_per_file: bool = False
    ) -> Iterator[Hit]:
        files, blocks = view.files, self.blocks(view)
        if not len(blocks):
            return
        resumed, line = -1, 0
        if after:
            first = view.first_from(after[0])
            start = files.offsets[first]
            if first < len(files) and view.key(first) == after[0]:
                resumed, line = first, max(0, after[1])
                if not self.matcher.query.multiline or line == PAST_ANY_LINE:
                    start = files.line_offset(first, line + 1)
            blocks = blocks[blocks.searchsorted(bisect_right(files.block_offsets, start) - 1) :]
        finder = self._file_hits if self.matcher.query.multiline else self._line_hits
        for hit in finder(view, blocks, one_per_file):
            if hit.file.number != resumed or hit.line > line:
                yield hit

    def _file_hits(self, view: SegmentView, blocks: Array, one_per_file: bool) -> Iterator[Hit]:
        for number in np.unique(view.files.block_files[blocks]).tolist():
            self.matcher.deadline.check()
            file = File(view, number)
            for line, text in islice(self.matcher.file_lines(file.text()), 1 if one_per_file else None):
                yield Hit(file, line, text, 0)

    def _line_hits(self, view: SegmentView, blocks: Array, one_per_file: bool) -> Iterator[Hit]:
        files, matcher = view.files, self.matcher
        text, block_offsets = files.text, files.block_offsets
        block_end = file_start = file_end = counted = line = done = 0
        file = File(view, 0)
        for run in self._promising(view, runs_of(files, blocks)):
            matcher.deadline.check()
            while done < run.end:
                for start, end in matcher.lines(text, run if done <= run.start else run._replace(start=done)):
                    if start >= block_end:
                        block = bisect_right(block_offsets, start) - 1
                        counted, block_end, line = (
                            block_offsets[block],
                            block_offsets[block + 1],
                            files.block_lines[block],
                        )
                        if start >= file_end:
                            file = File(view, int(files.block_files[block]))
                            file_start, file_end = files.offsets[file.number : file.number + 2]
                    line += text[counted:start].count(b"\n")
                    counted = start
                    yield Hit(file, line, text[start:end].decode(), start - file_start)
                    if one_per_file:
                        done = file_end
                        break
                else:
                    break

    def _promising(self, view: SegmentView, runs: Iterator[Run]) -> Iterator[Run]:
        """Once a scan proves long, all cores look ahead for the first line of each run that RE2 passes."""
        matcher, text = self.matcher, view.files.text
        scanned = 0
        for run in runs:
            yield run
            scanned += run.end - run.start
            if scanned > _SERIAL_BYTES and not matcher.needles(True):
                break

        def narrow(group: list[Run]) -> list[Run]:
            matcher.deadline.check()
            kept = []
            for run in group:
                scan = matcher.scan(run.ascii)
                if (found := scan(text, run.start, run.end - 1)[0][0] if scan else run.start) >= 0:
                    kept.append(run._replace(start=text.rfind(b"\n", run.start, found) + 1 or run.start))
            return kept

        for group in ahead(narrow, grouped(runs)):
            yield from group


def grouped(runs: Iterator[Run]) -> Iterator[list[Run]]:
    """Runs in groups that are each worth a thread's while."""
    group: list[Run] = []
    size = 0
    for run in runs:
        group.append(run)
        size += run.end - run.start
        if size >= _SERIAL_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group
