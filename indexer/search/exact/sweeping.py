"""All the lines of a common word, a megabyte at a time: whole arrays in place of a step for each line."""

from collections.abc import Iterator
from functools import partial
from heapq import merge
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from indexer.search.exact.candidates import HUGE_BYTES, Run, runs_of
from indexer.search.exact.counting import exact_needles, needle_places
from indexer.search.exact.search import Search
from indexer.search.exact.threads import next_group
from indexer.store.arrays import Array, run_starts
from indexer.store.snapshot import File, SegmentView


class Swept(NamedTuple):
    """Matching lines of one file. A large file may have several of these in a row."""

    file: File
    numbers: list[int]
    texts: list[str]


def can_sweep(search: Search) -> bool:
    if search.matcher.multiline or not exact_needles(search.matcher, True):
        return False
    sizes = (
        np.diff(view.files.arrays["block_offsets"])[search.blocks(view)] for view in search.snapshot.views
    )
    return all(each.max(initial=0) < HUGE_BYTES for each in sizes)


def sweep(search: Search) -> Iterator[Swept]:
    """In the fixed order of files."""
    return merge(*(_in_view(search, view) for view in search.snapshot.views), key=lambda each: each.file.key)


def _in_view(search: Search, view: SegmentView) -> Iterator[Swept]:
    files = view.files
    whole, block_offsets = np.frombuffer(files.text, np.uint8), files.arrays["block_offsets"]
    runs = runs_of(files, search.blocks(view))
    while group := next_group(runs):
        search.matcher.deadline.check()
        text = np.concatenate([whole[run.start : run.end] for run in group])
        joined_ends = np.cumsum([run.end - run.start for run in group])
        line_starts = np.concatenate([[0], np.flatnonzero(text == ord("\n")) + 1])
        lines = line_starts.searchsorted(_places(search, view, group, text), "right") - 1
        if not len(lines):
            continue
        lines = lines[run_starts(lines)]
        starts, ends = line_starts[lines], line_starts[lines + 1] - 1
        # From a place in the joined runs to its place in the segment.
        shifts = (np.array([run.end for run in group]) - joined_ends)[
            joined_ends.searchsorted(starts, "right")
        ]
        blocks = block_offsets.searchsorted((starts + shifts).astype(block_offsets.dtype), "right") - 1
        first_lines = line_starts.searchsorted(block_offsets[blocks] - shifts)
        numbers = (files.arrays["block_lines"][blocks] + (lines - first_lines)).tolist()
        joined = text.tobytes()
        texts = [
            joined[start:end].decode() for start, end in zip(starts.tolist(), ends.tolist(), strict=True)
        ]
        owners = files.block_files[blocks]
        firsts = np.flatnonzero(run_starts(owners))
        for owner, (first, end) in zip(
            owners[firsts].tolist(), pairwise([*firsts.tolist(), len(texts)]), strict=True
        ):
            yield Swept(File(view, owner), numbers[first:end], texts[first:end])


def _places(search: Search, view: SegmentView, group: list[Run], text: Array) -> Array:
    """In order, at least one place in each matching line of the joined runs."""
    matcher = search.matcher
    needles = exact_needles(matcher, True)
    assert needles
    places = needle_places(text, needles, alone=matcher.word is not None)
    if exact_needles(matcher, False) == needles:
        return places
    # Beyond ASCII, case folds in more ways.
    others, joined_start = [], 0
    for run in group:
        lines = () if run.ascii else matcher.lines(view.files.text, run, partial(search.give_up_at, view))
        others += [start - run.start + joined_start for start, _ in lines]
        joined_start += run.end - run.start
    return np.union1d(places, np.array(others, np.intp))
