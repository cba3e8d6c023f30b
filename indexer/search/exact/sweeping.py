"""All the lines of a common pattern, a megabyte at a time: whole arrays in place of a step for each line."""

from collections.abc import Iterator
from functools import partial
from heapq import merge
from itertools import groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from indexer.search.exact.candidates import HUGE_BYTES, runs_of
from indexer.search.exact.scanning import Scan
from indexer.search.exact.search import Search
from indexer.search.exact.sifting import matching_ends, parts_of, pieces_of, sizes_of
from indexer.search.exact.threads import ahead
from indexer.store.arrays import Array, run_starts
from indexer.store.snapshot import File, SegmentView


class Swept(NamedTuple):
    """Matching lines of one file. A large file may have several of these in a row."""

    file: File
    numbers: list[int]
    texts: list[str]


def can_sweep(search: Search) -> bool:
    sizes = (sizes_of(view.files, search.blocks(view)) for view in search.snapshot.views)
    return not search.matcher.multiline and all(each.max(initial=0) < HUGE_BYTES for each in sizes)


def sweep(search: Search) -> Iterator[Swept]:
    """In the fixed order of files."""
    return merge(*(_in_view(search, view) for view in search.snapshot.views), key=lambda each: each.file.key)


def _windows(search: Search, view: SegmentView) -> Iterator[Array]:
    """The ends of the matching lines."""
    matcher, files, blocks, give_up = (
        search.matcher,
        view.files,
        search.blocks(view),
        partial(search.give_up_at, view),
    )
    if (few := Scan(matcher, files, give_up).few_ends(blocks)) is not None:
        yield from [np.array(few)] if few else []
        return
    parts = parts_of(matcher, files, blocks, growing=True)
    found = ahead(lambda part: (part.window, matching_ends(matcher, files, part, give_up)), parts)
    for _, window in groupby(found, itemgetter(0)):
        yield np.sort(np.concatenate([ends for _, ends in window]))


def _in_view(search: Search, view: SegmentView) -> Iterator[Swept]:
    files, offsets = view.files, view.files.arrays["block_offsets"]
    for ends in _windows(search, view):
        blocks = np.diff(ends.searchsorted(offsets)).nonzero()[0]
        for own in pieces_of(blocks, sizes_of(files, blocks)):
            search.matcher.deadline.check()
            first, stop = ends.searchsorted(offsets[[own[0], own[-1] + 1]])
            yield from _lines(view, own, ends[first:stop])


def _lines(view: SegmentView, blocks: Array, ends: Array) -> Iterator[Swept]:
    """Those with these ends, which lie in these blocks."""
    files, sizes = view.files, sizes_of(view.files, blocks).astype(np.intp)
    joined = b"".join(files.text[run.start : run.end] for run in runs_of(files, blocks))
    line_starts = np.concatenate([[0], np.flatnonzero(np.frombuffer(joined, np.uint8) == ord("\n")) + 1])
    offsets, joined_offsets = files.arrays["block_offsets"][blocks].astype(np.intp), sizes.cumsum() - sizes
    holders = offsets.searchsorted(ends, "right") - 1
    ends = ends + (joined_offsets - offsets)[holders]
    lines = line_starts.searchsorted(ends, "right") - 1
    shifts = files.arrays["block_lines"][blocks] - line_starts.searchsorted(joined_offsets)
    numbers = (lines + shifts[holders]).tolist()
    extents = zip(line_starts[lines].tolist(), ends.tolist(), strict=True)
    texts = [joined[start:end].decode() for start, end in extents]
    owners = files.block_files[blocks][holders]
    firsts = np.flatnonzero(run_starts(owners))
    for owner, (first, end) in zip(
        owners[firsts].tolist(), pairwise([*firsts.tolist(), len(texts)]), strict=True
    ):
        yield Swept(File(view, owner), numbers[first:end], texts[first:end])
