"""Exact search: the matching lines of a snapshot, lazily, in the fixed order of files."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import partial
from heapq import heappop, heappush
from io import BytesIO
from itertools import chain, islice
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from indexer.errors import KartotekaError
from indexer.search.exact.candidates import candidate_blocks
from indexer.search.exact.matcher import Matcher
from indexer.search.exact.multiline import leads_in, line_ranges
from indexer.search.exact.scanning import Scan
from indexer.sources.worktree.tiers import FileKey
from indexer.store.arrays import Array
from indexer.store.grams import Grams, ScannedGrams
from indexer.store.snapshot import File, SegmentView, Snapshot
from indexer.text.byte_search import byte_count
from indexer.text.globs import Globs

LineKey = tuple[FileKey, int]
"""A file's key and a line."""

PAST_ANY_LINE = 2**31
_NO_BLOCKS = np.empty(0, np.intp)


class Hit(NamedTuple):
    file: File
    line: int
    text: str
    offset: int  # of the line's start in its file, in bytes; 0 for `multiline`


def _last_first(snapshot: Snapshot) -> list[SegmentView]:
    return sorted(snapshot.views, key=attrgetter("first_key"), reverse=True)


class Search:
    def __init__(self, snapshot: Snapshot, matcher: Matcher, globs: Globs | None = None) -> None:
        self.snapshot, self.matcher, self.globs = snapshot, matcher, globs
        self.unsearched: list[tuple[str, int]] = []  # the path and number of each line given up as too slow
        self._blocks: dict[SegmentView, Array] = {}

    def varied(self, matcher: Matcher, globs: Globs | None) -> "Search":
        """Another search of the same snapshot, which reuses our candidates if it has the same."""
        other = Search(self.snapshot, matcher, globs)
        other.unsearched = self.unsearched
        if (matcher.plan, matcher.multiline, globs) == (
            self.matcher.plan,
            self.matcher.multiline,
            self.globs,
        ):
            other._blocks = self._blocks
        return other

    def give_up(self, file: File, line: int) -> None:
        self.unsearched.append((file.path, line))

    def give_up_at(self, view: SegmentView, start: int) -> None:
        files = view.files
        block = bisect_right(files.block_offsets, start) - 1
        line = files.block_lines[block] + files.text[files.block_offsets[block] : start].count(b"\n")
        self.give_up(File(view, int(files.block_files[block])), line)

    def refuse_if_unsearched(self) -> None:
        """An empty answer would be read as "there is none"."""
        for path, line in self.unsearched[:1]:
            raise KartotekaError(
                "timeout",
                f"The regex is too slow on {path}:{line}, and no line that it finished matches. Remove "
                "nested repeats such as (a+)+, make it more specific, or leave that file out with file_glob.",
            )

    def blocks(self, view: SegmentView) -> Array:
        """The numbers of the view's visible blocks that may hold a match."""
        if (blocks := self._blocks.get(view)) is None:
            blocks = self._blocks[view] = self._candidates(view, view.files.grams)
        return blocks

    def indexed_blocks(self, view: SegmentView) -> Array:
        """What `blocks` gives once the view has its trigrams. Only these may show in an answer."""
        files = view.files
        if files.grams is None:
            return self._candidates(view, ScannedGrams(files.text, files.block_offsets))
        return self.blocks(view)

    def _candidates(self, view: SegmentView, grams: Grams | ScannedGrams | None) -> Array:
        mask = candidate_blocks(self.matcher.plan, view.files, self.matcher.multiline, grams)
        blocks = _NO_BLOCKS if mask is None else (mask & view.visible_blocks).nonzero()[0]
        if self.globs and len(blocks):
            blocks = blocks[view.chosen(self.globs, view.files.block_files[blocks])]
        return blocks

    def hits(self, after: LineKey | None = None, *, one_per_file: bool = False) -> Iterator[Hit]:
        """A view is not touched until the order reaches its first file."""
        views = self.snapshot.derived(_last_first).copy()
        heap: list[tuple[FileKey, int, Hit, Iterator[Hit]]] = []
        found, current = after is not None, None
        while heap or views:
            if heap and not (views and views[-1].first_key < heap[0][0]):
                _, number, hit, rest = heappop(heap)
                current = hit.file
                yield hit
            elif len(self.blocks(view := views.pop())):
                number, rest = len(views), self.view_hits(view, after, one_per_file)
            else:
                continue
            for hit in rest:
                if hit.file is not current:
                    current, found, key = hit.file, True, hit.file.key
                    if (heap and heap[0][0] < key) or (views and views[-1].first_key < key):
                        heappush(heap, (key, number, hit, rest))
                        break
                yield hit
        if not found:
            self.refuse_if_unsearched()

    def view_hits(
        self, view: SegmentView, after: LineKey | None = None, one_per_file: bool = False
    ) -> Iterator[Hit]:
        files, blocks = view.files, self.blocks(view)
        if not len(blocks):
            return
        resumed, line = -1, 0
        if after and after[0] >= view.first_key:
            first = view.first_from(after[0])
            start = files.offsets[first]
            if first < len(files) and view.key(first) == after[0]:
                resumed, line = first, max(0, after[1])
                if not self.matcher.multiline or line == PAST_ANY_LINE:
                    start = files.line_offset(first, line + 1)
            blocks = blocks[blocks.searchsorted(bisect_right(files.block_offsets, start) - 1) :]
        finder = self._file_hits if self.matcher.multiline else self._line_hits
        hits = finder(view, blocks, one_per_file)
        yield from (
            hits if resumed < 0 else (hit for hit in hits if hit.file.number != resumed or hit.line > line)
        )

    def hits_in(self, file: File) -> Iterator[Hit]:
        view, blocks = file.view, self.blocks(file.view)
        first, end = blocks.searchsorted(view.files.first_blocks[file.number : file.number + 2]).tolist()
        finder = self._file_hits if self.matcher.multiline else self._line_hits
        return finder(view, blocks[first:end], False) if first < end else iter(())

    def _file_hits(self, view: SegmentView, blocks: Array, one_per_file: bool) -> Iterator[Hit]:
        for lead in leads_in(self.matcher, view, blocks):
            file = lead.file
            numbers = chain.from_iterable(line_ranges(self.matcher, lead, partial(self.give_up, file)))
            lines, done = None, 0
            for number in islice(numbers, 1 if one_per_file else None):
                self.matcher.deadline.check()
                lines = lines or BytesIO(file.text())
                text = next(islice(lines, number - done - 1, None))
                done = number
                yield Hit(file, number, text.removesuffix(b"\n").decode(), 0)

    def _line_hits(self, view: SegmentView, blocks: Array, one_per_file: bool) -> Iterator[Hit]:
        files, scan = view.files, Scan(self.matcher, view.files, partial(self.give_up_at, view))
        text, block_offsets, count = files.text, files.block_offsets, byte_count(files.text)
        block_end = file_start = file_end = counted = line = 0
        for start, end in scan.lines(blocks):
            if start >= block_end:
                self.matcher.deadline.check()
                block = bisect_right(block_offsets, start) - 1
                counted, block_end = block_offsets[block], block_offsets[block + 1]
                line = files.block_lines[block]
                if start >= file_end:
                    number = files.block_files.item(block)
                    file, file_start, file_end = (
                        File(view, number),
                        files.offsets[number],
                        files.offsets[number + 1],
                    )
            line += count(b"\n", counted, start)
            counted = start
            if one_per_file:
                scan.skipped = file_end
            yield Hit(file, line, text[start:end].decode(), start - file_start)
